package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"stet/internal/config"
)

const (
	renewEarly = 30 * time.Second
	renewLimit = 20 * time.Second
)

// accessToken gives the token of the login to an address, or "". It is renewed if it has expired or is the one that
// the server has refused. The file is read each time, so a login in another terminal counts at once.
func accessToken(ctx context.Context, address, refused string) (string, error) {
	stale := func(login *config.MCPLogin) bool {
		return login.RefreshToken != "" && (login.AccessToken == refused || !login.Expiry.IsZero() && time.Until(login.Expiry) < renewEarly)
	}
	login, err := config.ReadLogin(address)
	if err != nil || !stale(&login) {
		return login.AccessToken, err
	}
	// A refresh token may work only once, so one process uses it at a time, and an interruption does not lose the answer.
	var failure error
	err = config.UpdateLogin(address, func(stored *config.MCPLogin) {
		if stale(stored) {
			failure = renew(context.WithoutCancel(ctx), stored)
		}
		login = *stored
	})
	return login.AccessToken, errors.Join(failure, err)
}

// renew forgets a login that the authorisation server no longer honours.
func renew(ctx context.Context, login *config.MCPLogin) error {
	client := &http.Client{Timeout: renewLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	// oauth2's own renewal cannot name the resource, which MCP requires.
	request := clientcredentials.Config{
		ClientID: login.ClientID, ClientSecret: login.ClientSecret, TokenURL: login.TokenURL, AuthStyle: oauth2.AuthStyle(login.AuthStyle),
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {login.RefreshToken}, "resource": {login.Resource}},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case answered && (refusal.Response.StatusCode == http.StatusBadRequest || refusal.Response.StatusCode == http.StatusUnauthorized):
		*login = config.MCPLogin{Wanted: login.Wanted}
	case answered:
		return fmt.Errorf("renewing the login failed: %s", refusal.Response.Status)
	case err != nil:
		return fmt.Errorf("renewing the login failed: %w", err)
	default:
		login.AccessToken, login.RefreshToken, login.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
	}
	return nil
}

// missingScopes gives the scopes that a refusal asks for, or nil.
func missingScopes(response *http.Response) []string {
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, c := range challenges {
		if response.StatusCode == http.StatusForbidden && c.Params["error"] == "insufficient_scope" && c.Params["scope"] != "" {
			return strings.Fields(c.Params["scope"])
		}
	}
	return nil
}

func wantScopes(address string, scopes []string) error {
	return config.UpdateLogin(address, func(login *config.MCPLogin) { login.Wanted = union(login.Wanted, scopes) })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
