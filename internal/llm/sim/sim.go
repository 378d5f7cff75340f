// Package sim is a strict simulator of model providers, for tests, benchmarks and the demo. It refuses what a
// provider refuses, bills by its cache rules, and answers from a script.
//
// The end of a request's path chooses the wire: /messages, /chat/completions, /responses or
// :streamGenerateContent. Its first segment may choose the chat dialect: /deepseek (the default), /litellm, or the name of
// another built-in provider. /bedrock, /azure and Vertex AI's own paths add a cloud's rules to any wire.
// Every wire is parsed into one Prompt, so that rules are written once.
// Where a provider leaves a rule undocumented, the simulator takes the reading that caches less.
package sim

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Options set a server up. The zero value is ready to use.
type Options struct {
	Script Script           // the model; nil answers "Done."
	Now    func() time.Time // the clock of lifetimes and the ledger; nil is the real one
	Key    string           // the only key accepted; empty accepts any, or none
	Window int              // in tokens; 0 is the provider's own, and 32,768 on local servers
	Models []string         // what listings offer; nil is "sim". Requests may name any model
	Counts Counts

	Departures []Departure
	Refusals   []Refusal

	Latency      time.Duration // real time until a response begins and its entries can be read
	StoreDelay   time.Duration // further time, by Now, until new entries can be read
	TTL, LongTTL time.Duration // replace the provider's lifetimes
	UnitInterval int           // DeepSeek also stores a unit every so many tokens; 0 is never

	NoReadThrough bool // a read renews its own entry, but not the shorter ones beneath it
	NoBodies      bool // the ledger drops Body and Prompt, for long runs
}

// Counts is what responses say about the cache.
type Counts int

// The ways to report usage.
const (
	TrueCounts    Counts = iota
	ZeroCached           // nothing is cached, and responses say so
	NoCacheCounts        // the cache works, but responses give totals alone
	NoUsage              // the cache works, but responses count nothing
)

// Server is an http.Handler that plays every provider. It is safe for concurrent use.
type Server struct {
	memo memo

	mu       sync.Mutex
	opts     Options
	queue    []Reply
	requests int
	ledger   []Entry
	cache    cache
	seen     map[uint64]bool // every prefix of every request
	recent   []answered      // what diagnostics can compare with
}

// New returns a server with an empty cache.
func New(opts Options) *Server {
	return &Server{opts: opts, cache: newCache(), seen: map[uint64]bool{}}
}

// Listen serves on a free loopback port until stop, which also ends open streams.
func (s *Server) Listen() (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, fmt.Errorf("start the simulator: %w", err)
	}
	server := &http.Server{Handler: s}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}

// Queue adds replies, which are given in order before the script is asked again.
func (s *Server) Queue(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue = append(s.queue, replies...)
}

// Set changes the options for later requests.
func (s *Server) Set(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.opts)
}

// Evict empties the cache.
func (s *Server) Evict() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cache = newCache()
}

// Ledger lists the requests so far. Each enters just before its response begins.
func (s *Server) Ledger() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.ledger)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := s.newExchange(w, r)
	path := r.URL.Path
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	x.cloud = cloudOf(path, first)
	switch {
	case r.Method != http.MethodPost:
	case strings.HasSuffix(path, "/messages") && x.cloud != "vertex", strings.HasSuffix(strings.ToLower(path), "rawpredict"):
		x.wire = &anthropic{exchange: x}
	case strings.HasSuffix(path, "/chat/completions"):
		x.wire = newChat(x, first)
	case strings.HasSuffix(path, "/responses"):
		x.wire = &responses{exchange: x}
	case strings.HasSuffix(path, ":streamGenerateContent"), strings.HasSuffix(path, ":generateContent"):
		x.wire = &gemini{exchange: x}
	}
	if x.wire == nil {
		x.listModels(first)
		return
	}
	x.serve()
}

// reply asks the queue, then the script, which runs unlocked so that it may block or use the server.
func (s *Server) reply(script Script, p *Prompt) Reply {
	s.mu.Lock()
	if len(s.queue) > 0 {
		script = Sequence(s.queue[0])
		s.queue = s.queue[1:]
	}
	s.mu.Unlock()
	if script == nil {
		script = Sequence()
	}
	return script(p)
}
