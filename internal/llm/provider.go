package llm

import (
	"context"
	"time"
)

// Provider speaks one wire to one model. It is safe for concurrent use.
type Provider interface {
	// Adapt fits settings that are about to be frozen to the server, by all that is known of it now.
	Adapt(s Settings) Settings
	// Encode gives a message's wire bytes. It is a pure function of the message, the settings and the model, since a
	// resumed session must produce the same bytes again.
	Encode(m Message, s Settings) Encoded
	// Stream sends the request, retries what is retryable and reports progress to watch. With an error, the
	// response holds the text and usage that the last attempt had delivered.
	Stream(ctx context.Context, req Request, watch func(Progress)) (Response, error)
	// Renew refreshes the request's cache entry by the wire's cheapest means, in one attempt.
	Renew(ctx context.Context, req Request) (Usage, error)
}

// Prefix is what a session freezes: everything in a cache key but the history.
type Prefix struct {
	Tools    []Tool   `json:"tools"`
	System   string   `json:"system"`
	Project  string   `json:"project,omitempty"`
	Settings Settings `json:"settings"`
}

// Tool is a tool's definition.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      string `json:"schema"` // JSON with every key sorted
}

// Settings are the request settings that enter a cache key.
type Settings struct {
	Model         string   `json:"model"` // PROVIDER/MODEL
	Wire          Wire     `json:"wire"`
	Effort        string   `json:"effort,omitempty"` // empty leaves it to the provider
	Thinking      Thinking `json:"thinking,omitempty"`
	AppendsEffort bool     `json:"appends_effort,omitzero"` // decides a beta header, so it is fixed at the start
	LongCache     bool     `json:"long_cache,omitzero"`
	CacheKey      string   `json:"cache_key,omitempty"` // partitions the cache; shared by a user's sessions
	// Markers says where a gateway is sent cache markers. Empty leaves them to the model's rules, unless those are inferred.
	Markers     MarkerPlace `json:"markers,omitempty"`
	Workarounds Workarounds `json:"workarounds,omitempty"`
}

// MarkerPlace is where cache markers go on a wire that was not made for them.
type MarkerPlace string

// The places.
const (
	MarkParts    MarkerPlace = "parts"
	MarkMessages MarkerPlace = "messages"
	MarkRequest  MarkerPlace = "request" // one marker, which the server puts at the end
)

// Encoded is one message as it goes on the wire. A message with nothing to send has no Data.
type Encoded struct {
	Data   []byte
	MarkAt int // where in Data a cache marker can be spliced in, or 0
	Input  bool
	Effort string // the level that it changes to
	Result bool   // some wires gather a run of results into one message
}

// Request is one call to the model.
type Request struct {
	Prefix  *Prefix
	History []Encoded
	// Anchor counts the messages of History up to the newest point that an answered request wrote, or is 0.
	Anchor     int
	Tokens     int    // an estimate of the prompt's size, for wires that must fit the output beside it
	Window     int    // replaces the model's, once an overflow has shown it to be another
	Affinity   string // one routing value for a session, its branches and its sub-agents
	PreviousID string // the Response.ID to compare with, for providers that diagnose misses
}

// Response is a finished request.
type Response struct {
	Reply     Reply
	Usage     Usage
	ID        string
	Started   time.Time     // of the last attempt; cache lifetimes run from here
	FirstByte time.Duration // from Started to the first content
	Diagnosis string        // the provider's own reason for a miss
	Unmarked  bool          // the model caches only at markers, and the request had none
}

// Progress is a TextDelta, ThinkingDelta, CallDelta, Retry or Adapted.
type Progress interface{ progress() }

// TextDelta is more of the answer.
type TextDelta string

// ThinkingDelta is more of the thinking. An empty one says that hidden thinking has begun.
type ThinkingDelta string

// CallDelta says that a call is being written, and how long its arguments are so far.
type CallDelta struct {
	Tool  string
	Bytes int
}

// Retry voids all progress so far: the request is sent again after Wait.
type Retry struct {
	Attempt, Of int
	Wait        time.Duration
	Reason      string
	Usage       Usage // what the failed attempt reported
}

// Adapted is a line for the person: the server did not take something, and requests go differently from now on.
type Adapted string

func (Adapted) progress()       {}
func (TextDelta) progress()     {}
func (ThinkingDelta) progress() {}
func (CallDelta) progress()     {}
func (Retry) progress()         {}
