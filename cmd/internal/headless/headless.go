// Package headless runs one prompt or command without a screen. Standard output gets the answer alone, or one JSON event a line.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/command"
	"stet/session/event"
	"stet/session/input"
	"stet/session/report"
	"stet/session/try"
	"stet/store"
)

// Printer is a session's client for scripts.
type Printer struct {
	Out, Err io.Writer
	JSON     bool

	ended atomic.Bool // the result has been written, and stays the last line whatever is heard while closing

	mu     sync.Mutex
	stop   context.CancelFunc
	try    *try.Try // that the input has made, if any
	broken error    // the first failure to write, such as a closed pipe
}

// line is an event as it is printed. Of its parts, it has those that its type needs.
type line struct {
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
	Type     string       `json:"type"`
	Session  *string      `json:"session"`
	Node     *string      `json:"node"`
	Text     string       `json:"text"`
	Usage    report.Usage `json:"usage"`
	Attempts []attempt    `json:"attempts,omitempty"`
	Error    string       `json:"error,omitempty"`
}

// Client cannot be asked anything, so a call that needs approval is refused and the turn goes on.
func (p *Printer) Client() session.Client { return session.Client{Emit: p.emit} }

// Run carries out an input and prints the outcome.
func (p *Printer) Run(ctx context.Context, s *session.Session, in input.Input) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p.mu.Lock()
	p.stop = stop
	p.mu.Unlock()
	write(p, line{Type: "start", Session: s.Tree().ID, Model: s.Status().Model.Ref()})
	answer, err := p.carryOut(ctx, s, in)
	last := result{Type: "result", Text: answer.Text, Usage: report.UsageOf(answer.Total)}
	last.Attempts = attemptsOf(p.try)
	if s.Tree().Saved() {
		last.Session, last.Node = &s.Tree().ID, new(s.Tree().Head().String())
	}
	if errors.Is(err, context.Canceled) {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if err != nil {
		last.Error = err.Error()
	}
	write(p, last)
	p.ended.Store(true)
	if !p.JSON && answer.Text != "" {
		p.print(strings.TrimRight(plain.Visible(answer.Text), "\n") + "\n")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.broken, err)
}

// carryOut gives the model's answer, or else what the command showed. Where a command goes on to a prompt, as /retry
// does, what it showed goes to standard error.
func (p *Printer) carryOut(ctx context.Context, s *session.Session, in input.Input) (session.Answer, error) {
	var shown []string
	noteShown := func() {
		for _, text := range shown {
			p.note(text)
		}
		shown = nil
	}
	var done command.Finished
	queue := command.NewQueue(ctx, s, command.Frontend{
		Show: func(out command.Output) {
			if trying, ok := out.(command.Trying); ok {
				p.try = trying.Try
				p.note(trying.Price)
			}
			shown = append(shown, Lines(out)...)
		},
		Progress: func(progress command.Progress) {
			switch progress := progress.(type) {
			case command.Began:
				noteShown()
			case command.Finished:
				done = progress
			case command.Panicked:
				panic(progress.Trace)
			}
		},
	})
	queue.Submit(in, false)
	queue.Wait()
	if done.Answer.Text != "" {
		noteShown()
	}
	done.Answer.Text = cmp.Or(done.Answer.Text, strings.Join(shown, "\n"))
	return done.Answer, done.Err
}

// Fail ends the events of a run that could not start.
func (p *Printer) Fail(err error) error {
	write(p, result{Type: "result", Usage: report.UsageOf(cache.Total{}), Error: err.Error()})
	return err
}

func (p *Printer) emit(e event.Event) {
	switch d := e.Detail.(type) {
	case event.Streamed:
		p.progress(e.Run, d.Progress)
	case event.CallStarted:
		write(p, line{Type: "call", Run: name(e.Run), Call: &d.Call})
	case event.Stored:
		write(p, line{Type: "node", Run: name(e.Run), Node: new(report.NodeOf(d.Node, d.Body))})
		switch {
		case d.Body.Reset != nil && d.Body.Reset.Sum != nil:
			p.note("compacted: " + report.Sum(*d.Body.Reset.Sum))
		case d.Body.Reset != nil:
			p.note("reset: " + d.Body.Reset.Reason)
		case d.Body.Result != nil && d.Body.Effect.Refused:
			p.note(d.Node.Title + ": " + d.Body.Result.Text)
		case d.Body.Result != nil && len(d.Body.Effect.Blocks) > 0:
			p.note(d.Node.Title + ": " + strings.Join(d.Body.Effect.Blocks, "\n  "))
		}
		if d.Body.Result != nil && d.Body.Effect.Objection != "" {
			p.note(d.Node.Title + ": " + d.Body.Effect.Objection)
		}
	case event.Billed:
		write(p, line{Type: "request", Run: name(e.Run), Request: new(report.RequestOf(d.Request))})
		if d.Request.Verdict.Alert() {
			p.note(strings.Join(report.Explain(d.Request.Verdict), "\n  "))
		}
	case event.Noted:
		write(p, line{Type: "note", Text: string(d)})
		p.note(string(d))
	case event.Warned:
		write(p, line{Type: "warning", Text: string(d)})
		p.note(string(d))
	}
}

func (p *Printer) progress(run store.ID, progress llm.Progress) {
	switch d := progress.(type) {
	case llm.TextDelta:
		p.piece("text", run, string(d))
	case llm.ThinkingDelta:
		p.piece("thinking", run, string(d))
	case llm.Retry:
		write(p, line{Type: "retry", Run: name(run), Text: d.Reason, Wait: d.Wait.Seconds()})
		p.note(fmt.Sprintf("%s; attempt %d of %d in %.1fs", strings.TrimSuffix(d.Reason, "."), d.Attempt, d.Of, d.Wait.Seconds()))
	}
}

func (p *Printer) piece(kind string, run store.ID, text string) {
	if text != "" {
		write(p, line{Type: kind, Run: name(run), Text: text})
	}
}

func name(run store.ID) string {
	if run == 0 {
		return ""
	}
	return run.String()
}

func write[T line | result](p *Printer, value T) {
	if p.JSON && !p.ended.Load() {
		data, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // these types always encode
		p.print(string(data) + "\n")
	}
}

func (p *Printer) print(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.broken == nil {
		_, p.broken = io.WriteString(p.Out, text)
		if p.broken != nil && p.stop != nil {
			p.stop() // nobody is listening, so nothing more should be spent
		}
	}
}

func (p *Printer) note(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintln(p.Err, "stet: "+plain.Visible(text))
}
