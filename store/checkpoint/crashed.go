package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"stet/internal/files/filelock"
	"stet/internal/text/plain"
)

// dying is how long a command may go on writing after the last sign of life from its stet.
const dying = 2 * slowestCheck

// maxCrashAge is how long Collect spares what a dead process left for a session that nobody has opened since.
const maxCrashAge = 30 * 24 * time.Hour

func (p *Pool) crashLogs(session string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(p.path("running")), session+".*"+logSuffix) // the folder is made with the first log
	for _, name := range names {
		paths = append(paths, p.path("running", name))
	}
	return paths
}

// Enter records for a session from now on. It takes over what dead processes had recorded for that session and not
// stored, and works out what their commands had done. Stored are the changes on the session's head, in case a process
// died just after storing them.
func (r *Recorder) Enter(session string, stored []Change) (err error) {
	r.log.assign(session)
	for _, path := range r.pool.crashLogs(session) {
		err = errors.Join(err, r.recoverLog(path, stored))
	}
	return err
}

func (r *Recorder) recoverLog(path string, stored []Change) error {
	file, err := os.Open(path)
	if missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer filelock.Release(file)
	if filelock.Try(file, filelock.Exclusive) != nil {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 { // another has recovered it, or its process has yet to lock it
		return nil
	}
	r.flushing.Lock()
	defer r.flushing.Unlock()
	return r.pool.shared(func() error {
		d, open := readCrashLog(file)
		if len(d.Changes) > 0 && len(d.Changes) <= len(stored) && slices.Equal(d.Changes, stored[:len(d.Changes)]) {
			d = Delta{}
		}
		d.Add(r.pool.cutOff(path, open, info.ModTime().Add(dying)))
		err := r.deliver(d, nil, nil)
		removeLog(path)
		return err
	})
}

// cutOff compares the open lines of a log with the disk. What has changed since died is not the commands' work.
func (p *Pool) cutOff(log string, open []logLine, died time.Time) (d Delta) {
	var scanned Delta
	for _, line := range open {
		if line.Change == nil {
			scanned = p.compareWithSaved(log, line, died)
			continue
		}
		t := touched{path: line.Change.Path, before: line.Change.Before, held: line.Held, whole: line.Whole}
		if line.Finished != nil {
			t.finished, t.finalStamp = true, *line.Finished
		}
		if line.Known {
			t.after = &line.Change.After
		}
		st := lstat(t.path)
		c, err := t.change(p, &st, st.Size <= p.limits.file)
		if !t.finished && stampOf(&st).Changed > died.UnixNano() {
			c.Author = ByUnknown
		}
		if err != nil {
			d.Skipped = append(d.Skipped, plain.Valid(c.Path))
		} else if c.Before != c.After {
			d.Changes = append(d.Changes, c)
		}
	}
	d.Changes, d.Commit = p.sift(d.Changes), GitHead(p.places().roots[0]).Commit
	scanned.Changes = without(scanned.Changes, d.Changes)
	scanned.Add(d)
	return scanned
}

// unstored lists what running or dead processes have recorded that no session holds yet, for Collect to spare.
// It deletes the logs that have waited too long.
func (p *Pool) unstored() (changes []Change, held []Held) {
	for _, path := range p.crashLogs("*") {
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		info, err := file.Stat()
		if err == nil && time.Since(info.ModTime()) > maxCrashAge && filelock.Try(file, filelock.Exclusive) == nil {
			removeLog(path)
			filelock.Release(file)
			continue
		}
		done, open := readCrashLog(file)
		_ = file.Close()
		changes = append(changes, done.Changes...)
		for _, line := range open {
			if line.Change != nil {
				changes = append(changes, *line.Change)
			}
			if saved, ok := line.Held.saved(); ok {
				changes = append(changes, Change{Before: saved})
			} else if line.Held != "" {
				held = append(held, line.Held)
			}
		}
		for _, e := range loadTree(path + treeSuffix).entries {
			if e.hash != "" {
				changes = append(changes, Change{Before: State{Hash: e.hash}})
			}
		}
	}
	return changes, held
}

// Forget drops what dead processes left for a session that is being deleted.
func (p *Pool) Forget(session string) {
	for _, path := range p.crashLogs(session) {
		removeLog(path)
	}
}

// Adopt puts changes before those that Enter has found, unless they are among them.
func (r *Recorder) Adopt(earlier Delta) {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	earlier.Changes = slices.DeleteFunc(earlier.Changes, func(c Change) bool { return slices.Contains(r.pending.Changes, c) })
	earlier.Add(r.pending)
	r.pending = earlier
}
