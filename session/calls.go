package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/compact"
	"stet/session/event"
	"stet/session/notice"
	"stet/session/repeat"
	"stet/session/subagent"
	"stet/session/workspace"
	"stet/store"
	"stet/store/effect"
	"stet/tools"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// callRunner runs a branch's calls, each in a goroutine of its own, and stores their results.
type callRunner struct {
	*cursor
	copy    *workspace.Copy
	briefer *briefer
	hooks   *hooks
	changes *runChanges // nil for the conversation
	limits  permit.Limits
	mayAsk  bool
	invoker func(group *subagent.Group, limits permit.Limits, callID string) skillHandler
}

// run answers the open calls: neighbours that only read run together, changes run alone and in order, and results are
// stored in call order. Every call gets a result, also after an interruption. facts go out with the last.
func (r *callRunner) run(ctx context.Context, facts []notice.Fact, repeats *repeat.Detector) (stuck bool, err error) {
	agents := &subagent.Group{}
	for len(r.branch.Open) > 0 {
		outcomes, wait := r.start(ctx, r.nextBatch(), agents)
		for _, outcome := range outcomes {
			out := <-outcome
			facts = append(facts, r.briefer.afterCall(r.branch.Open[0], out)...)
			repeats.Add(tools.Standard(r.branch.Open[0]), out, r.copy.Tools.RunningJobs() > 0)
			if len(r.branch.Open) == 1 {
				verdict := repeats.EndStep()
				stuck = verdict == repeat.Stuck
				if verdict == repeat.Warn {
					facts = append(facts, notice.Fact{Text: repeat.Warning})
				}
			}
			if err := r.answer(out, facts); err != nil {
				wait()
				return false, errors.Join(err, r.hooks.takeStop())
			}
		}
		wait()
	}
	return stuck, cmp.Or(r.hooks.takeStop(), ctx.Err())
}

// nextBatch is the first open call, with those after it that may run at the same time.
func (r *callRunner) nextBatch() []llm.Call {
	open := r.branch.Open
	if alone := slices.IndexFunc(open, func(c llm.Call) bool { return !r.copy.Tools.Concurrent(c) }); alone >= 0 {
		return open[:max(alone, 1)]
	}
	return open
}

// start runs a batch of calls at once. wait cancels those that are left, and returns when they have ended.
func (r *callRunner) start(ctx context.Context, batch []llm.Call, agents *subagent.Group) (outcomes []chan tools.Outcome, wait func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for _, call := range batch {
		outcome := make(chan tools.Outcome, 1)
		outcomes = append(outcomes, outcome)
		if ctx.Err() != nil {
			outcome <- interrupted("Interrupted by the person before it started.")
			continue
		}
		if r.hooks.stopping() {
			outcome <- interrupted("Not run, since a hook has stopped the turn.")
			continue
		}
		call := tools.Standard(call)
		caller := r.caller(call.ID)
		caller.Searcher = r.searcher(call.ID)
		caller.Skill = r.invoker(agents, caller.Limits, call.ID)
		r.reporter.emit(event.CallStarted{Call: call})
		running.Go(func() {
			started := r.env.now()
			out := r.execute(ctx, caller, call)
			out.Effect.Started, out.Effect.Took = started, r.env.now().Sub(started).Seconds()
			r.reporter.emit(event.CallEnded{CallID: call.ID, Failed: out.Failed})
			outcome <- out
		})
	}
	return outcomes, func() { cancel(); running.Wait() }
}

