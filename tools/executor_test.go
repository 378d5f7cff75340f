package tools

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/text/redact"
	"stet/store/checkpoint"
)

var update = flag.Bool("update", false, "rewrite the golden file")

func TestSchemasArePinned(t *testing.T) {
	var got strings.Builder
	for _, tool := range Schemas() {
		fmt.Fprintf(&got, "%s\n%s\n%s\n\n", tool.Name, tool.Description, tool.Schema)
	}
	if *update {
		must(t, os.WriteFile("testdata/schemas.golden", []byte(got.String()), 0o644))
	}
	if want, _ := os.ReadFile("testdata/schemas.golden"); got.String() != string(want) || got.Len() > 4000 {
		t.Fatalf("the schemas changed, which costs every user a cache miss:\n%s", &got)
	}
}

var badCalls = [][3]string{
	{"Delete", `{}`, `no tool "Delete"; the tools are ask, bash, edit`},
	{"read", ``, "file is missing. Usage: read(file, limit?, offset?)"},
	{"read", `{"file":"a"`, "not valid JSON"},
	{"read", `["a"]`, "must be a JSON object"},
	{"write", `{"file":"a","text":"b","append":true}`, `unknown argument "append"`},
	{"read", `{"file":"a","path":"b"}`, "file is given twice"},
	{"edit", `{"file":"a","find":"b","hunks":[{"find":"x","replace":"y"}]}`, "find is given both in hunks/0 and beside it"},
	{"edit", `{"file":"a"}`, "hunks is missing. Usage: edit(file, hunks: [{find, replace, replace_all?}])"},
	{"edit", `{"file":"a","hunks":[]}`, "from 1 to 200 hunks"},
	{"read", `{"file":"a","limit":"all"}`, "limit must be a whole number"},
	{"read", `{"file":"a","offset":-1}`, "negative"},
	{"read", `{"file":"a","limit":null}`, "a: no such file"},
	{"write", `{"file":"a","text":null}`, "text is missing"},
	{"edit", `{"file":"a","find":"x"}`, "replace is missing"},
	{"edit", `{"file":"a","find":"","replace":"x"}`, "find is empty"},
	{"edit", `{"file":"a","find":"y","replace":"x"}`, "create it with write"},
	{"grep", `{"pattern":"f("}`, "escape a literal"},
	{"glob", `{"pattern":"[a"}`, "not a valid glob"},
	{"job", `{"action":"wait","id":3}`, "no job 3"},
	{"todo", `{"items":["a"]}`, "items/0 must be an object"},
	{"todo", `{"items":[{"status":"later","text":"a"}]}`, "pending, active or done"},
	{"fetch", `{"url":"notes.txt"}`, "http://"},
	{"bash", `{"command":" "}`, "empty"},
	{"mcp", `{"action":"list"}`, "no MCP servers"},
	{"invoke_skill", `{"skill":"a","task":"b"}`, "do the task yourself"},
}

func TestBadCallsSayWhatToDo(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	for _, c := range badCalls {
		r.raw(c[0], c[1]).fails(c[2])
	}
}

