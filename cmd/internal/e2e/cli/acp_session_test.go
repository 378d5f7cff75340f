package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"stet/internal/llm/sim"
)

func TestOneProcessHoldsSessionsInSeveralFolders(t *testing.T) {
	u := newUser(t)
	other := filepath.Join(filepath.Dir(u.Root), "other")
	u.write(filepath.Join(other, "AGENTS.md"), "Speak of the second project.\n")
	u.write(filepath.Join(other, ".stet/config.toml"), "[permissions]\nallow = [\"bash(touch *)\"]\n")
	e := u.editor(fullEditor)
	first, second := e.open(u.Root), e.open(other)
	e.sees("not trusted")
	equal(t, "the session that is warned", transcript(e.all()).of("notice").answer().Params.Session, second.id)
	e.must("session/set_mode", first.params(`"modeId":"ask"`))

	// The first waits for an approval while the second works.
	u.will(call("write", "file", "a.txt", "text", "first"))
	finish := first.begin(textBlock("Write here"))
	q := e.question()
	lacks(t, u.lastRequest(), "second project")
	u.will(call("write", "file", "a.txt", "text", "second"))
	second.say("Write there")
	holds(t, u.lastRequest(), "second project")
	second.cancel()
	e.press(q, "Yes")
	finish().stops(t, "end_turn")
	equal(t, "the files", u.read("a.txt")+u.read("../other/a.txt"), "firstsecond")

	here := e.must("session/list", fmt.Sprintf(`{"cwd":%q}`, u.Root)).raw
	holds(t, here, first.id, `"title":"Write here"`)
	lacks(t, here, second.id)
	e.must("session/set_title", second.params(`"title":"Elsewhere"`))
	holds(t, e.must("session/list", "{}").raw, first.id, second.id, other, "Elsewhere")
}

func TestTwoOfAnEditorsSessionsInOneFolderUndoOnlyTheirOwnWork(t *testing.T) {
	u := newUser(t)
	e := u.editor(fullEditor, "--allow", "bash")
	first := e.open(u.Root)
	u.will(bash("echo one > first.txt; until [ -e go ]; do sleep 0.02; done; echo two >> first.txt"))
	finish := first.begin(textBlock("Wait"))
	u.eventually("the command began", func() bool { return u.read("first.txt") != absent })
	second := e.open(u.Root)
	u.will(call("write", "file", "second.txt", "text", "kept"))
	second.say("Write")
	e.must("session/close", second.params(""))
	u.write("go", "")
	equal(t, "the command", finish().calls(t)[0].Status+u.read("first.txt"), "completedone\ntwo\n")
	finish = first.begin(textBlock("/undo"))
	q := e.question()
	e.press(q, "Conversation and files")
	finish()
	if !strings.Contains(q.raw, "perhaps by you") { // as where commands cannot be watched
		equal(t, "the files", u.read("first.txt")+u.read("second.txt"), absent+"kept")
	}
}

func TestAnEditorAndTheTerminalContinueEachOthersSession(t *testing.T) {
	u := newUser(t)
	e := u.editor(fullEditor)
	th := e.open(u.Root)
	th.say("From the editor")
	u.Sim.Queue(sim.Reply{Text: "For ever and ever.", Hold: make(chan struct{})})
	finish := th.begin(textBlock("Slowly"))
	e.sees("For ")
	e.must("session/close", th.params(""))
	finish().stops(t, "cancelled")
	equal(t, "a closed session's code", th.begin(textBlock("Hello"))().answer().Error.Code, -32002)

	lacks(t, u.exits(0, u.run("-p", "--resume", th.id, "From the terminal")).err, "Another stet")
	_, replay := e.reopen("load", th.id)
	equal(t, "the replayed prompts", replay.text("user_message_chunk"), "From the editorSlowlyFrom the terminal")
	_, sent := e.reopen("resume", th.id)
	equal(t, "what a resume replays", sent.text("user_message_chunk")+sent.said(), "")
	th.say("From the editor again")
	lacks(t, transcript(e.all()).raw(), "Another stet")

	fork, _ := e.reopen("fork", th.id)
	fork.say("In the fork")
	u.unbroken()
	th.say("In the first")
	lacks(t, u.lastRequest(), "In the fork")

	for _, id := range []string{"", th.id[:5], "unknown", "../" + th.id} {
		for _, method := range []string{"session/load", "session/fork"} {
			equal(t, method+" of "+id, e.ask(method, inFolder(u.Root, fmt.Sprintf(`"sessionId":%q`, id))).Error.Code, -32002)
		}
	}
	for _, folder := range []string{"", "project", u.Root + "/gone"} {
		equal(t, "the code for the folder "+folder, e.ask("session/new", inFolder(folder, "")).Error.Code, -32602)
	}
}

