// Package wire is what every request format shares: joining a body, HTTP, event streams, retries and errors.
package wire

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"stet/internal/llm"
)

// Format is what differs between wires. It knows no address and no credential: those are the Transport's.
type Format interface {
	// Encode is llm.Provider's Encode.
	Encode(llm.Message, llm.Settings) llm.Encoded
	// MarkerPlace is what a new session freezes as Settings.Markers.
	MarkerPlace() llm.MarkerPlace
	// Head is a body's start, up to where the history goes.
	Head(*llm.Prefix) []byte
	// Plan describes the rest of a request.
	Plan(Ask) Plan
	// Remedies lists what can be sent differently, from the narrowest change to the widest.
	Remedies() []Remedy
	// Parser reads one attempt's events into the answer.
	Parser(*Answer) Parser
}

// Parser reads a response.
type Parser interface {
	// Event takes an event's "type" and JSON. It returns ErrDone after the last one.
	Event(kind string, data []byte) error
	// Finish adds the calls to a complete answer and gives the reply's native form.
	Finish(ctx context.Context) (native string, err error)
}

// ErrDone ends the reading of a stream.
var ErrDone = errors.New("the stream is complete")

// Patience says how long a provider is waited for.
type Patience struct {
	Attempts int
	// Idle is the longest wait for more of a reply. A local engine gets six times as long, since it may prefill without a word.
	Idle time.Duration
	// Wait is the pause after a failed attempt, counted from 1. asked is the provider's wish, or 0.
	Wait func(attempt int, asked time.Duration) time.Duration
}

// DefaultPatience keeps trying through about a minute of failures.
func DefaultPatience() Patience { return Patience{Attempts: 8, Idle: 5 * time.Minute, Wait: backOff} }

func backOff(attempt int, asked time.Duration) time.Duration {
	if asked > 0 {
		return asked
	}
	wait := min(time.Second/4<<min(attempt, 10), 30*time.Second)
	return wait - rand.N(wait/4)
}

// Client is an llm.Provider: a Format over a Transport.
type Client struct {
	Format
	Server
	Model    llm.Model
	Needs    llm.Workarounds // what the server is known to need before any refusal
	Patience Patience
	Memory   Memory // nil forgets what is learned when the process ends

	lessons    lessons
	lastMarked atomic.Pointer[markedRequest]
	head       atomic.Pointer[head]
	issued     sync.Map // call ids, across branches and sub-agents
}

type head struct {
	of   *llm.Prefix
	data []byte
}

// Stream implements llm.Provider.
func (c *Client) Stream(ctx context.Context, req llm.Request, watch func(llm.Progress)) (llm.Response, error) {
	if watch == nil {
		watch = ignore
	}
	return c.send(ctx, req, false, c.Patience.Attempts, watch)
}

// Renew implements llm.Provider.
func (c *Client) Renew(ctx context.Context, req llm.Request) (llm.Usage, error) {
	resp, err := c.send(ctx, req, true, 1, ignore)
	return resp.Usage, err
}

// send tries until the request is answered. A refusal that has a remedy does not count as an attempt.
func (c *Client) send(ctx context.Context, req llm.Request, renew bool, limit int, watch func(llm.Progress)) (llm.Response, error) {
	repeated := false
	for attempt, remedies := 1, 0; ; {
		ask := c.ask(req, renew)
		plan := c.plan(ask)
		resp, err := c.attempt(ctx, ask, plan, watch)
		if err == nil {
			c.confirmLessons(req.Prefix.Settings)
			c.checkMarkers(req, plan, resp.Usage, watch)
		}
		f, failed := errors.AsType[*failure](err)
		if !failed {
			return resp, err
		}
		lesson, found := c.lessonFrom(f, ask)
		if found && resp.FirstByte == 0 && remedies < llm.MaxRepairs {
			remedies++
			if lesson.guessed && !repeated {
				repeated = true // a refusal that passes by itself must not be taken for proof of a guess
				continue
			}
			c.tryLesson(lesson)
			if lesson.Frozen {
				return resp, c.repair(f, lesson, req)
			}
			watch(llm.Adapted(c.announce(f, lesson)))
			continue
		}
		attempts := f.attempts(limit)
		if attempt >= attempts {
			c.dropUnproven(f)
			return resp, f.explain(c.Endpoint, c.Model, attempt)
		}
		wait := c.Patience.Wait(attempt, f.wait)
		attempt++
		watch(llm.Retry{Attempt: attempt, Of: attempts, Wait: wait, Reason: f.reason, Usage: resp.Usage})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			// The Retry has voided the text and reported the usage.
			return llm.Response{Reply: llm.Reply{Stop: llm.StopInterrupted}, Started: resp.Started}, ctx.Err()
		}
	}
}

func (c *Client) plan(ask Ask) Plan {
	plan := c.Plan(ask)
	plan.Options = Omit(plan.Options, ask.Workarounds)
	return plan
}

// idle is the longest wait. Any local server may prefill in silence, but only a known engine pings meanwhile.
func (c *Client) idle(mayPrefill bool) time.Duration {
	if mayPrefill {
		return cmp.Or(c.Endpoint.Timeout, 6*c.Patience.Idle)
	}
	return cmp.Or(c.Endpoint.Timeout, c.Patience.Idle)
}

func ignore(llm.Progress) {}

func (c *Client) headOf(prefix *llm.Prefix) []byte {
	h := c.head.Load()
	if h == nil || h.of != prefix {
		h = &head{prefix, c.Head(prefix)}
		c.head.Store(h)
	}
	return h.data
}

// attempt sends the request once. Its error is a *failure or the context's.
func (c *Client) attempt(ctx context.Context, ask Ask, plan Plan, watch func(llm.Progress)) (llm.Response, error) {
	req := ask.Request
	answer := &Answer{Request: req, Renewing: ask.Renew, watch: watch, issued: &c.issued, started: time.Now(), pingLimit: c.idle(c.Model.Engine)}
	parser := c.Parser(answer)
	header := map[string]string{"X-Session-ID": req.Affinity}
	maps.Copy(header, plan.Header)
	x := exchange{Server: c.Server, out: Outgoing{Path: plan.Path, Header: header, Body: plan.join(c.headOf(req.Prefix), req)}, idle: c.idle(c.Endpoint.Local && !c.Model.Hosted)}
	err := x.run(ctx, func(r *response) error { return r.events(parser, answer) })
	var native string
	if err == nil && !ask.Renew {
		native, err = parser.Finish(ctx)
		err = cmp.Or(err, answer.check())
	}
	if f, failed := errors.AsType[*failure](err); failed {
		f.reconsider(c.Endpoint.Name, cmp.Or(req.Window, c.Model.Window), req.Tokens)
	}
	resp := answer.response()
	resp.Unmarked = plan.Marker == "" && !plan.MarkedWhole && (c.Model.Cache.NeedsMarkers || answer.NeedsMarkers)
	if err == nil {
		resp.Reply.Calls, resp.Reply.Stop, resp.Reply.Native = answer.calls, answer.Stop, native
	} else if f, failed := errors.AsType[*failure](err); failed && (f.fault == llm.FaultRefusal || f.fault == llm.FaultOverflow) {
		// Neither the start of a refusal nor the answer to a truncated prompt is to be kept.
		resp.Reply.Text, resp.Reply.Thinking = "", ""
	}
	return resp, err
}
