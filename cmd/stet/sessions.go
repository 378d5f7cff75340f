package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stet/internal/config"
	"stet/internal/plain"
	"stet/internal/report"
	"stet/store"
	"stet/tui"
)

func sessionsCommand() *cobra.Command {
	var asJSON, all bool
	cmd := subcommand("sessions", "List the sessions of this folder, the latest first", 0, 0, func(*cobra.Command, []string) error {
		sessions := summaries(all)
		if asJSON {
			return writeJSON(os.Stdout, report.SessionsOf(sessions))
		}
		if len(sessions) == 0 {
			return printLines("No sessions here yet.")
		}
		rows := [][]string{{"ID", "AGE", "PROMPTS", "HIT", "COST", "SIZE", "FIRST PROMPT"}}
		for _, s := range sessions {
			title := plain.Line(report.Title(s), max(width()-56, 20))
			if all {
				title = plain.Line(s.Folder, 200) + ": " + title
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

func removeCommand() *cobra.Command {
	return subcommand("rm ID...", "Delete sessions, and the checkpoints that only they need", 1, math.MaxInt, func(_ *cobra.Command, refs []string) (err error) {
		doomed := map[store.Project][]string{}
		for _, ref := range refs {
			p, id, err := here().Locate(ref)
			if err != nil || ref == "" {
				return cmp.Or(err, errors.New("an ID is empty"))
			}
			doomed[*p] = append(doomed[*p], id)
		}
		for p, ids := range doomed {
			err = errors.Join(err, remove(&p, ids, false))
		}
		return err
	})
}

func pruneCommand() *cobra.Command {
	var days float64
	var all bool
	cmd := subcommand("prune", "Delete the sessions that have not been used for a while", 0, 0, func(*cobra.Command, []string) (err error) {
		if days < 0 {
			return usageError{errors.New("--days cannot be negative")}
		}
		for _, p := range projects(all) {
			var old []string
			for _, s := range p.Sessions() {
				if time.Since(s.Updated).Hours() >= 24*days {
					old = append(old, s.ID)
				}
			}
			err = errors.Join(err, remove(p, old, true))
		}
		return err
	})
	cmd.Flags().Float64Var(&days, "days", 30, "keep those used within `N` days")
	cmd.Flags().BoolVar(&all, "all", false, "prune every folder")
	return cmd
}

// remove deletes sessions and frees their space. One that is in use is always kept, and is an error unless spared.
func remove(p *store.Project, ids []string, spare bool) (err error) {
	removed := 0
	for _, id := range ids {
		switch failed := p.Remove(id); {
		case failed == nil:
			removed++
		case spare && store.InUse(failed):
			warn("kept " + failed.Error())
		default:
			err = errors.Join(err, failed)
		}
	}
	return errors.Join(err, collect(p, "Removed "+plain.Count(removed, "session")))
}

func collect(p *store.Project, done string) error {
	freed, err := p.Collect()
	return errors.Join(err, printLines(fmt.Sprintf("%s, and %s of checkpoints and output.", done, report.Bytes(freed))))
}

func purgeCommand() *cobra.Command {
	var ref string
	cmd := subcommand("purge NODE", "Erase a node and all below it for good, such as a branch that took in a secret", 1, 1, func(_ *cobra.Command, args []string) error {
		tree, err := here().Load(ref)
		if err != nil {
			return err
		}
		id, err := tree.Find(args[0])
		if err != nil {
			return err
		}
		var typed []string
		err = tree.Bodies(slices.DeleteFunc(tree.Subtree(id), func(n *store.Node) bool { return !n.OpensTurn() }), func(_ *store.Node, b *store.Body) {
			typed = append(typed, b.Typed())
		})
		if err != nil {
			return err
		}
		gone, err := tree.Purge(id)
		if err != nil {
			return err
		}
		return errors.Join(tui.ForgetPrompts(typed), collect(tree.Project(), "Erased "+plain.Count(len(gone), "node")))
	})
	cmd.Flags().StringVar(&ref, "session", "", "the session's `ID`, if not the latest here")
	return cmd
}

func repairCommand() *cobra.Command {
	return subcommand("repair [ID]", "Recover what can be read of a damaged session", 0, 1, func(_ *cobra.Command, args []string) error {
		p, id, err := here().Locate(strings.Join(args, ""))
		if err != nil {
			return err
		}
		nodes, err := p.Repair(id)
		if err != nil {
			return err
		}
		return printLines(fmt.Sprintf("Recovered %s. Continue with: stet --resume %s", plain.Count(nodes, "node"), id))
	})
}