func TestAnEditorsSessionKeepsItsIDAndTitleWhenItsModelIsChosenFirst(t *testing.T) {
	u := newUser(t)
	th := u.editor(fullEditor).open(u.Root)
	th.must("session/set_title", th.params(`"title":"Named early"`))
	th.say("/model deepseek/deepseek-flash")
	th.say("Hello")
	holds(t, u.ok("sessions"), th.id, "Named early")
}

func TestWithNoKeyAnEditorIsOfferedSignIn(t *testing.T) {
	u := newUser(t)
	u.Env = slices.DeleteFunc(u.Env, func(entry string) bool {
		return strings.Contains(entry, "_API_KEY=") || strings.HasPrefix(entry, "OLLAMA") || strings.HasPrefix(entry, "LLAMACPP")
	})
	bare := u.editor(bareEditor)
	lacks(t, bare.all()[0].raw, `"type":"terminal"`)
	equal(t, "the code", bare.ask("session/new", inFolder(u.Root, "")).Error.Code, -32000)
	holds(t, u.editor(`{"_meta":{"terminal-auth":true}}`).all()[0].raw, `"terminal-auth":{"label":"stet login","command":"`)

	e := u.editor(fullEditor, "--model", "deepseek/deepseek-flash")
	holds(t, e.all()[0].raw, `"type":"terminal","id":"login"`, `"args":["login"]`)
	holds(t, e.ask("session/new", inFolder(u.Root, "")).raw, "-32000", "stet login deepseek")
	equal(t, "the code", e.ask("authenticate", `{"methodId":"login"}`).Error.Code, -32000)
	u.exits(0, u.pipe(sim.Key, "acp", "--model", "deepseek/deepseek-flash", "login", "deepseek"))
	e.must("authenticate", `{"methodId":"login"}`)
	th := e.open(u.Root)
	th.say("Hello")

	// A session whose key has gone since still opens, and asks for it with the next prompt.
	e.quit()
	u.ok("logout")
	th, _ = bare.reopen("load", th.id)
	equal(t, "the code", th.begin(textBlock("Again"))().answer().Error.Code, -32000)
	u.exits(0, u.pipe(sim.Key, "login", "deepseek"))
	th.say("Again")
}

func TestBadLinesGetErrorsAndEndNoSession(t *testing.T) {
	u := newUser(t)
	hold := make(chan struct{})
	u.Sim.Queue(sim.Reply{Text: "A slow answer.", Hold: hold})
	e := u.editor(bareEditor)
	finish := e.open(u.Root).begin(textBlock("Slowly"))
	huge := `{"prompt":[{"id":0,"text":"}\"` + strings.Repeat("x", 65<<20) + `"}]}`
	for _, bad := range []struct{ line, want string }{
		{"not json", `null -32700`},
		{`{"jsonrpc":"2.0","id":"cut","method":"session/prompt","params":{"sessionId":`, `"cut" -32700`},
		{`[{"jsonrpc":"2.0","id":1,"method":"initialize"}]`, `null -32600`},
		{`{"jsonrpc":"2.0","id":{},"method":"initialize"}`, `null -32600`},
		{`{}`, `null -32600`},
		{"\uFEFF" + `{"jsonrpc":"2.0","id":2,"method":"_unknown"}` + "\r\n\r", `2 -32601`},
		{`{"jsonrpc":"2.0","id":3,"method":"session/prompt","params":{"prompt":"text"}}`, `3 -32602`},
		{`{"jsonrpc":"2.0","method":"session/prompt","params":` + huge + `,"id":4}`, `4 -32600`},
	} {
		from := len(e.all())
		e.send(`{"jsonrpc":"2.0","method":"_unknown"}` + "\n" + bad.line)
		at := e.await(from, func(l rpcLine) bool { return l.Error.Code != 0 })
		got := e.all()[at]
		equal(t, "the answer to "+bad.line[:min(len(bad.line), 80)], fmt.Sprint(got.ID, " ", got.Error.Code), bad.want)
	}
	close(hold)
	equal(t, "the answer", finish().stops(t, "end_turn").said(), "A slow answer.")
}

