package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"
)

// TestMain lets the test binary be a stdio server, or a stet that is killed while it has one.
func TestMain(m *testing.M) {
	switch os.Getenv("ROLE") {
	case "server":
		fmt.Println("listening, on the wrong stream")
		_ = testServer().Run(context.Background(), &sdk.StdioTransport{})
	case "exits", "silent", "hangs", "only new":
		actAs(os.Getenv("ROLE"))
	case "host":
		hub := New(map[string]Server{"s": stubborn(os.Getenv("PIPE"))}, []string{"/"}, os.Environ)
		_, _ = hub.List(context.Background(), "")
		_ = unix.Kill(os.Getpid(), unix.SIGKILL)
	default:
		m.Run()
	}
}

func testServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 2})
	add := func(name, description string, run func(context.Context, string) sdk.CallToolResult) {
		schema := map[string]any{"type": "object"}
		if name == "echo" {
			schema["properties"], schema["required"] = map[string]any{"n": map[string]any{"minimum": 1}, "loud": map[string]any{}}, []string{"n"}
		}
		server.AddTool(&sdk.Tool{Name: name, Description: description, InputSchema: schema},
			func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return new(run(ctx, string(r.Params.Arguments))), nil
			})
	}
	say := func(text string) sdk.CallToolResult {
		return sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
	}
	add("echo", "Repeats\nits input. At length.", func(_ context.Context, input string) sdk.CallToolResult { return say(input) })
	add("env", "", func(context.Context, string) sdk.CallToolResult {
		return say(os.Getenv("BASE") + os.Getenv("OWN") + os.Getenv("WITHHELD"))
	})
	add("flood", "", func(context.Context, string) sdk.CallToolResult { return say(strings.Repeat("x", maxMessage)) })
	add("hang", "", func(ctx context.Context, _ string) sdk.CallToolResult { <-ctx.Done(); return say("") })
	add("die", "", func(context.Context, string) sdk.CallToolResult { panic("out of cheese") })
	add("mixed", "", func(context.Context, string) sdk.CallToolResult {
		return sdk.CallToolResult{IsError: true, StructuredContent: map[string]int{"b": 1, "a": 2}, Content: []sdk.Content{
			&sdk.ImageContent{MIMEType: "image/png", Data: []byte("png")}, &sdk.AudioContent{MIMEType: "audio/wav", Data: []byte("wav")},
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///a", Text: "inside"}}}}
	})
	return server
}

func stdio() Server {
	self, _ := os.Executable()
	return Server{Command: []string{self}, Env: map[string]string{"ROLE": "server", "OWN": "own", "GOTRACEBACK": "none"}}
}

// stubborn is a server with a child that ignores TERM. Both hold the named pipe open for as long as they live.
func stubborn(pipe string) Server {
	s := stdio()
	s.Command = []string{"sh", "-c", `exec 4>"$1"; trap '' TERM; sleep 60 & exec "$0"`, s.Command[0], pipe}
	return s
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func streamable() http.Handler {
	server := testServer()
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

func newHub(t *testing.T, servers map[string]Server) *Hub {
	hub := New(servers, []string{t.TempDir()}, func() []string { return []string{"BASE=base", "PATH=" + os.Getenv("PATH")} })
	t.Cleanup(hub.Close)
	return hub
}

func expectCall(t *testing.T, hub *Hub, tool, input, want string) {
	t.Helper()
	if text, _, failed, err := hub.Call(t.Context(), tool, input); text != want || failed || err != nil {
		t.Fatalf("%s gave %q, %v, %v; want %q", tool, text, failed, err, want)
	}
}

func expectError(t *testing.T, hub *Hub, tool, input string, want ...string) string {
	t.Helper()
	_, _, _, err := hub.Call(t.Context(), tool, input)
	for _, part := range want {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("%s gave the error %v, want %q in it", tool, err, part)
		}
	}
	return err.Error()
}

func TestBothTransports(t *testing.T) {
	for name, server := range map[string]Server{"stdio": stdio(), "http": {URL: serve(t, streamable().ServeHTTP)}} {
		t.Run(name, func(t *testing.T) {
			hub := newHub(t, map[string]Server{"s": server})
			if got := hub.Status()[0]; got.State != Idle {
				t.Errorf("before use: %+v", got)
			}
			if got, err := hub.List(t.Context(), ""); got != "s/die()\ns/echo(loud?, n): Repeats its input\ns/env()\ns/flood()\ns/hang()\ns/mixed()" {
				t.Errorf("%q, %v", got, err)
			}
			if got, err := hub.Describe(t.Context(), "s/echo"); got != "Repeats\nits input. At length.\nInput: "+
				`{"properties":{"loud":{},"n":{"minimum":1}},"required":["n"],"type":"object"}` {
				t.Errorf("%q, %v", got, err)
			}
			expectCall(t, hub, "s/echo", "{\n\"n\": 9007199254740993}", `{"n":9007199254740993}`)
			text, images, failed, err := hub.Call(t.Context(), "s/mixed", "")
			if text != "[3 bytes of audio/wav, not shown]\nfile:///a:\ninside\n"+`{"a":2,"b":1}` || len(images) != 1 || !failed {
				t.Errorf("%q, %v, %v, %v", text, images, failed, err)
			}
			if text, _, failed, err := hub.Call(t.Context(), "s/nope", ""); !failed || !strings.Contains(text, "nope") {
				t.Errorf("an unknown tool: %q, %v", text, err)
			}
			if got := hub.Status()[0]; got != (Status{Name: "s", State: Running, Tools: 6}) {
				t.Errorf("after use: %+v", got)
			}
		})
	}
}

func TestSessionOutlastsInterruptionsAndFaults(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	server, told := testServer(), make(chan bool, 1)
	sdk.AddTool(server, &sdk.Tool{Name: "slow"}, func(ctx context.Context, _ *sdk.CallToolRequest, _ struct{}) (*sdk.CallToolResult, struct{}, error) {
		interrupt()
		select {
		case <-ctx.Done():
		case <-time.After(20 * time.Second):
		}
		told <- ctx.Err() != nil
		return nil, struct{}{}, nil
	})
	var overloaded atomic.Bool
	var sessions atomic.Int32
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	hub := newHub(t, map[string]Server{"s": {URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Session-Id") == "" {
			sessions.Add(1)
		}
		if overloaded.Swap(false) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		handler.ServeHTTP(w, r)
	})}})
	if _, _, _, err := hub.Call(ctx, "s/slow", ""); !errors.Is(err, context.Canceled) || !<-told {
		t.Fatalf("the interruption did not reach both sides: %v", err)
	}
	sessions.Store(0)
	overloaded.Store(true)
	expectError(t, hub, "s/echo", "", "Unavailable")
	expectCall(t, hub, "s/echo", "", "{}")
	if sessions.Load() != 0 {
		t.Error("the session was replaced")
	}
}

