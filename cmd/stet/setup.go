package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/cmd/internal/doctor"
	"stet/internal/llm/connect"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/session/workspace"
)

// configured makes a command that needs this folder's settings.
func configured(use, short string, most int, run func(cmd *cobra.Command, a *app.App, arg string) error) *cobra.Command {
	return subcommand(use, short, 0, most, func(cmd *cobra.Command, args []string) error {
		a, err := load(app.Options{})
		if err != nil {
			return err
		}
		return run(cmd, a, strings.ToLower(strings.Join(args, "")))
	})
}

func modelsCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(configured("models [PROVIDER]", "List the known models and their prices, or ask a local server for its own", 1, func(_ *cobra.Command, a *app.App, provider string) error {
		models, err := connect.Listed(a.Place.Config, provider)
		if err != nil {
			return err
		}
		list := report.ModelsOf(models, a.Place.Config.HasKey)
		if asJSON {
			return writeJSON(os.Stdout, list)
		}
		rows := [][]string{{"MODEL", "READY", "WINDOW", "INPUT", "READ", "WRITE", "LONG", "OUTPUT", "CHECKED"}}
		for _, m := range list {
			row := []string{plain.Line(m.ID, 200), map[bool]string{true: "yes", false: "no"}[m.Ready], report.Tokens(m.Window)}
			for _, price := range []*float64{m.Input, m.Read, m.Write, m.WriteLong, m.Output} {
				row = append(row, "-")
				if price != nil {
					row[len(row)-1] = fmt.Sprintf("%g", *price)
				}
			}
			rows = append(rows, append(row, cmp.Or(m.Checked, "-")))
		}
		return printTable(append(rows, nil, []string{"Prices are US dollars for a million tokens."}))
	}), &asJSON)
}

func trustCommand() *cobra.Command {
	return configured("trust", "Let this project have what its settings and skills now ask for", 0, func(_ *cobra.Command, a *app.App, _ string) error {
		requests, unreadable := a.Untrusted(), a.Place.Config.Unreadable()
		if unreadable == nil {
			for _, warning := range a.Place.Config.Warnings { // such as a hook or a server that is left out
				warn(warning)
			}
		}
		if len(requests) == 0 && unreadable == nil {
			return printLines("This project asks for nothing that it does not have.")
		}
		if len(requests) > 0 {
			if err := a.Trust(); err != nil {
				return err
			}
			if err := printLines("Until its requests change, this project may:\n  - " + strings.Join(requests, "\n  - ")); err != nil {
				return err
			}
		}
		if unreadable != nil {
			return fmt.Errorf("what this asks for cannot be told; mend it, and run `stet trust` again:\n%w", unreadable)
		}
		return nil
	})
}

func doctorCommand() *cobra.Command {
	var chosen string
	var probe bool
	cmd := configured("doctor", "Check the set-up", 0, func(cmd *cobra.Command, a *app.App, _ string) error {
		a.Model = chosen
		w, err := workspace.Open(a.Place)
		if err != nil {
			return err
		}
		defer w.Close()
		findings := doctor.Check(cmd.Context(), w, a.ChosenModel())
		failed := func(f doctor.Finding) bool { return f.Level == doctor.Failed }
		if probe && !slices.ContainsFunc(findings, failed) {
			provider, model, err := connect.Model(a.Place.Config, a.ChosenModel())
			if err != nil {
				return err
			}
			findings = append(findings, doctor.Probe(cmd.Context(), provider, model))
		}
		lines := []string{"stet " + versionText()}
		for _, f := range findings {
			lines = append(lines, fmt.Sprintf("%-4s  %-11s  %s", f.Level, f.Topic, strings.ReplaceAll(f.Text, "\n", "\n"+strings.Repeat(" ", 19))))
		}
		if err := printLines(lines...); err != nil || !slices.ContainsFunc(findings, failed) {
			return err
		}
		return errors.New("a check failed")
	})
	cmd.Flags().BoolVar(&probe, "probe", false, "send two small requests to see whether cache discounts come through")
	cmd.Flags().StringVarP(&chosen, "model", "m", "", "check `PROVIDER/MODEL` instead of the default")
	complete(cmd, "model", modelRefs)
	return cmd
}
