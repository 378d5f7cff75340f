package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Screen is the person's own terminal.
type Screen interface {
	Size() (columns, rows int)
	// Lend attaches the screen to a command's terminal, and returns once that is over or ctx has ended.
	Lend(ctx context.Context, command string, t *Terminal)
}

// Terminal is the pseudo-terminal of one of the person's commands.
type Terminal struct {
	process   *Process
	master    *os.File
	leader    *os.File // the socket to it
	modes     term.State
	name      string // of the command's side
	stopped   atomic.Bool
	probing   sync.Mutex
	suspended chan struct{}

	mu     sync.Mutex
	screen io.Writer // nil unless it is attached
	unseen []byte
}

// StartOn is Start with a terminal of the command's own, as large as the person's.
func (s *Supervisor) StartOn(screen Screen, env []string, build func(env []string) (*exec.Cmd, error)) (*Process, error) {
	return s.start(env, build, func(cmd *exec.Cmd, p *Process) (err error) {
		t := &Terminal{process: p, suspended: make(chan struct{}, 1)}
		if err := t.start(cmd, screen); err != nil {
			t.close()
			return err
		}
		p.Terminal = t
		return nil
	})
}

func (t *Terminal) start(cmd *exec.Cmd, screen Screen) error {
	master, slave, err := pty.Open()
	if err != nil {
		return fmt.Errorf("no terminal is to be had: %w", err)
	}
	defer func() { _, _ = master.Close(), slave.Close() }()
	if t.master, err = interruptible(master); err != nil {
		return err
	}
	theirs, err := t.connect()
	if err != nil {
		return err
	}
	t.process.Output.shown = &display{}
	t.Resize(screen.Size())
	t.modes, t.name = t.modesNow(), slave.Name()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.Env, cmd.SysProcAttr = append(cmd.Env, "GPG_TTY="+slave.Name()), &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err = underLeader(cmd, theirs); err == nil {
		err = cmd.Start()
	}
	_ = theirs.Close()
	if err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	reports := bufio.NewReader(t.leader)
	if _, err := fmt.Fscanf(reports, reportStarted+" %d\n", &t.process.pid); err != nil {
		return errors.New("the process that holds its terminal ended at once")
	}
	t.process.pipe, t.process.wait = t.master, func() int { return t.hear(reports) }
	return nil
}

// connect makes the socket to the leader, and gives the leader's end.
func (t *Terminal) connect() (*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	t.leader = os.NewFile(uintptr(ends[0]), "leader")
	return os.NewFile(uintptr(ends[1]), "leader"), nil
}

// interruptible opens a file anew, so that closing it or a deadline ends a read or a write.
func interruptible(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = syscall.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), file.Name()), err
}

func (t *Terminal) close() { _, _ = t.master.Close(), t.leader.Close() }

// hear takes in the leader's reports until the command has ended, and gives its exit code.
func (t *Terminal) hear(reports io.Reader) int {
	defer t.stopped.Store(false)
	for {
		var report string
		var number int
		if _, err := fmt.Fscanln(reports, &report, &number); err != nil {
			return 128 + int(syscall.SIGKILL) // nothing else ends the leader first
		}
		switch report {
		case reportWants:
			t.stopped.Store(true)
		case reportSuspended:
			t.stopped.Store(true)
			select {
			case t.suspended <- struct{}{}:
			default:
			}
		case reportExited:
			return number
		}
	}
}

// Waiting reports whether the command needs the screen: it has changed the terminal's modes, is reading from it, or is stopped.
func (t *Terminal) Waiting() bool {
	return !closed(t.process.Exited) && (t.stopped.Load() || t.modesNow() != t.modes || t.beingRead())
}

// beingRead relies on Linux letting one reader in at a time. Another is turned away, even one that asks for no bytes.
func (t *Terminal) beingRead() (read bool) {
	if !startsForward {
		return false
	}
	t.probing.Lock()
	defer t.probing.Unlock()
	t.control(func(uintptr) { // so that the name cannot be another terminal's by now
		// Kept open, it would hide the end of the output.
		if fd, err := unix.Open(t.name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err == nil {
			_, err = unix.Read(fd, nil)
			read = errors.Is(err, unix.EAGAIN)
			_ = unix.Close(fd)
		}
	})
	return read
}

// resume has a stopped command go on, in its terminal's foreground.
func (t *Terminal) resume() {
	t.stopped.Store(false)
	_, _ = io.WriteString(t.leader, "\n") // fails only once the command has ended
}

func (t *Terminal) modesNow() term.State {
	modes := t.modes
	t.control(func(fd uintptr) {
		if now, err := term.GetState(fd); err == nil {
			modes = *now
		}
	})
	return modes
}

// Resize tells the command of a new size.
func (t *Terminal) Resize(columns, rows int) {
	t.process.Output.withDisplay(func(d *display) { d.columns, d.rows = max(columns, 1), max(rows, 1) })
	t.control(func(fd uintptr) {
		_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(columns), Row: uint16(rows)})
	})
}

// control does nothing once the terminal is closed.
func (t *Terminal) control(do func(fd uintptr)) {
	if raw, err := t.master.SyscallConn(); err == nil {
		_ = raw.Control(do)
	}
}
