// Package secrets works out which values must not reach a provider, and blanks them in text: those of the
// environment, of .env files and the like, and the credentials in URLs.
package secrets

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"stet/internal/text/plain"
	"stet/internal/text/redact"
)

const (
	maxFile = 1 << 20
	// The top of the project is looked at before every use, and the rest in the background now and then.
	topFolders, topEntries = 32, 2000
	// awaitedEntries is how far the first search must have come before any text is blanked.
	awaitedEntries = 20_000
	maxEntries     = 2_000_000
)

// Options say where secrets are. Any may be left out.
type Options struct {
	Keys    func() []string // secret whatever they look like
	Environ func() []string // NAME=value, read once
	Roots   []string        // searched for .env files and the like
	Home    string
}

// Set is the secrets that have been seen. One stays so after it is changed or deleted, since a diff or a log may still
// hold it. A Set is safe for concurrent use.
type Set struct {
	opts        Options
	startSearch func()
	searched    chan struct{} // closed once the first search has come far enough

	mu         sync.Mutex
	started    bool // the environment and the home folder have been read
	keys       []string
	files      map[string]stamp
	top        listings
	nextSearch time.Time // zero before and during one
	patterns   []redact.Pattern
	known      map[[3]string]bool
	finder     *redact.Finder // nil when patterns have been added
}

type stamp struct {
	modified time.Time
	size     int64
}

// New does no I/O.
func New(opts Options) *Set {
	s := &Set{opts: opts, searched: make(chan struct{}), files: map[string]stamp{}, top: listings{}, known: map[[3]string]bool{}}
	s.startSearch = sync.OnceFunc(func() { go s.search(sync.OnceFunc(func() { close(s.searched) })) })
	return s
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Include takes in a file that is about to be shown, wherever it lies, if its name is that of a file of secrets.
func (s *Set) Include(path string) {
	if IsFile(path) && exists(path) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.track(path)
		s.readFile(path)
	}
}

// Blank replaces the secrets in text.
func (s *Set) Blank(text string) string {
	if len(text) < shortestAlone {
		return text
	}
	return s.Blanker()(text)
}

// Blanker is Blank for many texts in a row: it looks at the disk once, now.
func (s *Set) Blanker() func(text string) string {
	s.startSearch()
	<-s.searched
	return s.blanker()
}

// BlankAtStart is Blank for start-up, which cannot wait for a search: it looks only at the top of the project.
func (s *Set) BlankAtStart(text string) string {
	if text == "" {
		return ""
	}
	return s.blanker()(text)
}

func (s *Set) blanker() func(text string) string {
	finder := s.refresh()
	blank := func(text string) string {
		return redact.Spans(text, outsideBlanks(text, append(finder.Find(text), inline(text)...)))
	}
	return func(text string) string { return blank(withoutColoursInSecrets(text, blank)) }
}

// withoutColoursInSecrets strips the colours from each line that holds a secret, since grep and diff put them in the
// middle of words.
func withoutColoursInSecrets(text string, blank func(string) string) string {
	return plain.MapEscaped(text, "\x1b[", func(line string) string {
		if bare := ansi.Strip(line); blank(bare) != bare {
			return bare
		}
		return line
	})
}

// outsideBlanks keeps a second pass from blanking a part of a blank.
func outsideBlanks(text string, spans []redact.Span) []redact.Span {
	return slices.DeleteFunc(spans, func(s redact.Span) bool {
		around := text[max(s.End-len(redact.Blank), 0):max(min(s.Start+len(redact.Blank), len(text)), s.End)]
		return s.End-s.Start <= len(redact.Blank) && strings.Contains(around, redact.Blank)
	})
}

func (s *Set) refresh() *redact.Finder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.started {
		s.started = true
		s.readEnviron()
		s.trackHome()
	}
	s.readKeys()
	count, entries := 0, 0
	for f := range folders(s.opts.Roots, s.top.read) {
		s.track(f.files...)
		count, entries = count+1, entries+f.entries
		if count >= topFolders || entries >= topEntries {
			s.searchAgainIfDue()
			break
		}
	}
	for path := range s.files {
		s.readFile(path)
	}
	if s.finder == nil {
		s.finder = redact.NewFinder(s.patterns)
	}
	return s.finder
}

func (s *Set) searchAgainIfDue() {
	if !s.nextSearch.IsZero() && time.Now().After(s.nextSearch) {
		s.nextSearch = time.Time{}
		go s.search(func() {})
	}
}

// search goes through the whole project. It calls farEnough at awaitedEntries and at its end.
func (s *Set) search(farEnough func()) {
	defer farEnough()
	began, entries := time.Now(), 0
	for f := range folders(s.opts.Roots, readFolder) {
		s.mu.Lock()
		s.track(f.files...)
		s.mu.Unlock()
		entries += f.entries + 1
		if entries > maxEntries {
			break
		} else if entries > awaitedEntries {
			farEnough()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// However large the project, searching takes no more than a hundredth of the time.
	s.nextSearch = time.Now().Add(max(time.Second, 100*time.Since(began)))
}

func (s *Set) track(paths ...string) {
	for _, path := range paths {
		if _, ok := s.files[path]; !ok {
			s.files[path] = stamp{}
		}
	}
}

// trackHome leaves out the files that are absent, as most are, since each costs a look before every use.
func (s *Set) trackHome() {
	for _, name := range inHome {
		if path := filepath.Join(s.opts.Home, name); s.opts.Home != "" && exists(path) {
			s.track(path)
		}
	}
}

func (s *Set) readKeys() {
	if s.opts.Keys == nil {
		return
	}
	for _, key := range s.opts.Keys() {
		if len(key) >= redact.Shortest && !slices.Contains(s.keys, key) {
			s.keys = append(s.keys, key)
			s.add(anywhere(key))
		}
	}
}

func (s *Set) readEnviron() {
	if s.opts.Environ == nil {
		return
	}
	var settings []setting
	for _, entry := range s.opts.Environ() {
		// Bash exports functions, which are code.
		if name, value, _ := strings.Cut(entry, "="); !strings.HasPrefix(name, "BASH_FUNC_") {
			settings = append(settings, setting{name, value})
		}
	}
	s.add(classify(settings, false, s.projectNames()...))
}

func (s *Set) readFile(path string) {
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	if was := s.files[path]; was.size == info.Size() && was.modified.Equal(info.ModTime()) {
		return
	}
	s.files[path] = stamp{reliable(info.ModTime()), info.Size()}
	text, err := plain.ReadFile(path, maxFile)
	if err != nil {
		return
	}
	s.add(classify(parseFile(path, text), holdsOnlySecrets(path), append(s.projectNames(), templateValues(path)...)...))
}

// projectNames often serve as the password of a local database, and are in every path.
func (s *Set) projectNames() (names []string) {
	for _, root := range s.opts.Roots {
		names = append(names, filepath.Base(root))
	}
	return names
}

// templateValues are those of the template beside a file. One that was copied unchanged is in the project's manuals too.
func templateValues(path string) (values []string) {
	for _, name := range []string{".env.example", ".env.sample", ".env.template", ".env.dist"} {
		text, _ := plain.ReadFile(filepath.Join(filepath.Dir(path), name), maxFile)
		for _, s := range parseLines(text) {
			if !random(s.value) {
				values = append(values, s.value)
			}
		}
	}
	return values
}

func (s *Set) add(patterns []redact.Pattern) {
	for _, p := range patterns {
		if id := [3]string{p.Before, p.Value, p.After}; !s.known[id] {
			s.known[id], s.patterns, s.finder = true, append(s.patterns, p), nil
		}
	}
}
