package session_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"stet/internal/llm/sim"
	"stet/session/question"
)

func TestTheModelAsksWithoutEndingItsTurn(t *testing.T) {
	ask := does(sim.Call{Tool: "ask", Args: `{"question":"Which store?","responses":["SQLite","Files"]}`})
	d := start(t, sonnet, "")
	d.say("Nobody is here.", ask, says("Assumed."))
	if !strings.Contains(d.result(), "Nobody can answer") {
		t.Error(d.result())
	}
	var answer question.Answer
	d.approve(func(q question.Question) question.Answer {
		if q.Topic != question.Choice || q.Body[0].Text != "Which store?" || len(q.Options) != 3 || q.Options[2].Prompt == "" {
			t.Errorf("%+v", q)
		}
		return answer
	})
	d.open(true)
	for want, given := range map[string]question.Answer{"Files": {Option: "2"}, "Redis": {Option: "3", Text: "Redis"}} {
		answer = given
		d.say("Choose.", ask, says("Done."))
		if d.result() != want {
			t.Errorf("got %q, want %q", d.result(), want)
		}
	}
	answer = question.Answer{Option: "1"}
	d.say("Hand it on.", does(call("invoke_skill", "skill", "general", "task", "Choose.")), ask, says("Assumed."), says("Done."))
	if blocks := d.steps()[len(d.steps())-2].Prompt.Results(); !strings.Contains(blocks[0].Text, "Nobody can answer") {
		t.Errorf("a sub-agent got %+v", blocks)
	}
	answer = question.Answer{}
	if _, err := d.try("Never mind.", ask); !errors.Is(err, context.Canceled) {
		t.Errorf("dismissing the question gave %v", err)
	}
}

func TestAnotherAgentsCallRunsOnEveryWire(t *testing.T) {
	eachWire(t, func(t *testing.T, model string) {
		d := start(t, model, "")
		d.say("Write.", does(call("Write", "file_path", "a", "content", "x")), says("Done."))
		if d.file("a") != "x" {
			t.Error(d.result())
		}
	})
}
