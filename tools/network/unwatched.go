package network

import (
	"bytes"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Where calls cannot be watched, stet does not learn of a connection before it is made. So it listens beforehand
// wherever one is likely, and asks when it has accepted one.

// usualPorts are listened on for each name that is looked up.
var usualPorts = []uint16{22, 80, 443}

func (n *Network) unwatched() []*Command {
	return slices.DeleteFunc(slices.Clone(n.commands), func(c *Command) bool { return c.Watched })
}

// mirror opens a bridge for each of the person's servers, and says which bridges are still wanted. The lock is held.
func (n *Network) mirror(own []netip.AddrPort) (wanted func(at netip.AddrPort) bool) {
	if len(n.unwatched()) == 0 {
		return func(netip.AddrPort) bool { return false }
	}
	theirs := n.userServers()
	for _, server := range theirs {
		for _, address := range []netip.Addr{loopback4, loopback6, server.Addr()} {
			at := netip.AddrPortFrom(address, server.Port())
			if address.IsLoopback() && serves(theirs, at) && len(onPort(own, at.Port())) == 0 {
				_, _ = n.openBridge(at, address.String()) // a command has just taken the port, or there is no IPv6
			}
		}
	}
	return func(at netip.AddrPort) bool { return !at.Addr().IsLoopback() || serves(theirs, at) }
}

// prepareFor opens the bridges that a program may need after it has looked up a name.
func (n *Network) prepareFor(host string, address netip.Addr) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, c := range n.unwatched() {
		ports := usualPorts
		if strings.Contains(strings.ToLower(c.Script), host) {
			ports = slices.Concat(ports, NamedPorts(c.Script))
		}
		for _, port := range ports {
			_, _ = n.openBridge(netip.AddrPortFrom(address, port), host) // a server in the sandbox has the port
		}
		c.lookedUp.Store(true)
	}
}

// LookedUpUnwatched reports whether the command may have tried a connection that stet could not see.
func (c *Command) LookedUpUnwatched() bool { return c.lookedUp.Load() }

// commandOf finds who has connected to a bridge. The lock is held.
func (n *Network) commandOf(conn net.Conn, b *bridge) *Command {
	if len(b.users) > 0 {
		return b.users[len(b.users)-1]
	}
	candidates := n.unwatched()
	if len(candidates) == 0 {
		if n.newest.Watched {
			return nil
		}
		return n.newest
	}
	if len(candidates) > 1 {
		port := conn.RemoteAddr().(*net.TCPAddr).AddrPort().Port()
		for _, entry := range n.inside.table.list(anyState) {
			if entry.local.Port() != port {
				continue
			}
			if c := holderOf(entry.inode, candidates); c != nil {
				return c
			}
		}
	}
	return candidates[len(candidates)-1]
}

// holderOf finds the command that has a socket open. Its processes are known by the address of its proxy.
func holderOf(inode uint32, commands []*Command) *Command {
	socket := fmt.Sprintf("socket:[%d]", inode)
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		environ, _ := os.ReadFile(process + "/environ")
		i := slices.IndexFunc(commands, func(c *Command) bool { return bytes.Contains(environ, []byte(c.proxyURL())) })
		if i < 0 {
			continue
		}
		files, _ := filepath.Glob(process + "/fd/*")
		for _, file := range files {
			if target, _ := os.Readlink(file); target == socket {
				return commands[i]
			}
		}
	}
	return nil
}
