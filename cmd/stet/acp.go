package main

import (
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"stet/cmd/internal/acp"
)

func acpCommand() *cobra.Command {
	var f flags
	cmd := subcommand("acp", "Work inside an editor, by the Agent Client Protocol on standard input and output", 0, 0, func(cmd *cobra.Command, _ []string) error {
		if err := f.check(cmd); err != nil {
			return err
		}
		if term.IsTerminal(os.Stdin.Fd()) {
			warn("waiting for an editor's messages; this command belongs in the editor's settings. Ctrl+D leaves.")
		}
		in, out, err := acp.TakeStdio()
		if err != nil {
			return err
		}
		return acp.Serve(cmd.Context(), in, out, versionText(), f.options())
	})
	// To sign in, an editor may add "login" to the whole of this command line.
	f.declareChoices(cmd, cmd.PersistentFlags())
	login := loginCommand()
	login.Hidden = true
	cmd.AddCommand(login)
	return cmd
}
