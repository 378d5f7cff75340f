//go:build linux && (amd64 || arm64)

package watch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
)

// The test binary doubles as the watched program, for calls that no shell makes.
func TestMain(m *testing.M) {
	switch os.Getenv("WATCHED") {
	case "":
		os.Exit(m.Run())
	case "sockets":
		server, _ := net.Listen("tcp", "127.0.0.1:0")
		fmt.Print(server.Addr())
		_, _ = net.Dial("tcp", server.Addr().String())
		_, _ = net.Listen("unix", "sock")
	case "uring":
		_, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, 0, 0)
		fmt.Print(errno)
	case "signalled":
		signal.Notify(make(chan os.Signal, 1), unix.SIGUSR1)
		fmt.Print(unix.Mkdir("made", 0o700))
	case "opens":
		n, _ := strconv.Atoi(os.Args[1])
		flags, _ := strconv.Atoi(os.Args[2])
		for range n {
			fd, _ := unix.Open(os.Args[3], flags, 0o600)
			_ = unix.Close(fd)
		}
	}
}

func self(role string, args ...string) *exec.Cmd {
	program, _ := os.Executable()
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "WATCHED="+role)
	return cmd
}

func shell(script string) *exec.Cmd { return exec.Command("bash", "-c", script) }

// run returns what cmd printed, once all of its processes are gone.
func run(t testing.TB, dir string, cmd *exec.Cmd, opts Options) string {
	t.Helper()
	var out strings.Builder
	ended := make(chan struct{})
	cmd.Dir, cmd.Stdout, cmd.Stderr, opts.Ended = dir, &out, &out, func() { close(ended) }
	if err := Start(cmd, opts); errors.Is(err, ErrUnavailable) || errors.Is(err, unix.ENOEXEC) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	<-ended
	return out.String()
}

var opNames = strings.Fields("- read write truncate rename unlink rmdir mkdir mknod link symlink chmod connect bind listen")

// trace lists the calls on addresses and on paths in dir.
func trace(t *testing.T, dir string, cmd *exec.Cmd, opts Options) (calls []string, printed string) {
	t.Helper()
	opts.Handle = func(_ context.Context, e *Event) Reply {
		if e.Addr.IsValid() {
			calls = append(calls, opNames[e.Op]+" "+e.Addr.String())
		} else if strings.HasPrefix(e.Path, dir+"/") {
			calls = append(calls, strings.Join(strings.Fields(strings.ReplaceAll(opNames[e.Op]+" "+e.From+" "+e.Path, dir+"/", "")), " "))
		}
		return Reply{}
	}
	printed = run(t, dir, cmd, opts)
	return slices.Compact(calls), printed
}

func TestCallsAndTheirPaths(t *testing.T) {
	long := strings.Repeat("n", 200)
	for script, want := range map[string]string{
		`echo >new; cat file`:                            "write new",
		`cd sub && echo >>../file`:                       "write file",
		`echo >to-file; echo >to-sub/x`:                  "write file, write sub/x",
		`echo >dangling`:                                 "write sub/absent",
		`echo >to-deep/../y`:                             "write sub/y",
		`echo >absolute/z`:                               "write sub/z",
		`echo >loop`:                                     "",
		`exec 3<file; echo >/dev/fd/3`:                   "write file",
		`echo >/proc/self/cwd/new`:                       "write new",
		`rm to-file`:                                     "unlink to-file",
		`rm -r sub`:                                      "rmdir sub/deep, rmdir sub",
		`mv -T to-file to-sub/moved`:                     "rename to-file sub/moved",
		`mkdir to-sub/d/; mkfifo pipe`:                   "mkdir sub/d, mknod pipe",
		`ln -T file hard; ln -sT file soft`:              "link file hard, symlink soft",
		`chmod 600 to-file`:                              "chmod file",
		`(setsid sh -c 'sleep .1; echo >late' >&- &)`:    "write late",
		"mkdir " + long + "; echo >" + long + "/" + long: "mkdir " + long + ", write " + long + "/" + long,
	} {
		dir := realpath.Of(t.TempDir())
		prepare := shell(`mkdir -p sub/deep; echo >file; ln -s file to-file; ln -s sub to-sub; ln -s sub/deep to-deep
			ln -s sub/absent dangling; ln -s "$PWD/sub" absolute; ln -s loop loop`)
		prepare.Dir = dir
		if err := prepare.Run(); err != nil {
			t.Fatal(err)
		}
		if calls, printed := trace(t, dir, shell(script), Options{}); strings.Join(calls, ", ") != want {
			t.Errorf("%s: %q, want %s\n%s", script, calls, want, printed)
		}
	}
}

func TestReadsInAnotherView(t *testing.T) {
	if exec.Command("bwrap", "--bind", "/", "/", "true").Run() != nil {
		t.Skip("bubblewrap does not work here")
	}
	dir := realpath.Of(t.TempDir())
	cmd := exec.Command("bwrap", "--die-with-parent", "--unshare-pid", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", dir,
		"--symlink", dir+"/target", dir+"/link", "--chdir", dir, "sh", "-c", "sleep .1; echo hi >link; cat link")
	calls, printed := trace(t, dir, cmd, Options{Reads: true, Wrappers: []string{cmd.Path}})
	if !slices.Equal(calls, []string{"write target", "read target"}) || printed != "hi\n" {
		t.Errorf("%q, printed %q", calls, printed)
	}
	// The command itself may enter another view.
	calls, _ = trace(t, dir, exec.Command("sh", append([]string{"-c", `: >/dev/null; "$@"`, "sh"}, cmd.Args...)...), Options{})
	if !slices.Contains(calls, "write target") {
		t.Errorf("from within the command: %q", calls)
	}
}

