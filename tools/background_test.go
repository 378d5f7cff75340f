package tools

import (
	"os/exec"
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
