package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/text/plain"
	"stet/internal/text/redact"
)

const (
	requestLimit = 20 * time.Second
	maxAnswer    = 1 << 20
	maxReason    = 300
)

// httpClient follows no redirect, which would carry a code or a token elsewhere.
func httpClient() *http.Client {
	return &http.Client{Timeout: requestLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Refusal is an authorisation server's answer other than a success.
type Refusal struct {
	Status int
	Reason string // safe to print
}

func (r *Refusal) Error() string { return fmt.Sprintf("%d %s", r.Status, r.Reason) }

// Final reports whether asking again would be of no use.
func (r *Refusal) Final() bool {
	return r.Status == http.StatusBadRequest || r.Status == http.StatusUnauthorized
}

// refusalOf reads OAuth's own error, or one that is nested as APIs do. The server may echo the secrets that it was sent.
func refusalOf(status int, body []byte, secrets ...string) *Refusal {
	var answer struct {
		Error       jsontext.Value `json:"error"`
		Description string         `json:"error_description"`
	}
	var code string
	var nested struct {
		Message string `json:"message"`
	}
	// What is of another shape stays empty.
	_ = json.Unmarshal(body, &answer)
	_, _ = json.Unmarshal(answer.Error, &code), json.Unmarshal(answer.Error, &nested)
	reason := cmp.Or(answer.Description, nested.Message, code, http.StatusText(status))
	return &Refusal{status, strings.TrimRight(plain.Line(redact.Values(reason, secrets, redact.Shortest), maxReason), ".")}
}

// unreachable leaves out the address, which may hold a secret.
func unreachable(err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("the connection failed: %w", u.Err)
	}
	return err
}

// send gives the body of a successful answer. Without a body it is a GET.
func send(ctx context.Context, address, contentType, body string, secrets ...string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", contentType)
	}
	response, err := httpClient().Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if response.StatusCode/100 != 2 {
		return nil, refusalOf(response.StatusCode, data, secrets...)
	}
	return data, err
}

// decode drops the parser's message, which could quote a secret.
func decode[T any](data []byte, into *T) error {
	if json.Unmarshal(data, into) != nil {
		return errors.New("the server's answer is not the JSON that was expected")
	}
	return nil
}
