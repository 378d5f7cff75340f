package headless

import (
	"slices"
	"strings"

	"stet/session/command"
	"stet/session/report"
)

// reportWidth is what reports are laid out for, since a pipe has no width.
const reportWidth = 100

// Lines is a command's output as plain text.
func Lines(out command.Output) []string {
	switch out := out.(type) {
	case command.Note:
		return []string{string(out)}
	case command.Hint:
		return []string{string(out)}
	case command.Problem:
		return []string{string(out)}
	case command.Divider:
		return []string{string(out)}
	case command.List:
		var rows []string
		for _, row := range out.Rows {
			rows = append(rows, strings.TrimSpace(row.Name+"\t"+row.Text))
		}
		return rows
	case command.Report:
		return out.Draw(reportWidth, report.NoPaint())
	case command.Diff:
		return []string{out.Text}
	case command.SideAnswer:
		return []string{out.Text}
	case command.Compared:
		return comparison(out.Try)
	case command.Jumped:
		title, figures, remarks := report.Jump(out.Outcome)
		return slices.Concat([]string{title + ": " + figures}, remarks, out.Plan.Cautions)
	}
	return nil
}
