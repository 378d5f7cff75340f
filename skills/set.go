package skills

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stet/internal/config/found"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// Set is the skills found at one moment. It never changes.
type Set struct {
	Problems []string   // each names a file and a line, and is safe to print
	Found    found.List // in other agents' folders

	// Authors often give an agent the name of the command or skill that uses it.
	skills, agents map[string]Skill
	dirs           []string
}

func newSet() *Set { return &Set{skills: map[string]Skill{}, agents: map[string]Skill{}} }

func (s *Set) add(skill Skill) (added bool) {
	byName := s.skills
	if skill.Kind == Agent {
		byName = s.agents
	}
	if _, taken := byName[skill.Name]; taken {
		return false
	}
	byName[skill.Name] = skill
	return true
}

// admit lets a folder be read unasked. Each costs the sandbox a mount for every command, so none is listed inside another.
func (s *Set) admit(dir string) {
	if !slices.ContainsFunc(s.dirs, func(outer string) bool { return realpath.Inside(outer, dir) }) {
		s.dirs = append(s.dirs, dir)
	}
}

// All lists the skills, commands and agents by name.
func (s *Set) All() []Skill {
	all := slices.AppendSeq(slices.Collect(maps.Values(s.skills)), maps.Values(s.agents))
	slices.SortFunc(all, func(a, b Skill) int { return cmp.Or(strings.Compare(a.Name, b.Name), int(a.Kind-b.Kind)) })
	return all
}

// Dirs are the folders of the skills and the plugins, which may be read unasked.
func (s *Set) Dirs() []string { return slices.Clone(s.dirs) }

// Get finds what the person means by /name.
func (s *Set) Get(name string) (Skill, bool) {
	return lookUp(name, func(Skill) bool { return true }, s.skills, s.agents)
}

// Invocable finds what the model means by a name. If there is none, the error lists those that may have been meant.
func (s *Set) Invocable(name string, hasTask bool) (Skill, error) {
	order := []map[string]Skill{s.skills, s.agents}
	if hasTask {
		slices.Reverse(order)
	}
	offered := func(skill Skill) bool { return !skill.UserOnly }
	if skill, ok := lookUp(name, offered, order...); ok {
		return skill, nil
	}
	if skill, ok := lookUp("general", offered, order...); ok && strings.EqualFold(name, "general-purpose") {
		return skill, nil // Claude Code's name, which people's files use
	}
	if _, ok := s.Get(name); ok {
		return Skill{}, fmt.Errorf("only the person can run /%s", name)
	}
	return Skill{}, fmt.Errorf("there is no skill %q.\n%s", plain.Line(name, 200), s.suggest(name))
}

// lookUp takes a name in any letter case, and without its plugin or folder if only one has it.
func lookUp(name string, accept func(Skill) bool, order ...map[string]Skill) (Skill, bool) {
	name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "/")
	for _, byName := range order {
		if skill, ok := byName[name]; ok && accept(skill) {
			return skill, true
		}
	}
	for _, byName := range order {
		var matches []Skill
		for _, skill := range byName {
			if name != "" && strings.HasSuffix(skill.Name, ":"+name) && accept(skill) {
				matches = append(matches, skill)
			}
		}
		if len(matches) == 1 {
			return matches[0], true
		}
	}
	return Skill{}, false
}
