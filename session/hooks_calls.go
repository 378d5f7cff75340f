package session

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/claude"
	"stet/internal/llm"
	"stet/session/hook"
	"stet/store"
	"stet/tools"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// callOf is nil if no hook is for the events.
func (h *hooks) callOf(call llm.Call, events ...claude.Event) *hook.Call {
	if !h.env.workspace.Hooks.Has(events...) {
		return nil
	}
	return hook.CallOf(call, h.copy.Root)
}

func (h *hooks) inspector(caller tools.Caller) Inspector {
	return func(ctx context.Context, _ store.ID, call llm.Call) Inspection { return h.inspect(ctx, caller, call) }
}

// inspect is the PreToolUse hooks' word on a call.
func (h *hooks) inspect(ctx context.Context, caller tools.Caller, call llm.Call) (found Inspection) {
	c := h.callOf(call, claude.PreToolUse)
	if c == nil {
		return found
	}
	// As in Claude Code, hooks do not hear of a file or an MCP tool that the rules keep from the model.
	if c.Action.Kind == permit.Write || c.Action.Kind == permit.MCP || call.Tool == toolinfo.Read {
		if d := h.env.workspace.Policy.Judge(c.Action, permit.Limits{}); d.Verdict == permit.Deny {
			return Inspection{Veto: errors.New(d.Reason)}
		}
	}
	var all hook.Result
	var rewritten []jsontext.Value
	vouched := true
	each := func() {
		for _, in := range c.Inputs(claude.PreToolUse) {
			result := h.run(ctx, in)
			all.Add(result)
			rewritten, vouched = append(rewritten, result.Input), vouched && result.Decision == hook.Allow
			if result.Decision == hook.Block || result.Stop != "" {
				return
			}
		}
	}
	if h.mayChange(call) && h.env.workspace.Hooks.Due(c.Whole(claude.PreToolUse)).Waited() {
		h.copy.Tools.Record(ctx, caller, each)
	} else {
		each()
	}
	h.keep(all)
	switch {
	case all.Stop != "":
		found.Veto = errors.New(all.Stop)
	case all.Decision == hook.Block:
		found.Veto = errors.New(all.Reason)
	case all.Decision == hook.Ask:
		found.Doubt = all.Reason
	}
	found.Vouched, found.Args = vouched, c.Rewritten(rewritten...)
	return found
}

// mayChange reports whether a call is one that changes files. Only around those is the project scanned for what hooks
// change, since a scan costs more than a read.
func (h *hooks) mayChange(call llm.Call) bool {
	if call.Tool == toolinfo.Bash {
		return !permit.ReadOnly(hook.CallOf(call, h.copy.Root).Action.Target)
	}
	return toolinfo.Of(call.Tool).EditsFiles || call.Tool == toolinfo.MCP
}

// runCall runs a call that has passed inspection, with the hooks for its questions and for its result. It gives the
// call as it ran.
func (h *hooks) runCall(ctx context.Context, caller tools.Caller, call llm.Call) (llm.Call, tools.Outcome) {
	var declined atomic.Bool // a job may ask after its call has returned
	if approve := caller.Approve; approve != nil {
		caller.Approve = func(ctx context.Context, a tools.Approval) tools.Answer {
			answer := approve(ctx, a)
			declined.Store(answer.Choice == tools.No)
			return answer
		}
	}
	approvedArgs := ""
	if c := h.callOf(call, claude.PermissionRequest); c != nil && caller.Doubt == "" {
		caller.StandIn = func(ctx context.Context) (answer tools.StandInAnswer) {
			answer, approvedArgs = h.standIn(ctx, c)
			return answer
		}
	}
	began := time.Now()
	out := h.copy.Tools.Run(ctx, caller, call)
	if approvedArgs != "" {
		call.Args = approvedArgs
		caller.StandIn = func(context.Context) tools.StandInAnswer { return tools.StandInAnswer{Allows: true} }
		out = h.copy.Tools.Run(ctx, caller, call)
	}
	if !out.Effect.Refused && (!declined.Load() || !out.Failed) {
		h.afterCall(ctx, caller, call, &out, time.Since(began))
	}
	return call, out
}

// standIn lets the PermissionRequest hooks answer for the person. If they approve only of other arguments, the call
// as it stands is refused.
func (h *hooks) standIn(ctx context.Context, c *hook.Call) (answer tools.StandInAnswer, args string) {
	result := h.run(ctx, c.Whole(claude.PermissionRequest))
	h.keep(result)
	switch result.Decision {
	case hook.Block:
		answer.Refusal = result.Reason
	case hook.Allow:
		args = c.Rewritten(result.Input)
		answer.Allows = args == ""
		if !answer.Allows {
			answer.Refusal = "a hook has changed the call"
		}
	}
	return answer, args
}

// afterCall runs the PostToolUse or PostToolUseFailure hooks, and adds to the result what they say and change.
func (h *hooks) afterCall(ctx context.Context, caller tools.Caller, call llm.Call, out *tools.Outcome, took time.Duration) {
	event := claude.PostToolUse
	if out.Failed {
		event = claude.PostToolUseFailure
	}
	c := h.callOf(call, event)
	if c == nil {
		return
	}
	in := c.Whole(event)
	in.Duration = new(took.Milliseconds())
	if out.Failed {
		in.Error, in.Interrupted = out.Text, new(false)
	} else {
		in.Response = c.Response(out.Text)
	}
	changes := ""
	result := h.runWithin(ctx, in, func(run func()) {
		if h.mayChange(call) {
			changes = h.copy.Tools.Amend(ctx, caller, out, run)
		} else {
			run()
		}
	})
	h.keep(result)
	if result.Output != nil && !out.Failed {
		// What the hook has taken out must not be reachable in another way.
		out.Text, out.Images, out.Effect.Seen, out.Effect.Spill = *result.Output, nil, nil, ""
	}
	if result.Decision == hook.Block {
		out.Effect.Objection = capitalised(result.Reason)
	}
	if changes != "" {
		out.Effect.Summary = strings.TrimPrefix(out.Effect.Summary+", then changed by a hook", ", ")
	}
	h.copy.Tools.Extend(out, changes, out.Effect.Objection)
}
