package skills

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stet/internal/text/plain"
)

const (
	maxIndexSize   = 8000 // bytes: about 2,000 tokens in every request
	maxDescription = 1024 // characters, as the format allows
)

// Set is the skills found at one moment.
type Set struct {
	Problems []string // each names a file and a line, and is safe to print
	byName   map[string]Skill
}

// All lists the skills by name.
func (s *Set) All() []Skill {
	return slices.SortedFunc(maps.Values(s.byName), func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
}

// Get finds a skill by its name in any letter case.
func (s *Set) Get(name string) (Skill, bool) {
	skill, ok := s.byName[strings.ToLower(strings.TrimSpace(name))]
	return skill, ok
}

// Dirs are the skills' folders, which may be read unasked.
func (s *Set) Dirs() (dirs []string) {
	for _, skill := range s.All() {
		if skill.Dir != "" {
			dirs = append(dirs, skill.Dir)
		}
	}
	return dirs
}

// Index tells the model of the skills that it may invoke, one a line. To fit, descriptions shrink before names go.
func (s *Set) Index() string {
	skills := slices.DeleteFunc(s.All(), func(skill Skill) bool { return skill.UserOnly })
	for limit := 400; ; limit /= 2 {
		var index strings.Builder
		index.WriteString("Skills for invoke_skill:")
		listed := 0
		for _, skill := range skills {
			line := "\n- " + skill.Name
			if limit >= 50 {
				line += ": " + plain.Line(skill.Description, limit)
			}
			if index.Len()+len(line) > maxIndexSize {
				break
			}
			index.WriteString(line)
			listed++
		}
		if listed == len(skills) {
			return index.String()
		}
		if limit < 50 {
			return fmt.Sprintf("%s\n(and %d more)", index.String(), len(skills)-listed)
		}
	}
}

// Invocable finds a skill that the model may run, or says which there are.
func (s *Set) Invocable(name string) (Skill, error) {
	if skill, ok := s.Get(name); ok && !skill.UserOnly {
		return skill, nil
	}
	return Skill{}, fmt.Errorf("there is no skill %q.\n%s", name, s.Index())
}
