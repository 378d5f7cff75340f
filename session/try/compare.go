package try

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stet/internal/text/plain"
	"stet/session/notice"
	"stet/session/report"
)

// Verdict is an attempt's state in a word or two.
func (a Attempt) Verdict() string {
	switch {
	case a.Asking:
		return "asks you"
	case a.State != Ended:
		return "working"
	case a.Stopped:
		return "stopped"
	case a.Problem != "":
		return "unfinished"
	case a.Passed == nil:
		return "done"
	case *a.Passed:
		return "passed"
	}
	return "failed"
}

// Changed is the size of an attempt's diff.
func (a Attempt) Changed() string {
	if a.Size.Files == 0 {
		return "no changes"
	}
	return fmt.Sprintf("%s +%d -%d", plain.Count(a.Size.Files, "file"), a.Size.Added, a.Size.Removed)
}

// Name tells an attempt from the others: by its approach, and by its model if they differ in that. It is safe to print.
func (t *Try) Name(a Attempt) string {
	name := plain.Line(a.Approach, 60)
	if slices.ContainsFunc(t.Attempts(), func(other Attempt) bool { return other.Model != a.Model }) {
		name = plain.Line(a.Model[strings.LastIndexByte(a.Model, '/')+1:], 60) + ", " + name
	}
	return name
}

// Comparison lays out the attempts' figures as a table. Its lines are safe to print.
func (t *Try) Comparison(p report.Paint) (lines []string) {
	const row = "%s  %-10s  %-18s  %7s  %5s  %6s  %5s  %s"
	lines = append(lines, p.Dim(fmt.Sprintf(row, " ", "result", "diff", "cost", "hit", "time", "node", "approach")))
	attempts := t.Attempts()
	for _, a := range attempts {
		verdict, node := fmt.Sprintf("%-10s", a.Verdict()), "-"
		if a.Problem != "" || a.Passed != nil && !*a.Passed {
			verdict = p.Warn(verdict)
		} else {
			verdict = p.Read(verdict)
		}
		if a.Node != 0 {
			node = a.Node.String()
		}
		lines = append(lines, fmt.Sprintf(row, p.Bold(fmt.Sprint(a.Number)), verdict, a.Changed(), report.Cost(a.Total),
			report.Percent(a.Total.Hit()), elapsed(a.Took), node, t.Name(a)))
	}
	return lines
}

func elapsed(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// checkLines is how much of a failed check's output a comparison shows.
const checkLines = 6

// Trouble says why an attempt did not finish, or gives the end of its failed check. It is empty for any other.
func (a Attempt) Trouble() string {
	switch {
	case a.Stopped:
		return ""
	case a.Passed != nil && !*a.Passed:
		lines := strings.Split(strings.TrimSpace(a.CheckOutput), "\n")
		return strings.Join(lines[max(len(lines)-checkLines, 0):], "\n")
	}
	return a.Problem
}

// maxJudged is how much of one attempt's diff the model is shown.
const maxJudged = 40_000

// JudgeQuestion asks a model that has seen none of the attempts which it would keep.
func (t *Try) JudgeQuestion() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Which of these attempts would you keep, and why?\nJudge by the diffs, since an answer may claim too much. "+
		"The files that you can read hold none of these changes. Each was asked:\n%s\n", t.Prompt.Typed)
	for _, a := range t.Attempts() {
		diff := t.Diff(a)
		if len(diff) > maxJudged {
			diff = plain.Valid(diff[:maxJudged]) + fmt.Sprintf("\n[%d more bytes of this diff are left out]", len(diff)-maxJudged)
		}
		fmt.Fprintf(&text, "\n## Attempt %d: %s, %s\n", a.Number, a.Verdict(), a.Changed())
		if trouble := a.Trouble(); trouble != "" {
			text.WriteString(trouble + "\n")
		}
		fmt.Fprintf(&text, "Its answer:\n%s\nIts diff:\n%s\n", a.Answer, diff)
	}
	return notice.Defuse(text.String())
}
