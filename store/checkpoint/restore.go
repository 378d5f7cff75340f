package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"stet/internal/files/atomicfile"
	"stet/internal/text/plain"
)

// Restored is the outcome of a restore.
type Restored struct {
	Changes []Change // what it did; Before is what was on disk, saved so that the restore can be undone
	Left    []string // conflicts left alone; valid UTF-8, for showing
}

// Restore takes the plan's steps, and with force its conflicts too, after looking at the disk again.
// If it fails, it puts back what it did. Otherwise the caller moves its head and then calls Commit.
func (p *Pool) Restore(plan Plan, force bool) (done Restored, err error) {
	if len(plan.Steps) == 0 {
		return done, nil
	}
	err = p.exclusively(context.Background(), func(string) error {
		done = p.choose(p.inspect(plan.Steps, true), force)
		if len(done.Changes) == 0 {
			return nil
		}
		if err := p.record(done.Changes); err != nil {
			return err
		}
		if err := p.begin(journal{plan.Tag, done.Changes}); err != nil {
			return err
		}
		err := p.apply(done.Changes)
		if err != nil {
			if _, stuck := p.rollBack(done.Changes); stuck != nil {
				p.abandon()
				return fmt.Errorf("%w; putting the files back failed too, and is tried again at the next start: %w", err, stuck)
			}
			return errors.Join(err, p.commit())
		}
		return nil
	})
	if err != nil {
		return Restored{}, fmt.Errorf("cannot restore the files: %w", err)
	}
	return done, nil
}

// choose picks from inspected steps those that may and can be taken.
func (p *Pool) choose(steps []Step, force bool) (r Restored) {
	leave := func(s Step) bool {
		left := s.blocked || s.Conflict != "" && !force
		if left {
			r.Left = append(r.Left, plain.Valid(s.Path))
		}
		return left
	}
	for _, s := range slices.DeleteFunc(p.arrange(slices.DeleteFunc(steps, leave)), leave) {
		r.Changes = append(r.Changes, Change{Path: s.Path, Before: s.Disk, After: s.Want})
	}
	slices.Sort(r.Left)
	return r
}

// apply makes changes durably. Each folder must come before its content.
func (p *Pool) apply(changes []Change) error {
	for _, c := range changes {
		if c.Before.Mode.IsDir() && c.Before.Mode&0o700 != 0o700 {
			if err := os.Chmod(p.abs(c.Path), c.Before.Mode|0o700); err != nil {
				return err
			}
		}
	}
	for _, c := range slices.Backward(changes) {
		if c.Before.Exists() && (!c.After.Exists() || c.Before.Mode.IsDir() != c.After.Mode.IsDir()) {
			if err := os.Remove(p.abs(c.Path)); err != nil {
				return err
			}
		}
	}
	touched := map[string]bool{}
	for _, c := range changes {
		touched[filepath.Dir(p.abs(c.Path))] = true
		if c.After.Mode.IsDir() && !c.Before.Mode.IsDir() {
			if err := os.Mkdir(p.abs(c.Path), 0o700); err != nil {
				return err
			}
		}
	}
	if err := each(context.Background(), 16, changes, p.write); err != nil {
		return err
	}
	// Some file systems cannot flush a folder, and others here have just been removed.
	for dir := range touched {
		_ = flush([]string{dir})
	}
	for _, c := range slices.Backward(changes) { // last, for a folder may be read-only
		if c.After.Mode.IsDir() {
			if err := os.Chmod(p.abs(c.Path), c.After.Mode); err != nil {
				return err
			}
		}
	}
	return nil
}

// write replaces a file or a link in one step.
func (p *Pool) write(c *Change) error {
	path := p.abs(c.Path)
	switch {
	case c.After.Link != "":
		tmp := filepath.Join(filepath.Dir(path), fmt.Sprint(".stet-", rand.Uint32()))
		if err := os.Symlink(c.After.Link, tmp); err != nil {
			return err
		}
		return os.Rename(tmp, path)
	case c.After.Hash != "":
		fill := func(to io.Writer) error { return p.copyBlob(to, c.After.Hash) }
		if err := atomicfile.WriteFunc(path, fill, c.After.Mode); err != nil {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
	}
	return nil
}
