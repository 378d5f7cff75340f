package checkpoint

import (
	"bufio"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// claim is a line of the log. It tells other processes whose changes these are, and Collect that they may not have
// reached a session file yet. Neither matters after a power cut, so the log is never flushed.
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

func (p *Pool) logSize() int64 {
	info, err := os.Stat(p.path("log"))
	if err != nil {
		return 0
	}
	return info.Size()
}

func (p *Pool) readLog(from int64) (claims []claim) {
	file, err := os.Open(p.path("log"))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(io.NewSectionReader(file, from, math.MaxInt64))
	lines.Buffer(nil, math.MaxInt)
	for lines.Scan() {
		var c claim
		if json.Unmarshal(lines.Bytes(), &c) == nil {
			claims = append(claims, c)
		}
	}
	return claims
}

// without takes out of a command's changes what other processes did while it ran.
func without(changes []Change, others []claim) []Change {
	var all []Change
	for _, other := range others {
		all = append(all, other.Changes...)
	}
	theirs := map[string]Change{}
	for _, c := range Net(all) {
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
