package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/connect"
	"stet/internal/text/plain"
	"stet/session/history"
	"stet/session/report"
	"stet/store"
)

func statsCommand() *cobra.Command {
	var asJSON, all bool
	cmd := sessionCommand("stats", "Show what a session read, wrote, missed and cost", func(_ *cobra.Command, tree *store.Tree) error {
		if asJSON {
			return writeJSON(os.Stdout, report.StatsOf(tree))
		}
		return printLines(report.Cache(tree, width(), report.NoPaint())...)
	})
	one := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case !all:
			return one(cmd, args)
		case len(args) > 0:
			return misuse("give an ID or --all, not both")
		}
		return printTotals(report.TotalsOf(summaries(true)), asJSON)
	}
	cmd.Flags().BoolVar(&all, "all", false, "give the totals of all sessions by day, project and model")
	return jsonFlag(cmd, &asJSON)
}

func printTotals(totals report.Totals, asJSON bool) error {
	if asJSON {
		return writeJSON(os.Stdout, totals)
	}
	if len(totals.Days) == 0 {
		return printLines("No request has been sent yet.")
	}
	tokens := func(count *int) string {
		if count == nil {
			return "?"
		}
		return report.Tokens(*count)
	}
	var rows [][]string
	for i, groups := range [][]report.Group{totals.Days, totals.Projects, totals.Models} {
		rows = append(rows, []string{[]string{"DAY", "PROJECT", "MODEL"}[i], "READ", "WRITE", "MISS", "OUTPUT", "HIT", "COST", "SAVED"})
		for _, g := range groups {
			saved := report.Dollars(g.Saved)
			if g.Sum.OnPlan > 0 && g.Sum.Priced == 0 {
				saved = "-"
			}
			rows = append(rows, []string{plain.Line(g.Name, 200), tokens(g.Read), tokens(g.Write), tokens(g.Miss),
				tokens(g.Output), report.Percent(g.Hit), report.Cost(g.Sum), saved})
		}
		rows = append(rows, nil)
	}
	return printTable(rows[:len(rows)-1])
}

func auditCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(sessionCommand("audit", "Check offline that each request of a session extended the last", func(_ *cobra.Command, tree *store.Tree) error {
		cfg, err := config.Load(tree.Folder)
		if err != nil {
			return err
		}
		providers := map[string]llm.Provider{}
		for _, n := range tree.Nodes() {
			if n.Model != "" && providers[n.Model] == nil {
				if providers[n.Model], err = connect.Offline(cfg, n.Model); err != nil {
					return err
				}
			}
		}
		audit, err := report.Audited(tree, func(model string) history.Encode { return providers[model].Encode })
		if err != nil {
			return err
		}
		lines := []string{fmt.Sprintf("%s, %s, %s", plain.Count(audit.Requests, "request"),
			plain.Count(audit.Resets, "declared reset"), plain.Count(len(audit.Breaks), "undeclared break"))}
		for _, b := range audit.Breaks[:min(len(audit.Breaks), 10)] {
			lines = append(lines, "", fmt.Sprintf("Request %d, at node %s:", b.Request, b.Node), "  "+strings.Join(b.Explained().Lines(), "\n  "))
		}
		if asJSON {
			err = writeJSON(os.Stdout, audit)
		} else {
			err = printLines(lines...)
		}
		if err == nil && len(audit.Breaks) > 0 {
			err = fmt.Errorf("session %s has an undeclared break", tree.ID)
		}
		return err
	}), &asJSON)
}
