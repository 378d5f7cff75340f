package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/internal/config"
	"stet/tui"
)

// anySession is the value of a --resume without an id. No real argument can hold it.
const anySession = literal + "choose"

// withResumeValue gives a bare --resume its value. The flag parser's own optional values would need "=" before an id.
func withResumeValue(args []string) []string {
	for i, arg := range args {
		last := i+1 == len(args)
		switch {
		case arg == "--" || arg == cobra.ShellCompRequestCmd || arg == cobra.ShellCompNoDescRequestCmd:
			return args
		case !slices.Contains([]string{"--resume", "-r", "-pr", "-cr"}, arg):
		case last || strings.HasPrefix(args[i+1], "-"):
			return slices.Insert(slices.Clone(args), i+1, anySession)
		}
	}
	return args
}

// chooseSession lets the person pick the session of a bare --resume. It leaves f.resume empty if they pick none.
func (f *flags) chooseSession(ctx context.Context) (err error) {
	if f.print || !term.IsTerminal(os.Stdout.Fd()) {
		return misuse("--resume needs an ID here, since there is no screen to choose on. `stet sessions` lists them, and --continue takes the latest")
	}
	project := app.ProjectOf(cmp.Or(f.folder, "."))
	if _, _, err := project.Locate(""); err != nil {
		return err
	}
	cfg, err := config.Load(".")
	if err != nil {
		return err
	}
	f.resume, err = tui.ChooseSession(ctx, project, project.Sessions(), cfg.Theme)
	return err
}
