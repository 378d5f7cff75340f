package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"stet/internal/llm/sim"
	"stet/session/compact"
)

const (
	summarySize = 7000
	askingTakes = 5 * time.Second
	maxRepeats  = 2 // of the same question, before its text counts as lost
)

// Model plays a work's steps. Before each, it looks in its prompt for every line that it has asked for or is about
// to replace, and spends a step on reading any that is not there. It is safe for concurrent use.
type Model struct {
	work  *Work
	tools func(Action) sim.Call

	mu       sync.Mutex
	steps    []Step // left in this turn
	last     Step
	owed     []need // by the last planned step
	repeats  int
	calls    int
	within   map[string][]line // by the text of a block
	counts   Counts
	firstErr error
}

// Counts are the replies that a model gave beyond the recorded ones.
type Counts struct{ AskedAgain, Summaries int }

// NewModel takes a function that puts an action in the agent's own terms.
func NewModel(work *Work, tools func(Action) sim.Call) *Model {
	return &Model{work: work, tools: tools, within: map[string][]line{}}
}

// Begin readies the model for a turn's prompt.
func (m *Model) Begin(turn Turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = turn.Steps
}

// Left counts the steps that the turn still has, and gives the first thing that went wrong.
func (m *Model) Left() (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.steps), m.firstErr
}

// Counts gives those so far.
func (m *Model) Counts() Counts {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.counts
}

// Reply answers a request, and gives the step that the reply stands for.
func (m *Model) Reply(p *sim.Prompt) (sim.Reply, Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case asksForSummary(p):
		m.counts.Summaries++
		m.last = Step{}
		return sim.Reply{Text: prose(summarySize)}, m.last
	case len(m.steps) == 0:
		return sim.Reply{Text: "."}, Step{} // to a keep-alive in the form of an ordinary request
	}
	m.firstErr = cmp.Or(m.firstErr, m.checkResults(p.Results()))
	m.last = m.next(p)
	reply := sim.Reply{Thinking: m.last.Thinking, Text: m.last.Text}
	for _, action := range m.last.Actions {
		m.calls++
		call := m.tools(action)
		call.ID = fmt.Sprintf("call_%012d", m.calls)
		reply.Calls = append(reply.Calls, call)
	}
	return reply, m.last
}

// asksForSummary knows Pi's request by its lack of tools, and stet's by its instruction.
func asksForSummary(p *sim.Prompt) bool {
	hasTools := slices.ContainsFunc(p.Blocks, func(b sim.Block) bool {
		return b.Kind == sim.ToolBlock || b.Kind == sim.ChangeBlock && strings.Contains(b.Text, `"bash"`)
	})
	return !hasTools || strings.Contains(p.Tail(), compact.Instruction("").Context)
}

func (m *Model) checkResults(results []sim.Block) error {
	if len(results) < len(m.last.Actions) {
		return errors.New("a call got no result")
	}
	for _, result := range results {
		if result.IsError {
			return fmt.Errorf("%s failed: %.300q", result.Tool, result.Text)
		}
	}
	return nil
}

func (m *Model) next(p *sim.Prompt) Step {
	planned := m.steps[0]
	reads := m.missing(p, slices.Concat(m.owed, planned.before))
	if slices.Equal(reads, m.last.Actions) {
		m.repeats++
	} else {
		m.repeats = 0
	}
	if len(reads) > 0 && m.repeats <= maxRepeats {
		m.counts.AskedAgain++
		return Step{Actions: reads, Takes: askingTakes}
	}
	if len(reads) > 0 {
		m.firstErr = cmp.Or(m.firstErr, fmt.Errorf("the model kept asking for %+v, and was never shown it", reads[0]))
	}
	m.steps, m.owed = m.steps[1:], planned.after
	return planned
}

// missing gives a read for each need that the prompt does not meet, from its first absent line to its last.
func (m *Model) missing(p *sim.Prompt, needs []need) (reads []Action) {
	shown := m.shown(p)
	for _, n := range needs {
		absent := slices.DeleteFunc(slices.Clone(n.wanted), func(l line) bool { return shown[l] })
		if len(absent) == 0 {
			continue
		}
		first, last := slices.Index(n.all, absent[0]), slices.Index(n.all, absent[len(absent)-1])
		reads = append(reads, Read{n.file, first + 1, last - first + 1})
		for _, l := range n.all[first : last+1] {
			shown[l] = true // so that no other need asks for it too
		}
	}
	return reads
}

// shown marks the lines that stand anywhere in the prompt, the model's own calls included.
func (m *Model) shown(p *sim.Prompt) []bool {
	shown := make([]bool, len(m.work.source.text))
	for _, block := range p.Blocks {
		if block.Dropped {
			continue
		}
		lines, known := m.within[block.Text]
		if !known {
			lines = m.work.source.within(unescape(block.Text))
			m.within[block.Text] = lines
		}
		for _, l := range lines {
			shown[l] = true
		}
	}
	return shown
}

// unescape undoes the only JSON escapes that a source's lines need.
func unescape(text string) string { return strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(text) }
