package acp

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/event"
	"stet/session/report"
	"stet/store"
)

// feed turns a session's events and stored nodes into the conversation that the editor shows.
type feed struct {
	conn       *rpc.Conn
	session    string
	project    session.Project
	hasNotices bool // the editor has a place for them; otherwise they are messages

	mu       sync.Mutex
	inTurn   bool
	unsaid   []string       // notices that wait for a turn, outside which an editor shows no message
	message  string         // the id of the one being written; empty between two
	voice    protocol.Voice // of that message
	spoke    bool           // the last thing shown is the agent's text
	streamed bool           // some of the reply in flight has been shown
	calls    map[callKey]protocol.CallUpdate
	asking   callKey // the call that shows a question, which its output must not replace
}

func newFeed(conn *rpc.Conn, s *session.Session, hasNotices bool) *feed {
	return &feed{conn: conn, session: s.Tree().ID, project: s.Project(), hasNotices: hasNotices, calls: map[callKey]protocol.CallUpdate{}}
}

func send[U protocol.Update](f *feed, update U) {
	rpc.Notify(f.conn, "session/update", protocol.Notify(f.session, update))
}

func (f *feed) beginTurn() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inTurn, f.spoke = true, false
	for _, text := range f.unsaid {
		f.remark(text)
	}
	f.unsaid = nil
}

func (f *feed) endTurn() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inTurn, f.message, f.streamed = false, "", false
	for key, call := range f.calls { // which only a failure to store has left open
		send(f, protocol.CallUpdate{ID: call.ID, Status: protocol.Failed})
		delete(f.calls, key)
	}
}

// say shows Markdown of stet's own, as a message by itself.
func (f *feed) say(markdown string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.remark(markdown)
}

// notify shows plain text that is no part of the conversation.
func (f *feed) notify(severity protocol.Severity, lines ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.notice(severity, lines...)
}

// replay shows a stored conversation, from its first prompt to its head.
func (f *feed) replay(tree *store.Tree) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return tree.Bodies(tree.Lineage(tree.Head()), func(n *store.Node, body *store.Body) {
		switch {
		case n.OpensTurn():
			f.opening(n, body)
		case n.Kind == store.KindReset: // a notice would seem to be about now
			f.remark(divider("reset: " + n.Title))
		default:
			f.node(0, n, body)
		}
	})
}

func (f *feed) event(e event.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch d := e.Detail.(type) {
	case event.Streamed:
		f.progress(e.Run, d.Progress)
	case event.Stored:
		f.node(e.Run, d.Node, d.Body)
	case event.CallStarted:
		f.updateCall(callKey{e.Run, d.Call.ID}, protocol.CallUpdate{Status: protocol.InProgress})
	case event.Printed:
		if key := (callKey{e.Run, d.CallID}); key != f.asking {
			f.updateCall(key, protocol.CallUpdate{Content: markdownContent(fenced("", d.Tail))})
		}
	case event.Asked:
		f.asking = callKey{e.Run, d.Question.CallID}
	case event.Answered: // editors draw a question over its call, which is now put back
		f.updateCall(f.asking, protocol.CallUpdate{Title: f.calls[f.asking].Title, Status: protocol.InProgress, Content: markdownContent("")})
		f.asking = callKey{}
	case event.Billed:
		if d.Request.Verdict.Alert() {
			f.notice(protocol.Warning, report.Explain(d.Request.Verdict)...)
		}
	case event.Compacting:
		f.notice(protocol.Info, "Compacting "+report.Tokens(d.Sum.Before)+" tokens.")
	case event.Warned:
		f.notice(protocol.Warning, string(d))
	case event.Noted:
		f.notice(protocol.Info, string(d))
	}
}

// The methods below need f.mu.

