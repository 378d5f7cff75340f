package sim

import (
	"fmt"
	"iter"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// object is JSON on its way out. Responses have many small shapes, each written once.
type object map[string]any

func encode[T any](v T) []byte {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // only the simulator's own values are encoded
	}
	return data
}

// orNull is null for an empty text.
func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// arguments gives a call's arguments as an object, or an empty one if they are broken.
func arguments(call Block) raw {
	if args := raw(call.Text); args.IsValid() {
		return args
	}
	return raw("{}")
}

func (x *exchange) sendJSON(status int, body object) {
	x.w.Header().Set("Content-Type", "application/json")
	x.w.WriteHeader(status)
	_, _ = x.w.Write(x.distort(encode(body)))
}

// respond sends the reply, and calls finish once it is all generated but before the client can tell.
func (x *exchange) respond(finish func()) {
	if !x.streams || x.departs(NotStreamed) {
		x.interrupt()
		if !x.ended {
			finish()
			x.sendJSON(http.StatusOK, x.wire.wholeReply())
		}
		return
	}
	x.w.Header().Set("Content-Type", "text/event-stream")
	x.finish = finish
	x.wire.streamReply()
}

// generated marks the point in a stream where only its closing events remain.
func (x *exchange) generated() {
	if len(x.parts) == 0 {
		x.interrupt()
	}
	if !x.ended {
		x.finish()
	}
}

// event sends an event whose name is its type.
func (x *exchange) event(name string, o object) {
	o["type"] = name
	x.send("event: %s\ndata: %s\n\n", name, x.distort(encode(o)))
}

func (x *exchange) data(o object) { x.send("data: %s\n\n", x.distort(encode(o))) }

func (x *exchange) send(format string, args ...any) {
	if x.departs(StrayEvents) {
		format = "data: still there\n\n" + format
	}
	if !x.ended {
		_, err := fmt.Fprintf(x.w, format, args...)
		x.ended = err != nil || !x.sleep(x.reply.Pace)
	}
}

// pieceSize is the most bytes in a delta, give or take a character.
const pieceSize = 16

// pieces yields a part's text in deltas, and interrupts the last part halfway.
func (x *exchange) pieces(part int) iter.Seq[string] {
	text := x.parts[part].Text
	middle := boundary(text, (len(text)+1)/2)
	return func(yield func(string) bool) {
		for half, rest := range []string{text[:middle], text[middle:]} {
			if half == 1 && part == len(x.parts)-1 {
				x.interrupt()
			}
			if half == 0 && x.parts[part].Kind == CallBlock && x.departs(EmptyOpening) && !yield("{}") {
				return
			}
			for rest != "" && !x.ended {
				n := boundary(rest, min(pieceSize, len(rest)))
				if n == 0 {
					n = len(rest) // not UTF-8
				}
				if !yield(rest[:n]) {
					return
				}
				rest = rest[n:]
			}
		}
	}
}

// boundary moves an offset back to the start of a character.
func boundary(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// interrupt does what the reply asks for in mid-stream.
func (x *exchange) interrupt() {
	if x.reply.Hold != nil && !await(x, x.reply.Hold) {
		x.ended = true
	}
	switch fault := x.reply.Fault; {
	case fault.Stall:
		await[struct{}](x, nil)
	case fault.Pings:
		x.pingForEver()
	case fault.InStream:
		x.wire.streamError(x.word(&problem{rule: overloaded, message: fault.Message}))
	case !fault.Cut:
		return
	}
	x.ended = true
}

// sleep waits, and reports whether the client is still there.
func (x *exchange) sleep(d time.Duration) bool {
	if d <= 0 {
		return x.r.Context().Err() == nil
	}
	return await(x, time.After(d))
}

// await delivers what the stream holds so far, then waits for a channel. It reports whether the client stayed.
func await[T any](x *exchange, ready <-chan T) bool {
	if x.finish != nil {
		_ = http.NewResponseController(x.w).Flush()
	}
	select {
	case <-ready:
		return true
	case <-x.r.Context().Done():
		return false
	}
}
