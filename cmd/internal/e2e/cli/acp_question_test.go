package cli_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"stet/internal/llm/sim"
)

func TestAnEditorApprovesRefusesAndRemembers(t *testing.T) {
	u := newUser(t)
	th := u.editor(bareEditor, "--mode", "ask").open(u.Root)
	for _, step := range []struct{ button, want string }{{"No", absent}, {"Yes", "one\n"}} {
		u.will(call("write", "file", "a.txt", "text", "one\n"))
		finish := th.begin(textBlock("Write"))
		q := th.question()
		equal(t, "the buttons", buttonKinds(q), "allow_once allow_always reject_once")
		holds(t, string(q.Params.Call.Content), `"type":"diff"`, `"newText":"one\n"`)
		th.press(q, step.button)
		equal(t, "the call that was asked about", finish().stops(t, "end_turn").calls(t)[0].Call, q.Params.Call.Call)
		equal(t, "the file", u.read("a.txt"), step.want)
	}

	long := "touch b.txt " + strings.Repeat("b.txt ", 100) + "end.txt"
	u.will(bash(long), bash(long))
	finish := th.begin(textBlock("Run"))
	q := th.question()
	holds(t, string(q.Params.Call.Content), long)
	th.press(q, "Always")
	equal(t, "the command that was not asked about", finish().stops(t, "end_turn").calls(t)[1].Status, "completed")
}

func TestOnlyAChosenButtonApproves(t *testing.T) {
	u := newUser(t)
	th := u.editor(bareEditor, "--mode", "ask").open(u.Root)
	for _, answer := range []string{
		`"result":{"outcome":{"outcome":"cancelled","optionId":"y"}}`, `"result":{"outcome":{"outcome":"selected","optionId":"other"}}`,
		`"result":null`, `"result":{"outcome":true}`, `"result":{"outcome":{broken}}`, `"error":{"code":-32601,"message":"no such method"}`, "",
	} {
		u.will(call("write", "file", "a.txt", "text", "one\n"))
		finish := th.begin(textBlock("Write"))
		q := th.question()
		if answer == "" {
			th.cancel()
			th.sees(fmt.Sprintf(`"method":"$/cancel_request","params":{"requestId":%s}`, q.ID))
			th.press(q, "Yes") // too late
		} else {
			th.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, q.ID, answer))
		}
		said := finish().stops(t, "cancelled").said()
		equal(t, "a warning after "+answer, strings.Contains(said, "did not answer"), answer != "" && !strings.Contains(answer, "cancelled"))
		lacks(t, said, "Go struct")
		equal(t, "the file after "+answer, u.read("a.txt"), absent)
	}
	u.unbroken()
}

func TestTheModelsQuestionIsAFormOrButtons(t *testing.T) {
	u := newUser(t)
	colour := sim.Call{Tool: "ask", Args: `{"question":"Which colour?","responses":["Red","Green"]}`}
	turn := func(th thread, c sim.Call, answer func(q rpcLine)) string {
		t.Helper()
		u.will(c)
		finish := th.begin(textBlock("Go"))
		answer(th.question())
		return string(finish().calls(t)[0].Content)
	}
	bare := u.editor(bareEditor).open(u.Root)
	holds(t, turn(bare, colour, func(q rpcLine) {
		holds(t, q.raw, "Which colour?")
		equal(t, "the buttons", buttonKinds(q), "allow_once allow_once reject_once")
		bare.press(q, "Green")
	}), "Green")
	lacks(t, turn(bare, colour, func(q rpcLine) { bare.press(q, "Answer in a message") }), "Red", "Green")
	equal(t, "the stop reason", transcript(bare.all()).answer().Result.Stop, "end_turn")
	u.will(call("ask", "question", "What is it called?"))
	equal(t, "a question with no choices", bare.say("Go").said(), "What is it called?")

	full := u.editor(fullEditor, "--mode", "ask").open(u.Root)
	for values, want := range map[string]string{`{"choice":"2"}`: "Green", `{"choice":"1","text-3":"Mauve"}`: "Mauve"} {
		holds(t, turn(full, colour, func(q rpcLine) {
			holds(t, q.raw, "elicitation/create", "Which colour?", `{"const":"2","title":"Green"}`, `"text-3"`)
			full.reply(q, `{"action":"accept","content":`+values+`}`)
		}), want)
	}
	holds(t, turn(full, bash("touch a.txt"), func(q rpcLine) {
		full.press(q, "No, ")
		full.reply(full.question(), `{"action":"accept","content":{"text-n":"use b.txt"}}`)
	}), "declined: use b.txt")
}

func TestASubAgentsCallsAreShownAndAskedAbout(t *testing.T) {
	u := newUser(t)
	u.will(call("invoke_skill", "skill", "general", "task", "Write a.txt"))
	u.Sim.Queue(sim.Reply{Text: "Muttering.", Calls: []sim.Call{call("write", "file", "a.txt", "text", "one\n")}}, sim.Reply{Text: "My report."}, sim.Reply{Text: "All done."})
	th := u.editor(fullEditor, "--mode", "ask").open(u.Root)
	finish := th.begin(textBlock("Delegate"))
	q := th.question()
	th.press(q, "Yes")
	turn := finish().stops(t, "end_turn")
	equal(t, "the answer", turn.said(), "All done.")
	calls := turn.calls(t)
	holds(t, string(calls[0].Content), "My report.")
	equal(t, "the sub-agent's call", calls[1].Call+calls[1].Title+calls[1].Status, q.Params.Call.Call+"↳ write a.txt"+"completed")
}

