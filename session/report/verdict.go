package report

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
)

// Explanation is a cache verdict in the person's words, safe to print. "Lost" is its word for tokens that could have
// been read and were not; "miss" is only ever the provider's count.
type Explanation struct {
	Headline string   // a sentence: what was lost, and why
	Remedy   string   // empty where there is nothing to do
	Details  []string // where bytes changed, and the provider's own diagnosis
}

// Explained says why a request read what it did. It is empty for a healthy one.
func Explained(v cache.Verdict) (e Explanation) {
	switch {
	case v.Cause == "":
		return e
	case v.Lost > 0:
		e.Headline = lossHeadline(v, Reason(v))
	case v.Undeclared:
		e.Headline = "Cache at risk: " + Reason(v) + "."
	default:
		e.Headline = "Nothing lost: " + Reason(v) + "."
	}
	if v.Alert() {
		e.Remedy = Remedy(v)
	}
	e.Details = Difference(v.Change)
	if v.Opinion != "" {
		e.Details = append(e.Details, "The provider's own diagnosis: "+plain.Line(v.Opinion, 200))
	}
	return e
}

// Lines gives the parts in order.
func (e Explanation) Lines() []string {
	return slices.DeleteFunc(append([]string{e.Headline, e.Remedy}, e.Details...), func(line string) bool { return line == "" })
}

// Explain is Explained as lines.
func Explain(v cache.Verdict) []string { return Explained(v).Lines() }

func lossHeadline(v cache.Verdict, reason string) string {
	lead, amount := "Cache lost ", Tokens(v.Lost)+" tokens"
	if v.Confirmed {
		lead = "Your reset cost "
	}
	if v.LostCost != nil {
		amount = Dollars(v.LostCost) + " (" + amount + ")"
	}
	return lead + amount + ": " + reason + "."
}

// Difference shows where bytes changed, exactly.
func Difference(c *cache.Change) []string {
	if c == nil {
		return nil
	}
	where := "Changed: " + c.Block
	if c.Offset > 0 {
		where += fmt.Sprintf(", at byte %d", c.Offset)
	}
	if c.Source != "" {
		where += ", from " + plain.Line(c.Source, 200)
	}
	if c.Before == c.After {
		return []string{where}
	}
	return []string{where, "- " + strconv.Quote(c.Before), "+ " + strconv.Quote(c.After)}
}

// wording is what is said of one cause.
type wording struct{ reason, remedy string }

func wordingOf(cause cache.Cause) wording {
	const switchEarly = "Switch at the start of a session or after /compact, when there is little to send again."
	switch cause {
	case cache.FirstRequest:
		return wording{"this was the first request, so there was little to read yet", ""}
	case cache.NewContent:
		return wording{"much of this request was new", ""}
	case cache.BelowMinimum:
		return wording{"the conversation was still too short for this model to cache", ""}
	case cache.Compacted:
		return wording{"the history had just been replaced by its summary", ""}
	case cache.Expired:
		return wording{"it expired during a pause", "Before a long break, /compact leaves less to send again."}
	case cache.Branch:
		return wording{"the provider had dropped this branch while you worked on another",
			"/tree shows which branches are cold, and what continuing there costs, before you jump."}
	case cache.SystemChanged:
		return wording{"the instructions at the start of every request changed",
			"Skip /reload in a long session: the model is told of edited instructions anyway."}
	case cache.ToolsChanged:
		return wording{"the tools changed to those of a newer stet",
			"Skip /reload in a long session: it goes on with the tools that it began with."}
	case cache.HistoryChanged:
		return wording{"an earlier message had to be sent differently", "This is paid once. If it repeats, run `stet audit`."}
	case cache.ModelChanged:
		return wording{"the model changed, and each model has a cache of its own", switchEarly}
	case cache.SettingsChanged:
		return wording{"a setting that the provider's cache depends on changed",
			"This is paid once. `stet doctor` shows the settings that the provider has refused."}
	case cache.NoMarkers:
		return wording{"this model caches only when asked to, and stet did not ask",
			"Run /reload. If it goes on, set cache_markers = true for this provider and /reload again."}
	}
	return wording{"stet sent the same text as before, but the provider did not reuse it",
		"Once is chance. If it repeats, run `stet doctor --probe`: a gateway may be defeating the cache."}
}

// Reason is a verdict's cause as a clause, or empty for a healthy request.
func Reason(v cache.Verdict) string {
	reason := wordingOf(v.Cause).reason
	switch block := changedBlock(v); {
	case v.Cause == "":
		return ""
	case v.Cause == cache.Expired && v.Idle > 0:
		return reason + " of " + Span(time.Duration(v.Idle*float64(time.Second)))
	case v.Undeclared:
		return "something that had been sent before changed, and no reset declared it"
	case block == cache.ProjectBlock && v.Change.Source != "":
		return "the instructions in " + plain.Line(v.Change.Source, 80) + " changed"
	case block == cache.EffortBlock:
		return "the thinking effort changed"
	case block == cache.ImagesBlock:
		return "this provider starts its cache anew at a conversation's first image"
	}
	return reason
}

const undeclaredRemedy = "Unless you have changed the provider's settings, this is a bug in stet: please report it with the output of `stet audit`."

// Remedy says what would avoid a verdict's cause, or is empty if nothing is amiss.
func Remedy(v cache.Verdict) string {
	switch block := changedBlock(v); {
	case v.Undeclared:
		return undeclaredRemedy
	case v.Prevention == cache.KeepAlive:
		return "Set keep_alive = true, and stet renews the cache whenever it is open and waiting."
	case v.Prevention == cache.LongCache:
		return "Start a session with --long-cache if such pauses are usual."
	case block == cache.EffortBlock:
		return wordingOf(cache.ModelChanged).remedy
	case block == cache.ImagesBlock:
		return "This is paid once: later images keep the cache."
	}
	return wordingOf(v.Cause).remedy
}

func changedBlock(v cache.Verdict) string {
	if v.Change == nil {
		return ""
	}
	return v.Change.Block
}
