package cli_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stet/internal/llm/sim"
)

func (u user) lastRequest() string {
	ledger := u.Sim.Ledger()
	return string(ledger[len(ledger)-1].Body)
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestAnEditorSeesATurnWithItsCallsPlanAndCost(t *testing.T) {
	u := newUser(t)
	long := strings.Repeat("line\n", 20)
	u.write("a.txt", "top\n"+long[5:]+"old\n")
	a, b := filepath.Join(u.Root, "a.txt"), filepath.Join(u.Root, "b.txt")
	u.Sim.Queue(sim.Reply{Thinking: "Let me look.", Text: "Looking.", Calls: []sim.Call{
		{Tool: "todo", Args: `{"items":[{"text":"Look","status":"done"},{"text":"Change","status":"active"}]}`},
		{Tool: "Read", Args: `{"file_path":"a.txt","offset":21}`, ID: "same"}, call("grep", "pattern", "old"), call("read", "file", "gone.txt"),
	}}, sim.Reply{Calls: []sim.Call{
		{Tool: "edit", Args: `{"file":"a.txt","hunks":[{"find":"top","replace":"head"},{"find":"old","replace":"new"}]}`, ID: "same"},
		call("write", "file", "b.txt", "text", "fresh\n"), bash("echo '```'; echo made > c.txt"),
	}}, sim.Reply{Text: "Changed."})
	th := u.editor(fullEditor, "--mode", "yolo").open(u.Root)
	turn := th.say("Change old to new")

	equal(t, "the answer", turn.said(), "Looking.Changed.")
	equal(t, "the thinking", turn.text("agent_thought_chunk"), "Let me look.")
	calls := turn.calls(t)
	var kinds []string
	for _, c := range calls {
		kinds = append(kinds, c.Kind+" "+c.Status)
	}
	equal(t, "the calls", strings.Join(kinds, ", "), "think completed, read completed, search completed, read failed, edit completed, edit completed, execute completed")
	equal(t, "the read's place", string(calls[1].Locations), fmt.Sprintf(`[{"path":%q,"line":21}]`, a))
	equal(t, "the edit", string(calls[4].Content), fmt.Sprintf(`[{"type":"diff","path":%q,"oldText":%q,"newText":%q}]`, a, "top\n"+long[5:]+"old\n", u.read("a.txt")))
	equal(t, "the edit's place", string(calls[4].Locations), fmt.Sprintf(`[{"path":%q,"line":1},{"path":%[1]q,"line":21}]`, a))
	equal(t, "the new file", string(calls[5].Content), fmt.Sprintf(`[{"type":"diff","path":%q,"newText":"fresh\n"}]`, b))
	holds(t, string(calls[6].Content), "````\\n```\\n")
	holds(t, string(calls[6].Locations), filepath.Join(u.Root, "c.txt"))
	holds(t, turn.of("plan").raw(), `{"content":"Look","priority":"medium","status":"completed"},{"content":"Change","priority":"medium","status":"in_progress"}`)
	holds(t, turn.of("session_info_update").raw(), "Change old to new")

	usage := turn.of("usage_update").answer().Params.Update
	billed := decode[struct {
		Usage struct {
			Cost float64 `json:"cost"`
			Read int     `json:"read"`
		} `json:"total"`
	}](t, u.ok("stats", "--json")).Usage
	if usage.Used == 0 || billed.Cost == 0 || math.Abs(usage.Cost.Amount-billed.Cost) > 1e-6 {
		t.Errorf("the editor has %+v, and stats %+v", usage, billed)
	}
	holds(t, turn.answer().raw, fmt.Sprintf(`"cachedReadTokens":%d`, billed.Read))

	// Another process shows the same again.
	th.quit()
	_, replay := u.editor(fullEditor).reopen("load", th.id)
	equal(t, "the replayed prompt", replay.text("user_message_chunk"), "Change old to new")
	equal(t, "the replayed answer", replay.said(), turn.said())
	equal(t, "the replayed calls", fmt.Sprint(replay.calls(t)), fmt.Sprint(calls))
}

func TestAnEditorSeesOutputLiveAndCancelsTheCommand(t *testing.T) {
	u := newUser(t)
	u.will(bash("echo $((6*7))-so-far; sleep 600"), call("write", "file", "late.txt", "text", "x"))
	th := u.editor(bareEditor, "--mode", "yolo").open(u.Root)
	finish := th.begin(textBlock("Run it"))
	th.sees("42-so-far")
	th.cancel()
	for _, c := range finish().stops(t, "cancelled").calls(t) {
		equal(t, c.Title, c.Status, "failed")
	}
	equal(t, "the later call's file", u.read("late.txt"), absent)
	th.say("Go on")
	u.unbroken()
}

func TestACancelHoldsForThePromptsBeforeItAlone(t *testing.T) {
	u := newUser(t)
	u.Sim.Set(func(o *sim.Options) {
		o.Script = func(*sim.Prompt) sim.Reply { return sim.Reply{Text: "For ever and ever.", Hold: make(chan struct{})} }
	})
	th := u.editor(bareEditor).open(u.Root)
	for range 10 {
		first, second := th.begin(textBlock("One")), th.begin(textBlock("Two"))
		th.cancel()
		third := th.begin(textBlock("/label"))
		first().stops(t, "cancelled")
		second().stops(t, "cancelled")
		holds(t, third().stops(t, "end_turn").said(), "usage: /label")
	}
	id := th.request("session/prompt", th.params(`"prompt":[`+textBlock("Three")+`]`))
	th.send(`{"jsonrpc":"2.0","method":"$/cancel_request","params":{"requestId":` + id + `}}`)
	equal(t, "the stop reason", th.answerTo(id).Result.Stop, "cancelled")
}

func TestAnEditorIsToldWhyATurnStopped(t *testing.T) {
	u := newUser(t)
	th := u.editor(bareEditor, "--max-steps", "5").open(u.Root)
	cut := sim.Reply{Text: "On and on and on.", CutAtLimit: true}
	u.Sim.Queue(cut, cut, cut, cut)
	th.begin(textBlock("Talk"))().stops(t, "max_tokens")
	for i := range 5 {
		u.will(call("glob", "pattern", fmt.Sprint(i)))
	}
	holds(t, th.begin(textBlock("Look"))().stops(t, "max_turn_requests").said(), "--max-steps 5")
	u.Sim.Queue(sim.Reply{Text: "No.", Refusal: true})
	th.begin(textBlock("Do wrong"))().stops(t, "refusal")
	u.will(call("write", "file", "a.txt", "text", "begun"))
	u.Sim.Queue(sim.Reply{Text: "No.", Refusal: true})
	holds(t, th.say("Work, then refuse").said(), "declined") // an editor would hide the work of a refused turn
	u.Sim.Queue(sim.Reply{Fault: sim.Fault{Status: http.StatusBadRequest, Message: "not today"}})
	failure := th.begin(textBlock("Fail"))().answer().Error
	equal(t, "the code", failure.Code, -32603)
	holds(t, failure.Message, "not today")
	holds(t, u.lastRequest(), "Work, then refuse")
	lacks(t, u.lastRequest(), "Do wrong")

	u.Sim.Queue(sim.Reply{Text: strings.Repeat("First try. ", 10), Fault: sim.Fault{Cut: true}}, sim.Reply{Text: "Second try."})
	broken, rest, _ := strings.Cut(th.say("Again").said(), "the reply broke off, and starts again")
	holds(t, broken, "First try.")
	holds(t, rest, "> Retry", "\n\nSecond try.")
}

func smallPicture(t *testing.T) string {
	var data bytes.Buffer
	check(t, png.Encode(&data, image.NewGray(image.Rect(0, 0, 40, 30))))
	return base64.StdEncoding.EncodeToString(data.Bytes())
}

func TestAnEditorsAttachmentsReachTheModelAndOutlastARetry(t *testing.T) {
	u := newUser(t)
	u.write("my notes.txt", "first\nsecond\nthird\n")
	u.write("other.txt", "not asked for\n")
	u.write(".env", "API_TOKEN=tok-9f8e7d6c5b4a39281706\n")
	picture := smallPicture(t)
	th := u.editor(fullEditor).open(u.Root)
	link := fmt.Sprintf(`{"type":"resource_link","name":"notes","uri":"file://%s/my%%20notes.txt#L2:2"}`, u.Root)
	unsaved := fmt.Sprintf(`{"type":"resource","resource":{"uri":"file://%s/new.go","text":"unsaved text @other.txt tok-9f8e7d6c5b4a39281706"}}`, u.Root)
	th.begin(textBlock("Compare "), link, textBlock(" with"), unsaved, textBlock(", and see"), `{"type":"image","mimeType":"image/png","data":"`+picture+`"}`,
		`{"type":"resource_link","name":"page","uri":"https://example.com/page"}`)().stops(t, "end_turn")
	for _, again := range []string{"/retry", ""} {
		holds(t, u.lastRequest(), `Compare @\"my notes.txt\":2-2 with [new.go], and see [image] https://example.com/page`, "second", "unsaved text", picture)
		lacks(t, u.lastRequest(), "third", "not asked for", "tok-9f8e")
		if again != "" {
			th.say(again)
		}
	}
	equal(t, "the requests", len(u.Sim.Ledger()), 2)
	_, replay := th.reopen("load", th.id)
	holds(t, replay.of("user_message_chunk").raw(), "Compare", "unsaved text", picture)

	// An open file that the editor adds neither hides a command nor becomes its argument.
	holds(t, th.begin(link, textBlock("/label start"))().said(), "This point is now start.")
	th.begin(unsaved, textBlock("/plan Think"))().stops(t, "end_turn")
	holds(t, u.lastRequest(), "Think [new.go]")
	th.say("!touch ran.txt")
	equal(t, "a shell line's file", u.read("ran.txt"), absent)

	svg := base64.StdEncoding.EncodeToString([]byte("<svg id='drawn'/>"))
	th.begin(fmt.Sprintf(`{"type":"resource_link","name":"project","uri":"file://%s/"}`, u.Root),
		`{"type":"resource","resource":{"uri":"file:///a.svg","mimeType":"image/svg+xml","blob":"`+strings.TrimRight(svg, "=")+`"}}`,
		`{"type":"image","mimeType":"image/png","data":"data:image/png;base64,`+picture+`"}`)().stops(t, "end_turn")
	holds(t, u.lastRequest(), "@./ [/a.svg] [image]", "id='drawn'")

	for block, cause := range map[string]string{
		`{"type":"image","mimeType":"image/png","data":"bm90IGEgcGljdHVyZQ=="}`:     "not a PNG",
		`{"type":"image","mimeType":"image/png","data":"%%%"}`:                      "base64",
		`{"type":"audio","mimeType":"audio/wav","data":""}`:                         "audio",
		`{"type":"resource","resource":{"uri":"db://x","blob":"AAAAAAECAwQFBg=="}}`: "neither text nor an image",
		textBlock(" "): "empty",
	} {
		failure := th.begin(block)().answer().Error
		equal(t, "the code for "+block, failure.Code, -32602)
		holds(t, failure.Message, cause)
	}
}

func TestAnEditorChangesTheModeTheModelAndTheEffort(t *testing.T) {
	u := newUser(t)
	e := u.editor(fullEditor)
	opened := e.must("session/new", inFolder(u.Root, ""))
	holds(t, opened.raw, `"currentModeId":"auto"`, `"category":"mode"`, `"category":"model"`, `"category":"thought_level"`, `"value":"deepseek/`)
	th := thread{e, opened.Result.Session}
	set := func(option, value string) rpcLine {
		return e.ask("session/set_config_option", th.params(fmt.Sprintf(`"configId":%q,"value":%q`, option, value)))
	}
	e.must("session/set_mode", th.params(`"modeId":"ask"`))
	holds(t, transcript(e.all()).of("config_option_update").raw(), `"currentValue":"ask"`)
	holds(t, set("mode", "plan").raw, `"currentValue":"plan"`)
	holds(t, transcript(e.all()).of("current_mode_update").answer().raw, "plan")
	holds(t, set("effort", "low").raw, `"currentValue":"low"`)

	u.will(call("write", "file", "a.txt", "text", "early"))
	holds(t, th.say("Plan it").of("notice").raw(), "/approve")
	holds(t, u.lastRequest(), `"effort":"low"`)
	equal(t, "the file in plan mode", u.read("a.txt"), absent)
	u.will(call("write", "file", "a.txt", "text", "approved"))
	holds(t, th.say("/approve").of("current_mode_update").raw(), "auto")
	equal(t, "the file", u.read("a.txt"), "approved")
	holds(t, th.say("/approve").said(), "No plan waits")

	holds(t, set("model", "deepseek/deepseek-flash").raw, `"currentValue":"deepseek/deepseek-flash"`)
	holds(t, transcript(e.all()).of("notice").answer().raw, "Reset: ")
	th.say("Go on")
	holds(t, u.lastRequest(), `"model":"deepseek-flash"`)
	_, replay := e.reopen("load", th.id)
	holds(t, replay.said()+replay.answer().raw, "── reset: ", `"currentValue":"deepseek/deepseek-flash"`)
	for _, bad := range [][2]string{{"mode", "fast"}, {"mode", ""}, {"model", "nowhere/x"}, {"model", ""}, {"colour", "red"}} {
		equal(t, fmt.Sprint("the code for ", bad), set(bad[0], bad[1]).Error.Code, -32602)
	}
}

func TestAnEditorHearsOfALostCacheAsANoticeOrElseInAMessage(t *testing.T) {
	u := newUser(t)
	for capabilities, kind := range map[string]string{fullEditor: "notice", bareEditor: "agent_message_chunk"} {
		th := u.editor(capabilities).open(u.Root)
		th.say(strings.Repeat("Many words go here. ", 8000))
		th.say("Again")
		u.Sim.Evict()
		turn := th.say("Once more")
		holds(t, turn.of(kind).raw(), "Cache lost")
		equal(t, "there is a notice", len(turn.of("notice")) > 0, kind == "notice")
	}
}

func TestAnEditorsIdleSessionIsKeptAlive(t *testing.T) {
	const lifetime = 2 * time.Second
	u := newUser(t)
	u.configure(fmt.Sprintf("[models.\"anthropic/claude-sonnet-5-5\"]\ncache_ttl = %q\n", lifetime))
	th := u.editor(fullEditor, "--model", "anthropic/claude-sonnet-5-5").open(u.Root)
	th.say(strings.Repeat("Many words go here. ", 8000))
	u.eventually("a keep-alive's cost came during a pause", func() bool { // a busy machine may sleep through one
		spent := th.say("Again").of("usage_update").answer().Params.Update.Cost.Amount
		time.Sleep(lifetime)
		return transcript(th.all()).of("usage_update").answer().Params.Update.Cost.Amount > spent
	})
	holds(t, u.ok("stats", "--json"), "keep_alive")
}
