package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for a server, a client and stet itself.
func TestMain(m *testing.M) {
	var err error
	switch role, args := os.Getenv("SANDBOX_TEST_ROLE"), os.Args[1:]; role {
	case "":
		os.Exit(m.Run())
	case "serve":
		var listener net.Listener
		if listener, err = net.Listen(args[0], args[1]); err == nil {
			fmt.Println(listener.Addr())
		}
		for err == nil {
			_, err = listener.Accept()
		}
	case "dial":
		_, err = net.Dial(args[0], args[1])
	case "stet":
		s := New(Options{Root: args[0]})
		fmt.Println("starting")
		var run *Run
		if run, err = s.Prepare(Spec{Level: Project, Script: args[1]}, args[0]); err == nil {
			run.Cmd.Stdin, run.Cmd.Stdout, run.Cmd.Stderr = os.Stdin, os.Stdout, os.Stdout
			err = run.Cmd.Run()
		}
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	must(t, err)
	return path
}

// firstLine starts cmd and waits for it to speak.
func firstLine(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line)
}

func TestNoneNeedsNoSandbox(t *testing.T) {
	var s *Sandbox
	run, err := s.Prepare(Spec{Script: "echo $A; exit 3", Env: []string{"A=1"}}, t.TempDir())
	must(t, err)
	cmd := run.Cmd
	if out, _ := cmd.Output(); string(out) != "1\n" || cmd.ProcessState.ExitCode() != 3 {
		t.Errorf("got %q, %v", out, cmd.ProcessState)
	}
	if _, err := s.Prepare(Spec{Level: Project}, "/"); err == nil {
		t.Error("a confined command was prepared without a sandbox")
	}
	s.Close()
}

func TestMissingOrBrokenBubblewrapIsExplained(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	bin, path := t.TempDir(), os.Getenv("PATH")
	t.Setenv("PATH", bin)
	if err := New(Options{Root: bin}).Available(); err == nil || !strings.Contains(err.Error(), "apt install bubblewrap") {
		t.Errorf("missing: %v", err)
	}
	for _, name := range []string{"bwrap", "nsenter"} {
		must(t, os.WriteFile(bin+"/"+name, []byte("#!/bin/sh\necho no namespaces >&2; exit 1"), 0o700))
	}
	t.Setenv("PATH", bin+":"+path)
	if err := New(Options{Root: t.TempDir()}).Available(); err == nil || !strings.Contains(err.Error(), "no namespaces") {
		t.Errorf("broken: %v", err)
	}
}

func TestCommandsShareAPrivateNetwork(t *testing.T) {
	r := newFixture(t, nil).open(Options{Readable: []string{self(t)}})
	server := r.command(Project, "SANDBOX_TEST_ROLE=serve "+self(t)+" tcp 127.0.0.1:0 &")
	address := firstLine(t, server)
	must(t, server.Wait())
	defer func() { _ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) }()
	dial := "SANDBOX_TEST_ROLE=dial " + self(t) + " "
	r.ok(Project, dial+"tcp "+address)
	r.ok(ReadOnly, dial+"tcp "+address)

	for _, host := range [][2]string{{"tcp", "127.0.0.1:0"}, {"unix", r.home + "/s"}, {"unix", r.root + "/s"}, {"unix", fmt.Sprint("@stet-", os.Getpid())}} {
		listener, err := net.Listen(host[0], host[1])
		must(t, err)
		r.ok(None, dial+host[0]+" "+listener.Addr().String())
		r.refused(Project, dial+host[0]+" "+listener.Addr().String())
		must(t, listener.Close())
	}
	if routes := r.ok(Project, "tail -n +2 /proc/net/route"); routes != "" {
		t.Errorf("there are routes out: %s", routes)
	}
}

func TestOtherProcessesAreOutOfSight(t *testing.T) {
	r := newFixture(t, nil).open(Options{})
	other := exec.Command("cat")
	other.Env = []string{"PLANTED=1"}
	input, err := other.StdinPipe()
	must(t, err)
	must(t, other.Start())
	r.refused(Project, `grep -s "PLANTE[D]" /proc/*/environ`, fmt.Sprintf("test -e /proc/%d", other.Process.Pid), "test -e /dev/fd/3 -o -e /dev/fd/4")
	must(t, input.Close())
	must(t, other.Wait())
}

func escapee(r *fixture) string {
	return "setsid bash -c 'echo up; sleep 600; : " + r.home + "' & wait"
}

