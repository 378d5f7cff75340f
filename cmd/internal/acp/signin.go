package acp

import (
	"os"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/cmd/internal/app"
	"stet/internal/text/plain"
)

// signInCommand is also the method's id. Editors put it in place of their arguments or after them, so it is a subcommand
// of both stet and stet acp.
const signInCommand = "login"

// signInMethod has the editor run `stet login` in a terminal. With an editor that cannot, the person runs it, and the
// method only looks whether they have.
func signInMethod(editor protocol.ClientCapabilities) protocol.AuthMethod {
	m := protocol.AuthMethod{ID: signInCommand, Name: "Sign in", Description: "Run `stet login` in a terminal, to sign in or to enter a key."}
	if editor.Auth.Value.Terminal || editor.Meta.Value.TerminalAuth {
		m.Type, m.Args = "terminal", []string{signInCommand}
	}
	if program, err := os.Executable(); err == nil && editor.Meta.Value.TerminalAuth {
		m.Meta.TerminalAuth = protocol.TerminalAuth{Label: "stet login", Command: program, Args: m.Args}
	}
	return m
}

func (a *agent) authenticate(r *rpc.Request, params protocol.AuthenticateRequest) error {
	if params.MethodID != signInCommand {
		return rpc.Errorf(rpc.InvalidParams, "there is no way to sign in called %q; use %q", plain.Line(params.MethodID, 100), signInCommand)
	}
	start, err := app.Load(".", a.options)
	if err != nil {
		return err
	}
	if err := needSignIn(start); err != nil {
		return err
	}
	rpc.Reply(r, protocol.Empty{})
	return nil
}

// needSignIn gives the error on which an editor offers to sign in, if a new session would have no key.
func needSignIn(start *app.App) error {
	model := start.ChosenModel()
	if model == "" {
		return rpc.Errorf(rpc.SignInNeeded, "No model is set up yet. Run `stet login` in a terminal, or give the editor a key such as ANTHROPIC_API_KEY.")
	}
	// A name that cannot be resolved is reported when the session opens.
	if _, resolved, err := start.Place.Config.Resolve(model); err == nil && !start.Place.Config.HasKey(resolved.Provider) {
		return rpc.Errorf(rpc.SignInNeeded, "There is no key for %s. Run `stet login %[1]s` in a terminal.", resolved.Provider)
	}
	return nil
}
