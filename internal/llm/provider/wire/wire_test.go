package wire

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"stet/internal/llm"
)

func TestErrorsAreClassified(t *testing.T) {
	for _, test := range []struct {
		status int
		header http.Header
		body   string
		fault  llm.Fault
		retry  bool
		wait   time.Duration
		window int
		says   string
	}{
		{status: 429, header: http.Header{"Retry-After-Ms": {"250"}, "Retry-After": {"9"}}, fault: llm.FaultUnavailable, retry: true, wait: 250 * time.Millisecond, says: "429 Too Many Requests"},
		{status: 429, body: `[{"error":{"message":"Slow","details":[{"retryDelay": "34s"}]}}]`, fault: llm.FaultUnavailable, retry: true, wait: 34 * time.Second, says: "429 Slow"},
		{status: 429, body: `{"error":{"message":"Out","details":[{"quotaId":"RequestsPerDay"}]}}`, fault: llm.FaultQuota},
		{status: 429, body: `{"error":{"details":{"error_code":"org_spend_limit_reached"}}}`, fault: llm.FaultQuota},
		{status: 402, header: http.Header{"Retry-After": {"2"}}, fault: llm.FaultQuota, retry: true, wait: 2 * time.Second},
		{status: 500, header: http.Header{"X-Should-Retry": {"false"}}, fault: llm.FaultUnavailable},
		{status: 400, header: http.Header{"X-Should-Retry": {"true"}}, fault: llm.FaultUnavailable, retry: true},
		{status: 502, body: `<html>Bad gateway <img src="image.png"></html>`, fault: llm.FaultUnavailable, retry: true},
		{status: 500, body: `{"error":{"message":"image input is not supported"}}`, fault: llm.FaultImage},
		{status: 500, body: `{"error":{"message":"Jinja Exception: roles must alternate"}}`, fault: llm.FaultRequest},
		{status: 400, body: `{"error":{"message":"exceeds the size for many-image requests"}}`, fault: llm.FaultImage},
		{status: 400, body: `{"error":{"message":"Corrupted thought signature."}}`, fault: llm.FaultThinking},
		{status: 404, body: `{"error":{"message":"Items are not persisted when store is false"}}`, fault: llm.FaultThinking},
		{status: 403, body: `{"error":{"message":"Your input was flagged"}}`, fault: llm.FaultRefusal},
		{status: 429, body: `{"error":{"code":"insufficient_quota","message":"Allocated quota exceeded, please increase your quota limit."}}`, fault: llm.FaultUnavailable, retry: true},
		{status: 429, body: `{"error":{"code":"Throttling.AllocationQuota","message":"Free allocated quota exceeded."}}`, fault: llm.FaultQuota},
		{status: 422, body: `{"message":{"detail":[{"loc":["body","x"],"msg":"Extra inputs are not permitted","input":"the prompt is too long"}]}}`,
			fault: llm.FaultRequest, says: "422 body.x: Extra inputs are not permitted"},
		{status: 400, body: `{"error":{"message":"BadRequestError - b'{\"error\":{\"message\":\"top_k exceeds 9\"}}'. Received Model Group=c"}}`,
			fault: llm.FaultRequest, says: "400 BadRequestError - top_k exceeds 9"},
		{status: 413, fault: llm.FaultOverflow},
		{status: 422, body: `{"detail":"Field required"}`, fault: llm.FaultRequest, says: "422 Field required"},
		{status: 400, body: `{"error":"Input (9 tokens) is longer than the model's context length (8 tokens)."}`, fault: llm.FaultOverflow, window: 8},
		{status: 400, body: `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"prompt is too long: 9 tokens \\u003e 8 maximum\"}}"}}}`,
			fault: llm.FaultOverflow, window: 8, says: "400 Provider returned error: prompt is too long: 9 tokens > 8 maximum"},
		{body: `{"type":"error","code":"context_length_exceeded","message":"Too much"}`, fault: llm.FaultOverflow, says: "Too much"},
		{body: `{"error":{"type":"invalid_request_error","message":"No"}}`, fault: llm.FaultRequest},
		{body: `upstream went away`, fault: llm.FaultUnavailable, retry: true, says: "upstream went away"},
	} {
		f := classify(test.status, test.header, []byte(test.body))
		if f.fault != test.fault || f.attempts(8) > 1 != test.retry || f.wait != test.wait || f.window != test.window || test.says != "" && f.reason != test.says {
			t.Errorf("%d %s gave %+v", test.status, test.body, *f)
		}
	}
}

func TestURLsFollowEachConvention(t *testing.T) {
	for _, test := range [][4]string{
		{"http://h", "/v1/messages", "http://h/v1/messages", "http://h/props"},
		{"http://h/x/v1/", "/v1/messages", "http://h/x/v1/messages", "http://h/x/props"},
		{"http://h/v1?version=2", "/responses", "http://h/v1/responses?version=2", "http://h/props?version=2"},
		{"http://h/v1beta?a=1", "/v1/models?b=2", "http://h/v1beta/models?b=2&a=1", "http://h/v1beta/props?a=1"},
	} {
		d := Direct{BaseURL: test[0]}
		if got, root := d.address(Outgoing{Path: test[1]}), d.address(Outgoing{Path: "/props", FromRoot: true}); got != test[2] || root != test[3] {
			t.Errorf("%s gave %s and %s", test[0], got, root)
		}
	}
}

func TestBackOffGrowsToACeiling(t *testing.T) {
	for attempt, ceiling := range map[int]time.Duration{1: time.Second / 2, 4: 4 * time.Second, 99: 30 * time.Second} {
		if got := backOff(attempt, 0); got > ceiling || got < ceiling*3/4 {
			t.Errorf("attempt %d waits %v", attempt, got)
		}
	}
	if got := backOff(1, time.Minute); got != time.Minute {
		t.Errorf("asked for a minute, waits %v", got)
	}
}

func TestProxyVariablesAreHonoured(t *testing.T) {
	// The variables are read once a process, and no other test here gets as far as sending.
	t.Setenv("HTTPS_PROXY", "http://proxy.invalid:3128")
	t.Setenv("NO_PROXY", "other.invalid")
	proxy, err := httpClient().Transport.(*http.Transport).Proxy(httptest.NewRequest(http.MethodGet, "https://provider.invalid", nil))
	if err != nil || proxy == nil || proxy.Host != "proxy.invalid:3128" {
		t.Errorf("got %v, %v", proxy, err)
	}
}

func TestBadKeysAreNamedButNotShown(t *testing.T) {
	for _, key := range []llm.Credentials{
		llm.FixedKey("secret\nsecond line"),
		func(context.Context, llm.Credential) (llm.Credential, error) {
			return llm.Credential{}, errors.New("the command failed")
		},
	} {
		e := llm.Endpoint{Credential: key, KeyEnv: "MY_KEY"}
		err := Fetch(t.Context(), Server{Direct(e), e}, Outgoing{}, new(string))
		if llm.FaultOf(err) != llm.FaultKey || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), "MY_KEY") {
			t.Errorf("got %v", err)
		}
	}
}
