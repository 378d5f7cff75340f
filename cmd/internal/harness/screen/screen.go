// Package screen runs a program in a terminal emulator, to type at it and read what a person would see.
package screen

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// patience bounds every wait. It is reached only by a failure, however loaded the machine.
const patience = time.Minute

// Options describe the terminal.
type Options struct {
	Width, Height int
	Light         bool
}

// Screen is a terminal with a program in it.
type Screen struct {
	cmd      *exec.Cmd
	pty, tty *os.File
	exited   chan struct{}
	changed  chan struct{}
	cooked   bool // the program left the line settings as it found them

	mu     sync.Mutex
	vt     *vt.Emulator
	output []byte
	bells  int
	modes  map[ansi.Mode]bool
}

// Start runs cmd in a new terminal.
func Start(cmd *exec.Cmd, opts Options) (*Screen, error) {
	s := &Screen{
		cmd: cmd, exited: make(chan struct{}), changed: make(chan struct{}, 1),
		vt: vt.NewEmulator(opts.Width, opts.Height), modes: map[ansi.Mode]bool{},
	}
	ink, paper := color.Color(color.Gray{0xdd}), color.Color(color.RGBA{0x16, 0x18, 0x1d, 0xff})
	if opts.Light {
		ink, paper = color.Gray{0x22}, color.White
	}
	s.vt.SetForegroundColor(ink)
	s.vt.SetBackgroundColor(paper)
	s.vt.SetCallbacks(vt.Callbacks{
		Bell:       func() { s.bells++ },
		EnableMode: func(m ansi.Mode) { s.modes[m] = true }, DisableMode: func(m ansi.Mode) { delete(s.modes, m) },
	})
	var err error
	if s.pty, s.tty, err = pty.Open(); err != nil {
		return nil, err
	}
	before, err := term.GetState(s.tty.Fd())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.tty, s.tty, s.tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	// Like xterm, the emulator does not rewrap its lines when it narrows.
	cmd.Env = append(slices.Clip(cmd.Env), "XTERM_VERSION=vt")
	// Without blocking reads, closing the terminal takes effect at once.
	if err = errors.Join(err, s.Resize(opts.Width, opts.Height), syscall.SetNonblock(int(s.pty.Fd()), true)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, s.pty.Close(), s.tty.Close())
	}
	go s.answer()
	go s.run(before)
	return s, nil
}

// answer passes on the emulator's replies to queries. It blocks unless they are read, so reading outlasts the terminal.
func (s *Screen) answer() {
	_, _ = io.Copy(s.pty, s.vt)
	_, _ = io.Copy(io.Discard, s.vt)
}

func (s *Screen) run(before *term.State) {
	var waiting sync.WaitGroup
	waiting.Go(func() {
		_ = s.cmd.Wait() // Exit gives the outcome
		if pty, err := s.pty.SyscallConn(); err == nil {
			_ = pty.Control(func(fd uintptr) { // it fails after a hang-up, when nothing is left to be usable
				after, err := term.GetState(fd)
				s.cooked = err == nil && *after == *before
			})
		}
		_ = s.tty.Close()
	})
	_, _ = io.Copy(display{s}, s.pty) // it ends with an error when the other side closes
	waiting.Wait()
	if replies, ok := s.vt.InputPipe().(io.Closer); ok {
		_ = replies.Close()
	}
	close(s.exited)
}

type display struct{ *Screen }

func (d display) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	select {
	case d.changed <- struct{}{}:
	default:
	}
	d.output = append(d.output, p...)
	return d.vt.Write(p)
}

// Type sends text and keys, all in one write.
func (s *Screen) Type(input ...string) error {
	_, err := s.pty.WriteString(strings.Join(input, ""))
	return err
}

// Resize changes the terminal's size.
func (s *Screen) Resize(width, height int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.vt.Resize(width, height)
	return pty.Setsize(s.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Look takes a shot of the terminal as it is.
func (s *Screen) Look() Shot {
	s.mu.Lock()
	defer s.mu.Unlock()
	shot := Shot{
		Scrollback: slices.Clone(s.vt.Scrollback().Lines()), Cursor: s.vt.CursorPosition(), Alternate: s.vt.IsAltScreen(),
		Ink: s.vt.ForegroundColor(), Paper: s.vt.BackgroundColor(), Bells: s.bells, Output: s.output,
	}
	for y := range s.vt.Height() {
		row := make(uv.Line, s.vt.Width())
		for x := range row {
			row[x] = *s.vt.CellAt(x, y)
		}
		shot.Rows = append(shot.Rows, row)
	}
	return shot
}

// Until waits for a condition, which may also be about something other than the terminal.
func (s *Screen) Until(condition func(Shot) bool) (Shot, error) {
	deadline := time.After(patience)
	for ended := false; ; {
		shot := s.Look()
		if condition(shot) {
			return shot, nil
		}
		if ended {
			return shot, fmt.Errorf("gave up; the terminal shows:\n%s", shot.All())
		}
		select {
		case <-s.changed:
		case <-time.After(20 * time.Millisecond):
		case <-s.exited:
			ended = true
		case <-deadline:
			ended = true
		}
	}
}

// See waits until all the texts are on the screen together.
func (s *Screen) See(texts ...string) (Shot, error) {
	shot, err := s.Until(func(shot Shot) bool { return shot.Shows(texts...) })
	if err != nil {
		err = fmt.Errorf("waiting for %q: %w", texts, err)
	}
	return shot, err
}

// Signal signals the program.
func (s *Screen) Signal(signal os.Signal) error { return s.cmd.Process.Signal(signal) }

// HangUp closes the terminal under the program, as closing its window does.
func (s *Screen) HangUp() error { return s.pty.Close() }

// Exit waits for the program to end, and gives its exit code.
func (s *Screen) Exit() (int, error) {
	select {
	case <-s.exited:
		return s.cmd.ProcessState.ExitCode(), nil
	case <-time.After(patience):
		return 0, fmt.Errorf("the program has not ended; the terminal shows:\n%s", s.Look().All())
	}
}

// Usable reports whether a program that has ended left the terminal fit for a shell.
func (s *Screen) Usable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cooked && !s.vt.IsAltScreen() && !s.vt.CursorHidden() && !s.modes[ansi.ModeBracketedPaste] && !s.modes[ansi.ModeFocusEvent]
}

// Close ends the program, letting it end its own children first.
func (s *Screen) Close() {
	_ = s.Signal(syscall.SIGTERM) // it may have ended already
	if _, err := s.Exit(); err != nil {
		_ = s.Signal(syscall.SIGKILL)
	}
	_ = s.pty.Close()
}
