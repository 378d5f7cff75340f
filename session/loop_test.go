package session_test

import (
	"errors"
	"strings"
	"testing"

	"stet/internal/llm/sim"
	"stet/session"
	"stet/session/question"
	"stet/session/repeat"
)

func failingEdit(*sim.Prompt) sim.Reply {
	return does(call("edit", "file", "a", "find", "x", "replace", "y"))
}

func TestALoopIsNamedToTheModelAndThenStopped(t *testing.T) {
	d := start(t, sonnet, "")
	d.sim.Set(func(o *sim.Options) { o.Script = failingEdit })
	_, err := d.try("Edit.")
	if !errors.As(err, new(session.LimitError)) || !strings.Contains(err.Error(), "edit a") || len(d.steps()) != 6 {
		t.Fatalf("%v after %d steps", err, len(d.steps()))
	}
	if before, after := d.steps()[2].Prompt, d.steps()[3].Prompt; before.Contains(repeat.Warning) || !after.Contains(repeat.Warning) {
		t.Error("the warning should come with the third result")
	}
	d.say("Leave it.", says("Yes."))
	d.linear()
}

func TestThePersonMayLetALoopGoOn(t *testing.T) {
	d := newFixture(t, sonnet, "")
	answers := []string{"y", "n"}
	d.approve(func(q question.Question) (answer question.Answer) {
		if q.Topic != question.Looping {
			t.Errorf("asked %+v", q)
		}
		answer.Option, answers = answers[0], answers[1:]
		return answer
	})
	d.open(false)
	d.sim.Set(func(o *sim.Options) { o.Script = failingEdit })
	if _, err := d.try("Edit."); !errors.As(err, new(session.LimitError)) || len(d.steps()) != 11 {
		t.Errorf("%v after %d steps", err, len(d.steps()))
	}
}

func TestWaitingOnAJobIsNoLoop(t *testing.T) {
	d := start(t, sonnet, "")
	replies := []sim.Reply{does(sim.Call{Tool: "bash", Args: `{"background":true,"command":"sleep 600"}`})}
	for range 20 {
		replies = append(replies, does(sim.Call{Tool: "job", Args: `{"action":"output","id":1}`}))
	}
	d.say("Wait.", append(replies, says("Still running."))...)
	if d.last().Prompt.Contains(repeat.Warning) || !strings.Contains(d.result(), "running") {
		t.Errorf("the last result is %q", d.result())
	}
}
