package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stet/tui"
)

func manCommand() *cobra.Command {
	return subcommand("man", "Print the manual page", 0, 0, func(cmd *cobra.Command, _ []string) error {
		return printLines(manual(cmd.Root()))
	})
}

// manual writes the page in roff from the commands and keys themselves, so that it cannot fall behind them.
func manual(root *cobra.Command) string {
	var out strings.Builder
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`).Replace
	entry := func(name, text string) { fmt.Fprintf(&out, ".TP\n\\fB%s\\fR\n\\&%s\n", escape(name), escape(text)) }
	options := func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			name := strings.TrimSpace("--" + f.Name + " " + value)
			if f.Shorthand != "" {
				name = "-" + f.Shorthand + ", " + name
			}
			if f.Name != "help" {
				entry(name, usage)
			}
		})
	}
	fmt.Fprintf(&out, ".TH STET 1 \"\" \"stet %s\"\n.SH NAME\nstet \\- %s\n.SH SYNOPSIS\n\\fBstet\\fR [OPTIONS] [PROMPT]\n.br\n\\fBstet\\fR COMMAND [OPTIONS]\n", root.Version, root.Short)
	fmt.Fprintf(&out, ".SH EXAMPLES\n.nf\n%s\n.fi\n.SH OPTIONS\n", escape(root.Example))
	root.InitDefaultVersionFlag()
	options(root)
	out.WriteString(".SH COMMANDS\n")
	var commands func(*cobra.Command)
	commands = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.Name() != "help" && !cmd.Hidden {
				entry(parent.CommandPath()+" "+cmd.Use, cmd.Short)
				out.WriteString(".RS\n")
				options(cmd)
				out.WriteString(".RE\n")
				commands(cmd)
			}
		}
	}
	commands(root)
	keys, slash := tui.Help()
	out.WriteString(".SH KEYS AND SLASH COMMANDS\n")
	for _, key := range append(keys, slash...) {
		entry(key.Name, key.Text)
	}
	out.WriteString(".SH ENVIRONMENT\n")
	entry("NAME_API_KEY, NAME_BASE_URL", "the key and the address of the provider NAME, such as ANTHROPIC")
	out.WriteString(".SH FILES\n")
	entry("$XDG_CONFIG_HOME/stet/config.toml", "settings")
	entry("$XDG_DATA_HOME/stet/", "sessions, checkpoints and stored keys")
	fmt.Fprintf(&out, ".SH EXIT STATUS\n0 on success, %d on failure, %d for bad usage, %d when a limit stopped the turn, and 128 plus its number after a signal.",
		exitFailed, exitUsage, exitLimit)
	return out.String()
}
