package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"stet/cmd/internal/app"
	"stet/internal/config"
	"stet/session/command"
	"stet/session/try"
	"stet/store"
)

// flags are those of the main command.
type flags struct {
	print, json, latest, longCache bool
	model, mode, effort            string
	resume, from                   string
	instructions                   string
	allow, deny, addDirs           []string
	maxCost                        float64
	maxSteps                       int
	try                            try.Request
	worktree                       string
	folder                         string // to work in, if not the current one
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
			if err := f.check(cmd); err != nil {
				return err
			}
			text := strings.ReplaceAll(strings.Join(args, " "), literal, "")
			if f.worktree != "" {
				leave, err := f.enterWorktree()
				if err != nil {
					return err
				}
				defer leave()
			}
			if f.resume == anySession {
				if err := f.chooseSession(cmd.Context()); err != nil || f.resume == "" {
					return err
				}
			}
			if f.print {
				return printAnswer(cmd.Context(), f, text)
			}
			return interact(cmd.Context(), f, text)
		},
	}
	// No template is set here: linking text/template stops the linker from dropping unused methods, some 4 MB.
	root.SetFlagErrorFunc(flagError)
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		if _, err := os.Getwd(); err != nil {
			return fmt.Errorf("the current folder is gone (%w); change to one that exists", err)
		}
		return refuseEmpty(cmd, args)
	}
	root.CompletionOptions.DisableDefaultCmd = true
	set := root.Flags()
	f.declareChoices(root, set)
	set.BoolVarP(&f.print, "print", "p", false, "print the answer to PROMPT and exit; piped input is added to it")
	set.BoolVar(&f.json, "json", false, "with -p, print one JSON event a line")
	set.BoolVarP(&f.latest, "continue", "c", false, "continue the latest session of this folder")
	set.StringVarP(&f.resume, "resume", "r", "", "continue the session with this `ID` or title; without one, search for it")
	set.StringVar(&f.from, "from", "", "branch after `NODE`, leaving the files alone")
	set.IntVar(&f.try.Count, "try", 0, "make `N` attempts at PROMPT side by side, each in a copy of the project")
	set.StringVar(&f.try.Check, "check", "", "with --try, the `COMMAND` that an attempt must pass; -p keeps the smallest that does")
	set.StringSliceVar(&f.try.Models, "models", nil, "with --try, the models that the attempts take in turn, as `A,B`")
	set.StringArrayVar(&f.try.Approaches, "approach", nil, "with --try, given once for each attempt, the `TEXT` that sets it apart")
	set.StringVar(&f.worktree, "worktree", "", "work in the git worktree `NAME`, which is made if need be")
	set.Lookup("worktree").NoOptDefVal = anyName
	complete(root, "resume", sessionIDs)
	root.AddCommand(sessionsCommand(), treeCommand(), rewindCommand(), exportCommand(), statsCommand(), auditCommand(),
		modelsCommand(), loginCommand(), logoutCommand(), trustCommand(), mcpCommand(), doctorCommand(), demoCommand(), acpCommand(), completionCommand(), manCommand())
	return root
}

// declareChoices adds the flags that hold for a session however it is run.
func (f *flags) declareChoices(cmd *cobra.Command, set *pflag.FlagSet) {
	set.StringVarP(&f.model, "model", "m", "", "the model, as `PROVIDER/MODEL`")
	set.StringVar(&f.mode, "mode", "", "the `MODE`, which decides what needs approval: plan, ask, auto or yolo")
	set.StringVar(&f.effort, "effort", "", "the `LEVEL` of thinking effort, such as low or high")
	set.StringArrayVar(&f.addDirs, "add-dir", nil, "a further `DIR` that counts as the project")
	set.StringArrayVar(&f.allow, "allow", nil, "let the calls that match `RULE` go ahead unasked, in this run")
	set.StringArrayVar(&f.deny, "deny", nil, "refuse the calls that match `RULE`, in this run")
	set.StringVar(&f.instructions, "instructions", "", "further standing instructions, as `TEXT`, for this run")
	set.BoolVar(&f.longCache, "long-cache", false, "use the provider's long cache lifetime for this session")
	set.Float64Var(&f.maxCost, "max-cost", 0, "stop a turn once it has cost so many `DOLLARS`")
	set.IntVar(&f.maxSteps, "max-steps", 0, "stop a turn after `N` requests")
	complete(cmd, "mode", config.ModeNames)
	complete(cmd, "model", modelRefs)
}

func (f flags) resumes() bool { return f.latest || f.resume != "" || f.from != "" }

func (f flags) options() app.Options {
	opts := app.Options{
		Model: f.model, Effort: f.effort, Resume: f.resumes(), Session: f.resume, From: f.from,
		Allow: f.allow, Deny: f.deny, Instructions: f.instructions,
		Worktree: f.folder, AddDirs: f.addDirs, LongCache: f.longCache, MaxCost: f.maxCost, MaxSteps: f.maxSteps,
	}
	if f.mode != "" {
		opts.Mode, _ = config.ParseMode(f.mode) // check has accepted it
	}
	return opts
}

func (f flags) check(cmd *cobra.Command) error {
	if _, err := config.ParseMode(f.mode); err != nil {
		return command.UsageError(err.Error())
	}
	given := cmd.Flags().Changed
	switch {
	case f.json && !f.print:
		return misuse("--json needs -p")
	case f.latest && f.resume != "":
		return misuse("give --continue or --resume, not both")
	case given("max-cost") && !(f.maxCost > 0), given("max-steps") && f.maxSteps <= 0:
		return misuse("--max-cost and --max-steps must be above 0; leave them out for no limit")
	case !given("try") && (given("check") || given("models") || given("approach")):
		return misuse("--check, --models and --approach need --try")
	case given("try") && (f.try.Count < 1 || f.try.Count > try.MaxCount):
		return misuse("--try takes from 1 to %d attempts", try.MaxCount)
	case given("check") && strings.TrimSpace(f.try.Check) == "":
		return misuse("--check is empty")
	case f.longCache && f.resumes():
		return misuse("--long-cache is chosen when a session starts, since changing it rewrites the whole cache")
	}
	return nil
}

// here is the project of the current folder.
func here() *store.Project { return app.ProjectOf(".") }
