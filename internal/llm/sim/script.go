package sim

import (
	"sync/atomic"
	"time"
)

// Script is the model. It is asked once for each accepted request but keep-alives, concurrently if they overlap.
type Script func(p *Prompt) Reply

// Sequence gives the replies in order, then "Done." for ever.
func Sequence(replies ...Reply) Script {
	var asked atomic.Int64
	return func(*Prompt) Reply {
		if n := int(asked.Add(1)); n <= len(replies) {
			return replies[n-1]
		}
		return Reply{Text: "Done."}
	}
}

// Reply is what the model says and how it arrives. Mid-stream means halfway through its last part: the last
// call's arguments, else the text, else the thinking.
type Reply struct {
	Thinking, Text string
	Calls          []Call

	CutAtLimit bool   // the output limit ends the reply in mid-stream
	Refusal    bool   // the reply ends as declined
	StopReason string // replaces the wire's own word for how the reply ended
	Fault      Fault

	Pace time.Duration   // real time between events
	Hold <-chan struct{} // pauses in mid-stream until it is closed or the client leaves
}

// Call is a tool call.
type Call struct {
	Tool string
	Args string // a JSON object; empty is {}
	ID   string // empty lets the server make a unique one
}

// Fault is a failure in place of a whole reply. Set one of Status, Quota, Reset, Cut, Stall, Pings and InStream.
type Fault struct {
	Status  int           // an HTTP error with the provider's body; 404 is an unknown model
	Wait    time.Duration // with Status, how long the provider asks the client to wait
	Message string        // replaces the provider's wording, or as a JSON object its whole body
	Quota   bool          // credit is spent, and waiting will not help
	Reset   bool          // the connection drops before any response

	Cut      bool // the stream ends in mid-stream, without its final event
	Stall    bool // it falls silent in mid-stream until the client leaves
	Pings    bool // it sends nothing but pings from mid-stream until the client leaves
	InStream bool // it carries an overload error in mid-stream
}

// breakage names the way the stream breaks after it has begun, if it does.
func (f Fault) breakage() string {
	switch {
	case f.Cut:
		return "stream cut"
	case f.Stall:
		return "stream stalled"
	case f.Pings:
		return "only pings"
	case f.InStream:
		return "error in the stream"
	}
	return ""
}
