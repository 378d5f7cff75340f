package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/cmd/internal/headless"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/jump"
	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
)

// rewind is what the command of that name was asked for.
type rewind struct{ force, filesOnly, conversationOnly, dryRun, asJSON bool }

// rewound is its outcome as scripts get it.
type rewound struct {
	Node     string   `json:"node"`
	Back     string   `json:"back"`
	Restored []string `json:"restored"`
	Left     []string `json:"left"`
	Cautions []string `json:"cautions"`
}

func rewindCommand() *cobra.Command {
	opts := app.Options{Resume: true}
	var r rewind
	cmd := subcommand("rewind NODE", "Move a session's head to a node, and the files with it", 1, 1, func(_ *cobra.Command, args []string) error {
		switch {
		case r.filesOnly && r.conversationOnly:
			return misuse("give --files-only or --conversation-only, not both")
		case r.dryRun && r.asJSON:
			return misuse("give --dry-run or --json, not both")
		}
		a, err := load(opts)
		if err != nil {
			return err
		}
		to, err := a.Tree.Find(args[0])
		if err != nil {
			return err
		}
		a.Place.Config.KeepAlive = false
		s, err := a.Open((&headless.Printer{Err: os.Stderr}).Client())
		if err != nil {
			return err
		}
		defer s.Close()
		return r.run(s, to)
	})
	cmd.Flags().BoolVar(&r.force, "force", false, "also restore ignored files, what changed beside a job, git's own state and conflicts, and after git's HEAD has moved")
	cmd.Flags().BoolVar(&r.filesOnly, "files-only", false, "leave the conversation where it is")
	cmd.Flags().BoolVar(&r.conversationOnly, "conversation-only", false, "leave the files as they are")
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "only list what would change")
	return jsonFlag(sessionFlag(cmd, &opts.Session), &r.asJSON)
}

func (r rewind) scope(plan jump.Plan) jump.Scope {
	switch {
	case r.filesOnly:
		return jump.FilesOnly
	case r.conversationOnly:
		return jump.ConversationOnly
	case plan.GitMoved && !r.force:
		return jump.ConversationOnly
	}
	return jump.Both
}

func (r rewind) run(s *session.Session, to store.ID) error {
	plan, err := s.Jumps().To(to)
	if err != nil {
		return err
	}
	scope := r.scope(plan)
	var lines []string
	if !r.conversationOnly {
		lines = slices.Clone(plan.Cautions)
		if scope == jump.ConversationOnly {
			lines = append(lines, "With --force:")
		}
		for _, step := range report.Steps(plan.Files) {
			lines = append(lines, step.Text)
		}
	}
	if r.dryRun {
		return printLines(append(lines, "Nothing was changed.")...)
	}
	outcome, err := s.Jumps().Make(plan, scope, checkpoint.Consent{Optional: r.force, Overwrite: r.force})
	if err != nil {
		return err
	}
	left := outcome.Left
	if scope == jump.ConversationOnly {
		left = plan.Files.Steps
	}
	out := rewound{Node: s.Tree().Head().String(), Back: outcome.Back.String(), Cautions: plan.Cautions,
		Restored: checkpoint.Names(outcome.Taken), Left: checkpoint.Names(left)}
	if r.asJSON {
		return writeJSON(os.Stdout, out)
	}
	err = printLines(append(lines, fmt.Sprintf("%s; now at node %s. `stet rewind %s` takes this back.", report.Restored(outcome), out.Node, out.Back))...)
	forcible := checkpoint.Names(slices.DeleteFunc(slices.Clone(left), func(s checkpoint.Step) bool { return s.Blocked }))
	if len(forcible) > 0 && !r.force && !r.conversationOnly {
		warn(plain.Count(len(forcible), "file") + " left alone; the same command with --force restores those too")
	}
	return err
}
