package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastOldVersion is the newest version of the protocol that starts with initialize instead of server/discover.
const lastOldVersion = "2025-11-25"

var errSlow = errors.New("it did not start")

// greeting is a way to open a session.
type greeting struct {
	old   bool          // go straight to initialize
	probe time.Duration // how long server/discover may take before initialize is tried; zero waits
	limit time.Duration
}

// connect starts the server apart from any request, so that an interrupted one does not waste a slow start.
func (h *Hub) connect(name string) *link {
	server := h.servers[name]
	l := &link{ready: make(chan struct{}), gone: make(chan struct{}), url: server.URL}
	l.life, l.end = context.WithCancelCause(h.life)
	go func() {
		defer close(l.gone)
		var err error
		if server.URL != "" {
			l.session, _, err = h.greet(l.life, server, overHTTP(name, server), greeting{old: server.SSE, limit: h.limits.start})
		} else {
			err = h.openProcess(l, server)
			if err == nil {
				l.awaitRoots(h.limits.probe)
			}
		}
		if p := l.process.Load(); p != nil {
			context.AfterFunc(l.life, p.hangUp)
			defer p.stop()
		}
		if err != nil {
			l.end(err)
			return
		}
		l.end(l.serve())
	}()
	return l
}

// openProcess starts a stdio server. The specification has a client ask server/discover first, and fall back on
// initialize after an error or a silence. Some older servers exit or hang at that question, so they get a second start.
func (h *Hub) openProcess(l *link, server Server) error {
	attempt := func(g greeting) (probeTimedOut bool, err error) {
		p, err := h.start(server)
		if err != nil {
			return false, err
		}
		l.process.Store(p)
		l.session, probeTimedOut, err = h.greet(l.life, server, p.transport(), g)
		if err != nil && refusal(err) == nil && !errors.Is(err, errSlow) {
			err = l.orExit(err)
		}
		return probeTimedOut, err
	}
	probeTimedOut, err := attempt(greeting{probe: h.limits.probe, limit: h.limits.start / 2})
	if err == nil || l.life.Err() != nil || l.process.Load() == nil {
		return err
	}
	l.process.Load().stop()
	// One that was only slow to start, and then refused initialize, knows nothing but the new protocol.
	onlyNew := probeTimedOut && refusal(err) != nil
	_, err = attempt(greeting{old: !onlyNew, limit: h.limits.start})
	return err
}

// rootsPause is how long a server gets to act on the roots. Nothing tells when it has.
const rootsPause = 300 * time.Millisecond

// awaitRoots holds back the first call from a server that asks for the roots as it starts, and would refuse every path
// until it has them. Its question comes before the answer to any request.
func (l *link) awaitRoots(limit time.Duration) {
	if l.session.InitializeResult().ProtocolVersion > lastOldVersion || l.offers().Tools == nil {
		return
	}
	ctx, cancel := context.WithTimeout(l.life, limit)
	defer cancel()
	_, _ = l.session.ListTools(ctx, nil)
	if l.process.Load().wantsRoots.Load() {
		time.Sleep(rootsPause)
	}
}

// greet opens a session that lasts as long as life.
func (h *Hub) greet(life context.Context, server Server, transport sdk.Transport, g greeting) (session *sdk.ClientSession, probeTimedOut bool, err error) {
	ctx, cancel := context.WithCancelCause(life)
	timer := time.AfterFunc(g.limit, func() { cancel(fmt.Errorf("%w within %v", errSlow, g.limit)) })
	defer timer.Stop()
	var silent atomic.Bool
	client := h.newClient(server)
	client.AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			if method != "server/discover" || g.probe == 0 {
				return next(ctx, method, request)
			}
			ctx, cancel := context.WithTimeout(ctx, g.probe)
			defer cancel()
			result, err := next(ctx, method, request)
			silent.Store(errors.Is(err, context.DeadlineExceeded))
			return result, err
		}
	})
	var options sdk.ClientSessionOptions
	if g.old {
		options.ProtocolVersion = lastOldVersion
	}
	session, err = client.Connect(ctx, transport, &options)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	default:
		err = fmt.Errorf("it did not start: %w", err)
	}
	return session, silent.Load(), err
}

// newClient tells a server on this machine of the project's folders.
func (h *Hub) newClient(server Server) *sdk.Client {
	capabilities := &sdk.ClientCapabilities{}
	if isLocal(server) {
		capabilities.RootsV2 = &sdk.RootCapabilities{} //nolint:staticcheck // deprecated, but servers still go by it
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "stet", Version: "1"}, &sdk.ClientOptions{Capabilities: capabilities})
	for _, dir := range h.roots {
		if isLocal(server) {
			client.AddRoots(&sdk.Root{URI: (&url.URL{Scheme: "file", Path: dir}).String(), Name: filepath.Base(dir)}) //nolint:staticcheck // likewise
		}
	}
	return client
}
