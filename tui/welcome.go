package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/internal/text/plain"
	"stet/tui/dialog"
	"stet/tui/picker"
	"stet/tui/theme"
)

// keyChoices is how many providers are offered by number. The others are in a list that can be searched.
const keyChoices = 6

// setup asks how to reach a model, on the first screen and in `stet login`.
type setup struct {
	standalone
	ctx      context.Context
	cfg      *config.Config
	keyed    []llm.Model         // the default one of each provider that takes a key
	mainMenu func(problem error) // nil where one provider was named, so that its outcome ends the program

	ready   connect.Ready
	problem error
}

// Welcome lets a person without a model choose how to start. It gives a model, or demo, or neither if they leave.
func Welcome(ctx context.Context, cfg *config.Config) (model string, demo bool, err error) {
	s, cancel := newSetup(ctx, cfg)
	defer cancel()
	s.offer("Welcome to stet. Which model should it use?", "No key or sign-in was found. You can add others later with `stet login`.",
		dialog.Choice{Key: "d", Label: "Try the demo", Detail: "A simulated model in a scratch folder", Do: func(string) tea.Cmd { demo = true; return nil }})
	err = s.run(ctx)
	if s.ready.Note != "" {
		fmt.Println(plain.Visible(s.ready.Note) + "\n")
	}
	return s.ready.Model, demo, err
}

// Login sets up a provider, which the person chooses if none is named.
func Login(ctx context.Context, cfg *config.Config, provider string, inBrowser bool) (connect.Ready, error) {
	s, cancel := newSetup(ctx, cfg)
	defer cancel()
	switch {
	case provider == "":
		s.offer("How should stet reach a model?", "What you have set up before stays.")
	case inBrowser:
		s.first = s.signIn(provider)
	default:
		s.askKey(provider, s.clear)
	}
	if err := s.run(ctx); err != nil || s.ready.Note != "" {
		return s.ready, err
	}
	return s.ready, cmp.Or(s.problem, errors.New("nothing was set up"))
}

func newSetup(ctx context.Context, cfg *config.Config) (*setup, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	return &setup{ctx: ctx, cfg: cfg, keyed: connect.Keyed(cfg)}, cancel
}

func (s *setup) offer(title, body string, more ...dialog.Choice) {
	opens := func(next func()) func(string) tea.Cmd {
		return func(string) tea.Cmd { next(); return nil }
	}
	s.mainMenu = func(problem error) {
		s.ask(title, body, slices.Concat([]dialog.Choice{
			{Key: "c", Label: "Continue with ChatGPT", Detail: "Use your Plus or Pro plan", Do: func(string) tea.Cmd { return s.signIn(config.ChatGPT) }},
			{Key: "o", Label: "Sign in with OpenRouter", Detail: "Claude, GPT, Gemini and more, paid by use", Do: func(string) tea.Cmd { return s.signIn(config.OpenRouter) }},
			{Key: "k", Label: "Enter an API key", Detail: fmt.Sprintf("Anthropic, OpenAI, DeepSeek and %d others", len(s.keyed)-3), Do: opens(s.askProvider)},
			{Key: "a", Label: "Use a cloud account", Detail: "Amazon Bedrock, Google Vertex AI or Azure", Do: opens(s.askCloud)},
			{Key: "l", Label: "Use a local server", Detail: "llama.cpp, Ollama or LM Studio", Do: opens(s.askServer)},
		}, more)...)
		s.question.Escape, s.question.Calm = "leaves", true
		s.showProblem(problem)
	}
	s.mainMenu(nil)
}

// showProblem adds to the question why the last answer was of no use.
func (s *setup) showProblem(problem error) {
	if body := s.question.Body; problem != nil {
		text := "That did not work: " + plain.Visible(problem.Error())
		s.question.Body = func(width int) []string {
			return slices.Concat(body(width), []string{""}, theme.Wrap(s.look.Theme.Bad(text), width))
		}
	}
}