// execute is the one place that every call of the model's passes through. The person's hooks inspect it first, then the
// client, and then the permissions judge what those have left of it.
func (r *callRunner) execute(ctx context.Context, caller tools.Caller, call llm.Call) tools.Outcome {
	if a := r.env.opts.Attempt; a != nil && a.Rewrite != nil {
		call.Args = a.Rewrite(call.Args)
	}
	asked := call.Args
	for _, inspect := range []Inspector{r.hooks.inspector(caller), r.reporter.client.Inspect} {
		if inspect == nil {
			continue
		}
		found := inspect(ctx, r.reporter.run, call)
		if found.Veto != nil {
			text := r.copy.Tools.Redact(plain.Valid("denied: " + found.Veto.Error()))
			return tools.Outcome{Text: text, Failed: true, Effect: effect.Record{Summary: tools.Refused, Refused: true}}
		}
		call.Args = cmp.Or(found.Args, call.Args)
		caller.Vouched, caller.Doubt = caller.Vouched || found.Vouched, cmp.Or(caller.Doubt, found.Doubt)
	}
	call, out := r.hooks.runCall(ctx, caller, call)
	if call.Args != asked {
		if toolinfo.Of(call.Tool).EditsFiles {
			out.Effect.Seen = nil // the model did not write this text
		}
		out.Effect.Summary = strings.TrimPrefix(out.Effect.Summary+", as rewritten by a hook: "+r.copy.Tools.Redact(tools.Describe(call)), ", ")
		r.copy.Tools.Extend(&out, "[a hook changed the arguments to "+plain.Line(r.copy.Tools.Redact(call.Args), 1000)+"]")
	}
	return out
}

func interrupted(text string) tools.Outcome {
	return tools.Outcome{Text: text, Failed: true, Effect: effect.Record{Summary: "interrupted"}}
}

// answer stores the result of the first open call. The last result of a set carries the notices.
func (r *callRunner) answer(out tools.Outcome, facts []notice.Fact) error {
	call := r.branch.Open[0]
	result := &llm.Result{CallID: call.ID, Tool: call.Tool, Text: notice.Defuse(out.Text), Images: out.Images, Failed: out.Failed}
	body := &store.Body{Result: result, Effect: &out.Effect}
	if len(r.branch.Open) == 1 {
		result.Notices, body.State.Told = notice.Untold(r.branch.Told, slices.Concat(facts, r.hooks.facts(), r.briefer.jobs(), []notice.Fact{r.briefer.mode()}))
	}
	return r.appendWithChanges(&store.Node{Kind: store.KindResult, Title: toolinfo.Meant(call.Tool) + " " + tools.Describe(call)}, body)
}

// closeOpen answers the calls that a crash or a failed write left open. Nothing is run again.
func (r *callRunner) closeOpen() error {
	for len(r.branch.Open) > 0 {
		out := interrupted("Interrupted: stet stopped before this call finished. It may have run in part or not at all; check before repeating it.")
		if err := r.answer(out, nil); err != nil {
			return err
		}
	}
	return nil
}

// caller is the branch as a tool sees it. callID is empty for the person's own command or attachment.
func (r *callRunner) caller(callID string) tools.Caller {
	head := r.head()
	c := tools.Caller{
		Known: r.known, Limits: r.limitsWithPins(), Changed: r.changes.add, JobEnded: r.reporter.jobEnded,
		Output: func(tail string) { r.reporter.emit(event.Printed{CallID: callID, Tail: tail}) },
		Recall: func(query string) string {
			found, err := compact.Recall(r.tree, head, query)
			if err != nil {
				return fmt.Sprintf("Recall failed: %v", err)
			}
			return found
		},
	}
	if r.mayAsk && r.reporter.canAsk() {
		c.Approve = func(ctx context.Context, a tools.Approval) tools.Answer { return r.approve(ctx, callID, a) }
	}
	if !r.inRun && r.reporter.canAsk() {
		c.Ask = func(ctx context.Context, text string, responses []string) string {
			return r.askPerson(ctx, callID, text, responses)
		}
	}
	return c
}

// limitsWithPins adds the rules of the branch's pins to the limits of its run.
func (r *callRunner) limitsWithPins() permit.Limits {
	limits := r.limits
	for _, pin := range r.branch.Pins {
		if pin.Deny != "" {
			limits.Deny = append(slices.Clip(limits.Deny), pin.Deny)
		}
	}
	return limits
}
