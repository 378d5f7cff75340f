package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"stet/internal/config"
	"stet/store"
)

// flags are those of the main command.
type flags struct {
	print, json, latest, longCache bool
	model, mode, effort            string
	resume, from                   string
	addDirs                        []string
	maxCost                        float64
	maxSteps                       int
}

func rootCommand() *cobra.Command {
	var f flags
	root := &cobra.Command{
		Use:   "stet [PROMPT]",
		Short: "A terminal coding agent that never rewrites what the model has been sent",
		Example: `  stet                                 work in this folder
  git diff | stet -p "Review this"     print one answer
  stet --continue                      pick up the latest session here
  stet demo                            a tour that needs no key`,
		Version: versionText(), Args: cobra.ArbitraryArgs, SilenceErrors: true, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case f.json && !f.print:
				return usageError{errors.New("--json needs -p")}
			case f.latest && f.resume != "":
				return usageError{errors.New("give --continue or --resume, not both")}
			case f.maxCost < 0 || f.maxSteps < 0:
				return usageError{errors.New("--max-cost and --max-steps cannot be negative")}
			case f.longCache && f.resumes():
				return usageError{errors.New("--long-cache is chosen when a session starts, since changing it rewrites the whole cache")}
			case f.print:
				return printAnswer(cmd.Context(), f, strings.Join(args, " "))
			}
			return interact(cmd.Context(), f, strings.Join(args, " "))
		},
	}
	root.SetVersionTemplate("stet {{.Version}}\n")
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError{err} })
	set := root.Flags()
	set.BoolVarP(&f.print, "print", "p", false, "print the answer to PROMPT and exit; piped input is added to it")
	set.BoolVar(&f.json, "json", false, "with -p, print one JSON event a line")
	set.StringVarP(&f.model, "model", "m", "", "the model, as `PROVIDER/MODEL`")
	set.StringVar(&f.mode, "mode", "", "what needs approval: `plan|ask|auto|yolo`")
	set.StringVar(&f.effort, "effort", "", "the thinking effort, such as low or high (`LEVEL`)")
	set.StringArrayVar(&f.addDirs, "add-dir", nil, "a further `DIR` that counts as the project")
	set.BoolVarP(&f.latest, "continue", "c", false, "continue the latest session of this folder")
	set.StringVarP(&f.resume, "resume", "r", "", "continue the session `ID`")
	set.StringVar(&f.from, "from", "", "branch after `NODE`, leaving the files alone")
	set.BoolVar(&f.longCache, "long-cache", false, "use the provider's long cache lifetime for this session")
	set.Float64Var(&f.maxCost, "max-cost", 0, "stop a turn once it has cost so many `DOLLARS`")
	set.IntVar(&f.maxSteps, "max-steps", 0, "stop a turn after `N` requests")
	complete(root, "mode", func() []string { return []string{"plan", "ask", "auto", "yolo"} })
	complete(root, "resume", sessionIDs)
	complete(root, "model", func() (refs []string) {
		if cfg, err := config.Load(here().Folder); err == nil {
			for _, m := range cfg.Models() {
				refs = append(refs, m.Ref())
			}
		}
		return refs
	})
	root.AddCommand(sessionsCommand(), treeCommand(), rewindCommand(), exportCommand(), statsCommand(), auditCommand(),
		modelsCommand(), loginCommand(), logoutCommand(), trustCommand(), doctorCommand(), demoCommand(), manCommand())
	return root
}

func (f flags) resumes() bool { return f.latest || f.resume != "" || f.from != "" }

func complete(cmd *cobra.Command, flag string, values func() []string) {
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return values(), cobra.ShellCompDirectiveNoFileComp
	})
}

func sessionIDs() (ids []string) {
	for _, s := range here().Sessions() {
		ids = append(ids, s.ID+"\t"+s.Title)
	}
	return ids
}

// here is the project of the current folder.
func here() *store.Project { return store.ProjectOf(config.DataDir(), realPath(".")) }

// subcommand makes a command that takes from least to most arguments.
func subcommand(use, short string, least, most int, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, RunE: run, Args: func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError{errors.New("usage: " + cmd.UseLine() + "; a prompt that starts with a command's name needs quotes")}
		}
		return nil
	}}
}

// sessionCommand makes a command about one session: the one named, or else the latest here.
func sessionCommand(name, short string, run func(cmd *cobra.Command, tree *store.Tree) error) *cobra.Command {
	cmd := subcommand(name+" [ID]", short, 0, 1, func(cmd *cobra.Command, args []string) error {
		tree, err := here().Load(strings.Join(args, ""))
		if err != nil {
			return err
		}
		return run(cmd, tree)
	})
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return sessionIDs(), cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}
