package cli_test

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm/sim"
)

// What editors declare.
const (
	bareEditor = `{}`
	neovim     = `{},"clientInfo":{"name":"CodeCompanion.nvim","version":"1.0.0"}`
	fullEditor = `{"auth":{"terminal":true},"session":{"notices":{}},"elicitation":{"form":{}}}`
)

// rpcLine is a line of stet's. It is read by names of the test's own, so that a mistake in stet's types shows.
type rpcLine struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  struct {
		Session string        `json:"sessionId"`
		Update  sessionUpdate `json:"update"`
		Call    sessionUpdate `json:"toolCall"`
		Options []struct {
			ID   string `json:"optionId"`
			Name string `json:"name"`
			Kind string `json:"kind"`
		} `json:"options"`
	} `json:"params"`
	Result struct {
		Session string `json:"sessionId"`
		Stop    string `json:"stopReason"`
	} `json:"result"`
	Error struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
	raw string
}

type sessionUpdate struct {
	Type      string         `json:"sessionUpdate"`
	Call      string         `json:"toolCallId"`
	Title     string         `json:"title"`
	Kind      string         `json:"kind"`
	Status    string         `json:"status"`
	Content   jsontext.Value `json:"content"`
	Locations jsontext.Value `json:"locations"`
	Used      int            `json:"used"`
	Cost      struct {
		Amount float64 `json:"amount"`
	} `json:"cost"`
}

// editor is the other side of a running `stet acp`.
type editor struct {
	user
	stet *process
	in   io.WriteCloser
	out  io.ReadCloser

	lastID int
	taken  int // how many of the lines the test has looked at for a question

	mu     sync.Mutex
	lines  []rpcLine
	traced bytes.Buffer // both directions, for the schema's check
	ended  chan struct{}
}

func (u user) editor(capabilities string, args ...string) *editor {
	u.t.Helper()
	cmd := u.Command(append([]string{"acp"}, args...)...)
	cmd.Dir = u.Home // so that nothing works by standing in the project
	in, err := cmd.StdinPipe()
	check(u.t, err)
	out, stetsEnd, err := os.Pipe()
	check(u.t, err)
	cmd.Stdout = stetsEnd
	e := &editor{user: u, stet: u.start(cmd), in: in, out: out, ended: make(chan struct{})}
	check(u.t, stetsEnd.Close())
	go e.listen()
	u.t.Cleanup(func() {
		if cmd.ProcessState == nil {
			e.quit()
		}
	})
	e.must("initialize", `{"protocolVersion":1,"clientCapabilities":`+capabilities+`}`)
	return e
}

func (e *editor) listen() {
	defer close(e.ended)
	for lines := bufio.NewReader(e.out); ; {
		text, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		line := rpcLine{raw: text}
		if err := json.Unmarshal([]byte(text), &line); err != nil || line.Version != "2.0" || strings.Contains(text, sim.Key) {
			e.t.Errorf("stet wrote %q (%v)", text, err)
		}
		e.mu.Lock()
		e.lines = append(e.lines, line)
		e.traced.WriteString("< " + text)
		e.mu.Unlock()
	}
}

// quit closes stet's input, as an editor does when it leaves.
func (e *editor) quit() outcome {
	e.t.Helper()
	_ = e.in.Close()
	o := e.exits(0, e.stet.wait())
	<-e.ended
	fitsSchema(e.t, e.traced.String())
	return o
}

func (e *editor) send(line string) {
	e.t.Helper()
	_, err := io.WriteString(e.in, line+"\n")
	check(e.t, err)
}

// request does not wait for the answer.
func (e *editor) request(method, params string) (id string) {
	e.lastID++
	id = strconv.Itoa(1000 + e.lastID)
	e.mu.Lock()
	fmt.Fprintf(&e.traced, `> {"id":%s,"method":%q}`+"\n", id, method)
	e.mu.Unlock()
	e.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params))
	return id
}

func (e *editor) all() []rpcLine {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.lines)
}

// await gives the place of the first line, from a place on, that matches.
func (e *editor) await(from int, match func(rpcLine) bool) int {
	e.t.Helper()
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		lines := e.all()
		if i := slices.IndexFunc(lines[from:], match); i >= 0 {
			return from + i
		}
		if time.Since(start) > patience {
			e.t.Fatalf("the line never came after:\n%s", transcript(lines).raw())
		}
	}
}

func (e *editor) sees(text string) {
	e.t.Helper()
	e.await(0, func(l rpcLine) bool { return strings.Contains(l.raw, text) })
}

func (e *editor) answerTo(id string) rpcLine {
	e.t.Helper()
	at := e.await(0, func(l rpcLine) bool { return l.Method == "" && string(l.ID) == id })
	return e.all()[at]
}

func (e *editor) ask(method, params string) rpcLine {
	e.t.Helper()
	return e.answerTo(e.request(method, params))
}

func (e *editor) must(method, params string) rpcLine {
	e.t.Helper()
	answer := e.ask(method, params)
	if answer.Error.Code != 0 {
		e.t.Fatalf("%s failed: %s", method, answer.raw)
	}
	return answer
}

