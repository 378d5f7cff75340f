// Package rpc is JSON-RPC 2.0 with one message a line, as the Agent Client Protocol uses it.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The error codes of JSON-RPC and of the protocol.
const (
	ParseError     = -32700
	InvalidRequest = -32600
	UnknownMethod  = -32601
	InvalidParams  = -32602
	Failed         = -32603
	Cancelled      = -32800
	SignInNeeded   = -32000
	NotFound       = -32002
)

// Error is the answer to a request that failed.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an error with a code.
func Errorf(code int, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// message is a request, a notification or an answer. T is the type of its parameters or its result.
type message[T any] struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  *T             `json:"params,omitzero"`
	Result  *T             `json:"result,omitzero"`
	Error   *Error         `json:"error,omitzero"`
}

type incoming = message[jsontext.Value]

// Either side takes a request back with this notification.
const cancelMethod = "$/cancel_request"

type cancellation struct {
	ID jsontext.Value `json:"requestId"`
}

// Conn is one side of a connection. Sending never waits, and messages leave in the order in which they were sent.
type Conn struct {
	out *outbox

	mu      sync.Mutex
	lastID  int
	awaited map[string]chan incoming // this side's requests, by id
	open    map[string]*Request      // the other side's
}

// New makes a connection that writes to out.
func New(out io.Writer) *Conn {
	return &Conn{out: newOutbox(out), awaited: map[string]chan incoming{}, open: map[string]*Request{}}
}

// Request is a request or a notification from the other side.
type Request struct {
	Method string
	// Context ends when the request is cancelled or answered, or the connection ends.
	Context context.Context
	Cancel  context.CancelFunc

	conn       *Conn
	id, params jsontext.Value
}

// Notification reports whether no answer is wanted.
func (r *Request) Notification() bool { return r.id == nil }

// Serve hands over each request in the order of arrival, until the input or ctx ends or the output breaks. handle must
// not wait, since nothing is read meanwhile.
func (c *Conn) Serve(ctx context.Context, in io.Reader, handle func(*Request)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	lines, ended := make(chan line), make(chan error, 1)
	go func() { ended <- readLines(ctx, in, lines) }()
	for {
		select {
		case next := <-lines:
			c.receive(ctx, next, handle)
		case err := <-ended:
			return err
		case <-c.out.stopped:
			return c.out.err
		case <-ctx.Done():
			return nil
		}
	}
}

// Close writes what is left.
func (c *Conn) Close() { c.out.close() }

func (c *Conn) receive(ctx context.Context, next line, handle func(*Request)) {
	m, problem := next.parse()
	switch {
	case m.Method == "" && c.deliver(m, problem):
	case problem != nil:
		id := m.ID
		if m.Method == "" || id == nil { // an answer's id is none of the other side's requests
			id = jsontext.Value("null")
		}
		send(c, message[struct{}]{ID: id, Error: problem})
	case m.Method == "": // the answer to a request that has been taken back
	case m.Method == cancelMethod:
		c.cancel(m)
	default:
		handle(c.begin(ctx, m))
	}
}

// deliver gives an answer to the request that waits for it, if one does. An unreadable answer fails that request.
func (c *Conn) deliver(m incoming, problem *Error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer, ok := c.awaited[string(m.ID)]
	if ok {
		delete(c.awaited, string(m.ID))
		if problem != nil {
			m.Error = problem
		}
		answer <- m
	}
	return ok
}

func (c *Conn) begin(ctx context.Context, m incoming) *Request {
	r := &Request{Method: m.Method, Context: ctx, Cancel: func() {}, conn: c, id: m.ID, params: jsontext.Value("{}")}
	if m.Params != nil {
		r.params = *m.Params
	}
	if !r.Notification() {
		r.Context, r.Cancel = context.WithCancel(ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.open[string(r.id)] = r
	}
	return r
}

func (c *Conn) cancel(m incoming) {
	var which cancellation
	if m.Params == nil || decode(*m.Params, &which) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.open[string(which.ID)]; r != nil {
		r.Cancel()
	}
}

// Params reads a request's parameters, once.
func Params[P any](r *Request) (params P, err error) {
	err = decode(r.params, &params)
	r.params = nil // they may be large, and a turn long
	return params, misfit(err, r.Method, "params")
}

// misfit names the place of a value of the wrong type. The library's own text names Go's types, and may quote a secret.
func misfit(err error, method, part string) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return Errorf(InvalidParams, "%s cannot use the value at %s%s", method, part, wrong.JSONPointer)
	}
	return err
}

// Reply answers a request.
func Reply[R any](r *Request, result R) { answer(r, message[R]{Result: &result}) }

// Fail answers a request with an error.
func (r *Request) Fail(err error) {
	failure := &Error{Failed, err.Error()}
	if coded, ok := errors.AsType[*Error](err); ok {
		failure.Code = coded.Code
	} else if errors.Is(err, context.Canceled) {
		failure.Code = Cancelled
	}
	answer(r, message[struct{}]{Error: failure})
}

func answer[R any](r *Request, m message[R]) {
	if r.Notification() {
		return
	}
	r.Cancel()
	r.conn.mu.Lock()
	delete(r.conn.open, string(r.id))
	r.conn.mu.Unlock()
	m.ID = r.id
	send(r.conn, m)
}

// Notify sends a notification.
func Notify[P any](c *Conn, method string, params P) {
	send(c, message[P]{Method: method, Params: &params})
}

// Call sends a request and waits for its answer. If ctx ends first, it takes the request back.
func Call[R, P any](ctx context.Context, c *Conn, method string, params P) (result R, err error) {
	answer := make(chan incoming, 1)
	c.mu.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.awaited[id] = answer
	c.mu.Unlock()
	send(c, message[P]{ID: jsontext.Value(id), Method: method, Params: &params})
	select {
	case m := <-answer:
		if m.Error != nil {
			return result, m.Error
		}
		if m.Result != nil {
			err = decode(*m.Result, &result)
		}
		return result, misfit(err, method, "result")
	case <-ctx.Done():
		c.mu.Lock()
		delete(c.awaited, id)
		c.mu.Unlock()
		Notify(c, cancelMethod, cancellation{jsontext.Value(id)})
		return result, ctx.Err()
	}
}

func send[T any](c *Conn, m message[T]) {
	m.Version = "2.0"
	data, err := json.Marshal(m, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		panic(err) // the types are fixed, and raw values have been checked
	}
	c.out.add(data)
}

// decode accepts half of a surrogate pair, which editors make by cutting text.
func decode[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}
