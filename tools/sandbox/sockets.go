package sandbox

import (
	"cmp"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Sockets makes sockets in the sandbox's network. A socket stays in the network that it was made in, so a helper
// makes each there and passes it to stet, which can then listen and connect as if it were inside.
type Sockets struct {
	conn   *net.UnixConn
	result func() error // waits for the helper to end
}

// Sockets starts the helper, which ends with Close or with stet.
func (s *Sandbox) Sockets() (*Sockets, error) {
	if err := s.Available(); err != nil {
		return nil, err
	}
	syscall.ForkLock.RLock() // no other child may inherit the pair before it is marked
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET, 0)
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "sockets"), os.NewFile(uintptr(pair[1]), "sockets")
	defer func() { _ = ours.Close() }()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, errors.Join(err, theirs.Close())
	}
	ended := make(chan error, 1)
	go func() {
		ended <- s.runHelper("sockets", []*os.File{theirs})
		_ = theirs.Close()
	}()
	return &Sockets{conn.(*net.UnixConn), sync.OnceValue(func() error { return <-ended })}, nil
}

// Socket is the system call of that name. It is not safe for concurrent use.
func (s *Sockets) Socket(domain, kind, protocol int) (int, error) {
	errno, rights := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	_, err := s.conn.Write([]byte{byte(domain), byte(kind), byte(protocol)})
	size := 0
	if err == nil {
		_, size, _, _, err = s.conn.ReadMsgUnix(errno, rights)
	}
	if err != nil {
		_ = s.Close()
		return 0, cmp.Or(s.result(), err)
	}
	messages, _ := unix.ParseSocketControlMessage(rights[:size])
	if len(messages) == 0 {
		return 0, cmp.Or(syscall.Errno(errno[0]), syscall.EMFILE) // the kernel drops what stet has no room for
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	return fds[0], nil
}

// Close ends the helper. The sockets that it made stay usable.
func (s *Sockets) Close() error { return s.conn.Close() }

// serveSockets is the helper's side.
func serveSockets() error {
	requests, request := os.NewFile(firstHelperFile, "sockets"), make([]byte, 3)
	for {
		if _, err := requests.Read(request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		fd, err := unix.Socket(int(request[0]), int(request[1]), int(request[2]))
		if errno, failed := errors.AsType[syscall.Errno](err); failed {
			_, err = requests.Write([]byte{byte(errno)})
		} else {
			err = errors.Join(unix.Sendmsg(firstHelperFile, []byte{0}, unix.UnixRights(fd), nil, 0), unix.Close(fd))
		}
		if err != nil {
			return err
		}
	}
}
