package command

import (
	"stet/session"
	"stet/session/input"
)

// Progress is a step in the life of an input.
type Progress interface{ progress() }

// Began is an input that has started to run. A prompt is Lengthy, and so is a shell line unless it runs beside a turn.
type Began struct {
	Input  input.Input
	Timing Timing
}

// Finished closes a Began.
type Finished struct {
	Began
	Answer  session.Answer // of a prompt; a command may have a Total
	Err     error
	Problem string // the text of Err, without secrets
	Idle    bool   // nothing waits to run after it
}

// Returned is inputs that will not run, oldest first, for the person to edit.
type Returned struct {
	Inputs []input.Input
	Why    string // may be empty
}

// Panicked is a fault in stet, for the front end to raise again once it has tidied up.
type Panicked struct{ Trace string }

func (Began) progress()    {}
func (Finished) progress() {}
func (Returned) progress() {}
func (Panicked) progress() {}
