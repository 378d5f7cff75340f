package try

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/event"
	"stet/session/question"
	"stet/session/try/filecopy"
	"stet/tools"
	"stet/tools/permit"
)

// WorkerFlag is the argument that makes stet an attempt's process.
const WorkerFlag = "--attempt"

// Opener starts the session that an order describes.
type Opener func(Order, *session.Attempt, session.Client) (*session.Session, error)

// worker is an attempt, as its own process runs it.
type worker struct {
	updates sender[update]
	session *session.Session
	opened  atomic.Bool

	mu      sync.Mutex
	replies map[int]chan instruction
	lastID  int
	step    string
	rules   []string // that the other process knows of
	begun   bool     // a response has
}

// Work carries out the order that comes in, and reports on it.
func Work(ctx context.Context, in io.Reader, out io.Writer, open Opener) error {
	filecopy.Hold()
	var order Order
	instructions := newDecoder(in)
	if err := json.UnmarshalDecode(instructions, &order); err != nil {
		return fmt.Errorf("%s is for stet's own use: %w", WorkerFlag, err)
	}
	w := &worker{updates: sender[update]{to: out}, replies: map[int]chan instruction{}}
	client := session.Client{Emit: w.emit}
	if order.CanAsk {
		client.Ask = w.ask
	}
	attempt := &session.Attempt{From: order.From, Label: order.Label, Briefing: order.Briefing, Allow: w.allow, Rewrite: rewriter(order.Moved)}
	s, err := open(order, attempt, client)
	if err != nil {
		w.updates.send(update{Outcome: &Outcome{Problem: err.Error()}})
		return nil
	}
	defer s.Close()
	w.session, w.rules = s, allowRules(s)
	w.opened.Store(true)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		receive(instructions, w.obey)
		stop()
	}()
	outcome := w.run(ctx, order)
	w.updates.send(update{Outcome: &outcome, NewRules: w.newRules()})
	return nil
}

func (w *worker) run(ctx context.Context, order Order) (o Outcome) {
	s := w.session
	answer, err := s.Send(ctx, order.Prompt)
	// What came too late to steer is sent as a prompt of its own.
	for late := s.Unsteer(); len(late) > 0 && err == nil; late = append(late[1:], s.Unsteer()...) {
		answer, err = s.Send(ctx, late[0])
	}
	w.updates.send(update{Checking: true})
	o.Answer, err = answer.Text, errors.Join(err, s.EndJobs())
	if err == nil && order.Check != "" {
		w.doing("checking: " + order.Check)
		var out tools.Outcome
		if out, err = s.Check(ctx, order.Check); err == nil {
			o.Passed, o.CheckOutput = new(!out.Failed), out.Text
		}
	}
	for _, prompt := range s.Unsteer() {
		w.updates.send(update{Warning: "it had ended before this reached it: " + prompt.Typed})
	}
	if errors.Is(err, context.Canceled) {
		o.Problem, o.Stopped = stopped, true
	} else if err != nil {
		o.Problem, o.AtLimit = s.Project().Redact(err.Error()), errors.As(err, new(session.LimitError))
	}
	return o
}

func (w *worker) obey(in instruction) {
	if in.Steer != nil {
		w.session.Steer(*in.Steer)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if reply, ok := w.replies[in.ID]; ok {
		reply <- in
		delete(w.replies, in.ID)
	}
}

// call sends an update and waits for the reply.
func (w *worker) call(ctx context.Context, u update) (instruction, error) {
	reply := make(chan instruction, 1)
	w.mu.Lock()
	w.lastID++
	u.ID, w.replies[w.lastID] = w.lastID, reply
	w.mu.Unlock()
	w.updates.send(u)
	select {
	case in := <-reply:
		return in, nil
	case <-ctx.Done():
		w.updates.send(update{ID: u.ID, Withdrawn: true})
		return instruction{}, ctx.Err()
	}
}

func (w *worker) ask(ctx context.Context, q question.Question) question.Answer {
	in, _ := w.call(ctx, update{Question: &q}) // a withdrawn question has the zero answer
	return in.Answer
}

// allow waits for leave to send a request, and takes up the mode and the rules that the person has chosen meanwhile.
func (w *worker) allow(ctx context.Context) error {
	in, err := w.call(ctx, update{MayStep: true, NewRules: w.newRules()})
	if err != nil {
		return err
	}
	if in.Refusal != "" {
		return session.LimitError(in.Refusal)
	}
	w.session.SetMode(in.Mode)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.rules = append(w.rules, without(in.Rules, w.rules)...)
	_ = w.session.Project().Allow(in.Rules...) // whoever added a rule has said so if it could not be saved
	return nil
}

func (w *worker) newRules() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	fresh := without(allowRules(w.session), w.rules)
	w.rules = append(w.rules, fresh...)
	return fresh
}

