// Package sessionview is the screen on which stored sessions are searched, previewed and chosen.
package sessionview

import (
	"context"
	"slices"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"stet/session/report"
	"stet/store"
	"stet/tui/dialog"
)

// Source is what the screen needs of a project and of the program around it.
type Source struct {
	Project  *store.Project
	Sessions []store.Summary // the latest first
	Query    string          // to start with
	Now      time.Time
	// Apply runs a function on the screen's goroutine. It is called from others.
	Apply func(func())
	// OnClose is called once, with the session that was chosen or with no id.
	OnClose func(id string)
}

// Screen lists the sessions that match what is typed. Searches and previews are read on other goroutines.
type Screen struct {
	source Source
	input  *textinput.Model
	query  store.Query

	matches       []store.Match
	shown         store.Query // that the matches are for
	selected, top int
	page          int
	moved         bool // the person has chosen a row since the query changed

	stopSearch context.CancelFunc // nil unless one is under way
	stopWarmUp context.CancelFunc
	chosen     bool // Enter came before the search had ended
	preview    preview
	loading    bool // a preview is being read
}

// preview is what was read for one match.
type preview struct {
	id       string
	query    store.Query
	passages []report.Passage
	err      error
}

// longestQuery is in characters.
const longestQuery = 200

// New opens the screen at the latest session.
func New(source Source) *Screen {
	s := &Screen{source: source, input: dialog.Input(dialog.Field{Prompt: "❯", Value: source.Query})}
	s.input.CharLimit = longestQuery
	ctx, stop := context.WithCancel(context.Background())
	s.stopWarmUp = stop
	s.search()
	// The first search of a session is the slow one, so that is done while the person looks at the list.
	go source.Project.Search(ctx, source.Sessions, nil, func(store.Match) {})
	return s
}

// Update handles a key or a paste. The screen is closed through OnClose, since Enter may have to wait for a search.
func (s *Screen) Update(msg tea.Msg) (cmd tea.Cmd, done bool) {
	key, _ := msg.(tea.KeyPressMsg)
	moves := map[string]int{"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1, "pgup": -s.page, "pgdown": s.page}
	s.chosen = false
	switch name := key.String(); {
	case name == "esc", name == "ctrl+c", name == "ctrl+g", name == "ctrl+d" && s.input.Value() == "":
		s.close("")
	case name == "enter":
		s.chosen = true
		s.finishChoice()
	case moves[name] != 0:
		s.selected, s.moved = max(min(s.selected+moves[name], len(s.matches)-1), 0), true
		s.loadPreview()
	default:
		*s.input, _ = s.input.Update(msg)
		if !slices.Equal(store.ParseQuery(s.input.Value()), s.query) {
			s.search()
		}
	}
	return nil, false
}

// finishChoice takes the selected session, once no better match can arrive or the person has picked a row.
func (s *Screen) finishChoice() {
	if s.chosen && len(s.matches) > 0 && (s.stopSearch == nil || s.moved) {
		s.close(s.matches[s.selected].ID)
	}
}

func (s *Screen) close(id string) {
	s.endSearch()
	s.stopWarmUp()
	s.source.OnClose(id)
}

func (s *Screen) endSearch() {
	if s.stopSearch != nil {
		s.stopSearch()
	}
	s.stopSearch = nil
}

// patience is how long a search runs between showing what it has so far.
const patience = 100 * time.Millisecond

// search starts anew for what is typed. The last matches stay on show until there are new ones, so the list is steady.
func (s *Screen) search() {
	s.endSearch()
	s.query, s.moved = store.ParseQuery(s.input.Value()), false
	source, query := s.source, s.query
	if len(query) == 0 {
		all := make([]store.Match, len(source.Sessions))
		for i := range all {
			all[i].Summary = &source.Sessions[i]
		}
		s.show(all)
		return
	}
	s.stopWarmUp()
	ctx, stop := context.WithCancel(context.Background())
	s.stopSearch = stop
	go func() {
		var found []store.Match
		deliver := func(last bool) {
			ranked := slices.Clone(found)
			slices.SortStableFunc(ranked, func(a, b store.Match) int { return int(a.Rank - b.Rank) })
			source.Apply(func() {
				if ctx.Err() != nil {
					return
				}
				if last {
					s.endSearch()
				}
				s.show(ranked)
			})
		}
		shown := time.Now()
		source.Project.Search(ctx, source.Sessions, query, func(m store.Match) {
			found = append(found, m)
			if time.Since(shown) > patience {
				deliver(false)
				shown = time.Now()
			}
		})
		deliver(true)
	}()
}

// show replaces the matches. A row that the person has moved to stays selected.
func (s *Screen) show(matches []store.Match) {
	at := -1
	if s.moved && len(s.matches) > 0 {
		was := s.matches[s.selected].Summary
		at = slices.IndexFunc(matches, func(m store.Match) bool { return m.Summary == was })
	}
	s.matches, s.shown, s.selected, s.moved = matches, s.query, max(at, 0), at >= 0
	s.loadPreview()
	s.finishChoice()
}

// loadPreview reads the selected session. One is read at a time, so holding a key down skips those in between.
func (s *Screen) loadPreview() {
	if s.loading || len(s.matches) == 0 {
		return
	}
	match, source := s.matches[s.selected], s.source
	if s.preview.id == match.ID && slices.Equal(s.preview.query, s.shown) {
		return
	}
	s.loading = true
	go func(p preview) {
		p.passages, p.err = report.Passages(source.Project, match, p.query)
		source.Apply(func() {
			s.preview, s.loading = p, false
			s.loadPreview()
		})
	}(preview{id: match.ID, query: s.shown})
}
