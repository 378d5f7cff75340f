package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/cmd/internal/headless"
	"stet/session"
	"stet/session/command"
	"stet/session/input"
)

// load prepares work in the current folder.
func load(opts app.Options) (*app.App, error) {
	a, err := app.Load(".", opts)
	if a != nil && a.Moved != "" {
		warn(a.Moved)
	}
	return a, err
}

// firstInput is the command line's prompt with what is piped to it, or nil if there is neither.
func firstInput(ctx context.Context, f flags, text string) (input.Input, error) {
	piped, err := readPiped(ctx)
	if err == nil && f.try.Count > 0 {
		f.try.Prompt = input.NewPrompt(text, piped)
		if err := f.try.Complete(); err != nil {
			return nil, command.UsageError(err.Error())
		}
		return command.Try(f.try), nil
	}
	if err != nil || (input.Prompt{Typed: text, Piped: piped}).Empty() {
		return nil, err
	}
	return command.ParseArgument(text, piped)
}

func printAnswer(ctx context.Context, f flags, text string) error {
	printer := &headless.Printer{Out: os.Stdout, Err: os.Stderr, JSON: f.json}
	in, err := firstInput(ctx, f, text)
	if in == nil && err == nil {
		err = misuse("-p needs a prompt, as an argument or on standard input")
	}
	if err != nil {
		return printer.Fail(err)
	}
	s, err := open(f.options(), printer.Client())
	if err != nil {
		return printer.Fail(err)
	}
	defer s.Close()
	return printer.Run(ctx, s, in)
}

func open(opts app.Options, client session.Client) (*session.Session, error) {
	a, err := load(opts)
	if err != nil {
		return nil, err
	}
	return a.Open(client)
}

func interact(ctx context.Context, f flags, text string) error {
	a, err := load(f.options())
	if err != nil {
		return err
	}
	if err := a.NeedTerminal(); err != nil {
		return err
	}
	first, err := firstInput(ctx, f, text)
	if err != nil {
		return err
	}
	return a.Interact(ctx, versionText(), first)
}

func demoCommand() *cobra.Command {
	return subcommand("demo", "Take a tour on a simulated model; needs no key", 0, 0, func(cmd *cobra.Command, _ []string) error {
		return app.Demo(cmd.Context(), versionText())
	})
}
