package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"stet/store/checkpoint"
)

// Checkpoints opens the project's saved files.
func (p *Project) Checkpoints() *checkpoint.Pool { return checkpoint.Open(p.CheckpointDir(), p.Folder) }

// Remove deletes a session that no live process holds. Collect then frees what only it referred to.
func (p *Project) Remove(id string) error {
	return p.exclusively(id, func() error {
		_ = os.Remove(p.path(id) + damagedSuffix)
		_ = os.Remove(p.path(id) + forgottenSuffix)
		p.Checkpoints().Forget(id)
		return errors.Join(os.Remove(p.path(id)), os.RemoveAll(p.searchPath(id)))
	})
}

// Collect deletes the checkpoints and long outputs that no session refers to, and returns the bytes freed.
func (p *Project) Collect() (freed int64, err error) {
	started := time.Now()
	var r references
	collected, err := p.Checkpoints().Collect(0, func() (checkpoint.Needs, error) { return r.gather(p) })
	if err != nil {
		return collected.Freed, err
	}
	entries, _ := os.ReadDir(p.SpillDir())
	for _, entry := range entries {
		info, err := entry.Info()
		// A running command writes its output before any node names it.
		if err != nil || r.spills[entry.Name()] || r.working && started.Sub(info.ModTime()) < 24*time.Hour {
			continue
		}
		if os.Remove(filepath.Join(p.SpillDir(), entry.Name())) == nil {
			freed += info.Size()
		}
	}
	return freed + collected.Freed, nil
}

// Dropped is what Trim gave up.
type Dropped struct {
	Turns    int
	Sessions []string // that they belong to, the oldest first
}

// Trim gets the checkpoints within limit, by dropping those of the oldest turns of the sessions that were used longest ago.
func (p *Project) Trim(limit int64) (d Dropped, err error) {
	var r references
	collected, err := p.Checkpoints().Collect(limit, func() (checkpoint.Needs, error) { return r.gather(p) })
	for _, turn := range slices.Backward(collected.Dropped) {
		d.Turns, d.Sessions = d.Turns+1, append(d.Sessions, r.owners[turn])
	}
	d.Sessions = slices.Compact(d.Sessions)
	_ = os.Remove(p.indexPath()) // it has the sizes of before
	return d, err
}

// references is what a project's sessions refer to.
type references struct {
	owners  []string // the session of each turn in the needs
	spills  map[string]bool
	working bool // some session is in use
}

func (r *references) gather(p *Project) (needs checkpoint.Needs, err error) {
	r.spills = map[string]bool{}
	for _, file := range p.files() {
		t, err := p.Open(idOf(file.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return needs, errors.Join(errors.New("checkpoints were kept, since a session that may need them cannot be read"), err)
		}
		for _, n := range t.Nodes() {
			r.spills[filepath.Base(n.Spill)] = true
		}
		turns := t.changesByTurn()
		needs.Always = append(needs.Always, t.personsVersions()...)
		if InUse(p.exclusively(t.ID, func() error { return nil })) {
			r.working = true
			if len(turns) > 0 {
				needs.Always, turns = append(needs.Always, turns[0]...), turns[1:]
			}
		}
		needs.Turns, r.owners = append(needs.Turns, turns...), append(r.owners, slices.Repeat([]string{t.ID}, len(turns))...)
	}
	return needs, nil
}

// changesByTurn lists the changes of each turn that has any, the newest first.
func (t *Tree) changesByTurn() (turns [][]checkpoint.Change) {
	turnOf := map[ID]int{}
	for _, n := range t.Nodes() {
		turnOf[n.ID] = turnOf[n.Parent]
		if n.ID == Root || n.OpensTurn() && !n.InRun || n.Kind == KindMark && len(n.Changes) > 0 {
			turnOf[n.ID], turns = len(turns), append(turns, nil)
		}
		turns[turnOf[n.ID]] = append(turns[turnOf[n.ID]], n.Changes...)
	}
	slices.Reverse(turns)
	return slices.DeleteFunc(turns, func(changes []checkpoint.Change) bool { return len(changes) == 0 })
}

// personsVersions names the files that jumps have taken off the disk and that are, or may be, the person's own work.
func (t *Tree) personsVersions() (versions []checkpoint.Change) {
	current := map[ID]bool{}
	for _, n := range t.Lineage(t.Head()) {
		current[n.ID] = true
	}
	for _, n := range t.Nodes() {
		for _, c := range n.Changes {
			switch {
			case c.Author == checkpoint.ByStet:
			case c.Author == checkpoint.ByPerson || !current[n.ID] && !n.InRun:
				versions = append(versions, checkpoint.Change{After: c.After})
			case n.Kind == KindMark: // a jump of the files alone
				versions = append(versions, checkpoint.Change{Before: c.Before})
			}
		}
	}
	return versions
}

// Usage is the space that a project takes on disk, in bytes.
type Usage struct{ Sessions, Checkpoints, Output, Other int64 }

// Usage measures the project's folder.
func (p *Project) Usage() (u Usage) {
	parts := map[string]*int64{p.sessionDir(): &u.Sessions, p.CheckpointDir(): &u.Checkpoints, p.SpillDir(): &u.Output}
	entries, _ := os.ReadDir(p.Dir)
	for _, entry := range entries {
		dir := filepath.Join(p.Dir, entry.Name())
		part := cmp.Or(parts[dir], &u.Other)
		_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				*part += info.Sys().(*syscall.Stat_t).Blocks * 512
			}
			return nil
		})
	}
	return u
}
