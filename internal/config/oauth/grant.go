package oauth

import (
	"context"
	"errors"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const renewEarly = 30 * time.Second

// Grant is a sign-in's tokens, with what is needed to renew them in a later process.
type Grant struct {
	AccessToken  string    `json:"access_token,omitempty"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	Expiry       time.Time `json:"expiry,omitzero"`

	TokenURL     string           `json:"token_url,omitempty"`
	RevokeURL    string           `json:"revoke_url,omitempty"`
	Resource     string           `json:"resource,omitempty"`
	ClientID     string           `json:"client_id,omitempty"`
	ClientSecret string           `json:"client_secret,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style,omitzero"`
}

// Take puts tokens in place of the present ones. A zero token leaves none.
func (g *Grant) Take(token *oauth2.Token) {
	g.AccessToken, g.RefreshToken, g.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
}

// Stale reports whether the access token can be renewed, and is about to expire or is the one that a server has refused.
func (g *Grant) Stale(refused string) bool {
	return g.RefreshToken != "" && (g.AccessToken == refused || !g.Expiry.IsZero() && time.Until(g.Expiry) < renewEarly)
}

// Renew spends the refresh token on new tokens. It drops those that the server no longer honours, which is no error.
func (g *Grant) Renew(ctx context.Context) error {
	token, err := g.request(ctx, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}})
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Final() {
		token, err = &oauth2.Token{}, nil
	}
	if err == nil {
		g.Take(token)
	}
	return err
}

// request asks for tokens. Only oauth2's flow for client credentials lets every request name the resource.
func (g *Grant) request(ctx context.Context, form url.Values) (*oauth2.Token, error) {
	form.Set("resource", g.Resource)
	client := clientcredentials.Config{ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle, EndpointParams: form}
	token, err := client.Token(context.WithValue(ctx, oauth2.HTTPClient, httpClient()))
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return nil, refusalOf(answer.Response.StatusCode, answer.Body, g.RefreshToken, g.ClientSecret, form.Get("code_verifier"))
	}
	return token, unreachable(err)
}

// Revoke has the server end the grant.
func (g *Grant) Revoke(ctx context.Context) error {
	form := url.Values{"token": {g.RefreshToken}, "token_type_hint": {"refresh_token"}, "client_id": {g.ClientID}}
	_, err := send(ctx, g.RevokeURL, "application/x-www-form-urlencoded", form.Encode(), g.RefreshToken)
	return err
}
