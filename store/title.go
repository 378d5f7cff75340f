package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"stet/internal/text/plain"
)

// longestTitle is in characters.
const longestTitle = 120

// Title is what the person has called the session, or else its first prompt that says something. It does no I/O, and
// is empty before the first prompt.
func (t *Tree) Title() string {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if t.GivenTitle != "" {
		return t.GivenTitle
	}
	var first string
	for _, n := range t.nodes {
		switch {
		case n == nil || n.Kind != KindPrompt:
		case !smallTalk(n.Title):
			return n.Title
		default:
			first = cmp.Or(first, n.Title)
		}
	}
	return first
}

// smallTalk reports whether a prompt is one that many sessions start with, and so tells none from another.
func smallTalk(prompt string) bool {
	usual := []string{"", "hi", "hello", "hey", "hi there", "hello there", "good morning", "are you there", "test", "ping", "ok", "yes", "continue", "go on", "thanks"}
	return slices.Contains(usual, strings.ToLower(strings.TrimRight(prompt, " .,!?")))
}

// Rename gives the session a title. It may be called during a turn, and does not make this the latest session.
func (t *Tree) Rename(title string) error {
	title = plain.Line(title, longestTitle+1)
	switch {
	case title == "":
		return errors.New("the title is empty")
	case len([]rune(title)) > longestTitle:
		return fmt.Errorf("a title may have up to %d characters", longestTitle)
	}
	t.writer.Lock()
	defer t.writer.Unlock()
	if t.root == nil { // otherwise it is stored with the first prompt
		defer t.stayUnused()()
		if err := transact(t.Path(), writing, func(tx *bbolt.Tx) error { return putTitle(tx, title) }); err != nil {
			return err
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.GivenTitle = title
	return nil
}

func putTitle(tx *bbolt.Tx, title string) error {
	if err := raiseFormat(tx); err != nil {
		return err
	}
	meta, err := get[Meta](tx, tableMeta, 0)
	if err != nil {
		return err
	}
	meta.GivenTitle = title
	return put(tx, tableMeta, 0, meta)
}

func (t *Tree) meta() Meta {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.Meta
}

// titled lists the sessions that the person has given a title, in any letter case.
func (p *Project) titled(title string) (ids []string) {
	title = plain.Line(title, len(title))
	for _, s := range p.Sessions() {
		if s.Renamed && strings.EqualFold(s.Title, title) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}
