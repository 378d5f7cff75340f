package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/internal/text/redact"
	"stet/internal/text/weburl"
)

const (
	callTimeout = 20 * time.Second
	// Off a cloud nothing answers at a metadata address, and the person waits for the error.
	absentTimeout = 2 * time.Second
)

// call is one request to a service that hands out credentials.
type call struct {
	who     string // the service, for errors
	method  string // GET, or POST with a form, unless it is set
	address string
	header  map[string]string
	form    url.Values
	secret  string // what is sent that an error must not repeat

	direct      bool // the service is on this machine's own link, which a proxy cannot reach
	mayBeAbsent bool // getting no answer means that there is no such service, and is not worth another try
}

// do gives the answer's body. Trouble that may pass is an *llm.Error, which is tried again.
func (c call) do(ctx context.Context) ([]byte, error) {
	method := http.MethodGet
	if c.form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, cmp.Or(c.method, method), c.address, strings.NewReader(c.form.Encode()))
	if err != nil || !weburl.Is(req.URL) {
		return nil, fmt.Errorf("the address of %s must start with http:// or https://", c.who)
	}
	if c.form != nil {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for name, value := range c.header {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	resp, err := c.client().Do(req)
	if err != nil {
		return nil, c.failed("could not be reached: "+cmp.Or(errors.Unwrap(err), err).Error(), !c.mayBeAbsent)
	}
	defer resp.Body.Close() //nolint:errcheck // nothing more is read
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxFile))
	switch {
	case resp.StatusCode != http.StatusOK:
		return nil, c.refused(resp.StatusCode, data)
	case err != nil:
		return nil, c.failed("broke off: "+err.Error(), true)
	}
	return data, nil
}

func (c call) client() *http.Client {
	dialer := &net.Dialer{}
	if c.mayBeAbsent {
		dialer.Timeout = absentTimeout
	}
	transport := &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}
	if !c.direct {
		transport.Proxy = http.ProxyFromEnvironment
	}
	// A redirect would carry the secret elsewhere.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, Timeout: callTimeout, CheckRedirect: noRedirect}
}

func (c call) refused(status int, body []byte) error {
	return c.failed(fmt.Sprintf("answered %d %s", status, complaint(body)), status >= 500 || status == http.StatusTooManyRequests)
}

func (c call) failed(how string, mayPass bool) error {
	how = redact.Values(how, []string{c.secret, url.QueryEscape(c.secret)}, redact.Shortest)
	message := c.who + " " + strings.TrimRight(plain.Line(how, maxQuoted), ". ")
	if mayPass {
		return &llm.Error{Fault: llm.FaultUnavailable, Message: message + ". Send again in a while."}
	}
	return errors.New(message)
}

// complaint finds the words in OAuth's form of an error, or in that of AWS's token service.
func complaint(data []byte) string {
	var oauth struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	if json.Unmarshal(data, &oauth) == nil && oauth.Code != "" {
		return strings.TrimSuffix(oauth.Code+": "+oauth.Description, ": ")
	}
	_, message, _ := strings.Cut(string(data), "<Message>")
	message, _, _ = strings.Cut(message, "</Message>")
	return message
}

func fetchJSON[T any](ctx context.Context, c call, into *T) error {
	data, err := c.do(ctx)
	if err != nil {
		return err
	}
	return decode(c.who, data, into)
}

// token reads OAuth's answer.
func (c call) token(ctx context.Context, source string) (llm.Credential, error) {
	var answer struct {
		Token     string  `json:"access_token"`
		ExpiresIn seconds `json:"expires_in"`
		ExpiresAt seconds `json:"expires_on"` // Azure's
	}
	if err := fetchJSON(ctx, c, &answer); err != nil {
		return llm.Credential{}, err
	}
	var expires time.Time
	switch {
	case answer.ExpiresAt > 0:
		expires = time.Unix(int64(answer.ExpiresAt), 0)
	case answer.ExpiresIn > 0:
		expires = time.Now().Add(time.Duration(answer.ExpiresIn) * time.Second)
	}
	return bearer(answer.Token, expires, source)
}

// seconds is a number that may be in quotes. Anything else is read as 0.
type seconds int64

func (s *seconds) UnmarshalJSON(data []byte) error {
	n, _ := strconv.ParseInt(strings.Trim(string(data), `"`), 10, 64)
	*s = seconds(n)
	return nil
}

func bearer(token string, expires time.Time, source string) (llm.Credential, error) {
	if !plain.IsWord(token) {
		return llm.Credential{}, fmt.Errorf("%s gave no token", source)
	}
	return llm.Credential{Key: token, Bearer: true, Expires: expires, Source: source}, nil
}

// advise adds the next step to an error that waiting would not mend.
func advise(err error, step string) error {
	if err == nil || llm.FaultOf(err) != "" {
		return err
	}
	return fmt.Errorf("%w. %s", err, step)
}
