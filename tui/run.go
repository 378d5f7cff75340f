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
	"stet/internal/files/walk"
	"stet/internal/llm"
	"stet/session"
	"stet/tui/editor"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// Options say how the screen starts.
type Options struct {
	Prompt  session.Prompt // sent at once, if it has text
	Version string
	Label   string                       // stands first in the status bar
	Intro   string                       // Markdown under the banner
	Suggest func() (hint, prompt string) // fills the empty editor after each turn; may be nil
	Models  func(provider string) []llm.Model
}

const completedFiles = 200_000

// Run shows a session until the person quits or ctx ends.
func Run(ctx context.Context, s *session.Session, inbox *Inbox, opts Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	look, height := firstLook(s.Config.Theme)
	m := &model{s: s, inbox: inbox, opts: opts, ctx: ctx, height: height, transcript: &transcript.Transcript{Look: look}}
	m.editor = editor.New(editor.Options{
		Theme: look.Theme, Commands: m.completions, Arguments: m.arguments,
		HistoryFile: historyFile(), DraftFile: filepath.Join(s.Store.Dir, "drafts", "draft"),
		Files: func() []string {
			files, _ := walk.List(ctx, s.Root, walk.Options{Limit: completedFiles}) // some are better than none
			return files
		},
	})
	m.setSize(look.Width, height)
	m.banner()
	inbox.post(m.greeting())
	m.suggest()
	// A signal quits as the person would, so that the last lines are printed and the frame is cleared.
	showing, hide := context.WithCancel(context.WithoutCancel(ctx))
	defer hide()
	context.AfterFunc(ctx, func() { inbox.post(finished(func() tea.Cmd { return m.quit("") })) })
	program := newProgram(showing, m)
	go inbox.deliver(showing, program.Send)
	_, err := program.Run()
	stop()
	m.working.Wait() // so that every call has its result
	m.reclaim()
	return errors.Join(err, m.editor.Close())
}

// framesASecond echoes a key within 16 ms. More would only cost CPU, since the renderer ticks on after each frame.
const framesASecond = 70

func newProgram(ctx context.Context, m tea.Model) *tea.Program {
	// The environment alone decides on colours, since asking tmux or terminfo would delay the first frame.
	profile := colorprofile.Env(os.Environ())
	return tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(framesASecond), tea.WithColorProfile(max(profile, colorprofile.ASCII)))
}

// firstLook is how to draw before the terminal has said anything.
func firstLook(setting string) (look transcript.Look, height int) {
	width, height, err := term.GetSize(os.Stdout.Fd())
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	color := os.Getenv("NO_COLOR") == "" && colorprofile.Env(os.Environ()) > colorprofile.ASCII
	return transcript.Look{Width: max(width, minWidth), Theme: theme.New(setting != "light", color)}, height
}

const minWidth = 20

func historyFile() string { return filepath.Join(config.DataDir(), "history") }

// ForgetPrompts erases prompts from the editor's history.
func ForgetPrompts(prompts []string) error { return editor.Forget(historyFile(), prompts) }
