package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/charmbracelet/x/term"

	"stet/cmd/internal/demo"
	"stet/session"
	"stet/session/command"
	"stet/session/input"
	"stet/tui"
)

var errNoTerminal = command.UsageError("standard output is not a terminal; use -p to print an answer")

// NeedTerminal fails where there is no screen to draw on. A missing model is the better thing to hear of first.
func (a *App) NeedTerminal() error {
	switch {
	case term.IsTerminal(os.Stdout.Fd()):
		return nil
	case a.needsModel():
		return ErrNoModel
	}
	return errNoTerminal
}

// Interact asks what a first start needs to know, and then shows the session. first may be nil.
func (a *App) Interact(ctx context.Context, version string, first input.Input) error {
	if requests := a.Untrusted(); len(requests) > 0 {
		trusted, err := tui.AskTrust(ctx, requests)
		a.declinedTrust = !trusted
		if trusted {
			err = a.Trust()
		}
		if err != nil {
			return err
		}
	}
	if a.needsModel() {
		model, wantsDemo, err := tui.Welcome(ctx, a.Place.Config)
		switch {
		case wantsDemo:
			return Demo(ctx, version)
		case model == "":
			return err
		}
		a.Model = model
		if err := a.loadConfig(); err != nil { // with the key or the server that has just been stored
			return err
		}
	}
	return a.show(ctx, func(*session.Session) tui.Options { return tui.Options{Version: version, First: first} })
}

// Demo shows the tour.
func Demo(ctx context.Context, version string) (err error) {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return errNoTerminal
	}
	d, err := demo.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	a, err := Load(d.Folder, Options{Model: demo.Model})
	if err != nil {
		return err
	}
	return a.show(ctx, func(s *session.Session) tui.Options {
		return tui.Options{Version: version, Label: "simulated", Intro: demo.Intro, Suggest: func() (string, string) { return d.Next(s.Tree()) }}
	})
}

func (a *App) show(ctx context.Context, options func(*session.Session) tui.Options) error {
	inbox := tui.NewInbox()
	s, err := a.Open(inbox.Client())
	if err != nil {
		return err
	}
	defer s.Close()
	opts := options(s)
	opts.Theme, opts.Notify = a.Place.Config.Theme, a.Place.Config.Notify
	opts.Keys, opts.Vim = a.Place.Config.Bindings, a.Place.Config.Vim
	opts.DraftFile = filepath.Join(a.Place.Store.Dir, "drafts", "draft")
	return tui.Run(ctx, s, inbox, opts)
}
