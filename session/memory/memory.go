// Package memory keeps long-term preferences in Markdown lists that people also edit by hand.
package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

const (
	maxFileSize = 1 << 20
	maxItemSize = 4000 // bytes
)

// Scope says whose a preference is.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
)

// Item is one preference.
type Item struct {
	Scope Scope
	Text  string
}

// Store is the user's file and the project's. It reads them afresh at each call.
type Store struct{ configDir, project string }

// Open touches no file.
func Open(configDir, project string) *Store { return &Store{configDir, project} }

// Path is the file of a scope, which may not exist yet.
func (s *Store) Path(scope Scope) string {
	if scope == Project {
		return filepath.Join(s.project, ".stet", "memory.md")
	}
	return filepath.Join(s.configDir, "memory.md")
}

// target follows links, so that a file kept with one's dotfiles stays there. A clone's link could lead anywhere.
func (s *Store) target(scope Scope) (string, error) {
	path := realpath.Of(s.Path(scope))
	if scope == Project && (!realpath.Inside(realpath.Of(s.project), path) || !strings.EqualFold(filepath.Ext(path), ".md")) {
		return "", fmt.Errorf("%s is not used, because it links to something other than a Markdown file of the project", s.Path(scope))
	}
	return path, nil
}

func read(path string) (string, error) {
	text, err := plain.ReadFile(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.ReplaceAll(text, "\r", "\n"), err
}

// All lists the user's preferences, then the project's. With an error it still gives those that it could read.
func (s *Store) All() (items []Item, err error) {
	for _, scope := range []Scope{User, Project} {
		var text string
		path, failure := s.target(scope)
		if failure == nil {
			text, failure = read(path)
		}
		err = errors.Join(err, failure)
		for _, e := range parse(text) {
			if len(e.text) > maxItemSize {
				err = errors.Join(err, fmt.Errorf("%s:%d: %w", path, e.from+1, errTooLong(e.text)))
			} else {
				items = append(items, Item{scope, e.text})
			}
		}
	}
	return items, err
}

func errTooLong(text string) error {
	return fmt.Errorf("a preference of %d bytes is over the limit of %d; put long instructions in AGENTS.md", len(text), maxItemSize)
}

// Add appends a preference, as one line, unless the file has it.
func (s *Store) Add(scope Scope, text string) error {
	text = strings.Join(strings.Fields(plain.Valid(text)), " ")
	if rest, ok := cutBullet(text); ok {
		text = rest
	}
	if text == "" {
		return errors.New("there is nothing to remember")
	}
	if len(text) > maxItemSize {
		return errTooLong(text)
	}
	return s.change(scope, func(raw string, entries []entry) (string, error) {
		if slices.ContainsFunc(entries, func(e entry) bool { return strings.EqualFold(e.text, text) }) {
			return raw, nil
		}
		end := "\n"
		if strings.Contains(raw, "\r\n") {
			end = "\r\n"
		}
		if raw != "" && !strings.HasSuffix(raw, "\n") {
			raw += end
		}
		raw += "- " + text + end
		if len(parse(plain.Decode([]byte(raw)))) == len(entries) {
			return "", fmt.Errorf("%s ends inside a code block or a comment; close it first", s.Path(scope))
		}
		if len(raw) > maxFileSize {
			return "", fmt.Errorf("%s is full; remove some preferences first", s.Path(scope))
		}
		return raw, nil
	})
}

// Remove deletes a preference's lines and leaves the rest of the file as it is.
func (s *Store) Remove(item Item) error {
	return s.change(item.Scope, func(raw string, entries []entry) (string, error) {
		i := slices.IndexFunc(entries, func(e entry) bool { return e.text == item.Text })
		if i < 0 {
			return "", fmt.Errorf("%s no longer has that preference", s.Path(item.Scope))
		}
		return strings.Join(slices.Delete(strings.SplitAfter(raw, "\n"), entries[i].from, entries[i].to), ""), nil
	})
}

// change edits the file's own bytes, so that line ends and whatever is not UTF-8 survive.
func (s *Store) change(scope Scope, edit func(raw string, entries []entry) (string, error)) error {
	path, err := s.target(scope)
	if err != nil {
		return err
	}
	return filelock.InFolder(filepath.Dir(path), func() error {
		text, err := read(path)
		if err != nil {
			return err
		}
		raw, mode := []byte(nil), fs.FileMode(0o600)
		if info, err := os.Stat(path); err == nil {
			if raw, err = os.ReadFile(path); err != nil {
				return err
			}
			mode = info.Mode().Perm()
		}
		if plain.Binary(raw) || bytes.Count(raw, []byte("\n")) != strings.Count(text, "\n") {
			raw = []byte(text) // with UTF-16 or lone CRs, the bytes' lines are not the text's
		}
		edited, err := edit(string(raw), parse(text))
		if err != nil {
			return err
		}
		return atomicfile.Write(path, strings.NewReader(edited), mode)
	})
}
