package provider_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/sim"
)

// talkWith is a conversation with a simulator, on credentials of the test's own.
func (tg target) talkWith(t *testing.T, credentials llm.Credentials, replies ...sim.Reply) (*talk, *sim.Server) {
	server := sim.New(sim.Options{})
	server.Queue(replies...)
	endpoint := tg.endpoint(tg.serve(t, server).URL)
	endpoint.Credential = credentials
	p := provider.Open(endpoint, tg.model, provider.Options{Patience: brisk()})
	return &talk{Provider: p, tb: t, req: llm.Request{Prefix: tg.prefix()}}, server
}

func failWith(status int, message string) sim.Reply {
	return sim.Reply{Fault: sim.Fault{Status: status, Message: message}}
}

func TestARefusedTokenIsReplacedOnce(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		issued := 1
		c, server := tg.talkWith(t, func(_ context.Context, refused llm.Credential) (llm.Credential, error) {
			if refused.Key != "" {
				issued++
			}
			return llm.Credential{Key: fmt.Sprint("token-", issued), Bearer: true, Advice: "Log in again."}, nil
		}, failWith(401, "API key expired"), sim.Reply{Text: "Yes."}, failWith(403, "token-2 has ended"), failWith(403, "token-2 and token-3 are bad"))
		if got := c.say("Go.").step().Reply.Text; got != "Yes." {
			t.Errorf("got %q", got)
		}
		_, err := c.say("More.").try(t.Context())
		wantFault(t, err, llm.FaultKey, "[secret blanked] and [secret blanked] are bad. Log in again.")
		var tokens []string
		for _, entry := range server.Ledger() {
			tokens = append(tokens, entry.Header.Get("Authorization"))
		}
		if !slices.Equal(tokens, []string{"Bearer token-1", "Bearer token-2", "Bearer token-2", "Bearer token-3"}) {
			t.Errorf("sent %q", tokens)
		}
	})
}

func TestAKeepAliveGetsANewTokenToo(t *testing.T) {
	each(t, clouds(), func(t *testing.T, tg target) {
		c, server := tg.talkWith(t, func(_ context.Context, refused llm.Credential) (llm.Credential, error) {
			return llm.Credential{Key: refused.Key + "token"}, nil
		})
		size := c.say("Go.").step().Usage.Prompt()
		server.Set(func(o *sim.Options) { o.Key = "tokentoken" })
		usage, err := c.Renew(t.Context(), c.fork(1).req)
		if err != nil {
			t.Fatal(err)
		}
		wantRead(t, "a renewal", usage, size)
	})
}

func TestARefusedKeyIsNotSentAgain(t *testing.T) {
	c, server := named("anthropic").talkWith(t, llm.FixedKey(testKey), failWith(401, "no"))
	_, err := c.say("Go.").try(t.Context())
	wantFault(t, err, llm.FaultKey, "TEST_API_KEY")
	if sent := len(server.Ledger()); sent != 1 {
		t.Errorf("sent %d requests", sent)
	}
}

func TestATokenServerThatIsDownIsTriedAgain(t *testing.T) {
	asked := 0
	c, _ := named("anthropic").talkWith(t, func(context.Context, llm.Credential) (llm.Credential, error) {
		asked++
		if asked < 3 {
			return llm.Credential{}, &llm.Error{Fault: llm.FaultUnavailable, Message: "the token server is down"}
		}
		return llm.Credential{Key: testKey}, nil
	}, sim.Reply{Text: "Yes."})
	if got := c.say("Go.").step().Reply.Text; got != "Yes." {
		t.Errorf("got %q", got)
	}
}
