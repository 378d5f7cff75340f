package main

import (
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"stet/internal/config"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
)

func sessionsCommand() *cobra.Command {
	var asJSON, all bool
	cmd := subcommand("sessions", "List the sessions of this folder, the latest first", 0, 0, func(*cobra.Command, []string) error {
		sessions := summaries(all)
		if asJSON {
			return writeJSON(os.Stdout, report.SessionsOf(sessions))
		}
		if len(sessions) == 0 {
			return printLines("No sessions yet.")
		}
		rows := [][]string{{"ID", "AGE", "PROMPTS", "HIT", "COST", "SIZE", "FIRST PROMPT"}}
		if all {
			rows[0] = slices.Insert(rows[0], 6, "FOLDER")
		}
		for _, s := range sessions {
			title := plain.Line(report.Title(s), max(width()-56, 20))
			if all {
				title = plain.Line(s.Folder, 200) + "\t" + title
			}
			rows = append(rows, []string{s.ID, report.Span(time.Since(s.Updated)), strconv.Itoa(s.Prompts),
				report.Percent(s.Total().Hit()), report.Cost(s.Total()), report.Bytes(s.Size), title})
			if s.Problem != "" {
				warn(s.Problem)
			}
		}
		return printTable(rows)
	})
	cmd.Flags().BoolVar(&all, "all", false, "list those of every folder")
	cmd.AddCommand(removeCommand(), pruneCommand(), purgeCommand(), repairCommand())
	return jsonFlag(cmd, &asJSON)
}

func projects(all bool) []*store.Project {
	if all {
		return store.Projects(config.DataDir())
	}
	return []*store.Project{here()}
}

func summaries(all bool) (sessions []store.Summary) {
	for _, p := range projects(all) {
		sessions = append(sessions, p.Sessions()...)
	}
	slices.SortStableFunc(sessions, func(a, b store.Summary) int { return b.Updated.Compare(a.Updated) })
	return sessions
}
