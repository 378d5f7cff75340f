package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmaxmax/go-sse"

	"stet/internal/llm"
)

const (
	maxEvent    = 16 << 20
	maxResponse = 256 << 20
	tailSize    = 4 << 10
	// A server that keeps a finished stream open loses its connection rather than delay the step.
	drainTime = 100 * time.Millisecond
)

// response reads a body below the event parser, where pings and comments count as signs of life.
type response struct {
	*http.Response
	timer *time.Timer
	idle  time.Duration
	size  int
	tail  []byte // the last bytes read
}

func (r *response) Read(p []byte) (int, error) {
	r.timer.Reset(r.idle)
	n, err := r.Body.Read(p)
	r.timer.Stop() // a slow watcher is not a stall
	if len(r.tail) > 2*tailSize {
		r.tail = append(r.tail[:0], r.tail[len(r.tail)-tailSize:]...)
	}
	r.tail = append(r.tail, p[max(n-tailSize, 0):n]...)
	r.size += n
	if r.size > maxResponse {
		return n, tooLarge("the response", maxResponse)
	}
	return n, err
}

func tooLarge(what string, limit int) error {
	return misaddressed(fmt.Sprintf("%s is over the limit of %d MB", what, limit>>20))
}

func (r *response) whole() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxEvent+1))
	if len(data) > maxEvent {
		return nil, tooLarge("the response", maxEvent)
	}
	return data, err
}

// events feeds the parser until the answer is complete.
func (r *response) events(parser Parser, answer *Answer, whole bool) error {
	kind := r.Header.Get("Content-Type")
	if strings.HasPrefix(kind, "text/html") {
		return misaddressed("the answer is a web page, not a model's reply")
	}
	if whole || strings.HasPrefix(kind, "application/json") {
		data, err := r.whole()
		if err == nil {
			err = dispatch(parser, "", data)
		}
		switch {
		case err != nil && !errors.Is(err, ErrDone):
			return err
		case !whole:
			return misaddressed("the answer is not an event stream")
		}
		return nil
	}
	err := r.stream(parser)
	switch _, failed := errors.AsType[*failure](err); {
	case failed:
		return err
	case answer.Stop != "":
		// Reading to the end frees the connection for the next request.
		r.timer.Reset(drainTime)
		_, _ = io.Copy(io.Discard, r.Body)
		return nil
	}
	// Gemini may end a stream with an error that is not framed as an event.
	if at := bytes.LastIndex(r.tail, []byte("\n{")); at >= 0 && bytes.Contains(r.tail[at:], []byte(`"error"`)) {
		return classify(0, nil, r.tail[at:])
	}
	if err == nil || errors.Is(err, ErrDone) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Transient("the stream ended before the reply did")
	}
	return err
}

func (r *response) stream(parser Parser) error {
	var data []byte
	for event, err := range sse.Read(r, &sse.ReadConfig{MaxEventSize: maxEvent}) {
		switch {
		case errors.Is(err, bufio.ErrTooLong):
			return tooLarge("an event", maxEvent)
		case err != nil:
			return err
		case event.Data == "[DONE]":
			return ErrDone
		case event.Data == "" || event.Type == "ping":
			continue
		}
		data = append(data[:0], event.Data...)
		if err := dispatch(parser, event.Type, data); err != nil {
			return err
		}
	}
	return nil
}

func dispatch(parser Parser, name string, data []byte) error {
	var event struct {
		Type  string         `json:"type"`
		Error jsontext.Value `json:"error"`
	}
	err := Decode(data, &event)
	if name == "error" || event.Type == "error" || Filled(event.Error) {
		return StreamError(data)
	}
	if err != nil {
		return err
	}
	return parser.Event(cmp.Or(event.Type, name), data)
}

// StreamError is the failure that a server describes after it has answered 200.
func StreamError(data []byte) error { return classify(0, nil, data) }

func misaddressed(reason string) *failure {
	return &failure{fault: llm.FaultRequest, reason: reason, advice: "Check the provider's base URL and wire."}
}
