package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/text/plain"
)

// link is one connection to a server. A server that is started again gets a new one.
type link struct {
	life        context.Context // its cause says why it ended
	end         context.CancelCauseFunc
	ready, gone chan struct{}
	session     *sdk.ClientSession // set once ready is closed
	url         string
	process     atomic.Pointer[process]
	tools       atomic.Int64
}

// serve holds the session until either side ends it.
func (l *link) serve() error {
	close(l.ready)
	context.AfterFunc(l.life, func() { _ = l.session.Close() })
	return l.orExit(cmp.Or(l.session.Wait(), sdk.ErrConnectionClosed))
}

// offers is what the server says that it has. One that does not say is taken to have tools.
func (l *link) offers() *sdk.ServerCapabilities {
	return cmp.Or(l.session.InitializeResult().Capabilities, &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}})
}

// orExit reports the exit of the process, if it has ended, since err is then only a symptom.
func (l *link) orExit(err error) error {
	if p := l.process.Load(); p != nil && !errors.Is(err, errTooLong) && p.exitsWithin(exitWait) {
		return fmt.Errorf("its process exited with code %d", p.ExitCode())
	}
	return err
}

func (l *link) state() State {
	if l.life.Err() != nil {
		return Failed
	}
	select {
	case <-l.ready:
		return Running
	default:
		return Starting
	}
}

// do waits for the start and runs request. A server that passes the limit is taken to be stuck, and ended.
func (l *link) do(ctx context.Context, limit time.Duration, request func(context.Context) error) error {
	select {
	case <-l.ready:
	case <-l.life.Done():
		return context.Cause(l.life)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	timer := time.AfterFunc(limit, func() { l.end(fmt.Errorf("it did not answer within %v", limit)) })
	defer timer.Stop()
	call, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- request(call) }() // apart, because a write to a full pipe heeds no context
	select {
	case err := <-done:
		switch {
		case err == nil || refusal(err) != nil:
			return err
		case ctx.Err() != nil || l.life.Err() != nil:
		case l.process.Load() == nil && !errors.Is(err, sdk.ErrSessionMissing):
			return err // an HTTP session, and the state that it holds, outlasts one failed request
		default:
			l.end(l.orExit(err))
		}
	case <-l.life.Done():
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return context.Cause(l.life)
}

// explained is an error in words fit to show.
type explained struct {
	error
	text string
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.error }

// explain adds what a dead server last printed. Of its address only the host is kept, as the rest may hold a key.
func (l *link) explain(err error) error {
	text := err.Error()
	if failed, ok := errors.AsType[*url.Error](err); ok {
		text = failed.Err.Error()
	} else if address, bad := url.Parse(l.url); bad == nil && address.Host != "" {
		text = strings.ReplaceAll(text, l.url, address.Host)
	}
	if p := l.process.Load(); p != nil && l.state() == Failed {
		if last := strings.TrimSpace(p.Output.Last(1500)); last != "" {
			text += "; it last printed:\n" + last
		}
	}
	return explained{err, plain.Valid(text)}
}
