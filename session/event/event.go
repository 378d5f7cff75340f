// Package event is what a session tells its listener.
package event

import (
	"time"

	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/input"
	"stet/session/jump"
	"stet/session/question"
	"stet/store"
)

// Event is something that happened. Events come from several goroutines, and those of one run come in order.
type Event struct {
	Session string   // empty only for a warning from a session that then failed to open
	Run     store.ID // the node that opened the sub-agent's branch or side question, or 0 for the conversation itself
	Time    time.Time
	Detail  Detail
}

// Detail is one of the types below.
type Detail interface{ detail() }

// Entered says that the session is the current one from now on: at the start, and after a new, resumed or forked one.
type Entered struct{ Tree *store.Tree }

// Closed is the last event: all work has been stored.
type Closed struct{}

// ModeChanged gives the mode that holds from the next call on.
type ModeChanged struct{ Mode config.Mode }

// TurnStarted opens the events of a turn.
type TurnStarted struct{ Prompt input.Prompt }

// TurnEnded closes them, however the turn ended.
type TurnEnded struct {
	Total cache.Total
	Err   error
}

// RunStarted opens the events of a sub-agent or a side question.
type RunStarted struct {
	Title  string
	Number int    // among the sub-agents of its reply, from 1; 0 for a side question
	CallID string // of the call that started a sub-agent
}

// RunEnded closes them.
type RunEnded struct{ Err error }

// AttemptEnded says that the process of one of a try's attempts has ended. What it stored is all below one node.
type AttemptEnded struct{ First store.ID }

// RequestStarted is a request that is about to be sent.
type RequestStarted struct {
	Kind  store.RequestKind
	Model string
}

// Streamed is progress of the request in flight.
type Streamed struct{ Progress llm.Progress }

// Billed is a new line of the ledger.
type Billed struct{ Request *store.Request }

// Stored is a node that has become durable.
type Stored struct {
	Node *store.Node
	Body *store.Body
	Call llm.Call // that a result answers
}

// CallStarted is a call that has begun. Its result comes as Stored.
type CallStarted struct{ Call llm.Call }

// CallEnded is a call that has ended. Its result is Stored once those of the calls before it are.
type CallEnded struct {
	CallID string
	Failed bool
}

// Printed is the end of what a running command has printed.
type Printed struct {
	CallID string // or the ID of a ShellStarted; empty for a command in a skill's text
	Tail   string
}

// ShellStarted is the person's own command, which may run beside a turn and outlast it.
type ShellStarted struct{ ID, Command string }

// ShellEnded closes it. The node is a copy without an id: the command is Stored once the model can be told of it.
type ShellEnded struct {
	ID   string
	Node *store.Node
	Body *store.Body
	Seen bool // it had the terminal, so the person has seen its output
}

// Asked is a question that has been put to the person.
type Asked struct{ Question question.Question }

// Answered closes it. A question that was dismissed or withdrawn has the zero answer.
type Answered struct {
	Question question.Question
	Answer   question.Answer
}

// Compacting announces a summary request, with the sum behind it.
type Compacting struct{ Sum cache.Compaction }

// Jumped is a move of the head, the files or both.
type Jumped struct{ Outcome jump.Outcome }

// SteeringRefused gives back a steering message that could not be sent, and those behind it. The turn goes on.
type SteeringRefused struct {
	Prompts []input.Prompt
	Err     error
}

// Warned is a problem that the work goes on without solving.
type Warned string

// Noted is something that the person may like to know, and no problem.
type Noted string

func (Noted) detail()           {}
func (Closed) detail()          {}
func (AttemptEnded) detail()    {}
func (Entered) detail()         {}
func (ModeChanged) detail()     {}
func (TurnStarted) detail()     {}
func (TurnEnded) detail()       {}
func (RunStarted) detail()      {}
func (RunEnded) detail()        {}
func (RequestStarted) detail()  {}
func (Streamed) detail()        {}
func (Billed) detail()          {}
func (Stored) detail()          {}
func (CallStarted) detail()     {}
func (CallEnded) detail()       {}
func (Printed) detail()         {}
func (ShellStarted) detail()    {}
func (ShellEnded) detail()      {}
func (Asked) detail()           {}
func (Answered) detail()        {}
func (Compacting) detail()      {}
func (Jumped) detail()          {}
func (SteeringRefused) detail() {}
func (Warned) detail()          {}