func TestKillingTheGroupEndsEverything(t *testing.T) {
	r := newFixture(t, nil).open(Options{})
	cmd := r.command(Project, escapee(r))
	firstLine(t, cmd)
	must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	_ = cmd.Wait()
	eventually(t, "the command's children are gone", func() bool { return !running("sleep 600; : " + r.home) })
	if cmd := r.command(Project, "exit 7"); cmd.Run() == nil || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("the next command ended with %v", cmd.ProcessState)
	}
}

// The kills come at every stage of the sandbox's start. Commands are their starter's to end, here by its process group.
func TestNothingOutlivesStet(t *testing.T) {
	r := newFixture(t, map[string]string{"temp/x": ""})
	r.open(Options{}).Close()
	for i := range 40 {
		stet := exec.Command(self(t), r.root, "mkdir -p /tmp/a/b; chmod 500 /tmp/a; sleep 600; : "+r.home)
		stet.Env = append(os.Environ(), "SANDBOX_TEST_ROLE=stet", "TMPDIR="+r.home+"/temp")
		stet.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		firstLine(t, stet)
		time.Sleep(time.Duration(i*i) * 25 * time.Microsecond)
		must(t, syscall.Kill(-stet.Process.Pid, syscall.SIGKILL))
		_ = stet.Wait()
	}
	eventually(t, "every process is gone", func() bool { return !running(r.home) })
	if got := r.ok(None, "ls -A . ../temp | xargs"); got != ".: main.txt ../temp: x" {
		t.Errorf("left behind: %s", got)
	}
}

func TestAContainerThatDeniesANewProc(t *testing.T) {
	r := newFixture(t, map[string]string{"notes": "SECRET"})
	r.open(Options{}).Close()
	// As in a container, part of /proc is covered by a mount that stet has no right to undo.
	container := exec.Command("bwrap", "--unshare-user", "--uid", "1000", "--dev-bind", "/", "/", "--ro-bind", "/proc/sys", "/proc/sys", "--tmpfs", "/proc/irq",
		self(t), r.root, `grep -q " /proc/irq " /proc/self/mountinfo && ! grep -s "PLANTE[D]" /proc/*/environ && ! grep -s SECRET /proc/*/root/$HOME/notes && echo confined`)
	container.Env = append(os.Environ(), "SANDBOX_TEST_ROLE=stet")
	other := exec.Command("cat")
	other.Env = []string{"PLANTED=1"}
	input, err := other.StdinPipe()
	must(t, err)
	must(t, other.Start())
	if out, err := container.CombinedOutput(); string(out) != "starting\nconfined\n" {
		t.Errorf("%v: %s", err, out)
	}
	must(t, errors.Join(input.Close(), other.Wait()))
}

func TestClosingAwaitsNoReaper(t *testing.T) {
	r := newFixture(t, nil).open(Options{})
	cmd := r.command(Project, escapee(r))
	firstLine(t, cmd)
	must(t, cmd.Process.Signal(syscall.SIGSTOP)) // so, like some containers' init, it reaps nothing
	defer func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait() }()
	go r.Close()
	eventually(t, "the holder has ended", r.holder.ended)
}

func TestAKilledHolderIsReplaced(t *testing.T) {
	r := newFixture(t, nil).open(Options{})
	must(t, syscall.Kill(r.holder.pid, syscall.SIGKILL))
	<-r.holder.done
	r.ok(Project, "true")
	r.Close()
	if _, err := r.Prepare(Spec{Level: Project}, r.root); err == nil {
		t.Error("a closed sandbox prepared a command")
	}
}

func TestGoTestWithAServer(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("needs the go command, and a few seconds")
	}
	newFixture(t, map[string]string{"app/go.mod": "module app\n", "app/a_test.go": `package app
import ("net/http"; "net/http/httptest"; "testing")
func TestA(t *testing.T) { if _, err := http.Get(httptest.NewServer(nil).URL); err != nil { t.Fatal(err) } }`,
	}).open(Options{}).ok(Project, "go test -vet=off")
}

// TestUnprivileged repeats the tests as a user without rights, for whom bubblewrap works in another way.
func TestUnprivileged(t *testing.T) {
	if os.Geteuid() != 0 || runtime.GOOS != "linux" {
		t.Skip("needs root on Linux")
	}
	const nobody = 65534
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chown(dir, nobody, nobody))
	must(t, exec.Command("install", "-m", "755", self(t), dir+"/test").Run())
	cmd := exec.Command(dir+"/test", "-test.short", "-test.v")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/local/bin:/usr/bin:/bin", "HOME=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	} else if _, why, skipped := strings.Cut(string(out), "no sandbox: "); skipped {
		t.Skip(strings.SplitN(why, "\n", 2)[0])
	}
}
