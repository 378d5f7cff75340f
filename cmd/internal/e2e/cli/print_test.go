package cli_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm/sim"
)

type object = map[string]jsontext.Value

func has(t *testing.T, o object, keys ...string) {
	t.Helper()
	for _, key := range keys {
		if o[key] == nil {
			t.Errorf("%q is missing from %s", key, o)
		}
	}
}

func TestOutputIsTheAnswerAlone(t *testing.T) {
	u := newUser(t)
	u.Sim.Queue(sim.Reply{Fault: sim.Fault{Status: 429, Wait: 1}},
		sim.Reply{Thinking: "Hm.", Text: "Let me look.", Calls: []sim.Call{bash("echo noise; echo more >&2")}},
		sim.Reply{Text: "It is \x1b]0;title\a42.\n\n"})
	o := u.exits(0, u.run("-p", "What is it?", "--mode", "yolo"))
	equal(t, "standard output", o.out, "It is ␛]0;title␇42.\n")
	holds(t, o.err, "attempt 2 of")
}

func TestContractShapes(t *testing.T) {
	u := newUser(t)
	long := strings.Repeat("A long \"answer\" 世界.\n", 500)
	u.Sim.Queue(sim.Reply{Thinking: "Hm.", Calls: []sim.Call{bash("echo a >a")}}, sim.Reply{Text: long})
	o := u.exits(0, u.run(turnArgs("Make a")...))
	page, err := os.ReadFile("../../../../docs/scripting.md")
	check(t, err)
	var types []string
	var event object
	var streamed strings.Builder
	for line := range strings.Lines(o.out) {
		event = decode[object](t, line)
		kind := decode[string](t, string(event["type"]))
		_, row, _ := strings.Cut(string(page), "\n| `"+kind+"` |")
		row, _, _ = strings.Cut(row, "|")
		for key := range event {
			holds(t, "`type`"+row, "`"+key+"`")
		}
		types = append(types, kind)
		if kind == "text" || kind == "thinking" {
			streamed.WriteString(decode[string](t, string(event["text"])))
		}
	}
	equal(t, "the events", strings.Join(slices.Compact(types), " "), "start node thinking node request call node text node request result")
	equal(t, "the streamed text", streamed.String(), "Hm."+long)
	figures := []string{"read", "write", "miss", "output", "cost", "hit"}
	has(t, event, "type", "session", "node", "text", "usage")
	has(t, decode[object](t, string(event["usage"])), figures...)

	r, nodes := u.resultOf(o), u.tree()
	end := nodes[len(nodes)-1]
	equal(t, "the result", [2]string{r.Node, r.Text}, [2]string{end.ID, long})
	equal(t, "the last node's text", end.Text, long)
	equal(t, "the listed session", u.sessions()[0].ID, r.Session)
	for i, n := range decode[[]object](t, u.ok("tree", r.Session, "--json")) {
		has(t, n, "id", "parent", "kind", "text")
		equal(t, "whether a parent is null", string(n["parent"]) == "null", i == 0)
	}
	stats := decode[object](t, u.ok("stats", "--json"))
	has(t, decode[object](t, string(stats["total"])), figures...)
	requests := decode[[]object](t, string(stats["requests"]))
	has(t, requests[1], append(figures, "kind", "cause")...)
	equal(t, "the first cause", string(requests[0]["cause"]), `"first_request"`)
}

func TestStatsEqualTheLedger(t *testing.T) {
	for _, model := range []string{"anthropic/claude-sonnet-5-5", "openai/gpt-6.2-sol", "deepseek/deepseek-flash", "gemini/gemini-4-hydrogen", "qwen/qwen4-max"} {
		t.Run(model, func(t *testing.T) {
			u := newUser(t)
			u.write("AGENTS.md", strings.Repeat("Keep every change small.\n", 600))
			u.will(bash("seq 300"))
			u.turn("One", "--model", model)
			first := len(u.Sim.Ledger())
			u.will(call("invoke_skill", "skill", "general", "task", "Look around"))
			second := u.turn("Two", "--continue")
			ledger := u.Sim.Ledger()
			billed(t, second.Usage, ledger[first:])
			stats := decode[struct {
				Total    usage   `json:"total"`
				Requests []usage `json:"requests"`
			}](t, u.ok("stats", "--json"))
			billed(t, stats.Total, ledger)
			if len(stats.Requests) != 5 || len(ledger) != 5 {
				t.Fatalf("stats have %d requests and the ledger %d, want 5", len(stats.Requests), len(ledger))
			}
			for i, r := range stats.Requests {
				billed(t, r, ledger[i:i+1])
			}
			billed(t, decode[usage](t, string(decode[object](t, u.ok("stats", "--all", "--json"))["total"])), ledger)
			holds(t, u.ok("stats"), "5 requests cost $")
			holds(t, u.ok("stats", "--all"), model, u.Root)
			holds(t, u.ok("audit"), "5 requests", "0 undeclared breaks")
		})
	}
}

