package shell

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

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

// keptUnseen is how much of a command's earlier output is shown when it gets the screen.
const keptUnseen = 32 << 10

// Terminal is the pseudo-terminal of one of the person's commands.
type Terminal struct {
	// Wanted gets a value when the command has stopped to wait for the screen.
	Wanted chan struct{}

	process   *Process
	master    *os.File
	leader    *os.File // the socket to it
	modes     term.State
	waiting   atomic.Bool
	suspended chan struct{}

	mu     sync.Mutex
	screen io.Writer // nil unless it is attached
	unseen []byte
}

// StartOn is Start with a terminal of the command's own, as large as the person's.
func (s *Supervisor) StartOn(screen Screen, env []string, build func(env []string) (*exec.Cmd, error)) (*Process, error) {
	return s.start(env, build, func(cmd *exec.Cmd, p *Process) (err error) {
		t := &Terminal{process: p, Wanted: make(chan struct{}, 1), suspended: make(chan struct{}, 1)}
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
	t.modes = t.modesNow()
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
	defer t.waiting.Store(false)
	for {
		var report string
		var number int
		if _, err := fmt.Fscanln(reports, &report, &number); err != nil {
			return 128 + int(syscall.SIGKILL) // nothing else ends the leader first
		}
		switch report {
		case reportWants:
			t.waiting.Store(true)
			notify(t.Wanted)
		case reportSuspended:
			notify(t.suspended)
		case reportExited:
			return number
		}
	}
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Waiting reports whether the command cannot go on without the screen.
func (t *Terminal) Waiting() bool { return t.waiting.Load() }

// ModesChanged finds the commands that have kept the kernel from stopping them.
func (t *Terminal) ModesChanged() bool { return t.modesNow() != t.modes }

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

// Write types keys. They are not recorded, except as the command echoes them.
func (t *Terminal) Write(keys []byte) (int, error) {
	t.process.Output.withDisplay((*display).typing)
	return t.master.Write(keys)
}

// show passes on what the command has printed, or keeps it for when there is a screen.
func (t *Terminal) show(printed []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.screen != nil {
		_, _ = t.screen.Write(printed) // a screen that has gone ends stet
		return
	}
	t.unseen = append(t.unseen, printed...)
	if len(t.unseen) > 2*keptUnseen {
		last := t.unseen[len(t.unseen)-keptUnseen:]
		t.unseen = append(t.unseen[:0], last[bytes.IndexByte(last, '\n')+1:]...)
	}
}

// Attach shows the command on a screen in raw mode, and lets it read what is written to t. That lasts until the
// command ends, the person suspends it or ctx ends. The screen is left as a shell would want it.
func (t *Terminal) Attach(ctx context.Context, screen io.Writer) {
	t.mu.Lock()
	_, _ = screen.Write(t.unseen)
	t.screen, t.unseen = screen, nil
	t.mu.Unlock()
	select {
	case <-t.suspended: // by a signal from elsewhere
	default:
	}
	t.waiting.Store(false)
	_ = t.master.SetWriteDeadline(time.Time{})
	_, _ = io.WriteString(t.leader, "\n")
	select {
	case <-t.process.Exited:
	case <-t.suspended:
		time.Sleep(lingering) // for its last words
	case <-ctx.Done():
	}
	_ = t.master.SetWriteDeadline(time.Now()) // keys that it never read must not hold up their writer
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen = nil
	var tidy strings.Builder
	t.process.Output.withDisplay(func(d *display) { d.tidy(&tidy) })
	_, _ = io.WriteString(screen, tidy.String())
}
