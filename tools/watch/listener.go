//go:build linux && (amd64 || arm64)

package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id            uint64
	thread, flags uint32
	number, arch  uint32
	_             uint64
	args          [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// addFD is struct seccomp_notif_addfd.
type addFD struct {
	id                              uint64
	flags, source, target, newFlags uint32
}

// listener receives the calls of one command.
type listener struct {
	Options
	fd       int
	root     sharedRoot
	starter  uint32        // the thread of stet's that carries the filter
	wrappers []fs.FileInfo // the programs whose calls are passed over, until another has made one
	ctx      context.Context
	end      context.CancelFunc
	handlers sync.WaitGroup // those that have detached
	followed sync.Map       // by thread, its *followedCall
}

// waiting ties an event to the call that waits for its reply.
type waiting struct {
	listener *listener
	id       uint64
	number   uint32
	detached atomic.Bool
}

// listen serves the filter that the calling thread has just installed.
func listen(fd int, opts Options) {
	l := &listener{Options: opts, fd: fd, starter: uint32(unix.Gettid())}
	for _, path := range opts.Wrappers {
		if program, err := os.Stat(path); err == nil {
			l.wrappers = append(l.wrappers, program)
		}
	}
	l.ctx, l.end = context.WithCancel(context.Background())
	// From Linux 6.6, caller and listener then take turns on one core, which is several times as fast.
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	go l.serve()
}

// serve handles calls until the command is gone, or until a handler detaches and another goroutine takes over.
// Handing every call to a new goroutine would cost more than all the rest.
func (l *listener) serve() {
	var n notification
	for l.receive(&n) {
		e := &Event{Thread: int(n.thread), waiting: waiting{listener: l, id: n.id, number: n.number}}
		l.noteReturn(e.Thread)
		var reply Reply
		if l.reported(&n) && e.decode(&n) && (e.Op != Read || l.Reads) {
			reply = l.Handle(l.ctx, e)
		}
		e.send(reply)
		if e.detached.Load() {
			l.handlers.Done()
			return
		}
	}
	l.end()
	l.handlers.Wait()
	_ = unix.Close(l.fd)
	l.root.unshare()
	if l.Ended != nil {
		l.Ended()
	}
}

// receive waits for a call, and returns false once no process has the filter.
func (l *listener) receive(n *notification) bool {
	for {
		polled := []unix.PollFd{{Fd: int32(l.fd), Events: unix.POLLIN}}
		_, err := unix.Poll(polled, -1)
		switch {
		case errors.Is(err, unix.EINTR):
		case polled[0].Revents&unix.POLLIN != 0:
			*n = notification{}
			if l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(n)) == nil { // it fails if the caller has gone
				return true
			}
		case polled[0].Revents != unix.POLLERR: // which is how the kernel reports a signal that came while it looked
			return false
		}
	}
}

func (l *listener) reported(n *notification) bool {
	if n.thread == l.starter {
		return false
	}
	if l.wrappers != nil {
		program, err := os.Stat(caller(n.thread).proc("exe"))
		if err == nil && slices.ContainsFunc(l.wrappers, func(wrapper fs.FileInfo) bool { return os.SameFile(program, wrapper) }) {
			return false
		}
		l.wrappers = nil
	}
	return true
}

func (l *listener) control(request uintptr, arg unsafe.Pointer) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), request, uintptr(arg))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR {
			return errno
		}
	}
}

// Detach lets the command's other calls be handled while this handler carries on.
func (e *Event) Detach() {
	if e.listener != nil && !e.detached.Swap(true) {
		e.listener.handlers.Add(1)
		go e.listener.serve()
	}
}

// Waiting says whether the caller is still there.
func (e *Event) Waiting() bool {
	return e.listener != nil && e.listener.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&e.id)) == nil
}

// send answers the call. That fails only if the caller has been killed, which leaves nothing to do.
func (e *Event) send(reply Reply) {
	answer := response{id: e.id, errno: -int32(reply.errno)}
	switch reply.kind {
	case goAhead:
		answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case supply:
		fd, errno := e.handOver(reply)
		if errno != 0 {
			answer.errno = -int32(errno)
		} else {
			answer.value = int64(fd)
		}
	}
	_ = e.listener.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer))
}

// handOver gives the caller the reply's file, and returns its number there.
func (e *Event) handOver(reply Reply) (fd uintptr, errno unix.Errno) {
	defer func() { _ = reply.file.Close() }()
	add := addFD{id: e.id, newFlags: uint32(e.Flags & unix.O_CLOEXEC)}
	raw, err := reply.file.SyscallConn() // Fd would make the file blocking
	if err != nil {
		return 0, unix.EBADF
	}
	err = raw.Control(func(source uintptr) {
		add.source = uint32(source)
		for errno = unix.EINTR; errno == unix.EINTR; {
			fd, _, errno = unix.Syscall(unix.SYS_IOCTL, uintptr(e.listener.fd), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&add)))
		}
	})
	if err != nil {
		return 0, unix.EBADF
	}
	return fd, errno
}
