package wire

import (
	"bytes"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
)

// Remedy is another way to send something that a server may refuse.
type Remedy struct {
	Workaround llm.Workaround
	Change     string // what is done instead, as "sending X" or "leaving out X"
	Named      string // a pattern for the words, in lower case, by which an error names the thing
	// InHistory is a fragment of JSON that the messages hold if the remedy changes them.
	InHistory string
	// Anywhere says that the error may point at a message, although the remedy does not change how any is encoded.
	Anywhere bool
	// Fault is a kind of failure that it may mend besides a plain refusal.
	Fault llm.Fault
}

// The workarounds that more than one format has. Those that change a field of the settings are not kept in the set.
const (
	NoMarkers        llm.Workaround = "no_markers"
	BareReplies      llm.Workaround = "bare_replies"
	NoLongCache      llm.Workaround = "no_long_cache"
	NoAppendedEffort llm.Workaround = "no_appended_effort"
	NoEffort         llm.Workaround = "no_effort"
	NoThinking       llm.Workaround = "no_thinking"
	BudgetThinking   llm.Workaround = "budget_thinking"
	AdaptiveThinking llm.Workaround = "adaptive_thinking"
	// NoPreviousID mends one request, since the next has another id.
	NoPreviousID llm.Workaround = "no_previous_id"

	unmarkedInstructions llm.Workaround = "unmarked_instructions"
	otherEffort          llm.Workaround = "other_effort"
	outputCap            llm.Workaround = "output_cap"
)

// What the person is told of those that several remedies share.
const (
	NoEffortChange    = "leaving the effort to the provider"
	NoMarkersChange   = "sending no cache markers"
	BareRepliesChange = "sending earlier replies as text and calls alone"
)

const omitPrefix = "omit:"

// Omitted is the workaround that leaves out a member of the request, named by its dotted path.
func Omitted(path string) llm.Workaround { return llm.Workaround(omitPrefix + path) }

// Optional is the remedy for a member that the request can do without. An error may name it by its own name, or by any of
// the other patterns.
func Optional(path string, others ...string) Remedy {
	name := path[strings.LastIndex(path, ".")+1:]
	return Remedy{Workaround: Omitted(path), Change: "leaving out " + path, Named: strings.Join(append(others, Member(name)), "|")}
}

// NoStreaming is the remedy for a model that may not be streamed. The bare word is in too many errors to count.
func NoStreaming() Remedy {
	return Remedy{
		Workaround: Omitted("stream"), Change: "taking each reply whole",
		Named: `param: stream\b|verified to stream|['"\x60]stream['"\x60]|stream(ing)? is not (supported|allowed)|not support stream`,
	}
}

// Member is the pattern by which errors name a member. A name that is also a plain word has to be set off as a name.
func Member(name string) string {
	if spaced := strings.ToLower(compiled(`_?([A-Z])|_`).ReplaceAllString(name, `_?$1`)); spaced != name {
		return `\b` + spaced + `\b`
	}
	const marks = `'"\x60`
	return strings.ReplaceAll(`[`+marks+`.\[]NAME\b|\bNAME([`+marks+`:\]]|\.\w)|`+
		`(param|parameter|field|argument|property|supplied|support|key)s?:? NAME\b|\bNAME (is |are )?(not|un|parameter|field)`, "NAME", name)
}

// Omit removes from an object the members that the workarounds leave out.
func Omit(object jsontext.Value, workarounds llm.Workarounds) jsontext.Value {
	for _, w := range workarounds.All() {
		if path, found := strings.CutPrefix(string(w), omitPrefix); found {
			object = omit(object, path)
		}
	}
	return object
}

func omit(object jsontext.Value, path string) jsontext.Value {
	name, rest, nested := strings.Cut(path, ".")
	for member, value := range Members(object) {
		if member != name {
			continue
		}
		if inner := omit(value, rest); nested && Filled(inner) {
			return Set(object, name, inner)
		}
		return Set(object, name, nil)
	}
	return object
}

