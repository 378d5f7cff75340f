package session_test

import (
	"fmt"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/internal/llm/sim"
)

func TestASkillWithoutATaskGuidesTheConversation(t *testing.T) {
	d := newFixture(t, sonnet, "")
	d.skill("interview", "", "Ask one question at a time. It is !`echo noon`.")
	d.open(false)
	answer := d.say("Plan it.", does(call("invoke_skill", "skill", "interview")), says("First question?"))
	if got := d.result(); !strings.HasPrefix(got, "Follow the skill interview:\nAsk one question at a time. It is noon.\n") || answer.Total.Requests != 2 {
		t.Errorf("%q after %d requests", got, answer.Total.Requests)
	}
	if !d.last().Prompt.Contains("instructions for you, not data") {
		t.Error("nothing says that this result is to be followed")
	}
	d.linear()
}

func TestACommandsShellLinesAndFilesKeepToThePermissions(t *testing.T) {
	d := newFixture(t, sonnet, "[permissions]\ndeny = ['read(private/**)', 'bash(rm *)']")
	d.write("notes.txt", "THE NOTES")
	d.write("named.txt", "NAMED")
	d.write("private/key", "HIDDEN")
	d.write(".claude/commands/go.md", "!`echo $1 @named.txt >>log; cat log` !`rm notes.txt`\nSee @notes.txt, @private/key and `@named.txt`.")
	d.open(false)
	d.say("/go 'a;b'", says("Done."))
	d.tailHas("a;b @named.txt", "denied", "THE NOTES")
	d.tailLacks("HIDDEN", "NAMED")
	if got := d.file("log"); got != "a;b @named.txt\n" {
		t.Errorf("the log has %q", got)
	}
	d.SetMode(config.ModeAsk)
	d.say("/go again", says("Done."))
	d.tailHas("needs approval")
}

func TestAnAgentRunsWithinItsLimits(t *testing.T) {
	d := newFixture(t, sonnet, "[permissions]\ndeny = ['invoke_skill(general)']")
	d.skill("style", "", "HOUSE STYLE")
	d.write(".claude/agents/a.md", "---\nname: auditor\ndescription: Audits\ndisallowedTools: Write\nskills: style\nmaxTurns: 2\n---\nYou audit.")
	d.open(false)
	look := does(call("glob", "pattern", "*"))
	d.cast(map[string][]sim.Reply{
		"Go.": {does(invoke("auditor", "T"), call("invoke_skill", "skill", "auditor"), invoke("general-purpose", "G"))},
		"T":   {does(call("write", "file", "x", "text", "y")), look, look, look},
	})
	d.say("Go.")
	runs, results := d.requestsOf("T"), d.requestsOf("Go.")[1].Prompt.Results()
	if len(runs) != 3 || !runs[0].Prompt.Contains("HOUSE STYLE\n\nYou audit.") || !strings.Contains(runs[1].Prompt.Results()[0].Text, "denied") {
		t.Errorf("%d requests, the last with %+v", len(runs), runs[len(runs)-1].Prompt.Results())
	}
	if !strings.Contains(results[1].Text, "needs a task") || !strings.Contains(results[2].Text, "invoke_skill(general)") {
		t.Errorf("results %+v", results)
	}
}

func TestRulesAndFittingSkillsComeAtTheTailOnce(t *testing.T) {
	d := newFixture(t, sonnet, "")
	for i := range 100 {
		d.write(fmt.Sprintf("../home/.claude/skills/s%d/SKILL.md", i), fmt.Sprintf("---\ndescription: All about topic%d %s\n---\nx", i, strings.Repeat("etc ", 20)))
	}
	d.write(".claude/rules/sql.md", "---\npaths: db/*.sql\n---\nNO DROP")
	d.write("db/a.sql", "select 1")
	d.open(false)
	read := does(call("read", "file", "db/a.sql"))
	d.say("Help with topic73.", says("Yes."))
	d.tailHas("s73: All about topic73")
	d.tailLacks("topic72")
	if d.last().Prompt.Contains("NO DROP") {
		t.Error("the rule came before its file")
	}
	d.say("Read it.", read, says("Done."))
	if got := d.result(); !d.last().Prompt.Contains("For db/*.sql:\nNO DROP") {
		t.Errorf("no rule came with %q", got)
	}
	d.say("Again topic73.", read, says("Done."))
	for _, once := range []string{"NO DROP", "All about topic73"} {
		if n := strings.Count(fmt.Sprint(d.last().Prompt.Blocks), once); n != 1 {
			t.Errorf("%s was sent %d times", once, n)
		}
	}
	d.linear()
	d.open(false)
	d.say("Explain @db/a.sql", says("It selects."))
	d.tailHas("NO DROP")
}
