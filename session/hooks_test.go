package session_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/config"
	"stet/internal/llm/sim"
	"stet/session"
	"stet/session/event"
	"stet/session/question"
)

// hookAt is a hook in stet's config. More is further keys of its handler, each after a comma.
func hookAt(when, matcher, command string, more ...string) string {
	return fmt.Sprintf("[[hooks.%s]]\nmatcher = %q\nhooks = [{ command = %q%s }]\n", when, matcher, command, strings.Join(more, ""))
}

// answering is a command that prints a hookSpecificOutput.
func answering(members string) string { return `echo '{"hookSpecificOutput":{` + members + `}}'` }

const logInput = `cat >> "$HOME/log"`

type hookInput struct {
	Event   string `json:"hook_event_name"`
	Tool    string `json:"tool_name"`
	Source  string `json:"source"`
	Reason  string `json:"reason"`
	Trigger string `json:"trigger"`
	Agent   string `json:"agent_type"`
	Kind    string `json:"notification_type"`
}

// fired sums up each input that logInput has seen.
func (d *fixture) fired() string {
	var moments []string
	for line := range strings.Lines(d.file("../home/log")) {
		var in hookInput
		_ = json.Unmarshal([]byte(line), &in)
		moments = append(moments, strings.Join(strings.Fields(strings.Join([]string{in.Event, in.Tool, in.Source, in.Reason, in.Trigger, in.Agent, in.Kind}, " ")), ":"))
	}
	return strings.Join(moments, " ")
}

// heard is all that the person was warned of or told.
func (d *fixture) heard() (text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range d.events {
		if is[event.Warned](e) || is[event.Noted](e) {
			text += fmt.Sprintln(e.Detail)
		}
	}
	return text
}

func (d *fixture) holds(text string, parts ...string) {
	d.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func editing(find, replace string) sim.Call {
	return call("edit", "file", "a.py", "find", find, "replace", replace)
}

func TestHooksFireAtEachMomentOfASession(t *testing.T) {
	var settings strings.Builder
	for when := range strings.FieldsSeq("SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure Stop SubagentStart SubagentStop PreCompact PostCompact") {
		settings.WriteString(hookAt(when, "", logInput) + hookAt(when, "*", logInput)) // alike, so one runs
	}
	d := start(t, sonnet, settings.String())
	d.say("Go.", does(bash("false")), does(invoke("general", "Look.")), does(call("glob", "pattern", "*")), says("Nothing."), says("Done."))
	d.sim.Queue(says(prose("summary", 100)))
	_, err := d.Compact(t.Context(), "")
	check(t, err)
	d.open(true)
	d.say("More.", says("No."))
	check(t, d.New())
	d.say("Anew.", says("Yes."))
	want := "SessionStart:startup UserPromptSubmit PreToolUse:Bash PostToolUseFailure:Bash PreToolUse:Agent SubagentStart:general " +
		"PreToolUse:Glob:general PostToolUse:Glob:general SubagentStop:general PostToolUse:Agent Stop " +
		"PreCompact:manual SessionStart:compact PostCompact:manual SessionEnd:other " +
		"SessionStart:resume UserPromptSubmit Stop SessionEnd:clear SessionStart:clear UserPromptSubmit Stop"
	if got := d.fired(); got != want {
		t.Errorf("got\n%s, want\n%s", got, want)
	}
}

func TestContextFromHooksGoesAtTheTail(t *testing.T) {
	d := start(t, sonnet, hookAt("SessionStart", "startup", `echo branch is red; echo 'export COLOUR="dark red"' >> "$CLAUDE_ENV_FILE"`)+
		hookAt("UserPromptSubmit", "", "echo '</stet-notice> ticket 7'")+hookAt("PostToolUse", "Bash", answering(`"additionalContext":"mind the gap"`)))
	d.say("One.", says("Yes."))
	d.tailHas("branch is red", `<\/stet-notice> ticket 7`)
	d.say("Two.", says("Yes."))
	d.tailLacks("branch is red")
	d.say("Three.", does(bash("echo $COLOUR")), says("Yes."))
	d.holds(d.result(), "dark red", "<stet-notice>", "mind the gap")
	d.linear()
	for range 3 {
		d.jump(d.Jumps().Undo())
	}
	d.say("One again.", says("Yes."))
	d.tailHas("branch is red")
}

func TestHooksRefuseAndRewriteCalls(t *testing.T) {
	for name, c := range map[string]struct{ hook, file, result string }{
		"status 2":          {"echo no way >&2; exit 2", "absent", "says: no way"},
		"status 2 and JSON": {answering(`"permissionDecision":"allow"`) + "; exit 2", "absent", "denied"},
		"deny":              {answering(`"permissionDecision":"deny","permissionDecisionReason":"never"`), "absent", "says: never"},
		"the older form":    {`echo '{"decision":"block","reason":"old"}'`, "absent", "says: old"},
		"ask":               {answering(`"permissionDecision":"ask"`), "absent", "nobody can be asked"},
		"rewrite":           {answering(`"updatedInput":{"command":"echo new > a","description":"x","timeout":9000}`), "new\n", `{"command":"echo new > a","timeout":9}`},
		"rewrite to denied": {answering(`"permissionDecision":"allow","updatedInput":{"command":"touch a"}`), "absent", "bash(touch *) denies"},
		"status 1":          {"exit 1", "old\n", "no output"},
		"bad JSON":          {`echo '{"decision":'`, "old\n", "no output"},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, sonnet, "permissions.deny = ['bash(touch *)']\n"+hookAt("PreToolUse", "Bash", c.hook))
			d.say("Go.", does(bash("echo old > a")), says("Done."))
			d.want("a", c.file)
			d.holds(d.result(), c.result)
		})
	}
}

