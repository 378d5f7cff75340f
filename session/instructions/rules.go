package instructions

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"stet/internal/files/realpath"
	"stet/skills/frontmatter"
)

const maxRuleEntries = 2000 // files and folders under one rules folder

// rule is a file under .claude/rules.
type rule struct {
	path, text string
	by         chooser
	base       string   // the folder that its patterns start from
	patterns   []string // empty if it always applies
}

// findRules loads the rules under dir that always apply, and notes the others.
func (l *loader) findRules(dir, base string, by chooser) {
	count, visited, entriesLeft := 0, map[string]bool{}, maxRuleEntries
	var visit func(folder string)
	visit = func(folder string) {
		entries, _ := os.ReadDir(folder + "/")
		if len(entries) == 0 || visited[realpath.Of(folder)] {
			return
		}
		visited[realpath.Of(folder)] = true // people link folders of rules, also in circles
		for _, entry := range entries {
			entriesLeft--
			path := filepath.Join(folder, entry.Name())
			switch {
			case entriesLeft < 0:
				return
			case entry.Name()[0] == '.':
			case strings.EqualFold(filepath.Ext(path), ".md") && !entry.IsDir():
				if l.findRule(rule{path: path, by: by, base: base}) {
					count++
				}
			case !entry.Type().IsRegular():
				visit(path)
			}
		}
	}
	visit(dir)
	if entriesLeft < 0 {
		l.fail(dir, fmt.Sprintf("the rules after its first %d files and folders", maxRuleEntries))
	}
	l.found.Use(dir, count, "rule file")
}

func (l *loader) findRule(r rule) (usable bool) {
	text, ok := l.text(r.path, r.by, 0)
	if !ok {
		return false
	}
	fields, body, broken := frontmatter.Split(text)
	if broken == nil {
		r.patterns, broken = patternsOf(fields)
	}
	if broken != nil {
		l.fail(r.path, fmt.Sprintf("line %d: %s", broken.Line, broken.Reason))
		return false
	}
	r.text = trim(body)
	if len(r.patterns) == 0 {
		l.readRule(r)
	} else {
		delete(l.seen, realpath.Of(r.path)) // it is not sent yet, and another file may import it
		l.rules = append(l.rules, r)
	}
	return true
}

func (l *loader) readRule(r rule) {
	switch {
	case len(r.patterns) > 0 && l.earlier[realpath.Of(r.path)], l.has(r.text):
	case len(r.patterns) > 0 && r.text != "":
		l.add(r.path, "For "+strings.Join(r.patterns, ", ")+":\n"+r.text, r.text, r.by, 0)
	default:
		l.add(r.path, r.text, r.text, r.by, 0)
	}
}

func patternsOf(fields []frontmatter.Field) ([]string, *frontmatter.Mistake) {
	for _, f := range fields {
		if f.Key != "paths" {
			continue
		}
		patterns, err := f.Entries(",\n")
		if err != nil {
			return nil, &frontmatter.Mistake{Line: f.Line, Reason: "paths " + err.Error()}
		}
		for _, pattern := range patterns {
			if !doublestar.ValidatePattern(pattern) {
				return nil, &frontmatter.Mistake{Line: f.Line, Reason: pattern + " has an unmatched [ or {"}
			}
		}
		return patterns, nil
	}
	return nil, nil
}

// matches reads the patterns as .gitignore would: one without a slash matches at any depth, a folder stands for all
// that is in it, and ! takes a match back.
func (r rule) matches(path string) (matched bool) {
	if !realpath.Inside(r.base, path) {
		return false
	}
	name, _ := filepath.Rel(r.base, path)
	for _, pattern := range r.patterns {
		pattern, negated := strings.CutPrefix(strings.TrimSuffix(pattern, "/"), "!")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		// The brackets of a route such as app/[id] are meant as they stand.
		literal := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(pattern)
		for _, glob := range []string{pattern, pattern + "/**", literal, literal + "/**"} {
			if doublestar.MatchUnvalidated(glob, name) {
				matched = !negated
			}
		}
	}
	return matched
}
