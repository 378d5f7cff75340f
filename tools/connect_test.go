package tools

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"stet/internal/config"
	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/watch"
)

// A netFixture runs commands in a real sandbox, for a person who gives the same answer to every question.
type netFixture struct {
	*fixture
	mu    sync.Mutex
	asked []string // the rule of each question
}

func newNetFixture(t testing.TB, allow ...string) *netFixture {
	for _, program := range []string{"curl", "perl"} {
		if _, err := exec.LookPath(program); err != nil || runtime.GOOS != "linux" {
			t.Skip("needs Linux and ", program)
		}
	}
	t.Setenv("HOME", t.TempDir())
	r := &netFixture{fixture: newFixture(t, config.ModeAuto)}
	opts, yes := r.opts, func() bool { return true }
	opts.Sandbox = sandbox.New(sandbox.Options{Root: r.dir})
	t.Cleanup(opts.Sandbox.Close)
	if err := opts.Sandbox.Available(); err != nil {
		t.Skip("no sandbox: ", err)
	}
	var err error
	opts.Policy, err = permit.New(permit.Options{
		Root: r.dir, Mode: config.ModeAuto, Allow: allow, Deny: []string{"connect(denied.example.com)"}, Sandboxed: yes, Checkpointed: yes,
	})
	must(t, err)
	r.Executor = New(opts)
	t.Cleanup(r.Close)
	return r
}

func (r *netFixture) answers(choice Choice, meanwhile func()) {
	r.caller.Approve = func(_ context.Context, q Approval) Answer {
		r.mu.Lock()
		r.asked = append(r.asked, strings.Join(q.Always, " "))
		r.mu.Unlock()
		if meanwhile != nil {
			meanwhile()
		}
		return Answer{Choice: choice}
	}
}

// wasAsked checks the questions since it was last called.
func (r *netFixture) wasAsked(destinations ...string) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var want []string
	for _, destination := range destinations {
		want = append(want, "connect("+destination+")")
	}
	if !slices.Equal(r.asked, want) {
		r.Fatalf("asked %q, want %q", r.asked, want)
	}
	r.asked = nil
}

func (r *netFixture) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("it never happened that ", what)
		}
	}
}

func (r *netFixture) awaitFile(name string) {
	r.Helper()
	r.eventually(name+" appeared", func() bool {
		_, err := os.Stat(r.path(name))
		return err == nil
	})
}

// startServer starts a job that answers every connection with "inside".
func (r *netFixture) startServer(host, port string) result {
	r.Helper()
	r.put("server.pl", `use IO::Socket::IP;
my $s = IO::Socket::IP->new(LocalHost => $ARGV[0], LocalPort => $ARGV[1], Listen => 9, ReuseAddr => 1) or die $@;
open my $ready, '>', "ready$ARGV[1]";
while (my $c = $s->accept) { while (<$c>) { last if /^\r$/ } print $c "HTTP/1.0 200 OK\r\n\r\ninside" }`)
	out := r.do(callOf("bash", bashArgs{Command: "perl server.pl " + host + " " + port, Background: true})).says("[job ")
	r.awaitFile("ready" + port)
	return out
}

// userServer is one of the person's own, which answers "outside" and what it was sent.
func userServer(t *testing.T, host string) (server *httptest.Server, port string) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		t.Skip(err)
	}
	server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, "outside", string(body))
	})}}
	server.Start()
	t.Cleanup(server.Close)
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return server, port
}

// freePort lies below the range from which the system hands out ports, so that no other test can come to have it.
func freePort(t *testing.T) string {
	for port := 20000 + os.Getpid()%10000; port < 32000; port++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			must(t, listener.Close())
			return fmt.Sprint(port)
		}
	}
	t.Fatal("no free port")
	return ""
}