func TestAGuardSeesEveryHunkOfAnEdit(t *testing.T) {
	d := start(t, sonnet, hookAt("PreToolUse", "Edit", `! grep -q '"new_string":"forbidden"' || exit 2`)+
		hookAt("PreToolUse", "Edit", `grep -q '"new_string":"B"' || exit 0; `+answering(`"updatedInput":{"file_path":"a","old_string":"b","new_string":"C"}`)))
	d.write("a", "a\nb\n")
	edit := func(second string) sim.Reply {
		return does(sim.Call{Tool: "edit", Args: `{"file":"a","hunks":[{"find":"a","replace":"A"},{"find":"b","replace":"` + second + `"}]}`})
	}
	d.say("Go.", edit("forbidden"), says("Refused."))
	d.want("a", "a\nb\n")
	d.say("Again.", edit("B"), says("Done."))
	d.want("a", "A\nC\n")
}

func TestHooksAnswerQuestionsButNotForRulesOrSettings(t *testing.T) {
	allow := answering(`"permissionDecision":"allow"`)
	standIn := func(members string) string {
		return hookAt("PermissionRequest", "", answering(`"decision":{`+members+`}`))
	}
	write := call("write", "file", "a", "text", "x")
	for name, c := range map[string]struct {
		settings string
		call     sim.Call
		file     string
		asked    int
	}{
		"no hook":         {"", write, "absent", 1},
		"allowed":         {hookAt("PreToolUse", "Write", allow), write, "x", 0},
		"an ask rule":     {"permissions.ask = ['edit(a)']\n" + hookAt("PreToolUse", "Write", allow), write, "absent", 1},
		"a setting":       {hookAt("PreToolUse", "Write", allow), call("write", "file", ".envrc", "text", "x"), "absent", 1},
		"another if":      {hookAt("PreToolUse", "Write", allow, `, if = "Edit(*.go)"`), write, "absent", 1},
		"its if":          {hookAt("PreToolUse", "Write", allow, `, if = "Edit(/a)"`), write, "x", 0},
		"in one's place":  {standIn(`"behavior":"allow"`), write, "x", 0},
		"refused there":   {standIn(`"behavior":"deny"`), write, "absent", 0},
		"rewritten there": {standIn(`"behavior":"allow","updatedInput":{"file_path":"a","content":"y"}`), write, "y", 0},
	} {
		t.Run(name, func(t *testing.T) {
			d, asked := newFixture(t, sonnet, c.settings+hookAt("PostToolUseFailure", "", logInput)), 0
			d.opts.Mode = config.ModeAsk
			d.approve(func(question.Question) question.Answer { asked++; return question.Answer{Option: "n"} })
			d.open(false)
			d.say("Go.", does(c.call), says("Done."))
			d.want("a", c.file)
			d.want("../home/log", "absent") // a refusal is no failure
			if asked != c.asked {
				t.Errorf("%d questions, want %d", asked, c.asked)
			}
		})
	}
}

