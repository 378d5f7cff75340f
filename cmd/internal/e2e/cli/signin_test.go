package cli_test

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/cmd/internal/harness/accounts"
	"stet/internal/llm/sim"
)

// subscriber is a user without any key, whose browser only writes down the page that it is given.
type subscriber struct {
	user
	vendor *accounts.Server
}

func newSubscriber(t *testing.T) subscriber {
	u := newUser(t)
	s := subscriber{u, accounts.New(u.Sim)}
	t.Cleanup(s.vendor.Close)
	browser, err := accounts.Browser(u.Home)
	check(t, err)
	u.Env = slices.Concat(accounts.WithoutKeys(u.Env), s.vendor.Env(), []string{browser})
	return s
}

// signingIn is a `stet login` whose browser has been to the consent page, and not yet returned.
type signingIn struct {
	*process
	back  string // where the browser is sent
	typed io.WriteCloser
}

func (s subscriber) beginSignIn(provider string) signingIn {
	s.t.Helper()
	cmd := s.under("umask 0", "login", provider, "--browser")
	typed, err := cmd.StdinPipe()
	check(s.t, err)
	p := s.start(cmd)
	page, err := accounts.Opened(s.Home)
	check(s.t, err)
	status, back := s.visit(page)
	equal(s.t, "the consent page's status", status, http.StatusFound)
	return signingIn{p, back, typed}
}

func (s subscriber) visit(address string) (status int, next string) {
	s.t.Helper()
	status, next, err := accounts.Visit(address)
	check(s.t, err)
	return status, next
}

func (s subscriber) signIn(provider string) outcome {
	s.t.Helper()
	in := s.beginSignIn(provider)
	s.visit(in.back)
	return in.wait()
}

func signedIn(t *testing.T) subscriber {
	s := newSubscriber(t)
	s.exits(0, s.signIn("chatgpt"))
	return s
}

func eachSignIn(t *testing.T, test func(s subscriber, provider string)) {
	for _, provider := range []string{"chatgpt", "openrouter"} {
		t.Run(provider, func(t *testing.T) { test(newSubscriber(t), provider) })
	}
}

// ofAnotherSignIn changes the state, or the path that stands for one.
func ofAnotherSignIn(back string) string {
	address, _ := url.Parse(back)
	if query := address.Query(); query.Has("state") {
		query.Set("state", "wrong")
		address.RawQuery = query.Encode()
	} else {
		address.Path += "X"
	}
	return address.String()
}

func TestSignInThroughTheBrowser(t *testing.T) {
	eachSignIn(t, func(s subscriber, provider string) {
		o := s.exits(0, s.signIn(provider))
		holds(s.t, o.out, s.vendor.URL, "Signed in", "stet --model "+provider)
		s.will(bash("echo hello"))
		s.turn("Hi")
		s.turn("Again", "--continue")
		s.unbroken()
		holds(s.t, s.ok("doctor", "--probe"), provider+"/", "the cache discount comes through")
		s.stored(func(path string, info os.FileInfo) {
			equal(s.t, "the others' rights to "+path, info.Mode().Perm()&0o077, 0)
		})
		s.ok("logout", provider)
		s.fails(1, "stet login "+provider, "-p", "Hi", "--model", provider)
	})
}

func TestSignInByPasting(t *testing.T) {
	eachSignIn(t, func(s subscriber, provider string) {
		in := s.beginSignIn(provider)
		_, err := io.WriteString(in.typed, "a-key-by-mistake\n\n"+ofAnotherSignIn(in.back)+"\n '"+strings.TrimPrefix(in.back, "http://")+"'\r\n")
		check(s.t, err)
		o := s.exits(0, in.wait())
		holds(s.t, o.err, "not the address", "another sign-in")
		equal(s.t, "whether what was pasted is shown", strings.Contains(o.out+o.err, "by-mistake"), false)
		s.turn("Hi")
	})
}

func TestAWrongStateDoesNotSignIn(t *testing.T) {
	eachSignIn(t, func(s subscriber, provider string) {
		in := s.beginSignIn(provider)
		status, _ := s.visit(ofAnotherSignIn(in.back))
		equal(s.t, "the status", status, http.StatusBadRequest)
		_, err := io.WriteString(in.typed, ofAnotherSignIn(in.back)+"\n")
		check(s.t, err)
		check(s.t, in.typed.Close())
		holds(s.t, s.exits(1, in.wait()).err, "another sign-in", "given up")
		s.fails(1, "stet login "+provider, "-p", "Hi", "--model", provider)

		// Nor does a stray answer spoil the true one, even without a keyboard.
		in = s.beginSignIn(provider)
		check(s.t, in.typed.Close())
		s.visit(ofAnotherSignIn(in.back))
		s.visit(in.back)
		s.exits(0, in.wait())
	})
}

