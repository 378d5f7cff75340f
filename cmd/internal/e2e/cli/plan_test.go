package cli_test

import (
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"stet/cmd/internal/harness/accounts"
	"stet/internal/llm/sim"
)

// aboutToExpire is signed in with a token that needs renewing. Later ones last.
func aboutToExpire(t *testing.T) subscriber {
	s := newSubscriber(t)
	s.vendor.Set(func(o *accounts.Options) { o.Life = time.Second })
	s.exits(0, s.signIn("chatgpt"))
	s.vendor.Set(func(o *accounts.Options) { o.Life = 0 })
	return s
}

func TestManyStetsRenewOnce(t *testing.T) {
	s := aboutToExpire(t)
	for _, cause := range []string{"expiry", "refusal"} {
		before := s.vendor.Log().Renewals
		var running []*process
		for range 6 {
			running = append(running, s.start(s.Command(turnArgs("Hi")...)))
		}
		for _, p := range running {
			s.exits(0, p.wait())
		}
		equal(t, "the renewals after "+cause, s.vendor.Log().Renewals-before, 1)
		s.vendor.Expire(false)
	}
	equal(t, "replays", s.vendor.Log().Replays, 0)
}

func TestTokensRenewedInMidTurnAreBlanked(t *testing.T) {
	s := signedIn(t)
	file := filepath.Join(s.data(), "logins", "chatgpt.json")
	steps := 0
	s.Sim.Set(func(o *sim.Options) {
		o.Script = func(*sim.Prompt) sim.Reply {
			if steps++; steps > 3 {
				return sim.Reply{Text: "Done."}
			}
			s.vendor.Expire(false)
			s.write("leak.txt", "known: "+strings.Join(s.vendor.Log().Tokens, " "))
			return sim.Reply{Calls: []sim.Call{bash("cat leak.txt " + file + "; env; rm leak.txt")}}
		}
	})
	o := s.exits(0, s.run("-p", "Go", "--mode", "yolo"))
	s.unbroken()
	equal(t, "renewals", s.vendor.Log().Renewals, 3)
	holds(t, s.last().Results()[0].Text, "known: [secret blanked]")
	equal(t, "whether a token got out", s.last().Contains("-word-") || strings.Contains(o.out+o.err+s.ok("export", "--json"), "-word-"), false)
}

func TestTheModelCannotReadTheSignIn(t *testing.T) {
	s := signedIn(t)
	file := filepath.Join(s.data(), "logins", "chatgpt.json")
	s.will(bash("rev "+file), call("read", "file", file))
	s.ok("-p", "Go", "--mode", "auto")
	equal(t, "whether it was read", s.last().Contains("nekot_hserfer") || s.last().Contains("refresh_token"), false)
}

func TestAnEndedSignInSaysSo(t *testing.T) {
	s := signedIn(t)
	s.vendor.Expire(true)
	for range 2 {
		o := s.exits(1, s.run("-p", "Hi"))
		holds(t, o.err, "has expired or was ended", "stet login chatgpt")
		equal(t, "whether a token is shown", strings.Contains(o.err, "-word-"), false)
	}
	equal(t, "the tries with the dead token", s.vendor.Log().Replays, 1)
	s.exits(0, s.signIn("chatgpt"))
	s.turn("Hi")
}

func TestAnOutageDoesNotEndTheSignIn(t *testing.T) {
	s := aboutToExpire(t)
	s.vendor.Set(func(o *accounts.Options) { o.Outages = 1 })
	s.turn("Hi")
	equal(t, "replays", s.vendor.Log().Replays, 0)
}

// holdRenewal starts a turn, and returns when its renewal has come as far as the hook that set installs.
func (s subscriber) holdRenewal(set func(o *accounts.Options, hold func())) (p *process, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	s.vendor.Set(func(o *accounts.Options) { set(o, func() { close(arrived); <-released }) })
	p = s.start(s.Command(turnArgs("Hi")...))
	select {
	case <-arrived:
	case <-time.After(patience):
		s.t.Fatal("no renewal arrived")
	}
	s.vendor.Set(func(o *accounts.Options) { o.Renewing, o.Renewed = nil, nil })
	return p, release
}

func TestAnInterruptionKeepsARotatedToken(t *testing.T) {
	s := aboutToExpire(t)
	p, release := s.holdRenewal(func(o *accounts.Options, hold func()) { o.Renewed = hold })
	check(t, p.Process.Signal(syscall.SIGINT))
	time.AfterFunc(300*time.Millisecond, release) // time enough for a stet that does not wait to be gone
	s.exits(130, p.wait())
	s.turn("Hi")
	equal(t, "replays", s.vendor.Log().Replays, 0)
}

func TestACrashBeforeTheRotationLosesNothing(t *testing.T) {
	s := aboutToExpire(t)
	p, _ := s.holdRenewal(func(o *accounts.Options, hold func()) { o.Renewing = func() bool { hold(); return false } })
	other := s.start(s.Command(turnArgs("Hi")...))
	check(t, p.Process.Kill())
	s.exits(0, other.wait())
	equal(t, "replays", s.vendor.Log().Replays, 0)
}

