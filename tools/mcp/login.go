package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"stet/internal/config"
	"stet/internal/config/oauth"
	"stet/internal/text/weburl"
)

const requestLimit = 30 * time.Second

// Login has the person authorise stet to use a server, and stores the tokens.
func Login(ctx context.Context, server Server, browser oauth.Browser) error {
	switch {
	case server.URL == "":
		return errors.New("it is a program on this machine, and only a server with a url takes a login")
	case hasOwnToken(server):
		return errors.New("it has an Authorization header, which is used in place of a login; remove that first")
	}
	callback, err := oauth.Listen(server.CallbackPort, "/callback")
	if err != nil {
		return err
	}
	defer callback.Close()
	file := config.MCPLoginFile(server.URL)
	earlier, _ := file.Read() // a damaged one is replaced
	f := &flow{server: server, browser: browser, callback: callback, login: config.Login{Wanted: earlier.Wanted}}
	handler, err := auth.NewAuthorizationCodeHandler(f.settings())
	if err != nil {
		return err
	}
	request, response, err := challenge(ctx, server) //nolint:bodyclose // challenge closes it
	if err != nil {
		return (&link{url: server.URL}).explain(err)
	}
	if err := handler.Authorize(ctx, request, response); err != nil {
		return (&link{url: server.URL}).explain(err)
	}
	return file.Replace(f.login)
}

// challenge gets the server's answer to a stranger, which says where to log in. If it lets strangers in, the handler
// looks at the well-known addresses.
func challenge(ctx context.Context, server Server) (*http.Request, *http.Response, error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	if server.SSE {
		method, body = http.MethodGet, ""
	}
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, server.URL, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := (&credentials{server: server}).send(request, "")
	if err != nil {
		return nil, nil, err
	}
	_ = response.Body.Close()
	return request, &http.Response{StatusCode: http.StatusUnauthorized, Header: response.Header, Body: http.NoBody}, nil
}

// flow is one login under way.
type flow struct {
	server   Server
	browser  oauth.Browser
	callback *oauth.Callback
	login    config.Login
}

func (f *flow) settings() *auth.AuthorizationCodeHandlerConfig {
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: f.callback.URL(), RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		Client: &http.Client{Timeout: requestLimit}, AuthorizationCodeFetcher: f.awaitCode, NewTokenSource: f.keep,
		ScopeFilter: func(offered []string) []string {
			if len(f.server.Scopes) > 0 {
				offered = f.server.Scopes
			}
			return union(offered, f.login.Wanted)
		},
	}
	if port := f.server.CallbackPort; port != 0 {
		settings.RedirectURL = fmt.Sprintf("http://localhost:%d/callback", port) // as people have registered it for Claude Code
	}
	if f.server.ClientID == "" {
		settings.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "stet", RedirectURIs: []string{settings.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return settings
	}
	settings.PreregisteredClient = &oauthex.ClientCredentials{ClientID: f.server.ClientID}
	if f.server.ClientSecret != "" {
		settings.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.server.ClientSecret}
	}
	return settings
}

func (f *flow) awaitCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	consent, err := url.Parse(args.URL)
	if err != nil || !weburl.Is(consent) {
		return nil, errors.New("its authorisation server names no web page to log in at")
	}
	f.login.Resource = consent.Query().Get("resource")
	answer, err := f.callback.Await(ctx, f.browser, args.URL, consent.Query().Get("state"))
	if err != nil {
		return nil, err
	}
	return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
}

// keep takes the tokens from the handler, with what is needed to renew them in a later process.
func (f *flow) keep(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
	l := &f.login
	l.Take(token)
	l.TokenURL, l.AuthStyle, l.ClientID, l.ClientSecret = client.Endpoint.TokenURL, client.Endpoint.AuthStyle, client.ClientID, client.ClientSecret
	return oauth2.StaticTokenSource(token), nil
}
