// Package question describes whatever the engine asks the person, in one form that any front end can draw.
package question

import "stet/store"

// Topic says what kind of question it is.
type Topic string

// The topics.
const (
	Approval Topic = "approval" // may a call go ahead?
	Spending Topic = "spending" // may a turn that has cost much go on?
	Looping  Topic = "looping"  // may a turn that repeats itself go on?
	Choice   Topic = "choice"   // the model's own question
	Keeping  Topic = "keeping"  // which of a try's attempts is to be kept?
	Confirm  Topic = "confirm"  // a command wants to be sure
	Pick     Topic = "pick"     // a command wants one of a list, which may be long
)

// Question is put to the person. Its text may come from the model or from files, so it is not yet safe to print.
type Question struct {
	Topic   Topic
	Run     store.ID // the sub-agent that asks, or 0
	CallID  string   // the call that waits, if any
	Title   string
	Body    []Line
	Diff    string // unified; it follows the body
	Options []Option
	Current int // the option to start at
}

// Line is a paragraph of a question's body.
type Line struct {
	Text  string
	Style Style
}

// Style is a line's part in a question.
type Style int

// The styles.
const (
	Plain   Style = iota
	Remark        // a reason or a caution
	Subject       // what is asked about, to be shown exactly
	Item          // one of a list
	Problem       // one of a list that needs attention
)

// Option is an answer on offer.
type Option struct {
	ID     string // unique in its question; outside a Pick, the key that chooses it
	Label  string
	Detail string
	Prompt string // if set, the person may add a line of text after this prompt
}

// Answer is the person's reply. The zero value dismisses the question.
type Answer struct {
	Option string // the ID of the one chosen
	Text   string
}
