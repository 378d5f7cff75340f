package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

// These tests use real clients, and with them every test of `stet acp` checks its lines against the protocol's schema.
// They run once `npm install` has been run in testdata/acp, and need Node 22.

func clientFile(name string) (path string, installed bool) {
	path, _ = filepath.Abs(filepath.Join("testdata/acp", name))
	_, err := os.Stat("testdata/acp/node_modules")
	return path, err == nil
}

func fitsSchema(t *testing.T, trace string) {
	t.Helper()
	script, installed := clientFile("schema.js")
	if !installed {
		return
	}
	cmd := exec.Command("node", script)
	cmd.Stdin = strings.NewReader(trace)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%v: %s", err, out)
	}
	t.Log(strings.TrimSpace(string(out)))
}

// node prepares a real client to run in the project.
func (u user) node(name string, args ...string) *exec.Cmd {
	script, installed := clientFile(name)
	if !installed {
		u.t.Skip("run `npm install` in testdata/acp")
	}
	cmd := exec.Command("node", append([]string{script}, args...)...)
	cmd.Dir, cmd.Env = u.Root, u.Env
	return cmd
}

// threeTurns has the model write a file, then answer for ever, then answer at once.
func (u user) threeTurns() {
	u.will(call("write", "file", "a.txt", "text", "one\n"))
	u.Sim.Queue(sim.Reply{Text: "Written."}, sim.Reply{Text: strings.Repeat("Slowly now. ", 20), Hold: make(chan struct{})}, sim.Reply{Text: "Going on."})
}

func TestTheOfficialSDKDrivesStet(t *testing.T) {
	u := newUser(t)
	u.threeTurns()
	seen := decode[struct {
		Stops    []string `json:"stops"`
		Approved []string `json:"approved"`
		Replayed string   `json:"replayed"`
		Trace    string   `json:"trace"`
	}](t, u.exits(0, u.start(u.node("sdk.js", u.Binary)).wait()).out)
	equal(t, "the stop reasons", strings.Join(seen.Stops, " "), "end_turn cancelled end_turn")
	equal(t, "what was approved", strings.Join(seen.Approved, " "), "edit")
	equal(t, "the replayed prompts", seen.Replayed, "Write the file;Take your time;")
	equal(t, "the file", u.read("a.txt"), "one\n")
	u.unbroken()
	fitsSchema(t, seen.Trace)
}

func TestAcpxDrivesStet(t *testing.T) {
	u := newUser(t)
	start := func(args ...string) *process {
		return u.start(u.node("node_modules/.bin/acpx", append([]string{"--agent", u.Binary + " acp --mode ask", "--format", "json", "--ttl", "3"}, args...)...))
	}
	var printed string
	finish := func(p *process, code int) string {
		t.Helper()
		out := u.exits(code, p.wait()).out
		printed += out
		// Its background process outlives a prompt, and drops one that arrives just as it ends.
		u.eventually("acpx ended its stet, and itself", func() bool {
			leases, _ := filepath.Glob(filepath.Join(u.data(), "*", "leases", "*"))
			owners, _ := filepath.Glob(filepath.Join(u.Home, ".acpx", "queues", "*.lock"))
			return len(leases)+len(owners) == 0
		})
		return out
	}
	u.will(call("write", "file", "a.txt", "text", "refused\n"))
	finish(start("--deny-all", "exec", "Write the file"), 5)
	equal(t, "the refused file", u.read("a.txt"), absent)

	u.threeTurns()
	u.exits(0, start("sessions", "new").wait())
	holds(t, finish(start("--approve-all", "prompt", "Write the file"), 0), "session/request_permission", `"stopReason":"end_turn"`)
	equal(t, "the approved file", u.read("a.txt"), "one\n")

	asked := len(u.Sim.Ledger())
	slow := start("prompt", "Take your time")
	u.eventually("the model was asked", func() bool { return len(u.Sim.Ledger()) > asked })
	u.exits(0, start("cancel").wait())
	holds(t, finish(slow, 0), `"stopReason":"cancelled"`)

	holds(t, finish(start("prompt", "Go on"), 0), `"method":"session/resume"`, `"stopReason":"end_turn"`)
	holds(t, string(u.Sim.Ledger()[len(u.Sim.Ledger())-1].Body), "Write the file", "Go on")

	// It prints both directions alike.
	var trace strings.Builder
	for text := range strings.Lines(printed) {
		line, from := decode[rpcLine](t, text), "< "
		toClient := line.Method == "session/update" || line.Method == "session/request_permission"
		if line.Method != "" && !toClient || strings.Contains(text, `"result":{"outcome"`) {
			from = "> "
		}
		trace.WriteString(from + text)
	}
	fitsSchema(t, trace.String())
}
