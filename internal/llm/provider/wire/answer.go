package wire

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"stet/internal/llm"
)

// Answer gathers what one attempt delivers, and reports it as progress.
type Answer struct {
	Request  llm.Request
	Renewing bool

	ID, Diagnosis string
	Usage         llm.Usage
	Stop          llm.Stop // set once the reply is known to be complete

	text, thinking strings.Builder
	calls          []llm.Call
	started        time.Time
	firstByte      time.Duration
	watch          func(llm.Progress)
	issued         *sync.Map
}

// Say adds to the text.
func (a *Answer) Say(text string) {
	if text != "" {
		a.text.WriteString(text)
		a.report(llm.TextDelta(text))
	}
}

// Think adds to the thinking.
func (a *Answer) Think(text string) {
	if text != "" {
		a.thinking.WriteString(text)
		a.report(llm.ThinkingDelta(text))
	}
}

// BeginThought starts a paragraph of thinking, which may stay hidden.
func (a *Answer) BeginThought() {
	if sofar := a.thinking.String(); sofar == "" || strings.HasSuffix(sofar, "\n\n") {
		a.report(llm.ThinkingDelta(""))
	} else {
		a.Think("\n\n")
	}
}

// Writing reports the length of a call's arguments so far.
func (a *Answer) Writing(tool string, length int) { a.report(llm.CallDelta{Tool: tool, Bytes: length}) }

func (a *Answer) report(p llm.Progress) {
	if a.firstByte == 0 {
		a.firstByte = max(time.Since(a.started), 1)
	}
	a.watch(p)
}

// Reply is the answer so far.
func (a *Answer) Reply() *llm.Reply {
	return &llm.Reply{Thinking: a.thinking.String(), Text: a.text.String(), Calls: a.calls}
}

// response holds the parts of the attempt that are of use even if it has failed.
func (a *Answer) response() llm.Response {
	return llm.Response{
		Reply: llm.Reply{Thinking: a.thinking.String(), Text: a.text.String(), Stop: llm.StopInterrupted},
		Usage: a.Usage, ID: a.ID, Started: a.started, FirstByte: a.firstByte, Diagnosis: a.Diagnosis,
	}
}

// AddCall adds a call unless it is only half of one. Its id is replaced if it is missing or, unless keepID, not unique.
func (a *Answer) AddCall(call llm.Call, keepID bool) (added llm.Call, whole bool) {
	if call.Tool == "" || a.Stop == llm.StopLength && !isObject(call.Args) {
		return call, false
	}
	if Blank(call.Args) {
		call.Args = "{}"
	}
	if call.ID == "" || !keepID && !a.claim(call.ID) {
		call.ID = ownIDPrefix + rand.Text()[:16]
	}
	a.calls = append(a.calls, call)
	return call, true
}

const ownIDPrefix = "stet_"

// IsOwnID says whether stet, not the server, gave a call its id.
func IsOwnID(id string) bool { return strings.HasPrefix(id, ownIDPrefix) }

// claim says whether an id is new to the session.
func (a *Answer) claim(id string) bool {
	// One as short as call_0 is a counter, which an earlier process may have met on another branch.
	if len(id) <= len("call_99") {
		return false
	}
	if _, seen := a.issued.LoadOrStore(id, true); seen {
		return false
	}
	// Every wire puts the id first in a result, so the search need not read the history's bulk.
	own, safe := JSON(id), JSON(SafeID(id))
	return !slices.ContainsFunc(a.Request.History, func(m llm.Encoded) bool {
		start := m.Data[:min(len(m.Data), 48+max(len(own), len(safe)))]
		return m.Result && (bytes.Contains(start, own) || bytes.Contains(start, safe))
	})
}

// Counts are tokens as a provider reports them. Nil is not reported.
type Counts struct {
	Prompt                 *int // cached tokens included
	Read, Write, WriteLong *int
	Output                 int
}

// Count replaces the usage: providers report running totals.
func (a *Answer) Count(c Counts) {
	if c.Prompt == nil {
		return
	}
	u := llm.Usage{Detail: llm.TotalsOnly, Output: max(c.Output, 0), Read: Count(c.Read), Write: Count(c.Write), Billed: a.Usage.Billed}
	if c.Read != nil || c.Write != nil {
		u.Detail = llm.CacheCounts
	}
	if a.Request.Prefix.Settings.LongCache {
		c.WriteLong = cmp.Or(c.WriteLong, c.Write)
	}
	u.WriteLong, u.Miss = min(Count(c.WriteLong), u.Write), max(Count(c.Prompt)-u.Read-u.Write, 0)
	a.Usage = u
}

// Count is a reported number, or 0.
func Count(n *int) int {
	if n == nil {
		return 0
	}
	return max(*n, 0)
}