func TestSockets(t *testing.T) {
	calls, address := trace(t, realpath.Of(t.TempDir()), self("sockets"), Options{})
	for _, want := range []string{"bind 127.0.0.1:0", "listen " + address, "connect " + address, "bind sock"} {
		if !slices.Contains(calls, want) {
			t.Errorf("no %s in %q", want, calls)
		}
	}
}

func pipeOf(text string) *os.File {
	read, write, _ := os.Pipe()
	_, _ = write.WriteString(text)
	_ = write.Close()
	return read
}

func TestReplies(t *testing.T) {
	handle := func(_ context.Context, e *Event) Reply {
		switch {
		case filepath.Base(e.Path) == "refused":
			return Fail(unix.EROFS)
		case filepath.Base(e.Path) == "supplied":
			return Supply(pipeOf("given"))
		}
		return Reply{}
	}
	for cmd, want := range map[*exec.Cmd]string{
		shell("LC_ALL=C mkdir refused"): "Read-only file system",
		shell("cat supplied"):           "given",
		self("uring"):                   "function not implemented",
	} {
		if got := run(t, t.TempDir(), cmd, Options{Handle: handle, Reads: true}); !strings.Contains(got, want) {
			t.Errorf("printed %q, want %q", got, want)
		}
	}
}

func TestADetachedCallHoldsUpNoOther(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	printed := run(t, t.TempDir(), shell("mkdir a & mkdir b; wait; ls"), Options{Handle: func(_ context.Context, e *Event) Reply {
		if e.Op == Mkdir {
			e.Detach()
			both.Done()
			both.Wait()
		}
		return Reply{}
	}})
	if printed != "a\nb\n" {
		t.Errorf("printed %q", printed)
	}
}

func TestOnlyAFatalSignalEndsAWait(t *testing.T) {
	for sig, want := range map[syscall.Signal]string{unix.SIGUSR1: "<nil>", unix.SIGKILL: ""} {
		cmd, calls := self("signalled"), 0
		printed := run(t, t.TempDir(), cmd, Options{Handle: func(ctx context.Context, e *Event) Reply {
			if e.Op != Mkdir {
				return Reply{}
			}
			e.Detach()
			calls++
			_ = unix.Tgkill(caller(e.Thread).field("status", "Tgid", 10), e.Thread, sig)
			if sig == unix.SIGKILL {
				<-ctx.Done()
			}
			if e.Waiting() != (sig != unix.SIGKILL) {
				t.Errorf("after %v, Waiting is %v", sig, e.Waiting())
			}
			return Reply{}
		}})
		if printed != want || calls != 1 {
			t.Errorf("%v: printed %q after %d calls", sig, printed, calls)
		}
	}
}

func TestACallIsKnownToHaveReturned(t *testing.T) {
	for _, next := range []string{"read -t 60 <&3", "while ((SECONDS < 60)); do :; done"} {
		read, write, _ := os.Pipe()
		cmd := shell(": >file; " + next)
		cmd.ExtraFiles = []*os.File{read}
		run(t, t.TempDir(), cmd, Options{Handle: func(_ context.Context, e *Event) Reply {
			if filepath.Base(e.Path) != "file" {
				return Reply{}
			}
			returned, pid := e.Returned(), e.Thread
			if returned() {
				t.Errorf("before %s: it has returned before it was made", next)
			}
			go func() {
				for !returned() {
					time.Sleep(time.Millisecond)
				}
				_ = unix.Kill(pid, unix.SIGKILL)
			}()
			return Reply{}
		}})
		if cmd.ProcessState.Exited() {
			t.Errorf("before %s: its return was not noticed", next)
		}
		_, _ = read.Close(), write.Close()
	}
}

func TestTheFilterStaysOffOtherCommands(t *testing.T) {
	status := func() string {
		out, _ := shell("grep -E 'NoNewPrivs|Seccomp' /proc/self/status /proc/$PPID/status -h").Output()
		return string(out)
	}
	before := status()
	for range 20 {
		trace(t, t.TempDir(), shell(":"), Options{})
		if after := status(); after != before {
			t.Fatalf("%s\nwas\n%s", after, before)
		}
	}
}

func Test32BitProgram(t *testing.T) {
	dir := realpath.Of(t.TempDir())
	const source = `package main
import "syscall"
func main() {
	syscall.Mkdir("d", 0o700); syscall.Creat("d/f", 0o600); syscall.Truncate("d/f", 1); syscall.Rename("d/f", "g"); syscall.Unlink("g")
	fd, _ := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
}`
	if err := os.WriteFile(dir+"/main.go", []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-o", "program", "main.go")
	build.Dir, build.Env = dir, append(os.Environ(), "GOARCH="+map[string]string{"amd64": "386", "arm64": "arm"}[runtime.GOARCH])
	if out, err := build.CombinedOutput(); err != nil {
		t.Skipf("%v: %s", err, out)
	}
	calls, _ := trace(t, dir, exec.Command(dir+"/program"), Options{})
	if got := strings.Join(calls, ", "); got != "mkdir d, write d/f, truncate d/f, rename d/f g, unlink g, bind 127.0.0.1:0" {
		t.Error(got)
	}
}

func BenchmarkOpen(b *testing.B) {
	opens := func(b *testing.B) *exec.Cmd {
		return self("opens", strconv.Itoa(b.N), strconv.Itoa(unix.O_RDWR|unix.O_CREAT), b.TempDir()+"/file")
	}
	b.Run("unwatched", func(b *testing.B) { _ = opens(b).Run() })
	b.Run("watched", func(b *testing.B) {
		run(b, "/", opens(b), Options{Handle: func(context.Context, *Event) Reply { return Reply{} }})
	})
}
