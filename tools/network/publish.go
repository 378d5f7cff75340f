package network

import (
	"errors"
	"maps"
	"net"
	"net/netip"
	"slices"
	"syscall"
)

// A publication is a port of the sandbox on the person's loopback.
type publication struct {
	servers   []netip.AddrPort // in the sandbox
	listeners []net.Listener
	problem   error // why there are no listeners
	told      bool
}

func (p *publication) close() {
	for _, listener := range p.listeners {
		_ = listener.Close()
	}
	p.listeners = nil
}

// publish makes the servers of the sandbox, and no others, reachable. A port that was taken is tried again each time.
func (n *Network) publish(servers []netip.AddrPort) {
	slices.SortFunc(servers, netip.AddrPort.Compare)
	for port, p := range n.published {
		if !slices.Equal(p.servers, onPort(servers, port)) {
			p.close()
			delete(n.published, port)
		}
	}
	for _, at := range servers {
		p := n.published[at.Port()]
		if p == nil {
			p = &publication{servers: onPort(servers, at.Port())}
			n.published[at.Port()] = p
		}
		if p.listeners == nil {
			p.problem = n.listenOutside(p)
		}
	}
}

// listenOutside takes the port for both IPv4 and IPv6, since "localhost" may mean either. It takes neither if one is
// in use: that would divert some of the connections that are meant for the person's own server.
func (n *Network) listenOutside(p *publication) error {
	port := p.servers[0].Port()
	addresses := []netip.AddrPort{netip.AddrPortFrom(loopback4, port), netip.AddrPortFrom(loopback6, port)}
	for _, at := range p.servers {
		if at.Addr().IsLoopback() && !slices.Contains(addresses, at) {
			addresses = append(addresses, at)
		}
	}
	for _, at := range addresses {
		listener, err := net.Listen("tcp", at.String())
		if at.Addr().Is6() && (errors.Is(err, syscall.EADDRNOTAVAIL) || errors.Is(err, syscall.EAFNOSUPPORT)) {
			continue // this machine has no IPv6
		}
		if err != nil {
			p.close()
			return err
		}
		p.listeners = append(p.listeners, listener)
	}
	ctx := n.inside.ctx
	for _, listener := range p.listeners {
		go accept(listener, func(conn net.Conn) {
			server, err := n.dialSandbox(p.servers, conn.LocalAddr().(*net.TCPAddr).AddrPort())
			if err != nil {
				reset(conn)
				return
			}
			relay(ctx, conn, server)
		})
	}
	return nil
}

// dialSandbox connects to the server at an address, or else to the first of those that share its port.
func (n *Network) dialSandbox(servers []netip.AddrPort, to netip.AddrPort) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.inside == nil {
		return nil, net.ErrClosed
	}
	to = netip.AddrPortFrom(to.Addr().Unmap(), to.Port())
	if !slices.Contains(servers, to) {
		to = onLoopback(servers[0])
	}
	return n.inside.dial(to)
}

// A Clash is a server in the sandbox that the person cannot reach.
type Clash struct {
	Port   uint16
	Reason string
}

// Sync publishes the sandbox's servers now. It gives the clashes that it has not given before.
func (n *Network) Sync() (clashes []Clash) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.sync()
	for _, port := range slices.Sorted(maps.Keys(n.published)) {
		p := n.published[port]
		if p.problem == nil || p.told {
			continue
		}
		p.told = true
		reason := p.problem.Error()
		if errors.Is(p.problem, syscall.EADDRINUSE) {
			reason = "another program on their machine has that port, and they would reach that one"
		}
		clashes = append(clashes, Clash{port, reason})
	}
	return clashes
}
