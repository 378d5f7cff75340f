package mcp

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"stet/internal/config"
)

// accessToken gives the token of the login to an address, or "".
func accessToken(ctx context.Context, address, refused string) (string, error) {
	return config.MCPLoginFile(address).AccessToken(ctx, refused)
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
	return config.MCPLoginFile(address).Update(func(login *config.Login) { login.Wanted = union(login.Wanted, scopes) })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
