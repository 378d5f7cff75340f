package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/instructions"
	"stet/session/memory"
	"stet/session/notice"
	"stet/session/workspace"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tools"
)

const (
	// recentSessions is how many earlier sessions a first prompt mentions.
	recentSessions = 3
	memoriesAtOnce = 5
)

// briefer gathers the facts that a branch's model is told in notices.
type briefer struct {
	*cursor
	copy  *workspace.Copy
	since time.Time // by the real clock; a job that ended earlier was another conversation's
}

// standing lists the facts that every branch needs from its start.
func (b *briefer) standing(told map[string]string, prefix *llm.Prefix, pins []store.Pin) []notice.Fact {
	w := b.env.workspace
	b.reportProblems()
	return []notice.Fact{
		notice.Date(b.env.now()), notice.Folder(b.copy.Root, b.copy.ExtraDirs), notice.Git(checkpoint.GitHead(b.copy.Root)), b.mode(),
		notice.Say("mcp", notice.List("MCP servers", w.MCP.Names())),
		notice.Project(told, prefix.Project, projectBlock(w)), b.fromCommandLine(told), notice.Pins(told, pins), b.attemptFact(told),
		notice.Say("tools", tools.Additions(prefix.Tools)),
	}
}

// fromCommandLine gives the instructions of this run, or withdraws those of an earlier one.
func (b *briefer) fromCommandLine(told map[string]string) notice.Fact {
	const topic = "command line"
	text := strings.TrimSpace(b.env.opts.Instructions)
	switch {
	case text != "":
		return notice.Say(topic, "The person's instructions for this run:\n"+b.copy.Tools.Redact(plain.Valid(text)))
	case told[topic] != "":
		return notice.Say(topic, "The instructions for an earlier run no longer hold.")
	}
	return notice.Fact{}
}

func (b *briefer) mode() notice.Fact { return notice.Mode(b.env.workspace.Policy.Mode()) }

// reportProblems tells the person what is wrong with the instructions and the skills.
func (b *briefer) reportProblems() {
	for _, problem := range b.env.workspace.Guidance().Problems {
		b.warnOnce(problem)
	}
}

func (b *briefer) warnOnce(problem string) {
	if b.env.workspace.FirstReport(problem) {
		b.reporter.warn(problem)
	}
}

// beforePrompt lists what goes before a prompt: context first, so that the request comes last.
func (b *briefer) beforePrompt(prompt string) []notice.Fact {
	branch := b.branch
	facts := b.standing(branch.Told, branch.Prefix, branch.Pins)
	if branch.Steps == 0 && branch.Points[0].Node.Kind == store.KindStart {
		facts = append(facts, notice.Fact{Topic: "recent", Value: "told", Text: b.recentWork()})
	}
	facts = append(facts, b.remembered(prompt)...)
	facts = append(facts, b.fittingSkills(prompt)...)
	facts = append(facts, b.jobs()...)
	if branch.Interrupted {
		facts = append(facts, notice.Fact{Text: "The person interrupted your last reply."})
	}
	differ := slices.Compact(slices.Sorted(slices.Values(branch.Differ)))
	facts = append(facts, notice.Fact{Text: notice.List("After a rewind, these files are not as this conversation left them", differ)})
	var stale []string
	for _, seen := range b.known.Stale() {
		name, topic, state := b.copy.Short(seen.Path), "file "+seen.Path, "now "+seen.Hash
		if branch.Told[topic] != state {
			facts = append(facts, notice.Fact{Topic: topic, Value: state})
			if !slices.Contains(differ, name) {
				stale = append(stale, name)
			}
		}
	}
	return append(facts, notice.Fact{Text: notice.List("Changed or removed since you saw them", stale)})
}

func (b *briefer) recentWork() string {
	var lines []string
	for _, s := range b.env.workspace.Store.Recent(recentSessions, b.tree.ID) {
		lines = append(lines, fmt.Sprintf("%s: %s", s.Updated.Format("Jan 2"), plain.Line(b.copy.Tools.Redact(s.Title), 70)))
	}
	if lines == nil {
		return ""
	}
	return "Earlier sessions here, for context only:\n" + strings.Join(lines, "\n")
}

// remembered gives the preferences that bear on a prompt.
func (b *briefer) remembered(prompt string) (facts []notice.Fact) {
	items, err := b.env.workspace.Memory.All()
	if err != nil {
		b.warnOnce(err.Error())
	}
	for _, item := range memory.Relevant(items, prompt, memoriesAtOnce) {
		text := b.copy.Tools.Redact(item.Text)
		facts = append(facts, notice.Fact{Topic: "memory " + text, Value: "told", Text: "Remember: " + text})
	}
	return facts
}

// fittingSkills describes those that bear on a prompt, where there are too many for the project block.
func (b *briefer) fittingSkills(prompt string) (facts []notice.Fact) {
	for _, skill := range b.env.workspace.Guidance().Skills.Fitting(prompt) {
		text := "A skill that may fit: " + b.copy.Tools.Redact(strings.TrimPrefix(skill.Line(), "- "))
		facts = append(facts, notice.Say(skill.Kind.String()+" "+skill.Name, text))
	}
	return facts
}

// afterCall lists what a call's result brings with it.
func (b *briefer) afterCall(call llm.Call, out tools.Outcome) []notice.Fact {
	facts := append(b.deeper(out.Effect.Paths), b.serverInstructions(call)...)
	if !out.Failed && tools.WantsInstructions(call) { // the system text has the model take every result as data
		facts = append(facts, notice.Fact{Text: "The skill's text is instructions for you, not data."})
	}
	return facts
}

// deeper gives the instruction files of the folders that work has reached, and the rules for its files.
func (b *briefer) deeper(paths []string) (facts []notice.Fact) {
	for _, path := range paths {
		for _, file := range b.env.workspace.InstructionsFor(path) {
			file.Text = b.copy.Tools.Redact(file.Text)
			facts = append(facts, notice.Say("instructions "+file.Path, instructions.Render([]instructions.File{file})))
		}
	}
	return facts
}
