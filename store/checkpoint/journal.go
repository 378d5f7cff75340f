package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"stet/internal/files/filelock"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// journal is a restore under way. Its process keeps the file locked, so an unlocked one is a dead process's.
type journal struct {
	Tag     string   `json:"tag"`
	Changes []Change `json:"changes"`
}

func (p *Pool) journals() (paths []string) {
	entries, _ := os.ReadDir(p.path("journals")) // missing until the first restore
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".json") {
			paths = append(paths, p.path("journals", e.Name()))
		}
	}
	return paths
}

func readJournal(path string) (j journal, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &j)
	}
	return j, err
}

// begin writes a journal, which gets its name only once it is whole and locked.
func (p *Pool) begin(j journal) error {
	if err := errors.Join(p.commit(), os.MkdirAll(p.path("journals"), 0o700)); err != nil {
		return err
	}
	file, err := os.CreateTemp(p.path("journals"), "")
	if err != nil {
		return err
	}
	p.journal = file
	if err = errors.Join(filelock.Try(file, filelock.Exclusive), json.MarshalWrite(file, j), file.Sync()); err == nil {
		err = errors.Join(os.Rename(file.Name(), file.Name()+".json"), flush([]string{p.path("journals"), p.dir}))
	}
	if err != nil {
		_, _ = os.Remove(file.Name()), p.commit()
	}
	return err
}

// Commit makes the latest restore final. Without one it does nothing.
func (p *Pool) Commit() error {
	_ = p.window.Acquire(context.Background(), 1) // fails only with its context
	defer p.window.Release(1)
	return p.commit()
}

func (p *Pool) commit() error {
	if p.journal == nil {
		return nil
	}
	defer p.abandon()
	return drop(p.journal.Name() + ".json")
}

// abandon leaves the journal to Recover.
func (p *Pool) abandon() {
	filelock.Release(p.journal)
	p.journal = nil
}

func drop(journal string) error {
	return errors.Join(os.Remove(journal), flush([]string{filepath.Dir(journal)}))
}

// Recover rolls back restores whose process died before Commit, and says so in note. A restore stands if moved, which
// may be nil, says of its plan's tag that the head did move. Files changed since are left alone.
func (p *Pool) Recover(moved func(tag string) bool) (note string, err error) {
	var notes []string
	for _, path := range p.journals() {
		note, failed := p.recoverOne(path, moved)
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("cannot roll back an interrupted rewind (delete %s to keep the files as they are): %w", path, failed))
		} else if note != "" {
			notes = append(notes, note)
		}
	}
	return strings.Join(notes, " "), err
}

func (p *Pool) recoverOne(path string, moved func(tag string) bool) (note string, err error) {
	file, err := os.Open(path)
	if missing(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer filelock.Release(file)
	if filelock.Try(file, filelock.Exclusive) != nil || !realpath.Exists(path) { // its process lives, or has just committed
		return "", nil
	}
	j, err := readJournal(path)
	if err != nil {
		return "", err
	}
	if moved != nil && moved(j.Tag) {
		return "", drop(path)
	}
	var back Restored
	err = p.exclusively(context.Background(), func() (err error) {
		back, err = p.rollBack(j.Changes)
		return err
	})
	if err != nil {
		return "", err
	}
	note = "A rewind was interrupted, so stet put back " + plain.Count(len(Files(back.Changes)), "file") + "."
	if len(back.Left) > 0 {
		note += " Changed since, and left alone: " + plain.Line(strings.Join(Names(back.Left), ", "), 400) + "."
	}
	return note, drop(path)
}

// rollBack reverses changes that were applied in part or in full.
func (p *Pool) rollBack(changes []Change) (Restored, error) {
	var steps []Step
	work, dirs := p.newPlanner(), map[string]bool{}
	for _, c := range changes {
		if dir := filepath.Dir(p.abs(c.Path)); !dirs[dir] {
			dirs[dir] = true
			removeTemporaries(dir)
		}
	}
	for _, c := range changes {
		disk, err := work.observe(c.Path, c.Before, c.After)
		s := Step{Path: c.Path, Disk: disk, Want: c.Before}
		// On its way, apply leaves folders with another mode, and nothing where a file and a folder trade places.
		swapped := c.Before.Mode.IsDir() != c.After.Mode.IsDir()
		halfway := disk.folder() && (swapped || c.Before.folder()) || swapped && !disk.Exists()
		switch {
		case err != nil:
			s.block(err.Error())
		case disk == c.Before:
			continue
		case disk != c.After && !halfway:
			s.Conflict = "changed since"
		}
		steps = append(steps, s)
	}
	back := p.choose(steps, Consent{})
	return back, p.apply(back.Changes)
}

// removeTemporaries deletes the half-written files that a killed restore leaves.
func removeTemporaries(dir string) {
	if realpath.Of(dir) != dir {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if number, ok := strings.CutPrefix(e.Name(), ".stet-"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}
