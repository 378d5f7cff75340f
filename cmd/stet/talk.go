package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"stet/cmd/internal/demo"
	"stet/cmd/internal/headless"
	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/session"
	"stet/session/workspace"
	"stet/tui"
)

func printAnswer(ctx context.Context, f flags, text string) error {
	printer := &headless.Printer{Out: os.Stdout, Err: os.Stderr, JSON: f.json}
	started := false
	err := func() error {
		prompt, err := promptOf(ctx, text)
		if err != nil {
			return err
		}
		if strings.TrimSpace(prompt.Text+prompt.Piped) == "" {
			return misuse("-p needs a prompt, as an argument or on standard input")
		}
		p, err := locate(f)
		if err != nil {
			return err
		}
		return p.run(f, printer.Client(), func(s *session.Session) error {
			started = true
			return printer.Run(ctx, s, prompt)
		})
	}()
	if err != nil && !started {
		return printer.Fail(err)
	}
	return err
}

// promptOf adds piped input to the prompt.
func promptOf(ctx context.Context, text string) (session.Prompt, error) {
	piped, err := readPiped(ctx)
	return session.Prompt{Text: text, Piped: piped}, err
}

func interact(ctx context.Context, f flags, text string) error {
	p, err := locate(f)
	if err != nil {
		return err
	}
	if err := needTerminal(); err != nil && p.tree == nil && p.model(f) == "" {
		return errNoModel
	} else if err != nil {
		return err
	}
	prompt, err := promptOf(ctx, text)
	if err != nil {
		return err
	}
	if requests := workspace.Requests(p.cfg, p.root); len(requests) > 0 {
		trusted, err := tui.AskTrust(ctx, requests)
		if trusted {
			err = p.cfg.Trust()
		}
		if err != nil {
			return err
		}
	}
	if p.tree == nil && p.model(f) == "" {
		model, wantsDemo, err := tui.Welcome(ctx, tui.Setup{
			Providers: connect.Hosted(p.cfg),
			UseKey:    connect.UseKey,
			UseServer: func(address string) (string, error) { return connect.UseServer(p.cfg, address) },
		})
		switch {
		case wantsDemo:
			return runDemo(ctx)
		case model == "":
			return err
		}
		if p, err = locate(f); err != nil {
			return err
		}
		f.model = model
	}
	return show(ctx, p, f, func(*session.Session) tui.Options { return tui.Options{Prompt: prompt} })
}

func needTerminal() error {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return misuse("standard output is not a terminal; use -p to print an answer")
	}
	return nil
}

func show(ctx context.Context, p place, f flags, options func(*session.Session) tui.Options) error {
	inbox := tui.NewInbox()
	return p.run(f, inbox.Client(), func(s *session.Session) error {
		opts := options(s)
		opts.Version, opts.Models = versionText(), func(provider string) []llm.Model { return connect.Usable(p.cfg, provider) }
		return tui.Run(ctx, s, inbox, opts)
	})
}

func demoCommand() *cobra.Command {
	return subcommand("demo", "Take a tour on a simulated model; needs no key", 0, 0, func(cmd *cobra.Command, _ []string) error {
		return runDemo(cmd.Context())
	})
}

func runDemo(ctx context.Context) (err error) {
	if err := needTerminal(); err != nil {
		return err
	}
	d, err := demo.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if err := os.Chdir(d.Folder); err != nil {
		return err
	}
	p, err := locate(flags{})
	if err != nil {
		return err
	}
	return show(ctx, p, flags{model: demo.Model}, func(s *session.Session) tui.Options {
		return tui.Options{Label: "simulated", Intro: demo.Intro, Suggest: func() (string, string) { return d.Next(s.Tree()) }}
	})
}
