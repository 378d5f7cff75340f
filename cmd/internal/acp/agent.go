// Package acp serves the Agent Client Protocol, by which an editor runs stet. It only translates: the editor's requests
// become inputs for a command.Queue, and the engine's events and questions become the protocol's.
package acp

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/cmd/internal/app"
	"stet/internal/text/plain"
)

// agent serves one editor.
type agent struct {
	conn    *rpc.Conn
	version string
	options app.Options // from the command line
	working sync.WaitGroup
	// reopening is held while a stored session is opened or closed, so that it is never open twice.
	reopening sync.Mutex

	mu      sync.Mutex
	editor  editor
	threads map[string]*thread
}

// editor is what the other side can show.
type editor struct {
	notices, forms bool
	// codeCompanion is Neovim's plugin, known by its name since no capability tells of its ways. It shows a question's
	// title alone, labels buttons by their kinds, and sends context as text.
	codeCompanion bool
}

func editorOf(hello protocol.InitializeRequest) editor {
	can := hello.Client.Value
	return editor{
		notices: can.Session.Value.Notices != nil, forms: can.Elicitation.Value.Form != nil,
		codeCompanion: strings.HasPrefix(hello.Info.Value.Name, "CodeCompanion"),
	}
}

// Serve works for an editor until its input or ctx ends. Then it interrupts every turn, and stores what that has done.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string, options app.Options) error {
	a := &agent{conn: rpc.New(out), version: version, options: options, threads: map[string]*thread{}}
	defer a.conn.Close()
	err := a.conn.Serve(ctx, in, a.handle)
	a.working.Wait()
	for _, t := range a.threads {
		a.working.Go(t.close)
	}
	a.working.Wait()
	return err
}

// handle runs on the goroutine that reads, so a cancel or a new mode never overtakes the prompt before it.
func (a *agent) handle(r *rpc.Request) {
	if r.Notification() && r.Method != "session/cancel" {
		return
	}
	switch r.Method {
	case "initialize":
		serve(r, a.initialize)
	case "authenticate":
		serve(r, inBackground(a, a.authenticate))
	case "session/new":
		serve(r, inBackground(a, a.newSession))
	case "session/load", "session/resume":
		serve(r, inBackground(a, a.loadSession))
	case "session/fork":
		serve(r, inBackground(a, a.forkSession))
	case "session/close":
		serve(r, inBackground(a, a.closeSession))
	case "session/list":
		serve(r, inBackground(a, listSessions))
	case "session/set_title":
		serve(r, inBackground(a, a.setTitle))
	case "session/prompt":
		serve(r, a.prompt)
	case "session/cancel":
		serve(r, a.cancel)
	case "session/set_mode":
		serve(r, a.setMode)
	case "session/set_config_option":
		serve(r, a.setOption)
	default:
		r.Fail(rpc.Errorf(rpc.UnknownMethod, "stet has no method %q", plain.Line(r.Method, 100)))
	}
}

// method sees to it that a request is answered, or else gives the error to answer with.
type method[P any] func(r *rpc.Request, params P) error

func serve[P any](r *rpc.Request, do method[P]) {
	failOnError(r, func() error {
		params, err := rpc.Params[P](r)
		if err != nil {
			return err
		}
		return do(r, params)
	})
}

func inBackground[P any](a *agent, do method[P]) method[P] {
	return func(r *rpc.Request, params P) error {
		a.working.Go(func() { failOnError(r, func() error { return do(r, params) }) })
		return nil
	}
}

// failOnError also keeps a panic in one request from ending the other sessions.
func failOnError(r *rpc.Request, do func() error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.Fail(fault(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
		}
	}()
	if err := do(); err != nil {
		r.Fail(err)
	}
}

// fault leaves a panic's trace on standard error, which editors keep as the agent's log.
func fault(trace string) error {
	fmt.Fprintln(os.Stderr, "stet: "+trace)
	return rpc.Errorf(rpc.Failed, "a fault in stet stopped this; the agent's log has the details")
}

func (a *agent) initialize(r *rpc.Request, params protocol.InitializeRequest) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.editor = editorOf(params)
	rpc.Reply(r, protocol.InitializeResponse{
		Version: protocol.Version,
		Agent: protocol.AgentCapabilities{
			LoadSession: true,
			Prompt:      map[string]bool{"image": true, "embeddedContext": true},
			MCP:         map[string]bool{"http": true, "sse": true},
			Session:     map[string]protocol.Empty{"list": {}, "resume": {}, "close": {}, "fork": {}, "title": {}, "additionalDirectories": {}},
		},
		AuthMethods: []protocol.AuthMethod{signInMethod(params.Client.Value)},
		Info:        protocol.Implementation{Name: "stet", Version: a.version},
	})
	return nil
}

func (a *agent) thread(id string) (*thread, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.threads[id]; t != nil {
		return t, nil
	}
	return nil, rpc.Errorf(rpc.NotFound, "no session %q is open; load it first", plain.Line(id, 100))
}
