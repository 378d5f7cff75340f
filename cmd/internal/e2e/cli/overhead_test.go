package cli_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"stet/cmd/internal/harness"
	"stet/internal/llm/sim"
)

var npmPackages = flag.String("npm", "", "the packages for BenchmarkBuild/npm-ci, which it installs from the registry first")

// stopwatch times commands through the real binary in the default mode, and outside it.
type stopwatch struct {
	*harness.Setup
	b *testing.B
}

func newStopwatch(b *testing.B) stopwatch {
	setup, err := harness.New(binary, b.TempDir(), sim.Options{Key: sim.Key})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(setup.Close)
	return stopwatch{setup, b}
}

func (s stopwatch) outside(script string) time.Duration {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.Env = s.Root, s.Env
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		s.b.Fatalf("%s: %v\n%s", script, err, out)
	}
	return time.Since(began)
}

// inside runs the scripts in a new stet, and gives for each the time from the model's call to the arrival of its result.
// That includes storing the reply and the result. The model takes as long over a reply as the fastest do.
func (s stopwatch) inside(scripts ...string) (times []time.Duration) {
	var called time.Time
	s.Sim.Set(func(o *sim.Options) {
		o.Script = func(p *sim.Prompt) sim.Reply {
			if p.Step() > 0 {
				times = append(times, time.Since(called))
			}
			if results := p.Results(); len(results) > 0 && results[0].Text != "(no output)" {
				s.b.Error(results[0].Text)
			}
			if p.Step() == len(scripts) {
				return sim.Reply{Text: "Done."}
			}
			time.Sleep(300 * time.Millisecond)
			called = time.Now()
			return sim.Reply{Calls: []sim.Call{bash(scripts[p.Step()])}}
		}
	})
	if out, err := s.Command("-p", "Work").CombinedOutput(); err != nil {
		s.b.Fatalf("%v\n%s", err, out)
	}
	return times
}

func medianMilliseconds(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// report gives the median of some times less that of others, and the same for the fastest, which a busy machine disturbs less.
func (s stopwatch) report(name string, times, less []time.Duration) {
	s.b.ReportMetric(0, "ns/op")
	s.b.ReportMetric(medianMilliseconds(times)-medianMilliseconds(less), "ms/"+name)
	s.b.ReportMetric((slices.Min(times)-slices.Min(less)).Seconds()*1000, "ms/"+name+"-fastest")
}

// BenchmarkCommand gives what stet adds to a command that changes a tracked and an ignored file.
func BenchmarkCommand(b *testing.B) {
	for _, files := range []int{100, 200_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			s := newStopwatch(b)
			for i := range files {
				dir := fmt.Sprintf("%s/pkg%d/part%d", s.Root, i/500, i/20)
				if os.MkdirAll(dir, 0o755) != nil || os.WriteFile(fmt.Sprintf("%s/source_%d.go", dir, i), []byte("package part\n"), 0o644) != nil {
					b.Fatal("cannot fill the project")
				}
			}
			s.outside("git init -q; echo '*.log' >.gitignore; git add -A; sync")
			var plain, first, later []time.Duration
			for b.Loop() {
				var scripts []string
				for i := range 6 {
					scripts = append(scripts, fmt.Sprintf("echo $RANDOM >>pkg0/part0/source_%d.go; echo $RANDOM >>run.log", i))
				}
				times := s.inside(scripts...)
				plain, first, later = append(plain, s.outside(scripts[0])), append(first, times[0]), append(later, times[1:]...)
			}
			s.report("first", first, plain)
			s.report("later", later, plain)
		})
	}
}

// BenchmarkBuild takes turns at a real build inside stet and outside it.
func BenchmarkBuild(b *testing.B) {
	const server = `printf 'module example\ngo 1.22\n' >go.mod; echo /example >.gitignore
		printf 'package main\nimport "net/http"\nfunc main() { http.ListenAndServe("", nil) }\n' >main.go; go build`
	for _, c := range []struct{ name, setup, script string }{
		{"go-all", server, "go build -a"},
		{"go-edited", server, `echo "var _$RANDOM$RANDOM = 1" >>main.go; go build`},
		{"npm-ci", "echo node_modules >.gitignore; npm init -y; npm install --ignore-scripts " + *npmPackages, "npm ci --offline --silent --ignore-scripts"},
	} {
		b.Run(c.name, func(b *testing.B) {
			if c.name == "npm-ci" && *npmPackages == "" {
				b.Skip("name some packages with -npm")
			}
			s := newStopwatch(b)
			s.Env = append(s.Env, "CGO_ENABLED=0", "npm_config_update_notifier=false", "npm_config_registry="+npmRegistry())
			s.outside("git init -q; " + c.setup)
			s.inside(c.script) // the sandbox may have a build cache of its own
			var inside, outside []time.Duration
			for b.Loop() {
				inside, outside = append(inside, s.inside(c.script)...), append(outside, s.outside(c.script))
			}
			s.report("added", inside, outside)
			s.report("outside", outside, []time.Duration{0})
		})
	}
}

// npmRegistry is the one that this account uses, which the scratch home does not know.
func npmRegistry() string {
	out, _ := exec.Command("npm", "config", "get", "registry").Output()
	return strings.TrimSpace(string(out))
}
