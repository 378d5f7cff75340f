package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"stet/internal/llm"
)

// These remedies take their value from the error: an effort or an output limit that the server would accept.

// effortLevels are in order from the lowest.
var effortLevels = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// effortsSent lists a request's efforts in the order in which they take effect. The first may be "", the provider's default.
func effortsSent(req llm.Request) []string {
	sent := []string{req.Prefix.Settings.Effort}
	for _, m := range req.History {
		if m.Effort != "" {
			sent = append(sent, m.Effort)
		}
	}
	return sent
}

func (c *Client) effortLesson(words string, ask Ask) (Lesson, bool) {
	if !matches(`effort|thinking[ _]?level`, words) {
		return Lesson{}, false
	}
	sent := effortsSent(ask.Request)
	named := slices.DeleteFunc(slices.Clone(effortLevels), func(level string) bool {
		// "None" is also how Python writes a missing value, and "max" may be short for maximum.
		return !slices.Contains(strings.FieldsFunc(compiled(`=none|(?m)^none$|max (allowed|effort|level|is)`).ReplaceAllString(words, ""), notInName), level)
	})
	rank := func(level string) int { return slices.Index(effortLevels, level) }
	byRank := func(a, b string) int { return rank(a) - rank(b) }
	refused := slices.MaxFunc(sent, byRank)
	if both := slices.DeleteFunc(slices.Clone(sent), func(level string) bool { return !slices.Contains(named, level) }); len(both) > 0 &&
		matches(`not support|unsupported|invalid value`, words) {
		refused = slices.MaxFunc(both, byRank)
	}
	lesson := Lesson{Workaround: otherEffort, From: refused, Frozen: true, Until: time.Now().Add(shortLessonLife)}
	choices := slices.DeleteFunc(slices.Clone(named), func(level string) bool { return level == refused || c.effortRefused(level) })
	switch {
	case len(named) == 0 && len(sent) > 1 && matches(unknownMember, words):
		return Lesson{}, false // it is the appended change that is unknown
	case len(named) == 0 && !matches(`exceed|above|\bcap|limit|maximum|organi[sz]ation|invalid value`, words):
		return Lesson{Workaround: NoEffort, Change: NoEffortChange, Frozen: true, Until: time.Now().Add(lessonLife)}, refused != ""
	case refused == "" && len(choices) > 0: // the provider's default is above the cap, which is the lowest level named
		lesson.To = choices[0]
	case refused == "":
		return Lesson{}, false
	case len(choices) > 0:
		lesson.To = cmp.Or(highestBelow(choices, refused), choices[0])
	default:
		known := c.Model.Efforts
		if len(known) == 0 {
			known = []string{"low", "medium", "high"}
		}
		lesson.To = highestBelow(slices.DeleteFunc(slices.Clone(known), func(level string) bool { return level == "none" || c.effortRefused(level) }), refused)
	}
	lesson.Change = fmt.Sprintf("using the effort %s in place of %s", cmp.Or(lesson.To, "that the provider chooses"), cmp.Or(refused, "the default"))
	return lesson, true
}

// highestBelow gives "" if no choice is below the level.
func highestBelow(choices []string, level string) string {
	for _, lower := range slices.Backward(effortLevels[:max(slices.Index(effortLevels, level), 0)]) {
		if slices.Contains(choices, lower) {
			return lower
		}
	}
	return ""
}

// leastOutput is the lowest limit under which a reply is still of use.
const leastOutput = 256

func (c *Client) outputLesson(f *failure, ask Ask) (Lesson, bool) {
	if ask.Renew || !matches(outputNames, f.words) {
		return Lesson{}, false
	}
	plan, numbers := c.plan(ask), numbersIn(f.words)
	sent := plan.Output
	if sent == 0 && len(numbers) > 1 {
		sent = slices.Max(numbers) // the server's own default
	}
	numbers = slices.DeleteFunc(numbers, func(n int) bool { return sent > 0 && n >= sent })
	lesson := Lesson{Workaround: outputCap, Limit: sent / 2, Until: time.Now().Add(lessonLife)}
	if len(numbers) > 0 && (slices.Max(numbers) > 1 || f.fault == llm.FaultQuota) {
		lesson.Limit = slices.Max(numbers)
	}
	switch {
	case f.fault == llm.FaultQuota: // each request leaves less credit, until more is bought
		lesson.Limit, lesson.Until = lesson.Limit*9/10, time.Now().Add(creditLessonLife)
	case matches(`exclusive|less than \d|< \d`, f.words):
		lesson.Limit--
	}
	lesson.Change = fmt.Sprintf("asking for at most %d tokens of output", lesson.Limit)
	ask.OutputCap = lesson.Limit
	return lesson, lesson.Limit >= leastOutput && c.plan(ask).Output != plan.Output
}

// NoOutputLimit is the remedy for a server that does not know the member with the output limit.
func NoOutputLimit(member string) Remedy {
	r := Optional(member)
	r.Named = `(?s)(` + unknownMember + `|not supported).*` + member + `|` + member + `.*(` + unknownMember + `|is not supported)`
	return r
}
