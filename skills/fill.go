package skills

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"stet/internal/text/plain"
)

const maxCommands = 50

// Use is one use of a skill.
type Use struct {
	Args             string
	Project, Session string // ${CLAUDE_PROJECT_DIR} and ${CLAUDE_SESSION_ID}
	// Run gives what takes the place of a !`command`.
	Run func(command string) string
}

// Filled is a skill's text for one use.
type Filled struct {
	Text     string
	Mentions string // the prose of it, where an @ may name a file; code and the output of commands are left out
	LeftOver bool   // the text has no place for some of the arguments
}

// Fill puts in the arguments and the output of commands. Neither is looked at again, so they stay text.
func (s Skill) Fill(use Use) Filled {
	all := regions(s.Body)
	f := &filler{Skill: s, Use: use, words: Words(use.Args), numbering: s.numbering(all), taken: map[int]bool{}, inCode: map[string]string{}}
	var text, mentions strings.Builder
	commands := 0
	for _, r := range all {
		filled, err := f.fill(r)
		switch {
		case r.kind == prose:
			mentions.WriteString(filled)
		case r.kind != shell:
			mentions.WriteString("\n")
		case err != nil:
			filled = fmt.Sprintf("[`%s` was not run: %v]", r.text, err)
		case commands == maxCommands:
			filled = fmt.Sprintf("[`%s` was not run: a skill may run %d commands]", filled, maxCommands)
		default:
			commands++
			filled = use.Run(filled)
		}
		text.WriteString(filled)
	}
	if len(f.inCode) > 0 {
		text.WriteString("\n\nThe code above is as its author wrote it. Where it means this run's arguments:")
		for _, name := range slices.Sorted(maps.Keys(f.inCode)) {
			fmt.Fprintf(&text, " $%s is %q.", name, f.inCode[name])
		}
	}
	if files, _ := os.ReadDir(s.Dir); len(files) > 1 {
		text.WriteString("\n\nThis skill's files are in " + s.Dir)
	}
	return Filled{Text: plain.Valid(text.String()), Mentions: mentions.String(), LeftOver: !f.whole && len(f.taken) < len(f.words)}
}

type filler struct {
	Skill
	Use
	numbering
	words  []string
	taken  map[int]bool      // the words that have a place
	whole  bool              // $ARGUMENTS has one
	inCode map[string]string // the arguments that code may mean
}

func (f *filler) fill(r region) (string, error) {
	var text strings.Builder
	done := 0
	for _, p := range placeholders(r.text) {
		value, words, ok := f.valueOf(r, p)
		if !ok {
			continue
		}
		if r.kind == shell {
			var err error
			value, err = quotingAt(r.text, p.start).quote(value, words)
			if err != nil {
				return "", err
			}
		}
		text.WriteString(r.text[done:p.start] + value)
		done = p.end
	}
	return text.String() + r.text[done:], nil
}

// valueOf gives what a placeholder stands for, whole and as words.
func (f *filler) valueOf(r region, p placeholder) (value string, words []string, ok bool) {
	if value := f.variable(p.name); value != "" {
		return value, []string{value}, true
	}
	if p.name == "ARGUMENTS" {
		f.whole = true
		if len(f.words) == 0 {
			return p.fallback, Words(p.fallback), true
		}
		return strings.TrimSpace(f.Args), f.words, true
	}
	index, certain := slices.Index(f.Arguments, p.name), r.kind != codeBlock
	if inside, ok := strings.CutPrefix(p.name, "ARGUMENTS["); ok {
		index, _ = strconv.Atoi(strings.TrimSuffix(inside, "]"))
		certain = true
	} else if n := p.digit() - f.first; n >= 0 && n < f.count {
		index, certain = n, f.meansArgument(r, p)
	}
	switch {
	case index < 0:
		return "", nil, false
	case index >= len(f.words):
		// In prose, a $2 that stays shows the model what is missing.
		stays := p.digit() >= 0 && p.fallback == "" && r.kind != shell
		return p.fallback, Words(p.fallback), certain && !stays
	case !certain:
		if r.kind != shell {
			f.inCode[p.name] = f.words[index]
		}
		return "", nil, false
	}
	f.taken[index] = true
	return cmp.Or(f.words[index], p.fallback), f.words[index : index+1], true
}

func (f *filler) variable(name string) string {
	switch {
	case name == "CLAUDE_SKILL_DIR":
		return f.Dir
	case name == "CLAUDE_PROJECT_DIR":
		return f.Project
	case name == "CLAUDE_SESSION_ID":
		return f.Session
	case name == "CLAUDE_PLUGIN_ROOT" && f.Plugin != nil:
		return f.Plugin.Root
	case name == "CLAUDE_PLUGIN_DATA" && f.Plugin != nil:
		return f.Plugin.Data
	}
	return ""
}
