package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"stet/cmd/internal/headless"
	"stet/internal/text/plain"
	"stet/session"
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
	f := flags{latest: true}
	var r rewind
	cmd := subcommand("rewind NODE", "Move a session's head to a node, and the files with it", 1, 1, func(_ *cobra.Command, args []string) error {
		switch {
		case r.filesOnly && r.conversationOnly:
			return misuse("give --files-only or --conversation-only, not both")
		case r.dryRun && r.asJSON:
			return misuse("give --dry-run or --json, not both")
		}
		p, err := locate(f)
		if err != nil {
			return err
		}
		to, err := p.tree.Find(args[0])
		if err != nil {
			return err
		}
		p.cfg.KeepAlive = false
		return p.run(f, (&headless.Printer{Err: os.Stderr}).Client(), func(s *session.Session) error { return r.jump(s, to) })
	})
	cmd.Flags().BoolVar(&r.force, "force", false, "restore files that someone else has changed, and after git's HEAD has moved")
	cmd.Flags().BoolVar(&r.filesOnly, "files-only", false, "leave the conversation where it is")
	cmd.Flags().BoolVar(&r.conversationOnly, "conversation-only", false, "leave the files as they are")
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "only list what would change")
	return jsonFlag(sessionFlag(cmd, &f.resume), &r.asJSON)
}

func (r rewind) scope(j session.Jump) session.Scope {
	switch {
	case r.filesOnly:
		return session.FilesOnly
	case r.conversationOnly:
		return session.ConversationOnly
	case r.force:
		return session.Both
	}
	return j.Default()
}

func (r rewind) jump(s *session.Session, to store.ID) error {
	j, err := s.PlanJump(to)
	if err != nil {
		return err
	}
	scope := r.scope(j)
	var lines []string
	if !r.conversationOnly {
		lines = j.Cautions
	}
	if scope != session.ConversationOnly {
		lines = append(lines, report.Steps(j.Files)...)
	}
	if r.dryRun {
		return printLines(append(lines, "Nothing was changed.")...)
	}
	landing, err := s.Jump(j, scope, r.force)
	if err != nil {
		return err
	}
	out := rewound{Node: s.Tree().Head().String(), Back: landing.Back.String(), Left: landing.Left, Cautions: j.Cautions}
	for _, c := range checkpoint.Files(landing.Changes) {
		out.Restored = append(out.Restored, c.Path)
	}
	for _, step := range j.Files.Steps {
		if scope == session.ConversationOnly && !step.Folder() {
			out.Left = append(out.Left, step.Path)
		}
	}
	if r.asJSON {
		return writeJSON(os.Stdout, out)
	}
	lines = append(lines, fmt.Sprintf("%s restored; now at node %s. `stet rewind %s` takes this back.", plain.Count(len(out.Restored), "file"), out.Node, out.Back))
	if err = printLines(lines...); len(out.Left) > 0 && !r.force && !r.conversationOnly {
		warn(plain.Count(len(out.Left), "file") + " left alone; the same command with --force restores those too")
	}
	return err
}
