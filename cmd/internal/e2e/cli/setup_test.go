package cli_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

func TestLoginAndLogout(t *testing.T) {
	u := newUser(t)
	u.Env = slices.DeleteFunc(u.Env, func(entry string) bool { return strings.Contains(entry, "_API_KEY=") })
	u.fails(1, "stet login deepseek", "-p", "Hi", "--model", "deepseek")
	holds(t, u.exits(1, u.pipe("two words", "login", "deepseek")).err, "one word")
	for _, logout := range [][]string{{"logout", "DeepSeek"}, {"logout"}} {
		u.exits(0, u.pipe("\ufeff"+sim.Key+"\r\n", "login", "DeepSeek"))
		u.turn("Hi")
		equal(t, "the wire", u.last().Wire, "deepseek")
		holds(t, u.ok(logout...), "Forgot")
		u.nowhere(sim.Key)
	}
	u.fails(1, "no key is stored", "logout", "deepseek")
	holds(t, u.ok("logout"), "No key")
}

func TestLoginToASearchService(t *testing.T) {
	u := newUser(t)
	holds(t, u.exits(0, u.pipe("made-up-brave-key", "login", "brave")).out, "Web searches")
	u.turn("Mine is made-up-brave-key")
	equal(t, "whether the model saw the key", u.last().Contains("made-up-brave-key"), false)
	u.ok("logout", "brave")
	u.nowhere("made-up-brave-key")
}

func TestModels(t *testing.T) {
	u := newUser(t)
	holds(t, u.ok("models"), "anthropic/claude-sonnet-5-5", "deepseek/deepseek-flash")
	holds(t, u.ok("models", "llamacpp", "--json"), `[{"id":"llamacpp/sim","ready":true,"window":32768,`, `"input":null`)
	u.fails(1, "unknown provider", "models", "nobody")
}

func TestDoctor(t *testing.T) {
	u := newUser(t)
	holds(t, u.ok("doctor"), "anthropic/claude-sonnet-5-5", "sandbox")
	equal(t, "requests", len(u.Sim.Ledger()), 0)
	holds(t, u.ok("doctor", "--probe"), "the cache discount comes through")
	equal(t, "requests", len(u.Sim.Ledger()), 2)
	u.unbroken()
	u.Sim.Set(func(o *sim.Options) { o.Counts = sim.ZeroCached })
	holds(t, u.exits(1, u.run("doctor", "--probe")).out, "did not come through")
	u.Sim.Set(func(o *sim.Options) { o.Counts = sim.NoCacheCounts })
	holds(t, u.ok("doctor", "--probe"), "unknown")
	holds(t, u.exits(1, u.run("doctor", "--model", "nobody/x")).out, "FAIL  model")
}

func TestCompletion(t *testing.T) {
	u := newUser(t)
	id := u.turn("A title").Session
	holds(t, u.ok("__complete", "tree", ""), id+"\tA title")
	holds(t, u.ok("__complete", "-p", "Hi", "--resume", ""), id)
	holds(t, u.ok("__complete", "--model", ""), "anthropic/claude-sonnet-5-5")
	holds(t, u.ok("__complete", "sessions", "p"), "prune", "purge")
	holds(t, u.ok("completion", "zsh"), "#compdef stet")
	holds(t, u.ok("completion", "fish"), "complete -c stet")
	check(t, exec.Command("bash", "-c", u.ok("completion", "bash")+"complete -p stet").Run())
}
