package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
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
		rows := [][]string{{"ID", "AGE", "PROMPTS", "HIT", "COST", "SIZE", "TITLE"}}
		if all {
			rows[0] = slices.Insert(rows[0], 6, "FOLDER")
		}
		for _, s := range sessions {
			title := plain.Line(report.Title(s), max(width()-56, 20))
			if all {
				title = plain.Line(s.Folder, 200) + "\t" + title
			}
			rows = append(rows, []string{s.ID, report.Span(time.Since(s.Updated)), strconv.Itoa(s.Prompts),
				report.Percent(s.Total().Hit()), report.Cost(s.Total()), report.Bytes(s.Bytes()), title})
			if s.Problem != "" {
				warn(s.Problem)
			}
		}
		if err := printTable(rows); err != nil {
			return err
		}
		return printLines("", spaceUsed(all))
	})
	cmd.Flags().BoolVar(&all, "all", false, "list those of every folder")
	cmd.AddCommand(renameCommand(), removeCommand(), pruneCommand(), purgeCommand(), repairCommand())
	return jsonFlag(cmd, &asJSON)
}

func renameCommand() *cobra.Command {
	return completing(sessionIDs, subcommand("rename ID TITLE", "Give a session a title", 2, math.MaxInt, func(_ *cobra.Command, args []string) error {
		tree, err := here().Load(args[0])
		if err != nil {
			return err
		}
		if err := tree.Rename(strings.Join(args[1:], " ")); err != nil {
			return err
		}
		return printLines("Session " + tree.ID + " is now “" + tree.Title() + "”.")
	}))
}

// spaceUsed gives the whole, since sessions share checkpoints and their sizes do not add up to it.
func spaceUsed(all bool) string {
	var u store.Usage
	for _, p := range projects(all) {
		one := p.Usage()
		u = store.Usage{Sessions: u.Sessions + one.Sessions, Checkpoints: u.Checkpoints + one.Checkpoints, Output: u.Output + one.Output, Other: u.Other + one.Other}
	}
	limit := ""
	if cfg, err := config.Load("."); err == nil && !all { // a mistake in the settings is no reason to withhold the list
		limit = " (limit " + report.Bytes(cfg.CheckpointLimit) + ")"
	}
	return fmt.Sprintf("On disk: checkpoints %s%s, sessions %s, long outputs %s, commands' caches and the rest %s.",
		report.Bytes(u.Checkpoints), limit, report.Bytes(u.Sessions), report.Bytes(u.Output), report.Bytes(u.Other))
}

func projects(all bool) []*store.Project {
	if all {
		return store.Projects(config.DataDir())
	}
	return []*store.Project{here()}
}

func summaries(all bool) []store.Summary {
	if all {
		return app.Sessions("")
	}
	return app.Sessions(".")
}
