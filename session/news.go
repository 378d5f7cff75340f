package session

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/instructions"
	"stet/session/memory"
	"stet/session/notice"
	"stet/store"
	"stet/store/checkpoint"
)

const (
	// RecentSessions is how many earlier sessions a first prompt mentions.
	RecentSessions = 3
	memoriesAtOnce = 5
)

// standing lists the facts that every branch needs from its start.
func (r *runner) standing(told map[string]string, prefix *llm.Prefix, pins []store.Pin) []notice.Fact {
	s := r.s
	return []notice.Fact{
		notice.Date(s.now()), notice.Folder(s.Root, s.ExtraDirs), notice.Git(checkpoint.GitHead(s.Root)), r.modeFact(),
		notice.Say("mcp", notice.List("MCP servers", s.MCP.Names())),
		notice.Project(told, prefix.Project, s.project()), notice.Pins(told, pins),
	}
}

func (r *runner) modeFact() notice.Fact { return notice.Mode(r.s.Policy.Mode()) }

// news lists what goes before a prompt: context first, so that the request comes last.
func (r *runner) news(prompt string) []notice.Fact {
	b := r.branch
	facts := r.standing(b.Told, b.Prefix, b.Pins)
	if b.Steps == 0 && b.Points[0].Node.Kind == store.KindStart {
		facts = append(facts, notice.Fact{Topic: "recent", Value: "told", Text: r.recentWork()})
	}
	facts = append(facts, r.remembered(prompt)...)
	if b.Interrupted {
		facts = append(facts, notice.Fact{Text: "The person interrupted your last reply."})
	}
	differ := slices.Compact(slices.Sorted(slices.Values(b.Differ)))
	facts = append(facts, notice.Fact{Text: notice.List("After a rewind, these files are not as this conversation left them", differ)})
	var stale []string
	for _, seen := range r.known.Stale() {
		name, topic, state := r.s.Short(seen.Path), "file "+seen.Path, "now "+seen.Hash
		if b.Told[topic] != state {
			facts = append(facts, notice.Fact{Topic: topic, Value: state})
			if !slices.Contains(differ, name) {
				stale = append(stale, name)
			}
		}
	}
	return append(facts, notice.Fact{Text: notice.List("Changed or removed since you saw them", stale)})
}

func (r *runner) recentWork() string {
	var lines []string
	for _, s := range r.s.Store.Recent(RecentSessions, r.tree.ID) {
		lines = append(lines, fmt.Sprintf("%s: %s", s.Updated.Format("Jan 2"), plain.Line(s.Title, 70)))
	}
	if lines == nil {
		return ""
	}
	return "Earlier sessions here, for context only:\n" + strings.Join(lines, "\n")
}

// remembered gives the preferences that bear on a prompt.
func (r *runner) remembered(prompt string) (facts []notice.Fact) {
	items, problem := r.s.Memories()
	if problem != "" {
		r.s.emit(Warned(problem))
	}
	for _, item := range memory.Relevant(items, prompt, memoriesAtOnce) {
		facts = append(facts, notice.Fact{Topic: "memory " + item.Text, Value: "told", Text: "Remember: " + item.Text})
	}
	return facts
}

// deeper gives the instruction files of the folders that work has reached.
func (r *runner) deeper(paths []string) (facts []notice.Fact) {
	for _, path := range paths {
		for _, file := range r.s.Deeper(path) {
			facts = append(facts, notice.Say("instructions "+file.Path, instructions.Render([]instructions.File{file})))
		}
	}
	return facts
}
