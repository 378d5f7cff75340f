package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"stet/internal/config"
)

const (
	loginLimit   = 10 * time.Minute
	requestLimit = 30 * time.Second
)

// Browser is the person's part in a login.
type Browser struct {
	Visit func(address string) // has them open the page at which they consent
	// Pasted has addresses at which a browser on another machine ended up. It may be nil.
	Pasted <-chan string
}

// Login has the person authorise stet to use a server, and stores the tokens.
func Login(ctx context.Context, server Server, browser Browser) error {
	switch {
	case server.URL == "":
		return errors.New("it is a program on this machine, and only a server with a url takes a login")
	case hasOwnToken(server):
		return errors.New("it has an Authorization header, which is used in place of a login; remove that first")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginLimit, fmt.Errorf("the login was not finished within %v", loginLimit))
	defer cancel()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", server.CallbackPort))
	if err != nil {
		return fmt.Errorf("cannot wait for the browser: %w", err)
	}
	defer func() { _ = listener.Close() }()
	earlier, _ := config.ReadLogin(server.URL) // a damaged one is replaced
	f := &flow{server: server, browser: browser, listener: listener, login: config.MCPLogin{Wanted: earlier.Wanted}}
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
	if _, err := config.RemoveLogin(server.URL); err != nil {
		return err
	}
	return config.UpdateLogin(server.URL, func(login *config.MCPLogin) { *login = f.login })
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
	browser  Browser
	listener net.Listener
	login    config.MCPLogin
}

func (f *flow) settings() *auth.AuthorizationCodeHandlerConfig {
	settings := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: "http://" + f.listener.Addr().String() + "/callback", RequestRefreshToken: true, AcceptUnadvertisedIss: true,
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

// awaitCode waits for the browser to come back. Any page may call the listener, so only this login's state counts.
func (f *flow) awaitCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	consent, err := url.Parse(args.URL)
	if err != nil || consent.Scheme != "https" && consent.Scheme != "http" {
		return nil, errors.New("its authorisation server names no web page to log in at")
	}
	state := consent.Query().Get("state")
	f.login.Resource = consent.Query().Get("resource")
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestLimit, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the login that stet is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "stet has the answer. You can close this page and go back to the terminal.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(f.listener) }()
	defer func() {
		grace, cancel := context.WithTimeout(ctx, time.Second) // a browser keeps spare connections open
		defer cancel()
		_, _ = server.Shutdown(grace), server.Close()
	}()
	f.browser.Visit(args.URL)
	select {
	case answer := <-answers:
		return resultOf(answer)
	case pasted := <-f.browser.Pasted:
		address, err := url.Parse(strings.TrimSpace(pasted))
		if err != nil || address.Query().Get("state") != state {
			return nil, errors.New("that is not the address at which this login ended")
		}
		return resultOf(address.Query())
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func resultOf(answer url.Values) (*auth.AuthorizationResult, error) {
	if answer.Get("code") == "" {
		return nil, fmt.Errorf("the login was refused: %s", cmp.Or(answer.Get("error_description"), answer.Get("error"), "no reason was given"))
	}
	return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
}

// keep takes the tokens from the handler, with what is needed to renew them in a later process.
func (f *flow) keep(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
	l := &f.login
	l.AccessToken, l.RefreshToken, l.Expiry = token.AccessToken, token.RefreshToken, token.Expiry
	l.TokenURL, l.AuthStyle, l.ClientID, l.ClientSecret = client.Endpoint.TokenURL, int(client.Endpoint.AuthStyle), client.ClientID, client.ClientSecret
	return oauth2.StaticTokenSource(token), nil
}