func without(rules, known []string) []string {
	return slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return slices.Contains(known, rule) })
}

func allowRules(s *session.Session) []string { return s.Project().RuleTexts(permit.Allow) }

func (w *worker) emit(e event.Event) {
	switch d := e.Detail.(type) {
	case event.Streamed:
		w.streamed(d.Progress)
	case event.CallStarted:
		w.doing(d.Call.Tool + " " + tools.Describe(d.Call))
	case event.Compacting:
		w.doing("compacting")
	case event.Billed:
		w.updates.send(update{Billed: d.Request})
	case event.Warned:
		if w.opened.Load() { // the person's stet has given those of start-up
			w.updates.send(update{Warning: string(d)})
		}
	case event.Noted:
		w.updates.send(update{Warning: string(d)})
	case event.SteeringRefused:
		w.updates.send(update{Warning: "not sent: " + d.Err.Error()})
	case event.Stored:
		if !d.Node.InRun {
			w.updates.send(update{Stored: d.Node.ID})
		}
		// Where nobody could be asked, the person would otherwise never learn why the work fell short.
		if d.Body.Result != nil && d.Body.Effect.Refused && !w.session.CanAsk() {
			w.updates.send(update{Warning: d.Node.Title + ": " + d.Body.Result.Text})
		}
	}
}

func (w *worker) streamed(progress llm.Progress) {
	switch p := progress.(type) {
	case llm.Retry:
		w.doing("retrying: " + p.Reason)
		return
	case llm.TextDelta:
		w.doing("writing")
	case llm.CallDelta:
		w.doing("preparing " + p.Tool)
	default:
		w.doing("thinking")
	}
	w.mu.Lock()
	first := !w.begun
	w.begun = true
	w.mu.Unlock()
	if first {
		w.updates.send(update{Responded: true})
	}
}

func (w *worker) doing(step string) {
	w.mu.Lock()
	changed := step != w.step
	w.step = step
	w.mu.Unlock()
	if changed {
		w.updates.send(update{Step: plain.Line(step, 200)})
	}
}

// rewriter keeps the conversation's paths valid where the copies are not at the folders' own. It is nil where they are.
func rewriter(moved []filecopy.Move) func(string) string {
	if len(moved) == 0 {
		return nil
	}
	inJSON := func(path string) string {
		data, _ := json.Marshal(path) // an order holds only valid text
		return strings.Trim(string(data), `"`)
	}
	var folders []string
	copies := map[string]string{}
	for _, m := range moved {
		folders, copies[inJSON(m.From)] = append(folders, regexp.QuoteMeta(inJSON(m.From))), inJSON(m.To)
	}
	// A folder's path counts only where it is not a part of another.
	pattern := regexp.MustCompile(`([^\w./-]|\\[nt])(` + strings.Join(folders, "|") + `)([^\w.-])`)
	return func(args string) string {
		replace := func(match string) string {
			parts := pattern.FindStringSubmatch(match)
			return parts[1] + copies[parts[2]] + parts[3]
		}
		// Two paths may share the character between them, and one pass would then miss the second.
		return pattern.ReplaceAllStringFunc(pattern.ReplaceAllStringFunc(args, replace), replace)
	}
}
