package tools

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"stet/store/effect"
)

// straightAfter is how many sightings may pass, as in one batch of reads, before a read no longer counts as asking again.
const straightAfter = 8

// Known is what the model knows of files on one branch. It is safe for concurrent use.
type Known struct {
	mu        sync.Mutex
	files     map[string]knowledge
	stamps    map[string]stamp
	sightings int
	lastEdit  int // the sighting at which the model last changed a file
}

// knowledge is immutable, so that it can be used outside the lock.
type knowledge struct {
	hash    string
	unread  bool   // edited without being read in this state, so the file holds what the model has never seen
	held    []span // the lines whose present text the history holds
	edited  []span // those among them that it holds only as edits
	pointed int    // the sighting that answered with a pointer
}

// stamp spares reading a file whose size and time have not changed.
type stamp struct {
	info fs.FileInfo
	hash string
}

// NewKnown knows nothing.
func NewKnown() *Known { return &Known{files: map[string]knowledge{}, stamps: map[string]stamp{}} }

// Learn takes in what a stored result showed.
func (k *Known) Learn(seen effect.Seen) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.sightings++
	file, ok := k.files[seen.Path]
	switch {
	case seen.How == effect.Pointed && !ok:
		return
	case seen.How == effect.Pointed:
		file.pointed = k.sightings
	case seen.Base == "":
		if seen.Hash != file.hash || seen.How == effect.Changed {
			file = knowledge{}
		}
		lines := span{seen.From, seen.To}
		file = knowledge{hash: seen.Hash, held: with(file.held, lines), edited: without(file.edited, lines)}
	case seen.Base == file.hash:
		file = file.after(seen)
	default:
		file = knowledge{hash: seen.Hash, unread: true}
	}
	if seen.How == effect.Changed {
		k.lastEdit = k.sightings
	}
	k.files[seen.Path] = file
}

func (f knowledge) after(edit effect.Seen) knowledge {
	next := knowledge{hash: edit.Hash, unread: f.unread, held: f.held, edited: f.edited}
	for _, s := range edit.Splices {
		// An edit shows only a part of its lines, so they stay held only if they were. Bare insertions are whole.
		held := s.Removed == 0 || covers(next.held, span{s.At, s.At + s.Removed - 1})
		next.held, next.edited = spliced(next.held, s), spliced(next.edited, s)
		if held {
			next.held = with(next.held, span{s.At, s.At + s.Added - 1})
		}
		// A deletion is marked by the line that now stands in its place.
		next.edited = with(next.edited, span{s.At, s.At + max(s.Added, 1) - 1})
	}
	return next
}

// of gives what is known of a file, and whether the model was only just pointed to its copy.
func (k *Known) of(path string) (file knowledge, justPointed bool) {
	if k == nil {
		return file, false
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	file = k.files[path]
	return file, file.pointed > k.lastEdit && k.sightings-file.pointed < straightAfter
}

// Stale lists the known files that now differ on disk, by path, with their present hash or none if they are gone.
func (k *Known) Stale() (stale []effect.Seen) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(k.files)) {
		if hash := k.currentHash(path); hash != k.files[path].hash {
			stale = append(stale, effect.Seen{Path: path, Hash: hash})
		}
	}
	return stale
}

func (k *Known) currentHash(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if was, ok := k.stamps[path]; ok && os.SameFile(was.info, info) && was.info.Size() == info.Size() && was.info.ModTime().Equal(info.ModTime()) {
		return was.hash
	}
	hash, _, err := hashOnDisk(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	} else if err != nil {
		return "unreadable"
	}
	// A file that is this fresh could change again within the grain of its clock.
	if time.Since(info.ModTime()) > 2*time.Second {
		k.stamps[path] = stamp{info, hash}
	}
	return hash
}
