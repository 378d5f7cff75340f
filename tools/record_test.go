package tools

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"stet/store/checkpoint"
)

// Random scripts run side by side through the real watcher, and undoing them all must give the tree back.
func TestSandboxedCommandsAreUndoneWhole(t *testing.T) {
	r := newNetFixture(t)
	if !watched() {
		t.Skip("commands are not watched here")
	}
	pool := checkpoint.Open(t.TempDir(), r.dir)
	r.opts.Recorder = checkpoint.NewRecorder(pool)
	t.Cleanup(r.opts.Recorder.Close)
	person := func(script string) string {
		out, err := exec.Command("bash", "-ec", `cd "$0"; `+script, r.dir).CombinedOutput()
		must(t, err)
		return string(out)
	}
	const list = `find . -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort`
	person("echo ignored >.gitignore; for d in 0 1; do mkdir -p $d/a $d/ignored; echo 1 >$d/a/a; echo 2 >$d/b; seq 700000 >$d/ignored/a; done")
	forms := []string{"rm -rf ONE", "mv ONE TWO", "cp -r ONE TWO", "echo $RANDOM >>ONE", "mkdir -p ONE", "chmod 750 ONE", "sed -i s/1/$RANDOM/ ONE",
		"ln -sf b ONE", "truncate -s 1 ONE", "(echo $RANDOM; sleep .03; echo $RANDOM) >ONE", "mv ONE /tmp/gone$RANDOM", "echo $RANDOM >>../shared"}
	names := []string{"a", "b", "ignored", "a/a", "a/b", "ignored/a"}
	for seed := range uint64(4) {
		random, before := rand.New(rand.NewPCG(seed, 0)), person(list)
		var scripts []string
		var running sync.WaitGroup
		for dir := range 2 {
			lines := []string{fmt.Sprintf("cd %d; exec 2>/dev/null", dir)}
			for range 15 {
				lines = append(lines, strings.NewReplacer("ONE", names[random.IntN(len(names))], "TWO", names[random.IntN(len(names))]).Replace(forms[random.IntN(len(forms))]))
			}
			script := strings.Join(lines, "\n") + "\ntrue"
			scripts = append(scripts, script)
			running.Go(func() { r.bash(script).says() })
		}
		running.Wait()
		must(t, r.opts.Recorder.Store(true, func(d checkpoint.Delta) error {
			done, err := pool.Restore(pool.Plan(d.Changes, nil), checkpoint.Consent{Optional: true})
			if after := person(list); after != before || len(done.Left)+len(d.Skipped) > 0 {
				t.Fatalf("after %q, with %v left and %q skipped, the tree is\n%s\nwas\n%s", scripts, done.Left, d.Skipped, after, before)
			}
			return errors.Join(err, pool.Commit())
		}))
	}
}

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
