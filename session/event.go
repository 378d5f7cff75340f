package session

import (
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/store"
)

// Event is something that happened. Events come from several goroutines. Run is the node that opened the sub-agent's
// branch or side question that an event belongs to, or 0 for the conversation itself.
type Event interface{ event() }

// Streamed is progress of the request in flight.
type Streamed struct {
	Run      store.ID
	Progress llm.Progress
}

// Stored is a node that has become durable.
type Stored struct {
	Run  store.ID
	Node *store.Node
	Body *store.Body
	Call llm.Call // that a result answers
}

// Started is a call that has begun.
type Started struct {
	Run  store.ID
	Call llm.Call
}

// Printed is the end of what a running command has printed.
type Printed struct {
	Run    store.ID
	CallID string
	Tail   string
}

// Billed is a new line of the ledger.
type Billed struct {
	Run     store.ID
	Request *store.Request
}

// Compacting announces a summary request, with the sum behind it.
type Compacting struct {
	Run store.ID
	Sum cache.Compaction
}

// Ended is the end of a run.
type Ended struct {
	Run store.ID
	Err error
}

// Warned is a problem that the work goes on without solving.
type Warned string

func (Streamed) event()   {}
func (Stored) event()     {}
func (Started) event()    {}
func (Printed) event()    {}
func (Billed) event()     {}
func (Compacting) event() {}
func (Ended) event()      {}
func (Warned) event()     {}
