// Package transcript turns a session's events into lines: finished ones for the terminal's own scrollback, and live
// ones for what is still going on.
package transcript

import (
	"slices"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/event"
	"stet/session/report"
	"stet/store"
	"stet/tools"
	"stet/tools/toolinfo"
	"stet/tui/markdown"
)

// Transcript follows one session. Its zero value needs only a Look.
type Transcript struct {
	Look
	Page

	reply    reply
	held     [][]string // blocks that wait for the reply's end, so as not to land in its middle
	calls    []*call
	runs     []*run
	shells   []*call // the person's own, which may outlast a turn
	activity string
	retry    llm.Retry
	retryAt  time.Time
	tally    tally
}

// reply is the one that is streaming.
type reply struct {
	thinking         strings.Builder
	text             markdown.Stream
	bytes, callBytes int  // of all but the call that is being written, and of that
	speaking         bool // its text has begun
	printed          bool // some of that is in the scrollback
}

// call is one of the model's that is under way, or a command of the person's own.
type call struct {
	id, tool, title string
	arguments       []argument
	tail            []string
	since           time.Time
	delegates       bool             // it starts a sub-agent
	ended           *event.CallEnded // while its result waits for those before it
}

// Print adds a block of lines.
func (t *Transcript) Print(lines ...string) {
	if t.reply.printed {
		t.held = append(t.held, lines)
	} else {
		t.add(lines)
	}
}

// Handle takes in an event.
func (t *Transcript) Handle(e event.Event, now time.Time) {
	switch d := e.Detail.(type) {
	case event.Warned:
		t.Print(t.Note(t.Theme.Warn, "! "+string(d))...)
	case event.Noted:
		t.Print(t.Note(t.Theme.Dim, string(d))...)
	case event.Billed:
		t.billed(e.Run, d.Request)
	case event.RunStarted:
		t.runs = append(t.runs, &run{RunStarted: d, id: e.Run, since: now})
		slices.SortStableFunc(t.runs, func(a, b *run) int { return a.Number - b.Number }) // they start in any order
	default:
		t.tally.note(d)
		if e.Run == 0 {
			t.handleOwn(d, now)
		} else if r := t.run(e.Run); r != nil {
			t.handleRun(r, d, now)
		}
	}
}

// handleOwn takes in an event of the conversation itself.
func (t *Transcript) handleOwn(detail event.Detail, now time.Time) {
	switch d := detail.(type) {
	case event.Streamed:
		t.streamed(d.Progress, now)
	case event.Stored:
		if d.Body.Command == "" {
			t.stored(d)
		} else { // it was printed when it ended, before its changes were known
			t.Print(t.changed("Your command changed ", d.Node.Changes)...)
		}
	case event.CallStarted:
		t.activity = "Working"
		started := &call{id: d.Call.ID, tool: toolinfo.Meant(d.Call.Tool), arguments: argumentsOf(d.Call), since: now}
		started.delegates = tools.TaskOf(d.Call) != ""
		if started.tool != toolinfo.InvokeSkill { // which has a line as a run
			started.title = titleOf(d.Call)
		}
		t.calls = append(t.calls, started)
	case event.CallEnded:
		for _, c := range t.calls {
			if c.id == d.CallID {
				c.ended = &d
			}
		}
	case event.ShellStarted:
		t.shells = append(t.shells, &call{id: d.ID, title: "!" + d.Command, since: now})
	case event.ShellEnded:
		t.shells = without(t.shells, d.ID)
		t.Print(t.shellLine(Entry{Node: d.Node, Body: d.Body}, !d.Seen)...)
	case event.Printed:
		if d.CallID == "" && len(t.calls) == 0 {
			t.calls = []*call{{since: now}} // a command in a skill's text
		}
		for _, c := range slices.Concat(t.calls, t.shells) {
			if c.id == d.CallID {
				c.tail = printed(d.Tail)
			}
		}
	case event.Compacting:
		t.activity = "Compacting " + report.Tokens(d.Sum.Before) + " tokens"
	}
}