// outsideHosts stands in for every outside host, as the person's own proxy. Each answers with its name.
func outsideHosts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.Host, "down."):
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Method != http.MethodConnect:
			fmt.Fprint(w, "plain ", r.Host)
		default:
			conn, buffered, _ := http.NewResponseController(w).Hijack()
			defer func() { _ = conn.Close() }()
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
			if _, err := http.ReadRequest(buffered.Reader); err == nil {
				fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\ntunnel ", r.Host)
			}
		}
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{"HTTP_PROXY": server.URL, "HTTPS_PROXY": server.URL, "NO_PROXY": "", "no_proxy": ""} {
		t.Setenv(name, value)
	}
}

func pageAt(host, port string) string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + net.JoinHostPort(host, port))
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func loopbacks() []string {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		return []string{"127.0.0.1"}
	}
	_ = listener.Close()
	return []string{"127.0.0.1", "::1"}
}

func TestNetworkAServerIsReachableOnThePersonsLoopback(t *testing.T) {
	for _, bound := range append(loopbacks(), "0.0.0.0") {
		r, port := newNetFixture(t), freePort(t)
		r.startServer(bound, port)
		r.do(callOf("job", jobArgs{Action: "output", ID: 1})).is("[job 1: running]")
		for _, host := range loopbacks() {
			if got := pageAt(host, port); got != "inside" {
				t.Fatalf("a server on %s, from %s: %s", bound, host, got)
			}
		}
		r.bash("curl -sS http://" + net.JoinHostPort(bound, port)).is("inside")
		r.bash("curl -sS --noproxy '' http://localhost:" + port).is("inside")
		r.do(callOf("job", jobArgs{Action: "kill", ID: 1}))
		r.eventually("the port was given back", func() bool { return strings.Contains(pageAt("127.0.0.1", port), "refused") })
	}
}

func TestNetworkAPortClashIsExplained(t *testing.T) {
	r := newNetFixture(t)
	server, port := userServer(t, "127.0.0.1")
	if !watched() {
		r.bash("perl -MIO::Socket::IP -e 'IO::Socket::IP->new(LocalHost => q(127.0.0.1), LocalPort => " + port + ", Listen => 1) or die $@'").fails("in use")
		return
	}
	// The first result after the server has started tells of the clash.
	out := r.startServer("127.0.0.1", port)
	if !strings.Contains(out.Text, "cannot reach") {
		out = r.bash("curl -sS localhost:" + port)
	}
	out.says("the user cannot reach the sandbox's server on port "+port, "another port")
	if !strings.Contains(out.Effect.Summary, port) || pageAt("127.0.0.1", port) != "outside" || pageAt("::1", port) == "inside" {
		t.Fatalf("the summary is %q, or the person's server was displaced", out.Effect.Summary)
	}
	r.bash("curl -sS localhost:" + port).is("inside")
	server.Close()
	r.eventually("the port was published once free", func() bool { return pageAt("127.0.0.1", port) == "inside" })
}

func TestNetworkThePersonsPortAsks(t *testing.T) {
	for _, host := range loopbacks() {
		r := newNetFixture(t)
		_, port := userServer(t, host)
		destination, address := "localhost:"+port, net.JoinHostPort(host, port)
		twice := fmt.Sprintf(`echo run >> log; curl -sS -d 1 %s; exec 3<>/dev/tcp/%s/%s; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -n1 <&3`, address, host, port)

		r.answers(No, nil)
		r.bash(twice).fails("the sandbox blocked the connection to "+destination, "declined")
		r.wasAsked(destination)
		r.answers(Once, nil)
		r.bash(twice).is("outside1outside")
		r.wasAsked(destination)
		r.answers(Always, nil)
		r.bash(twice).is("outside1outside")
		r.bash(twice).is("outside1outside")
		r.wasAsked(destination)
		r.holds("log", strings.Repeat("run\n", 4))
	}
}

