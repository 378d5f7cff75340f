package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
)

// Collect deletes the blobs that keep does not name, and returns their size. It spares those of unfinished restores
// and of changes that other running processes made in the last day. Their scans notice, and save again what they need.
func (p *Pool) Collect(keep []Change) (freed int64, err error) {
	if _, err := os.Stat(p.dir); missing(err) {
		return 0, nil
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	lock, err := p.lock(ctx, filelock.Exclusive)
	if errors.Is(err, context.DeadlineExceeded) {
		return 0, errors.New("saved files were not deleted, as stet is running a command in this project; try again when it ends")
	} else if err != nil {
		return 0, err
	}
	defer filelock.Release(lock)
	unstored, _ := p.unstored()
	keep = slices.Concat(keep, unstored)
	var log []byte
	for _, c := range p.readLog(0) {
		running := c.Process != os.Getpid() && unix.Kill(c.Process, 0) == nil
		if running && began.Sub(c.Time) < 24*time.Hour || c.Time.After(began) {
			line, err := c.line()
			if err != nil {
				return 0, err
			}
			keep, log = append(keep, c.Changes...), append(log, line...)
		}
	}
	for _, path := range p.journals() {
		j, _ := readJournal(path) // an unreadable one names nothing, and Recover reports it
		keep = append(keep, j.Changes...)
	}
	wanted := map[string]bool{}
	for sum := range hashes(keep) {
		for _, path := range p.filesOf(sum) {
			wanted[path] = true
		}
	}
	for _, dir := range []string{"blobs", "objects"} {
		entries, _ := os.ReadDir(p.path(dir))
		for _, entry := range entries {
			path := p.path(dir, entry.Name())
			if wanted[path] {
				continue
			}
			info, err := entry.Info()
			if err = errors.Join(err, os.Remove(path)); err != nil {
				return freed, err
			}
			freed += onDisk(info.Size())
		}
	}
	// A short secret could be guessed from its hash, so those go as well.
	return freed, errors.Join(os.RemoveAll(p.path("stats")), os.RemoveAll(p.path("scan")), atomicfile.Write(p.path("log"), bytes.NewReader(log), 0o600))
}