func TestACrashAfterTheRotationAsksToSignInAgain(t *testing.T) {
	s := aboutToExpire(t)
	p, _ := s.holdRenewal(func(o *accounts.Options, hold func()) { o.Renewed = hold })
	check(t, p.Process.Kill())
	s.fails(1, "stet login chatgpt", "-p", "Hi")
	s.exits(0, s.signIn("chatgpt"))
	s.turn("Hi")
}

func TestALogoutDuringARenewalHolds(t *testing.T) {
	s := aboutToExpire(t)
	p, release := s.holdRenewal(func(o *accounts.Options, hold func()) { o.Renewed = hold })
	logout := s.start(s.Command("logout", "chatgpt"))
	release()
	s.exits(0, logout.wait())
	p.wait()
	s.nowhere("-word-")
	equal(t, "revocations", s.vendor.Log().Revocations, 1)
}

func TestAFullDiskDoesNotSpendTheToken(t *testing.T) {
	s := aboutToExpire(t)
	before := s.vendor.Log().Renewals
	s.exits(1, s.start(s.under("trap '' XFSZ; ulimit -f 0", "models", "chatgpt")).wait())
	equal(t, "renewals", s.vendor.Log().Renewals, before)
	s.turn("Hi")
}

func TestAPlansRefusalsAreExplainedAndNotRepeated(t *testing.T) {
	s := signedIn(t)
	for _, inStream := range []bool{false, true} {
		for code, words := range map[string][]string{
			"usage_limit_exceeded":                      {"allowance is used up", "https://chatgpt.com/settings/usage"},
			"workplace_individual_usage_limit_exceeded": {"workspace", "administrator"},
			"user_not_eligible":                         {"Plus or Pro"},
		} {
			before := s.vendor.Log().Calls
			s.vendor.Set(func(o *accounts.Options) { o.Failures, o.FailInStream = []string{code}, inStream })
			holds(t, s.exits(1, s.run("-p", "Hi")).err, words...)
			equal(t, "the requests after "+code, s.vendor.Log().Calls-before, 1)
		}
		s.vendor.Set(func(o *accounts.Options) { o.Failures = []string{"usage_unavailable"} })
		s.turn("Hi")
	}
	equal(t, "renewals", s.vendor.Log().Renewals, 0)
}

func TestAPlanHasCacheFiguresAndNoDollars(t *testing.T) {
	s := signedIn(t)
	s.will(bash("seq 2000"))
	s.turn("One")
	s.turn("Two", "--continue")
	s.Sim.Evict()
	o := s.exits(0, s.run("-p", "Three", "--continue"))
	holds(t, s.ok("stats", "--json"), `"cost":null`)
	holds(t, s.ok("stats"), "4 requests on your plan", "read ", "Cache lost")
	for _, text := range []string{o.err, s.ok("stats"), s.ok("stats", "--all"), s.ok("audit"), s.ok("tree"), s.ok("sessions"), s.ok("export"), s.ok("doctor", "--probe")} {
		if strings.Contains(text, "$") || strings.Contains(text, "cost unknown") {
			t.Errorf("a plan is given a price, or is said to lack one:\n%s", text)
		}
	}
}

func TestAPlanCompactsAtItsBudget(t *testing.T) {
	s := signedIn(t)
	s.configure("context_budget = 20000\n")
	s.turn("Begin")
	for range 12 {
		s.turn(strings.Repeat("many words to fill the context ", 300), "--continue")
	}
	holds(t, s.ok("stats"), "replaced by its summary", "on your plan")
	for _, entry := range s.Sim.Ledger() {
		if size := len(entry.Body) / 4; size > 22_000 {
			t.Errorf("a request had about %d tokens", size)
		}
	}
}

func TestAPlanTakesAnotherModelsSession(t *testing.T) {
	s := signedIn(t)
	s.exits(0, s.pipe(sim.Key, "login", "anthropic"))
	s.will(bash("echo hello"))
	s.turn("One")
	s.turn("Two", "--continue", "--model", "chatgpt")
	ledger := s.Sim.Ledger()
	holds(t, string(ledger[len(ledger)-1].Body), `"type":"function_call"`, "hello")
	equal(t, "requests to the plan", s.vendor.Log().Calls, 1)
}

func TestAPlanThatRefusesNamespacesGetsPlainTools(t *testing.T) {
	s := signedIn(t)
	s.vendor.Set(func(o *accounts.Options) { o.RefuseNamespace = true })
	s.will(bash("echo hello"))
	s.turn("Hi")
	holds(t, s.last().Results()[0].Text, "hello")
}

func TestAPlanWithoutTheDefaultModel(t *testing.T) {
	s := newSubscriber(t)
	s.vendor.Set(func(o *accounts.Options) { o.Models = []string{"gpt-5.5", "gpt-5.4"} })
	holds(t, s.exits(0, s.signIn("chatgpt")).out, "--model chatgpt/gpt-5.5")
	holds(t, s.ok("doctor"), "chatgpt/gpt-5.5")
	models := s.ok("models", "chatgpt")
	holds(t, models, "chatgpt/gpt-5.4")
	equal(t, "whether a hidden model is listed", strings.Contains(models, "unlisted"), false)
}
