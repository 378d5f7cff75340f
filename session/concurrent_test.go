package session_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stet/internal/config"
	"stet/internal/llm/sim"
	"stet/session"
	"stet/session/input"
	"stet/session/jump"
	"stet/session/memory"
	"stet/session/question"
	"stet/store"
	"stet/store/checkpoint"
)

// operations calls each public method, by its name. Most may fail beside the others, but none may panic or race.
func operations(d *fixture) map[string]func(context.Context, *rand.Rand) {
	node := func(r *rand.Rand) store.ID { return store.ID(r.IntN(int(d.Tree().Last()) + 3)) }
	jumping := func(plan func(*rand.Rand) (jump.Plan, error)) func(context.Context, *rand.Rand) {
		return func(_ context.Context, r *rand.Rand) {
			if p, err := plan(r); err == nil {
				_, _ = d.Jumps().Make(p, jump.Scope(r.IntN(3)), checkpoint.Consent{Optional: r.IntN(2) == 0, Overwrite: r.IntN(2) == 0})
			}
		}
	}
	apply := func(reset session.Reset, err error) {
		if err == nil {
			_ = d.Resets().Apply(reset)
		}
	}
	return map[string]func(context.Context, *rand.Rand){
		"Send":  func(ctx context.Context, r *rand.Rand) { _, _ = d.Send(ctx, prompt(fmt.Sprint("Task ", r.Int()))) },
		"Shell": func(ctx context.Context, _ *rand.Rand) { _ = d.Shell(ctx, input.Shell{Command: "date +%N > mine"}) },
		"ShellBeside": func(ctx context.Context, _ *rand.Rand) {
			_ = d.ShellBeside(ctx, input.Shell{Command: "date +%N > beside"})
		},
		"Background": func(context.Context, *rand.Rand) { d.Background() },
		"Runs":       func(context.Context, *rand.Rand) { _ = fmt.Sprint(d.Runs()) },
		"Relabel": func(_ context.Context, r *rand.Rand) {
			_ = d.Relabel(node(r), "old", []string{"old", "new"}[r.IntN(2)])
		},
		"Compact":      func(ctx context.Context, _ *rand.Rand) { _, _ = d.Compact(ctx, "") },
		"SideQuestion": func(ctx context.Context, _ *rand.Rand) { _, _ = d.SideQuestion(ctx, "Why?") },
		"Ask":          func(ctx context.Context, _ *rand.Rand) { d.Ask(ctx, question.Question{}) },
		"Bring":        func(ctx context.Context, r *rand.Rand) { _, _ = d.Bring(ctx, node(r)) },
		"CanAsk":       func(context.Context, *rand.Rand) { d.CanAsk() },
		"Check":        func(ctx context.Context, _ *rand.Rand) { _, _ = d.Check(ctx, "true") },
		"EndJobs":      func(context.Context, *rand.Rand) { _ = d.EndJobs() },
		"Opening":      func(_ context.Context, r *rand.Rand) { _, _ = d.Opening([]string{"", gpt}[r.IntN(2)]) },
		"FanOut": func(ctx context.Context, _ *rand.Rand) {
			_, _ = d.FanOut(ctx, func(ctx context.Context, f session.Fanout) error { return errors.Join(f.Rewarm(ctx), f.Allow(ctx)) })
		},
		"Jumps.Keep": jumping(func(r *rand.Rand) (jump.Plan, error) { return d.Jumps().Keep(node(r)) }),
		"Steer":      func(context.Context, *rand.Rand) { d.Steer(prompt("Also this.")) },
		"Unsteer":    func(context.Context, *rand.Rand) { d.Unsteer() },
		"Status":     func(context.Context, *rand.Rand) { _ = fmt.Sprint(d.Status()) },
		"Tree":       func(context.Context, *rand.Rand) { _ = d.Tree().Refresh() },
		"Outlook":    func(_ context.Context, r *rand.Rand) { d.Outlook(node(r)) },
		"SetMode": func(_ context.Context, r *rand.Rand) {
			d.SetMode([]config.Mode{config.ModeAsk, config.ModeYolo}[r.IntN(2)])
		},
		"Name":  func(_ context.Context, r *rand.Rand) { _ = d.Name("name", r.IntN(2) == 0) },
		"Pin":   func(context.Context, *rand.Rand) { _ = d.Pin(store.Pin{Text: "Be brief."}) },
		"Unpin": func(context.Context, *rand.Rand) { _ = d.Unpin(0) },
		"New":   func(context.Context, *rand.Rand) { _ = d.New() },
		"Fork":  func(context.Context, *rand.Rand) { _ = d.Fork() },
		"Resume": func(_ context.Context, r *rand.Rand) {
			if others := d.Project().OtherSessions(); len(others) > 0 {
				_ = d.Resume(others[r.IntN(len(others))].ID)
			}
		},
		"Jumps":        jumping(func(r *rand.Rand) (jump.Plan, error) { return d.Jumps().To(node(r)) }),
		"Jumps.Before": jumping(func(r *rand.Rand) (jump.Plan, error) { return d.Jumps().Before(node(r)) }),
		"Jumps.Undo":   jumping(func(*rand.Rand) (jump.Plan, error) { return d.Jumps().Undo() }),
		"Jumps.Retry":  jumping(func(*rand.Rand) (jump.Plan, error) { return d.Jumps().Retry() }),
		"Jumps.Redo":   jumping(func(*rand.Rand) (jump.Plan, error) { return d.Jumps().Redo() }),
		"Resets": func(_ context.Context, r *rand.Rand) {
			apply(d.Resets().ForSettings([]string{sonnet, gpt}[r.IntN(2)], []string{"", "low", "high"}[r.IntN(3)]))
		},
		"Resets.ForReload": func(_ context.Context, r *rand.Rand) {
			d.write("AGENTS.md", fmt.Sprint("Rule ", r.IntN(3)))
			apply(d.Resets().ForReload())
		},
		"Project": func(context.Context, *rand.Rand) {
			p, tree := d.Project(), d.Tree()
			_, _ = p.Remember(memory.User, "Use tabs.")
			items, _ := p.Memories()
			for _, item := range items {
				_ = p.Forget(item)
			}
			for _, recent := range p.RecentSessions() {
				_ = p.HideSession(recent.ID)
			}
			for _, rule := range p.Rules() {
				_ = p.Revoke(rule)
			}
			_ = fmt.Sprint(p.Root(), p.WorkMode(), p.Redact("x"), p.KnownSkills().Index(), p.Skills().Index(), p.Models(), p.Servers(), p.Jobs(),
				p.Diff(store.Changes(tree.Lineage(tree.Head()))))
		},
		"keep-alive": func(context.Context, *rand.Rand) { d.clock.pass(5 * time.Minute) },
	}
}

