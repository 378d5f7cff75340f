package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/oauth"
	"stet/internal/llm/connect"
	"stet/internal/text/plain"
	"stet/tui/dialog"
)

// signIn waits for the browser to return or for its address to be pasted, whichever comes first.
func (s *setup) signIn(provider string) tea.Cmd {
	ctx, cancel := context.WithCancel(s.ctx)
	pasted := make(chan string)
	// Nothing is heard of a sign-in once the person has gone back.
	unlessLeft := func(next continuation) continuation {
		return func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			return next()
		}
	}
	var wait func(problem error)
	paste := func(address string) tea.Cmd {
		if address == "" {
			wait(nil)
			return nil
		}
		return s.attempt("Finishing the sign-in…", func() continuation {
			select {
			case pasted <- address:
			case <-ctx.Done():
			}
			return func() tea.Cmd { return nil }
		})
	}
	wait = func(problem error) {
		s.askNext(func() { cancel(); s.back() }, "Waiting for you to sign in with your browser", oauth.PasteHint,
			dialog.Choice{Ask: &dialog.Field{Prompt: "Address:"}, Do: paste})
		s.showProblem(problem)
	}
	browser := oauth.Browser{
		Pasted: pasted,
		Visit: func(address string) {
			oauth.OpenBrowser(address)
			s.program.Send(unlessLeft(func() tea.Cmd {
				wait(nil)
				// Printed and not drawn, the address is wrapped by the terminal and so can be copied whole.
				return tea.Println(oauth.VisitHint + "\n\n" + plain.Visible(address) + "\n" + unstyled)
			}))
		},
		Ignored: func(why error) { s.program.Send(unlessLeft(func() tea.Cmd { wait(why); return nil })) },
	}
	return s.attempt("Starting the sign-in…", func() continuation {
		ready, err := connect.SignIn(ctx, s.cfg, provider, browser)
		return unlessLeft(func() tea.Cmd { cancel(); s.finish(ready, err); return nil })
	})
}