func TestBadRequests(t *testing.T) {
	hub := newHub(t, map[string]Server{"b": stdio(), "a": stdio()})
	expectError(t, hub, "echo", "", "server/name")
	expectError(t, hub, "c/echo", "", "the servers are a, b")
	for _, input := range []string{"[1]", "{", "nonsense", `"{}"`} {
		expectError(t, hub, "a/echo", input, "JSON object")
	}
	if _, err := newHub(t, nil).List(t.Context(), ""); err == nil {
		t.Error("listed without servers")
	}
	hub.Close()
	expectError(t, hub, "a/echo", "", "closing")
}

func TestRestarts(t *testing.T) {
	t.Setenv("WITHHELD", "a provider's key")
	hub := newHub(t, map[string]Server{"s": stdio()})
	expectError(t, hub, "s/die", "", "exited with code 2", "out of cheese")
	if got := hub.Status()[0]; got.State != Failed || !strings.Contains(got.Problem, "out of cheese") {
		t.Errorf("%+v", got)
	}
	expectError(t, hub, "s/flood", "", "limit of 16 MB")
	expectCall(t, hub, "s/env", "", "baseown")
	hub.limits.call = 20 * time.Millisecond
	expectError(t, hub, "s/hang", "", "did not answer")
	hub.limits.call = time.Minute
	expectCall(t, hub, "s/echo", "null", "{}")
}

