package try

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"stet/internal/text/plain"
	"stet/session"
	"stet/session/input"
	"stet/session/try/filecopy"
	"stet/store"
	"stet/tools/permit"
)

// grace is how long a stopped attempt has to store its work.
const grace = 10 * time.Second

// process is an attempt, as the person's stet runs it.
type process struct {
	try   *Try
	index int

	life     context.Context // ends when it is stopped
	stop     context.CancelFunc
	steering chan input.Prompt

	// cached is closed once it has had a response, or has ended without one.
	cached     chan struct{}
	markCached func()
	responded  bool // written before cached is closed

	// The rest belongs to run's goroutine, unless it is safe for concurrent use.
	fanout       session.Fanout
	instructions sender[instruction]
	calls        map[int]context.CancelFunc
	replying     sync.WaitGroup
	first        store.ID // of its nodes
}

func newProcess(t *Try, index int) *process {
	p := &process{try: t, index: index, steering: make(chan input.Prompt, 64), cached: make(chan struct{}), calls: map[int]context.CancelFunc{}}
	p.life, p.stop = context.WithCancel(context.Background())
	p.markCached = sync.OnceFunc(func() { close(p.cached) })
	return p
}

func (p *process) name() string { return fmt.Sprint("Attempt ", p.index+1) }

func (p *process) update(change func(*Attempt)) { p.try.update(p.index, change) }

func (p *process) steer(prompt input.Prompt) bool {
	select {
	case p.steering <- prompt:
		return true
	default:
		return false
	}
}

func (p *process) run(ctx context.Context, f session.Fanout, files filecopy.Copy) {
	defer context.AfterFunc(ctx, p.stop)()
	p.fanout = f
	began := time.Now()
	outcome, err := p.talk(files)
	if outcome == nil {
		outcome = &Outcome{Problem: "its process ended early: " + cmp.Or(err, io.ErrUnexpectedEOF).Error(), Stopped: p.life.Err() != nil}
	}
	p.stop()
	p.replying.Wait()
	if f.Tree.Refresh() == nil && p.first != 0 {
		f.Ended(p.first)
	}
	if err := files.SaveObjects(f.Place.Root); err != nil {
		f.Warn(p.name() + ": its commits could not be kept: " + err.Error())
	}
	p.update(func(a *Attempt) { a.State, a.Asking, a.Outcome, a.Took = Ended, false, *outcome, time.Since(began) })
	p.markCached()
}

// talk runs the process to its end.
func (p *process) talk(files filecopy.Copy) (outcome *Outcome, err error) {
	cmd, err := files.Command(WorkerFlag)
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &complaints, time.Second
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan struct{})
	defer close(exited)
	go func() {
		<-p.life.Done()
		_ = in.Close()
		select {
		case <-exited:
		case <-time.After(grace):
			_ = cmd.Process.Kill()
		}
	}()
	p.update(func(a *Attempt) { a.Step = "starting" })
	p.instructions.to = in
	(&sender[Order]{to: in}).send(p.order(files))
	p.replying.Go(p.passOnSteering)
	receive(newDecoder(out), func(u update) {
		outcome = cmp.Or(u.Outcome, outcome)
		p.handle(u)
	})
	if err = cmd.Wait(); err != nil && complaints.Len() > 0 {
		err = errors.New(plain.Line(complaints.String(), 500))
	}
	return outcome, err
}

func (p *process) order(files filecopy.Copy) Order {
	t, f := p.try, p.fanout
	prompt := t.Prompt
	prompt.AtStart = true
	return Order{
		Store: *f.Place.Store, Session: f.Tree.ID, From: f.Head, Root: f.Place.Root, ExtraDirs: f.Place.ExtraDirs,
		Moved: files.Moved, Scratch: files.Dir, Model: t.openings[p.index].Model, Mode: t.session.Status().Mode, MaxSteps: f.MaxSteps, Servers: f.Place.Config.MCP,
		Origin: cmp.Or(f.Place.Origin, f.Place.Root), Allow: allowRules(t.session), Deny: t.session.Project().RuleTexts(permit.Deny), Instructions: f.Instructions,
		CanAsk: t.session.CanAsk(), Label: fmt.Sprintf("try %d: ", p.index+1), Briefing: t.briefing(p.index), Check: t.Check, Prompt: prompt,
	}
}

func (p *process) passOnSteering() {
	for {
		select {
		case prompt := <-p.steering:
			p.instructions.send(instruction{Steer: &prompt})
		case <-p.life.Done():
			return
		}
	}
}

func (p *process) handle(u update) {
	_ = p.try.session.Project().Allow(u.NewRules...) // the attempt has said so if one could not be saved
	switch {
	case u.Withdrawn:
		if withdraw, ok := p.calls[u.ID]; ok {
			withdraw()
		}
	case u.ID != 0:
		ctx, withdraw := context.WithCancel(p.life)
		p.calls[u.ID] = withdraw
		p.replying.Go(func() {
			defer withdraw()
			if reply := p.reply(ctx, u); ctx.Err() == nil {
				p.instructions.send(reply)
			}
		})
	case u.Step != "":
		p.update(func(a *Attempt) { a.Step = u.Step })
	case u.Responded:
		p.responded = true
		p.markCached()
	case u.Checking:
		p.update(func(a *Attempt) { a.State = Checking })
	case u.Stored != 0:
		p.stored(u.Stored)
	case u.Billed != nil:
		p.update(func(a *Attempt) { a.Total = a.Total.Plus(u.Billed.Total()) })
		p.fanout.Count(p.first, u.Billed)
	case u.Warning != "" && p.try.firstWarning(u.Warning):
		p.fanout.Warn(p.name() + ": " + u.Warning)
	}
}

func (p *process) stored(id store.ID) {
	p.first = cmp.Or(p.first, id)
	tree := p.fanout.Tree
	if err := tree.Refresh(); err != nil || tree.Node(id) == nil {
		return // the next one catches up
	}
	a := p.try.attempt(p.index)
	before := len(store.Changes(p.try.Nodes(a)))
	a.Node = id
	if changes := store.Changes(p.try.Nodes(a)); len(changes) != before {
		a.Size = p.try.session.Project().Measure(changes)
	}
	p.update(func(now *Attempt) { now.Node, now.Size = id, a.Size })
}

func (p *process) reply(ctx context.Context, u update) instruction {
	s, reply := p.try.session, instruction{ID: u.ID}
	if u.Question != nil {
		p.update(func(a *Attempt) { a.Asking = true })
		defer p.update(func(a *Attempt) { a.Asking = false })
		q := *u.Question
		q.Title = p.name() + ": " + q.Title
		reply.Answer, _ = s.Ask(ctx, q)
		return reply
	}
	err := p.awaitTurn(ctx)
	if err == nil {
		err = p.fanout.Allow(ctx)
	}
	if err != nil {
		reply.Refusal = err.Error()
	}
	p.update(func(a *Attempt) { a.Step = "waiting for the model" })
	reply.Mode, reply.Rules = s.Status().Mode, allowRules(s)
	return reply
}

// awaitTurn returns once an earlier attempt on the same model has had a response, and so has cached what they share,
// or once all of those have ended without one.
func (p *process) awaitTurn(ctx context.Context) error {
	t := p.try
	for i, earlier := range t.processes[:p.index] {
		if t.openings[i].Model != t.openings[p.index].Model {
			continue
		}
		p.update(func(a *Attempt) { a.Step = "waiting for the cache" })
		select {
		case <-earlier.cached:
		case <-ctx.Done():
			return ctx.Err()
		}
		if earlier.responded {
			break
		}
	}
	return nil
}
