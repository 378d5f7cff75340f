//go:build linux && (amd64 || arm64)

package watch

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
)

// Returned gives a function that says, at any later time, whether the call is over. The kernel does not report that,
// so it goes by what the thread does next, and may take some milliseconds to notice.
func (e *Event) Returned() func() bool {
	l, thread, number := e.listener, caller(e.Thread), strconv.Itoa(int(e.number))
	returned := new(atomic.Bool)
	l.followed.Store(e.Thread, returned)
	var firstSeen atomic.Pointer[string]
	return func() bool {
		if returned.Load() {
			return true
		}
		state, err := os.ReadFile(thread.proc("syscall"))
		in, _, _ := strings.Cut(strings.TrimSpace(string(state)), " ")
		over := in != number
		if in == "running" || errors.Is(err, fs.ErrPermission) {
			// It may be in the kernel still, but not if it has since spent time outside it.
			now, alive := thread.userTime()
			firstSeen.CompareAndSwap(nil, &now)
			over = !alive || now != *firstSeen.Load()
		}
		if over {
			returned.Store(true)
			l.followed.CompareAndDelete(int(thread), returned)
		}
		return over
	}
}

// noteReturn is told of each new call, which shows that its thread's last one is over.
func (l *listener) noteReturn(thread int) {
	if returned, followed := l.followed.LoadAndDelete(thread); followed {
		returned.(*atomic.Bool).Store(true)
	}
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
