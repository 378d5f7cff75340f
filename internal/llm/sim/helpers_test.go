package sim

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	messagesPath  = "/v1/messages"
	responsesPath = "/v1/responses"
	deepSeekPath  = "/chat/completions"
	geminiPath    = "/v1/models/gemini-4-hydrogen:generateContent"
)

// fixture is a server with a clock that the test moves.
type fixture struct {
	*Server
	t      testing.TB
	now    time.Time
	header http.Header
}

func newFixture(t testing.TB, opts Options) *fixture {
	r := &fixture{t: t, now: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC), header: http.Header{"Anthropic-Version": {"2026-10-21"}}}
	opts.Now = func() time.Time { return r.now }
	r.Server = New(opts)
	return r
}

func (r *fixture) wait(d time.Duration) { r.now = r.now.Add(d) }

type answer struct {
	Entry
	status int
	header http.Header
	body   string
}

func (r *fixture) post(path, body string) answer {
	request, w := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header = r.header.Clone()
	r.ServeHTTP(w, request)
	return answer{r.ledger[len(r.ledger)-1], w.Code, w.Header(), w.Body.String()}
}

func (r *fixture) accept(path, body string) answer {
	r.t.Helper()
	a := r.post(path, body)
	if a.status != http.StatusOK {
		r.t.Fatalf("refused: %s", a.body)
	}
	return a
}

func (r *fixture) refuse(path, body, fragment string) {
	r.t.Helper()
	if a := r.post(path, body); a.status != http.StatusBadRequest || a.Kind != Rejected || !strings.Contains(a.body, fragment) {
		r.t.Errorf("want a 400 with %q, got %d %.300s", fragment, a.status, a.body)
	}
}

// bill posts a request and checks the tokens read and written.
func (r *fixture) bill(path, body string, read, write int) answer {
	r.t.Helper()
	a := r.accept(path, body)
	if a.Read != read || a.Write != write || a.input() != a.Prompt.Tokens() {
		r.t.Errorf("got %+v of %d, want read %d and write %d", a.Usage, a.Prompt.Tokens(), read, write)
	}
	return a
}

// field gives the JSON at a dotted path of a document.
func field(document, path string) string {
	v := raw(document)
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]raw
		var elements []raw
		if i, err := strconv.Atoi(name); err == nil && decode(v, &elements) == nil && i < len(elements) {
			v = elements[i]
		} else if decode(v, &members) == nil {
			v = members[name]
		} else {
			return ""
		}
	}
	return string(v)
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func holds(t testing.TB, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("no %q in %.1500s", fragment, text)
		}
	}
}

// sized gives a text whose block has exactly so many tokens.
func sized(name string, size int) string {
	return name + strings.Repeat(".", (size-framing)*18/5-len(name))
}

func list(elements ...string) string { return "[" + strings.Join(elements, ",") + "]" }

func message(role string, parts ...string) string {
	return fmt.Sprintf(`{"role":%q,"content":%s}`, role, list(parts...))
}

func text(s string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, s) }

func with(object, fields string) string { return strings.TrimSuffix(object, "}") + "," + fields + "}" }

func mark(part, ttl string) string {
	return with(part, `"cache_control":{"type":"ephemeral","ttl":"`+ttl+`"}`)
}

func picture(width, height int) string {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height)))
	return base64.StdEncoding.EncodeToString(data.Bytes())
}

func sonnet(messages ...string) string {
	return `{"model":"claude-sonnet-5-5","max_tokens":1000,"messages":` + list(messages...) + `}`
}

func chatWith(model string, messages ...string) string {
	return `{"model":"` + model + `","messages":` + list(messages...) + `}`
}
