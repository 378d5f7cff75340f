package terminal

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"stet/cmd/internal/harness"
	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

// BenchmarkKeyEcho times a key from its write to the terminal until stet has drawn it. It reads the bytes, since an
// emulator would add its own time.
func BenchmarkKeyEcho(b *testing.B) {
	const prose = "Some **prose** with `code` in it, which goes on for long enough to wrap at the edge of the screen.\n\n"
	const code = "func add(a, b int) int { return a + b } // sums\n"
	for name, text := range map[string]string{"idle": "Some", "prose": strings.Repeat(prose, 5000), "code": "Some\n\n```go\n" + strings.Repeat(code, 10_000)} {
		b.Run(name, func(b *testing.B) {
			terminal := streaming(b, text)
			random := rand.New(rand.NewPCG(1, 1))
			var times []time.Duration
			for i := 0; b.Loop(); i++ {
				time.Sleep(time.Duration(20+random.IntN(40)) * time.Millisecond) // as a fast typist, and out of step with the frames
				key := string(rune('一' + i))
				times = append(times, terminal.answers(b, key, key))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			for unit, share := range map[string]int{"median-ms": 50, "p95-ms": 95, "p99-ms": 99} {
				b.ReportMetric(times[len(times)*share/100].Seconds()*1000, unit)
			}
		})
	}
}

// rawTerminal is stet's output as it arrives.
type rawTerminal struct {
	keys   *os.File
	output chan []byte
}

// streaming starts a stet whose model is writing text, some 500 pieces a second.
func streaming(b *testing.B, text string) rawTerminal {
	setup, err := harness.New(binary, b.TempDir(), sim.Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(setup.Close)
	setup.Sim.Queue(sim.Reply{Text: text, Pace: 2 * time.Millisecond})
	cmd := setup.Command("--model", "anthropic/claude-sonnet-5-5")
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), keys.Close() })
	terminal := rawTerminal{keys, make(chan []byte, 1<<16)}
	go func() {
		defer close(terminal.output)
		for buffer := make([]byte, 1<<16); ; {
			n, err := keys.Read(buffer)
			if err != nil {
				return
			}
			terminal.output <- bytes.Clone(buffer[:n])
		}
	}()
	terminal.answers(b, "", idle)
	terminal.answers(b, "write"+screen.Enter, "Some")
	return terminal
}

// answers types, and gives the time until some text is drawn.
func (r rawTerminal) answers(b *testing.B, typed, text string) time.Duration {
	start := time.Now()
	if _, err := r.keys.WriteString(typed); err != nil {
		b.Fatal(err)
	}
	var drawn []byte
	for chunk := range r.output {
		drawn = append(drawn, chunk...)
		if bytes.Contains(drawn, []byte(text)) {
			return time.Since(start)
		}
	}
	b.Fatalf("stet ended before it drew %q", text)
	return 0
}
