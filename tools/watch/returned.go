//go:build linux && (amd64 || arm64)

package watch

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// lookEvery spares /proc when one call, such as the move of a folder, is asked about for thousands of files.
const lookEvery = time.Millisecond

// followedCall is a call whose end someone wants to know. The kernel does not report that, so it goes by what the
// thread does next.
type followedCall struct {
	listener *listener
	thread   caller
	number   string
	over     atomic.Bool

	mu       sync.Mutex
	looked   time.Time
	userTime string // when it was first seen running
}

// Returned gives a function that says, at any later time, whether the call is over. It may take some milliseconds to notice.
func (e *Event) Returned() func() bool {
	c := &followedCall{listener: e.listener, thread: caller(e.Thread), number: strconv.Itoa(int(e.number))}
	e.listener.followed.Store(e.Thread, c)
	return c.returned
}

// noteReturn is told of each new call, which shows that its thread's last one is over.
func (l *listener) noteReturn(thread int) {
	if c, followed := l.followed.LoadAndDelete(thread); followed {
		c.(*followedCall).over.Store(true)
	}
}

func (c *followedCall) returned() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.over.Load() && time.Since(c.looked) >= lookEvery && c.look() {
		c.over.Store(true)
		c.listener.followed.CompareAndDelete(int(c.thread), c)
	}
	return c.over.Load()
}

func (c *followedCall) look() (over bool) {
	c.looked = time.Now()
	state, err := os.ReadFile(c.thread.proc("syscall"))
	waitsIn, _, _ := strings.Cut(strings.TrimSpace(string(state)), " ")
	if waitsIn != "running" && !errors.Is(err, fs.ErrPermission) {
		return waitsIn != c.number
	}
	// It may be in the kernel still, but not if it has since spent time outside it.
	now, alive := c.thread.userTime()
	if c.userTime == "" {
		c.userTime = now
	}
	return !alive || now != c.userTime
}

// userTime is the thread's time outside the kernel, in clock ticks.
func (c caller) userTime() (ticks string, alive bool) {
	const state, userTime = 0, 11 // among the fields after the program's name
	stat, _ := os.ReadFile(c.proc("task/" + strconv.Itoa(int(c)) + "/stat"))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= userTime || fields[state] == "Z" {
		return "", false
	}
	return fields[userTime], true
}