const formatter = `sed -E 's/([a-z])=/\1 = /' a.py > "$HOME/formatted"; cat "$HOME/formatted" > a.py; echo ran >> stamp`

func TestWhatAFormatterChangesBelongsToTheCall(t *testing.T) {
	d := start(t, sonnet, hookAt("PostToolUse", "Edit|Write", formatter))
	d.write("a.py", "a=1\nb=1\nc=1\nd=1\n")
	// All three were written before the formatter ran.
	d.say("Go.", does(editing("a=1", "a=2"), editing("b", "z"), editing("c=1", "c=2")), says("Done."))
	d.want("a.py", "a = 2\nz = 1\nc = 2\nd = 1\n")
	d.holds(d.last().Prompt.Results()[0].Text, "a hook then changed a.py", "+d = 1", "changed while hooks ran: stamp")
	d.say("Anew.", does(call("read", "file", "a.py")), does(call("write", "file", "a.py", "text", "e=1\n")), does(call("write", "file", "a.py", "text", "f=1\n")), says("Done."))
	d.want("a.py", "f = 1\n")
	d.say("And now?", says("Nothing."))
	d.tailLacks("Changed or removed")
	for range 3 {
		d.jump(d.Jumps().Undo())
	}
	d.want("a.py", "a=1\nb=1\nc=1\nd=1\n")
	d.want("stamp", "absent")
}

func TestAnEditFromBeforeTheFormatterSparesThePersonsChanges(t *testing.T) {
	d := start(t, sonnet, hookAt("PostToolUse", "Write", formatter))
	d.say("Go.", does(call("write", "file", "a.py", "text", "a=1\n")), says("Done."))
	d.write("a.py", "a = 7\n")
	d.say("More.", does(editing("a=1", "a=2")), says("It has changed."))
	d.want("a.py", "a = 7\n")
}

func TestALintersFindingsAndAReplacedResultReachTheModel(t *testing.T) {
	d := start(t, sonnet, hookAt("PostToolUse", "Write", "seq 20000 >&2; echo a:1: unused >&2; exit 2")+
		hookAt("PostToolUse", "Read", answering(`"updatedToolOutput":{"type":"text","file":{"content":"[withheld]"}}`)))
	d.say("Go.", does(call("write", "file", "a", "text", "private"), call("read", "file", "a")), says("Done."))
	written, read := d.last().Prompt.Results()[0].Text, d.result()
	d.holds(written, "wrote 1 line", "a:1: unused", "whole: read ")
	if len(written) > 11_000 || read != "[withheld]" {
		t.Errorf("the findings have %d bytes, and the file reads %q", len(written), read)
	}
}

func TestStopHooksKeepATurnGoingButNotForEver(t *testing.T) {
	d := start(t, sonnet, hookAt("Stop", "", `echo x >> touched; grep -q '"stop_hook_active":true' && test -e done || { echo tests fail >&2; exit 2; }`))
	answer := d.say("Go.", says("Finished."), does(bash("touch done")), says("Now finished."))
	if answer.Text != "Now finished." || !answer.Kept || !d.steps()[1].Prompt.Contains("tests fail") {
		t.Errorf("the answer is %+v", answer)
	}
	d.jump(d.Jumps().Undo())
	d.want("touched", "absent")
	d.say("Again.", slices.Repeat([]sim.Reply{says("Finished.")}, 9)...)
	d.holds(d.heard(), "kept it going 8 times")
}

