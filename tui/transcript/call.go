package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stet/internal/text/plain"
	"stet/store/checkpoint"
	"stet/store/effect"
	"stet/tools"
	"stet/tools/toolinfo"
	"stet/tui/diffview"
	"stet/tui/markdown"
	"stet/tui/theme"
)

// result draws a finished call: its line, and below that what it changed or gave.
func (l Look) result(entry Entry) []string {
	result := entry.Body.Result
	mark, outcome := l.outcomeMark(result.Failed), entry.Body.Effect.Summary
	if result.Failed && entry.Body.Effect.OwnLines == nil && strings.HasPrefix(result.Text, strings.TrimSuffix(outcome, "…")) {
		outcome = "" // the text follows, whole
	}
	lines := slices.Concat(l.heading(mark, entry, outcome), l.arguments(argumentsOf(entry.Call)), l.given(entry), l.remarks(entry.Body.Effect), l.objection(entry.Body.Effect.Objection))
	if entry.Body.Effect.Diff == "" {
		lines = append(lines, l.changed("  changed ", entry.Node.Changes)...)
	}
	if l.Whole {
		lines = append(lines, l.aside(linesOf(result.Notices))...)
	}
	return lines
}

// heading is a call's line. A command or a question that does not fit there stands beneath, as does any subject once unfolded.
func (l Look) heading(mark string, entry Entry, outcome string) []string {
	if r := entry.run; r != nil {
		return []string{l.runLine(mark, r, r.until)}
	}
	line, tool := l.Call(mark, entry.Node.Title, outcome), toolinfo.Meant(entry.Call.Tool)
	limit, wrap := commandLines, theme.WrapCode
	if tool == toolinfo.Ask {
		limit, wrap = promptLines, theme.Wrap
	} else if tool != toolinfo.Bash && !l.Whole {
		return []string{line}
	}
	subject := strings.TrimSpace(tools.Subject(entry.Call))
	if !strings.Contains(subject, "\n") && strings.Contains(line, plain.Line(subject, l.Width)) && theme.Width(subject) < l.Width {
		return []string{line}
	}
	rows := l.opening(subject, limit, func(line string) []string { return wrap(line, l.Width-4) })
	return append([]string{l.Call(mark, entry.Call.Tool, outcome)}, indent(indent(rows))...)
}

func (l Look) outcomeMark(failed bool) string {
	if failed {
		return l.Theme.Bad("✗")
	}
	return l.Theme.Good("✓")
}

// given draws what stands under a call's line.
func (l Look) given(entry Entry) []string {
	result, e := entry.Body.Result, entry.Body.Effect
	tool := toolinfo.Meant(result.Tool)
	l.partial = entry.shortened()
	output := func() []string {
		text := l.ownOutput(entry, strings.TrimSuffix(result.Text, e.Objection))
		if tool == toolinfo.Bash || tool == toolinfo.Job {
			return printed(text)
		}
		return linesOf(text)
	}
	switch {
	case result.Failed:
		return l.failure(output())
	case e.Diff != "":
		return l.diff(e.Diff)
	case e.Plan != nil:
		return indent(l.Plan(*e.Plan, len(*e.Plan)))
	case tools.TaskOf(entry.Call) != "":
		return l.firstLines(l.prose(output()))
	case tool == toolinfo.Ask:
		return l.head(l.quote(output(), promptLines, l.Theme.Faint, l.Theme.Plain), promptLines)
	case tool == toolinfo.MCP:
		return l.firstLines(output())
	case runsForALog(entry.Call):
		return l.lastLines(output(), l.logEnd)
	case l.Whole, toolinfo.Of(tool).ShowsOutput:
		return l.lastLines(output(), l.aside)
	}
	return nil
}

// changed names as many of a command's files as fit on a line, leaving out what git ignores.
func (l Look) changed(lead string, changes []checkpoint.Change) []string {
	files := slices.DeleteFunc(checkpoint.Files(checkpoint.Net(changes)), func(c checkpoint.Change) bool {
		return c.Ignored || c.Author == checkpoint.ByPerson || c.Author == checkpoint.ByJob
	})
	if len(files) == 0 {
		return nil
	}
	line, named := lead+plain.Line(files[0].Path, l.Width), 1
	for ; named < len(files) && theme.Width(line+", "+files[named].Path+" and 999 more") <= l.Width; named++ {
		line += ", " + plain.Line(files[named].Path, l.Width)
	}
	more := ""
	if named < len(files) {
		more = fmt.Sprintf(" and %d more", len(files)-named)
	}
	return []string{l.Theme.Dim(theme.Truncate(line, l.Width-len(more)) + more)}
}

