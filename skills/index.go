package skills

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/internal/text/relevance"
)

// Sizes in bytes. The index is part of every request.
const (
	maxWholeIndex = 6000 // with every description
	maxDescribed  = 1500 // when there are more skills than that
	maxNames      = 2500
	maxLine       = 400 // characters of a description
)

const (
	fittingAtOnce = 5
	searchResults = 10
)

// Line is the skill as the model is told of it.
func (s Skill) Line() string {
	if s.Kind == Agent {
		return "- " + s.Name + " (needs a task): " + plain.Line(s.Description, maxLine)
	}
	return "- " + s.Name + ": " + plain.Line(s.Description, maxLine)
}

func (s *Set) offered() []Skill {
	return slices.DeleteFunc(s.All(), func(skill Skill) bool { return skill.UserOnly })
}

// partition decides which skills the index describes: all if they fit, else the built-in ones and the project's first.
func (s *Set) partition() (described, rest []Skill) {
	all, size := s.offered(), 0
	for _, skill := range all {
		size += len(skill.Line()) + 1
		if size > maxWholeIndex {
			break
		}
	}
	if size <= maxWholeIndex {
		return all, nil
	}
	size = 0
	for _, skill := range all {
		if skill.FromProject && size < maxDescribed {
			size += len(skill.Line()) + 1
		} else if skill.Dir != "" || skill.Kind != General {
			rest = append(rest, skill)
			continue
		}
		described = append(described, skill)
	}
	return described, rest
}

// Index tells the model of the skills that it may invoke. Of many, it gives only names, and Fitting gives the rest.
func (s *Set) Index() string {
	described, rest := s.partition()
	index := lines("Skills for invoke_skill:", described)
	if len(rest) == 0 {
		return index
	}
	var names []string
	size := 0
	for _, skill := range rest {
		size += len(skill.Name) + 2
		if size > maxNames {
			names = append(names, "…")
			break
		}
		names = append(names, skill.Name)
	}
	return fmt.Sprintf("%s\nOf %d more, a notice describes those that fit a prompt. To search them, give a few words as the skill.\n%s",
		index, len(rest), strings.Join(names, ", "))
}

// Fitting gives the skills that bear on a prompt and that the index does not describe.
func (s *Set) Fitting(prompt string) (fitting []Skill) {
	_, rest := s.partition()
	matches := relevance.Best(rest, searchText, prompt, fittingAtOnce)
	for _, match := range matches {
		if match.Score >= matches[0].Score/2 { // a word or two in common is mostly chance
			fitting = append(fitting, match.Item)
		}
	}
	return fitting
}

func searchText(skill Skill) string { return skill.Name + " " + skill.Description }

// suggest lists the skills that fit some words, or else gives the index.
func (s *Set) suggest(words string) string {
	var fitting []Skill
	for _, match := range relevance.Best(s.offered(), searchText, words, searchResults) {
		fitting = append(fitting, match.Item)
	}
	if fitting == nil {
		return s.Index()
	}
	return lines("These fit those words:", fitting)
}

func lines(title string, skills []Skill) string {
	all := []string{title}
	for _, skill := range skills {
		all = append(all, skill.Line())
	}
	return strings.Join(all, "\n")
}
