package session

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/compact"
	"stet/session/notice"
	"stet/skills"
	"stet/store"
	"stet/store/effect"
	"stet/tools"
)

// runCalls answers the open calls: neighbours that only read run together, changes run alone and in order, and
// results are stored in call order. Every call gets a result, also after an interruption.
func (r *runner) runCalls(ctx context.Context, facts []notice.Fact) error {
	crew := &skills.Crew{}
	for len(r.branch.Open) > 0 {
		group := r.branch.Open[:1]
		if end := slices.IndexFunc(r.branch.Open, func(c llm.Call) bool { return !r.s.Tools.Concurrent(c) }); end != 0 {
			if group = r.branch.Open; end > 0 {
				group = group[:end]
			}
		}
		outcomes, wait := r.start(ctx, group, crew)
		var err error
		for _, outcome := range outcomes {
			out := <-outcome
			facts = append(facts, r.deeper(out.Effect.Paths)...)
			if err = r.answer(out, facts); err != nil {
				break
			}
		}
		if wait(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// start runs a group of calls at once. wait cancels those that are left, and returns when they have ended.
func (r *runner) start(ctx context.Context, group []llm.Call, crew *skills.Crew) (outcomes []chan tools.Outcome, wait func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, call := range group {
		outcome, caller := make(chan tools.Outcome, 1), r.caller(call.ID)
		caller.Skill = r.invoker(crew)
		outcomes = append(outcomes, outcome)
		if ctx.Err() != nil {
			outcome <- tools.Outcome{Text: "Interrupted by the person before it started.", Failed: true, Effect: effect.Record{Summary: "interrupted"}}
			continue
		}
		r.s.emit(Started{Run: r.run, Call: call})
		running.Go(func() { outcome <- r.s.Tools.Run(ctx, caller, call) })
	}
	return outcomes, func() { cancel(); running.Wait() }
}

// answer stores the result of the first open call. The last result of a set carries the notices.
func (r *runner) answer(out tools.Outcome, facts []notice.Fact) error {
	call := r.branch.Open[0]
	result := &llm.Result{CallID: call.ID, Tool: call.Tool, Text: notice.Defuse(out.Text), Images: out.Images, Failed: out.Failed}
	body := &store.Body{Result: result, Effect: &out.Effect}
	if len(r.branch.Open) == 1 {
		result.Notices, body.State.Told = notice.News(r.branch.Told, append(facts, r.modeFact()))
	}
	n := &store.Node{Kind: store.KindResult, Title: call.Tool + " " + tools.Describe(call)}
	return r.appendWork(n, body)
}

// settle answers the calls that a crash or a failed write left open. Nothing is run again.
func (r *runner) settle() error {
	if len(r.branch.Open) == 0 {
		return nil
	}
	r.recoverRuns()
	for len(r.branch.Open) > 0 {
		out := tools.Outcome{
			Text:   "Interrupted: stet stopped before this call finished. It may have run in part or not at all; check before repeating it.",
			Failed: true, Effect: effect.Record{Summary: "interrupted"},
		}
		if err := r.answer(out, nil); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) caller(callID string) tools.Caller {
	s, head := r.s, r.head()
	c := tools.Caller{
		Known: r.known, Limits: r.rights(), Track: r.track,
		Output: func(tail string) { s.emit(Printed{Run: r.run, CallID: callID, Tail: tail}) },
		Recall: func(query string) string {
			found, err := compact.Recall(r.tree, head, query)
			if err != nil {
				return fmt.Sprintf("Recall failed: %v", err)
			}
			return found
		},
	}
	if s.client.Approve != nil && !r.aside() {
		c.Approve = func(ctx context.Context, a tools.Approval) tools.Answer {
			answer := tools.Answer{Choice: tools.No}
			_ = hold(ctx, s.asking, func() { answer = s.client.Approve(ctx, r.run, a) }) // interrupted means no
			return answer
		}
	}
	return c
}

// Shell runs the person's own command. The model sees it and its output with the next request.
func (s *Session) Shell(ctx context.Context, command string) error {
	return s.do(func(r *runner) error {
		if err := r.settle(); err != nil {
			return err
		}
		out := s.Tools.Shell(ctx, r.caller(""), command)
		command = s.Tools.Redact(plain.Valid(command))
		text := notice.Wrap("The person ran this command themselves.") + "\n" + notice.Defuse("$ "+command+"\n"+out.Text)
		s.redo = nil
		return r.appendWork(&store.Node{Kind: store.KindNotice, Title: "!" + command},
			&store.Body{Input: &llm.Input{Context: text}, Command: command, Effect: &out.Effect})
	})
}
