package network

// The tests that need a sandbox are in tools/connect_test.go. These share the loopback, as on macOS.

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
	"pgregory.net/rapid"

	"stet/internal/property"
)

type fixture struct {
	*Command
	t            *testing.T
	mu           sync.Mutex
	asked, notes []string
}

func newFixture(t *testing.T, userPorts []uint16, allowed ...string) *fixture {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
	n := New(nil)
	n.listPorts, n.resolver = func() []uint16 { return slices.Clone(userPorts) }, loopbackResolver(t)
	f := &fixture{t: t}
	record := func(list *[]string, text string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		*list = append(*list, text)
	}
	var err error
	f.Command, err = n.Open(Options{
		Allow: func(destination string) bool {
			record(&f.asked, destination)
			return slices.Contains(allowed, destination)
		},
		Note: func(text string) { record(&f.notes, text) },
	})
	must(t, err)
	t.Cleanup(n.Close)
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loopbackResolver finds every name at 127.0.0.1, except those with "missing" in them.
func loopbackResolver(t *testing.T) *net.Resolver {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for buffer := make([]byte, 1500); ; {
			size, from, err := conn.ReadFrom(buffer)
			var m dnsmessage.Message
			if err != nil || m.Unpack(buffer[:size]) != nil {
				return
			}
			m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
			if q := m.Questions[0]; strings.Contains(q.Name.String(), "missing") {
				m.RCode = dnsmessage.RCodeNameError
			} else if q.Type == dnsmessage.TypeA {
				m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: loopback4.As4()}}}
			}
			reply, _ := m.Pack()
			_, _ = conn.WriteTo(reply, from)
		}
	}()
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", conn.LocalAddr().String())
	}}
}

// send gives the proxy some bytes, and checks its whole answer.
func (f *fixture) send(request string, parts ...string) {
	f.t.Helper()
	conn, err := net.Dial("tcp", f.proxy.String())
	must(f.t, err)
	defer func() { _ = conn.Close() }()
	_, err = io.WriteString(conn, strings.ReplaceAll(request, "\n", "\r\n"))
	must(f.t, err)
	answer, _ := io.ReadAll(conn)
	for _, part := range parts {
		if !strings.Contains(string(answer), part) {
			f.t.Fatalf("no %q in the answer to %q:\n%s", part, request, answer)
		}
	}
}

func (f *fixture) has(list *[]string, want ...string) {
	f.t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.EqualFunc(*list, want, strings.HasPrefix) {
		f.t.Fatalf("got %q, want %q", *list, want)
	}
	*list = nil
}

// echoServer answers with the request's address and headers.
func echoServer(t *testing.T) uint16 {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI, " ", r.Header) }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).AddrPort().Port()
}

func TestTheProxyPassesARequestOnUnchanged(t *testing.T) {
	port := echoServer(t)
	address := join("localhost", port)
	f := newFixture(t, []uint16{port}, address)
	f.send("GET http://"+address+"/a%2Fb?x=1;y=%zz HTTP/1.0\nX-Forwarded-For: me\nProxy-Connection: keep-alive\n\n", "/a%2Fb?x=1;y=%zz map[X-Forwarded-For:[me]]")
	// A client need not wait for the tunnel before it speaks.
	f.send("CONNECT "+join("127.0.0.1", port)+" HTTP/1.1\n\nGET /early HTTP/1.0\n\n", "200 Connection established", "/early")
	f.has(&f.asked, address, address)
}

func TestTheSandboxsOwnPortsDoNotAsk(t *testing.T) {
	f := newFixture(t, nil)
	f.send("GET http://"+join("app.localhost", echoServer(t))+"/own HTTP/1.0\n\n", "/own")
	f.has(&f.asked)
}

func TestBadRequestsAskNobody(t *testing.T) {
	f := newFixture(t, nil)
	for _, request := range []string{
		"GET / HTTP/1.0", "CONNECT *.example.com:443 HTTP/1.0", "CONNECT example.com:0 HTTP/1.0", "CONNECT example.com:70000 HTTP/1.0",
		"CONNECT :443 HTTP/1.0", "GET ftp://example.com/ HTTP/1.0", "CONNECT a),bash(b:1 HTTP/1.0", "\x16\x03\x01",
	} {
		f.send(request+"\n\n", " 400 ")
	}
	f.has(&f.asked)
}

func TestANameThatLeadsToThePersonsMachineAsksForThatToo(t *testing.T) {
	port := echoServer(t)
	name, own := join("alias.example.com", port), join("localhost", port)
	f := newFixture(t, []uint16{port}, name)
	f.send("GET http://"+name+"/ HTTP/1.0\n\n", " 403 ", "the sandbox blocked")
	f.has(&f.asked, name, own)
	f.has(&f.notes)
	newFixture(t, []uint16{port}, name, own).send("GET http://"+name+"/both HTTP/1.0\n\n", "/both")
}

