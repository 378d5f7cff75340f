package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stet/session/command"
	"stet/store"
)

// literal hides the dash that a prompt starts with from the flag parser. No real argument can hold it.
const literal = "\x00"

// arguments lets a prompt be a list that starts with a dash, and that of -p the name of a subcommand too.
func arguments(root *cobra.Command, args []string) []string {
	if len(args) > 1 && args[0] == "mcp" && args[1] == "add" {
		return args // a -p among them is the server's, and its keys must not become a prompt
	}
	args = withResumeValue(withWorktreeName(args))
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		switch {
		case arg == "--" || arg == cobra.ShellCompRequestCmd || arg == cobra.ShellCompNoDescRequestCmd:
			return args
		case strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \n"):
			args[i] = literal + arg
		case name == "--print" || name == "-p" || name == "-cp" || name == "-pc":
			root.ResetCommands()
		}
	}
	return args
}

func flagError(_ *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		wanted := map[string]string{"int": "a whole number", "float64": "a number", "bool": "no value"}
		return misuse("--%s takes %s, not %q", bad.GetFlag().Name, wanted[bad.GetFlag().Value.Type()], bad.GetValue())
	}
	return command.UsageError(err.Error())
}

// refuseEmpty keeps a script's unset variable from standing for the latest session, a new one or every key.
func refuseEmpty(cmd *cobra.Command, args []string) error {
	for _, name := range []string{"resume", "session", "from", "node", "worktree"} {
		if f := cmd.Flags().Lookup(name); f != nil && f.Changed && f.Value.String() == "" {
			return misuse("--%s is empty", name)
		}
	}
	if cmd.HasParent() && !cmd.Hidden && slices.Contains(args, "") {
		return misuse("an argument is empty")
	}
	return nil
}

// subcommand makes a command that takes from least to most arguments.
func subcommand(use, short string, least, most int, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: run, ValidArgsFunction: cobra.NoFileCompletions, Args: func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return misuse("usage: %s", cmd.UseLine())
		case len(args) > most:
			return misuse("`%s` does not take %q; a prompt that starts with a command's name needs quotes", cmd.CommandPath(), args[most])
		}
		return nil
	}}
}

// sessionCommand makes a command about one session: the one named, or else the latest here.
func sessionCommand(name, short string, run func(cmd *cobra.Command, tree *store.Tree) error) *cobra.Command {
	return completing(sessionIDs, subcommand(name+" [ID]", short, 0, 1, func(cmd *cobra.Command, args []string) error {
		tree, err := here().Load(strings.Join(args, ""))
		if err != nil {
			return err
		}
		return run(cmd, tree)
	}))
}

func sessionFlag(cmd *cobra.Command, ref *string) *cobra.Command {
	cmd.Flags().StringVar(ref, "session", "", "the session's `ID`, if not the latest here")
	complete(cmd, "session", sessionIDs)
	return cmd
}
