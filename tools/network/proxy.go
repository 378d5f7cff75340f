package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// Each command's proxy takes the first free port, so that the usual command has the same environment as the last:
// build tools key their caches on it. The range lies above that of Linux's ephemeral ports.
const firstProxyPort, lastProxyPort = 61080, 65000

func (n *Network) freeProxyAddress(port uint16) netip.AddrPort {
	for slices.ContainsFunc(n.commands, func(c *Command) bool { return c.proxy.Port() == port }) {
		port++
	}
	return netip.AddrPortFrom(loopback4, port)
}

func (c *Command) proxyURL() string { return "http://" + c.proxy.String() }

// Env points programs at the command's proxy. It takes the place of the person's own settings, which the proxy follows.
func (c *Command) Env() (env []string) {
	for _, name := range []string{"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env = append(env, name+"="+c.proxyURL())
	}
	const direct = "localhost,127.0.0.1,::1,0.0.0.0"
	env = append(env, "no_proxy="+direct, "NO_PROXY="+direct)
	// The person would be asked about each check for updates and each report of usage.
	env = append(env, "npm_config_update_notifier=false", "NO_UPDATE_NOTIFIER=1", "PIP_DISABLE_PIP_VERSION_CHECK=1", "CHECKPOINT_DISABLE=1",
		"DO_NOT_TRACK=1", "NEXT_TELEMETRY_DISABLED=1", "ASTRO_TELEMETRY_DISABLED=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1")
	if c.network.enter == nil {
		env = append(env, "NODE_USE_ENV_PROXY=1") // it has no other way out
	}
	return env
}

// A proxyServer is the HTTP proxy of one command.
type proxyServer struct {
	*Command
	listener  net.Listener
	http      http.Server
	transport http.Transport
}

// startProxy does nothing if it is running. The lock is held.
func (c *Command) startProxy(listen func(netip.AddrPort) (net.Listener, error)) error {
	if c.server != nil {
		return nil
	}
	listener, err := listen(c.proxy)
	if err != nil {
		return err
	}
	p := &proxyServer{Command: c, listener: listener}
	p.http = http.Server{Handler: p, ErrorLog: log.New(io.Discard, "", 0)}
	p.transport = http.Transport{Proxy: p.nextProxy, DialContext: p.dialForRequest, DisableCompression: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute}
	c.server = p
	go func() { _ = p.http.Serve(listener) }()
	return nil
}

func (c *Command) stopProxy() {
	if p := c.server; p != nil {
		_, _ = p.listener.Close(), p.http.Close()
		p.transport.CloseIdleConnections()
	}
}

// A target is where a request to the proxy leads.
type target struct {
	host    string
	port    uint16
	sandbox []netip.AddrPort // the servers in the sandbox that it names
	via     *url.URL         // the person's proxy
}

type targetKey struct{}

func (p *proxyServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme := cmp.Or(r.URL.Scheme, "https")
	port, err := strconv.ParseUint(cmp.Or(r.URL.Port(), map[string]string{"http": "80", "https": "443"}[scheme]), 10, 16)
	to := target{host: canonical(r.URL.Hostname()), port: uint16(port)}
	if err != nil || port == 0 || !validHost(to.host) {
		http.Error(w, "This is the proxy of stet's sandbox. It takes CONNECT, and requests for whole http:// addresses.", http.StatusBadRequest)
		return
	}
	own := false
	if isLocal(to.host) {
		to.sandbox, own = p.network.localServers(to.port)
	} else {
		to.via = userProxy(scheme, to.host, to.port)
	}
	switch {
	case !own && !p.allow(to.host, to.port):
		p.fail(w, to, errNotAllowed)
	case r.Method == http.MethodConnect:
		p.tunnel(w, to)
	default:
		p.forward(w, r, to)
	}
}

// localServers reports whether a port of localhost is the sandbox's own, and gives its servers in a private network.
func (n *Network) localServers(port uint16) (servers []netip.AddrPort, own bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.inside == nil {
		return nil, n.enter == nil && !slices.Contains(n.closedPorts, port)
	}
	servers = onPort(n.sandboxServers(), port)
	return servers, len(servers) > 0
}

func (p *proxyServer) fail(w http.ResponseWriter, to target, err error) {
	status := http.StatusBadGateway
	if errors.Is(err, errNotAllowed) {
		status = http.StatusForbidden
	}
	p.noteUnreachable(to.host, to.port, err)
	http.Error(w, fmt.Sprintf("stet: %s: %v", destination(to.host, to.port), err), status)
}

func (p *proxyServer) dial(to target) (net.Conn, error) {
	switch {
	case len(to.sandbox) > 0:
		return p.network.dialSandbox(to.sandbox, netip.AddrPortFrom(loopback4, to.port))
	case to.via != nil:
		return dialThrough(to.via, to.host, to.port)
	}
	return p.dialDirectly(to.host, to.port)
}

func (p *proxyServer) tunnel(w http.ResponseWriter, to target) {
	server, err := p.dial(to)
	if err != nil {
		p.fail(w, to, err)
		return
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = server.Close()
		return
	}
	// If either write fails, so will the relay.
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	_, _ = io.CopyN(server, buffered, int64(buffered.Reader.Buffered()))
	relay(p.ctx, client, server)
}

func (p *proxyServer) forward(w http.ResponseWriter, r *http.Request, to target) {
	w.Header()["Content-Type"] = nil // or one would be guessed
	forwarder := httputil.ReverseProxy{
		Transport: &p.transport, FlushInterval: -1, ErrorLog: p.http.ErrorLog,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, to, err) },
		// The library drops these, as suits a proxy in front of a server.
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.RawQuery = r.In.URL.RawQuery
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values, ok := r.In.Header[name]; ok {
					r.Out.Header[name] = values
				}
			}
		},
	}
	forwarder.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), targetKey{}, to)))
}

func (p *proxyServer) nextProxy(r *http.Request) (*url.URL, error) {
	return r.Context().Value(targetKey{}).(target).via, nil
}

func (p *proxyServer) dialForRequest(ctx context.Context, _, address string) (net.Conn, error) {
	if to := ctx.Value(targetKey{}).(target); to.via == nil {
		return p.dial(to)
	}
	return net.DialTimeout("tcp", address, dialTimeout)
}