// objection draws what a hook said against a call: its first line says so, and the rest is like a failure's output.
func (l Look) objection(text string) []string {
	lines := printed(text)
	if lines == nil {
		return nil
	}
	return append(l.quote(lines[:1], 8, l.Theme.Bad, l.Theme.Warn), l.failure(lines[1:])...)
}

// prose lays out a sub-agent's report as rows without styles, to stand behind a bar.
func (l Look) prose(lines []string) []string {
	rows := markdown.Render(strings.Join(lines, "\n"), l.Width-theme.Width(gutter), theme.New(l.Theme.Dark, false))
	return strings.Split(ansi.Strip(strings.Join(rows, "\n")), "\n")
}

// ownOutput is a result's text without the notes that end it for the model's sake. Unfolded, most of them stay.
func (l Look) ownOutput(entry Entry, text string) string {
	e := entry.Body.Effect
	switch {
	case entry.Spilled != "":
		return entry.Spilled
	case e.OwnLines == nil || l.Whole:
		return bare(text, e)
	}
	lines := strings.SplitAfter(text, "\n")
	return bare(strings.Join(lines[:min(len(lines), *e.OwnLines)], ""), e)
}

// remarks draws what the person should know of those notes.
func (l Look) remarks(e *effect.Record) (lines []string) {
	if l.Whole && e.OwnLines != nil && e.Spill == "" {
		return nil // the notes themselves are on show
	}
	for _, remark := range linesOf(e.Remarks) {
		lines = append(lines, indent(theme.Wrap(l.Theme.Dim(plain.Line(strings.Trim(remark, "[]"), 400)), l.Width-2))...)
	}
	return lines
}

// bare leaves out the notes that never tell the person anything: the outcome, which stands beside the call already, and
// where to read the whole.
func bare(output string, e *effect.Record) string {
	outcome, _, _ := strings.Cut(e.Summary, ", ") // without the time and the like
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	notes := len(lines)
	for notes > 0 && strings.HasPrefix(lines[notes-1], "[") {
		notes--
	}
	kept := slices.DeleteFunc(lines[notes:], func(line string) bool {
		return line == "["+outcome+"]" || line == "["+e.Summary+"]" || line == "["+tools.WholeAt(e.Spill)+"]"
	})
	output = strings.Join(lines[:notes+len(kept)], "\n")
	if output == tools.NoOutput {
		return ""
	}
	return output
}

// diff draws a change to the file that the line above names. Only the start of a long one is worth drawing.
func (l Look) diff(unified string) []string {
	opts := diffview.Options{Unnamed: true, NoSyntax: l.noSyntax}
	if !l.Whole {
		opts.Rows = diffLines
	}
	rows, hidden := opts.Render(unified, l.Width-2, l.Theme)
	if hidden > 0 {
		rows = append(rows, l.more(hidden))
	}
	return indent(rows)
}

// Call draws a call on one line, keeping its outcome in view.
func (l Look) Call(mark, title, outcome string) string {
	tool, subject, _ := strings.Cut(plain.Line(title, 400), " ")
	if outcome != "" {
		outcome = theme.Truncate(" · "+plain.Line(outcome, 200), l.Width*2/3)
	}
	return theme.Truncate(strings.TrimSpace(mark+" "+l.Theme.Bold(tool)+" "+subject), l.Width-theme.Width(outcome)) + l.Theme.Dim(outcome)
}

// shellLine draws the person's own command.
func (l Look) shellLine(entry Entry, withOutput bool) []string {
	t, body := l.Theme, entry.Body
	lines := l.Prompt(body.Typed())
	if withOutput {
		l.partial = entry.shortened()
		lines = append(lines, l.keyed(printed(l.ownOutput(entry, body.CommandOutput())), shellLines, t.Faint)...)
	}
	lines = append(lines, t.Dim("  "+plain.Line(body.Effect.Summary, l.Width-2)))
	return slices.Concat(lines, l.remarks(body.Effect), l.changed("  changed ", entry.Node.Changes))
}
