package session

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"stet/internal/llm"
	"stet/session/notice"
	"stet/session/question"
	"stet/session/repeat"
	"stet/session/subagent"
	"stet/session/workspace"
	"stet/store"
	"stet/tools/permit"
)

// runner drives one branch: the conversation, a sub-agent or a side question. Each of its parts owns one job, and all
// stand on the same cursor.
type runner struct {
	*cursor
	role
	conversation *conversation
	copy         *workspace.Copy

	briefer   *briefer
	prompter  *prompter
	requester *requester
	compactor *compactor
	calls     *callRunner
	hooks     *hooks
}

// role is what sets a run apart from the conversation.
type role struct {
	kind       store.RequestKind
	parent     *runner // nil for the conversation
	limits     permit.Limits
	agent      agent
	maxSteps   int    // of a run
	onResponse func() // called as each response begins; may be nil
}

func newRunner(env *environment, c *conversation, files *workspace.Copy, as role) *runner {
	at := &cursor{env: env, tree: c.tree, meter: c.meter, reporter: c.reporter, inRun: as.parent != nil}
	at.keepAlive = &keepAlive{cursor: at}
	r := &runner{cursor: at, role: as, conversation: c, copy: files}
	r.hooks = newHooks(at, files, as)
	r.briefer = &briefer{cursor: at, copy: files, since: time.Now()}
	r.requester = &requester{cursor: at, kind: as.kind, onResponse: as.onResponse}
	r.compactor = &compactor{cursor: at, requester: r.requester, briefer: r.briefer, hooks: r.hooks}
	r.calls = &callRunner{
		cursor: at, copy: files, briefer: r.briefer, hooks: r.hooks,
		limits: as.limits, mayAsk: !as.onTheSide(), invoker: r.invoker,
	}
	if as.parent != nil {
		r.calls.changes = &runChanges{parent: as.parent.calls.changes}
	}
	r.prompter = &prompter{cursor: at, copy: files, briefer: r.briefer, compactor: r.compactor, calls: r.calls, hooks: r.hooks}
	return r
}

func (r role) depth() int {
	if r.parent == nil {
		return 0
	}
	return r.parent.depth() + 1
}

// onTheSide reports whether the branch serves a side question, which must not hold up the turn with questions of its own.
func (r role) onTheSide() bool {
	return r.kind == store.RequestSide || r.parent != nil && r.parent.onTheSide()
}

const (
	maxContinuations = 3
	cutShort         = "Your reply was cut at the output limit, and any unfinished call did not run. Continue from there, in smaller pieces."
)

// ErrOutputLimit ends a turn whose replies are cut too often in a row.
const ErrOutputLimit = LimitError("the answer is incomplete: it reached the model's output limit again and again")

// loop is request, stream, calls, and round again. It gives the last reply's text, joined with those that it continues.
func (r *runner) loop(ctx context.Context) (text string, err error) {
	cuts := 0      // replies in a row that ended at the output limit
	keptGoing := 0 // times that hooks have not let the turn end
	var repeats repeat.Detector
	defer r.copy.Tools.AwaitWarm()
	for step := 1; ; step++ {
		if err := r.allowStep(ctx, step); err != nil {
			return text, err
		}
		r.copy.Tools.Warm()
		reply, err := r.step(ctx)
		if cuts == 0 {
			text = ""
		}
		text += reply.Text
		if err != nil {
			return text, err
		}
		stuck, err := r.calls.run(ctx, r.factsAfter(reply, step), &repeats)
		if err != nil {
			return text, err
		}
		steered, err := r.deliverSteering(ctx)
		switch {
		case err != nil:
		case steered:
			cuts = 0
			repeats.Forgive()
		case stuck:
			cuts, err = 0, r.askAboutLoop(ctx)
			repeats.Forgive()
		case len(reply.Calls) > 0:
			cuts = 0
		case reply.Stop != llm.StopLength:
			goesOn, err := r.keepGoing(ctx, text, keptGoing)
			if err != nil || !goesOn {
				return text, err
			}
			cuts, keptGoing = 0, keptGoing+1
		default:
			cuts++
			err = r.continueCutReply(cuts)
		}
		if err == nil {
			err = r.compactor.compactIfDue(ctx, 0, true)
		}
		if err != nil {
			return text, err
		}
	}
}

// allowStep checks the limits before a request.
func (r *runner) allowStep(ctx context.Context, step int) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.inRun && step > r.maxSteps:
		return LimitError(fmt.Sprintf("stopped at the limit of %d steps", r.maxSteps))
	case r.onTheSide():
		return nil
	}
	return r.meter.allowStep(ctx, r.reporter)
}

// factsAfter lists what the model must hear with the results of a reply's calls.
func (r *runner) factsAfter(reply llm.Reply, step int) (facts []notice.Fact) {
	if reply.Stop == llm.StopLength {
		facts = append(facts, notice.Fact{Text: cutShort})
	}
	if r.inRun && step == r.maxSteps-1 {
		facts = append(facts, notice.Fact{Text: subagent.LastStep})
	}
	return facts
}

// askAboutLoop ends a turn that goes round in circles, unless the person wants it to go on. A run just ends, and its
// parent hears why.
func (r *runner) askAboutLoop(ctx context.Context) error {
	if !r.inRun {
		answer := r.reporter.ask(ctx, question.Question{
			Topic: question.Looping, Title: "The model keeps repeating the same calls, with the same results. Go on?",
			Body:    []question.Line{{Text: r.branch.Head().Title, Style: question.Subject}},
			Options: []question.Option{{ID: "n", Label: "Stop here"}, {ID: "y", Label: "Go on"}},
		})
		if answer.Option == "y" {
			return nil
		}
	}
	return cmp.Or[error](ctx.Err(), LimitError("stopped, because the model kept repeating the same calls with the same results: "+r.branch.Head().Title))
}

func (r *runner) continueCutReply(cuts int) error {
	if cuts > maxContinuations {
		return ErrOutputLimit
	}
	n := &store.Node{Kind: store.KindNotice, Midturn: true, Title: "cut at the output limit; continuing"}
	return r.append(n, &store.Body{Input: &llm.Input{Context: notice.Wrap(cutShort)}}, nil)
}

// mark stores state that is no message.
func (r *runner) mark(title string, state store.State) error {
	if err := r.calls.closeOpen(); err != nil {
		return err
	}
	return r.append(&store.Node{Kind: store.KindMark, Title: title}, &store.Body{State: state}, nil)
}
