// Package store keeps sessions. A session is one bbolt file holding a tree of immutable, checksummed nodes, the
// ledger of its requests, and movable heads. The file is opened for each transaction, so that any number of
// processes can share it.
package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/store/checkpoint"
	"stet/store/effect"
)

// ID numbers a session's nodes from 1, each after its parent. Zero is no node.
type ID int

// Root is the first node of every session.
const Root ID = 1

func (id ID) String() string { return strconv.Itoa(int(id)) }

// Kind is what a node stands for.
type Kind string

// The kinds of node.
const (
	KindStart      Kind = "start"      // the frozen prefix
	KindPrompt     Kind = "prompt"     // the person's words
	KindNotice     Kind = "notice"     // a user-role message that is not the person's words
	KindReply      Kind = "reply"      // the model's answer
	KindResult     Kind = "result"     // of one call
	KindReset      Kind = "reset"      // a declared change of the prefix
	KindCompaction Kind = "compaction" // replaces the history above it
	KindRun        Kind = "run"        // opens a sub-agent's branch or a side question
	KindMark       Kind = "mark"       // state that is no message: pins, effort, files moved by a jump
)

// Node is a place in the tree. It holds what is needed to draw the tree and to move files; the rest is its Body.
type Node struct {
	ID      ID        `json:"id"`
	Parent  ID        `json:"parent,omitzero"`
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"time"`
	Title   string    `json:"title,omitempty"`
	Tool    string    `json:"tool,omitempty"`   // whose call a result answers
	Open    int       `json:"open,omitzero"`    // calls that still lack a result here
	InRun   bool      `json:"aside,omitzero"`   // part of a sub-agent's run or a side question
	Midturn bool      `json:"midturn,omitzero"` // stet added it to keep a turn going
	Base    bool      `json:"base,omitzero"`    // a history starts here, and needs nothing from above
	Model   string    `json:"model,omitempty"`  // where the body has a prefix
	Size    int       `json:"size,omitzero"`    // an estimate of the tokens that it adds

	// These are set on a sub-agent's run: its skill, the call that started it, and its place among the sub-agents of that
	// reply, from 1. Format 1 has none of them.
	Agent  string `json:"agent,omitempty"`
	Call   string `json:"call,omitempty"`
	Number int    `json:"number,omitzero"`

	// Overwritten is set on the mark that holds the person's changes to files which a jump then replaced or merged.
	Overwritten bool `json:"overwritten,omitzero"`
	// Carried is set on the mark that holds the changes which a jump left on disk, carried over from the branch that it left.
	Carried bool `json:"carried,omitzero"`
	// OfTurn is set on the mark that holds what a turn's jobs or hooks changed after its last result.
	OfTurn bool `json:"of_turn,omitzero"`
	// Confirmed is set on a reset whose price the person saw and agreed to.
	Confirmed bool `json:"confirmed,omitzero"`

	Changes []checkpoint.Change `json:"changes,omitempty"`
	Skipped []string            `json:"skipped,omitempty"` // changed, with no copy kept
	Commit  string              `json:"commit,omitempty"`  // git's HEAD before the changes
	Heads   map[string]string   `json:"heads,omitempty"`   // the same in other repositories that hold changed files, by folder
	Spill   string              `json:"spill,omitempty"`   // the file with the whole of a shortened result
	Saved   int                 `json:"saved,omitzero"`    // bytes that lean results kept out of the history
}

// OpensTurn reports whether the node is the person's prompt or their own command.
func (n *Node) OpensTurn() bool { return n.Kind == KindPrompt || n.Kind == KindNotice && !n.Midturn }

// Changes lists what nodes did to the files, in order.
func Changes(nodes []*Node) (changes []checkpoint.Change) {
	for _, n := range nodes {
		changes = append(changes, n.Changes...)
	}
	return changes
}

// TurnChanges lists what a turn's own work did to the files. A sub-agent's changes are in its call's result already, and
// what a jump left in a mark is no part of the turn that it landed on.
func TurnChanges(nodes []*Node) []checkpoint.Change {
	return Changes(slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return n.InRun || n.Kind == KindMark && !n.OfTurn }))
}

// Body is a node's content.
type Body struct {
	Prefix *llm.Prefix `json:"prefix,omitzero"` // in force from here on

	// The messages that the node adds, in this order.
	Effort *llm.Effort `json:"effort,omitzero"`
	Input  *llm.Input  `json:"input,omitzero"`
	Reply  *llm.Reply  `json:"reply,omitzero"`
	Result *llm.Result `json:"result,omitzero"`

	Entry   *Entry         `json:"entry,omitzero"`    // of a prompt
	Command string         `json:"command,omitempty"` // that the person ran
	Reset   *Reset         `json:"reset,omitzero"`
	Effect  *effect.Record `json:"effect,omitzero"`
	State   State          `json:"state,omitzero"`
}

// Entry is a prompt as it was understood. What Input.Text has after Typed was piped, and is never interpreted.
type Entry struct {
	Typed    string   `json:"typed,omitempty"`
	Skill    string   `json:"skill,omitempty"`
	Attached []string `json:"attached,omitempty"` // files, as Typed names them
	Pasted   int      `json:"pasted,omitzero"`    // how many of the first images are no file's
}

// Reset says why the prefix was given up.
type Reset struct {
	Reason       string            `json:"reason"`
	Cost         *float64          `json:"cost,omitzero"`          // expected, in US dollars
	KeepThinking bool              `json:"keep_thinking,omitzero"` // no byte that thinking is bound to has changed
	DropImages   bool              `json:"drop_images,omitzero"`
	Sum          *cache.Compaction `json:"sum,omitzero"`
}

// State is what a node changes in what its branch knows.
type State struct {
	Told   map[string]string `json:"told,omitempty"` // notices sent, by topic
	Seen   []effect.Seen     `json:"seen,omitempty"` // attached files
	Pins   *[]Pin            `json:"pins,omitzero"`
	Plan   *[]effect.Todo    `json:"plan,omitzero"`
	Effort string            `json:"effort,omitempty"` // to append with the next prompt
	Differ []string          `json:"differ,omitempty"` // files that a jump left unlike the conversation
}

// Pin is a constraint that belongs to a branch.
type Pin struct {
	Text string `json:"text"`
	Deny string `json:"deny,omitempty"` // a permission rule
}

// Text is the whole of what the node says.
func (b *Body) Text() string {
	switch {
	case b.Input != nil && b.Input.Text != "":
		return b.Input.Text
	case b.Input != nil:
		return b.Input.Context
	case b.Reply != nil:
		return b.Reply.Text
	case b.Result != nil:
		return b.Result.Text
	case b.Reset != nil:
		return b.Reset.Reason
	}
	return ""
}

// Typed is what the person entered for a node that opens a turn.
func (b *Body) Typed() string {
	if b.Entry != nil {
		return b.Entry.Typed
	}
	return "!" + b.Command
}

// CommandOutput is what the person's own command printed, as the model got it.
func (b *Body) CommandOutput() string {
	_, output, _ := strings.Cut(b.Input.Context, "$ "+b.Command+"\n")
	return output
}

// Piped is the part of a prompt that came from standard input.
func (b *Body) Piped() string {
	if b.Entry == nil {
		return ""
	}
	return strings.TrimLeft(strings.TrimPrefix(b.Input.Text, b.Entry.Typed), "\n")
}

// Pasted is the images of a prompt that the person gave as they are, and not by a name.
func (b *Body) Pasted() []llm.Image {
	if b.Entry == nil || b.Entry.Pasted == 0 {
		return nil
	}
	return b.Input.Images[:min(b.Entry.Pasted, len(b.Input.Images))]
}

// RequestKind is what a request was for.
type RequestKind string

// The kinds of request.
const (
	RequestStep      RequestKind = "step"
	RequestAgent     RequestKind = "agent"
	RequestSide      RequestKind = "side"
	RequestSummary   RequestKind = "summary"
	RequestKeepAlive RequestKind = "keep_alive"
	RequestSearch    RequestKind = "search" // of the web; it holds nothing of the history
	RequestCut       RequestKind = "cut"    // interrupted or failed, after the provider had reported usage
)

// Request is a line of the ledger.
type Request struct {
	Kind      RequestKind   `json:"kind"`
	Time      time.Time     `json:"time"`
	Model     string        `json:"model"`
	Tail      ID            `json:"tail"` // the last node that it held; 0 for a search, or once that is purged
	Turn      ID            `json:"turn,omitzero"`
	Print     cache.Print   `json:"print"`
	Tokens    int           `json:"tokens"` // the size up to Tail; an estimate if the provider gave none
	Usage     llm.Usage     `json:"usage"`
	Bill      *cache.Bill   `json:"bill,omitzero"`
	Verdict   cache.Verdict `json:"verdict,omitzero"`
	Response  string        `json:"response,omitempty"`
	FirstByte float64       `json:"first_byte,omitzero"` // seconds
	Took      float64       `json:"took,omitzero"`       // seconds
	Inherited bool          `json:"inherited,omitzero"`  // paid for by the session that this one was forked from

	// Caller and Call are set on a search: the reply that asked for it, and its call.
	Caller ID     `json:"caller,omitzero"`
	Call   string `json:"call,omitempty"`
}

// Total is what the request adds to its session's figures.
func (r *Request) Total() cache.Total {
	if r.Inherited {
		return cache.Total{}
	}
	return cache.TotalOf(r.Usage, r.Bill)
}

// Name is a person's name for a node.
type Name struct {
	Text   string `json:"text"`
	Node   ID     `json:"node"`
	Branch bool   `json:"branch,omitzero"` // it moves on with each turn that starts at it
}

// NoNodeError reports a reference to a node that a session lacks.
type NoNodeError struct{ Session, Ref string }

func (e *NoNodeError) Error() string {
	return fmt.Sprintf("session %s has no node or name %q; `stet tree` lists them", e.Session, e.Ref)
}
