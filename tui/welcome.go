package tui

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/tui/dialog"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// standalone is a small program that only asks questions, for before there is a session.
type standalone struct {
	look     transcript.Look
	question *dialog.Dialog
	left     bool // by Ctrl+C or Ctrl+D
}

func (a *standalone) Init() tea.Cmd { return tea.RequestBackgroundColor }

func (a *standalone) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.look.Width = max(msg.Width, minWidth)
	case tea.BackgroundColorMsg:
		a.look.Theme = theme.New(msg.IsDark(), a.look.Theme.Color)
	case tea.KeyPressMsg, tea.PasteMsg:
		msg = latinShortcut(msg)
		if asked := a.question; asked != nil {
			key, _ := msg.(tea.KeyPressMsg)
			a.left = key.String() == "ctrl+c" || key.String() == "ctrl+d"
			cmd, done := asked.Update(msg)
			switch {
			case cmd != nil && !a.left:
				a.question = nil // until the attempt is over
				return a, cmd
			case done && a.question == asked || a.left:
				a.question = nil
				return a, tea.Quit
			}
		} else if key, _ := msg.(tea.KeyPressMsg); key.String() == "ctrl+c" {
			a.left = true
			return a, tea.Quit
		}
	case attempted:
		msg()
		if a.question == nil {
			return a, tea.Quit
		}
	}
	return a, nil
}

// attempted handles the outcome of an answer. It may ask another question.
type attempted func()

// attempt tries an answer off the screen's goroutine, since that stores a key or asks a server.
func attempt(try func() (string, error), then func(model string, err error)) tea.Cmd {
	return func() tea.Msg {
		model, err := try()
		return attempted(func() { then(model, err) })
	}
}

func (a *standalone) View() (view tea.View) {
	if a.question != nil {
		var lines []string
		// Nothing here can be paged, so a long question scrolls instead of being cut.
		lines, view.Cursor = a.question.View(a.look.Width, 1<<20, a.look.Theme)
		view.SetContent(strings.Join(lines, "\n"))
	}
	return view
}

func (a *standalone) ask(title, body string, choices ...dialog.Choice) {
	a.question = &dialog.Dialog{Title: title, Choices: choices, Body: func(width int) []string { return theme.Wrap(plain.Visible(body), width) }}
}

func (a *standalone) run(ctx context.Context) error {
	a.look, _ = firstLook("auto")
	_, err := newProgram(ctx, a).Run()
	return err
}

// Setup is what the first screen can do. Each function gives the model to start with.
type Setup struct {
	Providers []string // that take a key
	UseKey    func(provider, key string) (string, error)
	UseServer func(address string) (string, error)
}

func (a *standalone) askKey(providers []string, use func(provider, key string) (string, error), then func(string, error)) {
	var choices []dialog.Choice
	for i, provider := range providers {
		choices = append(choices, dialog.Choice{
			Key: strconv.Itoa(i + 1), Label: provider, Ask: &dialog.Field{Prompt: provider + " key:", Secret: true},
			Do: func(key string) tea.Cmd {
				return attempt(func() (string, error) { return use(provider, key) }, then)
			},
		})
	}
	a.ask("Enter an API key", "It is stored where only you can read it, and sent only to its provider.", choices...)
}

// AskKey takes a key for one of the providers.
func AskKey(ctx context.Context, providers []string, use func(provider, key string) (string, error)) error {
	var a standalone
	outcome := errors.New("no key was entered")
	a.askKey(providers, use, func(_ string, err error) { outcome = err })
	err := a.run(ctx)
	return cmp.Or(err, outcome)
}

// Welcome lets a person without a key choose how to start. It gives a model, or demo, or neither if they leave.
func Welcome(ctx context.Context, setup Setup) (model string, demo bool, err error) {
	var a standalone
	var start func(problem string)
	finish := func(ref string, err error) {
		if err != nil {
			start("That did not work: " + err.Error())
		} else {
			model = ref
		}
	}
	askKey := func() {
		a.askKey(setup.Providers, setup.UseKey, finish)
		a.question.Cancel = func() tea.Cmd { start(""); return nil }
	}
	start = func(problem string) {
		a.ask("Welcome to stet. Which model should it use?", cmp.Or(problem, "No key, such as ANTHROPIC_API_KEY, is in the environment."),
			dialog.Choice{Key: "k", Label: "A hosted model: enter an API key", Do: func(string) tea.Cmd { askKey(); return nil }},
			dialog.Choice{Key: "l", Label: "A local server, such as llama.cpp or Ollama", Ask: &dialog.Field{Prompt: "Address (empty tries the usual ports):"},
				Do: func(address string) tea.Cmd {
					return attempt(func() (string, error) { return setup.UseServer(address) }, finish)
				}},
			dialog.Choice{Key: "d", Label: "The demo: real tools on a simulated model, in a scratch folder", Do: func(string) tea.Cmd { demo = true; return nil }})
	}
	start("")
	err = a.run(ctx)
	return model, demo, err
}
