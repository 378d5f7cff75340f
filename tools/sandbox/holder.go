package sandbox

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// A holder is a small process that keeps the namespaces that commands share, and removes the sandbox's temporary
// files however stet ends: it waits for the end of a pipe that only stet and its stages hold.
type holder struct {
	wrappers
	dir     string // the temporary files
	pid     int    // whose namespaces commands enter
	userNS  bool
	ownProc bool // whether a command can have a /proc of its own
	denials denials
	input   *os.File // the pipe's end
	done    chan struct{}
}

// holderScript takes the folder and the command to wait for. Killed commands may write there for a moment longer. The
// last line ends whatever bubblewrap has left waiting, as it does when it is cut off while it starts.
const holderScript = `dir=$1; shift
trap '' HUP INT TERM PIPE
"$@"
exec >/dev/null 2>&1
rm -rf "$dir" || { sleep 1; chmod -R u+rwx "$dir"; rm -rf "$dir"; }
kill -s KILL 0`

// idle tells its process id, and waits for the end of the pipe.
var idle = []string{"/bin/sh", "-c", `echo $$; read -r line`}

func (s *Sandbox) startHolder() (*holder, error) {
	if runtime.GOOS == "darwin" {
		h, err := launch(idleAndLog)
		if err != nil {
			return nil, fmt.Errorf("sandbox-exec does not work here (%w); it cannot be used from inside another sandbox", err)
		}
		return h, nil
	}
	w, err := s.wrappers()
	if err != nil {
		return nil, err
	}
	// Root keeps its right to other users' files only outside a user namespace, but in a container it may need one.
	if os.Geteuid() == 0 {
		if h, err := startBubblewrap(w, false); err == nil {
			return h, nil
		}
	}
	h, err := startBubblewrap(w, true)
	if err != nil {
		return nil, fmt.Errorf("bubblewrap does not work here (%w): allow user namespaces, on Ubuntu with the "+
			"bwrap-userns-restrict profile of AppArmor, in a container through its security options", err)
	}
	return h, nil
}

func startBubblewrap(w wrappers, userNS bool) (*holder, error) {
	args := []string{w.bwrap, "--unshare-net", "--dev-bind", "/", "/"}
	if userNS {
		// Only the namespace's root keeps its rights across exec, and helpers need them.
		args = append(args, "--unshare-user", "--uid", "0", "--gid", "0")
	}
	h, err := launch(append(args, idle...))
	if err != nil {
		return nil, err
	}
	h.wrappers = w
	h.userNS, h.ownProc = userNS, true
	if !procIsMasked() || h.try() == nil {
		return h, nil
	}
	h.ownProc = false
	if err := h.try(); err != nil {
		h.stop()
		return nil, err
	}
	return h, nil
}

// procIsMasked reports whether parts of /proc are covered, as in most containers. The kernel may then refuse a new one.
func procIsMasked() bool {
	table, err := os.ReadFile("/proc/self/mountinfo")
	return err != nil || bytes.Count(table, []byte(" /proc/")) > bytes.Count(table, []byte(" /proc/sys/fs/binfmt_misc "))
}

func (h *holder) try() error {
	cmd, _ := h.bubblewrapCommand(view{{path: "/", access: reading}}, nil, []string{"true"}, os.Environ())
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, plain.Line(string(out), 200))
	}
	return nil
}

// launch starts a holder around a command that ends in idle.
func launch(command []string) (*holder, error) {
	// The folder is made once the holder runs, so that it is never left behind.
	h := &holder{dir: realpath.Of(os.TempDir()) + "/stet-sandbox-" + rand.Text(), done: make(chan struct{})}
	var stderr bytes.Buffer
	cmd := exec.Command("/bin/sh", append([]string{"-c", holderScript, "stet-sandbox", h.dir}, command...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}, &stderr
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 10*time.Millisecond
	theirs, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdin = theirs
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	_ = theirs.Close()
	if err != nil {
		_ = input.Close()
		return nil, err
	}
	h.input = input
	_, err = fmt.Fscanln(output, &h.pid)
	if runtime.GOOS == "darwin" {
		go h.denials.read(output)
	}
	go func() {
		_ = cmd.Wait()
		close(h.done)
	}()
	if err != nil {
		h.stop()
		return nil, errors.New(plain.Line(stderr.String(), 200))
	}
	if err := os.Mkdir(h.dir, 0o700); err != nil {
		h.stop()
		return nil, err
	}
	return h, nil
}

// enterArguments make nsenter join the sandbox's network.
func (h *holder) enterArguments() []string {
	args := []string{"--target", strconv.Itoa(h.pid), "--net"}
	if h.userNS {
		args = append(args, "--user", "--preserve-credentials")
	}
	return args
}

// command runs bubblewrap inside the holder's namespaces. The command gets a process
// table of its own, whose first process stays in the caller's process group and takes all the others with it.
func (h *holder) command(enter, args, env []string) *exec.Cmd {
	own := []string{h.bwrap, "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"}
	if os.Geteuid() == 0 {
		// Enough to work on other users' files and to serve on port 80, and not enough to undo a mount.
		own = append(own, strings.Fields("--cap-add CAP_DAC_OVERRIDE --cap-add CAP_FOWNER --cap-add CAP_CHOWN --cap-add CAP_NET_BIND_SERVICE")...)
	} else {
		own = append(own, "--unshare-user", "--uid", strconv.Itoa(os.Geteuid()), "--gid", strconv.Itoa(os.Getegid()))
	}
	// Otherwise nsenter loads a locale, which takes as long as several mounts.
	own = append(own, "--unsetenv", "LC_ALL")
	for _, setting := range env {
		if locale, ok := strings.CutPrefix(setting, "LC_ALL="); ok {
			own = append(own, "--setenv", "LC_ALL", locale)
		}
	}
	cmd := exec.Command(h.nsenter, slices.Concat(enter, own, args)...)
	cmd.Env = slices.Concat(env, []string{"LC_ALL=C"})
	return cmd
}

func (h *holder) ended() bool {
	select {
	case <-h.done:
		return true
	default:
		return false
	}
}

func (h *holder) stop() {
	_ = h.input.Close()
	<-h.done
}
