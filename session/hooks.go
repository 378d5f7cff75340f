package session

import (
	"context"
	"strings"
	"sync"

	"stet/internal/config/claude"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/hook"
	"stet/session/notice"
	"stet/session/workspace"
	"stet/store"
	"stet/tools"
)

// maxKeptGoing is how many times running Stop hooks may keep a turn from ending.
const maxKeptGoing = 8

// hooks runs the person's hooks for one branch. It is safe for concurrent use.
type hooks struct {
	*cursor
	copy    *workspace.Copy
	session *sessionHooks
	agent   agent

	mu    sync.Mutex
	added []string // context that the model has yet to get
	stop  string   // why a hook wants the turn to end
}

// agent names a sub-agent for hooks. It is zero for any other branch.
type agent struct{ callID, skill string }

func newHooks(at *cursor, files *workspace.Copy, as role) *hooks {
	h := &hooks{cursor: at, copy: files, agent: as.agent}
	if as.parent == nil {
		h.session = newSessionHooks(h)
	} else {
		h.session = as.parent.hooks.session
	}
	return h
}

// run runs the hooks that are due, if any.
func (h *hooks) run(ctx context.Context, in hook.Input) hook.Result {
	return h.runWithin(ctx, in, func(run func()) { run() })
}

// runRecorded is run for a moment at which what hooks change belongs to the turn.
func (h *hooks) runRecorded(ctx context.Context, caller tools.Caller, in hook.Input) hook.Result {
	return h.runWithin(ctx, in, func(run func()) { h.copy.Tools.Record(ctx, caller, run) })
}

// runWithin lets around enclose the hooks, if there are some to wait for.
func (h *hooks) runWithin(ctx context.Context, in hook.Input, around func(run func())) (result hook.Result) {
	in.AgentID, in.AgentType = h.agent.callID, h.agent.skill
	due := h.env.workspace.Hooks.Due(in)
	if due.Empty() || ctx.Err() != nil {
		return result
	}
	h.describe(&in)
	run := func() { result = due.Run(ctx, in, h.listener()) }
	if due.Waited() {
		around(run)
	} else {
		run()
	}
	fit := h.copy.Tools.Sendable
	result.Reason, result.Context, result.Stop = fit(result.Reason), fit(result.Context), fit(result.Stop)
	return result
}

// describe fills in what every event has.
func (h *hooks) describe(in *hook.Input) {
	w, main := h.env.workspace, h.session.snapshot()
	in.Session, in.Folder, in.Mode, in.Model = h.tree.ID, h.copy.Root, hook.ModeName(w.Policy.Mode()), main.model.ID
	var err error
	in.Transcript, err = w.Hooks.Transcript(h.tree, 0, main.branch.Head().ID)
	if in.Event == claude.SubagentStop && err == nil {
		in.AgentTranscript, err = w.Hooks.Transcript(h.tree, h.reporter.run, h.head())
	}
	if err != nil && w.FirstReport("transcript") {
		h.reporter.warn("Hooks get no transcript: " + err.Error())
	}
}

func (h *hooks) listener() hook.Listener {
	return hook.Listener{
		Warn:    func(text string) { h.reporter.warn(h.shown(text)) },
		Note:    h.note,
		Context: func(text string) { h.keep(hook.Result{Context: h.copy.Tools.Sendable(text)}) },
	}
}

func (h *hooks) shown(text string) string { return plain.Visible(h.copy.Tools.Sendable(text)) }

func (h *hooks) note(text string) { h.reporter.emit(event.Noted(h.shown(text))) }

// keep holds a result's context for the next notice, and its wish to stop for the end of the step.
func (h *hooks) keep(result hook.Result) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if result.Context != "" {
		h.added = append(h.added, result.Context)
	}
	if h.stop == "" {
		h.stop = result.Stop
	}
}

// facts hands over the context that has been kept.
func (h *hooks) facts() (facts []notice.Fact) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, text := range h.added {
		facts = append(facts, fromHook("", text))
	}
	h.added = nil
	return facts
}

func fromHook(topic, text string) notice.Fact {
	if text == "" {
		return notice.Fact{}
	}
	return notice.Say(topic, "From the person's hooks:\n"+text)
}

// stopping reports whether a hook wants the turn to end.
func (h *hooks) stopping() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stop != ""
}

// takeStop gives that wish as an error, once.
func (h *hooks) takeStop() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	stop := h.stop
	h.stop = ""
	if stop == "" {
		return nil
	}
	return LimitError(stop)
}

// beforePrompt gives the context that hooks add to a prompt, or says why they refuse it.
func (h *hooks) beforePrompt(ctx context.Context, text string) (added notice.Fact, err error) {
	result := h.run(ctx, hook.Input{Event: claude.UserPromptSubmit, Prompt: text})
	switch {
	case ctx.Err() != nil && h.env.workspace.Hooks.Has(claude.UserPromptSubmit):
		return added, ctx.Err() // a hook may have been about to refuse
	case result.Stop != "":
		return added, badPromptError{LimitError(result.Stop)}
	case result.Decision == hook.Block:
		return added, badPromptError{LimitError("the prompt was not sent, because " + result.Reason)}
	}
	return fromHook("", result.Context), nil
}

// beforeRun gives the context that hooks add to a sub-agent's task.
func (h *hooks) beforeRun(ctx context.Context) []notice.Fact {
	if h.agent.skill != "" {
		h.keep(hook.Result{Context: h.run(ctx, hook.Input{Event: claude.SubagentStart}).Context})
	}
	return h.facts()
}

// keepGoing asks the Stop hooks whether the model has really finished, and if not stores their reason for it.
func (r *runner) keepGoing(ctx context.Context, answer string, times int) (goesOn bool, err error) {
	h := r.hooks
	in := hook.Input{Event: claude.Stop, KeptGoing: new(times > 0), LastReply: &answer}
	if r.inRun {
		in.Event = claude.SubagentStop
	}
	if r.onTheSide() || !r.env.workspace.Hooks.Has(in.Event) {
		return false, nil
	}
	result := h.runRecorded(ctx, r.calls.caller(""), in)
	if err := r.calls.storeChanges("files changed by a hook", false); err != nil {
		return false, err
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case result.Stop != "":
		h.note(capitalised(result.Stop))
		return false, nil
	case result.Decision != hook.Block:
		h.keep(result)
		return false, nil
	case times >= maxKeptGoing:
		r.reporter.warn(h.shown("The turn ends, after hooks have kept it going " + plain.Count(times, "time") + ", although " + result.Reason))
		return false, nil
	}
	h.keep(result)
	text, _ := notice.Untold(nil, append(h.facts(), notice.Fact{Text: "Do not stop yet: " + result.Reason}))
	n := &store.Node{Kind: store.KindNotice, Midturn: true, Title: "going on, because " + plain.Line(result.Reason, 300)}
	return true, r.append(n, &store.Body{Input: &llm.Input{Context: text}}, nil)
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
