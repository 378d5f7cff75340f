// Package headless runs one turn without a screen. Standard output gets the answer alone, or one JSON event a line.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/store"
	"stet/tools"
)

// Printer is a session's client for scripts.
type Printer struct {
	Out, Err io.Writer
	JSON     bool

	mu     sync.Mutex
	stop   context.CancelFunc
	broken error // the first failure to write, such as a closed pipe
}

// event is a line of output. Of its parts, an event has those that its type needs.
type event struct {
	Type    string          `json:"type"`
	Run     string          `json:"run,omitempty"`
	Session string          `json:"session,omitempty"`
	Model   string          `json:"model,omitempty"`
	Text    string          `json:"text,omitempty"`
	Wait    float64         `json:"wait,omitzero"`
	Call    *llm.Call       `json:"call,omitzero"`
	Node    *report.Node    `json:"node,omitzero"`
	Request *report.Request `json:"request,omitzero"`
}

type result struct {
	Type    string       `json:"type"`
	Session *string      `json:"session"`
	Node    *string      `json:"node"`
	Text    string       `json:"text"`
	Usage   report.Usage `json:"usage"`
	Error   string       `json:"error,omitempty"`
}

// Client has no approver, so a call that needs approval is refused and the turn goes on.
func (p *Printer) Client() session.Client { return session.Client{Emit: p.emit} }

// Run sends a prompt and prints the outcome.
func (p *Printer) Run(ctx context.Context, s *session.Session, prompt session.Prompt) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p.mu.Lock()
	p.stop = stop
	p.mu.Unlock()
	write(p, event{Type: "start", Session: s.Tree().ID, Model: s.Status().Model.Ref()})
	answer, err := s.Send(ctx, prompt)
	last := result{Type: "result", Text: answer.Text, Usage: report.UsageOf(answer.Total)}
	if s.Tree().Saved() {
		last.Session, last.Node = &s.Tree().ID, new(answer.Node.String())
	}
	if errors.Is(err, context.Canceled) {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if err != nil {
		last.Error = err.Error()
	}
	if write(p, last); !p.JSON && answer.Text != "" {
		p.print(strings.TrimRight(plain.Visible(answer.Text), "\n") + "\n")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.broken, err)
}

// Fail ends the events of a run that could not start.
func (p *Printer) Fail(err error) error {
	write(p, result{Type: "result", Usage: report.UsageOf(cache.Total{}), Error: err.Error()})
	return err
}

func (p *Printer) emit(e session.Event) {
	switch e := e.(type) {
	case session.Streamed:
		p.progress(e.Run, e.Progress)
	case session.Started:
		write(p, event{Type: "call", Run: name(e.Run), Call: &e.Call})
	case session.Stored:
		write(p, event{Type: "node", Run: name(e.Run), Node: new(report.NodeOf(e.Node, e.Body))})
		switch {
		case e.Body.Reset != nil && e.Body.Reset.Sum != nil:
			p.note("compacted: " + report.Sum(*e.Body.Reset.Sum))
		case e.Body.Reset != nil:
			p.note("reset: " + e.Body.Reset.Reason)
		case e.Body.Result != nil && e.Body.Effect.Summary == tools.Refused:
			p.note(e.Node.Title + ": " + e.Body.Result.Text)
		}
	case session.Billed:
		if write(p, event{Type: "request", Run: name(e.Run), Request: new(report.RequestOf(e.Request))}); e.Request.Verdict.Alert() {
			p.note("cache miss, " + strings.Join(report.Explain(e.Request.Verdict), "\n  "))
		}
	case session.Warned:
		write(p, event{Type: "warning", Text: string(e)})
		p.note(string(e))
	}
}

func (p *Printer) progress(run store.ID, progress llm.Progress) {
	switch d := progress.(type) {
	case llm.TextDelta:
		p.piece("text", run, string(d))
	case llm.ThinkingDelta:
		p.piece("thinking", run, string(d))
	case llm.Retry:
		write(p, event{Type: "retry", Run: name(run), Text: d.Reason, Wait: d.Wait.Seconds()})
		p.note(fmt.Sprintf("%s; attempt %d of %d in %.1fs", strings.TrimSuffix(d.Reason, "."), d.Attempt, d.Of, d.Wait.Seconds()))
	}
}

func (p *Printer) piece(kind string, run store.ID, text string) {
	if text != "" {
		write(p, event{Type: kind, Run: name(run), Text: text})
	}
}

func name(run store.ID) string {
	if run == 0 {
		return ""
	}
	return run.String()
}

func write[T event | result](p *Printer, line T) {
	if p.JSON {
		data, _ := json.Marshal(line, jsontext.AllowInvalidUTF8(true)) // these types always encode
		p.print(string(data) + "\n")
	}
}

func (p *Printer) print(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.broken == nil {
		if _, p.broken = io.WriteString(p.Out, text); p.broken != nil && p.stop != nil {
			p.stop() // nobody is listening, so nothing more should be spent
		}
	}
}

func (p *Printer) note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintln(p.Err, "stet: "+plain.Visible(text))
}
