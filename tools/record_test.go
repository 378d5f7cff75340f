package tools

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"stet/store/checkpoint"
)

// BenchmarkManyFiles gives the time that recording adds for each file that a command changes.
func BenchmarkManyFiles(b *testing.B) {
	const files = 3000
	r := newNetFixture(b)
	r.opts.Recorder = checkpoint.NewRecorder(checkpoint.Open(b.TempDir(), r.dir))
	spent, round := map[string]time.Duration{}, 0
	for b.Loop() {
		round++
		for _, top := range []string{"inside", "outside"} {
			for i := range files {
				dir := r.path(fmt.Sprintf("%s/a/pkg%d", top, i/20))
				must(b, os.MkdirAll(dir, 0o755))
				must(b, os.WriteFile(fmt.Sprintf("%s/%d.go", dir, i), []byte(strings.Repeat(fmt.Sprintln("line", round, i), 200)), 0o644))
			}
		}
		for _, script := range []string{"cp -r a b", "mv b c", "rm -r a c"} {
			began := time.Now()
			r.bash("cd inside; " + script).says()
			inside := time.Since(began)
			must(b, exec.Command("bash", "-c", `cd "$0"; `+script, r.path("outside")).Run())
			spent[script[:2]] += 2*inside - time.Since(began)
		}
		must(b, r.opts.Recorder.Store(true, func(checkpoint.Delta) error { return nil }))
	}
	b.ReportMetric(0, "ns/op")
	for name, count := range map[string]int{"cp": files, "mv": files, "rm": 2 * files} {
		b.ReportMetric(float64(spent[name].Microseconds())/float64(round*count), "µs/"+name)
	}
}
