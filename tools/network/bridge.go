package network

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"syscall"
)

// A bridge listens in the sandbox at the address of a destination, and connects to the destination itself.
type bridge struct {
	listener net.Listener
	host     string
	port     uint16
	// users are the watched commands that have been let connect. For any other, the question comes on accepting.
	users []*Command
	// dialed are connections that were made while a command waited in connect, so that it would learn of a failure.
	dialed []net.Conn
}

// Connecting is called before a watched command connects a socket. It returns the error to fail the call with, or 0.
func (c *Command) Connecting(to netip.AddrPort, tcp bool) syscall.Errno {
	to = onLoopback(to)
	if to == c.proxy {
		// A program that has timed out during a question would use up its retries before the answer.
		c.AwaitAnswers(c.ctx)
	}
	if !tcp && to.Port() != dnsPort {
		return 0
	}
	leaves, errno := c.route(to, tcp)
	if !leaves {
		return errno
	}
	host := c.network.hostOf(to.Addr())
	if !c.allow(host, to.Port()) {
		return refused(to)
	}
	first, err := c.probe(to, host)
	if err == nil {
		err = c.useBridge(to, host, first)
	}
	if err == nil {
		return 0
	}
	c.noteUnreachable(host, to.Port(), err)
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return syscall.EHOSTUNREACH
}

// refused is an error that programs report at once. On loopback they expect only one, and try the other family next.
func refused(to netip.AddrPort) syscall.Errno {
	if to.Addr().IsLoopback() {
		return syscall.ECONNREFUSED
	}
	return syscall.EACCES
}

// route reports whether a connection would leave the sandbox. If not, it is the kernel's business unless errno is set.
func (c *Command) route(to netip.AddrPort, tcp bool) (leaves bool, errno syscall.Errno) {
	n := c.network
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case !c.start(), !tcp, to == c.proxy:
		return false, 0
	case !to.Addr().IsLoopback():
		return true, 0
	case len(onPort(n.sandboxServers(), to.Port())) > 0:
		return false, 0
	case serves(n.userServers(), to):
		return true, 0
	case n.bridges[to] != nil: // the person's server has gone
		return false, syscall.ECONNREFUSED
	}
	return false, 0
}

// probe makes a command's first connection to an outside host. Later ones are made beside the command's own work.
func (c *Command) probe(to netip.AddrPort, host string) (net.Conn, error) {
	c.network.mu.Lock()
	b := c.network.bridges[to]
	known := b != nil && slices.Contains(b.users, c)
	c.network.mu.Unlock()
	if known || to.Addr().IsLoopback() {
		return nil, nil
	}
	return c.dialForBridge(host, to.Port())
}

func (c *Command) useBridge(at netip.AddrPort, host string, dialed net.Conn) error {
	n := c.network
	n.mu.Lock()
	defer n.mu.Unlock()
	var b *bridge
	err := c.ctx.Err()
	if err == nil {
		b, err = n.openBridge(at, host)
	}
	if err != nil {
		if dialed != nil {
			_ = dialed.Close()
		}
		return err
	}
	if dialed != nil {
		b.dialed = append(b.dialed, dialed)
	}
	b.users = append(slices.DeleteFunc(b.users, func(user *Command) bool { return user == c || user.ctx.Err() != nil }), c)
	return nil
}

// openBridge gives the bridge at an address, new if need be. The lock is held.
func (n *Network) openBridge(at netip.AddrPort, host string) (*bridge, error) {
	if b := n.bridges[at]; b != nil {
		return b, nil
	}
	listener, err := n.inside.listen(at)
	if errors.Is(err, syscall.EADDRINUSE) {
		err = fmt.Errorf("a server in the sandbox has that port for every address, and must be bound to localhost alone: %w", syscall.EADDRINUSE)
	}
	if err != nil {
		return nil, err
	}
	b := &bridge{listener: listener, host: host, port: at.Port()}
	n.bridges[at] = b
	ctx := n.inside.ctx
	go accept(listener, func(conn net.Conn) {
		server := n.cross(b, conn)
		if server == nil {
			reset(conn)
			return
		}
		relay(ctx, conn, server)
	})
	return b, nil
}

// cross gives the far side for a connection that a bridge has accepted, or nil.
func (n *Network) cross(b *bridge, conn net.Conn) (server net.Conn) {
	n.mu.Lock()
	c := n.commandOf(conn, b)
	if c != nil && c.Watched && len(b.dialed) > 0 {
		server, b.dialed = b.dialed[0], b.dialed[1:]
	}
	n.mu.Unlock()
	if server != nil || c == nil || !c.Watched && !c.allow(b.host, b.port) {
		return server
	}
	server, err := c.dialForBridge(b.host, b.port)
	if err != nil {
		c.noteUnreachable(b.host, b.port, err)
	}
	return server
}

// closeUnusedBridges keeps those of running commands, and those that are wanted. The lock is held.
func (n *Network) closeUnusedBridges(wanted func(at netip.AddrPort) bool) {
	for at, b := range n.bridges {
		if wanted(at) || slices.ContainsFunc(b.users, func(c *Command) bool { return c.ctx.Err() == nil }) {
			continue
		}
		delete(n.bridges, at)
		awaitAccepted(b.listener)
		_ = b.listener.Close()
		for _, conn := range b.dialed {
			_ = conn.Close()
		}
		b.dialed = nil
	}
}
