package provider_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm"
	"stet/internal/llm/provider"
	"stet/internal/llm/provider/wire"
	"stet/internal/llm/sim"
)

// cloud is a transport with an address scheme of its own, and a new token for each request.
type cloud struct {
	base   string
	issued int
}

func (c *cloud) Prepare(ctx context.Context, out wire.Outgoing) (*http.Request, []string, error) {
	c.issued++
	token := fmt.Sprint("token-", c.issued)
	req, err := out.To(ctx, c.base+"/projects/p"+out.Path)
	if err == nil {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return req, []string{token}, err
}

func TestAnyTransportCarriesAnyFormat(t *testing.T) {
	each(t, wires(), func(t *testing.T, tg target) {
		server := sim.New(sim.Options{})
		server.Queue(sim.Reply{Fault: sim.Fault{Status: 503}}, sim.Reply{Text: "Yes."}, sim.Reply{Fault: sim.Fault{Status: 403, Message: "token-3 has expired"}})
		listener := httptest.NewServer(server)
		defer listener.Close()
		p := provider.Open(llm.Endpoint{Name: "cloud", Wire: tg.wire}, tg.model, provider.Options{Transport: &cloud{base: listener.URL}, Patience: brisk()})
		c := &talk{Provider: p, tb: t, req: llm.Request{Prefix: tg.prefix()}}
		if got := c.say("Go.").step().Reply.Text; got != "Yes." {
			t.Errorf("got %q", got)
		}
		_, err := c.say("More.").try(t.Context())
		wantFault(t, err, llm.FaultKey, "[secret blanked] has expired")
		var tokens []string
		for _, entry := range server.Ledger() {
			if !strings.HasPrefix(entry.Path, "/projects/p/") {
				t.Errorf("sent to %s", entry.Path)
			}
			tokens = append(tokens, entry.Header.Get("Authorization"))
		}
		if !slices.Equal(tokens, []string{"Bearer token-1", "Bearer token-2", "Bearer token-3"}) {
			t.Errorf("sent %q", tokens)
		}
	})
}