func FuzzArguments(f *testing.F) {
	for _, c := range badCalls {
		f.Add(c[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tool := range table() {
			once := Standard(llm.Call{Tool: tool.name, Args: text})
			if twice := Standard(once); twice.Args != once.Args {
				t.Fatalf("%s: %s became %s", tool.name, once.Args, twice.Args)
			}
		}
		if line := Describe(llm.Call{Args: text}); strings.ContainsAny(line, "\n\x1b") {
			t.Fatalf("not one plain line: %q", line)
		}
	})
}

func TestDescribeAndConcurrent(t *testing.T) {
	for _, c := range []struct {
		tool, args, line string
		concurrent       bool
	}{
		{"bash", `{"command":"git status\n  ls","timeout":5}`, "git status ls", true},
		{"bash", `{"command":"ls > x"}`, "ls > x", false},
		{"grep", `{"path":"cmd","pattern":"main"}`, "main in cmd", true},
		{"edit", `{"file":"a.go","find":7}`, "a.go", false},
		{"job", `{"action":"kill","id":2}`, "kill 2", false},
		{"bash", `{"comm`, "", false},
	} {
		call := llm.Call{Tool: c.tool, Args: c.args}
		if line, concurrent := Describe(call), newFixture(t, config.ModeAuto).Concurrent(call); line != c.line || concurrent != c.concurrent {
			t.Errorf("%s: got %q, %v", c.args, line, concurrent)
		}
	}
}

func TestApprovals(t *testing.T) {
	r := newFixture(t, config.ModeAsk)
	r.write("d/a", "one\n").fails("needs approval", "edit(d/**)")
	asked := r.answer(Answer{Choice: No, Reason: "wrong file"}, nil)
	r.write("d/a", "one\n").fails("declined: wrong file")
	if q := (*asked)[0]; q.Subject != "d/a" || !strings.Contains(q.Diff, "+one") {
		t.Fatalf("asked %+v", q)
	}
	r.holds("d/a", "")
	asked = r.answer(Answer{Choice: Always}, nil)
	r.write("d/a", "one\n").says()
	r.write("d/b", "two\n").says()
	if len(*asked) != 1 {
		t.Fatalf("asked %d times", len(*asked))
	}
	r.answer(Answer{Choice: Once}, func() { r.opts.Policy.SetMode(config.ModePlan) })
	r.write("c", "x").fails("plan mode")
}

func TestEditIsNoWayToReadAGuardedFile(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put(".env", "PASSWORD_FOR_TESTS=swordfish\n")
	r.put("private/a", "PASSWORD_FOR_TESTS=swordfish\n")
	for _, file := range []string{".env", "private/a"} {
		if out := r.edit(file, "PASSWORD_FOR_TESTS=x", "y").fails(); strings.Contains(out.Text, "swordfish") {
			t.Error(out.Text)
		}
	}
	if out := r.Attach(t.Context(), Caller{}, ".env", 1, 1); !out.Failed || strings.Contains(out.Text, "swordfish") {
		t.Errorf("an attachment that nobody approved: %s", out.Text)
	}
}

func TestChangesAreRecorded(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	pool := filepath.Join(t.TempDir(), "pool")
	r.opts.Recorder = checkpoint.NewRecorder(checkpoint.Open(pool, r.dir))
	var changed []string
	r.caller.Changed = func(d checkpoint.Delta) { changed = append(changed, d.Changes[0].Path) }
	r.write("a", "x").says()
	r.bash("cat a").says()
	r.bash("touch b").says()
	r.Shell(r.ctx, r.caller, "touch c")
	if got := fmt.Sprint(changed); got != "[a b c]" {
		t.Fatalf("recorded %s", got)
	}
	must(t, errors.Join(os.RemoveAll(pool), os.WriteFile(pool, nil, 0o600)))
	r.write("a", "y").fails("nothing was changed", "cannot write a checkpoint")
	r.holds("a", "x")
}

type echoServer struct{}

func (echoServer) List(_ context.Context, server string) (string, error) { return "of " + server, nil }

func (echoServer) Describe(context.Context, string) (string, error) { panic("broken") }

func (echoServer) Call(_ context.Context, _, input string) (string, []llm.Image, bool, error) {
	return input, []llm.Image{{Data: []byte("junk")}}, false, nil
}

func TestRelays(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	r.opts.MCP = echoServer{}
	r.raw("mcp", `{"action":"list","tool":"s"}`).is("of s")
	r.raw("mcp", `{"action":"call","tool":"s/t","input":{"z":9007199254740993,"a":1}}`).says(`{"z":9007199254740993,"a":1}`, "image was left out")
	r.raw("mcp", `{"action":"call","tool":"s/t"}`).says("{}")
	r.raw("mcp", `{"action":"call","tool":"s/t","input":"[]"}`).fails("must be an object")
	if out := r.Run(r.ctx, r.caller, callOf("mcp", mcpArgs{Action: "describe", Tool: "s/t"})); !out.Failed || !strings.Contains(out.Text, "broken") {
		t.Fatalf("a panic gave %+v", out)
	}
	if out := r.raw("todo", `{"items":[{"status":"done","text":"a"},{"status":"active","text":"b"}]}`).is("1 of 2 done"); len(*out.Effect.Plan) != 2 {
		t.Fatal(out.Effect.Plan)
	}
	r.caller.Skill = func(_ context.Context, _, task string) (string, error) { return strings.Repeat(task, 9000), nil }
	out := r.do(callOf("invoke_skill", skillArgs{"general", secret + "\n"})).says("left out")
	r.read(out.spill()).says("of 9000", redact.Blank)
	r.caller.Recall = strings.ToUpper
	r.raw("recall", `{"query":"port"}`).is("PORT")
}

func BenchmarkSchemas(b *testing.B) {
	for b.Loop() {
		Schemas()
	}
}