// question waits for stet's next request.
func (e *editor) question() rpcLine {
	e.t.Helper()
	e.taken = e.await(e.taken, func(l rpcLine) bool { return l.Method != "" && l.ID != nil }) + 1
	return e.all()[e.taken-1]
}

func (e *editor) reply(q rpcLine, result string) {
	e.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, q.ID, result))
}

// press chooses the button whose name starts so.
func (e *editor) press(q rpcLine, name string) {
	e.t.Helper()
	for _, option := range q.Params.Options {
		if strings.HasPrefix(option.Name, name) {
			e.reply(q, fmt.Sprintf(`{"outcome":{"outcome":"selected","optionId":%q}}`, option.ID))
			return
		}
	}
	e.t.Fatalf("no button %q in %s", name, q.raw)
}

func buttonKinds(q rpcLine) (kinds string) {
	for _, option := range q.Params.Options {
		kinds += option.Kind + " "
	}
	return strings.TrimSpace(kinds)
}

// thread is a session in an editor.
type thread struct {
	*editor
	id string
}

func inFolder(folder, more string) string {
	return fmt.Sprintf(`{"cwd":%q,%s}`, folder, cmp.Or(more, `"mcpServers":[]`))
}

func (e *editor) open(folder string) thread {
	e.t.Helper()
	return thread{e, e.must("session/new", inFolder(folder, "")).Result.Session}
}

// reopen loads, resumes or forks a session, and gives what was sent up to the answer.
func (e *editor) reopen(how, id string) (thread, transcript) {
	e.t.Helper()
	from := len(e.all())
	sent := e.upTo(from, e.request("session/"+how, inFolder(e.Root, fmt.Sprintf(`"sessionId":%q,"mcpServers":[]`, id))))
	equal(e.t, "the error", sent.answer().Error.Message, "")
	return thread{e, cmp.Or(sent.answer().Result.Session, id)}, sent
}

func (e *editor) upTo(from int, id string) transcript {
	e.t.Helper()
	end := e.await(from, func(l rpcLine) bool { return l.Method == "" && string(l.ID) == id })
	return e.all()[from : end+1]
}

func (th thread) params(more string) string {
	return strings.TrimSuffix(fmt.Sprintf(`{"sessionId":%q,%s`, th.id, more), ",") + "}"
}

func textBlock(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return `{"type":"text","text":` + string(quoted) + `}`
}

// begin sends a prompt of blocks. finish waits for its answer.
func (th thread) begin(blocks ...string) (finish func() transcript) {
	from := len(th.all())
	id := th.request("session/prompt", th.params(`"prompt":[`+strings.Join(blocks, ",")+`]`))
	return func() transcript {
		th.t.Helper()
		return slices.DeleteFunc(th.upTo(from, id), func(l rpcLine) bool { return l.Method != "" && l.Params.Session != th.id })
	}
}

// say runs a turn that asks nothing and ends well.
func (th thread) say(text string) transcript {
	th.t.Helper()
	return th.begin(textBlock(text))().stops(th.t, "end_turn")
}

func (th thread) cancel() {
	th.send(`{"jsonrpc":"2.0","method":"session/cancel","params":` + th.params("") + `}`)
}

// transcript is stet's lines up to an answer.
type transcript []rpcLine

func (tr transcript) answer() rpcLine { return tr[len(tr)-1] }

func (tr transcript) stops(t *testing.T, reason string) transcript {
	t.Helper()
	if tr.answer().Result.Stop != reason {
		t.Fatalf("the turn did not stop with %s:\n%s", reason, tr.raw())
	}
	return tr
}

func (tr transcript) raw() string {
	var text strings.Builder
	for _, line := range tr {
		text.WriteString(line.raw)
	}
	return text.String()
}

func (tr transcript) of(kind string) transcript {
	return slices.DeleteFunc(slices.Clone(tr), func(l rpcLine) bool { return l.Params.Update.Type != kind })
}

// text joins the chunks of one kind.
func (tr transcript) text(kind string) (text string) {
	for _, line := range tr.of(kind) {
		var block struct {
			Text string `json:"text"`
		}
		_ = json.Unmarshal(line.Params.Update.Content, &block) // an image has none
		text += block.Text
	}
	return text
}

func (tr transcript) said() string { return tr.text("agent_message_chunk") }

// calls gives each call as an editor has it after all its updates.
func (tr transcript) calls(t *testing.T) (calls []sessionUpdate) {
	t.Helper()
	for _, line := range tr {
		u := line.Params.Update
		at := slices.IndexFunc(calls, func(c sessionUpdate) bool { return c.Call == u.Call })
		switch {
		case u.Call == "":
		case (u.Type == "tool_call") != (at < 0):
			t.Fatalf("a call is announced twice or never: %s", line.raw)
		case at < 0:
			calls = append(calls, u)
		default:
			c := &calls[at]
			c.Title, c.Status = cmp.Or(u.Title, c.Title), cmp.Or(u.Status, c.Status)
			if u.Content != nil {
				c.Content = u.Content
			}
			if u.Locations != nil {
				c.Locations = u.Locations
			}
		}
	}
	return calls
}
