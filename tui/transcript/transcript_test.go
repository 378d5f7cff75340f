package transcript

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"stet/internal/config/keymap"
	"stet/internal/llm"
	"stet/internal/property"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/store"
	"stet/store/effect"
	"stet/tui/theme"
)

var dark = Look{Width: 60, Theme: theme.New(true, true)}

func result(c llm.Call, text string, failed bool) event.Stored {
	return event.Stored{
		Node: &store.Node{Kind: store.KindResult, Title: titleOf(c)}, Call: c,
		Body: &store.Body{Result: &llm.Result{Tool: c.Tool, Text: text, Failed: failed}, Effect: &effect.Record{}},
	}
}

func (l Look) stored(e event.Stored) []string {
	return l.Node(Entry{Node: e.Node, Body: e.Body, Call: e.Call})
}

func shown(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

func equal(t *testing.T, lines []string, want string) {
	t.Helper()
	if got := shown(lines); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

var bash = llm.Call{Tool: "bash", Args: `{"command":"make"}`}

func TestOnlyLookUpsStandCloseTogether(t *testing.T) {
	tr, read := Transcript{Look: dark}, llm.Call{Tool: "read", Args: `{"file":"a"}`}
	for _, c := range []llm.Call{read, read, bash, bash, read} {
		tr.Handle(event.Event{Detail: result(c, "", false)}, time.Time{})
	}
	equal(t, tr.Take(), "✓ read a\n✓ read a\n\n✓ bash make\n\n✓ bash make\n\n✓ read a")
}

func TestWhatEndsAResultForTheModelIsLeftOut(t *testing.T) {
	e := result(bash, "FAIL\n[whole: read spill:ab]\n[exit 1]\n[the sandbox blocked x]", true)
	e.Body.Effect = &effect.Record{Summary: "exit 1, 21s", Spill: "/spills/ab"}
	equal(t, dark.stored(e), "✗ bash make · exit 1, 21s\n  │ FAIL\n  │ [the sandbox blocked x]")
}

func TestAFailuresKeyLinesStayInViewAndStandOut(t *testing.T) {
	for _, key := range []string{
		"--- FAIL: TestTen", "    price_test.go:9: got 1, want 2", "AssertionError: 1 != 2", "E   assert 1 == 2", "  Expected: 2",
		"t.c:8:counts:FAIL: Expected 3 Was 2", "t.cc:8: Failure", "t: t.c:8: main: Assertion `n == 3' failed.", "[FAIL] counts",
	} {
		lines := dark.stored(result(bash, strings.Repeat("noise\n", 30)+key+"\n"+strings.Repeat("noise\n", 30)+"the end", true))
		if !strings.HasSuffix(lines[2], dark.Theme.Bad(key)) || !strings.HasSuffix(lines[len(lines)-1], "mthe end") || len(lines) != 1+failureLines+2 {
			t.Errorf("%q", lines)
		}
	}
}

func TestTheFailingAssertionOfEachRunnerIsInView(t *testing.T) {
	wide := dark
	wide.Width = 200
	for runner, parts := range map[string][]string{
		"cargo": {"left: 7", "right: 8"}, "go": {"got 1, want 2"}, "jest": {`"n": 4`, `"n": 3`}, "mvn": {"NumberFormatException"},
		"mocha": {"strictly deep-equal", "n: 3", "n: 4"}, "node-spec": {"n: 3", "n: 4"}, "node-tap": {"n: 3", "n: 4"},
		"pytest": {"E   "}, "unittest": {"Error: "}, "vitest": {"AssertionError"}, "make": {"error"}, "tsc": {"error TS"},
	} {
		output, err := os.ReadFile("../../tools/lean/testdata/" + runner + "-fail.golden")
		text := shown(wide.stored(result(bash, string(output), true)))
		lacks := func(part string) bool { return !strings.Contains(text, part) }
		if err != nil || slices.ContainsFunc(parts, lacks) || strings.Count(text, "more lines") > 2 {
			t.Errorf("%s should show %q (%v):\n%s", runner, parts, err, text)
		}
	}
}

func TestAHooksObjectionStandsOnceUnderItsCall(t *testing.T) {
	const objection = "A hook objects:\na.go:1: unused"
	e := result(bash, "built\n"+objection, false)
	e.Body.Effect.Objection = objection
	equal(t, dark.stored(e), "✓ bash make\n  │ built\n  │ A hook objects:\n  │ a.go:1: unused")
}

func TestAnMCPCallShowsItsArgumentsAndResult(t *testing.T) {
	c := llm.Call{Tool: "mcp", Args: `{"action":"call","tool":"db/add","input":{"z":"two\nlines","id":12345678901234567890,"tags":["a"]}}`}
	e, rebound, whole := result(c, "1\n2\n3\n4\n5", false), dark, dark
	rebound.Keys, whole.Whole = keymap.Map{keymap.Expand: {"f2"}}, true
	const rest = "    id: 12345678901234567890\n    tags: [\"a\"]\n  │ 1\n  │ 2\n  │ 3\n  │ "
	equal(t, rebound.stored(e), "✓ mcp call db/add\n    z: two lines\n"+rest+"… 2 more lines (F2)")
	equal(t, whole.stored(e), "✓ mcp call db/add\n    z: two\n    lines\n"+rest+"4\n  │ 5")
}

func TestSubAgentsKeepTheirOrderAndTheirNames(t *testing.T) {
	tr, now := Transcript{Look: dark}, time.Unix(0, 0)
	delegate := func(n int) llm.Call {
		return llm.Call{ID: fmt.Sprint(n), Tool: "invoke_skill", Args: `{"skill":"explore","task":"look"}`}
	}
	for _, n := range []int{2, 1} {
		tr.Handle(event.Event{Detail: event.CallStarted{Call: delegate(n)}}, now)
		tr.Handle(event.Event{Run: store.ID(n), Detail: event.RunStarted{Title: fmt.Sprintf("explore %d: look", n), CallID: fmt.Sprint(n), Number: n}}, now)
	}
	tr.Handle(event.Event{Run: 1, Detail: event.CallStarted{Call: bash}}, now)
	tr.Handle(event.Event{Run: 2, Detail: event.RunEnded{}}, now.Add(time.Second))
	later := now.Add(5 * time.Second)
	equal(t, tr.Live(20, time.Time{}, later), "\n"+Spinner(later)+" explore 1: look · 5s\n  └ bash make\n✓ explore 2: look · 1s")
	tr.Handle(event.Event{Run: 1, Detail: event.RunEnded{}}, later)
	for _, n := range []int{1, 2} {
		tr.Handle(event.Event{Detail: result(delegate(n), fmt.Sprint("**Report** ", n), false)}, later)
	}
	equal(t, tr.Take(), "✓ explore 1: look · 5s\n  │ Report 1\n\n✓ explore 2: look · 1s\n  │ Report 2")
	if tr.Moving() {
		t.Error("a run is left")
	}
}

func TestAnyOutputIsSafeAndFits(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\t", "世界", "FAIL ", "\x1b[31m", "\x1b", "---", strings.Repeat("word ", 30)})
	property.Check(t, func(t *rapid.T) {
		look := Look{Width: rapid.IntRange(20, 120).Draw(t, "width"), Theme: dark.Theme, Whole: rapid.Bool().Draw(t, "whole")}
		c := llm.Call{Tool: rapid.SampledFrom([]string{"bash", "job", "mcp", "read", "ask"}).Draw(t, "tool")}
		for _, line := range look.stored(result(c, strings.Join(rapid.SliceOfN(piece, 0, 80).Draw(t, "output"), ""), rapid.Bool().Draw(t, "failed"))) {
			if text := ansi.Strip(line); theme.Width(line) > look.Width || plain.Visible(text) != text || strings.Contains(text, "␍") {
				t.Fatalf("%q", line)
			}
		}
	})
}

func BenchmarkFailureOf4000Lines(b *testing.B) {
	e := result(bash, strings.Repeat("ok   example.com/shop/prices (cached) 0.01s\n", 4000)+"FAIL", true)
	for b.Loop() {
		dark.stored(e)
	}
}

func TestACommandShowsItsOwnLinesAndTheRemarksForThePerson(t *testing.T) {
	e := result(bash, "[1, 2]\n[killed after 1s; give a longer timeout]\n[no checkpoint]", true)
	e.Body.Effect = &effect.Record{Summary: "timed out", OwnLines: new(1), Remarks: "[no checkpoint]"}
	equal(t, dark.stored(e), "✗ bash make · timed out\n  │ [1, 2]\n  no checkpoint")
	e = result(bash, "interrupted", true)
	e.Body.Effect = &effect.Record{Summary: "interrupted", OwnLines: new(0)}
	equal(t, dark.stored(e), "✗ bash make · interrupted")
}

func TestAFailureBehindAPipeIsNotDim(t *testing.T) {
	const line = "FAILED (errors=1)"
	for command, red := range map[string]bool{"python -m unittest | tail": true, "grep FAILED notes": false} {
		lines := dark.stored(result(llm.Call{Tool: "bash", Args: fmt.Sprintf(`{"command":%q}`, command)}, line, false))
		if strings.Contains(lines[1], dark.Theme.Bad(line)) != red {
			t.Errorf("%s gives %q", command, lines)
		}
	}
}

func TestACallStopsSpinningWhileAnEarlierOneGoesOn(t *testing.T) {
	tr, now := Transcript{Look: dark}, time.Now()
	for _, detail := range []event.Detail{
		event.CallStarted{Call: llm.Call{ID: "1", Tool: "read", Args: `{"file":"a"}`}},
		event.CallStarted{Call: llm.Call{ID: "2", Tool: "read", Args: `{"file":"b"}`}}, event.CallEnded{CallID: "2"},
	} {
		tr.Handle(event.Event{Detail: detail}, now)
	}
	equal(t, tr.Live(9, time.Time{}, now), "\n"+Spinner(now)+" read a · 0s\n✓ read b")
}

func TestSubAgentsWithoutALineAreCounted(t *testing.T) {
	tr, now := Transcript{Look: dark}, time.Now()
	for i := range 9 {
		id := fmt.Sprint(i)
		tr.Handle(event.Event{Detail: event.CallStarted{Call: llm.Call{ID: id, Tool: "invoke_skill", Args: `{"task":"a"}`}}}, now)
		if i < 6 {
			tr.Handle(event.Event{Run: store.ID(i + 1), Detail: event.RunStarted{Title: "general: " + id, Number: i + 1, CallID: id}}, now)
		}
	}
	for height, want := range map[int]string{30: "general: 5 · 0s\n  and 3 more sub-agents", 5: "general: 1 · 0s\n  and 7 more sub-agents"} {
		if got := shown(tr.Live(height, now, now)); !strings.Contains(got, want) || !strings.Contains(got, "general: 0") {
			t.Errorf("in %d rows:\n%s", height, got)
		}
	}
}

func TestAFoldCountsTrulyOrNotAtAll(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("a line of a paste, of some length\r\n", 400): "… 388 more lines (", strings.Repeat(strings.Repeat("long ", 20)+"\n", 400): "… 394 more lines (",
		strings.Repeat("word ", 9000): "… more (", strings.Repeat("a\n", 12) + "last": "last",
	} {
		if lines := dark.Prompt(text); len(lines) != promptLines+1 || !strings.Contains(shown(lines[promptLines:]), want) {
			t.Errorf("%q does not end:\n%s", want, shown(lines))
		}
	}
	e := result(bash, strings.Repeat("a\n", 9), false)
	e.Body.Effect.Spill = "/spills/ab"
	equal(t, dark.stored(e)[1:2], "  │ … more (Ctrl+O)")
}

func TestASubjectThatDoesNotFitStandsBeneathItsCall(t *testing.T) {
	whole, words := dark, strings.Repeat("word ", 11)+"end"
	whole.Whole = true
	draw := func(l Look, tool, name, subject string) []string {
		return l.stored(result(llm.Call{Tool: tool, Args: fmt.Sprintf("{%q:%q}", name, subject)}, "", false))
	}
	script, wrapped := "python3 - <<E\n1\n2\n3\n4\n  5\nE", "\n    "+strings.Repeat("word ", 10)+"word\n    end"
	equal(t, draw(dark, "bash", "command", script), "✓ bash\n    python3 - <<E\n    1\n    2\n    3\n    … 3 more lines (Ctrl+O)")
	equal(t, draw(whole, "bash", "command", script), "✓ bash\n    "+strings.ReplaceAll(script, "\n", "\n    "))
	equal(t, draw(dark, "ask", "question", words), "✓ ask"+wrapped)
	equal(t, draw(dark, "grep", "pattern", words), "✓ grep "+words[:52]+"…")
	if got := shown(draw(whole, "grep", "pattern", words)); strings.Join(strings.Fields(got), " ") != "✓ grep "+words {
		t.Errorf("unfolded: %s", got)
	}
}

func TestThePersonsAnswerStaysInView(t *testing.T) {
	row := strings.Repeat("word ", 10) + "word"
	answered := result(llm.Call{Tool: "ask", Args: `{"question":"Which?"}`}, strings.Repeat(row+" ", 5)+row, false)
	equal(t, dark.stored(answered), "✓ ask Which?"+strings.Repeat("\n  │ "+row, 6))
}

func TestAnyCommandIsShownSafelyAndUnfoldsWhole(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "word", " ", "  ", "\n", "\r\n", "\t", "世", "\x1b[2J", strings.Repeat("x", 70)})
	bare := func(s string) string { return strings.Join(strings.Fields(s), "") }
	property.Check(t, func(t *rapid.T) {
		command := strings.Join(rapid.SliceOf(piece).Draw(t, "command"), "")
		quoted, _ := jsontext.AppendQuote(nil, command)
		l := dark
		l.Width, l.Whole = rapid.IntRange(20, 200).Draw(t, "width"), rapid.Bool().Draw(t, "whole")
		rows := l.stored(result(llm.Call{Tool: "bash", Args: `{"command":` + string(quoted) + `}`}, "", false))
		if slices.ContainsFunc(rows, func(row string) bool { return theme.Width(row) > l.Width || strings.Contains(row, "\x1b[2J") }) {
			t.Fatalf("a row is too wide or unsafe: %q", rows)
		}
		if l.Whole && bare(shown(rows)) != "✓bash"+plain.Visible(bare(command)) || !l.Whole && len(rows) > commandLines+2 {
			t.Fatalf("%q", rows)
		}
	})
}
