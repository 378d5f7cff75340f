package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/internal/text/plain"
	"stet/session/report"
	"stet/store"
	"stet/tui"
)

// deletions are the sessions to delete, by project.
type deletions map[store.Project][]string

func removeCommand() *cobra.Command {
	return completing(sessionIDs, subcommand("rm ID...", "Delete sessions, and the checkpoints that only they need", 1, math.MaxInt, func(_ *cobra.Command, refs []string) error {
		named := deletions{}
		for _, ref := range refs {
			p, id, err := here().Locate(ref)
			if err != nil {
				return err
			}
			if !slices.Contains(named[*p], id) {
				named[*p] = append(named[*p], id)
			}
		}
		return named.remove(false)
	}))
}

func pruneCommand() *cobra.Command {
	var days float64
	var all bool
	cmd := subcommand("prune", "Delete the sessions that have not been used for a while", 0, 0, func(*cobra.Command, []string) error {
		if days < 0 || math.IsNaN(days) {
			return misuse("--days must be 0 or more")
		}
		old := deletions{}
		for _, p := range projects(all) {
			old[*p] = nil // checkpoints that nothing needs go in any case
			for _, s := range p.Sessions() {
				if time.Since(s.Updated).Hours() >= 24*days {
					old[*p] = append(old[*p], s.ID)
				}
			}
		}
		return old.remove(true)
	})
	cmd.Flags().Float64Var(&days, "days", 30, "keep those used within `N` days")
	cmd.Flags().BoolVar(&all, "all", false, "prune every folder")
	return cmd
}

// remove deletes the sessions and frees their space. One that is in use is always kept, and is an error unless spared.
func (d deletions) remove(spare bool) (err error) {
	removed, freed := 0, int64(0)
	for p, ids := range d {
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
		size, failed := p.Collect()
		freed, err = freed+size, errors.Join(err, failed)
	}
	return errors.Join(err, printFreed("Removed "+plain.Count(removed, "session"), freed))
}

func printFreed(done string, size int64) error {
	if size > 0 {
		done += " and " + report.Bytes(size) + " of checkpoints and output"
	}
	return printLines(done + ".")
}

func purgeCommand() *cobra.Command {
	var ref string
	return sessionFlag(subcommand("purge NODE", "Erase a node and all below it for good, such as a branch that took in a secret", 1, 1, func(_ *cobra.Command, args []string) error {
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
		for _, c := range report.Copies(tree, gone) {
			warn(fmt.Sprintf("session %s holds a copy of part of it; `stet sessions purge %d --session %[1]s` erases that", c.Session, c.Node))
		}
		freed, err := tree.Project().Collect()
		return errors.Join(err, tui.ForgetPrompts(typed), printFreed("Erased "+plain.Count(len(gone), "node"), freed))
	}), &ref)
}

func repairCommand() *cobra.Command {
	return completing(sessionIDs, subcommand("repair [ID]", "Recover what can be read of a damaged session", 0, 1, func(_ *cobra.Command, args []string) error {
		p, id, err := here().Locate(strings.Join(args, ""))
		if err != nil {
			return err
		}
		r, err := p.Repair(id, app.FreshPrefix)
		switch {
		case err != nil:
			return err
		case !r.Damaged:
			return printLines("Session " + id + " is not damaged.")
		}
		lines := []string{"Recovered " + plain.Count(r.Nodes, "node") + "."}
		for _, loss := range r.Lost {
			lines = append(lines, "Lost: "+loss+".")
		}
		if len(r.Lost) == 0 {
			lines[0] += " Nothing was lost."
		}
		return printLines(append(lines, "Continue with: stet --resume "+id)...)
	}))
}
