// Package statusbar draws the lines under the editor: where the work is, the model and the cache's state, then the figures.
package statusbar

import (
	"fmt"
	"strings"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
	"stet/tui/theme"
)

// Bar is what the lines are drawn from.
type Bar struct {
	session.Status
	Label             string // such as "simulated"
	Folder, GitBranch string
	Working           bool // so the next request is not the person's to weigh
	Now               time.Time
}

// part is a piece of a line. Where the line is too long, those of the highest rank go first; rank 0 never does.
type part struct {
	text string
	rank int
}

// Lines draws the two lines under the rule.
func (b Bar) Lines(width int, t *theme.Theme) []string {
	mode := t.Dim
	switch b.Mode {
	case config.ModeYolo:
		mode = t.Bad
	case config.ModePlan, config.ModeAsk:
		mode = t.Accent
	}
	first := []part{
		{t.Warn(b.Label), 0}, {plain.Line(b.Model.ID, 60), 0}, {t.Dim(b.Effort), 4}, {mode(string(b.Mode)), 0},
		{t.Dim(fmt.Sprintf("ctx %d%%", b.Outlook.Tokens*100/max(b.Budget, 1))), 1}, {b.warmth(t), 2},
	}
	if b.Renewals > 0 {
		first = append(first, part{t.Dim(plain.Count(b.Renewals, "keep-alive")), 3})
	} else if b.Keeping {
		first = append(first, part{t.Dim("keep-alive on"), 5})
	}
	if b.Jobs > 0 {
		first = append(first, part{t.Accent(plain.Count(b.Jobs, "job")), 3})
	}
	return []string{fit(first, width, t), b.figures(width, t)}
}

func fit(parts []part, width int, t *theme.Theme) (line string) {
	for rank := 5; rank >= 0; rank-- {
		var kept []string
		for _, p := range parts {
			if p.rank <= rank && theme.Width(p.text) > 0 {
				kept = append(kept, p.text)
			}
		}
		line = strings.Join(kept, t.Dim(" · "))
		if theme.Width(line) <= width {
			break
		}
	}
	return theme.Truncate(line, width)
}

func (b Bar) warmth(t *theme.Theme) string {
	o, left := b.Outlook, b.Outlook.Expires.Sub(b.Now)
	switch {
	case !b.Started && b.Session.Requests == 0, o.Tokens < b.Model.Cache.Minimum:
		return ""
	case o.Read == 0 && b.Working:
		return t.Dim("cold")
	case o.Read == 0:
		return t.Warn("cold, next prompt " + report.Price(o))
	case o.Expires.IsZero():
		return t.Dim(report.Warmth(o))
	case left >= time.Hour:
		return t.Good(report.Warmth(o) + " " + report.Span(left))
	}
	seconds := int(left.Round(time.Second).Seconds())
	return t.Good(fmt.Sprintf("%s %d:%02d", report.Warmth(o), seconds/60, seconds%60))
}

// figures keeps the three counts, a share and the cost for as long as any form of them fits.
func (b Bar) figures(width int, t *theme.Theme) string {
	cost, saved := report.Cost(b.Session), ""
	if b.Session.Saved > 0 {
		saved = ", saved " + report.Dollars(&b.Session.Saved)
	}
	if b.Model.OnPlan && b.Session.Priced == 0 {
		cost = "on your plan"
	}
	if b.Model.Prices == nil && b.Model.Cache.Style == llm.CacheLocal {
		cost = "local"
		if b.Session.Requests > 0 {
			cost, saved = fmt.Sprintf("first token %.2fs", b.FirstByte), ", prefill saved "+report.Tokens(b.Session.Read)
		}
	}
	session := " · "
	if b.Session.Requests > b.Turn.Requests { // or else the turn's share is the session's
		session = " · session " + report.Percent(b.Session.Hit()) + " · "
	}
	wide, narrow := report.Counts(b.Turn, "  "), report.Counts(b.Turn, " ")
	if b.Turn.Requests == 0 { // nothing has missed yet
		wide, narrow = strings.TrimSuffix(wide, "  0%"), strings.TrimSuffix(narrow, " 0%")
	}
	forms := []string{
		"turn: " + wide + session + cost + saved, "turn: " + narrow + session + cost + saved, "turn: " + wide + session + cost,
		narrow + session + cost, "turn: " + narrow + " · " + cost, narrow + " · " + cost, narrow + " " + cost,
	}
	// The shares give way before the counts and the cost do, but after all else.
	for _, lead := range []string{shares(b.Turn, t) + " ", ""} {
		for _, form := range forms {
			if theme.Width(lead)+theme.Width(form) <= width {
				return lead + paint(form, t)
			}
		}
	}
	return paint(theme.Truncate(forms[len(forms)-1], width), t)
}

// paint lets the figures stand out from their names. A count that is not 0 has its name in the colour of its share.
func paint(line string, t *theme.Theme) string {
	words, shares := strings.Split(line, " "), map[string]theme.Style{"read": t.Good, "write": t.Warn, "miss": t.Bad}
	for i, word := range words {
		switch ink := shares[word]; {
		case ink != nil && t.Color && i+1 < len(words) && words[i+1] != "0" && words[i+1] != "?":
			words[i] = ink(word)
		case !strings.ContainsAny(word, "0123456789"):
			words[i] = t.Dim(word)
		}
	}
	return strings.Join(words, " ")
}

// Next is how long the bar stays true, or 0 if it does until something happens. Once the person has been away
// for a while the countdown moves in larger steps, so that an idle stet sleeps.
func (b Bar) Next(idle time.Duration) time.Duration {
	left := b.Outlook.Expires.Sub(b.Now)
	step := time.Second
	switch {
	case b.Outlook.Expires.IsZero() && b.Jobs == 0:
		return 0
	case left > time.Hour && b.Jobs == 0:
		step = time.Minute
	case idle > 5*time.Second:
		step = 10 * time.Second
	}
	if left <= 0 {
		return step
	}
	return left%step + time.Millisecond
}
