package shell

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"unsafe"
)

const (
	keptHead = 8 << 20
	keptTail = 256 << 10
	keptLog  = 128 << 10
	wordSize = 512
)

// Output holds what a process has printed and nobody has taken yet: all of it, or else its start and its end.
type Output struct {
	mu         sync.Mutex
	head, tail []byte
	taken      []byte // the end of what has been taken, for Log
	dropped    int64
	total      int64
	shown      *display // of a process with a terminal, which holds its last lines
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += int64(len(p))
	if o.shown != nil {
		o.keep(o.shown.write(p))
	} else {
		o.keep(p)
	}
	return len(p), nil
}

func (o *Output) withDisplay(do func(*display)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	do(o.shown)
}

func (o *Output) keep(p []byte) {
	n := min(len(p), keptHead-len(o.head))
	if len(o.head)+n > keptTail && cap(o.head) < keptHead {
		// Once and for all, with room for Take: growing by steps would leave five times as much behind.
		o.head = append(make([]byte, 0, keptHead+3*keptTail), o.head...)
	}
	o.head = append(o.head, p[:n]...)
	o.tail = append(o.tail, p[n:]...)
	if extra := len(o.tail) - keptTail; extra > keptTail {
		o.dropped += int64(extra)
		o.tail = o.tail[:copy(o.tail, o.tail[extra:])]
	}
}

// Total counts every byte ever printed.
func (o *Output) Total() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.total
}

// Take returns what was printed since the last Take, with a line that states any gap.
func (o *Output) Take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.keep(o.shown.take())
	head, tail, dropped := o.head, o.tail, o.dropped
	o.head, o.tail, o.dropped = nil, nil, 0
	if dropped > 0 {
		start, end := withoutLastWord(head), withoutFirstWord(tail)
		dropped += int64(len(head) + len(tail) - len(start) - len(end))
		head, tail = fmt.Appendf(start, "\n[%d bytes not kept: the limit is %d MB]\n", dropped, keptHead>>20), end
	}
	head = append(head, tail...)
	o.taken = lastOf(keptLog, o.taken, head)
	return unsafe.String(unsafe.SliceData(head), len(head)) // nothing else holds these bytes now
}

// Last returns about the last n bytes, without taking them.
func (o *Output) Last(n int) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(lastOf(n, o.head, o.tail, o.shown.text()))
}

// Log returns the end of all that was printed, taken or not.
func (o *Output) Log() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(lastOf(keptLog, o.taken, o.head, o.tail, o.shown.text()))
}

// lastOf copies about the last n bytes of the parts.
func lastOf(n int, parts ...[]byte) (last []byte) {
	for _, part := range slices.Backward(parts) {
		last = slices.Concat(part[max(len(part)+len(last)-n, 0):], last)
	}
	if len(last) == n {
		return withoutFirstWord(last)
	}
	return last
}

// A word that was cut in two is dropped, since half of a secret could not be recognised and blanked.

func withoutFirstWord(b []byte) []byte {
	return b[bytes.IndexAny(b[:min(len(b), wordSize)], " \n")+1:]
}

func withoutLastWord(b []byte) []byte {
	from := max(len(b)-wordSize, 0)
	if i := bytes.LastIndexAny(b[from:], " \n"); i >= 0 {
		return b[:from+i]
	}
	return b
}
