// Package network joins the sandbox's private network to the person's, one destination at a time.
//
// The sandbox has no way out of its own. Whatever crosses is a connection that stet accepts on one side and makes
// anew on the other:
//
//   - A server in the sandbox is published on the person's loopback (publish.go).
//   - Each command has an HTTP proxy, which asks about each destination (proxy.go).
//   - A command that connects to one of the person's ports, or straight to a host, is asked about while it waits,
//     and then finds stet listening at that address (bridge.go). Names are not looked up before that (dns.go).
//
// Where the sandbox has no network of its own, as on macOS, only the proxy is needed (shared.go).
package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// syncEvery is how often the two sides' servers are compared while a command that has used the network runs.
const syncEvery = 100 * time.Millisecond

// Sockets makes sockets that belong to the sandbox's network.
type Sockets interface {
	Socket(domain, kind, protocol int) (fd int, err error)
	Close() error
}

// Network serves the commands of one sandbox. It holds nothing open while none runs, and is safe for concurrent use.
type Network struct {
	// Unpublished keeps the sandbox's servers off the person's ports. Set it before the first command.
	Unpublished bool

	enter     func() (Sockets, error)
	resolver  *net.Resolver
	listPorts func() []uint16 // on a shared loopback
	names     names

	mu          sync.Mutex
	commands    []*Command // oldest first
	newest      *Command   // even if it has ended
	inside      *inside    // nil until a command needs it
	bridges     map[netip.AddrPort]*bridge
	published   map[uint16]*publication
	closedPorts []uint16
}

// New does no I/O. enter is nil if the sandbox shares the person's network.
func New(enter func() (Sockets, error)) *Network {
	return &Network{
		enter: enter, resolver: net.DefaultResolver, listPorts: netstatPorts,
		bridges: map[netip.AddrPort]*bridge{}, published: map[uint16]*publication{},
	}
}

// Options describe a command.
type Options struct {
	// Watched says that the command's calls will be reported to Connecting and Start.
	Watched bool
	// Script is the command line. Where calls are not watched, the hosts and ports that it names are prepared for.
	Script string
	// Allow decides on a destination, written host:port. It may wait for the person.
	Allow func(destination string) bool
	// Note adds a line to the command's result.
	Note func(text string)
}

// Command is the network as one command has it.
type Command struct {
	Options
	network  *Network
	ctx      context.Context
	cancel   context.CancelFunc
	proxy    netip.AddrPort
	server   *proxyServer // nil until it listens
	lookedUp atomic.Bool
	pending  counter // the calls of Allow that have not returned
}

// Open prepares for a command that is about to start. A watched one costs nothing until it uses the network.
func (n *Network) Open(opts Options) (*Command, error) {
	c := &Command{Options: opts, network: n}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	n.mu.Lock()
	c.proxy = n.freeProxyAddress(firstProxyPort)
	n.commands, n.newest = append(n.commands, c), c
	var err error
	if n.enter == nil {
		err = c.openShared()
	} else if !opts.Watched && c.start() {
		n.sync()
	}
	n.mu.Unlock()
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("the sandbox's network could not be set up: %w", err)
	}
	return c, nil
}

// Close is called once the command's last process has ended.
func (c *Command) Close() {
	n := c.network
	n.mu.Lock()
	defer n.mu.Unlock()
	c.cancel()
	c.stopProxy()
	n.commands = slices.DeleteFunc(n.commands, func(other *Command) bool { return other == c })
	if n.inside == nil {
		return
	}
	n.sync()
	if len(n.commands) == 0 {
		n.inside.close()
		n.inside = nil
	}
}

// Close ends the network of every command.
func (n *Network) Close() {
	n.mu.Lock()
	commands := slices.Clone(n.commands)
	n.mu.Unlock()
	for _, c := range commands {
		c.Close()
	}
}

// Start is called before each use that a watched command makes of the network, unless Connecting is.
func (c *Command) Start() {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.start()
}

