package main

import (
	"os"

	"github.com/spf13/cobra"

	"stet/internal/config"
)

func completionCommand() *cobra.Command {
	shells := func() []string { return []string{"bash", "zsh", "fish"} }
	return completing(shells, subcommand("completion SHELL", "Print the completion script for bash, zsh or fish", 1, 1, func(cmd *cobra.Command, args []string) error {
		switch args[0] {
		case "bash":
			return cmd.Root().GenBashCompletionV2(os.Stdout, true)
		case "zsh":
			return cmd.Root().GenZshCompletion(os.Stdout)
		case "fish":
			return cmd.Root().GenFishCompletion(os.Stdout, true)
		}
		return misuse("there is completion for bash, zsh and fish, not %q", args[0])
	}))
}

// completing offers values for a command's arguments.
func completing(values func() []string, cmd *cobra.Command) *cobra.Command {
	cmd.ValidArgsFunction = offer(values)
	return cmd
}

// complete offers values for a flag.
func complete(cmd *cobra.Command, flag string, values func() []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, offer(values)) // fails only for a flag that does not exist
}

func offer(values func() []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return values(), cobra.ShellCompDirectiveNoFileComp
	}
}

func sessionIDs() (ids []string) {
	for _, s := range here().Sessions() {
		ids = append(ids, s.ID+"\t"+s.Title)
	}
	return ids
}

func modelRefs() (refs []string) {
	if cfg, err := config.Load(here().Folder); err == nil {
		for _, m := range cfg.Models() {
			refs = append(refs, m.Ref())
		}
	}
	return refs
}
