package provider_test

import (
	"crypto/rand"
	"os"
	"testing"
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/provider"
)

// TestLive spends a few cents at the provider that STET_LIVE names.
func TestLive(t *testing.T) {
	ref := os.Getenv("STET_LIVE")
	if ref == "" {
		t.Skip("set STET_LIVE=PROVIDER/MODEL to test against a real service")
	}
	settings, err := config.Load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	endpoint, model, err := settings.Resolve(ref)
	if err != nil {
		t.Fatal(err)
	}
	prefix := target{name: endpoint.Name, model: model}.prefix()
	prefix.System = rand.Text() + "\n" + prefix.System // so that the first request is cold
	c := &talk{Provider: provider.New(endpoint, model), tb: t, req: llm.Request{Prefix: prefix, Affinity: rand.Text()}}

	before := 0
	check := func(what string, u llm.Usage) {
		t.Logf("%-13s read %5d, write %5d, miss %5d, output %4d", what, u.Read, u.Write, u.Miss, u.Output)
		promised := model.Cache.Style != llm.CachePrefix && u.Detail == llm.CacheCounts
		if promised && u.Read < before*9/10 {
			t.Errorf("%s read %d tokens of %d", what, u.Read, before)
		}
		before = u.Prompt()
		if !endpoint.Local {
			time.Sleep(3 * time.Second) // some providers store late
		}
	}
	step := func(what string) llm.Reply {
		resp := c.step()
		check(what, resp.Usage)
		c.answer(resp.Reply, "The word is heron.")
		return resp.Reply
	}

	c.add(&llm.Input{Context: "<notice>mode: auto</notice>", Text: "Read word.txt and tell me the word."})
	if len(step("first prompt").Calls) > 0 {
		step("own call")
	}
	other := llm.Reply{Text: "Checking.", Calls: []llm.Call{{ID: "functions.read:1", Tool: "read", Args: `{"file": "a.txt"}`}, {ID: "functions.read:2", Tool: "read", Args: `{"cut`}}}
	c.say("Check again.").add(&other).answer(other, "The word is heron.\n\n<notice>mode: plan</notice>")
	step("foreign calls")
	if model.AppendsEffort {
		c.add(&llm.Effort{Level: "low"})
	}
	c.say("Thanks.").add(&llm.Input{Context: "<notice>mode: auto</notice>", Text: "Say the word once more."})
	step("next turn")
	if model.Cache.Renewable {
		usage, err := c.Renew(t.Context(), c.fork(c.req.Anchor).req)
		if err != nil {
			t.Fatal(err)
		}
		check("renewal", usage)
	}
}
