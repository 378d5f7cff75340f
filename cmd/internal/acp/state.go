package acp

import (
	"cmp"
	"slices"
	"sync"

	"stet/cmd/internal/acp/protocol"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/store/effect"
)

const maxTitle = 120

// state is what the editor shows beside the conversation, as it was last told. Each part is read off the session and
// sent if it differs, so it is right after a jump or a load with no code for either.
type state struct {
	models []llm.Model // on offer; set once, since listing them may ask a server

	mu       sync.Mutex
	settings settings
	usage    protocol.ContextUsage
	title    string
	plan     []effect.Todo
	commands []protocol.Command
}

// changesState picks the events that are worth a look before the turn ends.
func changesState(e event.Event) bool {
	switch d := e.Detail.(type) {
	case event.Billed, event.ModeChanged:
		return true
	case event.Stored:
		return d.Node.OpensTurn() || d.Body.Effect != nil && d.Body.Effect.Plan != nil
	}
	return false
}

func (t *thread) sendState() {
	told := &t.state
	told.mu.Lock()
	defer told.mu.Unlock()
	status := t.session.Status()
	if now := settingsOf(status); now != told.settings {
		if now.mode != told.settings.mode {
			send(t.feed, protocol.CurrentMode{Mode: string(now.mode)})
		}
		told.settings = now
		send(t.feed, protocol.ConfigOptions{Options: t.options(status)})
	}
	if title := plain.Line(t.session.Tree().Title(), maxTitle); title != told.title {
		told.title = title
		send(t.feed, protocol.SessionInfo{Title: title})
	}
	if !slices.Equal(status.Plan, told.plan) {
		told.plan = status.Plan
		send(t.feed, planOf(status.Plan))
	}
	usage := protocol.ContextUsage{Used: status.Outlook.Tokens, Size: status.Budget}
	if status.Session.Priced > 0 { // otherwise the cost is unknown, not zero
		usage.Cost = protocol.Cost{Amount: status.Session.Cost, Currency: "USD"}
	}
	if usage != told.usage {
		told.usage = usage
		send(t.feed, usage)
	}
}

func (t *thread) sendCommands() {
	t.state.mu.Lock()
	defer t.state.mu.Unlock()
	if commands := commandsOf(t.session.Project()); !slices.Equal(commands, t.state.commands) {
		t.state.commands = commands
		send(t.feed, protocol.Commands{Commands: commands})
	}
}

func planOf(steps []effect.Todo) (plan protocol.Plan) {
	statuses := map[string]protocol.Status{"active": protocol.InProgress, "done": protocol.Completed}
	for _, step := range steps {
		plan.Entries = append(plan.Entries, protocol.PlanEntry{
			Content: plain.Visible(step.Text), Priority: "medium", Status: cmp.Or(statuses[step.Status], protocol.Pending),
		})
	}
	return plan
}
