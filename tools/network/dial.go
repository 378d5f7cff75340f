package network

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

const dialTimeout = 30 * time.Second

// errNotAllowed has been noted for the result already.
var errNotAllowed = errors.New("the sandbox blocked this")

// userProxy is the proxy that the person's environment names for a host, or nil.
func userProxy(scheme, host string, port uint16) *url.URL {
	config, all := httpproxy.FromEnvironment(), cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy, config.HTTPSProxy = cmp.Or(config.HTTPProxy, all), cmp.Or(config.HTTPSProxy, all)
	address, _ := config.ProxyFunc()(&url.URL{Scheme: scheme, Host: join(host, port)})
	return address
}

// dialForBridge connects for a program that has used no proxy. The person's own is meant for the web, so on other
// ports it is only a last resort.
func (c *Command) dialForBridge(host string, port uint16) (net.Conn, error) {
	via := userProxy("https", host, port)
	if via != nil && (port == 80 || port == 443) {
		return dialThrough(via, host, port)
	}
	conn, err := c.dialDirectly(host, port)
	if err != nil && via != nil && !errors.Is(err, errNotAllowed) {
		if conn, proxyErr := dialThrough(via, host, port); proxyErr == nil {
			return conn, nil
		}
	}
	return conn, err
}

// isLocal reports whether a host stands for this machine, without asking a name server.
func isLocal(host string) bool {
	if strings.HasSuffix("."+host, ".localhost") {
		return true
	}
	addresses, _ := hostsFile.LookupNetIP(context.Background(), "ip", host)
	return slices.ContainsFunc(addresses, func(a netip.Addr) bool { return a.Unmap().IsLoopback() || a.IsUnspecified() })
}

// dialDirectly connects to a host that has been allowed. Whoever owns a name can point it at the person's own
// machine, or at a cloud's metadata service, so such an address must be allowed too.
func (c *Command) dialDirectly(host string, port uint16) (net.Conn, error) {
	if strings.HasSuffix(host, ".localhost") {
		host = "localhost"
	}
	listed, _ := hostsFile.LookupNetIP(context.Background(), "ip", host)
	dialer := net.Dialer{Timeout: dialTimeout, Resolver: c.network.resolver, Control: func(_, address string, _ syscall.RawConn) error {
		to, _ := netip.ParseAddrPort(address)
		if a := to.Addr().Unmap(); len(listed) == 0 && (a.IsLoopback() || a.IsUnspecified() || a.IsLinkLocalUnicast()) {
			return innerAddress{a}
		}
		return nil
	}}
	conn, err := dialer.Dial("tcp", join(host, port))
	inner, ok := errors.AsType[innerAddress](err)
	switch {
	case !ok:
		return conn, err
	case !c.allow(inner.String(), port):
		return nil, errNotAllowed
	}
	return net.DialTimeout("tcp", join(inner.String(), port), dialTimeout)
}

type innerAddress struct{ netip.Addr }

func (a innerAddress) Error() string { return "the name leads to " + a.String() }

// dialThrough opens a tunnel through the person's proxy.
func dialThrough(via *url.URL, host string, port uint16) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	switch via.Scheme {
	case "http":
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")))
	case "https":
		conn, err = new(tls.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443")))
	default:
		var socks proxy.Dialer
		if socks, err = proxy.FromURL(via, nil); err == nil {
			return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", join(host, port))
		}
	}
	if err == nil {
		err = requestTunnel(conn, via.User, join(host, port))
	}
	if err != nil {
		if conn != nil {
			_ = conn.Close()
		}
		return nil, fmt.Errorf("through the user's proxy %s: %w", via.Host, err)
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, user *url.Userinfo, to string) error {
	_ = conn.SetDeadline(time.Now().Add(dialTimeout))
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to}, Host: to, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// Some servers speak first, and a reader that buffered would swallow their words.
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return conn.SetDeadline(time.Time{})
}

type byteByByte struct{ net.Conn }

func (r byteByByte) Read(p []byte) (int, error) { return r.Conn.Read(p[:min(len(p), 1)]) }

// noteUnreachable passes on the reason, which the program cannot be told.
func (c *Command) noteUnreachable(host string, port uint16, err error) {
	if errors.Is(err, errNotAllowed) || errors.Is(err, context.Canceled) {
		return
	}
	if failed, ok := err.(*net.OpError); ok { //nolint:errorlint // only the outermost repeats the address
		err = failed.Err
	}
	c.Note(fmt.Sprintf("%s is allowed, but could not be reached: %v", destination(host, port), err))
}