// start reaches into the sandbox and starts the proxy, unless that is done. It reports whether the first worked.
// The lock is held.
func (c *Command) start() bool {
	n := c.network
	if c.ctx.Err() != nil {
		return false
	}
	if err := n.start(); err != nil {
		c.Note("the sandbox has no way out, since its network could not be joined to the user's: " + err.Error())
		return false
	}
	if err := c.startProxy(n.inside.listen); err != nil {
		c.Note("the sandbox's proxy could not start: " + err.Error())
	}
	return true
}

func (n *Network) start() error {
	if n.inside != nil {
		return nil
	}
	in, err := openInside(n.enter)
	if err != nil {
		return err
	}
	n.serveDNS(in)
	n.inside = in
	go n.syncUntil(in.ctx)
	return nil
}

func (n *Network) syncUntil(ctx context.Context) {
	ticker := time.NewTicker(syncEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			n.mu.Lock()
			n.sync()
			n.mu.Unlock()
		}
	}
}

// sync opens and closes listeners on both sides to match the servers that there are now. The lock is held.
func (n *Network) sync() {
	if n.inside == nil {
		return
	}
	var own []netip.AddrPort
	if len(n.commands) > 0 {
		own = n.sandboxServers()
	}
	if !n.Unpublished {
		n.publish(own)
	}
	n.closeUnusedBridges(n.mirror(own))
}

// sandboxServers lists where the commands listen, as opposed to stet.
func (n *Network) sandboxServers() []netip.AddrPort {
	return slices.DeleteFunc(listening(n.inside.table), func(at netip.AddrPort) bool {
		return n.bridges[at] != nil || slices.ContainsFunc(n.commands, func(c *Command) bool { return c.server != nil && c.proxy == at })
	})
}

// userServers lists where the person's programs listen, as opposed to stet on behalf of the sandbox.
func (n *Network) userServers() []netip.AddrPort {
	return slices.DeleteFunc(listening(n.inside.userTable), func(at netip.AddrPort) bool {
		p := n.published[at.Port()]
		return p != nil && p.problem == nil
	})
}

// allow asks about a destination.
func (c *Command) allow(host string, port uint16) bool {
	defer c.pending.add()()
	return c.Allow(destination(host, port))
}

// AwaitAnswers returns once no question of the command is open, or ctx ends.
func (c *Command) AwaitAnswers(ctx context.Context) { c.pending.awaitZero(ctx) }

// destination is how questions and rules name a host's port.
func destination(host string, port uint16) string {
	if address, err := netip.ParseAddr(host); err == nil && (address.Unmap().IsLoopback() || address.IsUnspecified()) {
		host = "localhost"
	}
	return join(host, port)
}

func join(host string, port uint16) string { return net.JoinHostPort(host, fmt.Sprint(port)) }

func onPort(servers []netip.AddrPort, port uint16) []netip.AddrPort {
	return slices.DeleteFunc(slices.Clone(servers), func(at netip.AddrPort) bool { return at.Port() != port })
}

var loopback4, loopback6 = netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()

// onLoopback turns the address that stands for all of a machine's into its loopback address, as connecting does.
func onLoopback(at netip.AddrPort) netip.AddrPort {
	switch {
	case !at.Addr().IsUnspecified():
		return at
	case at.Addr().Is4():
		return netip.AddrPortFrom(loopback4, at.Port())
	}
	return netip.AddrPortFrom(loopback6, at.Port())
}

// serves reports whether one of the servers would take a connection to a loopback address.
func serves(servers []netip.AddrPort, to netip.AddrPort) bool {
	return slices.ContainsFunc(onPort(servers, to.Port()), func(at netip.AddrPort) bool {
		return at == to || at.Addr() == netip.IPv6Unspecified() || at.Addr().IsUnspecified() && to.Addr().Is4()
	})
}

// Idle reports whether no command is running.
func (n *Network) Idle() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.commands) == 0
}