// busyModel edits a file, runs a command and hands work to a sub-agent, as the length of its prompt decides.
func busyModel(p *sim.Prompt) sim.Reply {
	switch n := len(p.Blocks); {
	case p.Step() > 0 || strings.Contains(p.Tail(), "Summarise") || strings.Contains(p.Tail(), "sub-agent"):
		return says("Done.")
	case n%3 == 0:
		return does(invoke("general", "Look."), call("glob", "pattern", "*"))
	default:
		return does(call("write", "file", fmt.Sprint("file", n), "text", "x"), bash(fmt.Sprint("echo ", n, " >> log")))
	}
}

func TestEveryOperationFromSeveralGoroutines(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := newFixture(t, sonnet, "")
			d.approve(func(question.Question) question.Answer { return question.Answer{Option: "a"} })
			d.open(false)
			d.sim.Set(func(o *sim.Options) { o.Script = busyModel })
			d.say(prose("trunk", 3000))
			ops := operations(d)
			for method := range reflect.TypeFor[*session.Session]().Methods() {
				if ops[method.Name] == nil && method.Name != "Close" {
					t.Errorf("%s is not among the operations", method.Name)
				}
			}
			names := append(slices.Sorted(maps.Keys(ops)), "Send", "Send", "Send", "Send")
			run := func(worker uint64, rounds int) {
				r := rand.New(rand.NewPCG(seed, worker))
				for range rounds {
					ctx, cancel := context.WithTimeout(t.Context(), time.Duration(1+r.IntN(200))*time.Millisecond)
					ops[names[r.IntN(len(names))]](ctx, r)
					cancel()
					time.Sleep(time.Duration(r.IntN(4)) * time.Millisecond) // or all but one would only hear ErrBusy
				}
			}
			var workers sync.WaitGroup
			for worker := range uint64(4) {
				workers.Go(func() { run(worker, 100) })
			}
			workers.Wait()
			d.Unsteer()
			if answer := d.say("Are you still there?"); answer.Text != "Done." {
				t.Errorf("the answer is %q", answer.Text)
			}

			for worker := range uint64(4) {
				workers.Go(func() { run(10+worker, 10) })
			}
			workers.Go(d.Close)
			d.Close()
			workers.Wait()
			if err := d.New(); !errors.Is(err, session.ErrClosed) {
				t.Errorf("after Close: %v", err)
			}
			d.open(true)
			d.say("And after a restart?")
		})
	}
}
