package wire

import (
	"cmp"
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
	NeedsMarkers  bool     // the counts are those of a cache that works only at markers
	Stop          llm.Stop // set once the reply is known to be complete

	text, thinking strings.Builder
	calls          []llm.Call
	unconfirmed    bool // the stream was closed properly, but never said why the reply ended
	brokenCall     bool // a call had no name, or was cut although the reply was not
	started        time.Time
	pingsSince     time.Time // when the first bytes came that have led to no content
	pingLimit      time.Duration
	working        bool // the last content was of a call or of thinking, the rest of which servers may hold back
	written        llm.CallDelta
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
func (a *Answer) Writing(tool string, length int) {
	if delta := (llm.CallDelta{Tool: tool, Bytes: length}); delta != a.written {
		a.written = delta
		a.report(delta)
	}
}

func (a *Answer) report(p llm.Progress) {
	if a.firstByte == 0 {
		a.firstByte = max(time.Since(a.started), 1)
	}
	a.watch(p)
	_, text := p.(llm.TextDelta)
	a.pingsSince, a.working = time.Time{}, !text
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

// check finds fault with an answer that the stream called complete.
func (a *Answer) check() error {
	switch {
	case a.brokenCall:
		return Unusable("a call arrived incomplete")
	case a.Stop == llm.StopLength && a.firstByte == 0 && a.Usage.Detail != llm.NoCounts && a.Usage.Output == 0:
		return Overflow("the prompt left no room for a reply", "", 0)
	}
	return nil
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
	u.WriteLong, u.Miss = min(Count(c.WriteLong), u.Write), Count(c.Prompt)
	// Some gateways leave the writes out of the total, and some the reads too.
	switch {
	case u.Miss >= u.Read+u.Write:
		u.Miss -= u.Read + u.Write
	case u.Miss >= u.Read && u.Read > 0:
		u.Miss -= u.Read
	}
	a.Usage = u
}

// Count is a reported number, or 0.
func Count(n *int) int {
	if n == nil {
		return 0
	}
	return max(*n, 0)
}
