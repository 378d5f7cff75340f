package terminal

import (
	"slices"
	"strings"
	"testing"

	"stet/cmd/internal/harness/accounts"
	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

// newcomer has no key, and a browser that only writes down the page that it is given.
type newcomer struct {
	*fixture
	vendor *accounts.Server
}

func newNewcomer(t *testing.T) newcomer {
	d := newFixture(t)
	n := newcomer{d, accounts.New(d.Sim)}
	t.Cleanup(n.vendor.Close)
	browser, err := accounts.Browser(d.Home)
	d.check(err)
	d.Env = slices.Concat(accounts.WithoutKeys(d.Env), n.vendor.Env(), []string{browser})
	return n
}

func (n newcomer) welcomed() newcomer {
	n.launch()
	n.see("Welcome to stet", "Continue with ChatGPT", "API key", "cloud account", "local server", "Try the demo")
	return n
}

func keyless(t *testing.T) *fixture { return newNewcomer(t).welcomed().fixture }

// consent has the browser visit the page that stet has opened, and gives the address to which it is sent back.
func (n newcomer) consent() string {
	n.t.Helper()
	n.see("Waiting for you to sign in")
	page, err := accounts.Opened(n.Home)
	n.check(err)
	n.until("the page's address is shown whole", func(shot screen.Shot) bool { return strings.Contains(strings.ReplaceAll(shot.All(), "\n", ""), page) })
	return n.visit(page)
}

func (n newcomer) visit(address string) string {
	n.t.Helper()
	_, next, err := accounts.Visit(address)
	n.check(err)
	return next
}

func TestWelcomeContinuesWithChatGPT(t *testing.T) {
	n := newNewcomer(t).welcomed()
	n.press("c")
	back := n.consent()
	n.visit(strings.Replace(back, "state=", "state=wrong", 1))
	n.see("another sign-in")
	n.visit(back)
	n.see(accounts.Email, "using your ChatGPT plan", idle)
	n.ask("hello")
	n.vendor.Expire(false)
	shot := n.ask("again")
	n.see("read", "write", "miss", "· on your plan")
	n.lacks(shot, "$", "-word-")

	n.vendor.Set(func(o *accounts.Options) { o.Failures = []string{"usage_limit_exceeded"} })
	n.send("more").see("allowance is used up", idle)
	if err := n.Command("logout").Run(); err != nil {
		t.Fatal(err)
	}
	n.send("after a logout elsewhere").see("not signed in")
	if log := n.vendor.Log(); log.Renewals != 1 || log.Calls != 4 {
		t.Errorf("%d renewals and %d requests", log.Renewals, log.Calls)
	}
}

func TestWelcomeTakesAPastedAddress(t *testing.T) {
	n := newNewcomer(t).welcomed()
	n.press("o")
	back := n.consent()
	n.send("not it").see("not the address")
	n.press(screen.Paste(back), screen.Enter).see("Signed in to OpenRouter", idle)
	n.ask("hello")
}

func TestWelcomeComesBackFromASignIn(t *testing.T) {
	n := newNewcomer(t).welcomed()
	n.press("c")
	n.consent()
	n.press(screen.Esc).see("Try the demo")
	n.vendor.Set(func(o *accounts.Options) { o.Deny = true })
	n.press("c")
	n.visit(n.consent())
	n.see("the sign-in was refused", "Try the demo")
	n.press("c").see("Waiting for you")
	n.press(screen.Ctrl('c')).exits(0)
}

func TestLoginInATerminal(t *testing.T) {
	n := newNewcomer(t)
	n.launch("login", "chatgpt")
	n.consent()
	n.press(screen.Esc).exits(1)

	n.launch("login")
	n.see("How should stet reach a model?")
	n.press("c")
	n.visit(n.consent())
	n.exits(0)
	n.see("stet --model chatgpt")

	n.launch("login", "openrouter")
	n.see("openrouter key:", "your browser")
	n.press(screen.Enter)
	n.visit(n.consent())
	n.exits(0)
}

func TestWelcomeTakesAKeyWithoutShowingIt(t *testing.T) {
	d := keyless(t)
	d.press("k").see("1  anthropic")
	d.press("1", screen.Paste(sim.Key)).see("anthropic key: ****")
	d.press(screen.Enter).see(idle)
	if shot := d.ask("hello"); strings.Contains(string(shot.Output), sim.Key) || d.Sim.Ledger()[0].Header.Get("X-Api-Key") != sim.Key {
		t.Error("the key was shown, or not used")
	}
}

func TestWelcomeSearchesTheOtherProviders(t *testing.T) {
	n := newNewcomer(t)
	n.Env = append(n.Env, "MISTRAL_BASE_URL="+n.URL+"/mistral/v1")
	n.welcomed().press("k", "m").see("type to search", "xai")
	n.send("mistral").see("mistral key:")
	n.press(screen.Paste(sim.Key), screen.Enter).see(idle)
	n.ask("hello")
}

func TestWelcomeRemembersACloud(t *testing.T) {
	n := newNewcomer(t)
	n.Env = append(n.Env, "AWS_ACCESS_KEY_ID=AKIAMADEUP", "AWS_SECRET_ACCESS_KEY=made-up-secret", "BEDROCK_BASE_URL="+n.URL,
		"AWS_EC2_METADATA_DISABLED=true", "AZURE_POD_IDENTITY_AUTHORITY_HOST="+n.vendor.URL)
	n.welcomed().press("a", "3").see("azure is not set up", "Try the demo")
	n.press("a", "1").see("Found a login for bedrock", idle)
	n.quit()
	n.launch()
	n.see("claude-sonnet", idle)
}

func TestWelcomeFindsALocalServer(t *testing.T) {
	d := keyless(t)
	d.press("l").see("Address:")
	d.send(d.URL+"/llamacpp").see(idle, "sim ·")
	d.ask("hello")
}

func TestWelcomeCanBeLeft(t *testing.T) { keyless(t).press(screen.Ctrl('c')).exits(0) }
