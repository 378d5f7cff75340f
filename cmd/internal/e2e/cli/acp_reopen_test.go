package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestReopeningKeepsWhatWasChosenWithOrWithoutAPrompt(t *testing.T) {
	u := newUser(t)
	th := u.editor(fullEditor).open(u.Root)
	th.must("session/set_config_option", th.params(`"configId":"model","value":"deepseek/deepseek-flash"`))
	for _, mode := range []string{"plan", "ask"} {
		th.must("session/set_mode", th.params(fmt.Sprintf(`"modeId":%q`, mode)))
		for _, how := range []string{"load", "resume", "fork"} {
			_, sent := th.reopen(how, th.id)
			holds(t, sent.answer().raw, fmt.Sprintf(`"currentModeId":%q`, mode), `"currentValue":"deepseek/deepseek-flash"`)
		}
		th.say("Hello")
	}
	holds(t, u.ok("sessions"), th.id)
	lacks(t, transcript(th.all()).raw(), "Another stet")
}

func TestLoadingAnOpenSessionShowsWhatTheTerminalAdded(t *testing.T) {
	u := newUser(t)
	th := u.editor(fullEditor).open(u.Root)
	th.say("Here")
	u.exits(0, u.run("-p", "--resume", th.id, "There"))
	_, replay := th.reopen("load", th.id)
	equal(t, "the replayed prompts", replay.text("user_message_chunk"), "HereThere")
}

func TestASessionOpensOnlyWhereTheEditorShowsItsFolder(t *testing.T) {
	u := newUser(t)
	other := filepath.Join(filepath.Dir(u.Root), "other")
	u.write(filepath.Join(other, "a.txt"), "")
	th := u.editor(fullEditor).open(u.Root)
	th.say("Hello")
	for _, method := range []string{"session/load", "session/resume", "session/fork"} {
		holds(t, th.ask(method, th.params(fmt.Sprintf(`"cwd":%q`, other))).raw, "-32602", "belongs to "+u.Root)
	}
	equal(t, "the sessions", strings.Count(th.must("session/list", "{}").raw, "sessionId"), 1)
	th.say("Still open")
	th.must("session/load", th.params(fmt.Sprintf(`"cwd":%q,"additionalDirectories":[%q]`, other, u.Root)))
	equal(t, "the code for an empty title", th.ask("session/set_title", th.params(`"title":" "`)).Error.Code, -32602)
}

func TestACapabilityOfAnotherFormCountsAsAbsent(t *testing.T) {
	u := newUser(t)
	for _, odd := range []string{
		`"session":{"notices":true}`, `"elicitation":[]`, `"_meta":{"terminal-auth":{}}`, `"_meta":[]`, `"session":null},"clientInfo":{"version":1`,
	} {
		holds(t, u.editor(`{"auth":{"terminal":true},` + odd + `}`).all()[0].raw, `"type":"terminal"`)
	}
	lacks(t, u.editor(`[]`).all()[0].raw, `"type":"terminal"`)
}
