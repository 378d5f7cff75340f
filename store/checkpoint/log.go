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

// claimedIn lists the changes that any process has recorded since the scan before an interval began, apart from what
// that scan found itself.
func (p *Pool) claimedIn(in *interval) (changes []Change) {
	at := in.claims
	if p.logEnd().inode != at.inode {
		at.offset = 0
	}
	for _, c := range p.readLog(at.offset) {
		found := c.Process == os.Getpid() && c.Time.Before(in.began) && !slices.ContainsFunc(c.Changes, func(c Change) bool { return c.Author == ByStet })
		if !c.Time.Before(at.time) && !found {
			changes = append(changes, c.Changes...)
		}
	}
	return changes
}
