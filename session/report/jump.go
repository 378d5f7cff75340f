package report

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/session/jump"
	"stet/session/notice"
	"stet/session/question"
	"stet/store/checkpoint"
)

// headings introduce the groups of steps that are listed apart.
var headings = [...]string{
	checkpoint.OwnFiles:     "",
	checkpoint.UnknownFiles: "Changed while this command ran, perhaps by you (your version stays in the tree):",
	checkpoint.JobFiles:     "Changed while a job ran, perhaps by you, so restored only on request:",
	checkpoint.IgnoredFiles: "Ignored files, restored only on request:",
	checkpoint.GitState:     "Git's own, restored only on request:",
}

// Steps lists what a jump would do to the files, a line each: conflicts first, and then each group under its heading.
func Steps(plan checkpoint.Plan) []question.Line {
	var conflicts []question.Line
	var groups [len(headings)][]question.Line
	for _, step := range plan.Steps {
		group, line := step.Group, stepLine(step)
		if group == checkpoint.GitState && !step.Optional {
			group = checkpoint.OwnFiles
		}
		switch {
		case step.Conflict != "" && !step.Optional:
			conflicts = append(conflicts, line)
		case step.Folder() && step.Conflict == "" || step.Group == checkpoint.GitState && slices.Contains(groups[group], line):
		default:
			groups[group] = append(groups[group], line)
		}
	}
	lines := conflicts
	for group, items := range groups {
		if headings[group] != "" && len(items) > 0 {
			lines = append(lines, question.Line{Text: headings[group]})
		}
		lines = append(lines, items...)
	}
	return lines
}

func stepLine(step checkpoint.Step) question.Line {
	name, verb, detail := plain.Line(step.Name(), 200), "restore", fmt.Sprintf("  +%d -%d", step.Added, step.Removed)
	switch {
	case step.Conflict != "":
		return question.Line{Text: fmt.Sprintf("CONFLICT %s: %s", name, step.Conflict), Style: question.Problem}
	case step.Group == checkpoint.GitState:
		detail = ": " + plain.Line(step.About, 200)
	case step.Merged:
		verb, detail = "merge", detail+", keeping your edits"
	case !step.Want.Exists():
		verb = "delete"
	case !step.Disk.Exists():
		verb = "create"
	}
	if step.Disk.Inode|step.Want.Inode != 0 {
		detail = "  (moved as it is)"
	}
	return question.Line{Text: fmt.Sprintf("%-8s %s%s", verb, name, detail), Style: question.Item}
}

// Optional names what a jump restores only on request, or is empty if it offers nothing.
func Optional(plan checkpoint.Plan) string {
	var parts []string
	var offered [len(headings)][]checkpoint.Step
	for _, s := range plan.Steps {
		if s.Optional && !s.Blocked {
			offered[s.Group] = append(offered[s.Group], s)
		}
	}
	if files := len(checkpoint.Names(offered[checkpoint.JobFiles])); files > 0 {
		parts = append(parts, plain.Count(files, "file")+" changed while a job ran")
	}
	if files := len(checkpoint.Names(offered[checkpoint.IgnoredFiles])); files > 0 {
		parts = append(parts, plain.Count(files, "ignored file"))
	}
	if len(offered[checkpoint.GitState]) > 0 {
		parts = append(parts, "git's own state")
	}
	return strings.Join(parts, " and ")
}

// Jump says what a jump did: where it went, its figures on one line, and anything else that the person should know.
func Jump(o jump.Outcome) (title, figures string, remarks []string) {
	plan := o.Plan
	title = "jumped " + plan.Destination
	parts := []string{"cache " + Warmth(plan.Outlook), "continuing costs " + Price(plan.Outlook)}
	if plan.Continues {
		title = "kept: " + title
	}
	if o.Scope == jump.FilesOnly {
		title, parts = "files moved "+plan.Destination, nil
	}
	if len(checkpoint.Names(o.Taken)) > 0 {
		parts = append(parts, Restored(o))
	} else if len(plan.Files.Steps) > 0 {
		parts = append(parts, "files left as they are")
	}
	remark := func(what string, steps []checkpoint.Step, chosen func(checkpoint.Step) bool) {
		names := checkpoint.Names(slices.DeleteFunc(slices.Clone(steps), func(s checkpoint.Step) bool { return !chosen(s) }))
		if len(names) > 0 {
			remarks = append(remarks, notice.List(what, names))
		}
	}
	remark("Left alone, since someone else changed them", o.Left, func(s checkpoint.Step) bool { return !s.Optional && !s.Blocked })
	remark("Could not be restored", o.Left, func(s checkpoint.Step) bool { return s.Blocked })
	remark("Left as they are (`stet rewind "+plan.To.String()+" --force` restores them)", o.Left, func(s checkpoint.Step) bool { return s.Optional && !s.Blocked })
	remark("If these were yours, /redo brings them back, and so does the end of that branch in /tree (node "+o.Back.String()+") at any time", o.Taken, func(s checkpoint.Step) bool {
		return s.Disk.Exists() && (s.Conflict != "" || s.Group == checkpoint.UnknownFiles || s.Group == checkpoint.JobFiles)
	})
	return title, strings.Join(parts, " · "), remarks
}

// Restored counts what a jump put back: "3 files restored".
func Restored(o jump.Outcome) string {
	files := slices.DeleteFunc(slices.Clone(o.Taken), func(s checkpoint.Step) bool { return s.Group == checkpoint.GitState })
	text := plain.Count(len(checkpoint.Names(files)), "file")
	switch {
	case len(files) == len(o.Taken):
	case len(files) == 0:
		text = "git's state"
	default:
		text += " and git's state"
	}
	if o.Plan.Continues {
		return text + " brought in"
	}
	return text + " restored"
}
