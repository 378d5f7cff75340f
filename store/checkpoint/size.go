package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/filelock"
)

// usage is the pool's files of content, by path.
type usage map[string]space

type space struct {
	size   int64
	exempt bool // from the limit
}

func (p *Pool) usage() usage {
	files := usage{}
	for _, dir := range []string{"objects", "blobs", "held"} {
		entries, _ := os.ReadDir(p.path(dir)) // each is made when it is first needed
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				path := p.path(dir, entry.Name())
				files[path] = space{onDisk(info.Size()), dir == "held" || dir == "blobs" && exempt(path)}
			}
		}
	}
	return files
}

// exempt says whether a verbatim blob is a large file that was deleted lately.
func exempt(path string) bool {
	var st unix.Stat_t
	return unix.Stat(path, &st) == nil && st.Size > LargeFile && time.Since(time.Unix(st.Ctim.Unix())) < grace
}

func (u usage) total() (size int64) {
	for _, file := range u {
		size += file.size
	}
	return size
}

func (u usage) counted() (size int64) {
	for _, file := range u {
		if !file.exempt {
			size += file.size
		}
	}
	return size
}

// SizeOf is the space that the saved copies of changes take, which others may share.
func (p *Pool) SizeOf(changes []Change) (size int64) {
	seen := map[string]bool{}
	for sum := range hashes(changes) {
		for _, path := range p.filesOf(sum) {
			if seen[path] {
				continue
			}
			seen[path] = true
			if info, err := os.Stat(path); err == nil {
				size += onDisk(info.Size())
			}
		}
	}
	return size
}

// tally is a running estimate of the pool's size, so that no turn has to measure it.
type tally struct {
	size int64
	// What the last Collect left, and under which limit. It may have had to leave more than the limit.
	left, limit int64
}

// Outgrown adds what this process has saved to the tally, and says whether Collect is due.
func (p *Pool) Outgrown(limit int64) (due bool) {
	grown := p.grown.Swap(0)
	if grown == 0 {
		return false
	}
	err := p.changeTally(func(t *tally) {
		if t.size == 0 {
			t.size = p.usage().counted()
		} else {
			t.size += grown
		}
		due = t.size > limit && (t.limit != limit || t.left < limit || t.size > t.left+limit/10)
	})
	return due || err != nil && !missing(err)
}

func (p *Pool) changeTally(change func(*tally)) error {
	file, err := os.OpenFile(p.path("size"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer filelock.Release(file)
	if err := filelock.Wait(file, filelock.Exclusive); err != nil {
		return err
	}
	var t tally
	if _, err := fmt.Fscan(file, &t.size, &t.left, &t.limit); err != nil {
		t = tally{}
	}
	change(&t)
	line := fmt.Sprintln(t.size, t.left, t.limit)
	_, err = file.WriteAt([]byte(line), 0)
	return errors.Join(err, file.Truncate(int64(len(line))))
}
