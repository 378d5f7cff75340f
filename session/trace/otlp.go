package trace

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// span is a span in OTLP's JSON, where ids are hex and 64-bit numbers are strings.
type span struct {
	Trace      string     `json:"traceId"`
	ID         string     `json:"spanId"`
	Parent     string     `json:"parentSpanId,omitzero"`
	Name       string     `json:"name"`
	Kind       int        `json:"kind"`
	Start      int64      `json:"startTimeUnixNano,string"`
	End        int64      `json:"endTimeUnixNano,string"`
	Attributes attributes `json:"attributes"`
	Status     struct {
		Code int `json:"code,omitzero"`
	} `json:"status"`
}

const (
	kindInternal = 1
	kindClient   = 3
	statusError  = 2
)

// fail takes a fixed word and never an error's text, which may quote a path, a command or a prompt.
func (s *span) fail(errorType string) {
	s.Status.Code = statusError
	s.Attributes.text("error.type", errorType)
}

// place is where a span stands in its trace.
type place struct{ trace, id, parent string }

// root is the place of a span that starts a trace. Ids are derived from a key, so that a session always gives the same.
func root(key string) place {
	sum := sha256.Sum256([]byte(key))
	return place{trace: hex.EncodeToString(sum[:16]), id: hex.EncodeToString(sum[16:24])}
}

func (p place) child(key string) place {
	return place{trace: p.trace, id: root(p.id + key).id, parent: p.id}
}

type attribute struct {
	Key   string `json:"key"`
	Value value  `json:"value"`
}

type value struct {
	Text   string   `json:"stringValue,omitzero"`
	Count  *int     `json:"intValue,omitzero,string"`
	Number *float64 `json:"doubleValue,omitzero"`
}

type attributes []attribute

// text leaves out what is empty.
func (a *attributes) text(key, text string) {
	if text != "" {
		*a = append(*a, attribute{key, value{Text: text}})
	}
}

func (a *attributes) count(key string, n int) { *a = append(*a, attribute{key, value{Count: &n}}) }

// number leaves out what is unknown.
func (a *attributes) number(key string, n *float64) {
	if n != nil {
		*a = append(*a, attribute{key, value{Number: n}})
	}
}

// encode writes the body of one request to a collector.
func encode(w io.Writer, resource map[string]string, spans []span) error {
	var whose attributes
	for _, key := range slices.Sorted(maps.Keys(resource)) {
		whose.text(key, resource[key])
	}
	head, err := json.Marshal(whose, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	fmt.Fprintf(w, `{"resourceSpans":[{"resource":{"attributes":%s},"scopeSpans":[{"scope":{"name":"stet"},"spans":`, head)
	if err := json.MarshalWrite(w, spans, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	_, err = io.WriteString(w, "}]}]}\n")
	return err
}
