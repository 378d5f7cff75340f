package session_test

import (
	"errors"
	"strings"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/sim"
	"stet/session"
)

func (d *fixture) refuse(refusals ...sim.Refusal) {
	d.tolerant = true
	d.sim.Set(func(o *sim.Options) { o.Refusals = refusals })
}

func TestARefusedSettingIsGivenUpByADeclaredReset(t *testing.T) {
	d := start(t, "anthropic/claude-sonnet-5-5", "")
	d.say("One.", sim.Reply{Thinking: "Hm.", Text: "Yes."})
	reset, err := d.Resets().ForSettings("", "max")
	check(t, err)
	check(t, d.Resets().Apply(reset))
	d.refuse(sim.Refusal{Pattern: `"effort":"max"`, Message: "effort 'max' is above your organization's limit of 'high'"})
	d.say("Two.")
	if _, err := d.Resets().ForSettings("", "max"); err == nil || !strings.Contains(err.Error(), "has refused the effort max") {
		t.Errorf("asking for it again gave %v", err)
	}
	d.open(true)
	d.say("Three.")
	if audit := d.audit(); audit.Resets != 1 || len(audit.Breaks) > 0 || d.Status().Effort != "high" || d.verdict().Lost > 0 {
		t.Errorf("got %+v at the effort %q, with %+v", audit, d.Status().Effort, d.verdict())
	}
}

func TestAResetThatDoesNotHelpIsTakenBack(t *testing.T) {
	d := start(t, "anthropic/claude-sonnet-5-5", "")
	d.say("One.", sim.Reply{Thinking: "Hm.", Text: "Yes."})
	before := d.last()
	d.refuse(sim.Refusal{Message: "cache_control: something else is wrong"})
	if _, err := d.try("Two."); llm.FaultOf(err) != llm.FaultRequest {
		t.Fatalf("got %v", err)
	}
	d.refuse()
	d.say("Three.")
	if err := d.last().Prompt.Extends(before.Prompt); err != nil || d.last().Read == 0 {
		t.Errorf("read %d: %v", d.last().Read, err)
	}
}

func TestASummaryRequestIsRepairedToo(t *testing.T) {
	d := start(t, "anthropic/claude-sonnet-5-5", "")
	d.say("One.")
	d.refuse(sim.Refusal{Pattern: `"display"`, Message: "thinking.display: Extra inputs are not permitted"})
	d.sim.Queue(sim.Reply{Text: strings.Repeat("The person said one. ", 10)})
	_, err := d.Compact(t.Context(), "")
	check(t, err)
	d.say("Two.")
	if !d.last().Prompt.Contains("The person said one.") || len(d.audit().Breaks) > 0 {
		t.Error("the summary was not used")
	}
}

func TestAnUnfinishedReplyIsAskedForAgain(t *testing.T) {
	const markup = `<tool_call>{"name":"read","arguments":{"file":"a"}}</tool_call>`
	for _, bad := range []sim.Reply{{}, {Thinking: "Only this."}, {Text: "Reading. " + markup}, {Thinking: markup, Text: "Reading."}} {
		d := start(t, "anthropic/claude-sonnet-5-5", "")
		if answer := d.say("Go.", bad, sim.Reply{Text: "Read it."}); answer.Text != "Read it." || !strings.Contains(d.last().Prompt.Tail(), "Your ") {
			t.Errorf("%+v gave %q after %q", bad, answer.Text, d.last().Prompt.Tail())
		}
		if _, err := d.try("Again.", bad, bad, bad); err == nil || !strings.Contains(err.Error(), "asked 3 times") || errors.As(err, new(session.LimitError)) {
			t.Errorf("%+v ended with %v", bad, err)
		}
		d.say("The session goes on.")
	}
}
