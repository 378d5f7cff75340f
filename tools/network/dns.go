package network

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

// A lookup can carry data out as well as a connection can. So the sandbox's name server gives each name a stand-in
// address, and the name is really looked up only once a connection to that address has been allowed.

const (
	dnsPort       = 53
	lookupTimeout = 3 * time.Second
)

// standIns are reserved for benchmarks, so no real host has one.
var standIns = netip.PrefixFrom(netip.AddrFrom4([4]byte{198, 18, 0, 0}), 15)

// names are those that have been given a stand-in.
type names struct {
	mu        sync.Mutex
	addresses map[string]netip.Addr
	hosts     map[netip.Addr]string
	last      netip.Addr
}

// standIn is not valid once all are taken.
func (t *names) standIn(host string) netip.Addr {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.addresses == nil {
		t.addresses, t.hosts, t.last = map[string]netip.Addr{}, map[netip.Addr]string{}, standIns.Addr()
	}
	if _, ok := t.addresses[host]; !ok && standIns.Contains(t.last.Next()) {
		t.last = t.last.Next()
		t.addresses[host], t.hosts[t.last] = t.last, host
	}
	return t.addresses[host]
}

// hostOf gives the name by which a program came to an address, or else the address itself.
func (n *Network) hostOf(address netip.Addr) string {
	n.names.mu.Lock()
	host := n.names.hosts[address]
	n.names.mu.Unlock()
	if host != "" {
		return host
	}
	if !address.IsLoopback() {
		if listed, _ := hostsFile.LookupAddr(context.Background(), address.String()); len(listed) > 0 {
			return canonical(listed[0])
		}
	}
	return address.String()
}

// hostsFile knows /etc/hosts and nothing else.
var hostsFile = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, net.ErrClosed }}

func canonical(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

// validHost keeps out of questions and rules what is no host's name, such as a wildcard.
func validHost(host string) bool {
	_, err := netip.ParseAddr(host)
	isName := host != "" && len(host) <= 253 && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
	return isName || err == nil && !strings.Contains(host, "%")
}

// resolvConf gives the name servers that programs will ask, and the domains in which they try short names.
func resolvConf() (servers []netip.Addr, search []string) {
	servers = []netip.Addr{loopback4} // for those that find no such file
	text, _ := os.ReadFile("/etc/resolv.conf")
	for line := range strings.Lines(string(text)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case fields[0] == "search" || fields[0] == "domain":
			search = append(search, fields[1:]...)
		case fields[0] == "nameserver":
			if address, err := netip.ParseAddr(fields[1]); err == nil && !slices.Contains(servers, address) {
				servers = append(servers, address)
			}
		}
	}
	return servers, search
}

func (n *Network) serveDNS(in *inside) {
	servers, search := resolvConf()
	for _, server := range servers {
		conn, err := in.listenUDP(netip.AddrPortFrom(server, dnsPort))
		if err != nil {
			continue // a program tries the next server, and the proxy needs none
		}
		in.nameServers = append(in.nameServers, conn)
		go func() {
			for {
				query := make([]byte, 1500)
				size, from, err := conn.ReadFrom(query)
				if err != nil {
					return
				}
				go func() {
					if reply := n.answer(query[:size], search); reply != nil {
						_, _ = conn.WriteTo(reply, from)
					}
				}()
			}
		}()
	}
}

// answer gives nil for what is not a query.
func (n *Network) answer(query []byte, search []string) []byte {
	var m dnsmessage.Message
	if m.Unpack(query) != nil || m.Response || len(m.Questions) != 1 {
		return nil
	}
	q := m.Questions[0]
	host := canonical(q.Name.String())
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: m.ID, Response: true, RecursionDesired: m.RecursionDesired, RecursionAvailable: true},
		Questions: m.Questions,
	}
	switch address := n.addressFor(host, search); {
	case !address.IsValid():
		reply.RCode = dnsmessage.RCodeNameError
	case q.Type == dnsmessage.TypeA:
		if !address.IsLoopback() {
			n.prepareFor(host, address)
		}
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: address.As4()},
		}}
	case slices.Contains([]dnsmessage.Type{dnsmessage.TypeSRV, dnsmessage.TypeTXT, dnsmessage.TypeMX, dnsmessage.TypeNS}, q.Type):
		n.noteNewest(fmt.Sprintf("the sandbox answers only lookups of addresses, so the %s lookup of %s found nothing; "+
			"that needs a command outside the sandbox", strings.TrimPrefix(q.Type.String(), "Type"), host))
	}
	packed, _ := reply.Pack()
	return packed
}

// addressFor is not valid for a name that is known not to exist.
func (n *Network) addressFor(host string, search []string) netip.Addr {
	own, _ := os.Hostname()
	within := func(domain string) bool { return strings.HasSuffix("."+host, "."+canonical(domain)) }
	switch {
	case within("localhost"), host == canonical(own):
		return loopback4
	case !validHost(host), within("invalid"), within("arpa") && !within("home.arpa"):
		return netip.Addr{}
	case !strings.Contains(host, "."), slices.ContainsFunc(search, within):
		// A program tries a name in each of these domains until one exists. Such a lookup stays with the person's own servers.
		ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
		defer cancel()
		if _, err := n.resolver.LookupHost(ctx, host+"."); err != nil {
			return netip.Addr{}
		}
	}
	return n.names.standIn(host)
}

// noteNewest is for what cannot be traced to a command.
func (n *Network) noteNewest(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.newest.Note(text)
}