func TestBrokenServersAreLines(t *testing.T) {
	t.Parallel()
	hub := newHub(t, map[string]Server{"absent": {Command: []string{"./no-such-server"}}, "mute": {Command: []string{"sleep", "60"}}})
	hub.limits.start = time.Second
	got, err := hub.List(t.Context(), "")
	if lines := strings.Split(got, "\n"); err != nil || len(lines) != 2 || !strings.Contains(lines[0], "no-such-server") || !strings.Contains(lines[1], "did not start within") {
		t.Fatalf("%q, %v", got, err)
	}
	hub.limits.listAll = time.Millisecond
	if got, _ := hub.List(t.Context(), ""); !strings.Contains(got, "mute: it is slow") {
		t.Error(got)
	}
}

func TestHeadersStayPut(t *testing.T) {
	elsewhere, handler := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }), streamable()
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Key") != "secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		default:
			handler.ServeHTTP(w, r)
		}
	})
	key := map[string]string{"x-key": "secret"}
	hub := newHub(t, map[string]Server{"good": {URL: address, Headers: key}, "moved": {URL: address + "/moved", Headers: key}, "bare": {URL: address + "?key=secret"}})
	expectCall(t, hub, "good/echo", "", "{}")
	expectError(t, hub, "moved/echo", "", "redirects to "+elsewhere)
	if text := expectError(t, hub, "bare/echo", "", "401"); strings.Contains(text, "secret") {
		t.Error(text)
	}
}

func TestForgottenSession(t *testing.T) {
	var handler atomic.Value
	hub := newHub(t, map[string]Server{"s": {URL: serve(t, func(w http.ResponseWriter, r *http.Request) { handler.Load().(http.Handler).ServeHTTP(w, r) })}})
	for range 3 {
		handler.Store(streamable())
		expectCall(t, hub, "s/echo", "", "{}")
	}
}

func TestNothingOutlivesStet(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"close", "kill"} {
		pipe := filepath.Join(t.TempDir(), "pipe")
		if err := unix.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		go func() {
			if end == "close" {
				hub := New(map[string]Server{"s": stubborn(pipe)}, []string{"/"}, os.Environ)
				_, _ = hub.List(t.Context(), "")
				hub.Close()
				return
			}
			host := exec.Command(stdio().Command[0])
			host.Env = append(os.Environ(), "ROLE=host", "PIPE="+pipe)
			_ = host.Run()
		}()
		file, err := os.Open(pipe)
		if err != nil {
			t.Fatal(err)
		}
		_ = file.SetReadDeadline(time.Now().Add(30 * time.Second))
		_, err = io.ReadAll(file)
		if err = errors.Join(err, file.Close()); err != nil {
			t.Errorf("after %s: %v", end, err)
		}
	}
}

func TestTheSDKsExampleServer(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "everything")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "github.com/modelcontextprotocol/go-sdk/examples/server/everything").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	hub := newHub(t, map[string]Server{"all": {Command: []string{program}}})
	if got, err := hub.List(t.Context(), "all"); !strings.Contains(got, "all/greet(name): say hi\n") {
		t.Errorf("%q, %v", got, err)
	}
	expectCall(t, hub, "all/greet", `{"name":"stet"}`, "Hi stet")
	expectCall(t, hub, "all/greet (structured)", `{"name":"stet"}`, `{"message":"Hi stet"}`)
	if text, _, failed, err := hub.Call(t.Context(), "all/greet", `{"name":1}`); !failed {
		t.Errorf("a wrong argument: %q, %v", text, err)
	}
}
