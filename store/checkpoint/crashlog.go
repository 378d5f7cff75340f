package checkpoint

import (
	"bufio"
	"crypto/rand"
	"io"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/files/filelock"
)

// crashLog holds on disk what a recorder holds in memory, for as long as there is any. Its process keeps it locked,
// so an unlocked one is a dead process's. It is never flushed, and a failure to write it stops no command.
//
// Its time of modification is kept just ahead of the clock while a command may be writing, to tell when it died.
type crashLog struct {
	dir string

	mu      sync.Mutex
	session string
	file    *os.File
	open    map[int]logLine
	pending bool // it holds changes that the session has not stored
}

// logLine is a path that is being changed, a scanned command that is running, or the end of some of those.
type logLine struct {
	ID int `json:"id,omitzero"`

	Change   *Change `json:"change,omitzero"` // After counts only if Known is set
	Known    bool    `json:"known,omitzero"`
	Finished *stamp  `json:"finished,omitzero"`
	Held     Held    `json:"held,omitzero"`
	Whole    bool    `json:"whole,omitzero"`

	Scanned time.Time `json:"scanned,omitzero"`
	Author  Author    `json:"author,omitzero"` // of what the scan finds

	Closed []int `json:"closed,omitempty"`
	Delta  Delta `json:"delta,omitzero"`
}

// note records how an entry stands.
func (l *crashLog) note(t *touched) {
	if t.lost != nil {
		return
	}
	line := logLine{ID: t.id, Change: &Change{Path: t.path, Before: t.before}, Held: t.held, Whole: t.whole}
	if t.finished {
		line.Finished = new(t.finalStamp)
	}
	if t.after != nil {
		line.Change.After, line.Known = *t.after, true
	}
	l.begin(line)
}

func (l *crashLog) begin(line logLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.create()
	l.open[line.ID] = line
	l.write(line)
}

// finish replaces open lines by the changes that came of them.
func (l *crashLog) finish(closed []int, d Delta) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range closed {
		delete(l.open, id)
	}
	l.pending = l.pending || !d.Empty()
	if !l.pending && len(l.open) == 0 {
		l.remove()
		return
	}
	l.create()
	l.write(logLine{Closed: closed, Delta: d})
}

// stored forgets the changes, and keeps the open lines.
func (l *crashLog) stored() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = false
	if len(l.open) == 0 {
		l.remove()
	} else if l.file != nil && l.file.Truncate(0) == nil {
		l.writeOpen()
	}
}

// assign makes the log another session's, unless it holds changes that the last one has failed to store.
func (l *crashLog) assign(session string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session = session
	if l.file != nil && !l.pending {
		l.remove()
		l.create()
		l.writeOpen()
	}
}

func (l *crashLog) writeOpen() {
	for _, id := range slices.Sorted(maps.Keys(l.open)) {
		l.write(l.open[id])
	}
}

// aliveFor vouches for the commands' writes until the next call, which is due after the given time.
func (l *crashLog) aliveFor(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		_ = os.Chtimes(l.file.Name(), time.Time{}, time.Now().Add(d))
	}
}

// beside names a file that belongs to the log and goes with it. It is empty if there is no log.
func (l *crashLog) beside(suffix string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return ""
	}
	return l.file.Name() + suffix
}

func (l *crashLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		filelock.Release(l.file)
		l.file = nil
	}
}

func (l *crashLog) create() {
	if l.open == nil {
		l.open = map[int]logLine{}
	}
	if l.file != nil {
		return
	}
	path := filepath.Join(l.dir, l.session+"."+rand.Text()+logSuffix)
	_ = inFolder(path, func() error {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err == nil {
			l.file, err = file, filelock.Wait(file, filelock.Exclusive)
		}
		return err
	})
}

func (l *crashLog) write(line logLine) {
	if data, err := json.Marshal(line); err == nil && l.file != nil {
		_, _ = l.file.Write(append([]byte{'\n'}, data...)) // in front, so that a torn line spoils only itself
	}
}

func (l *crashLog) remove() {
	if l.file != nil {
		removeLog(l.file.Name())
		filelock.Release(l.file)
		l.file = nil
	}
}

// The files of a crash log: the log itself and, for scanned commands, the tree before them with its copies.
const (
	logSuffix    = ".log"
	treeSuffix   = ".tree"
	copiesSuffix = ".copies"
)

func removeLog(path string) {
	for _, suffix := range []string{treeSuffix, copiesSuffix, ""} {
		_ = os.Remove(path + suffix)
	}
}

// readCrashLog gives the finished changes, and the lines that are open.
func readCrashLog(file *os.File) (done Delta, open []logLine) {
	byID := map[int]logLine{}
	for line := range jsonLines[logLine](file) {
		if line.ID != 0 {
			byID[line.ID] = line
			continue
		}
		for _, id := range line.Closed {
			delete(byID, id)
		}
		done.Add(line.Delta)
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		open = append(open, byID[id])
	}
	return done, open
}

// jsonLines yields the lines that can be decoded.
func jsonLines[T any](from io.Reader) iter.Seq[T] {
	return func(yield func(T) bool) {
		lines := bufio.NewScanner(from)
		lines.Buffer(nil, math.MaxInt)
		for lines.Scan() {
			var value T
			if json.Unmarshal(lines.Bytes(), &value) == nil && !yield(value) {
				return
			}
		}
	}
}
