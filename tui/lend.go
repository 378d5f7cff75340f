package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	ossignal "os/signal"
	"sync"
	"syscall"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/term"

	"stet/internal/text/plain"
	"stet/tools/shell"
	"stet/tui/theme"
)

// lender hands the screen to one of the person's commands. A turn goes on meanwhile, and its events wait in the inbox.
type lender struct{ inbox *Inbox }

func (lender) Size() (columns, rows int) { return terminalSize() }

func (l lender) Lend(ctx context.Context, command string, t *shell.Terminal) {
	returned := make(chan struct{})
	l.inbox.apply(func(m *model) tea.Cmd {
		const hint = " has the terminal · Ctrl+Z backgrounds it"
		width := m.transcript.Width
		heading := theme.Truncate("! "+plain.Line(command, width), max(width-theme.Width(hint), 10)) + hint
		heading = m.transcript.Theme.Dim(theme.Truncate(heading, width))
		m.panels.lent, m.panels.deferred = true, true
		return tea.Exec(&loan{ctx: ctx, terminal: t, heading: heading}, func(err error) tea.Msg {
			l.inbox.apply(func(m *model) tea.Cmd {
				m.panels.lent = false
				if err != nil {
					m.display.problem("The command cannot have the terminal: " + err.Error())
				}
				return nil
			})
			close(returned)
			return nil
		})
	})
	select {
	case <-returned:
	case <-ctx.Done():
	}
}

// loan is a tea.ExecCommand, which runs while Bubble Tea has let go of the terminal.
type loan struct {
	ctx      context.Context
	terminal *shell.Terminal
	heading  string
	keys     io.Reader
}

func (l *loan) SetStdin(keys io.Reader) { l.keys = keys }
func (*loan) SetStdout(io.Writer)       {} // it uses the plain one, without what tmux needs of frames
func (*loan) SetStderr(io.Writer)       {}

// Run passes every key on as it is, so Ctrl+C reaches the command and not stet.
func (l *loan) Run() (err error) {
	file, ok := l.keys.(term.File)
	if !ok {
		return errors.New("stet's input is no terminal")
	}
	modes, err := term.MakeRaw(file.Fd())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, term.Restore(file.Fd(), modes)) }()
	keys, err := uv.NewCancelReader(l.keys)
	if err != nil {
		return err
	}
	resized := make(chan os.Signal, 1)
	resized <- syscall.SIGWINCH // it may have been since the command began
	ossignal.Notify(resized, syscall.SIGWINCH)
	l.terminal.TakeKeys()
	var passing sync.WaitGroup
	passing.Go(func() { _, _ = io.Copy(l.terminal, keys) })
	passing.Go(func() {
		for range resized {
			l.terminal.Resize(terminalSize())
		}
	})
	fmt.Fprint(os.Stdout, "\r\n", l.heading, "\r\n")
	l.terminal.Attach(l.ctx, os.Stdout)
	ossignal.Stop(resized)
	close(resized)
	keys.Cancel()
	passing.Wait()
	return keys.Close()
}
