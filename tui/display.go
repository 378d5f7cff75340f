package tui

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/session/command"
	"stet/session/jump"
	"stet/session/report"
	"stet/tui/board"
	"stet/tui/diffview"
	"stet/tui/markdown"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// display draws what commands have to show, in the scrollback or in the pager.
type display struct {
	*transcript.Transcript
	panels *panels
	height int
}

func (d *display) show(out command.Output) {
	t := d.Theme
	switch out := out.(type) {
	case command.Note:
		d.note(string(out))
	case command.Problem:
		d.problem(string(out))
	case command.Divider:
		d.Print(d.Divider(string(out))...)
	case command.List:
		d.table(out.Title, out.Rows)
	case command.Report:
		d.printOrPage(out.Title, func(width int) []string { return wrapped(out.Draw(width, d.Paint()), width) })
	case command.Diff:
		d.printOrPage(out.Title, func(width int) []string { return diffview.Render(out.Text, width, t) })
	case command.Compared:
		d.Print(board.Comparison(out.Try, d.Look)...)
	case command.SideAnswer:
		d.Print(slices.Concat(d.Divider("btw: "+plain.Line(out.Question, 200)), markdown.Render(out.Text, d.Width, t), d.Divider("the conversation is as it was"))...)
	}
}

func (d *display) note(text string) { d.Print(d.Note(d.Theme.Dim, text)...) }

func (d *display) problem(text string) { d.Print(d.Note(d.Theme.Bad, "✗ "+text)...) }

// jumped says what a jump did, and recalls where the conversation now ends.
func (d *display) jumped(j command.Jumped, recap transcript.Recap) {
	title, figures, remarks := report.Jump(j.Outcome)
	d.Print(append(d.Divider(title), d.Note(d.Theme.Dim, figures)...)...)
	if !j.Asked && len(j.Plan.Cautions) > 0 {
		remarks = append(remarks, strings.Join(j.Plan.Cautions, "\n"))
	}
	for _, remark := range remarks {
		d.note(remark)
	}
	if j.Scope != jump.FilesOnly {
		d.Print(d.Recap(recap)...)
	}
}

func (d *display) resumed(id string, last transcript.Excerpt) {
	d.Print(d.Divider("resumed session " + id)...)
	d.Print(d.Excerpt(last)...)
}

// printOrPage prints lines that fit on the screen, and pages those that do not.
func (d *display) printOrPage(title string, render func(width int) []string) {
	if lines := render(d.Width); len(lines) <= d.height-6 {
		d.Print(lines...)
	} else {
		d.panels.page(title, render)
	}
}

// table prints names beside their descriptions. Both must be safe to print.
func (d *display) table(title string, rows []command.Row) {
	t, column := d.Theme, 0
	for _, row := range rows {
		column = max(column, min(theme.Width(row.Name), d.Width/3))
	}
	lines := []string{t.Heading(title)}
	for _, row := range rows {
		lead := fmt.Sprintf("  %s  ", theme.Pad(t.Accent(row.Name), column))
		if theme.Width(row.Name) > column {
			lines, lead = append(lines, strings.TrimRight(lead, " ")), strings.Repeat(" ", column+4)
		}
		for _, line := range theme.Wrap(row.Text, d.Width-column-4) {
			lines, lead = append(lines, lead+line), strings.Repeat(" ", column+4)
		}
	}
	d.Print(lines...)
}

// wrapped breaks long lines under their own indent.
func wrapped(lines []string, width int) (out []string) {
	for _, line := range lines {
		if theme.Width(line) <= width {
			out = append(out, line)
			continue
		}
		for i, part := range theme.Wrap(line, width-6) {
			out = append(out, strings.Repeat(" ", 6*min(i, 1))+part)
		}
	}
	return out
}
