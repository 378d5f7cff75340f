package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/store"
)

// Totals are the figures of many sessions.
type Totals struct {
	Total    Usage   `json:"total"`
	Days     []Group `json:"days"`
	Projects []Group `json:"projects"`
	Models   []Group `json:"models"`
}

// Group is the total of one day, project or model.
type Group struct {
	Name string `json:"name"`
	Usage
	Sum cache.Total `json:"-"`
}

// Title names a session in a list.
func Title(s store.Summary) string {
	if s.Problem != "" {
		return "(unreadable; opening it says why)"
	}
	return cmp.Or(s.Title, "(no prompt)")
}

// Facts is a session's age, size, cost and id on one line.
func Facts(s store.Summary, now time.Time) string {
	facts := []string{Span(now.Sub(s.Updated)) + " ago", plain.Count(s.Prompts, "prompt"), KnownCost(s.Total()), s.ID}
	if s.ForkOf != "" {
		facts = append(facts, "forked from "+s.ForkOf)
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

// TotalsOf groups what sessions spent.
func TotalsOf(sessions []store.Summary) Totals {
	var all cache.Total
	group := func(key func(store.Summary, store.Spent) string) (groups []Group) {
		sums := map[string]cache.Total{}
		for _, s := range sessions {
			for _, spent := range s.Spent {
				sums[key(s, spent)] = sums[key(s, spent)].Plus(spent.Total)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(sums)) {
			groups = append(groups, Group{name, UsageOf(sums[name]), sums[name]})
		}
		return groups
	}
	for _, s := range sessions {
		all = all.Plus(s.Total())
	}
	return Totals{
		Total:    UsageOf(all),
		Days:     group(func(_ store.Summary, s store.Spent) string { return s.Day }),
		Projects: group(func(s store.Summary, _ store.Spent) string { return s.Folder }),
		Models:   group(func(_ store.Summary, s store.Spent) string { return s.Model }),
	}
}

// Session is a session as scripts get it.
type Session struct {
	ID      string    `json:"id"`
	Folder  string    `json:"folder"`
	Title   string    `json:"title"`
	Prompts int       `json:"prompts"`
	Updated time.Time `json:"updated"`
	Usage   Usage     `json:"usage"`
	Bytes   int64     `json:"bytes"`
	Problem string    `json:"problem,omitempty"`
}

// SessionsOf converts summaries.
func SessionsOf(sessions []store.Summary) (list []Session) {
	for _, s := range sessions {
		list = append(list, Session{s.ID, s.Folder, s.Title, s.Prompts, s.Updated, UsageOf(s.Total()), s.Bytes(), s.Problem})
	}
	return list
}