func TestAnEditorHasTheCommands(t *testing.T) {
	u := newUser(t)
	u.write(".stet/skills/status/SKILL.md", "---\ndescription: Our own status\n---\nReport the weather.\n")
	th := u.editor(bareEditor).open(u.Root)
	th.sees("available_commands_update")
	offered := transcript(th.all()).of("available_commands_update").raw()
	holds(t, offered, `"name":"undo"`, `"name":"try"`, `"name":"cache"`, `"name":"approve"`, `"name":"status","description":"Our own status"`)
	lacks(t, offered, `"name":"new"`, `"name":"quit"`, `"name":"clear"`)
	equal(t, "the commands called status", strings.Count(offered, `"name":"status"`), 1)
	th.say("/status")
	holds(t, u.lastRequest(), "Report the weather.")

	u.will(call("write", "file", "a.txt", "text", "one\n"), sim.Call{Tool: "todo", Args: `{"items":[{"text":"Write","status":"done"}]}`})
	th.say("Write the file")
	for typed, want := range map[string]string{
		"/cache": "read", "/diff": "```diff", "/help": "/undo", "/btw Why?": "the conversation is as it was", "/nothing": "There is no /nothing",
		"/new": "the editor's own way", "/tree": "stet --resume " + th.id, "/model": "deepseek/", "/redo": "redo",
	} {
		holds(t, th.say(typed).said(), want)
	}
	for _, step := range []struct{ button, want string }{{"Cancel", "one\n"}, {"Conversation and files", absent}} {
		finish := th.begin(textBlock("/undo"))
		q := th.question()
		holds(t, string(q.Params.Call.Content), "delete", "a.txt")
		th.press(q, step.button)
		turn := finish().stops(t, "end_turn")
		equal(t, "the file", u.read("a.txt"), step.want)
		if step.want == absent {
			holds(t, turn.said(), "Write the file")
			holds(t, turn.of("plan").raw(), `"entries":[]`)
			equal(t, "the question's call", turn.calls(t)[0].Status, "completed")
		}
	}
}

func TestAnEditorThatNamesNoButtonsIsAskedOneChoiceAtATime(t *testing.T) {
	u := newUser(t)
	th := u.editor(neovim).open(u.Root)
	rules := textBlock("Sharing `RULES.md`:\n\n---\nBe brief.\n---")
	u.will(call("write", "file", "a.txt", "text", "one\n"))
	holds(t, th.begin(rules, textBlock("Write the file"))().of("session_info_update").raw(), `"title":"Write the file"`)
	holds(t, u.lastRequest(), "Be brief.")
	finish := th.begin(rules, textBlock("/undo"))
	for _, step := range [][2]string{{"Conversation and files?", "No"}, {"Conversation only?", "Yes"}} {
		q := th.question()
		equal(t, "the question", q.Params.Call.Title+buttonKinds(q), step[0]+"allow_once reject_once")
		th.press(q, step[1])
	}
	holds(t, finish().said(), "a.txt", "jumped back")
	equal(t, "the file", u.read("a.txt"), "one\n")
}

func TestAnEditorTriesComparesAndKeeps(t *testing.T) {
	u := newUser(t)
	u.Sim.Set(func(o *sim.Options) {
		var replies atomic.Int32
		o.Script = func(p *sim.Prompt) sim.Reply {
			if p.Contains("wrote 1 line") {
				return sim.Reply{Text: "It is written."}
			}
			return sim.Reply{Calls: []sim.Call{call("write", "file", "a.txt", "text", fmt.Sprintf("version-%d\n", replies.Add(1)))}}
		}
	})
	e := u.editor(bareEditor, "--mode", "ask")
	th := thread{e, e.must("session/new", inFolder(u.Root, `"mcpServers":[{"name":"from-editor","command":"false","args":[],"env":[]}]`)).Result.Session}
	finish := th.begin(textBlock("/try 2 Write a.txt like"), `{"type":"resource","resource":{"uri":"note:1","text":"the unsaved note"}}`)
	for range 2 {
		q := th.question()
		holds(t, strings.ToLower(q.Params.Call.Title), "attempt", "allow write")
		th.press(q, "Yes")
	}
	q := th.question()
	holds(t, u.lastRequest(), "the unsaved note", "from-editor")
	equal(t, "the file before keeping", u.read("a.txt"), absent)
	th.press(q, "Keep 2")
	turn := finish().stops(t, "end_turn")
	second := turn.calls(t)[1]
	holds(t, second.Title+second.Status, "Attempt 2", "completed")
	holds(t, string(second.Content), "+"+strings.TrimSpace(u.read("a.txt")), "It is written.")
	holds(t, turn.said(), "approach")

	finish = th.begin(textBlock("/try"))
	th.question()
	th.cancel()
	finish().stops(t, "cancelled")
}
