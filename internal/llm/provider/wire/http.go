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

// Server is an endpoint and the way to reach it.
type Server struct {
	Transport
	Endpoint llm.Endpoint // for what errors say of it
}

// Fetch decodes a server's JSON, in one attempt.
func Fetch[T any](ctx context.Context, s Server, out Outgoing, into *T) error {
	err := exchange{Server: s, out: out, idle: cmp.Or(out.Wait, 10*time.Second)}.run(ctx, func(r *response) error {
		data, err := readLimited(r)
		if err != nil {
			return err
		}
		return Decode(data, into)
	})
	if f, failed := errors.AsType[*failure](err); failed {
		return f.explain(s.Endpoint, llm.Model{}, 1)
	}
	return err
}

// exchange is one HTTP request.
type exchange struct {
	Server
	out  Outgoing
	idle time.Duration
}

var errStalled = errors.New("stalled")

// run hands a successful response to read. Its error is a *failure without secrets, or the context's.
// A credential that is refused may have expired early or been replaced, so a newer one gets a second try.
func (x exchange) run(ctx context.Context, read func(*response) error) error {
	first, err := x.credential(ctx, llm.Credential{})
	if err == nil {
		err = x.send(ctx, first, read)
	}
	last := first
	if f, failed := errors.AsType[*failure](err); failed && f.mayBeStale {
		newer, renewalErr := x.credential(ctx, first)
		switch {
		case renewalErr != nil:
			err = renewalErr
		case !newer.Same(first):
			last, err = newer, x.send(ctx, newer, read)
		}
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
	if f.fault == llm.FaultKey {
		f.advice = cmp.Or(f.advice, last.Advice)
	}
	secrets := append(first.Secrets(), last.Secrets()...)
	for _, value := range x.Endpoint.Headers {
		secrets = append(secrets, redact.Credential(value))
	}
	const shortestSecret = 4 // a shorter one is a placeholder, and blanking it would garble the message
	f.reason = plain.Line(redact.Values(f.reason, secrets, shortestSecret), 500)
	return f
}

func (x exchange) credential(ctx context.Context, refused llm.Credential) (llm.Credential, error) {
	if x.Endpoint.Credential == nil {
		return llm.Credential{}, nil
	}
	credential, err := x.Endpoint.Credential(ctx, refused)
	credential.Key = strings.TrimSpace(credential.Key)
	switch fault := llm.FaultOf(err); {
	case fault == llm.FaultUnavailable:
		err = &failure{fault: fault, reason: err.Error(), complete: true, tries: allTries}
	case fault != "":
		err = &failure{fault: fault, reason: err.Error(), complete: true}
	case err != nil:
		err = Fail(llm.FaultKey, err.Error())
	case strings.ContainsFunc(credential.Key, unicode.IsControl):
		err = Fail(llm.FaultKey, "the key holds a line break or another control character")
	}
	return credential, err
}

func (x exchange) send(ctx context.Context, credential llm.Credential, read func(*response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	req, err := x.Prepare(ctx, x.out, credential)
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
			data, _ := io.ReadAll(io.LimitReader(r, 64<<10)) // if the body is cut, the status still says enough
			f := classify(resp.StatusCode, resp.Header, data)
			f.mayBeStale = f.fault == llm.FaultKey
			return f
		}
		err = read(r)
	}
	if err != nil && errors.Is(context.Cause(ctx), errStalled) {
		return stalled(fmt.Sprintf("nothing arrived for %v", x.idle))
	}
	return err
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
	case errors.Is(err, syscall.ECONNREFUSED) && op != nil && op.Op == "dial" && (x.Endpoint.Local || loopback(op.Addr)):
		return &failure{fault: llm.FaultUnavailable, reason: fmt.Sprintf("nothing is listening at %v", op.Addr),
			advice: "Start " + cmp.Or(startCommand(x.Endpoint.Name), "the server") + ", or correct the base URL."}
	}
	return &failure{fault: llm.FaultUnavailable, tries: allTries, reason: "the connection failed: " + err.Error()}
}

func loopback(addr net.Addr) bool {
	tcp, ok := addr.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

func startCommand(name string) string {
	return map[string]string{"ollama": "`ollama serve`", "llamacpp": "`llama-server -m MODEL.gguf`", "lmstudio": "`lms server start`"}[name]
}
