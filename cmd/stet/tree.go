package main

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stet/internal/text/plain"
	"stet/session/report"
	"stet/session/trace"
	"stet/store"
	"stet/store/checkpoint"
)

func treeCommand() *cobra.Command {
	var asJSON, steps bool
	cmd := sessionCommand("tree", "Draw a session's branches", func(_ *cobra.Command, tree *store.Tree) error {
		if asJSON {
			return writeNodes(tree, "[", ",", "]\n")
		}
		rows := [][]string{{"NODE", "END", "AGE", "FILES", "COST", "TURN"}}
		files := tree.Project().Checkpoints()
		add := func(n *store.Node, end, cost string, changes []checkpoint.Change, lead, text string) {
			rows = append(rows, []string{n.ID.String(), end, report.Span(time.Since(n.Time)), report.Changed(files.Count(changes)), cost,
				lead + plain.Line(text, max(width()-51, 20))})
		}
		add(tree.Node(store.Root), "", "", nil, "", "· start")
		for _, row := range report.Outline(tree) {
			end := ""
			if !row.Tip {
				end = tree.TurnEnd(row.Node.ID).String()
			}
			add(row.Node, end, report.KnownCost(row.Spent), row.Changes(), row.Lead, row.Symbol()+" "+row.Title())
			for _, n := range row.Steps {
				if steps {
					add(n, "", "", n.Changes, row.Under+"  ", "· "+string(n.Kind)+" "+n.Title)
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
	cmd := sessionCommand("export", "Print a branch as Markdown, or the whole tree as JSON Lines or as spans", func(_ *cobra.Command, tree *store.Tree) error {
		format = strings.ToLower(format)
		if asJSON && format != "otlp" {
			format = "jsonl"
		}
		switch {
		case (format == "jsonl" || format == "otlp") && node != "":
			return misuse("--node chooses a branch for Markdown; JSON Lines and spans hold the whole tree")
		case format == "otlp":
			return trace.Export(os.Stdout, tree)
		case format == "jsonl":
			return writeNodes(tree, "", "", "")
		case format != "markdown" && format != "md":
			return misuse("--format is markdown, jsonl or otlp, not %q", format)
		}
		end, err := tree.Find(cmp.Or(node, tree.Head().String()))
		if err != nil {
			return err
		}
		return report.Markdown(os.Stdout, tree, end)
	})
	cmd.Flags().StringVar(&format, "format", "markdown", "the `FORMAT`: markdown, jsonl or otlp")
	complete(cmd, "format", func() []string { return []string{"markdown", "jsonl", "otlp"} })
	cmd.Flags().StringVar(&node, "node", "", "the `NODE` at which the branch ends, if not the head")
	return jsonFlag(cmd, &asJSON)
}
