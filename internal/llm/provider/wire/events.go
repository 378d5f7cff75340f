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
	// Servers hold back a long argument, and hidden thinking, until it is complete. Pings then count for longer.
	heldBackFactor = 4
)

// response reads a body below the event parser, where it can see pings and comments.
type response struct {
	*http.Response
	timer  *time.Timer
	idle   time.Duration
	size   int
	ended  bool
	answer *Answer // nil unless the body is a reply
	tail   []byte  // the last bytes read
}

func (r *response) Read(p []byte) (int, error) {
	if err := r.checkProgress(); err != nil {
		return 0, err
	}
	r.timer.Reset(r.idle)
	n, err := r.Body.Read(p)
	r.timer.Stop() // a slow watcher is not a stall
	r.ended = err != nil
	if r.answer != nil && r.answer.pingsSince.IsZero() {
		r.answer.pingsSince = time.Now() // until the parser finds content in it
	}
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

// checkProgress fails once a server has gone on sending for too long without sending any of the reply.
func (r *response) checkProgress() error {
	a := r.answer
	if a == nil || a.pingsSince.IsZero() {
		return nil
	}
	limit, effort := a.pingLimit, a.Request.Prefix.Settings.Effort
	if a.working || effort == "xhigh" || effort == "max" {
		limit *= heldBackFactor
	}
	if time.Since(a.pingsSince) <= limit {
		return nil
	}
	failed := stalled(fmt.Sprintf("only pings arrived for %v", limit))
	if !a.working {
		failed.tries = 1 // the connection is sound and the model is not at work, so a second wait would be as long
	}
	return failed
}

func (r *response) endedInLine() bool { return r.ended && !bytes.HasSuffix(r.tail, []byte("\n")) }

func tooLarge(what string, limit int) error {
	return misaddressed(fmt.Sprintf("%s is over the limit of %d MB", what, limit>>20))
}

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxEvent+1))
	if len(data) > maxEvent {
		return nil, tooLarge("the response", maxEvent)
	}
	return data, err
}

// events feeds the parser until the answer is complete. The body's first byte tells its form, since gateways mislabel
// streams and answer whole although a stream was asked for.
func (r *response) events(parser Parser, answer *Answer) error {
	if strings.HasPrefix(r.Header.Get("Content-Type"), "text/html") {
		return misaddressed("the answer is a web page, not a model's reply")
	}
	r.answer = answer
	body := bufio.NewReader(r)
	first, err := firstByte(body)
	whole := first == '{' || first == '['
	switch {
	case err != nil:
	case whole:
		err = readWhole(body, parser)
	case first == 0: // the start of a frame's length
		err = readFrames(body, parser)
	default:
		err = r.stream(body, parser)
	}
	f, failed := errors.AsType[*failure](err)
	switch {
	case failed && (answer.Stop == "" || f.fault != llm.FaultUnavailable): // trouble after the reply's end does not undo it
		return err
	case answer.Stop != "", whole && answer.Renewing && answer.Usage.Detail != llm.NoCounts:
	case errors.Is(err, ErrDone) && answer.firstByte > 0, whole && err == nil && answer.firstByte > 0:
		answer.Stop, answer.unconfirmed = llm.StopDone, true
	case whole && err == nil:
		return misaddressed("the answer is not an event stream, nor a model's reply")
	default:
		return r.cutShort(err)
	}
	// Reading to the end frees the connection for the next request.
	r.timer.Reset(drainTime)
	_, _ = io.Copy(io.Discard, r.Body)
	return nil
}

// cutShort explains a stream that ended, with err, before the reply did.
func (r *response) cutShort(err error) error {
	// Gemini may end a stream with an error that is not framed as an event.
	if at := bytes.LastIndex(r.tail, []byte("\n{")); at >= 0 && bytes.Contains(r.tail[at:], []byte(`"error"`)) {
		return StreamError(r.tail[at:])
	}
	switch {
	case errors.Is(err, ErrDone):
		return Unusable("the stream ended with nothing in it")
	case err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return Transient("the stream ended before the reply did")
	}
	return err
}

// firstByte skips the blank lines with which servers keep a connection open.
func firstByte(body *bufio.Reader) (byte, error) {
	for {
		char, _, err := body.ReadRune()
		if err != nil {
			return 0, err
		}
		if char == 0 || !Blank(string(char)) {
			_ = body.UnreadRune() // it has just been read
			start, err := body.Peek(1)
			return start[0], err
		}
	}
}

func readWhole(body io.Reader, parser Parser) error {
	data, err := readLimited(body)
	if err != nil {
		return err
	}
	return dispatch(parser, "", data)
}

func (r *response) stream(body io.Reader, parser Parser) error {
	var data []byte
	// Some servers leave out the blank line that ends the last event.
	for event, err := range sse.Read(io.MultiReader(body, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: maxEvent}) {
		switch {
		case errors.Is(err, bufio.ErrTooLong):
			return tooLarge("an event", maxEvent)
		case err != nil:
			return err
		case event.Type == "ping":
			continue
		}
		text, done := strings.CutSuffix(strings.TrimSpace(event.Data), "[DONE]")
		if strings.HasPrefix(text, "{") || event.Type == "error" {
			data = append(data[:0], text...)
			err := dispatch(parser, event.Type, data)
			if err != nil && r.endedInLine() && event.Type != "error" && !jsontext.Value(data).IsValid(lenient()) {
				return io.ErrUnexpectedEOF // the connection closed inside this event
			}
			if err != nil {
				return err
			}
		}
		if done {
			return ErrDone
		}
	}
	return nil
}

// dispatch hands over one event, or several that a server has run together or put in a list.
func dispatch(parser Parser, name string, data []byte) error {
	var event struct {
		Type   string         `json:"type"`
		Object string         `json:"object"`
		Error  jsontext.Value `json:"error"`
	}
	err := Decode(data, &event)
	if name == "error" || event.Type == "error" || event.Object == "error" || Filled(event.Error) && string(event.Error) != "false" {
		return StreamError(data)
	}
	if err == nil {
		return parser.Event(cmp.Or(event.Type, name), data)
	}
	events, ok := values(data)
	if !ok || len(events) == 1 && Decode(data, &events) != nil {
		return err
	}
	for _, event := range events {
		if err := dispatch(parser, "", event); err != nil {
			return err
		}
	}
	return nil
}

// StreamError is the failure that a server describes after it has answered 200.
func StreamError(data []byte) error { return classify(0, nil, data) }

func misaddressed(reason string) *failure {
	return &failure{fault: llm.FaultRequest, reason: reason, advice: "Check the provider's base URL and wire."}
}
