package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"stet/cmd/internal/harness"
	"stet/internal/llm/sim"
)

const largeFile = 15_000_000

// largeEdit is a file of short lines, and the steps that the model takes in it.
type largeEdit struct {
	name  string
	file  func() string
	steps []sim.Call
	want  string // in the last result
}

func numberedLines(ending string, size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprint(&text, i, ending)
	}
	return "first" + ending + text.String() + "last" + ending
}

func largeEdits() []largeEdit {
	lf := func() string { return numberedLines("\n", largeFile) }
	crlf := func() string { return numberedLines("\r\n", largeFile) }
	utf16 := func() string {
		text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(numberedLines("\r\n", largeFile/2))
		return text
	}
	same := func() string { return strings.Repeat("x\n", largeFile/2) }
	edit := func(find, replacement string) sim.Call {
		return call("edit", "file", "large", "find", find, "replace", replacement)
	}
	all := func(find, replacement string) sim.Call {
		return sim.Call{Tool: "edit", Args: fmt.Sprintf(`{"file":"large","find":%q,"replace":%q,"replace_all":true}`, find, replacement)}
	}
	hunks := func(list string) []sim.Call {
		return []sim.Call{{Tool: "edit", Args: `{"file":"large","hunks":[` + list + `]}`}}
	}
	several := []sim.Call{call("read", "file", "large"), edit("first", "1st"), edit("last", "end"), edit("1st", "start")}
	return []largeEdit{
		{"one line", lf, []sim.Call{edit("last", "end")}, "edited"},
		{"a read and three edits", lf, several, "edited"},
		{"a read and three edits, CRLF", crlf, several, "edited"},
		{"a read and three edits, UTF-16", utf16, several, "edited"},
		{"every tenth line", lf, []sim.Call{all("7\n", "x\n")}, "edited"},
		{"every tenth line, CRLF", crlf, []sim.Call{all("7\n", "x\n")}, "edited"},
		{"every line of 7 million", same, []sim.Call{all("x", "y")}, "edited"},
		{"every line ending", lf, []sim.Call{all("\n", " ")}, "edited"},
		{"two hunks, CRLF", crlf, hunks(`{"find":"first","replace":"1st"},{"find":"7\n","replace":"x\n","replace_all":true}`), "edited"},
		{"a look-alike, CRLF", func() string { return crlf() + "it’s" }, []sim.Call{edit("it's", "it is")}, "edited"},
		{"no match", crlf, []sim.Call{edit("123 456\n7", "x")}, "find is not in"},
	}
}

// peak runs the real binary in the default mode, and gives its highest resident memory over the file's size.
func (e largeEdit) peak(t testing.TB) float64 {
	setup, err := harness.New(binary, t.TempDir(), sim.Options{Key: sim.Key})
	if err != nil {
		t.Fatal(err)
	}
	defer setup.Close()
	if err := os.WriteFile(filepath.Join(setup.Root, "large"), []byte(e.file()), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd, started := setup.Command("-p", "Edit it"), make(chan struct{})
	var step, kilobytes atomic.Int64
	setup.Sim.Set(func(o *sim.Options) {
		o.Script = func(p *sim.Prompt) sim.Reply {
			if n := int(step.Add(1)); n <= len(e.steps) {
				return sim.Reply{Calls: e.steps[n-1 : n]}
			}
			// The figure that wait4 gives would include this process's, which the child shares until it executes.
			<-started
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
			var n int64
			_, _ = fmt.Sscan(string(line), &n)
			if p.Contains(e.want) {
				kilobytes.Store(n)
			}
			return sim.Reply{Text: "Done."}
		}
	})
	if err = cmd.Start(); err == nil {
		close(started)
		err = cmd.Wait()
	}
	if err != nil || kilobytes.Load() == 0 {
		t.Fatalf("no result said %q: %v", e.want, err)
	}
	return float64(kilobytes.Load()<<10) / largeFile
}

func TestAnEditOfALargeFileTakesAtMostSixTimesItsSize(t *testing.T) {
	t.Parallel()
	if times := largeEdits()[1].peak(t); times > 6 {
		t.Errorf("the peak is %.1f times the file's size", times)
	}
}

func BenchmarkLargeEdit(b *testing.B) {
	for _, e := range largeEdits() {
		b.Run(e.name, func(b *testing.B) {
			var worst float64
			for b.Loop() {
				worst = max(worst, e.peak(b))
			}
			b.ReportMetric(worst*largeFile/1e6, "peak-MB")
			b.ReportMetric(worst, "x-size")
		})
	}
}
