package llm

import "errors"

// Fault is the kind of a provider's failure, which decides what the session does next.
type Fault string

// The kinds of failure.
const (
	FaultUnavailable Fault = "unavailable" // retryable, and the retries ran out
	FaultKey         Fault = "key"
	FaultQuota       Fault = "quota"
	FaultModel       Fault = "model"
	FaultRefusal     Fault = "refusal"  // the model or a filter declined
	FaultOverflow    Fault = "overflow" // too many tokens, images or bytes
	FaultThinking    Fault = "thinking" // replayed thinking was rejected
	FaultImage       Fault = "image"    // an image was rejected
	FaultSettings    Fault = "settings" // a frozen setting was rejected, and Error.Repair has another
	FaultRequest     Fault = "request"  // rejected for another reason
)

// Error is a provider's failure. Its message says what to do and never holds a key.
type Error struct {
	Fault   Fault
	Message string
	Advice  string // the end of Message, which says what to do
	Repair  *Repair
	Window  int // the real window, where an overflow states it
}

func (e *Error) Error() string { return e.Message }

// FaultOf gives the kind of a provider's failure, or "" for any other error.
func FaultOf(err error) Fault {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Fault
	}
	return ""
}
