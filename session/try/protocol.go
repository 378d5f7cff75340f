package try

import (
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config"
	"stet/session/input"
	"stet/session/question"
	"stet/session/try/filecopy"
	"stet/store"
)

// An attempt's process reads an Order and then instructions from its standard input, and stops when that ends. It
// writes updates to its standard output. All are JSON.

// Order is all that an attempt's process needs to start.
type Order struct {
	Store        store.Project
	Session      string
	From         store.ID
	Root         string
	Origin       string // whose settings apply
	ExtraDirs    []string
	Moved        []filecopy.Move // where the copies are, if not at the folders' own paths
	Scratch      string
	Model        string
	Mode         config.Mode
	MaxSteps     int
	CanAsk       bool
	Allow, Deny  []string
	Servers      map[string]config.MCPServer // all of the session's, since some may be in no file
	Instructions string

	Label, Briefing, Check string
	Prompt                 input.Prompt
}

// instruction is a steering message, or the reply to an update with an ID.
type instruction struct {
	Steer *input.Prompt `json:",omitzero"`

	ID      int
	Answer  question.Answer
	Refusal string // why the next request may not be sent
	Mode    config.Mode
	Rules   []string // that allow
}

// update is one thing that has happened in an attempt.
type update struct {
	ID        int                `json:",omitzero"`
	Question  *question.Question `json:",omitzero"`
	Withdrawn bool               `json:",omitzero"`
	MayStep   bool               `json:",omitzero"` // it waits for leave to send a request
	NewRules  []string           `json:",omitzero"`

	Step      string         `json:",omitzero"`
	Responded bool           `json:",omitzero"` // the provider has read its prompt, and so cached it
	Stored    store.ID       `json:",omitzero"`
	Billed    *store.Request `json:",omitzero"`
	Warning   string         `json:",omitzero"`
	Checking  bool           `json:",omitzero"`
	Outcome   *Outcome       `json:",omitzero"` // the last
}

// Outcome is how an attempt ended.
type Outcome struct {
	Answer      string
	Problem     string // why it did not finish
	AtLimit     bool   // which is that a limit stopped it
	Stopped     bool   // or that the person did
	Passed      *bool  // nil if no check has run
	CheckOutput string
}

// stopped is the Problem of an attempt that the person has stopped.
const stopped = "it was stopped"

// sender writes messages of one type. It is safe for concurrent use.
type sender[T any] struct {
	mu sync.Mutex
	to io.Writer
}

// send drops a message that nobody reads any more. The other pipe's end tells of that.
func (s *sender[T]) send(message T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = json.MarshalWrite(s.to, message, jsontext.AllowInvalidUTF8(true))
}

func newDecoder(from io.Reader) *jsontext.Decoder {
	return jsontext.NewDecoder(from, jsontext.AllowInvalidUTF8(true))
}

// receive handles messages until their stream ends.
func receive[T any](from *jsontext.Decoder, handle func(T)) {
	for {
		var message T
		if json.UnmarshalDecode(from, &message) != nil {
			return
		}
		handle(message)
	}
}
