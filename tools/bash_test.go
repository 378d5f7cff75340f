package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/internal/text/redact"
)

func TestCommands(t *testing.T) {
	t.Setenv("TEST_API_KEY", "some value")
	r := newFixture(t, config.ModeYolo)
	r.bash("cd /; true").is("(no output)")
	r.bash("pwd; echo \"<$TEST_API_KEY>\" >&2; cat; exit 3").fails().is(r.dir + "\n<>\n[exit 3]")
	r.bash("kill -9 $$").fails("[exit 137]")
	r.bash("read -s password </dev/tty").fails("/dev/tty")
	r.bash(`sh -c "$GIT_EDITOR message.txt"`).fails("no editor here")
	r.bash("echo 'Vim: Warning: Input is not from a terminal'; sleep 60").fails("no terminal for an editor")
	r.bash(`printf '\0\377\376\375\1\377\376\375'`).says("8 bytes of binary output")
	r.bash(`printf 'a\0b caf\351'`).is("a␀b caf\uFFFD")
	r.bash("echo 'Vim: Warning: Input is not from a terminal'; sleep 60").fails("no terminal for an editor")
	r.bash(`printf '\033[31m` + secret[:5] + `\033[0m` + secret[5:] + `'`).is(redact.Blank)
	r.do(callOf("bash", bashArgs{Command: "trap '' TERM; echo so far; sleep 60 | sleep 60", Timeout: 0.5})).fails("killed after 500ms")
}

func TestLongOutputIsSavedWhole(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	out := r.bash("seq 20000; echo "+secret).says("1\n2\n", " left out]\n", "[whole: read spill:", "20000\n"+redact.Blank)
	saved, _ := os.ReadFile(out.Effect.Spill)
	if info, _ := os.Stat(out.Effect.Spill); info.Mode() != 0o600 || strings.Contains(string(saved), secret) {
		t.Fatal("the spill file is open to others, or holds the secret")
	}
	r.opts.Policy.SetMode(config.ModePlan)
	r.do(callOf("read", readArgs{File: out.spill(), Limit: 1, Offset: 9000})).is("[line 9000 of 20001]\n9000\n")
	r.do(callOf("grep", grepArgs{Path: out.spill(), Pattern: "^9000$"})).is(out.spill() + "\n9000:9000\n")
	r.opts.Policy.SetMode(config.ModeYolo)

	r.bash("head -c 12000000 /dev/zero | tr '\\0' x").says("bytes left out")
	out = r.bash("yes again | head -500").says("again\n[last line 499 more times]\n[whole: read spill:")
	if out.Effect.Saved < 2900 {
		t.Fatal(out.Effect.Saved)
	}
	text := strings.Repeat("--- PASS: \x1b[1m\r\n", 99)
	r.put("a", text)
	r.bash("cat a").is(text)
}

func TestOutputIsCutByItsOutcome(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	const run = "seq 2000; echo '%s'; seq 2001 %d; echo 'Ran 9 tests in 1s'; exit %d"
	if out := r.bash(fmt.Sprintf(run, "Warning: old API", 4000, 0)).says("Warning: old API", "Ran 9 tests"); len(out.Text) > maxPassed+100 {
		t.Fatal(len(out.Text))
	}
	r.bash(fmt.Sprintf(run, "FAIL: test_total", 4000, 1)).fails("\n3000\n")
	r.bash(fmt.Sprintf(run, "FAIL: test_total", 40000, 1)).fails("\n2000\nFAIL: test_total\n2001\n", "Ran 9 tests")
}

func TestInterruptKeepsTheOutputSoFar(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	var live string
	r.ctx, r.caller.Output = ctx, func(tail string) { live = tail; cancel() }
	r.bash("echo " + secret + "; sleep 60").fails().is(redact.Blank + "\ninterrupted")
	if live != redact.Blank {
		t.Fatalf("live output %q", live)
	}
	r.write("a", "x").fails().is("interrupted")
}

func TestJobs(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	r.do(callOf("bash", bashArgs{Background: true, Command: "until [ -e go ]; do sleep 0.01; done; echo done; exit 2"})).is("[job 1: running]")
	r.do(callOf("job", jobArgs{"wait", 1, 0.01})).is("[job 1: running]")
	r.put("go", "")
	r.do(callOf("job", jobArgs{"wait", 1, 0})).fails().is("done\n[job 1: exit 2]")
	r.do(callOf("job", jobArgs{"output", 1, 0})).is("[job 1: exit 2]")

	r.bash("sleep 60 & echo started").says().is("started\n[what it left running is job 2]")
	if jobs := r.Jobs(); jobs[0].Running || jobs[0].ExitCode != 2 || !jobs[1].Running {
		t.Fatal(jobs)
	}
	r.do(callOf("job", jobArgs{"kill", 2, 0})).says("job 2: exit")
}

// Deeper instructions are found by these paths.
func TestACommandNamesWhereItWorks(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	r.put("a/x", "")
	r.put("b/y", "")
	if got := r.bash("cat b/y /dev/null; cd a && ls").Effect.Paths; !slices.Equal(got, []string{r.path("a"), r.path("b/y")}) {
		t.Fatal(got)
	}
}

func BenchmarkCommand(b *testing.B) {
	b.Run("bash alone", func(b *testing.B) {
		for b.Loop() {
			_, err := exec.Command("bash", "-c", "echo x").Output()
			must(b, err)
		}
	})
	b.Run("tool", func(b *testing.B) {
		r := newFixture(b, config.ModeYolo)
		for b.Loop() {
			r.bash("echo x").says()
		}
	})
}
