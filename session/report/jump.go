package report

import (
	"fmt"
	"strings"

	"stet/internal/text/plain"
	"stet/session/jump"
	"stet/session/question"
	"stet/store/checkpoint"
)

// Steps lists what a jump would do to the files, a line each, conflicts first.
func Steps(plan checkpoint.Plan) []question.Line {
	var conflicts, others []question.Line
	for _, step := range plan.Steps {
		verb := "restore"
		if !step.Want.Exists() {
			verb = "delete"
		} else if !step.Disk.Exists() {
			verb = "create"
		}
		switch name := plain.Line(step.Path, 200); {
		case step.Conflict != "":
			conflicts = append(conflicts, question.Line{Text: fmt.Sprintf("CONFLICT %s: %s", name, step.Conflict), Style: question.Problem})
		case !step.Folder():
			others = append(others, question.Line{Text: fmt.Sprintf("%-8s %s  +%d -%d", verb, name, step.Added, step.Removed), Style: question.Item})
		}
	}
	return append(conflicts, others...)
}

// Jump says what a jump did: where it went, its figures on one line, and anything else that the person should know.
func Jump(o jump.Outcome) (title, figures string, remarks []string) {
	plan := o.Plan
	title = "jumped " + plan.Destination
	parts := []string{"cache " + Warmth(plan.Outlook), "continuing costs " + Price(plan.Outlook)}
	if o.Scope == jump.FilesOnly {
		title, parts = "files moved "+plan.Destination, nil
	}
	if files := len(checkpoint.Files(o.Changes)); files > 0 {
		parts = append(parts, plain.Count(files, "file")+" restored")
	} else if len(plan.Files.Steps) > 0 {
		parts = append(parts, "files left as they are")
	}
	if len(o.Left) > 0 {
		remarks = append(remarks, "Left alone, since someone else changed them: "+strings.Join(o.Left, ", "))
	}
	return title, strings.Join(parts, " · "), remarks
}
