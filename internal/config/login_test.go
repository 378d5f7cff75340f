package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"stet/internal/config/oauth"
)

// People have logins in this form, so it stays readable.
func TestAStoredLoginOpens(t *testing.T) {
	h := newFixture(t)
	file := MCPLoginFile("https://mcp.example.com")
	h.must(os.MkdirAll(filepath.Dir(string(file)), 0o700))
	h.must(os.WriteFile(string(file), []byte(`{"access_token": "access-token", "refresh_token": "refresh-token", "expiry": "2100-01-01T00:00:00Z",
		"token_url": "t", "resource": "r", "client_id": "c", "client_secret": "client-secret", "auth_style": 2, "wanted": ["write"]}`), 0o600))
	login, err := file.Read()
	h.must(err)
	equal(t, login, Login{Wanted: []string{"write"}, Grant: oauth.Grant{
		AccessToken: "access-token", RefreshToken: "refresh-token", Expiry: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
		TokenURL: "t", Resource: "r", ClientID: "c", ClientSecret: "client-secret", AuthStyle: 2,
	}})
	equal(t, h.load().Secrets(), []string{"client-secret", "refresh-token", "access-token"})
}

// A keep-alive would spend the allowance, and a price would be invented.
func TestAPlanHasNoKeepAliveAndNoPrices(t *testing.T) {
	h := newFixture(t)
	h.own("[models.\"chatgpt/gpt-6.2-sol\"]\ninput = 1\noutput = 2\n")
	_, m := h.resolve(ChatGPT)
	if !m.OnPlan || m.Prices != nil || m.Cache.Renewable || m.Cache.Style.Explicit() || m.AppendsEffort || m.Window == 0 {
		t.Errorf("the plan's model is %+v", m)
	}
}
