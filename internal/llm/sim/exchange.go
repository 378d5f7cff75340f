package sim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"
)

// wire is one provider's side of an exchange.
type wire interface {
	// parse checks the body and fills in the exchange's prompt and terms.
	parse() *problem
	wording() map[rule]problem
	errorBody(p *problem) object
	// streamReply sends the reply as events, and wholeReply gives it as one body.
	streamReply()
	wholeReply() object
	streamError(p *problem)
}

// terms are what a request asks for, and what its provider and model allow.
type terms struct {
	history   string // the name of the field with the messages
	window    int
	limit     int // of output, or 0
	reserve   int // output that must fit the window beside the prompt
	policy    policy
	ping      bool
	streams   bool
	thinks    bool
	diagnosed bool // later requests may compare themselves with this one
}

// exchange is one request and its response.
type exchange struct {
	terms
	server *Server
	opts   Options
	wire   wire
	w      http.ResponseWriter
	r      *http.Request
	cloud  string // bedrock, vertex, azure or empty
	body   []byte
	start  time.Time
	number int

	prompt *Prompt
	note   string
	id     string
	reply  Reply
	parts  []Block // the reply as far as it is sent
	usage  Usage
	finish func() // set once a stream has begun
	ended  bool   // nothing more can be sent
}

const maxBody = 128 << 20

func (s *Server) newExchange(w http.ResponseWriter, r *http.Request) *exchange {
	s.mu.Lock()
	s.requests++
	x := &exchange{server: s, opts: s.opts, number: s.requests, w: w, r: r, prompt: &Prompt{Settings: map[string]string{}}}
	s.mu.Unlock()
	if x.opts.Now == nil {
		x.opts.Now = time.Now
	}
	x.start = x.opts.Now()
	return x
}

// open starts the prompt, once the wire knows the model.
func (x *exchange) open(model string, window int) *problem {
	x.prompt.Model, x.window = model, cmp.Or(x.opts.Window, window)
	x.prompt.set(toolLayer, "model", model)
	if model == "" {
		return missing("model")
	}
	return nil
}

func (x *exchange) serve() {
	x.w.Header().Set("Request-Id", fmt.Sprint("req_", x.number))
	if p := x.admit(); p != nil {
		x.fail(Rejected, p)
		return
	}
	kind := Ping
	x.reply.CutAtLimit = true
	if !x.ping {
		kind, x.reply = Step, x.server.reply(x.opts.Script, x.prompt)
	}
	fault := x.reply.Fault
	if p := fault.problem(); p != nil {
		x.fail(Faulted, p)
		return
	}
	if fault.Reset || !x.streams && fault.breakage() != "" {
		x.note = "connection reset"
		x.record(Faulted)
		panic(http.ErrAbortHandler)
	}
	l := x.lookUp()
	x.compose()
	if !x.sleep(x.opts.Latency) {
		x.usage, x.note = Usage{}, "the client left before the response began"
		x.record(Faulted)
		return
	}
	if fault.breakage() != "" {
		kind, x.note, x.usage.Output = Faulted, fault.breakage(), 1
	}
	if !l.late {
		x.store(l)
	}
	x.record(kind)
	x.respond(func() {
		if l.output && !x.reply.CutAtLimit {
			l.blockEnds = x.prompt.blockEnds(x.parts)
			l.keepUpTo(len(l.blockEnds), l.pathTTL)
		}
		if l.late || l.output {
			x.store(l)
		}
	})
}

// admit reads the request and applies every rule.
func (x *exchange) admit() *problem {
	body := bytes.NewBuffer(make([]byte, 0, min(max(x.r.ContentLength, 0), maxBody)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(x.w, x.r.Body, maxBody))
	x.body = body.Bytes()
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &problem{status: http.StatusRequestEntityTooLarge, message: "Request exceeds the maximum allowed number of bytes."}
	} else if err != nil {
		panic(http.ErrAbortHandler) // the client left in mid-upload, so there is no request to judge
	}
	// The body is parsed first, so that the ledger shows what came with a bad key.
	p := x.wire.parse()
	p = cmp.Or(x.refusal(), p)
	switch {
	case x.opts.Key != "" && x.key() != x.opts.Key:
		return broken(badKey, "")
	case p != nil:
		return p
	case x.prompt.last(func(b *Block) bool { return b.message >= 0 && !b.Dropped }) < 0:
		return invalid("at least one message is required").at(x.history)
	case x.prompt.Tokens()+x.reserve > x.window:
		return broken(overflow, "")
	}
	return nil
}

func (x *exchange) key() string {
	if x.cloud != "" {
		return x.cloudKey()
	}
	header := x.r.Header
	bearer, _ := strings.CutPrefix(header.Get("Authorization"), "Bearer ")
	switch x.prompt.Wire {
	case "anthropic":
		return cmp.Or(header.Get("X-Api-Key"), bearer)
	case "gemini":
		return header.Get("X-Goog-Api-Key")
	case "ollama":
		return x.opts.Key // it checks none
	}
	return bearer
}

