package rpc

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"stet/internal/property"
)

func TestTheIDIsFoundWhereverItStandsAndHoweverTheLineIsCut(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		quoted, _ := json.Marshal(rapid.StringOf(rapid.RuneFrom([]rune(`{}[]"\,:id`))).Draw(t, "text"))
		id := rapid.SampledFrom([]string{`7`, `"a}\""`}).Draw(t, "id")
		members := []string{`"id":` + id, `"method":"m"`, `"jsonrpc":"2.0"`, fmt.Sprintf(`"params":{"id":1,"list":[{"id":2},%s]}`, quoted)}
		text := []byte("{" + strings.Join(rapid.Permutation(members).Draw(t, "order"), ",") + "}")
		cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
		e := envelopeOf(text[:cut])
		e.add(text[cut:])
		if m := e.message(); string(m.ID) != id || m.Method != "m" {
			t.Fatalf("%s gives the id %s and the method %q", text, m.ID, m.Method)
		}
	})
}

func TestAfterAnyDamagedLineTheNextIsServed(t *testing.T) {
	const whole = `{"jsonrpc":"2.0","id":1,"method":"m","params":{"a":["b\n",2]}}`
	property.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(whole)).Draw(t, "from")
		to := rapid.IntRange(from, len(whole)).Draw(t, "to")
		filling := rapid.SliceOfN(rapid.SampledFrom([]byte("{}[]\",:\\ 0\xff\x00\n")), 0, 4).Draw(t, "filling")
		in := whole[:from] + string(filling) + whole[to:] + "\n" + `{"jsonrpc":"2.0","id":"last","method":"m"}`
		var out bytes.Buffer
		c := New(&out)
		err := c.Serve(context.Background(), strings.NewReader(in), func(r *Request) { Reply(r, "served") })
		c.Close()
		for line := range strings.Lines(out.String()) {
			if !jsontext.Value(line).IsValid() {
				t.Fatalf("%q was answered by %q", in, line)
			}
		}
		if err != nil || !strings.HasSuffix(out.String(), `"id":"last","result":"served"}`+"\n") {
			t.Fatalf("%q was answered by %q, %v", in, &out, err)
		}
	})
}

func TestRequestsAreReadWhileNobodyReadsTheAnswers(t *testing.T) {
	stalled, out := io.Pipe()
	c, served := New(out), 0
	in := strings.NewReader(strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"m"}`+"\n", 100))
	err := c.Serve(t.Context(), in, func(r *Request) { served++; Reply(r, strings.Repeat("x", 10_000)) })
	if err != nil || served != 100 {
		t.Errorf("%d were served: %v", served, err)
	}
	_ = stalled.Close()
	c.Close()
}