// askNext asks a question from which Esc goes back.
func (s *setup) askNext(back func(), title, body string, choices ...dialog.Choice) {
	s.ask(title, body, choices...)
	s.question.Cancel, s.question.Escape = func() tea.Cmd { back(); return nil }, "goes back"
	s.question.Calm = true
}

// back returns to the start, or ends the program if it had no menu.
func (s *setup) back() { s.finish(connect.Ready{}, nil) }

func (s *setup) finish(ready connect.Ready, problem error) {
	s.clear()
	if s.problem = problem; problem == nil {
		s.ready = ready
	}
	if s.ready.Note == "" && s.mainMenu != nil {
		s.mainMenu(problem)
	}
}

func (s *setup) try(doing string, use func() (connect.Ready, error)) tea.Cmd {
	return s.attempt(doing, func() continuation {
		ready, err := use()
		return func() tea.Cmd { s.finish(ready, err); return nil }
	})
}

func (s *setup) askProvider() {
	var choices []dialog.Choice
	for i, m := range s.keyed[:min(keyChoices, len(s.keyed))] {
		choices = append(choices, dialog.Choice{
			Key: strconv.Itoa(i + 1), Label: m.Provider, Detail: m.ID,
			Do: func(string) tea.Cmd { s.askKey(m.Provider, s.askProvider); return nil },
		})
	}
	if others := s.keyed[len(choices):]; len(others) > 0 {
		choices = append(choices, dialog.Choice{
			Key: "m", Label: "More", Detail: "Search " + plain.Count(len(others), "other provider"),
			Do: func(string) tea.Cmd { s.pickProvider(others); return nil },
		})
	}
	s.askNext(s.back, "Whose API key do you have?", "A variable such as ANTHROPIC_API_KEY works too.", choices...)
}

func (s *setup) pickProvider(models []llm.Model) {
	var items []picker.Item
	for _, m := range models {
		items = append(items, picker.Item{Label: m.Provider, Detail: m.ID})
	}
	s.pick("Whose API key do you have?", items, func(result picker.Result) {
		if result.Action == picker.Chosen {
			s.askKey(models[result.Index].Provider, s.askProvider)
		} else {
			s.askProvider()
		}
	})
}

func (s *setup) askKey(provider string, back func()) {
	body := "It is stored where only you can read it, and sent only to " + provider + "."
	if connect.SignsIn(provider) {
		body += " Without one, press Enter to sign in with your browser."
	}
	s.askNext(back, "Enter an API key", body, dialog.Choice{
		Ask: &dialog.Field{Prompt: provider + " key:", Secret: true},
		Do: func(key string) tea.Cmd {
			switch {
			case key == "" && connect.SignsIn(provider):
				return s.signIn(provider)
			case key == "":
				s.askKey(provider, back)
				return nil
			}
			return s.try("Storing the key…", func() (connect.Ready, error) { return connect.UseKey(s.cfg, provider, key) })
		},
	})
}

func (s *setup) askCloud() {
	cloud := func(key, provider, label, detail string) dialog.Choice {
		return dialog.Choice{Key: key, Label: label, Detail: detail, Do: func(string) tea.Cmd {
			return s.try("Looking for your login to "+label+"…", func() (connect.Ready, error) { return connect.UseCloud(s.ctx, s.cfg, provider) })
		}}
	}
	s.askNext(s.back, "Which cloud?", "stet uses the cloud's usual variables, or the login of its own command.",
		cloud("1", "bedrock", "Amazon Bedrock", "Claude, after `aws login`"),
		cloud("2", "vertex", "Google Vertex AI", "Claude and Gemini, after `gcloud auth login`"),
		cloud("3", "azure", "Azure", "Claude and GPT, after `az login`"))
}

func (s *setup) askServer() {
	s.askNext(s.back, "Where is the server?", "Leave the address empty to try the usual ports on this machine.", dialog.Choice{
		Ask: &dialog.Field{Prompt: "Address:"},
		Do: func(address string) tea.Cmd {
			return s.try("Asking the server for its models…", func() (connect.Ready, error) { return connect.UseServer(s.cfg, address) })
		},
	})
}