func TestAFailureIsNotARefusal(t *testing.T) {
	f := newFixture(t, nil, "missing.example.com:443")
	f.send("CONNECT missing.example.com:443 HTTP/1.0\n\n", " 502 ", "no such host")
	f.has(&f.notes, "missing.example.com:443 is allowed, but could not be reached: lookup")
}

// serveOnce gives the address of a server that talks to its first client.
func serveOnce(t *testing.T, talk func(in *bufio.Reader, out io.Writer)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			talk(bufio.NewReader(conn), conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestThePersonsProxyIsFollowed(t *testing.T) {
	const tunnel = "CONNECT git.example.com:22 HTTP/1.0\n\n"
	f := newFixture(t, nil, "git.example.com:22", "missing.example.com:22")
	t.Setenv("https_proxy", "ana:p%40ss@"+serveOnce(t, func(in *bufio.Reader, out io.Writer) {
		if r, err := http.ReadRequest(in); err == nil {
			fmt.Fprint(out, "HTTP/1.1 200 OK\r\n\r\nSSH-2.0 ", r.Host, " ", r.Header.Get("Proxy-Authorization"))
		}
	}))
	f.send(tunnel, "\r\n\r\nSSH-2.0 git.example.com:22 Basic YW5hOnBAc3M=")
	t.Setenv("NO_PROXY", "missing.example.com")
	f.send("CONNECT missing.example.com:22 HTTP/1.0\n\n", "no such host")

	t.Setenv("https_proxy", "")
	t.Setenv("ALL_PROXY", "socks5h://"+serveOnce(t, func(in *bufio.Reader, out io.Writer) {
		_, _ = in.Discard(3)
		_, _ = out.Write([]byte{5, 0})
		request := make([]byte, 7+len("git.example.com"))
		_, _ = io.ReadFull(in, request)
		fmt.Fprint(out, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00socks ", string(request[5:len(request)-2]))
	}))
	f.send(tunnel, "\r\n\r\nsocks git.example.com")
}

func TestOnASharedLoopbackAJobsPortIsNotThePersons(t *testing.T) {
	job := newFixture(t, []uint16{5432, 6379})
	n := job.network
	n.listPorts = func() []uint16 { return []uint16{5173, 5432} }
	next, err := n.Open(Options{})
	must(t, err)
	if !slices.Equal(n.UserPorts(), []uint16{5432}) || next.proxy == job.proxy {
		t.Fatal(n.UserPorts(), next.proxy)
	}
}

func TestPorts(t *testing.T) {
	listed := parseNetstat(`Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.168.1.5.50123      203.0.113.1.443        ESTABLISHED
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
`)
	if named := NamedPorts("psql -p5432 2>&1; curl localhost:3000/99999 :3000"); !slices.Equal(listed, []uint16{3000, 5432}) || !slices.Equal(named, []uint16{5432, 3000}) {
		t.Fatal(listed, named)
	}
}

func lookUp(n *Network, name string, kind dnsmessage.Type) (code dnsmessage.RCode, address netip.Addr) {
	query, _ := (&dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName(name), Type: kind, Class: dnsmessage.ClassINET}}}).Pack()
	var reply dnsmessage.Message
	if reply.Unpack(n.answer(query, []string{"corp.example."})) != nil {
		return dnsmessage.RCodeFormatError, address
	}
	if len(reply.Answers) > 0 {
		address = netip.AddrFrom4(reply.Answers[0].Body.(*dnsmessage.AResource).A)
	}
	return reply.RCode, address
}

func TestLookups(t *testing.T) {
	f := newFixture(t, nil)
	n := f.network
	n.commands = nil // no bridges are wanted
	defer f.Close()
	for name, want := range map[string]string{
		"Missing.Example.com.": "missing.example.com", // so it was not really looked up
		"db.corp.example.":     "db.corp.example", "db.": "db", "app.localhost.": "127.0.0.1",
		"missing.com.corp.example.": "", "missing.": "", "a.invalid.": "", "*.example.com.": "",
	} {
		code, address := lookUp(n, name, dnsmessage.TypeA)
		if want == "" && code != dnsmessage.RCodeNameError || want != "" && n.hostOf(address) != want {
			t.Errorf("%s: %v, %v", name, code, address)
		}
	}
	if code, address := lookUp(n, "example.com.", dnsmessage.TypeAAAA); code != dnsmessage.RCodeSuccess || address.IsValid() {
		t.Error(code, address)
	}
	lookUp(n, "_db._tcp.example.com.", dnsmessage.TypeSRV)
	f.has(&f.notes, "the sandbox answers only lookups of addresses, so the SRV lookup")

	property.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-c]{1,3}\.example\.org`).Draw(t, "name")
		if _, address := lookUp(n, name+".", dnsmessage.TypeA); !standIns.Contains(address) || n.hostOf(address) != name {
			t.Fatal(address)
		}
		n.answer(rapid.SliceOf(rapid.Byte()).Draw(t, "noise"), nil) // must not panic
	})
}
