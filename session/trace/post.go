package trace

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config"
	"stet/internal/llm/provider/wire"
)

// poster speaks OTLP over HTTP, in JSON. Its errors quote neither the address nor the answer, which may hold a credential.
type poster struct {
	to       config.Collector
	host     string
	resource map[string]string
	client   *http.Client
}

// passingError is a failure after which the same spans may be sent again.
type passingError struct {
	error
	wait time.Duration // that the collector asked for
}

// Destination gives the host that traces go to, or "" if they are off. It sends nothing.
func Destination(cfg *config.Config) (host string, err error) {
	p, err := posterOf(cfg)
	if p == nil {
		return "", err
	}
	return p.host, nil
}

// posterOf gives nil if traces are off.
func posterOf(cfg *config.Config) (*poster, error) {
	to, err := cfg.Collector()
	if to == nil {
		return nil, err
	}
	return newPoster(*to, config.TraceResource())
}

func newPoster(to config.Collector, resource map[string]string) (*poster, error) {
	address, err := url.Parse(to.URL)
	if err != nil {
		return nil, errors.New("the collector's address is not valid")
	}
	identity, err := tlsConfig(to)
	if err != nil {
		return nil, err
	}
	client := &http.Client{
		Timeout: to.Timeout,
		// A redirect would carry the credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: identity, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute,
			DialContext: (&net.Dialer{Timeout: to.Timeout / 2}).DialContext,
		},
	}
	return &poster{to: to, host: address.Host, resource: resource, client: client}, nil
}

func tlsConfig(to config.Collector) (*tls.Config, error) {
	c := &tls.Config{}
	if to.Authority != "" {
		data, err := os.ReadFile(to.Authority)
		c.RootCAs = x509.NewCertPool()
		if !c.RootCAs.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: %w", cmp.Or(err, errors.New("the file holds no certificate in PEM")))
		}
	}
	if to.Certificate != "" || to.Key != "" {
		pair, err := tls.LoadX509KeyPair(to.Certificate, to.Key)
		if err != nil {
			return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

func (p *poster) send(ctx context.Context, spans []span) error {
	request, err := p.request(ctx, spans)
	if err != nil {
		return err
	}
	response, err := p.client.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), p.connectionFailure(err))
	}
	defer response.Body.Close() //nolint:errcheck // nothing more is read
	// If the body is cut, the status still says enough.
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	return verdict(response, answer)
}

func (p *poster) request(ctx context.Context, spans []span) (*http.Request, error) {
	var body bytes.Buffer
	var err error
	if p.to.Gzip {
		packed := gzip.NewWriter(&body)
		err = cmp.Or(encode(packed, p.resource, spans), packed.Close())
	} else {
		err = encode(&body, p.resource, spans)
	}
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.to.URL, &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "stet")
	for name, value := range p.to.Headers {
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host) // net/http ignores the header
	request.Header.Set("Content-Type", "application/json")
	if p.to.Gzip {
		request.Header.Set("Content-Encoding", "gzip")
	}
	return request, nil
}

func (p *poster) connectionFailure(err error) error {
	failure, _ := errors.AsType[*url.Error](err) // as all of a client's errors are
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return fmt.Errorf("%w; name its authority in OTEL_EXPORTER_OTLP_CERTIFICATE", failure.Err)
	case strings.Contains(err.Error(), "malformed HTTP"):
		return errors.New("it does not answer in HTTP; a collector's HTTP port is usually 4318, and 4317 is gRPC")
	case failure.Timeout() && (op == nil || op.Op != "dial"):
		return fmt.Errorf("it did not answer within %v", p.to.Timeout) // it may have the spans, and would count them twice
	}
	return passingError{error: failure.Err}
}

func verdict(response *http.Response, answer []byte) error {
	status := fmt.Sprintf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return passingError{errors.New(status), wire.AskedWait(response.Header, nil)}
	case http.StatusUnauthorized, http.StatusForbidden:
		return errors.New(status + "; check OTEL_EXPORTER_OTLP_HEADERS, or Langfuse's keys and region")
	case http.StatusUnsupportedMediaType:
		return errors.New(status + "; stet sends JSON, which an OpenTelemetry Collector in between can convert")
	}
	if response.StatusCode/100 != 2 {
		return errors.New(status + "; check the address")
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") && bytes.Contains(answer, []byte("<")) {
		return errors.New("it answered with a web page; check the address")
	}
	var result struct {
		Partial struct {
			Rejected jsontext.Value `json:"rejectedSpans"` // a number, or one in a string
		} `json:"partialSuccess"`
	}
	_ = json.Unmarshal(answer, &result) // not every collector answers in JSON
	if rejected, _ := strconv.Atoi(strings.Trim(string(result.Partial.Rejected), `"`)); rejected > 0 {
		return fmt.Errorf("it rejected %d of the spans", rejected)
	}
	return nil
}
