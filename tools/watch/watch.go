// Package watch tells stet what a command is about to do to files and sockets, while the command waits.
//
// It rests on seccomp user notifications, so it needs Linux 5.19 on amd64 or arm64. A program can change a call's
// arguments after they have been read, so this serves to record and to ask, never to confine.
package watch

import (
	"context"
	"errors"
	"net/netip"
	"os"
	"syscall"
)

// ErrUnavailable means that calls cannot be watched here. The command has not been started.
var ErrUnavailable = errors.New("commands cannot be watched here")

// Op is a kind of call.
type Op uint8

// The calls that are reported.
const (
	Read     Op = iota + 1 // open a file for reading; only with Options.Reads
	Write                  // open a file for writing, or create it
	Truncate               // set a file's size by its name
	Rename                 // move From to Path
	Unlink                 // delete anything but a folder
	Rmdir                  // delete an empty folder
	Mkdir                  // make a folder
	Mknod                  // make a pipe or a device
	Link                   // give the file at From the further name Path
	Symlink                // make a symbolic link at Path
	Chmod                  // set permissions
	Connect                // connect the socket FD to Addr, or to the Unix socket at Path
	Bind                   // likewise
	Listen                 // Addr or Path is what the socket is bound to
)

// ChangesFiles says whether the call, if it succeeds, may change what is at Path or From.
func (op Op) ChangesFiles() bool { return op >= Write && op <= Chmod }

// Event is a call that has not happened yet, and that may still fail. It is valid until its handler returns.
type Event struct {
	Op Op
	// Path and From are absolute, as the command sees them, with links resolved as far as the call follows them.
	// An abstract Unix socket's Path starts with "@".
	Path, From string
	Flags      int            // of open or renameat2
	Mode       uint32         // the permissions asked for by open, mkdir or chmod
	Addr       netip.AddrPort // IPv4 addresses are never in their IPv6 form
	FD         int            // the socket's number in the command
	Thread     int            // the caller's id as stet sees it, for use under /proc
	// Unreadable is set, and the arguments are not, when the caller's memory is closed to stet.
	Unreadable bool

	waiting
}

// Handler decides on a call. The command's other calls wait meanwhile, unless it calls Detach, so it must do that
// before anything slow; handlers then run side by side. The context ends with the last of the command's processes.
type Handler func(context.Context, *Event) Reply

// Reply is what becomes of a call. The zero value lets it go ahead.
type Reply struct {
	kind  replyKind
	errno syscall.Errno
	file  *os.File
}

type replyKind uint8

const (
	goAhead replyKind = iota
	finish
	supply
)

// Continues says whether the call goes ahead.
func (r Reply) Continues() bool { return r.kind == goAhead }

// Fail ends the call with an error, or with success for errno 0, without making it.
func Fail(errno syscall.Errno) Reply { return Reply{kind: finish, errno: errno} }

// Supply makes file the result of an open. It takes over the closing of file.
func Supply(file *os.File) Reply { return Reply{kind: supply, file: file} }

// Options says what is reported, and to whom.
type Options struct {
	Handle Handler
	// Reads adds opens for reading, of which most programs make far more than of all the other calls.
	Reads bool
	// Wrappers are the programs that only prepare for another, as bubblewrap does. Their calls are not reported.
	Wrappers []string
	// Ended, if set, is called once no process of the command is left and every handler has returned.
	Ended func()
}
