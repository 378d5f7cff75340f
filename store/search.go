package store

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A session's file is mostly tool results, so a search reads a small copy of what was said instead. Each line of it is a
// node's number, a tab, and its text as Fold leaves it. A stamp ends it, with the state of the file that it was made
// from and a checksum. Like the index, it is only a cache.

func (p *Project) searchDir() string           { return filepath.Join(p.Dir, "search") }
func (p *Project) searchPath(id string) string { return filepath.Join(p.searchDir(), id) }

// Fold is text as a search compares it: on one line, and in lower case.
func Fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// Query is the words that a session must all hold.
type Query []string

// ParseQuery takes words in any order, and what is between double quotes as one word.
func ParseQuery(text string) (q Query) {
	for i, part := range strings.Split(Fold(text), `"`) {
		if phrase := strings.TrimSpace(part); i%2 == 1 && phrase != "" {
			q = append(q, phrase)
		} else {
			q = append(q, strings.Fields(part)...)
		}
	}
	return q
}

// In reports whether a text holds every word.
func (q Query) In(text string) bool { return q.InFolded(Fold(text)) }

// InFolded is In for a text that has been through Fold.
func (q Query) InFolded(text string) bool {
	return !slices.ContainsFunc(q, func(word string) bool { return !strings.Contains(text, word) })
}

// Rank is how well a session matches. The best is the lowest.
type Rank int

// The ranks.
const (
	InTitle   Rank = iota // or at the start of the id
	Together              // in one prompt, label or answer
	Scattered             // over several
)

// Match is a session that holds a query's words.
type Match struct {
	*Summary
	Rank  Rank
	Nodes []ID // the first few that hold all the words, or else one for each word
}

const matchedNodes = 8

// Search looks through the titles, prompts, labels and answers of sessions, on all their branches. It calls found for
// each match, in the order of the sessions, until ctx ends. Each of its few readers holds one session's text at a time.
func (p *Project) Search(ctx context.Context, sessions []Summary, q Query, found func(Match)) {
	buffers := make([]bytes.Buffer, min(runtime.GOMAXPROCS(0), 8))
	for batch := range slices.Chunk(sessions, 16*len(buffers)) {
		matches := make([]*Match, len(batch))
		var readers sync.WaitGroup
		for reader := range buffers {
			readers.Go(func() {
				for i := reader; i < len(batch) && ctx.Err() == nil; i += len(buffers) {
					if m, ok := q.match(&batch[i], p.searchText(&batch[i], &buffers[reader])); ok {
						matches[i] = &m
					}
				}
			})
		}
		readers.Wait()
		for _, m := range matches {
			if ctx.Err() != nil {
				return
			}
			if m != nil {
				found(*m)
			}
		}
	}
}

func (q Query) match(s *Summary, text []byte) (m Match, ok bool) {
	m = Match{Summary: s, Rank: Together}
	if q.In(s.Title) || len(q) == 1 && len(q[0]) >= 4 && strings.HasPrefix(s.ID, q[0]) {
		m.Rank = InTitle
	}
	var apart []ID
	for _, word := range q {
		id, _, _ := nextPassage(text, word)
		if id == 0 && m.Rank != InTitle && !strings.Contains(Fold(s.Title), word) {
			return m, false
		}
		if id != 0 && !slices.Contains(apart, id) {
			apart = append(apart, id)
		}
	}
	for len(q) > 0 && len(m.Nodes) < matchedNodes {
		id, passage, rest := nextPassage(text, q[0])
		if id == 0 {
			break
		}
		lacks := func(word string) bool { return !bytes.Contains(passage, []byte(word)) }
		if !slices.ContainsFunc(q[1:], lacks) && !slices.Contains(m.Nodes, id) {
			m.Nodes = append(m.Nodes, id)
		}
		text = rest
	}
	if len(m.Nodes) == 0 {
		m.Nodes = apart
		if m.Rank != InTitle {
			m.Rank = Scattered
		}
	}
	return m, true
}

// nextPassage finds the first line whose text holds a word. The id is 0 if none does.
func nextPassage(text []byte, word string) (id ID, passage, rest []byte) {
	for {
		before, _, found := bytes.Cut(text, []byte(word))
		if !found {
			return 0, nil, nil
		}
		var line []byte
		line, text, _ = bytes.Cut(text[bytes.LastIndexByte(before, '\n')+1:], []byte("\n"))
		number, passage, _ := bytes.Cut(line, []byte("\t"))
		if n, err := strconv.Atoi(string(number)); err == nil && bytes.Contains(passage, []byte(word)) {
			return ID(n), passage, text
		}
	}
}

// searchText gives the lines of a session's copy, which lie in the buffer. A damaged session gives those that can be read.
func (p *Project) searchText(s *Summary, buffer *bytes.Buffer) []byte {
	buffer.Reset()
	if file, err := os.Open(p.searchPath(s.ID)); err == nil {
		if info, err := file.Stat(); err == nil {
			buffer.Grow(int(info.Size()) + bytes.MinRead)
		}
		_, _ = buffer.ReadFrom(file) // a short read fails the checksum
		_ = file.Close()
		text := buffer.Bytes()[:bytes.LastIndexByte(buffer.Bytes(), '\n')+1]
		if string(buffer.Bytes()[len(text):]) == s.stamp(text) {
			return text
		}
	}
	buffer.Reset()
	t, err := p.Open(s.ID)
	if err != nil {
		return nil
	}
	for _, name := range t.Names() {
		fmt.Fprintf(buffer, "%d\t%s\n", name.Node, Fold(name.Text))
	}
	err = t.Said(func(id ID, folded string) { fmt.Fprintf(buffer, "%d\t%s\n", id, folded) })
	end := buffer.Len()
	if err == nil && s.cacheable() && os.MkdirAll(p.searchDir(), 0o700) == nil {
		buffer.WriteString(s.stamp(buffer.Bytes()))
		// The stamp shows a torn write, which spares a first search thousands of flushes to disk.
		_ = os.WriteFile(p.searchPath(s.ID), buffer.Bytes(), 0o600)
	}
	return buffer.Bytes()[:end]
}

func (s *Summary) stamp(text []byte) string {
	return fmt.Sprint(indexVersion, s.Updated.UnixNano(), s.Size, crc32.ChecksumIEEE(text))
}

// cacheable is false for a file written within this tick of the clock, which could change again without showing it.
func (s *Summary) cacheable() bool { return time.Since(s.Updated) > time.Second }

// Spoken reports whether the node is a prompt or a shell line of the person's, or words of the model's to them.
func (n *Node) Spoken() bool {
	return !n.InRun && (n.OpensTurn() || n.Kind == KindReply && n.Title != "")
}

// Said reads the text of each node that is Spoken, as Fold leaves it.
func (t *Tree) Said(visit func(id ID, folded string)) error {
	spoken := slices.DeleteFunc(t.Nodes(), func(n *Node) bool { return !n.Spoken() })
	return t.Bodies(spoken, func(n *Node, b *Body) { visit(n.ID, Fold(b.Said())) })
}

// Said is the text of a node that is Spoken.
func (b *Body) Said() string {
	if b.Command != "" {
		return b.Typed()
	}
	return b.Text()
}
