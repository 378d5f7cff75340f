package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"stet/internal/text/plain"
)

// Consent is what the person has agreed to beyond the plain steps of a plan.
type Consent struct {
	Optional  bool // files that changed beside a job, ignored files and git's state
	Overwrite bool // conflicts
}

// Takes says whether a step is taken.
func (c Consent) Takes(s Step) bool {
	return !s.Blocked && (c.Optional || !s.Optional) && (c.Overwrite || s.Conflict == "")
}

// Restored is the outcome of a restore.
type Restored struct {
	Changes []Change // what it did; Before is what was on disk, saved so that the restore can be undone
	Taken   []Step   // the same, as steps
	Left    []Step   // what it left alone
	// Kept is the person's changes to what it replaced. Redoing them gives their versions back.
	Kept []Change
	// Pending leads from the target to what was left alone. Undoing it tries those steps again.
	Pending []Change
}

// ErrChanged refuses a restore that has met a conflict which its plan did not show.
var ErrChanged = errors.New("it has changed since the jump was planned, so nothing was restored; ask for the jump again")

// Restore takes a plan's steps, after looking at the disk again. If it fails, it puts back what it did. Otherwise the
// caller moves its head and then calls Commit.
func (p *Pool) Restore(plan Plan, consent Consent) (done Restored, err error) {
	if len(plan.Steps) == 0 {
		return done, nil
	}
	err = p.exclusively(context.Background(), func() error {
		work := p.newPlanner()
		steps := p.arrange(work.steps(plan.undo, plan.redo))
		if err := plan.covers(steps, consent); err != nil {
			return err
		}
		done = p.choose(steps, consent)
		done.Pending = p.pending(plan, done.Left)
		if len(done.Changes) == 0 {
			return nil
		}
		if err := work.save(done.Taken); err != nil {
			return err
		}
		if err := p.record(done.Changes); err != nil {
			return err
		}
		if err := p.begin(journal{plan.Tag, done.Changes}); err != nil {
			return err
		}
		err := p.apply(done.Changes)
		if err == nil {
			return nil
		}
		if _, stuck := p.rollBack(done.Changes); stuck != nil {
			p.abandon()
			return fmt.Errorf("%w; putting the files back failed too, and is tried again at the next start: %w", err, stuck)
		}
		return errors.Join(err, p.commit())
	})
	if err != nil {
		return Restored{}, fmt.Errorf("cannot restore the files: %w", err)
	}
	return done, nil
}

// covers fails if steps, which are as the disk is now, have a conflict that the person has not seen.
func (p Plan) covers(steps []Step, consent Consent) error {
	shown := map[string]bool{}
	for _, s := range p.Steps {
		shown[s.Path] = s.Conflict != ""
	}
	for _, s := range steps {
		if s.Conflict != "" && !shown[s.Path] && (consent.Optional || !s.Optional) {
			return fmt.Errorf("%s: %w", plain.Valid(s.Path), ErrChanged)
		}
	}
	return nil
}

// pending keeps the changes one by one, since a gap between two is how someone else's change is known.
func (p *Pool) pending(plan Plan, left []Step) []Change {
	// One step in a repository may stand for changes to several of its files.
	gitFolderOf := p.gitFolders()
	unit := func(path string) string { return cmp.Or(gitFolderOf(path), path) }
	open := map[string]bool{}
	for _, s := range left {
		open[unit(s.Path)] = true
	}
	return slices.DeleteFunc(append(Reverse(plan.redo), plan.undo...), func(c Change) bool { return !open[unit(c.Path)] })
}

// choose picks from steps those that may and can be taken.
func (p *Pool) choose(steps []Step, consent Consent) (r Restored) {
	leave := func(s Step) bool {
		if !consent.Takes(s) {
			r.Left = append(r.Left, s)
		}
		return !consent.Takes(s)
	}
	r.Taken = slices.DeleteFunc(p.arrange(slices.DeleteFunc(steps, leave)), leave)
	slices.SortFunc(r.Left, func(a, b Step) int { return strings.Compare(a.Path, b.Path) })
	for _, s := range r.Taken {
		c := Change{Path: s.Path, Before: s.Disk, After: s.Want, Ignored: s.Group == IgnoredFiles && s.Optional}
		if s.Group == UnknownFiles || s.Group == JobFiles {
			c.Author = ByUnknown
		}
		r.Changes = append(r.Changes, c)
		if s.Disk != s.expected && s.Group != GitState && !s.Folder() {
			kept := Change{Path: s.Path, Before: s.expected, After: s.Disk, Author: ByPerson, Ignored: c.Ignored}
			if s.Conflict == "" {
				kept.Merged = s.Want.Hash
			}
			r.Kept = append(r.Kept, kept)
		}
	}
	return r
}

// save stores what steps replace, and what they want that is not stored yet.
func (p *planner) save(steps []Step) error {
	return each(context.Background(), runtime.GOMAXPROCS(0), steps, func(s *Step) error {
		if content, made := p.made[s.Want.Hash]; made {
			if _, err := p.saveFile(strings.NewReader(content), int64(len(content))); err != nil {
				return err
			}
		}
		for _, from := range [...]struct{ path, sum string }{{p.abs(s.Path), s.Disk.Hash}, {p.onDisk[s.Want.Hash], s.Want.Hash}} {
			if _, whole := p.sizeOf(from.sum); from.path == "" || from.sum == "" || whole {
				continue
			}
			if now, err := p.read(from.path, true); err != nil {
				return err
			} else if now.Hash != from.sum {
				return fmt.Errorf("%s: %w", plain.Valid(p.name(from.path)), ErrChanged)
			}
		}
		return nil
	})
}

// Heads gives git's HEAD as it is now: in the project's repository, and in the others that hold changed files.
func (p *Pool) Heads(changes []Change) (commit string, others map[string]string) {
	h := p.newHeads()
	for _, c := range changes {
		h.note(filepath.Dir(p.abs(c.Path)))
	}
	return h.commit, h.others
}
