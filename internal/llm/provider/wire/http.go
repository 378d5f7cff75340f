package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/internal/text/redact"
)

// httpClient is shared, so that a connection outlives a change of model.
var httpClient = sync.OnceValue(func() *http.Client {
	return &http.Client{
		// A redirect would carry the key and the conversation elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			ForceAttemptHTTP2:   true,
			// Pings find a connection that died while the machine slept.
			HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     5 * time.Minute,
			DisableCompression:  true, // a compressing gateway holds events back
		},
	}
})

// URL is a path, which may have a query, under an endpoint's base. A path's version is left out if the base ends in one.
func URL(e llm.Endpoint, path string) string {
	base, baseQuery, _ := strings.Cut(e.BaseURL, "?")
	base = strings.TrimRight(base, "/")
	if strings.HasSuffix(base, "/v1") || strings.HasSuffix(base, "/v1beta") {
		path = strings.TrimPrefix(path, "/v1")
	}
	switch {
	case baseQuery == "":
		return base + path
	case strings.Contains(path, "?"):
		return base + path + "&" + baseQuery
	}
	return base + path + "?" + baseQuery
}

// RootURL is a path beside the versioned API, where engines describe themselves.
func RootURL(e llm.Endpoint, path string) string {
	base, query, _ := strings.Cut(e.BaseURL, "?")
	e.BaseURL = strings.TrimSuffix(strings.TrimRight(base, "/"), "/v1") + "?" + query
	return URL(e, path)
}

// Fetch decodes an endpoint's JSON, in one attempt. With a body, it is a POST.
func Fetch[T any](ctx context.Context, e llm.Endpoint, url string, post []byte, into *T) error {
	x := exchange{endpoint: e, url: url, idle: 10 * time.Second}
	if post != nil {
		x.body = body{post}
	}
	err := x.run(ctx, func(r *response) error {
		data, err := r.whole()
		if err != nil {
			return err
		}
		return Decode(data, into)
	})
	if f, failed := errors.AsType[*failure](err); failed {
		return f.explain(e, llm.Model{}, 1)
	}
	return err
}

// exchange is one HTTP request.
type exchange struct {
	endpoint llm.Endpoint
	url      string
	header   map[string]string
	affinity string
	body     body
	idle     time.Duration
}

var errStalled = errors.New("stalled")

// run hands a successful response to read. Its error is a *failure without secrets, or the context's.
func (x exchange) run(ctx context.Context, read func(*response) error) error {
	key, err := x.key()
	if err == nil {
		err = x.send(ctx, key, read)
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f, known := errors.AsType[*failure](err)
	if !known {
		f = x.connectionFailure(err)
	}
	f.reason = plain.Line(x.redact(f.reason, key), 500)
	return f
}

func (x exchange) key() (string, error) {
	if x.endpoint.Key == nil {
		return "", nil
	}
	key, err := x.endpoint.Key()
	if err != nil {
		return "", Fail(llm.FaultKey, err.Error())
	}
	if key = strings.TrimSpace(key); strings.ContainsFunc(key, unicode.IsControl) {
		return "", Fail(llm.FaultKey, "the key holds a line break or another control character")
	}
	return key, nil
}

// redact blanks the credentials that a server may have echoed.
func (x exchange) redact(text, key string) string {
	secrets := []string{key}
	for _, value := range x.endpoint.Headers {
		secrets = append(secrets, redact.Credential(value))
	}
	return redact.Values(text, secrets, 4) // a shorter one is a placeholder, and would garble the message
}

func (x exchange) send(ctx context.Context, key string, read func(*response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	req, err := x.request(ctx, key)
	if err != nil {
		return err
	}
	timer := time.AfterFunc(x.idle, func() { cancel(errStalled) })
	defer timer.Stop()
	resp, err := httpClient().Do(req)
	if err == nil {
		defer resp.Body.Close() //nolint:errcheck // nothing more is read
		r := &response{Response: resp, timer: timer, idle: x.idle, tail: []byte("\n")}
		if resp.StatusCode != http.StatusOK {
			data, _ := io.ReadAll(io.LimitReader(r, 64<<10)) // the status speaks for a body that is cut
			return classify(resp.StatusCode, resp.Header, data)
		}
		err = read(r)
	}
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return Transient(fmt.Sprintf("nothing arrived for %v", x.idle))
	}
	return err
}

func (x exchange) request(ctx context.Context, key string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, x.url, nil)
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, misaddressed("the base URL is not an http or https address")
	}
	h := req.Header
	if x.body != nil {
		req.Method, req.ContentLength, req.GetBody = http.MethodPost, x.body.size(), x.body.open
		req.Body, _ = x.body.open()
		h.Set("Content-Type", "application/json")
	}
	set := func(name, value string) {
		if value != "" {
			h.Set(name, value)
		}
	}
	set("User-Agent", "stet")
	set("X-Session-ID", x.affinity)
	switch {
	case x.endpoint.Wire == llm.WireAnthropic:
		set("X-Api-Key", key)
		set("Anthropic-Version", "2023-06-01")
	case x.endpoint.Wire == llm.WireGemini:
		set("X-Goog-Api-Key", key)
	case key != "":
		set("Authorization", "Bearer "+key)
	}
	for name, value := range x.header {
		set(name, value)
	}
	for name, value := range x.endpoint.Headers {
		if old := h.Get(name); old != "" && strings.EqualFold(name, "Anthropic-Beta") {
			value = old + "," + value // the history may depend on stet's own
		}
		set(name, value)
	}
	return req, nil
}

func (x exchange) connectionFailure(err error) *failure {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err // the URL may hold a secret
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case untrusted:
		return &failure{fault: llm.FaultRequest, reason: err.Error(),
			advice: "Check the base URL, or name your network's certificate authority in SSL_CERT_FILE."}
	case errors.Is(err, http.ErrSchemeMismatch), strings.Contains(err.Error(), "invalid header field"):
		return &failure{fault: llm.FaultRequest, reason: err.Error(), advice: "Check the provider's base URL and headers."}
	case errors.Is(err, syscall.ECONNREFUSED) && op != nil && op.Op == "dial" && (x.endpoint.Local || loopback(op.Addr)):
		return &failure{fault: llm.FaultUnavailable, reason: fmt.Sprintf("nothing is listening at %v", op.Addr),
			advice: "Start " + cmp.Or(startCommand(x.endpoint.Name), "the server") + ", or correct the base URL."}
	}
	return &failure{fault: llm.FaultUnavailable, tries: allTries, reason: "the connection failed: " + err.Error()}
}

func loopback(addr net.Addr) bool {
	tcp, ok := addr.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

func startCommand(name string) string {
	return map[string]string{"ollama": "`ollama serve`", "llamacpp": "`llama-server -m MODEL.gguf`"}[name]
}
