// Package tui is stet's screen. It runs inline, so finished output goes to the terminal's own scrollback; the views
// that need the whole screen use the alternate one, and printing waits meanwhile.
package tui

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"stet/internal/config"
	"stet/internal/config/keymap"
	"stet/internal/files/walk"
	"stet/session"
	"stet/session/command"
	"stet/session/input"
	"stet/tui/editor"
	"stet/tui/markdown"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// Options say how the screen starts.
type Options struct {
	First     input.Input // run at once; may be nil
	Version   string
	Theme     string // auto, dark or light
	Notify    bool
	Keys      keymap.Map
	Vim       bool
	DraftFile string
	Label     string                       // stands first in the status bar
	Intro     string                       // Markdown under the banner
	Suggest   func() (hint, prompt string) // fills the empty editor after each turn; may be nil
}

const completedFiles = 200_000

// Run shows a session until the person quits or ctx ends.
func Run(ctx context.Context, s *session.Session, inbox *Inbox, opts Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	m := newModel(ctx, s, inbox, opts)
	m.banner()
	m.greet()
	if opts.First != nil {
		m.queue.Submit(opts.First, false)
	}
	// A signal quits as the person would, so that the last lines are printed and the frame is cleared.
	showing, hide := context.WithCancel(context.WithoutCancel(ctx))
	defer hide()
	context.AfterFunc(ctx, func() { inbox.apply((*model).quit) })
	program := newProgram(showing, m)
	go inbox.deliver(showing, program.Send)
	go followGitBranch(ctx, s.Project(), inbox)
	_, err := program.Run()
	stop()
	m.queue.Wait() // so that every call has its result
	m.receive()    // and what did not run is in the draft
	return errors.Join(err, m.composer.Close())
}

func newModel(ctx context.Context, s *session.Session, inbox *Inbox, opts Options) *model {
	look, height := firstLook(opts.Theme)
	look.Keys = opts.Keys
	m := &model{
		session: s, commands: screenCommands{s, inbox}, inbox: inbox, opts: opts,
		transcript: &transcript.Transcript{Look: look}, panels: &panels{},
	}
	front := m.commands.frontend()
	front.Handlers["help"] = help(opts.Keys)
	m.queue = command.NewQueue(ctx, s, front)
	m.display = &display{Transcript: m.transcript, panels: m.panels}
	m.composer = &composer{suggest: opts.Suggest, Editor: editor.New(editor.Options{
		Theme: look.Theme, Keys: opts.Keys, Vim: opts.Vim, HistoryFile: historyFile(), DraftFile: opts.DraftFile,
		Commands:     func() []editor.Item { return items(command.Names(s.Project())) },
		FindCommands: func() { s.Project().Skills() },
		Arguments:    func(name string) []editor.Item { return items(command.Arguments(s, name)) },
		Files: func() []string {
			files, _ := walk.List(ctx, s.Project().Root(), walk.Options{Limit: completedFiles}) // some are better than none
			return files
		},
	})}
	m.setSize(look.Width, height)
	m.composer.offerSuggestion()
	return m
}

func items(rows []command.Row) []editor.Item {
	list := make([]editor.Item, len(rows))
	for i, row := range rows {
		list[i] = editor.Item{Name: row.Name, Description: row.Text}
	}
	return list
}

// greet queues what follows the banner: the introduction, and the last turns of a resumed session.
func (m *model) greet() {
	m.inbox.apply(func(m *model) tea.Cmd {
		m.transcript.Print(markdown.Render(m.opts.Intro, m.transcript.Width, m.transcript.Theme)...)
		return nil
	})
	if m.session.Tree().Saved() {
		m.commands.show(command.Resumed{})
	}
}

// framesASecond has a key wait at most 10 ms for its frame. More would only cost CPU, since the renderer ticks on after each frame.
const framesASecond = 100

func newProgram(ctx context.Context, m tea.Model) *tea.Program {
	// The environment alone decides on colours, since asking tmux or terminfo would delay the first frame.
	profile := colorprofile.Env(os.Environ())
	return tea.NewProgram(m, tea.WithOutput(terminalOutput()), tea.WithContext(ctx), tea.WithoutSignalHandler(),
		tea.WithFPS(framesASecond), tea.WithColorProfile(max(profile, colorprofile.ASCII)))
}

// firstLook is how to draw before the terminal has said anything.
func firstLook(setting string) (look transcript.Look, height int) {
	width, height := terminalSize()
	color := os.Getenv("NO_COLOR") == "" && colorprofile.Env(os.Environ()) > colorprofile.ASCII
	return transcript.Look{Width: max(width, minWidth), Theme: theme.New(setting != "light", color)}, height
}

func terminalSize() (columns, rows int) {
	columns, rows, err := term.GetSize(os.Stdout.Fd())
	if err != nil || columns == 0 || rows == 0 {
		return 80, 24
	}
	return columns, rows
}

const minWidth = 20

func historyFile() string { return filepath.Join(config.DataDir(), "history") }

// ForgetPrompts erases prompts from the editor's history.
func ForgetPrompts(prompts []string) error { return editor.Forget(historyFile(), prompts) }
