// Package effect records what a tool call did, apart from the text that the model gets. Tools write these
// records, the store keeps them and the screen shows them.
package effect

import "time"

// Record is one call's effect.
type Record struct {
	Summary string   `json:"summary,omitempty"` // the outcome in a few words: "120 lines", "exit 1"
	Refused bool     `json:"refused,omitzero"`  // a rule, the mode or the lack of anyone to ask kept it from running
	Blocks  []string `json:"blocks,omitempty"`  // what the sandbox kept a command from, each with the way to allow it
	Diff    string   `json:"diff,omitempty"`    // unified, for edit and write
	Spill   string   `json:"spill,omitempty"`   // the file that holds the whole of a shortened output
	Saved   int      `json:"saved,omitzero"`    // bytes that folding and pointers kept out of the history
	Paths   []string `json:"paths,omitempty"`   // absolute paths that the call worked on
	Seen    *Seen    `json:"seen,omitzero"`
	Plan    *[]Todo  `json:"plan,omitzero"` // the whole new plan

	OwnLines  *int   `json:"own_lines,omitzero"`  // how many of the first lines a command printed; the rest is for the model
	Remarks   string `json:"remarks,omitempty"`   // what the person should know of that rest
	Objection string `json:"objection,omitempty"` // what a hook said against the call once it had run

	Started time.Time `json:"started,omitzero"`
	Took    float64   `json:"took,omitzero"` // seconds, with any wait for an approval
}

// Seen is what the model knows of a file after a call.
type Seen struct {
	Path string `json:"path"` // absolute and real
	Hash string `json:"hash"` // of the whole file
	How  Sight  `json:"how"`
	From int    `json:"from,omitzero"` // the lines shown
	To   int    `json:"to,omitzero"`
	// An edit turned the file with the hash Base into this one by Splices, which are in order.
	Base    string   `json:"base,omitempty"`
	Splices []Splice `json:"splices,omitempty"`
}

// Splice replaces whole lines.
type Splice struct {
	At      int `json:"at"` // counted from 1, after the splices before it
	Removed int `json:"removed,omitzero"`
	Added   int `json:"added,omitzero"`
}

// Sight is how the model came to know a file.
type Sight string

// The ways of knowing a file.
const (
	Shown   Sight = "shown"   // the result holds its text
	Pointed Sight = "pointed" // the result points to an earlier copy
	Changed Sight = "changed" // the model wrote or edited it
)

// Todo is one step of the plan.
type Todo struct {
	Status string `json:"status"` // pending, active or done
	Text   string `json:"text"`
}
