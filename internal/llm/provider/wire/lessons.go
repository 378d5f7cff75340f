package wire

import (
	"slices"
	"strings"
	"sync"
	"time"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

// A lesson lapses, since servers are upgraded and accounts change. Learning it again costs one refused request.
const (
	lessonLife       = 30 * 24 * time.Hour
	shortLessonLife  = 24 * time.Hour // for efforts and guesses
	creditLessonLife = time.Hour
)

// Lesson is a change that a server has been found to need.
type Lesson struct {
	Workaround llm.Workaround `json:"workaround"`
	Change     string         `json:"change"`
	From       string         `json:"from,omitempty"` // the effort that is refused
	To         string         `json:"to,omitempty"`   // and the one to use
	Limit      int            `json:"limit,omitzero"` // of output
	// Frozen says that it changes cached bytes, so that a session takes it up only at its start or by a reset.
	Frozen bool      `json:"frozen,omitzero"`
	Until  time.Time `json:"until"`

	altersMessages bool
	guessed        bool // the error named nothing
}

// SameSubject says whether one lesson replaces the other.
func (l Lesson) SameSubject(other Lesson) bool {
	return l.Workaround == other.Workaround && l.From == other.From
}

func (l Lesson) apply(s llm.Settings) llm.Settings {
	switch l.Workaround {
	case otherEffort:
		if s.Effort == l.From {
			s.Effort = l.To
		}
	case NoEffort:
		s.Effort = ""
	case NoAppendedEffort:
		s.AppendsEffort = false
	case NoLongCache:
		s.LongCache = false
	case NoThinking:
		s.Thinking = ""
		if s.Effort == "none" {
			s.Effort = ""
		}
	case BudgetThinking:
		s.Thinking = llm.ThinkingBudget
	case AdaptiveThinking:
		s.Thinking = llm.ThinkingAdaptive
	default:
		s.Workarounds = s.Workarounds.With(l.Workaround)
	}
	return s
}

// Memory keeps one endpoint's lessons for one model between processes.
type Memory interface {
	Recall() []Lesson
	Remember([]Lesson)
}

// lessons are what a Client has learned. One is proven once a request that followed it has been answered.
type lessons struct {
	mu               sync.Mutex
	recalled         bool
	proven, unproven []Lesson
}

// withLessons runs a function with the lessons locked and up to date.
func (c *Client) withLessons(use func(*lessons)) {
	l := &c.lessons
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.recalled && c.Memory != nil {
		l.proven, l.recalled = c.Memory.Recall(), true
	}
	l.proven = slices.DeleteFunc(l.proven, func(lesson Lesson) bool { return time.Now().After(lesson.Until) })
	use(l)
}

// Adapt implements llm.Provider.
func (c *Client) Adapt(s llm.Settings) llm.Settings {
	s.Markers, s.Workarounds = c.MarkerPlace(), c.Needs
	c.withLessons(func(l *lessons) {
		for _, lesson := range l.proven {
			if lesson.Frozen {
				s = lesson.apply(s)
			}
		}
	})
	return s
}

func (c *Client) ask(req llm.Request, renew bool) Ask {
	ask := Ask{Request: req, Renew: renew, Workarounds: req.Prefix.Settings.Workarounds}
	c.withLessons(func(l *lessons) {
		for _, lesson := range slices.Concat(l.proven, l.unproven) {
			switch {
			case lesson.Workaround == outputCap:
				ask.OutputCap = lesson.Limit
			case !lesson.Frozen:
				ask.Workarounds = ask.Workarounds.With(lesson.Workaround)
			}
		}
	})
	return ask
}

func (c *Client) effortRefused(level string) (refused bool) {
	c.withLessons(func(l *lessons) {
		refused = slices.ContainsFunc(slices.Concat(l.proven, l.unproven), Lesson{Workaround: otherEffort, From: level}.SameSubject)
	})
	return refused
}

func (c *Client) tryLesson(lesson Lesson) {
	c.withLessons(func(l *lessons) { l.unproven = append(slices.DeleteFunc(l.unproven, lesson.SameSubject), lesson) })
}

// confirmLessons follows a request that was answered with these settings.
func (c *Client) confirmLessons(s llm.Settings) {
	var confirmed []Lesson
	c.withLessons(func(l *lessons) {
		l.unproven = slices.DeleteFunc(l.unproven, func(lesson Lesson) bool {
			followed := !lesson.Frozen || lesson.apply(s) == s
			if followed && lesson.Workaround != NoPreviousID {
				confirmed = append(confirmed, lesson)
				l.proven = append(slices.DeleteFunc(l.proven, lesson.SameSubject), lesson)
			}
			return followed
		})
	})
	if len(confirmed) > 0 && c.Memory != nil {
		c.Memory.Remember(confirmed)
	}
}

// dropUnproven forgets the changes that ended in a refusal all the same.
func (c *Client) dropUnproven(f *failure) {
	if f.fault != llm.FaultOverflow && f.fault != llm.FaultThinking && f.fault != llm.FaultImage { // the session mends these
		c.withLessons(func(l *lessons) { l.unproven = nil })
	}
}

// announce is the one line that tells the person of a lesson.
func (c *Client) announce(f *failure, lesson Lesson) string {
	return lesson.Change + ", because " + c.Endpoint.Name + " said: " + strings.TrimRight(plain.Line(f.reason, 160), ". ")
}

// repair is the error that asks the session for a reset. That folds any appended efforts into the settings.
func (c *Client) repair(f *failure, lesson Lesson, req llm.Request) *llm.Error {
	settings, efforts := req.Prefix.Settings, effortsSent(req)
	settings.Effort = efforts[len(efforts)-1]
	e := f.explain(c.Endpoint, c.Model, 1)
	e.Fault = llm.FaultSettings
	e.Repair = &llm.Repair{Reason: c.announce(f, lesson), Settings: lesson.apply(settings), KeepThinking: !lesson.altersMessages && len(efforts) == 1}
	return e
}

// markerSlack is more than servers add to a prompt after its last marker.
const markerSlack = 64

// markedRequest is an answered request, and how much of it the server said was in its cache.
type markedRequest struct {
	prefix           *llm.Prefix
	messages, cached int
}

// checkMarkers learns from the counts what no error says. If the cached part has not grown although the request has, the
// marker on the last result was ignored.
func (c *Client) checkMarkers(req llm.Request, plan Plan, usage llm.Usage, watch func(llm.Progress)) {
	now := &markedRequest{req.Prefix, len(req.History), usage.Read + usage.Write}
	before := c.lastMarked.Swap(now)
	if plan.IfUnheeded == "" || before == nil || before.prefix != now.prefix || before.messages != req.Anchor || before.messages >= now.messages {
		return
	}
	if usage.Read > 0 && now.cached == before.cached && usage.Miss > markerSlack {
		change := "putting the cache markers of results in another place"
		c.tryLesson(Lesson{Workaround: plan.IfUnheeded, Change: change, Until: time.Now().Add(lessonLife)})
		watch(llm.Adapted(change + ", because " + c.Endpoint.Name + " did not cache them"))
	}
}
