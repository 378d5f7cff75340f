package sandbox

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// Denial is something that Seatbelt has kept a command from.
type Denial struct{ Operation, Target string }

const (
	// denialMark starts the tag with which a command's profile has the system log each denial.
	denialMark = "stet-command-"
	// logDelay is how long the system's log is given to catch up with a command that has failed.
	logDelay   = 150 * time.Millisecond
	maxDenials = 1000
)

// idleAndLog is idle for macOS, where the holder's output goes on with the log of denials.
var idleAndLog = []string{"/bin/sh", "-c", seatbelt + ` -p '(version 1) (allow default)' /usr/bin/true || exit; echo $$
/usr/bin/log stream --style ndjson --predicate 'eventMessage CONTAINS "` + denialMark + `"' 2>/dev/null &
read -r line`}

// denials holds the latest of the log, by each command's tag.
type denials struct {
	mu     sync.Mutex
	logged []taggedDenial
}

type taggedDenial struct {
	Denial
	tag string
}

var denialMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`deny\(\d+\) (file-read-data|file-write\S*|network-outbound) (.+)\s+(` + denialMark + `\w+)`)
})

func (d *denials) read(log io.Reader) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var entry struct {
			Message string `json:"eventMessage"`
		}
		_ = json.Unmarshal(lines.Bytes(), &entry) // the first line is a heading
		if found := denialMessage().FindStringSubmatch(entry.Message); found != nil {
			d.mu.Lock()
			d.logged = append(d.logged[max(len(d.logged)-maxDenials, 0):], taggedDenial{Denial{found[1], found[2]}, found[3]})
			d.mu.Unlock()
		}
	}
}

func (d *denials) of(tag string) (found []Denial) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, entry := range d.logged {
		if entry.tag == tag && !slices.Contains(found, entry.Denial) {
			found = append(found, entry.Denial)
		}
	}
	return found
}

// Denials lists what Seatbelt has kept the command from so far. There are none on Linux.
func (r *Run) Denials(failed bool) []Denial {
	if r.denials == nil {
		return nil
	}
	if failed {
		time.Sleep(logDelay)
	}
	return r.denials.of(r.tag)
}