func TestNetworkARefusalIsNamedWhateverTheCommandShows(t *testing.T) {
	r := newNetFixture(t)
	outsideHosts(t)
	_, port := userServer(t, "127.0.0.1")
	for destination, command := range map[string]string{
		"localhost:" + port:     "curl localhost:" + port,
		"api.example.com:443":   "curl https://API.example.com./",
		"plain.example.com:80":  "curl http://plain.example.com",
		"direct.example.com:80": "curl --noproxy '*' http://direct.example.com",
	} {
		out := r.bash(command+" >/dev/null 2>&1 | true").says("the sandbox blocked", "connect("+destination+")")
		if !strings.Contains(out.Effect.Summary, destination) {
			t.Errorf("the person is told only %q", out.Effect.Summary)
		}
	}
	r.answers(Always, nil)
	r.bash("curl -sS https://denied.example.com").fails("the sandbox blocked", "connect(denied.example.com)")
	r.wasAsked()
}

func TestNetworkAProgramThatRetriesARefusalDoesNotHoldUpTheTurn(t *testing.T) {
	r := newNetFixture(t)
	r.answers(No, nil)
	r.do(callOf("bash", bashArgs{Command: "until curl -sf http://packages.invalid/; do sleep 0.5; done"})).
		says("[it keeps trying what the user refused, and runs on as job 1]", "blocked the connection to packages.invalid:80")
	r.wasAsked("packages.invalid:80")
}

func TestNetworkAServerThatIsNotUpYetIsNotTheSandboxsFault(t *testing.T) {
	r := newNetFixture(t)
	r.answers(Once, nil)
	if out := r.bash("curl -sS localhost:" + freePort(t)).fails("[exit 7]"); strings.Contains(out.Text+out.Effect.Summary, "sandbox") {
		t.Fatal(out.Text)
	}
	r.wasAsked()
}

func TestNetworkAHostAsksOnceHoweverItIsReached(t *testing.T) {
	r := newNetFixture(t, "connect(*.allowed.example.com)")
	outsideHosts(t)
	r.answers(Once, nil)
	r.bash(`for i in 1 2 3 4; do curl -sS http://a.example.com > $i & done; wait; cat 4; echo
		curl -sS --proxytunnel http://a.example.com; echo; curl -sS --noproxy '*' http://a.example.com`).
		is("plain a.example.com\ntunnel a.example.com:80\ntunnel a.example.com:80")
	r.wasAsked("a.example.com:80")
	r.bash("curl -sS http://b.allowed.example.com:8080").is("plain b.allowed.example.com:8080")
	r.bash("curl -sS https://down.allowed.example.com").fails("is allowed, but could not be reached", "503")
	r.wasAsked()
	if watched() {
		r.bash("curl -sS --noproxy '*' http://192.0.2.1").is("tunnel 192.0.2.1:80")
		r.wasAsked("192.0.2.1:80")
	}
}

func TestNetworkOnceIsForOneCommand(t *testing.T) {
	r := newNetFixture(t)
	_, port := userServer(t, "127.0.0.1")
	r.answers(Once, nil)
	r.do(callOf("bash", bashArgs{Background: true, Command: "until [ -e go ]; do sleep 0.01; done; curl -sS localhost:" + port + "; touch done; sleep 600"}))
	r.answers(No, nil)
	r.bash("touch go; until [ -e done ]; do sleep 0.01; done; curl -s localhost:" + port).fails("the sandbox blocked")
	r.do(callOf("job", jobArgs{Action: "output", ID: 1})).is("outside\n[job 1: running]")
	r.wasAsked("localhost:"+port, "localhost:"+port)
}

func TestNetworkAnAnswerOutlastsAProgramThatGaveUp(t *testing.T) {
	r := newNetFixture(t)
	_, port := userServer(t, "127.0.0.1")
	r.answers(Once, func() {
		r.put("asked", "")
		r.eventually("the command ended", func() bool { return r.network.Idle() })
	})
	r.bash("curl -s localhost:" + port + " & until [ -e asked ]; do sleep 0.01; done; kill -9 $!; wait; false").fails("They have allowed it, so run it again")
	r.bash("curl -sS localhost:" + port).is("outside")
	r.wasAsked("localhost:" + port)
}