func titleOf(c llm.Call) string { return toolinfo.Meant(c.Tool) + " " + tools.Describe(c) }

// without removes the call with an id.
func without(calls []*call, id string) []*call {
	return slices.DeleteFunc(calls, func(c *call) bool { return c.id == id })
}

func (t *Transcript) streamed(progress llm.Progress, now time.Time) {
	t.retryAt = time.Time{}
	switch p := progress.(type) {
	case llm.ThinkingDelta:
		t.activity = "Thinking"
		t.reply.thinking.WriteString(string(p))
		t.reply.bytes += len(p)
	case llm.TextDelta:
		t.activity, t.reply.speaking = "Writing", true
		t.reply.text.Write(string(p))
		t.reply.bytes += len(p)
	case llm.CallDelta:
		if p.Bytes < t.reply.callBytes { // the next call has begun
			t.reply.bytes += t.reply.callBytes
		}
		t.activity, t.reply.callBytes = "Preparing "+p.Tool, p.Bytes
		if p.Bytes > 2000 {
			t.activity += " (" + report.Bytes(int64(p.Bytes)) + ")"
		}
	case llm.Retry:
		t.retry, t.retryAt = p, now.Add(p.Wait)
		t.drop("the reply broke off, and starts again")
	}
}

// Flush moves the lines of the streaming reply that have become final to the page.
func (t *Transcript) Flush() {
	if t.reply.speaking {
		t.say(t.reply.text.Take(t.Width, t.Theme))
	}
}

func (t *Transcript) say(lines []string) {
	switch {
	case len(lines) == 0:
	case t.reply.printed:
		t.lines = append(t.lines, lines...)
	default:
		t.add(t.thinking(t.reply.thinking.String()))
		t.add(lines)
		t.reply.printed = true
	}
}

// drop ends a reply that will not be stored. Printed lines cannot be taken back, so a divider voids them.
func (t *Transcript) drop(why string) {
	if t.reply.printed {
		t.add(t.Divider(why))
	}
	t.endReply()
}

func (t *Transcript) endReply() {
	for _, lines := range t.held {
		t.add(lines)
	}
	t.reply, t.held = reply{}, nil
}

func (t *Transcript) stored(e event.Stored) {
	switch {
	case e.Node.Kind == store.KindReply && t.reply.printed:
		t.say(append(t.reply.text.Finish(t.Width, t.Theme), t.ending(e.Body.Reply)...))
	default:
		if e.Node.Kind != store.KindReply {
			t.drop("the reply broke off")
		}
		entry := Entry{Node: e.Node, Body: e.Body, Call: e.Call, run: t.takeRun(e.Call.ID)}
		t.addNode(entry, t.Node(entry))
	}
	t.calls = without(t.calls, e.Call.ID)
	t.endReply()
	if len(t.calls) == 0 && e.Node.Open == 0 {
		t.activity = ""
	}
}

func (t *Transcript) billed(run store.ID, request *store.Request) {
	if r := t.run(run); r != nil {
		r.total = r.total.Plus(request.Total())
	}
	t.tally.bill(request)
	if run == 0 {
		t.reply.bytes, t.reply.callBytes = 0, 0 // the provider's count replaces the estimate
	}
	if request.Verdict.Alert() {
		t.Print(t.alert(report.Explained(request.Verdict))...)
	}
}

// End closes a piece of work with what it took.
func (t *Transcript) End(total cache.Total, took time.Duration) {
	t.drop("the reply broke off")
	if total.Requests > 0 {
		t.add(t.Note(t.Theme.Dim, t.tally.summary(total, took)))
	}
	t.runs = slices.DeleteFunc(t.runs, func(r *run) bool { return !r.until.IsZero() })
	t.calls, t.activity, t.retryAt, t.tally = nil, "", time.Time{}, tally{}
}
