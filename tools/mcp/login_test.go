package mcp

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"stet/internal/config"
	"stet/internal/config/oauth"
)

// authority is an authorisation server with the MCP server that it guards. Each refresh token works once.
type authority struct {
	url string

	mu                      sync.Mutex
	challenge, scope, needs string
	issued                  int
	valid                   string
	refuses                 bool
}

func newAuthority(t *testing.T) *authority {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	a, mux, guarded := &authority{needs: "read"}, http.NewServeMux(), streamable()
	a.url = serve(t, mux.ServeHTTP)
	route := func(path string, answer func(w http.ResponseWriter, r *http.Request) string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			a.mu.Lock()
			defer a.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.ReplaceAll(answer(w, r), "@", a.url))
		})
	}
	route("/.well-known/oauth-protected-resource/mcp", func(http.ResponseWriter, *http.Request) string {
		return `{"resource":"@/mcp","authorization_servers":["@"],"scopes_supported":["read"]}`
	})
	route("/.well-known/oauth-authorization-server", func(http.ResponseWriter, *http.Request) string {
		return `{"issuer":"@","authorization_endpoint":"@/consent","token_endpoint":"@/tokens","registration_endpoint":"@/clients",
			"response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`
	})
	route("/clients", func(w http.ResponseWriter, _ *http.Request) string {
		w.WriteHeader(http.StatusCreated)
		return `{"client_id":"registered","token_endpoint_auth_method":"none"}`
	})
	route("/consent", a.consent)
	route("/tokens", a.tokens)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		valid, needs, granted := a.valid, a.needs, a.scope
		a.mu.Unlock()
		switch {
		case valid == "" || r.Header.Get("Authorization") != "Bearer "+valid:
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+a.url+`/.well-known/oauth-protected-resource/mcp"`)
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.Contains(granted, needs):
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+needs+`"`)
			w.WriteHeader(http.StatusForbidden)
		default:
			guarded.ServeHTTP(w, r)
		}
	})
	return a
}

func (a *authority) consent(_ http.ResponseWriter, r *http.Request) (redirect string) {
	a.challenge, a.scope = r.FormValue("code_challenge"), r.FormValue("scope")
	answer := url.Values{"code": {"the code"}, "state": {r.FormValue("state")}}
	if a.refuses {
		answer = url.Values{"error": {"access_denied"}, "state": answer["state"]}
	}
	return r.FormValue("redirect_uri") + "?" + answer.Encode()
}

func (a *authority) tokens(w http.ResponseWriter, r *http.Request) string {
	sum := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	proven := r.FormValue("code") == "the code" && base64.RawURLEncoding.EncodeToString(sum[:]) == a.challenge
	renews := r.FormValue("grant_type") == "refresh_token" && r.FormValue("refresh_token") == fmt.Sprint("refresh-", a.issued)
	if a.refuses || !proven && !renews || r.FormValue("resource") != a.url+"/mcp" || r.FormValue("client_id") != "registered" {
		w.WriteHeader(http.StatusBadRequest)
		return `{"error":"invalid_grant"}`
	}
	a.issued++
	a.valid = fmt.Sprint("access-", a.issued)
	return fmt.Sprintf(`{"access_token":%q,"refresh_token":"refresh-%d","token_type":"Bearer","expires_in":3600}`, a.valid, a.issued)
}

func (a *authority) change(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

// logIn plays the person, whose browser comes back by itself or is on another machine.
func (a *authority) logIn(t *testing.T, paste bool) error {
	get := func(address string) string {
		response, err := http.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	pasted := make(chan string, 1)
	return Login(t.Context(), Server{URL: a.url + "/mcp"}, oauth.Browser{Pasted: pasted, Visit: func(address string) {
		back := get(address)
		listener, _, _ := strings.Cut(back, "?")
		get(listener + "?code=stale&state=of+an+old+tab")
		if paste {
			pasted <- back + "\n"
		} else {
			get(back)
		}
	}})
}

func TestLogin(t *testing.T) {
	a := newAuthority(t)
	servers := map[string]Server{"s": {URL: a.url + "/mcp", Headers: map[string]string{"Authorization": "Bearer "}}}
	hub := newHub(t, servers)
	expectError(t, hub, "s/echo", "", "stet mcp login s")
	if err := a.logIn(t, false); err != nil {
		t.Fatal(err)
	}
	expectCall(t, hub, "s/echo", "", "{}")

	a.change(func() { a.valid = "" })
	expectCall(t, hub, "s/echo", "", "{}")
	if err := config.MCPLoginFile(a.url + "/mcp").Update(func(l *config.Login) { l.Expiry = time.Unix(1, 0) }); err != nil {
		t.Fatal(err)
	}
	var others sync.WaitGroup
	for range 4 {
		other := newHub(t, servers)
		others.Go(func() {
			if _, _, _, err := other.Call(t.Context(), "s/echo", ""); err != nil {
				t.Error(err)
			}
		})
	}
	others.Wait()
	a.change(func() {
		if a.issued != 3 {
			t.Errorf("%d tokens for a login, a refusal and an expiry", a.issued)
		}
		a.needs = "write"
	})
	expectError(t, hub, "s/echo", "", "needs the scope write")
	if err := a.logIn(t, true); err != nil {
		t.Fatal(err)
	}
	expectCall(t, hub, "s/echo", "", "{}")

	a.change(func() { a.valid, a.refuses = "", true })
	expectError(t, hub, "s/echo", "", "stet mcp login s")
	if err := a.logIn(t, false); !strings.Contains(fmt.Sprint(err), "refused: access_denied") {
		t.Errorf("a refused login gave %v", err)
	}
}