func (f *feed) progress(run store.ID, progress llm.Progress) {
	if retry, ok := progress.(llm.Retry); ok {
		if run == 0 && f.streamed { // what has been shown cannot be taken back
			f.remark(divider("the reply broke off, and starts again"))
			f.streamed = false
		}
		f.notice(protocol.Warning, fmt.Sprintf("Retry %d of %d in %s: %s", retry.Attempt, retry.Of, report.Span(retry.Wait), retry.Reason))
	}
	if run != 0 {
		return // a sub-agent's words come as its report
	}
	switch text := progress.(type) {
	case llm.TextDelta:
		f.write(protocol.Agent, string(text))
		f.streamed = true
	case llm.ThinkingDelta:
		f.write(protocol.Thought, string(text))
		f.streamed = f.streamed || text != ""
	}
}

// node shows what has been stored. The editor has shown the person's prompt itself.
func (f *feed) node(run store.ID, n *store.Node, body *store.Body) {
	switch {
	case n.Kind == store.KindReply:
		f.reply(run, n, body.Reply)
	case n.Kind == store.KindResult:
		f.finishCall(callKey{run, body.Result.CallID}, n, body)
	case run != 0, n.Kind == store.KindStart, n.Kind == store.KindPrompt:
	case n.Kind == store.KindMark && (n.Changes != nil || body.State.Differ != nil): // the jump that left it has said more
	case n.Kind == store.KindCompaction:
		f.remark(divider("compacted: " + report.Sum(*body.Reset.Sum)))
	case n.Kind == store.KindReset:
		f.reset(body.Reset)
	default:
		f.remark(escaped(n.Title))
	}
}

func (f *feed) reply(run store.ID, n *store.Node, reply *llm.Reply) {
	if run == 0 {
		if !f.streamed {
			f.write(protocol.Thought, reply.Thinking)
			f.write(protocol.Agent, reply.Text)
		}
		f.message, f.streamed = "", false
	}
	for _, call := range reply.Calls {
		f.announceCall(run, n.ID, call)
	}
}

func (f *feed) reset(reset *store.Reset) {
	lines := []string{"Reset: " + reset.Reason}
	if reset.Cost != nil {
		lines = append(lines, "The next request's input costs about "+report.Dollars(reset.Cost)+".")
	}
	f.notice(protocol.Info, lines...)
}

// opening replays the person's prompt, or the command that they ran in the terminal.
func (f *feed) opening(n *store.Node, body *store.Body) {
	f.message = ""
	f.write(protocol.User, body.Typed())
	if piped := body.Piped(); piped != "" {
		f.write(protocol.User, "\n\n"+fenced("", piped))
	}
	for _, image := range body.Pasted() {
		f.chunk(protocol.User, imageBlock(image))
	}
	if n.Kind == store.KindNotice {
		f.remark(fenced("", body.CommandOutput()))
	}
}

func imageBlock(image llm.Image) protocol.Block {
	return protocol.Block{Type: "image", MimeType: image.MediaType, Data: base64.StdEncoding.EncodeToString(image.Data)}
}

func (f *feed) notice(severity protocol.Severity, lines ...string) {
	text := plain.Visible(strings.TrimSpace(strings.Join(lines, "\n")))
	title, rest, _ := strings.Cut(text, "\n")
	switch {
	case text == "":
	case f.hasNotices:
		send(f, protocol.Notice{Severity: severity, Title: title, Description: rest})
	case f.inTurn:
		f.remark(quoted(text))
	default:
		f.unsaid = append(f.unsaid, quoted(text))
	}
}

func (f *feed) remark(markdown string) {
	f.message = ""
	f.write(protocol.Agent, markdown)
	f.message = ""
}

func (f *feed) write(voice protocol.Voice, text string) {
	if text == "" {
		return
	}
	if f.message == "" && f.spoke && voice == protocol.Agent {
		text = "\n\n" + text // many editors join messages that follow each other
	}
	f.chunk(voice, protocol.Text(text))
}

func (f *feed) chunk(voice protocol.Voice, content protocol.Block) {
	if f.message == "" || voice != f.voice {
		f.message, f.voice = rand.Text(), voice
	}
	f.spoke = voice == protocol.Agent
	send(f, protocol.Chunk{Voice: voice, Message: f.message, Content: content})
}
