package session_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"stet/internal/config"
	"stet/internal/llm/sim"
	"stet/session/event"
	"stet/session/memory"
	"stet/session/question"
	"stet/store"
)

func invoke(skill, task string) sim.Call { return call("invoke_skill", "skill", skill, "task", task) }

// cast scripts each branch by the last words that a person or a parent gave it.
func (d *fixture) cast(parts map[string][]sim.Reply) {
	d.sim.Set(func(o *sim.Options) {
		o.Script = func(p *sim.Prompt) sim.Reply {
			if replies := parts[asked(p)]; p.Step() < len(replies) {
				return replies[p.Step()]
			}
			return says("Report on " + asked(p))
		}
	})
}

func asked(p *sim.Prompt) (words string) {
	for _, block := range p.Blocks {
		if block.Role == sim.User && block.Kind == sim.TextBlock {
			words = block.Text[strings.LastIndexByte(block.Text, '\n')+1:]
		}
	}
	return words
}

// requestsOf lists the requests of the branch that was given these words.
func (d *fixture) requestsOf(words string) (found []sim.Entry) {
	for _, e := range d.steps() {
		if asked(e.Prompt) == words {
			found = append(found, e)
		}
	}
	return found
}

func (d *fixture) skill(name, front, body string) {
	d.write("../home/.agents/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: For tests\n"+front+"---\n"+body+"\n")
}

func TestSubAgentsShareThePrefixAndReturnOnlyTheirReports(t *testing.T) {
	for _, model := range []string{sonnet, gpt} {
		d := start(t, model, "")
		d.write("secret-of-the-child", "CHILD ONLY")
		look := []sim.Reply{does(call("read", "file", "secret-of-the-child"))}
		d.cast(map[string][]sim.Reply{
			"Fan out.": {does(invoke("general", "A"), invoke("explore", "B"), invoke("general", "Fails"), invoke("nope", "D"))},
			"A":        look, "B": look, "Fails": {{Fault: sim.Fault{Status: 400}}},
		})
		answer := d.say("Fan out.")
		parent := d.requestsOf("Fan out.")[1].Prompt
		results := parent.Results()
		if results[0].Text != "Report on A" || results[1].Text != "Report on B" || !strings.Contains(results[3].Text, "explore") || parent.Contains("CHILD ONLY") {
			t.Errorf("results %+v", results)
		}
		for _, task := range []string{"A", "B"} {
			if first := d.requestsOf(task)[0]; first.Write+first.Miss > 500 || first.Prompt.Contains("Fan out.") {
				t.Errorf("%s: the first request of %s: %+v", model, task, first.Usage)
			}
		}
		if answer.Total.Requests != 6 || len(d.Tree().Runs(3)) != 3 {
			t.Errorf("the turn counts %d requests and %d runs", answer.Total.Requests, len(d.Tree().Runs(3)))
		}
		d.billed()
		d.verify()
	}
}

func TestASkillMayForkOrNameAModelAndAColdCrewFollowsItsLead(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.skill("forked", "fork: true\n", "Think it over.")
	d.skill("cheap", "model: claude-haiku-5-5\n", "Be quick.")
	d.open(false)
	d.say(prose("trunk", 5000), says("Yes."))
	d.sim.Set(func(o *sim.Options) { o.Latency = 30 * time.Millisecond })
	d.cast(map[string][]sim.Reply{"Go.": {does(invoke("forked", "F"), invoke("cheap", "C1"), invoke("cheap", "C2"), invoke("cheap", "C3"))}})
	d.say("Go.")
	parent, fork := d.requestsOf("Go.")[0], d.requestsOf("F")[0]
	check(t, fork.Prompt.Extends(parent.Prompt))
	if fork.Read != parent.Prompt.Tokens() {
		t.Errorf("the fork read %d of %d", fork.Read, parent.Prompt.Tokens())
	}
	cold := 0
	for _, task := range []string{"C1", "C2", "C3"} {
		if e := d.requestsOf(task)[0]; e.Prompt.Model != "claude-haiku-5-5" {
			t.Errorf("%s ran on %s", task, e.Prompt.Model)
		} else if e.Read == 0 {
			cold++
		}
	}
	d.quiet()
	if cold != 1 {
		t.Errorf("%d children paid for the prefix", cold)
	}
}

func TestAProjectsSkillChoosesNoModelUntilTrusted(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.write(".stet/skills/costly/SKILL.md", "---\nname: costly\ndescription: x\nmodel: "+gpt+"\n---\nSpend.\n")
	d.open(false)
	d.cast(map[string][]sim.Reply{"Go.": {does(invoke("costly", "T"))}})
	d.say("Go.")
	check(t, d.cfg.Trust())
	d.say("Go.")
	if runs := d.requestsOf("T"); runs[0].Prompt.Wire != "anthropic" || runs[1].Prompt.Wire != "responses" {
		t.Errorf("before trust %s, after %s", runs[0].Prompt.Wire, runs[1].Prompt.Wire)
	}
}

func TestASubAgentNeverHasMoreRightsThanItsParent(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.skill("narrow", "allowed-tools: Read, Skill, Task\n", "Only read.")
	d.open(false)
	check(t, d.Pin(store.Pin{Text: "Leave gen alone.", Deny: "edit(gen/**)"}))
	write := func(name string) []sim.Reply { return []sim.Reply{does(call("write", "file", name, "text", "x"))} }
	d.cast(map[string][]sim.Reply{
		"Go.":    {does(invoke("explore", "Nest"), invoke("narrow", "Narrow"), invoke("general", "Pinned"), invoke("general", "Free"))},
		"Nest":   {does(invoke("general", "Nested"))},
		"Nested": {does(invoke("general", "Deep"), call("write", "file", "nested", "text", "x"))},
		"Narrow": write("narrow"), "Pinned": write("gen/x"), "Free": write("free"),
	})
	d.say("Go.")
	for name, want := range map[string]string{"nested": "absent", "narrow": "absent", "gen/x": "absent", "free": "x"} {
		d.want(name, want)
	}
	if !d.requestsOf("Pinned")[0].Prompt.Contains("Leave gen alone.") || len(d.requestsOf("Deep")) > 0 {
		t.Error("the pin did not reach the child, or nesting is unbounded")
	}
	d.jump(d.Jumps().Undo())
	d.want("free", "absent")
}