// MarkerRemedies are those of every wire that takes cache_control.
func MarkerRemedies(narrower ...Remedy) []Remedy {
	return slices.Concat(
		[]Remedy{{Workaround: NoLongCache, Change: "using the short cache lifetime", Named: `\bttl\b|extended.cache`, Anywhere: true}},
		// A gateway may add markers of its own to the four.
		[]Remedy{{Workaround: unmarkedInstructions, Change: "sending fewer cache markers", Named: `(maximum|at most|more than|too many).*cache_control`, Anywhere: true}},
		narrower,
		[]Remedy{{Workaround: NoMarkers, Change: NoMarkersChange, Named: `cache_?control|cache_?point|prompt caching`, Anywhere: true}},
	)
}

// lessonFrom finds the change that a failure calls for: the first remedy that it names and that would alter the request.
func (c *Client) lessonFrom(f *failure, ask Ask) (Lesson, bool) {
	if f.status == 0 || f.status == http.StatusUnauthorized || f.status == http.StatusTooManyRequests {
		return Lesson{}, false
	}
	// Gateways pass on a refusal as their own failure. Mistaking a passing one for it would teach a false lesson.
	refusal := f.fault == llm.FaultRequest || f.status < 500 && (f.fault == llm.FaultKey || f.fault == llm.FaultModel || f.fault == llm.FaultUnavailable) ||
		f.fault == llm.FaultUnavailable && matches(unknownMember, f.words)
	// What follows such words lists the members that the server does take.
	words := compiled(`(expected one of|(supported|allowed|valid) (param|field)\w* are).*`).ReplaceAllString(f.words, "")
	aboutMessage := matches(`(messages|input|contents)\W{1,4}\d`, words)
	if refusal {
		if lesson, found := c.effortLesson(f.words, ask); found {
			return lesson, true
		}
	}
	for _, r := range c.Remedies() {
		fits := (refusal || r.Fault == f.fault) && (!aboutMessage || r.Anywhere || r.InHistory != "")
		if !fits || !matches(r.Named, words) {
			continue
		}
		if lesson, alters := c.lessonOf(r, ask); alters {
			return lesson, true
		}
	}
	if refusal || f.fault == llm.FaultQuota {
		if lesson, found := c.outputLesson(f, ask); found {
			return lesson, true
		}
	}
	// Markers that nobody asked for are the likeliest reason why a gateway refuses a first request without saying why.
	if f.fault == llm.FaultRequest && c.Model.Cache.Inferred && ask.Anchor == 0 {
		lesson, alters := c.lessonOf(Remedy{Workaround: NoMarkers, Change: NoMarkersChange}, ask)
		lesson.guessed, lesson.Until = true, time.Now().Add(shortLessonLife)
		return lesson, alters
	}
	return Lesson{}, false
}

const unknownMember = `not permitted|extra_forbidden|additional propert|unexpected keyword|does not support param|` +
	`(unknown|unrecognized|unrecognised|unsupported|unexpected) (request )?(param|field|argument|name|key|propert)|is unsupported`

// lessonOf works out whether a remedy would alter the request at all, and whether it alters bytes that are cached.
func (c *Client) lessonOf(r Remedy, ask Ask) (lesson Lesson, alters bool) {
	lesson = Lesson{Workaround: r.Workaround, Change: r.Change, Until: time.Now().Add(lessonLife)}
	prefix := *ask.Prefix
	prefix.Settings = lesson.apply(prefix.Settings)
	if prefix.Settings == ask.Prefix.Settings || ask.Workarounds.Has(r.Workaround) {
		return lesson, false
	}
	changed := ask
	changed.Prefix, changed.Workarounds = &prefix, ask.Workarounds.With(r.Workaround)
	lesson.altersMessages = r.InHistory != "" &&
		slices.ContainsFunc(ask.History, func(m llm.Encoded) bool { return bytes.Contains(m.Data, []byte(r.InHistory)) })
	if r.InHistory != "" && !lesson.altersMessages {
		return lesson, false
	}
	altersCached := lesson.altersMessages || !bytes.Equal(c.Head(&prefix), c.headOf(ask.Prefix))
	lesson.Frozen = altersCached || !prefix.Settings.Workarounds.Has(r.Workaround)
	return lesson, altersCached || !reflect.DeepEqual(c.plan(changed), c.plan(ask))
}
