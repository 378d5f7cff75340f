package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"stet/internal/headless"
	"stet/internal/plain"
	"stet/internal/report"
	"stet/session"
	"stet/store"
	"stet/store/checkpoint"
)

func treeCommand() *cobra.Command {
	var asJSON, steps bool
	cmd := sessionCommand("tree", "Draw a session's branches", func(_ *cobra.Command, tree *store.Tree) error {
		if asJSON {
			return writeNodes(tree, "[", ",", "]\n")
		}
		rows := [][]string{{"NODE", "AGE", "FILES", ""}}
		add := func(n *store.Node, changes []checkpoint.Change, lead, text string) {
			rows = append(rows, []string{n.ID.String(), report.Span(time.Since(n.Time)), report.Changed(changes), lead + plain.Line(text, max(width()-36, 20))})
		}
		for _, row := range report.Outline(tree) {
			add(row.Node, row.Changes(), row.Lead, row.Symbol()+" "+row.Title())
			for _, n := range row.Steps {
				if steps {
					add(n, n.Changes, row.Under+"  ", "· "+string(n.Kind)+" "+n.Title)
				}
			}
		}
		return printTable(rows)
	})
	cmd.Flags().BoolVar(&steps, "steps", false, "list each turn's steps too")
	return jsonFlag(cmd, &asJSON)
}

// writeNodes streams the tree as JSON, so that a large session is never held whole.
func writeNodes(tree *store.Tree, first, between, last string) error {
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	var failed error
	err := report.Nodes(tree, func(n report.Node) {
		fmt.Fprint(out, first)
		first, failed = between, cmp.Or(failed, writeJSON(out, n))
	})
	fmt.Fprint(out, last)
	return cmp.Or(err, failed, out.Flush())
}

func exportCommand() *cobra.Command {
	var format, node string
	var asJSON bool
	cmd := sessionCommand("export", "Print a branch as Markdown, or the whole tree as JSON Lines", func(_ *cobra.Command, tree *store.Tree) error {
		switch {
		case asJSON || format == "jsonl":
			return writeNodes(tree, "", "", "")
		case format != "markdown" && format != "md":
			return usageError{fmt.Errorf("--format is markdown or jsonl, not %q", format)}
		}
		end, err := tree.Find(cmp.Or(node, tree.Head().String()))
		if err != nil {
			return err
		}
		return report.Markdown(os.Stdout, tree, end)
	})
	cmd.Flags().StringVar(&format, "format", "markdown", "`markdown|jsonl`")
	cmd.Flags().StringVar(&node, "node", "", "the `NODE` at which the branch ends, if not the head")
	return jsonFlag(cmd, &asJSON)
}

func rewindCommand() *cobra.Command {
	var f flags
	var force, filesOnly, conversationOnly, dryRun bool
	cmd := subcommand("rewind NODE", "Move a session's head to a node, and the files with it", 1, 1, func(_ *cobra.Command, args []string) error {
		if filesOnly && conversationOnly {
			return usageError{errors.New("give --files-only or --conversation-only, not both")}
		}
		f.latest = true
		p, err := locate(f)
		if err != nil {
			return err
		}
		to, err := p.tree.Find(args[0])
		if err != nil {
			return err
		}
		p.cfg.KeepAlive = false
		return p.run(f, (&headless.Printer{Err: os.Stderr}).Client(), func(s *session.Session) error {
			j, err := s.PlanJump(to)
			if err != nil {
				return err
			}
			scope := j.Default()
			switch {
			case filesOnly:
				scope = session.FilesOnly
			case conversationOnly:
				scope = session.ConversationOnly
			case force:
				scope = session.Both
			}
			lines := j.Cautions
			if scope != session.ConversationOnly {
				lines = append(lines, report.Steps(j.Files)...)
			}
			if dryRun {
				return printLines(append(lines, "Nothing was changed.")...)
			}
			landing, err := s.Jump(j, scope, force)
			if err != nil {
				return err
			}
			if !force && !conversationOnly && (len(landing.Left) > 0 || scope == session.ConversationOnly) {
				warn("some files were left as they are; --force restores them too")
			}
			return printLines(append(lines, fmt.Sprintf("%s restored; now at node %d. `stet rewind %d` takes this back.",
				plain.Count(len(checkpoint.Files(landing.Changes)), "file"), s.Tree().Head(), landing.Back))...)
		})
	})
	cmd.Flags().StringVar(&f.resume, "session", "", "the session's `ID`, if not the latest here")
	cmd.Flags().BoolVar(&force, "force", false, "restore files that someone else has changed, and after git's HEAD has moved")
	cmd.Flags().BoolVar(&filesOnly, "files-only", false, "leave the conversation where it is")
	cmd.Flags().BoolVar(&conversationOnly, "conversation-only", false, "leave the files as they are")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only list what would change")
	return cmd
}