func TestNetworkTheWaitIsNotTheCommandsTime(t *testing.T) {
	r := newNetFixture(t)
	_, port := userServer(t, "127.0.0.1")
	const timeout = 3 * time.Second
	r.answers(Once, func() { time.Sleep(timeout + liveEvery) })
	r.do(callOf("bash", bashArgs{Command: "curl -sS localhost:" + port, Timeout: timeout.Seconds()})).is("outside")
}

func TestNetworkWhatWasSentBeforeTheEndArrives(t *testing.T) {
	r := newNetFixture(t, "connect(localhost)")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	r.bash(fmt.Sprint("head -c 50000 /dev/zero > /dev/tcp/127.0.0.1/", listener.Addr().(*net.TCPAddr).Port)).says()
	conn, err := listener.Accept()
	must(t, err)
	if got, err := io.ReadAll(conn); len(got) != 50000 {
		t.Fatal(len(got), err)
	}
}

const unwatchedVariable = "STET_TEST_UNWATCHED"

func watched() bool { return watch.Available() == nil && os.Getenv(unwatchedVariable) == "" }

// The tests above run again as an ordinary user, and where calls cannot be watched since another watches them already.
func TestInOtherSettings(t *testing.T) {
	newNetFixture(t)
	dir, err := os.MkdirTemp("", "stet-test-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	program, err := os.ReadFile(os.Args[0])
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "test"), program, 0o755))
	must(t, os.Chmod(dir, 0o755))
	for _, setting := range []struct{ ordinary, unwatched bool }{{true, false}, {false, true}, {true, true}} {
		t.Run(fmt.Sprintf("%+v", setting), func(t *testing.T) {
			if setting.ordinary && os.Geteuid() != 0 || setting.unwatched && !watched() {
				t.Skip("the tests have run that way already")
			}
			var out strings.Builder
			cmd := exec.Command(filepath.Join(dir, "test"), "-test.run", "^Test(Network|Sandbox)", "-test.v", "-test.timeout", "5m")
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, []string{"PATH=/usr/bin:/bin:/usr/local/bin"}, &out, &out
			if setting.ordinary {
				cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
			}
			if setting.unwatched {
				cmd.Env = append(cmd.Env, unwatchedVariable+"=1")
				must(t, watch.Start(cmd, watch.Options{Handle: func(context.Context, *watch.Event) watch.Reply { return watch.Reply{} }}))
			} else {
				must(t, cmd.Start())
			}
			if err := cmd.Wait(); err != nil {
				t.Fatalf("%v\n%s", err, &out)
			} else if !strings.Contains(out.String(), "--- PASS") {
				t.Skip(&out)
			}
		})
	}
}

// BenchmarkConnections gives the time of a command that makes so many connections, one after another.
func BenchmarkConnections(b *testing.B) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	r := newNetFixture(b, "connect(localhost)")
	r.put("client.pl", `use IO::Socket::INET;
my $own = $ARGV[0] && IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 4096);
my $port = $ARGV[1] || $own && $own->sockport;
for (1..$ARGV[0]) { my $c = IO::Socket::INET->new("127.0.0.1:$port") or die $@; print $c "GET / HTTP/1.0\r\n\r\n"; <$c> if $ARGV[1] }`)
	for _, count := range []int{0, 1, 1000} {
		for name, port := range map[string]int{"own server": 0, "person's server": server.Listener.Addr().(*net.TCPAddr).Port} {
			b.Run(fmt.Sprint(count, " to ", name), func(b *testing.B) {
				for b.Loop() {
					r.bash(fmt.Sprint("perl client.pl ", count, " ", port)).says()
				}
			})
		}
	}
}
