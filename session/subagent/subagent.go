// Package subagent holds the rules for sub-agents: what one is told, what it may do, and how many run at once. The
// session runs each on a branch of its own, with the same loop as the conversation.
package subagent

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/skills"
	"stet/tools/permit"
)

// The limits of a run.
const (
	MaxSteps = 100
	MaxDepth = 2
)

// What a run is told by stet itself.
const (
	SideBriefing = "This is a side question. Answer it briefly, change nothing, and leave the task aside."
	LastStep     = "You have no steps left. Give your report now, and say what is unfinished."
)

// Briefing is what a sub-agent is told before its task.
func Briefing(s skills.Skill, instructions string) string {
	text := "You are a sub-agent. Do only the task below; nobody can answer questions. Your last reply is all that goes back."
	if s.ReadOnly {
		text += " You may only read."
	}
	if len(s.Tools) > 0 {
		text += " You may use only: " + strings.Join(s.Tools, ", ") + "."
	}
	if len(s.Denied) > 0 {
		text += " You may not use: " + strings.Join(s.Denied, ", ") + "."
	}
	return text + "\n" + instructions
}

// Steps is the most requests that a skill's run may make. One more than it asks for lets it report.
func Steps(s skills.Skill) int {
	if s.MaxSteps == 0 {
		return MaxSteps
	}
	return min(s.MaxSteps, MaxSteps-1) + 1
}

// Limits narrows a parent's limits by those of the skill that its child runs.
func Limits(parent permit.Limits, skill skills.Skill) permit.Limits {
	parent.ReadOnly = parent.ReadOnly || skill.ReadOnly
	if len(skill.Tools) > 0 {
		parent.Only = append(slices.Clip(parent.Only), skill.Tools)
	}
	parent.Deny = slices.Concat(parent.Deny, skill.Denied)
	return parent
}

// Report is what goes back to the parent of a run that ended with text and err. One that is not whole says so.
func Report(text string, err error) (string, error) {
	switch {
	case err != nil && text != "":
		err = fmt.Errorf("the report is cut off: %w. The sub-agent's last words were:\n%s", err, text)
	case err == nil && strings.TrimSpace(text) == "":
		err = errors.New("the sub-agent ended without a report")
	}
	return text, err
}
