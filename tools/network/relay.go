package network

import (
	"context"
	"errors"
	"io"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// drainTime is how long a connection may outlast its command.
const drainTime = 10 * time.Second

// accept hands each connection to serve, until the listener is closed.
func accept(listener net.Listener, serve func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			go serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(syncEvery) // out of file descriptors, which may pass
		}
	}
}

// awaitAccepted lets accept take what is queued, since a command may connect, write and end without waiting for it.
func awaitAccepted(listener net.Listener) {
	raw, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		for range 1000 {
			if queued, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); queued == 0 {
				return
			}
			time.Sleep(time.Millisecond)
		}
	})
}

// relay copies both ways until both have ended, one fails or ctx ends. Either side may stop sending and still receive.
func relay(ctx context.Context, a, b net.Conn) {
	closeBoth := func() { _, _ = a.Close(), b.Close() }
	defer closeBoth()
	// What a command sent just before it ended is still to be delivered.
	defer context.AfterFunc(ctx, func() {
		deadline := time.Now().Add(drainTime)
		_, _ = a.SetDeadline(deadline), b.SetDeadline(deadline)
	})()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		half, ok := to.(interface{ CloseWrite() error })
		if err != nil || !ok || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		pass(a, b)
	}()
	pass(b, a)
	<-done
}

// reset ends a connection so that the other side sees an error, and not an empty answer.
func reset(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = conn.Close()
}