func TestSubAgentsAskThePersonOneAtATimeAndAllStopOnEsc(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.opts.Mode = config.ModeAsk
	var asking sync.Mutex
	d.approve(func(question.Question) question.Answer {
		if !asking.TryLock() {
			t.Error("two questions at once")
			return question.Answer{}
		}
		defer asking.Unlock()
		return question.Answer{Option: "y"}
	})
	d.open(false)
	held := []sim.Reply{{Text: prose("slow", 200), Hold: make(chan struct{})}}
	d.cast(map[string][]sim.Reply{
		"Go.": {does(invoke("general", "A"), invoke("general", "B"))}, "Hang.": {does(invoke("general", "H"), invoke("general", "H"))},
		"A": {does(call("write", "file", "a", "text", "x"))}, "B": {does(call("write", "file", "b", "text", "x"))}, "H": held,
	})
	d.say("Go.")
	if d.file("a")+d.file("b") != "xx" {
		t.Error("an approved write did not happen")
	}
	d.interruptOn(speaking, "Hang.")
	d.say("After.")
}

func TestAReportThatWasCutOffSaysSo(t *testing.T) {
	d := start(t, sonnet, "")
	endless := make([]sim.Reply, 200)
	for i := range endless {
		endless[i] = sim.Reply{Text: "Still looking.", Calls: []sim.Call{call("glob", "pattern", fmt.Sprint("x", i))}}
	}
	d.cast(map[string][]sim.Reply{"Go.": {does(invoke("general", "Loop"))}, "Loop": endless})
	d.say("Go.")
	if steps := d.requestsOf("Loop"); len(steps) != 100 || !steps[99].Prompt.Contains("no steps left") || !strings.Contains(d.result(), "cut off") {
		t.Errorf("%d steps, then %s", len(steps), d.result())
	}
}

func TestASideQuestionLeavesTheConversationAsItWas(t *testing.T) {
	d := start(t, sonnet, "")
	head := d.say(prose("trunk", 5000), says("Yes.")).Node
	d.cast(map[string][]sim.Reply{"Why?": {does(call("write", "file", "a", "text", "x"))}})
	answer, err := d.SideQuestion(t.Context(), "Why?")
	check(t, err)
	if answer != "Report on Why?" || d.Tree().Head() != head || d.requestsOf("Why?")[0].Read < 5000 || d.file("a") != "absent" {
		t.Errorf("answer %q, head %d, usage %+v", answer, d.Tree().Head(), d.last().Usage)
	}
	d.on(func(e event.Event) { // also beside a turn
		if is[event.CallStarted](e) && e.Run == 0 {
			_, err := d.SideQuestion(t.Context(), "Meanwhile?")
			check(t, err)
		}
	})
	d.open(true)
	d.say("On.", does(bash("true")))
	if d.last().Prompt.Contains("Why?") || d.last().Prompt.Contains("Meanwhile?") {
		t.Error("a side question entered the conversation")
	}
	d.quiet()
	d.billed()
}

func TestASlashSkillAndACommandFileJoinTheTail(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.skill("ship", "", "Release version $ARGUMENTS carefully.")
	d.write(".claude/commands/fix.md", "Fix the bug called $1.")
	d.open(false)
	d.say("/ship 1.2")
	d.tailHas("Release version 1.2 carefully.")
	d.say("/fix moth")
	d.tailHas("Fix the bug called moth.")
	d.linear()
}

func TestMemoryAndSubAgentsKeepEveryTurnAboveNinetyFivePercent(t *testing.T) {
	d := newFixture(t, sonnet, "[mcp.tracker]\ncommand = [\"false\"]")
	d.write("AGENTS.md", prose("rules", 6000))
	d.open(false)
	d.say("An earlier session about parsers.")
	d.open(false)
	for turn := range 4 {
		prompt, task := fmt.Sprint("Turn ", turn), fmt.Sprint("Task ", turn)
		_, err := d.Project().Remember(memory.User, fmt.Sprint("Preference ", turn))
		check(t, err)
		check(t, d.Pin(store.Pin{Text: fmt.Sprint("Constraint ", turn)}))
		d.cast(map[string][]sim.Reply{prompt: {does(invoke("explore", task), call("mcp", "action", "list"))}, task: {does(call("glob", "pattern", "*"))}})
		hit := *d.say(prompt).Total.Hit()
		tail := d.requestsOf(prompt)[0].Prompt.Tail()
		if turn > 0 && hit <= 0.95 || !strings.HasSuffix(tail, prompt) || strings.Count(tail, "Preference") != 1 || !strings.Contains(tail, fmt.Sprint("Constraint ", turn)) {
			t.Errorf("turn %d hit %v with the tail %s", turn, hit, tail)
		}
		if first := turn == 0; strings.Contains(tail, "about parsers") != first || strings.Contains(tail, "tracker") != first {
			t.Errorf("turn %d: %s", turn, tail)
		}
	}
	d.quiet()
	check(t, d.Unpin(0))
	d.say("Last.")
	d.tailLacks("Constraint 0")
}
