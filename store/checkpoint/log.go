package checkpoint

import (
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// claim is a line of the log. It tells scans whose changes these are, and Collect that they may not have reached a
// session file yet. Neither matters after a power cut, so the log is never flushed.
type claim struct {
	Process int       `json:"pid"`
	Time    time.Time `json:"time"`
	Changes []Change  `json:"changes"`
}

func (c claim) line() ([]byte, error) {
	data, err := json.Marshal(c)
	return append([]byte{'\n'}, data...), err // in front, so that a torn line spoils only itself
}

func (p *Pool) appendLog(changes []Change) error {
	line, err := claim{os.Getpid(), time.Now(), changes}.line()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(p.path("log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

func (p *Pool) readLog(from int64) []claim {
	file, err := os.Open(p.path("log"))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	return slices.Collect(jsonLines[claim](io.NewSectionReader(file, from, math.MaxInt64)))
}

// logPosition is where the log ended at some time. The offset holds until Collect replaces the file.
type logPosition struct {
	time   time.Time
	offset int64
	inode  uint64
}

func (p *Pool) logEnd() logPosition {
	st := lstat(p.path("log"))
	return logPosition{time.Now(), st.Size, st.Ino}
}

// claimedSince lists the changes that any process has recorded since then.
func (p *Pool) claimedSince(at logPosition) (changes []Change) {
	if p.logEnd().inode != at.inode {
		at.offset = 0
	}
	for _, c := range p.readLog(at.offset) {
		if !c.Time.Before(at.time) {
			changes = append(changes, c.Changes...)
		}
	}
	return changes
}

// without takes out of a scan's changes what is known to be the work of others.
func without(changes, others []Change) []Change {
	theirs := map[string]Change{}
	for _, c := range Net(others) {
		theirs[c.Path] = c
	}
	for i, c := range changes {
		if other, ok := theirs[c.Path]; ok && other.After == c.After {
			changes[i].After = other.Before
		} else if ok {
			changes[i].Before = other.After
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before == c.After })
}