func billed(t *testing.T, got usage, ledger []sim.Entry) {
	t.Helper()
	var want sim.Entry
	for _, e := range ledger {
		want.Read, want.Write, want.Miss = want.Read+e.Read, want.Write+e.Write, want.Miss+e.Miss
		want.Output, want.Cost = want.Output+e.Output, want.Cost+e.Cost
	}
	equal(t, "read, write, miss and output", [4]int{*got.Read, *got.Write, *got.Miss, *got.Output}, [4]int{want.Read, want.Write, want.Miss, want.Output})
	equal(t, "hit", *got.Hit, float64(want.Read)/float64(want.Read+want.Write+want.Miss))
	if math.Abs(*got.Cost-want.Cost) > 1e-9 {
		t.Errorf("cost is %v, want %v", *got.Cost, want.Cost)
	}
}

func TestUnknownIsNull(t *testing.T) {
	u := newUser(t)
	u.Sim.Set(func(o *sim.Options) { o.Counts = sim.NoUsage })
	equal(t, "usage", u.turn("Hi", "--model", "llamacpp").Usage, usage{})
	holds(t, strings.Join(strings.Fields(u.ok("stats", "--all")), " "), "llamacpp/sim ? ? ? ? ?% $?")
	u.fails(1, "--max-cost needs prices", "-p", "Hi", "--model", "llamacpp", "--max-cost", "1")
}

func TestPrompts(t *testing.T) {
	u := newUser(t)
	u.write("notes.txt", "an attached line")
	for _, c := range []struct {
		piped, want string
		args        []string
	}{
		{"", "two words", []string{"two", "-p", "words"}},
		{"", "sessions", []string{"-p", "sessions"}},
		{"", "tree", []string{"-cp", "tree"}},
		{"", "do - one\n- two", []string{"-p", "--mode", "ask", "do", "- one\n- two"}},
		{"", "--help", []string{"-p", "--", "--help"}},
		{"only piped", "only piped", []string{"-p"}},
		{"\ufeffa\r\nb \xff @notes.txt", "Review\n\na\nb \ufffd @notes.txt", []string{"-p", "Review"}},
	} {
		u.exits(0, u.pipe(c.piped, c.args...))
		nodes := u.tree()
		equal(t, "the prompt", nodes[len(nodes)-2].Text, c.want)
		if !strings.HasSuffix(u.last().Tail(), c.want) || u.last().Contains("an attached line") {
			t.Errorf("for %q the model got %q", c.args, u.last().Tail())
		}
	}
	u.turn("Read @notes.txt")
	holds(t, u.last().Tail(), "an attached line")
}

func TestResumeAndBranch(t *testing.T) {
	u := newUser(t)
	u.will(bash("echo 1 >a"))
	first := u.turn("Turn-one")
	u.write("AGENTS.md", "A new rule.")
	u.will(bash("echo 2 >a"))
	equal(t, "the continued session", u.turn("Turn-two", "--continue").Session, first.Session)

	u.will(bash("echo here >b"))
	elsewhere := u.Command(turnArgs("Third", "--resume", strings.ToUpper(first.Session[:6]))...)
	elsewhere.Dir = t.TempDir()
	holds(t, u.exits(0, u.start(elsewhere).wait()).err, "working in "+u.Root)
	equal(t, "b", u.read("b"), "here\n")
	u.unbroken()

	if hit := *u.turn("InRun", "--from", first.Node).Usage.Hit; hit < 0.85 || u.last().Contains("Turn-two") {
		t.Errorf("the branch hit %v, or holds a turn that it left", hit)
	}
	equal(t, "a", u.read("a"), "2\n")

	u.will(call("write", "file", "c", "text", "c"))
	u.ok("-p", "Fourth", "--continue", "--model", "deepseek", "--mode", "plan")
	equal(t, "the model", u.last().Model, "deepseek-flash")
	equal(t, "c", u.read("c"), absent)
	holds(t, u.ok("audit"), "1 declared reset, 0 undeclared")
}

func TestAFolderThatIsGone(t *testing.T) {
	u := newUser(t)
	u.write("old/keep", "")
	id := u.resultOf(u.start(u.under("cd old", turnArgs("Hi")...)).wait()).Session
	holds(t, u.exits(1, u.start(u.under("cd old; rm -r ../old", "-p", "Hi")).wait()).err, "the current folder is gone")
	u.fails(0, "working in "+u.Root+", since", "-p", "Hi", "--resume", id)
}

