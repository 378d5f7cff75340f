package network

import (
	"errors"
	"net"
	"net/netip"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// On macOS the sandbox has the person's loopback, so its servers need no publishing. It can close ports, but cannot
// hold a connection while the person is asked.

func (c *Command) openShared() error {
	n := c.network
	// While no other command runs, every server is the person's. One that appears meanwhile is taken to be a command's.
	ports := n.listPorts()
	if len(n.commands) > 1 {
		ports = slices.DeleteFunc(ports, func(port uint16) bool { return !slices.Contains(n.closedPorts, port) })
	}
	n.closedPorts = ports
	for {
		err := c.startProxy(func(at netip.AddrPort) (net.Listener, error) { return net.Listen("tcp", at.String()) })
		if !errors.Is(err, syscall.EADDRINUSE) || c.proxy.Port() >= lastProxyPort {
			return err
		}
		c.proxy = n.freeProxyAddress(c.proxy.Port() + 1)
	}
}

// UserPorts are the person's ports that a sandbox on their loopback must close, unless they are allowed.
func (n *Network) UserPorts() []uint16 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.closedPorts)
}

func netstatPorts() []uint16 {
	out, _ := exec.Command("/usr/sbin/netstat", "-anp", "tcp").Output()
	return parseNetstat(string(out))
}

// parseNetstat reads lines such as "tcp4  0  0  127.0.0.1.5432  *.*  LISTEN".
func parseNetstat(text string) (ports []uint16) {
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) < 6 || fields[5] != "LISTEN" {
			continue
		}
		if port, err := strconv.ParseUint(fields[3][strings.LastIndexByte(fields[3], '.')+1:], 10, 16); err == nil {
			ports = append(ports, uint16(port))
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// NamedPorts are the numbers in a command line that could be ports, but no more than a few.
func NamedPorts(command string) (ports []uint16) {
	const most = 16
	for number := range strings.FieldsFuncSeq(command, func(r rune) bool { return r < '0' || r > '9' }) {
		port, err := strconv.ParseUint(number, 10, 16)
		if err == nil && port > 20 && len(ports) < most && !slices.Contains(ports, uint16(port)) {
			ports = append(ports, uint16(port))
		}
	}
	return ports
}