func TestWhenTheEditorLeavesInMidTurnTheWorkIsStored(t *testing.T) {
	for how, leave := range map[string]func(*editor){
		"closes its input": func(e *editor) { holds(e.t, e.quit().err+transcript(e.all()).raw(), `"stopReason":"cancelled"`) },
		"stops reading":    func(e *editor) { _ = e.out.Close(); e.request("session/list", "{}"); e.stet.wait() },
		"sends a signal":   func(e *editor) { _ = e.stet.Process.Signal(syscall.SIGTERM); e.exits(143, e.stet.wait()) },
	} {
		t.Run(how, func(t *testing.T) {
			u := newUser(t)
			e := u.editor(bareEditor, "--mode", "yolo")
			th, asking := e.open(u.Root), e.open(u.Root)
			u.will(sim.Call{Tool: "ask", Args: `{"question":"Well?","responses":["Yes","No"]}`})
			asking.begin(textBlock("Ask"))
			e.question()
			u.will(bash("echo $$ > pid; echo $((6*7))-so-far; exec sleep 600"))
			th.begin(textBlock("Run"))
			e.sees("42-so-far")
			leave(e)
			pid := decode[int](t, u.read("pid"))
			u.eventually("the command ended", func() bool { return syscall.Kill(pid, 0) != nil })
			th, replay := u.editor(bareEditor).reopen("load", th.id)
			holds(t, string(replay.calls(t)[0].Content), "42-so-far")
			lacks(t, th.say("Go on").said(), "Another stet")
		})
	}
}

func TestHooksAndCommandsReachNeitherOfTheEditorsStreams(t *testing.T) {
	u := newUser(t)
	stray := "echo stray; cat; if [ -d /proc/self ]; then echo stray > /proc/$PPID/fd/1; fi"
	hook := fmt.Sprintf(`[{"hooks":[{"type":"command","command":%q}]}]`, stray)
	u.write(filepath.Join(u.Home, ".claude/settings.json"), `{"hooks":{"SessionStart":`+hook+`,"PreToolUse":`+hook+`,"Stop":`+hook+`}}`)
	u.will(bash("echo stray; cat"))
	th := u.editor(fullEditor, "--mode", "yolo").open(u.Root)
	th.say("Run") // the editor fails the test on any line that is not the protocol's
	holds(t, u.lastRequest(), "stray")
	if _, err := os.Stat("/proc/self"); err == nil {
		holds(t, th.quit().err, "stray")
	}
}

func TestAnEditorsServersAreItsSessionsAloneAndTheirSecretsStayBlank(t *testing.T) {
	const header, variable = "hdr-4b1d9c7e2a6f4083b5d1", "var-7c3e1a9f5b2d4068c7e3"
	u := newUser(t)
	server := mcp.NewServer(&mcp.Implementation{Name: "ide"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "whoami"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, struct{}, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "you sent " + r.Extra.Header.Get("X-Ide") + " " + r.Extra.Header.Get("X-Raw")}}}, struct{}{}, nil
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	e := u.editor(fullEditor, "--mode", "yolo")
	servers := fmt.Sprintf(`"mcpServers":[
		{"type":"http","name":"ide/web","url":%q,"headers":[{"name":"X-Ide","value":%q},{"name":"X-Raw","value":"${HOME}"}]},
		{"name":"local","command":"sh","args":["-c","echo $PWD got $SERVICE_TOKEN >&2; exit 1"],"env":[{"name":"SERVICE_TOKEN","value":%q}]},
		{"name":"broken","command":"","args":[],"env":[]}]`, web.URL, header, variable)
	th := thread{e, e.must("session/new", inFolder(u.Root, strings.ReplaceAll(servers, "\n", ""))).Result.Session}
	e.sees(`\"broken\" needs either a command or a url`)
	u.will(call("mcp", "action", "call", "tool", "ide-web/whoami"), call("mcp", "action", "call", "tool", "local/x"), bash("echo [$SERVICE_TOKEN]"))
	calls := th.say("Use them").calls(t)
	holds(t, string(calls[0].Content), "you sent", "${HOME}")
	holds(t, string(calls[1].Content), u.Root+" got")
	holds(t, string(calls[2].Content), "[]")
	holds(t, th.say("/mcp").said(), "ide-web", "local")
	sent := u.lastRequest()

	e.open(u.Root).say("Without them")
	lacks(t, u.lastRequest(), "ide-web")
	lacks(t, e.quit().err+sent+transcript(e.all()).raw(), header, variable)
	equal(t, "the files with a secret", len(u.keeping(header))+len(u.keeping(variable)), 0)
}
