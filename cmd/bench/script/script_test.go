package script

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"strings"
	"testing"

	"stet/cmd/bench/recorded"
	"stet/internal/llm/sim"
)

// fake is an agent with its files in memory. show may alter each result.
type fake struct {
	files         map[string]string
	prompt        sim.Prompt
	show          func(string) string
	forgets       bool // it clears its history before each prompt
	sent, fetched int  // characters
}

func (f *fake) do(action Action) (string, error) {
	switch a := action.(type) {
	case Read:
		lines := strings.SplitAfter(f.files[a.File], "\n")
		if a.Limit > 0 {
			lines = lines[a.Offset-1:][:a.Limit]
		}
		return strings.Join(lines, ""), nil
	case Edit:
		if n := strings.Count(f.files[a.File], a.Find); n != 1 {
			return "", fmt.Errorf("%q matches %d times", a.Find, n)
		}
		f.files[a.File] = strings.Replace(f.files[a.File], a.Find, a.Replace, 1)
		f.sent += len(a.Find) + len(a.Replace)
	case Write:
		f.files[a.File] = a.Text
		f.sent += len(a.Text)
	case Command:
		f.sent += len(a.Line)
		return f.files[strings.Fields(a.Line)[1]], nil
	}
	return "", nil
}

func (f *fake) play(work *Work) (Counts, error) {
	model := NewModel(work, func(a Action) sim.Call { return sim.Call{Args: fmt.Sprintf("%q", a)} })
	f.files = maps.Clone(work.Files)
	for i, turn := range work.Turns {
		if i == 0 || f.forgets {
			f.prompt.Blocks = []sim.Block{{Kind: sim.ToolBlock}}
		}
		model.Begin(turn)
		for left := 1; left > 0; {
			reply, step := model.Reply(&f.prompt)
			f.prompt.Blocks = append(f.prompt.Blocks, sim.Block{Role: sim.Assistant, Text: reply.Text})
			for n := range step.Actions {
				f.prompt.Blocks = append(f.prompt.Blocks, sim.Block{Role: sim.Assistant, Kind: sim.CallBlock, Text: reply.Calls[n].Args})
			}
			for _, action := range step.Actions {
				text, err := f.do(action)
				if err != nil {
					return Counts{}, err
				}
				if f.show != nil {
					text = f.show(text)
				}
				f.fetched += len(text)
				f.prompt.Blocks = append(f.prompt.Blocks, sim.Block{Role: sim.User, Kind: sim.ResultBlock, Text: text})
			}
			var err error
			if left, err = model.Left(); err != nil {
				return Counts{}, err
			}
		}
	}
	return model.Counts(), nil
}

func TestEveryRecordedSessionPlaysAtItsOwnSize(t *testing.T) {
	shapes, err := recorded.Sessions()
	if err != nil || len(shapes) != 136 {
		t.Fatal(len(shapes), err)
	}
	var agent fake
	sent, fetched := 0, 0
	for i, shape := range shapes {
		if counts, err := agent.play(Plan(shape)); err != nil || counts != (Counts{}) {
			t.Fatalf("session %d, with nothing hidden: %+v, %v", i+1, counts, err)
		}
		for _, prompt := range shape {
			for _, step := range prompt.Steps {
				for _, call := range step.Calls {
					sent += call.Found + call.Sent
					fetched += call.Received
				}
			}
		}
	}
	if math.Abs(float64(agent.sent)/float64(sent)-1) > 0.05 || math.Abs(float64(agent.fetched)/float64(fetched)-1) > 0.05 {
		t.Errorf("the replay sent %d and fetched %d characters, and the recording %d and %d", agent.sent, agent.fetched, sent, fetched)
	}
	if !reflect.DeepEqual(Plan(shapes[60]), Plan(shapes[60])) {
		t.Error("the shape alone should decide the work")
	}
}

func TestHidingTextSavesNothing(t *testing.T) {
	prompt := func(calls ...recorded.Call) recorded.Prompt {
		return recorded.Prompt{Steps: []recorded.Step{{Calls: calls}}}
	}
	read := recorded.Call{Kind: recorded.Read, First: 1, Lines: 100, Received: 4000}
	shape := recorded.Session{
		prompt(read, recorded.Call{Kind: recorded.Other, Received: 3400}), prompt(recorded.Call{Kind: recorded.Edit, Found: 80, Sent: 80}), prompt(read),
	}
	seen := map[string]bool{}
	for name, c := range map[string]struct {
		agent fake
		again int
		err   string
	}{
		"numbered lines": {agent: fake{show: func(text string) string { return strings.ReplaceAll(text, "\n", "\n12: ") }}},
		"lines that it has are left out": {agent: fake{show: func(text string) (fresh string) {
			for line := range strings.Lines(text) {
				if !seen[line] {
					fresh += line
				}
				seen[line] = true
			}
			return fresh
		}}},
		"results are cut":     {agent: fake{show: func(text string) string { return text[:min(len(text), 1500)] }}, again: 2},
		"history is cleared":  {agent: fake{forgets: true}, again: 1},
		"lines are shortened": {agent: fake{show: func(text string) string { return strings.ReplaceAll(text, "entry", "…") }}, err: "never shown"},
	} {
		counts, err := c.agent.play(Plan(shape))
		if counts.AskedAgain != c.again || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("when %s: asked again %d times, want %d; %v", name, counts.AskedAgain, c.again, err)
		}
	}
}
