package headless

import (
	"fmt"
	"strings"

	"stet/session/report"
	"stet/session/try"
)

// attempt is one of a try's, in the result.
type attempt struct {
	Node    *string      `json:"node"`
	Passed  *bool        `json:"passed"` // null without a check
	Usage   report.Usage `json:"usage"`
	Model   string       `json:"model"`
	Files   int          `json:"files"`
	Added   int          `json:"added"`
	Removed int          `json:"removed"`
	Text    string       `json:"text"`
	Error   string       `json:"error,omitempty"`
}

// attemptsOf takes a nil try for none.
func attemptsOf(t *try.Try) (list []attempt) {
	if t == nil {
		return nil
	}
	for _, a := range t.Attempts() {
		entry := attempt{
			Usage: report.UsageOf(a.Total), Model: a.Model, Files: a.Size.Files, Added: a.Size.Added, Removed: a.Size.Removed,
			Text: a.Answer, Error: a.Problem,
		}
		if a.Node != 0 {
			entry.Node = new(a.Node.String())
		}
		if t.Check != "" {
			entry.Passed = new(a.Passed != nil && *a.Passed)
		}
		list = append(list, entry)
	}
	return list
}

// comparison gives the answers too, unless one is about to be kept and printed.
func comparison(t *try.Try) []string {
	lines := t.Comparison(report.NoPaint())
	if _, kept := t.Best(); kept {
		return lines
	}
	for _, a := range t.Attempts() {
		lines = append(lines, "", fmt.Sprintf("Attempt %d:", a.Number), strings.TrimSpace(a.Answer+"\n"+a.Trouble()))
	}
	if t.Tree.Saved() {
		lines = append(lines, "", "`stet rewind NODE --session "+t.Tree.ID+"` keeps one.")
	}
	return lines
}