func (x *exchange) lookUp() *lookup {
	l := &lookup{opts: &x.opts, now: x.start, blockEnds: x.prompt.blockEnds(nil)}
	last := l.blockEnds[len(l.blockEnds)-1]
	l.total = last.end
	// The prompt's hash keeps ids apart from those that another server gave the same session.
	x.id = fmt.Sprintf("%08x%04d", uint32(last.key), x.number)
	x.server.mu.Lock()
	defer x.server.mu.Unlock()
	l.cache = x.server.cache
	if x.opts.Counts != ZeroCached {
		x.policy(l)
	}
	x.usage = l.Usage
	x.usage.Miss = l.total - l.Read - l.Write
	return l
}

func (x *exchange) store(l *lookup) {
	var ready time.Time
	if x.opts.StoreDelay > 0 {
		ready = x.opts.Now().Add(x.opts.StoreDelay)
	}
	x.server.mu.Lock()
	defer x.server.mu.Unlock()
	l.store(ready)
}

// compose turns the reply into blocks, cuts it where output runs out, and counts it.
func (x *exchange) compose() {
	if x.reply.Thinking != "" && x.thinks {
		x.parts = append(x.parts, Block{Role: Assistant, Kind: ThinkingBlock, Text: x.reply.Thinking})
	}
	if x.reply.Text != "" {
		x.parts = append(x.parts, Block{Role: Assistant, Kind: TextBlock, Text: x.reply.Text})
	}
	for i, call := range x.reply.Calls {
		id := cmp.Or(call.ID, fmt.Sprintf("call_%s_%d", x.id, i))
		if x.prompt.Wire == "mistral" {
			id = fmt.Sprintf("%016x", hash(id))[:mistralID]
		}
		x.parts = append(x.parts, Block{Role: Assistant, Kind: CallBlock, Tool: call.Tool, ID: id, Text: cmp.Or(call.Args, "{}")})
	}
	if n := len(x.parts) - 1; x.reply.CutAtLimit && n >= 0 {
		x.parts[n].Text = x.parts[n].Text[:boundary(x.parts[n].Text, len(x.parts[n].Text)/2)]
	}
	x.measure(x.parts)
	room := min(cmp.Or(x.limit, math.MaxInt), x.window-x.usage.input())
	for i := range x.parts {
		b := &x.parts[i]
		if over := x.usage.Output + b.Tokens - room; over > 0 {
			b.Text = b.Text[:boundary(b.Text, len(b.Text)*(b.Tokens-over)/b.Tokens)]
			b.Tokens -= over
			x.parts, x.reply.CutAtLimit, x.usage.Output = x.parts[:i+1], true, room
			return
		}
		x.usage.Output += b.Tokens
	}
}

func (x *exchange) thinkingTokens() int {
	if len(x.parts) > 0 && x.parts[0].Kind == ThinkingBlock {
		return x.parts[0].Tokens
	}
	return 0
}

// stopReason picks the wire's word for how the reply ended.
func (x *exchange) stopReason(done, calls, cut, refused string) string {
	switch {
	case x.reply.StopReason != "":
		return x.reply.StopReason
	case x.reply.Refusal:
		return refused
	case x.reply.CutAtLimit:
		return cut
	case len(x.reply.Calls) > 0:
		return calls
	}
	return done
}

// isCut reports whether output ran out inside a part.
func (x *exchange) isCut(part int) bool { return x.reply.CutAtLimit && part == len(x.parts)-1 }

func (x *exchange) fail(kind Kind, p *problem) {
	x.word(p)
	x.note = fmt.Sprint(p.status, " ", p.message)
	x.record(kind)
	if p.wait > 0 && x.prompt.Wire != "gemini" {
		x.w.Header().Set("Retry-After", fmt.Sprint(math.Ceil(p.wait.Seconds())))
		if p.wait%time.Second != 0 {
			x.w.Header().Set("Retry-After-Ms", fmt.Sprint(p.wait.Milliseconds()))
		}
	}
	var body object
	if decode(raw(p.message), &body) != nil {
		body = x.wire.errorBody(p)
	}
	x.sendJSON(p.status, body)
}

func (x *exchange) record(kind Kind) {
	e := Entry{
		Kind: kind, Note: x.note, Usage: x.usage, Cost: x.usage.cost(x.prompt.Model, x.start),
		Time: x.start, Path: x.r.URL.Path, Header: x.r.Header,
	}
	if !x.opts.NoBodies {
		e.Body, e.Prompt = x.body, x.prompt
	}
	s := x.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.input() > 0 {
		e.Fresh = s.fresh(x.prompt)
		if x.diagnosed {
			s.recent = append(slices.Clone(lastOf(s.recent, remembered-1)), answered{x.id, x.prompt})
		}
	}
	s.ledger = append(s.ledger, e)
}
