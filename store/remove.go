package store

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"stet/store/checkpoint"
)

// Remove deletes a session that no live process holds. Collect then frees what only it referred to.
func (p *Project) Remove(id string) error {
	return p.exclusively(id, func() error {
		_ = os.Remove(p.path(id) + damagedSuffix)
		_ = os.Remove(p.path(id) + forgottenSuffix)
		return os.Remove(p.path(id))
	})
}

// Collect deletes the checkpoints and long outputs that no session refers to, and returns the bytes freed.
func (p *Project) Collect() (freed int64, err error) {
	started := time.Now()
	var keep []checkpoint.Change
	spills := map[string]bool{}
	working := false
	for _, s := range p.Sessions() {
		t, err := p.Open(s.ID)
		if err != nil {
			return 0, errors.Join(errors.New("checkpoints were kept, since a session that may need them cannot be read"), err)
		}
		working = working || InUse(p.exclusively(s.ID, func() error { return nil }))
		for _, n := range t.Nodes() {
			keep, spills[filepath.Base(n.Spill)] = append(keep, n.Changes...), true
		}
	}
	entries, _ := os.ReadDir(p.SpillDir())
	for _, entry := range entries {
		info, err := entry.Info()
		// A running command writes its output before any node names it.
		if err != nil || spills[entry.Name()] || working && started.Sub(info.ModTime()) < 24*time.Hour {
			continue
		}
		if os.Remove(filepath.Join(p.SpillDir(), entry.Name())) == nil {
			freed += info.Size()
		}
	}
	blobs, err := checkpoint.Open(p.CheckpointDir(), p.Folder).Collect(keep)
	return freed + blobs, err
}
