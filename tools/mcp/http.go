package mcp

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func overHTTP(name string, server Server) sdk.Transport {
	client := &http.Client{Transport: &credentials{name: name, server: server}}
	if server.SSE {
		return &sdk.SSEClientTransport{Endpoint: server.URL, HTTPClient: client, MaxEventSize: maxMessage}
	}
	// Lists are asked for anew each time, so all that could be heard between requests is a question about the roots.
	return &sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: client, MaxEventSize: maxMessage, DisableStandaloneSSE: !isLocal(server)}
}

// isLocal reports whether a server runs on this machine, where the project's folders mean something.
func isLocal(server Server) bool {
	address, err := url.Parse(server.URL)
	return server.URL == "" || err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

// credentials adds the configured headers or the login's token to a request, and lets them go nowhere else.
type credentials struct {
	name   string
	server Server
}

func (c *credentials) RoundTrip(request *http.Request) (*http.Response, error) {
	// An SSE server names the address for its messages.
	if own, err := url.Parse(c.server.URL); err != nil || request.URL.Scheme != own.Scheme || !strings.EqualFold(request.URL.Host, own.Host) {
		return nil, fmt.Errorf("it wants its messages sent to %s, which is not its own address", request.URL.Host)
	}
	response, err := c.authorised(request)
	if err != nil {
		return nil, err
	}
	to, _ := response.Location()
	missing := missingScopes(response)
	switch {
	case to != nil && response.StatusCode/100 == 3:
		err = fmt.Errorf("it redirects to %s://%s%s, which stet does not follow; if that is right, make it the server's url", to.Scheme, to.Host, to.EscapedPath())
	case response.StatusCode == http.StatusUnauthorized && hasOwnToken(c.server):
		err = errors.New("it answered 401 Unauthorized to the token in its headers")
	case response.StatusCode == http.StatusUnauthorized:
		err = fmt.Errorf("it answered 401 Unauthorized; the person can run `stet mcp login %s`, or put a key in its headers", c.name)
	case missing != nil && !hasOwnToken(c.server):
		err = fmt.Errorf("it needs the scope %s; the person can grant that with `stet mcp login %s`", strings.Join(missing, " "), c.name)
		err = errors.Join(err, wantScopes(c.server.URL, missing))
	default:
		response.Body = http.MaxBytesReader(nil, response.Body, 4*maxMessage)
		return response, nil
	}
	_ = response.Body.Close()
	return nil, err
}

// authorised sends a request, and once more with a renewed token if the first was refused.
func (c *credentials) authorised(request *http.Request) (*http.Response, error) {
	if hasOwnToken(c.server) {
		return c.send(request, "")
	}
	token, err := accessToken(request.Context(), c.server.URL, "")
	if err != nil {
		return nil, err
	}
	response, err := c.send(request, token)
	if err != nil || response.StatusCode != http.StatusUnauthorized || token == "" {
		return response, err
	}
	renewed, err := accessToken(request.Context(), c.server.URL, token)
	if err == nil && (renewed == token || renewed == "") {
		return response, nil
	}
	_ = response.Body.Close()
	request = request.Clone(request.Context())
	if err == nil && request.GetBody != nil {
		request.Body, err = request.GetBody()
	}
	if err != nil {
		return nil, err
	}
	return c.send(request, renewed)
}

func (c *credentials) send(request *http.Request, token string) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range c.server.Headers {
		if !isBlank(value) {
			request.Header.Set(name, value)
		}
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// isBlank recognises a header whose variable was not set.
func isBlank(value string) bool { return strings.TrimPrefix(strings.TrimSpace(value), "Bearer") == "" }

func hasOwnToken(server Server) bool {
	for name, value := range server.Headers {
		if strings.EqualFold(name, "Authorization") && !isBlank(value) {
			return true
		}
	}
	return false
}
