package tools

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"stet/internal/config"
)

// A loaded machine may take longer to start a command than a call waits, so the job is asked for the rest.
func TestABackgroundCommandSaysHowItStarted(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	start := func(command string) result { return r.do(callOf("bash", bashArgs{Command: command, Background: true})) }
	if out := start("echo no such file; exit 3"); out.Text != "[job 1: running]" {
		out.fails("no such file\n[job 1: exit 3]")
	}
	if out := start("echo ready; sleep 60"); out.Text != "[job 2: running]" {
		out.is("ready\n[job 2: running]")
	}
}

func TestAJobsPortsAreFound(t *testing.T) {
	if _, err := exec.LookPath("perl"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs perl and /proc")
	}
	r := newFixture(t, config.ModeYolo)
	r.do(callOf("bash", bashArgs{Background: true, Command: `perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"); sleep 600'; true`}))
	for j := r.jobs.list()[0]; len(j.Listening()) != 1; time.Sleep(startPoll) {
		if !j.Running() {
			t.Fatal(j.Output.Take())
		}
	}
}

func TestOnlyAnEndThatNobodyKnowsOfIsAnnounced(t *testing.T) {
	r := newFixture(t, config.ModeYolo)
	announced := make(chan Job, 5)
	r.caller.JobEnded = func(j Job) { announced <- j }
	for _, gate := range []string{"waited", "killed", "stopped", "alone", "closed"} {
		r.do(callOf("bash", bashArgs{Background: true, Command: "echo up; until [ -e " + gate + " ]; do sleep 0.02; done; exit 3"}))
	}
	r.caller.Output = func(string) { must(t, os.WriteFile(filepath.Join(r.root(), "waited"), nil, 0o600)) }
	r.do(callOf("job", jobArgs{Action: "wait", ID: 1})).fails("[job 1: exit 3]")
	r.do(callOf("job", jobArgs{Action: "kill", ID: 2}))
	must(t, r.StopJob(3))
	r.write("alone", "")
	first := <-announced
	r.Close()
	if first.ID != 4 || first.ExitCode != 3 || len(announced) > 0 {
		t.Errorf("%+v and %d more", first, len(announced))
	}
}
