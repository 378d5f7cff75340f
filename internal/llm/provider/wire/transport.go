package wire

import (
	"context"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/text/weburl"
)

// Transport says where a request goes and how it shows its credential. It is the only part that knows either, so any
// transport can carry any Format.
type Transport interface {
	// Prepare is called for each attempt, with the credential of the moment.
	Prepare(ctx context.Context, out Outgoing, credential llm.Credential) (*http.Request, error)
}

// Outgoing is a request as a format writes it: without a host or a credential.
type Outgoing struct {
	Path     string // under the API's base, with any query
	FromRoot bool   // the path is beside the versioned API, where engines describe themselves
	Header   map[string]string
	Body     Body          // nil for a GET
	Wait     time.Duration // how long Fetch bears silence, if not the usual few seconds
}

// WithHeader is the request with a header set, or without it if the value is empty.
func (o Outgoing) WithHeader(name, value string) Outgoing {
	header := map[string]string{}
	maps.Copy(header, o.Header)
	header[name], o.Header = value, header
	return o
}

// To addresses the request.
func (o Outgoing) To(ctx context.Context, address string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !weburl.Is(req.URL) {
		return nil, misaddressed("the base URL is not an http or https address")
	}
	if o.Body != nil {
		req.Method, req.ContentLength = http.MethodPost, o.Body.size()
		req.Body = o.Body.Open()
		req.GetBody = func() (io.ReadCloser, error) { return o.Body.Open(), nil }
		req.Header.Set("Content-Type", "application/json")
	}
	req.Header.Set("User-Agent", "stet")
	for name, value := range o.Header {
		setHeader(req.Header, name, value)
	}
	return req, nil
}

func setHeader(header http.Header, name, value string) {
	if value != "" {
		header.Set(name, value)
	}
}

// Direct is the transport of an endpoint that takes a key at a base URL.
type Direct llm.Endpoint

// Prepare implements Transport.
func (d Direct) Prepare(ctx context.Context, out Outgoing, credential llm.Credential) (*http.Request, error) {
	req, err := out.To(ctx, d.address(out))
	if err != nil {
		return nil, err
	}
	switch key := credential.Key; {
	case key == "":
	case d.Wire == llm.WireAnthropic && !credential.Bearer:
		req.Header.Set("X-Api-Key", key)
	case d.Wire == llm.WireGemini && !credential.Bearer:
		req.Header.Set("X-Goog-Api-Key", key)
	default:
		req.Header.Set("Authorization", "Bearer "+key)
	}
	for name, value := range d.Headers {
		if own := req.Header.Get(name); own != "" && strings.EqualFold(name, "Anthropic-Beta") {
			value = own + "," + value // the history may depend on stet's own
		}
		setHeader(req.Header, name, value)
	}
	return req, nil
}

// address joins the base and the path, and their queries. A version at the end of the base replaces the path's.
func (d Direct) address(out Outgoing) string {
	base, baseQuery, _ := strings.Cut(d.BaseURL, "?")
	base = strings.TrimRight(base, "/")
	path := out.Path
	if out.FromRoot {
		base = strings.TrimSuffix(base, "/v1")
	}
	if strings.HasSuffix(base, "/v1") || strings.HasSuffix(base, "/v1beta") {
		path = strings.TrimPrefix(strings.TrimPrefix(path, "/v1beta"), "/v1")
	}
	switch {
	case baseQuery == "":
		return base + path
	case strings.Contains(path, "?"):
		return base + path + "&" + baseQuery
	}
	return base + path + "?" + baseQuery
}
