package editor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/go-json-experiment/json"

	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
	"stet/internal/text/plain"
)

// draftDelay is the most typing that a crash can lose.
const draftDelay = 500 * time.Millisecond

// draftDue says that it is time to save the draft.
type draftDue struct{}

// draft keeps the unsent text in STEM.N. The lock on STEM.N.lock says that its editor is still running, and
// ends with the process however that ends.
type draft struct {
	stem string
	seen int       // the version last handed to write
	due  time.Time // of the timer that is running

	mu      sync.Mutex // commands write too
	path    string
	lock    *os.File
	written int
}

// claim makes path this editor's, unless it is another's.
func (d *draft) claim(path string) (bool, error) {
	lock, err := openPrivate(path + ".lock")
	if err != nil {
		return false, err
	}
	if filelock.Try(lock, filelock.Exclusive) != nil {
		return false, lock.Close()
	}
	d.path, d.lock = path, lock
	return true, nil
}

func (d *draft) release() {
	if d.lock != nil {
		_ = d.lock.Close() // nothing is ever written to it
		d.path, d.lock = "", nil
	}
}

// adopt takes over a draft whose editor has ended. One that cannot be read is left as it is.
func (d *draft) adopt() []cell {
	if d.stem == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(d.stem))
	for _, entry := range entries {
		slot, ours := strings.CutPrefix(entry.Name(), filepath.Base(d.stem)+".")
		if _, err := strconv.Atoi(slot); !ours || err != nil {
			continue
		}
		if claimed, _ := d.claim(d.stem + "." + slot); !claimed {
			continue
		}
		var parts []cell
		if text, err := plain.ReadFile(d.path, 8*MaxSize); err == nil && json.Unmarshal([]byte(text), &parts) == nil {
			return parts
		}
		d.release()
	}
	return nil
}

// claimFree takes the first name that has neither an editor nor a draft waiting for one.
func (d *draft) claimFree() error {
	const maxSlots = 1000
	for slot := range maxSlots {
		claimed, err := d.claim(d.stem + "." + strconv.Itoa(slot))
		if err != nil {
			return err
		}
		if _, err := os.Lstat(d.path); claimed && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		d.release()
	}
	return fmt.Errorf("no free name beside %s", d.stem)
}

// schedule starts a timer if there is something to save and none is running.
func (d *draft) schedule(version int) tea.Cmd {
	if d.stem == "" || version == d.seen || time.Now().Before(d.due) {
		return nil
	}
	d.due = time.Now().Add(draftDelay)
	return tea.Tick(draftDelay, func(time.Time) tea.Msg { return draftDue{} })
}

func (d *draft) save(parts []cell, version int) tea.Cmd {
	d.seen, d.due = version, time.Time{}
	return func() tea.Msg {
		if err := d.write(parts, version); err != nil {
			return failure{err}
		}
		return nil
	}
}

// write stores parts unless a later version got there first, which would bring a sent prompt back.
func (d *draft) write(parts []cell, version int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stem == "" || version <= d.written {
		return nil
	}
	if err := d.store(parts); err != nil {
		return fmt.Errorf("cannot save the draft: %w", err)
	}
	d.written = version
	return nil
}

func (d *draft) store(parts []cell) error {
	if len(parts) == 0 {
		if err := os.Remove(d.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	if d.lock == nil {
		if err := d.claimFree(); err != nil {
			return err
		}
	}
	data, err := json.Marshal(parts)
	if err != nil {
		return err
	}
	return atomicfile.Write(d.path, bytes.NewReader(data), 0o600)
}

func (d *draft) close(parts []cell, version int) error {
	err := d.write(parts, version)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.release()
	return err
}