func TestLimitsStopATurnCleanly(t *testing.T) {
	for flag, value := range map[string]string{"--max-steps": "1", "--max-cost": "0.000001"} {
		t.Run(flag, func(t *testing.T) {
			u := newUser(t)
			u.will(bash("echo a >a"))
			holds(t, u.resultOf(u.exits(3, u.run(turnArgs("Go", flag, value)...))).Error, flag)
			equal(t, "requests", len(u.Sim.Ledger()), 1)
			u.turn("Go on", "--continue")
			u.unbroken()
		})
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	u := newUser(t)
	u.fails(1, "no session in", "-p", "Hi", "--continue")
	u.fails(1, `no session "zz"`, "-p", "Hi", "--resume", "zz")
	u.fails(1, "unknown provider", "-p", "Hi", "--model", "nobody/x")
	u.fails(1, "it takes low", "-p", "Hi", "--effort", "heroic")
	holds(t, u.exits(1, u.pipe(strings.Repeat("x", 8<<20+1), "-p")).err, "limit of 8 MB")
	equal(t, "requests", len(u.Sim.Ledger()), 0)
	equal(t, "sessions", u.ok("sessions", "--json"), "[]\n")

	u.Sim.Queue(sim.Reply{Fault: sim.Fault{Status: 401}})
	o := u.exits(1, u.run("-p", "Hi"))
	holds(t, o.err, "ANTHROPIC_API_KEY")
	equal(t, "standard output", o.out, "")
	u.fails(1, `no node or name "99"`, "-p", "Hi", "--from", "99")

	u.configure("keep_alvie = true")
	holds(t, u.resultOf(u.exits(1, u.run(turnArgs("Hi")...))).Error, "config.toml:1", "keep_alive")
	u.configure("#" + strings.Repeat("x", 256<<10))
	u.fails(1, "limit", "-p", "Hi")
	u.configure("")
	u.Env = []string{"HOME=" + u.Home}
	u.fails(1, "stet demo", "-p", "Hi")
}

func TestBadUsage(t *testing.T) {
	u := newUser(t)
	u.turn("Hi")
	for line, cause := range map[string]string{
		"-p":                          "needs a prompt",
		"Hi":                          "not a terminal",
		"--json":                      "needs -p",
		"-p,Hi,--bogus":               "unknown flag",
		"-p,Hi,--mode,bold":           "unknown mode",
		"-p,Hi,--max-cost,NaN":        "above 0",
		"-p,Hi,--max-cost,0":          "above 0",
		"-p,Hi,--max-steps,few":       `takes a whole number, not "few"`,
		"-p,Hi,--resume,":             "--resume is empty",
		"-p,Hi,-c,--resume,a":         "not both",
		"-p,Hi,-c,--long-cache":       "when a session starts",
		"-p,Hi,--add-dir,nowhere":     "not a folder",
		"sessions,delete":             `does not take "delete"`,
		"sessions,rm,":                "is empty",
		"sessions,purge,2,--session,": "--session is empty",
		"sessions,prune,--days,-1":    "0 or more",
		"logout,":                     "is empty",
		"login":                       "name a provider",
		"rewind":                      "`stet rewind --help`",
		"rewind,1,--files-only,--conversation-only": "not both",
		"export,--format,pdf":                       "markdown, jsonl or otlp",
		"export,--json,--node,2":                    "whole tree",
		"stats,a,--all":                             "not both",
		"completion,tcsh":                           "bash, zsh and fish",
	} {
		o := u.exits(2, u.run(strings.Split(line, ",")...))
		holds(t, o.err, cause)
		equal(t, "standard output of "+line, o.out, "")
	}
	equal(t, "requests", len(u.Sim.Ledger()), 1)
}

func TestARefusalLetsTheTurnGoOn(t *testing.T) {
	u := newUser(t)
	u.will(bash("touch a"))
	o := u.exits(0, u.run("-p", "Go", "--mode", "ask"))
	equal(t, "standard output", o.out, "Done.\n")
	holds(t, o.err, "touch a", "needs approval")
	holds(t, u.last().Results()[0].Text, "needs approval")
	equal(t, "a", u.read("a"), absent)
}

func TestAddDir(t *testing.T) {
	u := newUser(t)
	u.write("../library/keep", "")
	for want, args := range map[string][]string{absent: nil, "text": {"--add-dir", "../library"}} {
		name := filepath.Join("../library", want)
		u.will(call("write", "file", name, "text", "text"))
		u.ok(append(args, "-p", "Go")...)
		equal(t, name, u.read(name), want)
	}
}

func TestHugeOutputIsCapped(t *testing.T) {
	u := newUser(t)
	u.will(bash("head -c 20000000 /dev/zero | tr '\\0' x"), call("read", "file", "/dev/zero"))
	u.turn("Flood")
	results := u.last().Results()
	if size := len(results[0].Text); size > 50_000 || !results[1].IsError {
		t.Errorf("a flood gave %d bytes, and a device %q", size, results[1].Text)
	}
}