func TestARefusedSignInLeavesTheLastOne(t *testing.T) {
	eachSignIn(t, func(s subscriber, provider string) {
		s.exits(0, s.signIn(provider))
		s.vendor.Set(func(o *accounts.Options) { o.Deny = true })
		holds(s.t, s.exits(1, s.signIn(provider)).err, "refused: access_denied")
		s.vendor.Set(func(o *accounts.Options) { *o = accounts.Options{RefuseCodes: true} })
		holds(s.t, s.exits(1, s.signIn(provider)).err, map[string]string{"chatgpt": "may have expired", "openrouter": "Invalid code"}[provider])
		s.turn("Hi")
	})
}

func TestAnIDTokenIsChecked(t *testing.T) {
	s := newSubscriber(t)
	for _, c := range []struct {
		cause string
		opts  accounts.Options
	}{
		{"signature", accounts.Options{Forged: true}},
		{"another sign-in", accounts.Options{Claims: func(c *accounts.Claims) { c.Nonce = "old" }}},
		{"another sign-in", accounts.Options{Claims: func(c *accounts.Claims) { c.Audience = []string{"other"} }}},
		{"another sign-in", accounts.Options{Claims: func(c *accounts.Claims) { c.Issuer += ".example" }}},
		{"expired", accounts.Options{Claims: func(c *accounts.Claims) { c.Expiry = 1 }}},
	} {
		s.vendor.Set(func(o *accounts.Options) { *o = c.opts })
		holds(t, s.exits(1, s.signIn("chatgpt")).err, "ID token", c.cause)
	}
	s.nowhere("-word-")
}

func TestTheClientAndTheHostAreKept(t *testing.T) {
	s := newSubscriber(t)
	s.vendor.Set(func(o *accounts.Options) { o.WithholdPlan = true })
	holds(t, s.exits(1, s.signIn("chatgpt")).err, "not allowed to use your ChatGPT plan")
	s.nowhere("-word-")
	s.vendor.Set(func(o *accounts.Options) { o.WithholdPlan = false })
	holds(t, s.exits(0, s.signIn("chatgpt")).out, accounts.Email, "using your ChatGPT plan", "chatgpt.com/settings/usage")
	s.exits(0, s.signIn("chatgpt"))
	s.ok("logout")
	s.exits(0, s.signIn("chatgpt"))
	var clients, prompts []string
	consents := s.vendor.Log().Consents
	for _, query := range consents {
		equal(t, "the host", query.Get("ext_agent_host_id"), consents[0].Get("ext_agent_host_id"))
		clients, prompts = append(clients, query.Get("client_id")), append(prompts, query.Get("prompt"))
	}
	issued := consents[0].Get("issued")
	equal(t, "the clients", [4]string(clients), [4]string{"dynamic_agent_client", issued, issued, "dynamic_agent_client"})
	equal(t, "the prompts", [4]string(prompts), [4]string{"", "consent", "", ""})
}

func TestSignOut(t *testing.T) {
	s := signedIn(t)
	holds(t, s.ok("logout", "ChatGPT"), "Signed out")
	equal(t, "revocations", s.vendor.Log().Revocations, 1)
	s.nowhere("-word-")
	s.fails(1, "not signed in", "logout", "chatgpt")

	s.exits(0, s.signIn("chatgpt"))
	s.vendor.Set(func(o *accounts.Options) { o.Outages = 1 })
	s.fails(0, "did not confirm", "logout")
	s.nowhere("-word-")
}

func TestADamagedSignInIsNamedAndReplaced(t *testing.T) {
	s := signedIn(t)
	file := filepath.Join(s.data(), "logins", "chatgpt.json")
	s.write(file, `{"access_token": "cut`)
	s.fails(1, "chatgpt.json is damaged", "-p", "Hi", "--model", "chatgpt")
	s.exits(0, s.signIn("chatgpt"))
	s.turn("Hi")
	s.write(file, "")
	holds(t, s.ok("logout", "chatgpt"), "Signed out")
}

func TestForbiddenSignIns(t *testing.T) {
	s := newSubscriber(t)
	s.fails(1, "Anthropic lets no other program", "login", "claude")
	s.fails(1, "GitHub", "login", "copilot")
	s.fails(2, "only chatgpt and openrouter", "login", "anthropic", "--browser")
	holds(t, s.exits(1, s.pipe("sk-ant-oat01-made-up", "login", "anthropic")).err, "Claude plan")
	s.fails(1, "no key is stored", "logout", "anthropic")
}

func TestKeysStoredByTheFirstReleaseOpen(t *testing.T) {
	s := signedIn(t)
	s.write(filepath.Join(s.data(), "keys.json"), "{\n\t\"deepseek\": \""+sim.Key+"\"\n}\n")
	s.turn("Hi", "--model", "deepseek")
	equal(t, "the wire", s.last().Wire, "deepseek")
}