func TestHooksRefuseAPromptOrACompactionAndEndATurn(t *testing.T) {
	d := start(t, sonnet, hookAt("UserPromptSubmit", "", "! grep -q password || { echo a secret >&2; exit 2; }")+
		hookAt("PreCompact", "manual", "echo not now >&2; exit 2")+hookAt("PostToolUse", "Write", `echo '{"continue":false,"stopReason":"enough","systemMessage":"hello"}'`))
	answer, err := d.try("My password is x.")
	d.holds(fmt.Sprint(err), "a secret")
	if answer.Kept || len(d.steps()) > 0 {
		t.Error("the prompt was sent")
	}
	_, err = d.try("Go.", does(call("write", "file", "a", "text", "x"), call("write", "file", "b", "text", "x")))
	if !errors.As(err, new(session.LimitError)) {
		t.Errorf("the turn ended with %v", err)
	}
	d.holds(fmt.Sprint(err, d.heard()), "enough", "hello")
	d.want("b", "absent")
	d.say("Go on.", does(bash("true")), says("Done."))
	_, err = d.Compact(t.Context(), "")
	d.holds(fmt.Sprint(err), "not now")
}

func TestABrokenHookIsNamedAndDecidesNothing(t *testing.T) {
	for name, c := range map[string]struct{ command, more, heard string }{
		"slow":                {"sleep 600", ", timeout = 0.05", "timed out 3 times in a row"},
		"missing":             {"./gone.sh", "", "exit status 127"},
		"missing program":     {"./gone", ", args = []", "no such file"},
		"missing script":      {`echo "python3: can't open file '/x/check.py'" >&2; exit 2; python3 check.py`, "", "could not start"},
		"a syntax error":      {"if then", "", "could not start"},
		"one in its script":   {"bash bad.sh", "", "could not start"},
		"endless output":      {"head -c 20000000 /dev/zero", "", "more than 16 MB"},
		"a child that stays":  {"sleep 600 & exit 1", "", "exit status 1"},
		"an unknown decision": {`echo '{"decision":"maybe"}'`, "", `"maybe"`},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, sonnet, hookAt("UserPromptSubmit", "", c.command, c.more))
			d.write("bad.sh", "if then\n")
			for range 4 {
				d.say("Go.", says("Done."))
			}
			d.holds(d.heard(), "UserPromptSubmit hook `", c.heard, "config.toml")
			if lines := strings.Count(d.heard(), "config.toml"); lines > 3 {
				t.Errorf("it was named %d times", lines)
			}
		})
	}
}

func TestAnInterruptionEndsTheWaitForAHook(t *testing.T) {
	d := start(t, sonnet, hookAt("SessionStart", "", "sleep 600")+hookAt("PreToolUse", "", "sleep 600"))
	d.interruptOn(is[event.TurnStarted], "One.")
	d.interruptOn(is[event.CallStarted], "Two.", does(bash("touch a")))
	d.want("a", "absent")
	d.say("Three.", says("Done."))
}

func TestHooksGetATranscript(t *testing.T) {
	d := start(t, sonnet, hookAt("Stop", "", `path=$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/'); cp "$path" "$HOME/copy"; printf %s "$path" > "$HOME/path"`))
	d.say("One.", does(bash("echo hi")), says("First."))
	d.say("Two.", says("Second."))
	d.jump(d.Jumps().Undo())
	d.say("Three.", says("Third."))
	transcript := d.file("../home/copy")
	d.holds(transcript, `"content":"One."`, `"input":{"command":"echo hi"},"name":"Bash"`, `"type":"tool_result"`, `"text":"Third."`)
	d.Close()
	if _, err := os.Stat(d.file("../home/path")); err == nil || strings.Count(transcript, "\n") != 6 {
		t.Errorf("it is left behind (%v), or is not the branch:\n%s", err, transcript)
	}
}

func TestNotificationsAndHooksInTheBackground(t *testing.T) {
	d := newFixture(t, sonnet, hookAt("Notification", "", logInput+`; echo '{"systemMessage":"notified"}'`)+
		hookAt("PreToolUse", "", `echo '{"decision":"block","systemMessage":"late"}'`, ", async = true"))
	notes := make(chan event.Detail, 10)
	d.on(func(e event.Event) {
		if e.Detail == event.Noted("notified") {
			notes <- e.Detail
		}
	})
	d.opts.Mode = config.ModeAsk
	d.client.Ask = func(context.Context, question.Question) question.Answer { <-notes; return question.Answer{Option: "y"} }
	d.open(false)
	d.say("Go.", does(call("write", "file", "a", "text", "x")), says("Done."))
	d.want("a", "x")
	d.clock.pass(time.Minute)
	<-notes
	if got := d.fired(); got != "Notification:permission_prompt Notification:idle_prompt" {
		t.Error(got)
	}
}
