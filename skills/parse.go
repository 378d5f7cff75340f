package skills

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"stet/internal/text/plain"
)

const maxName = 64

// mistake is something wrong in a skill's file.
type mistake struct {
	line   int
	reason string
}

// parse reads a skill that is called name unless it says otherwise. One that is usable may still have mistakes.
func parse(text, name string) (skill Skill, mistakes []mistake, usable bool) {
	fields, body, broken := splitFrontMatter(strings.ReplaceAll(text, "\r", "\n"))
	if broken != nil {
		return Skill{}, []mistake{*broken}, false
	}
	skill = Skill{Name: slug(name), Body: strings.TrimSpace(body)}
	modelLine := 0
	for _, f := range fields {
		var err error
		var value string
		var yes bool
		switch f.key {
		case "name":
			// A title such as "PDF tools" cannot follow a slash, so the folder's name stands.
			value, err = f.text()
			if value != "" && slug(value) == strings.ToLower(value) {
				skill.Name = slug(value)
			}
		case "description":
			skill.Description, err = f.text()
		case "model":
			skill.Model, err = f.text()
			if strings.EqualFold(skill.Model, "inherit") {
				skill.Model = ""
			}
			modelLine = f.line
		case "allowedtools", "tools":
			var written, refused []string
			written, err = f.list()
			if written != nil {
				skill.Tools, refused = toolRules(written)
			}
			for _, reason := range refused {
				mistakes = append(mistakes, mistake{f.line, reason})
			}
		case "agent":
			value, err = f.text()
			skill.ReadOnly = skill.ReadOnly || strings.EqualFold(value, "explore") || strings.EqualFold(value, "plan")
		case "readonly":
			yes, err = f.flag()
			skill.ReadOnly = skill.ReadOnly || yes
		case "fork":
			skill.Fork, err = f.flag()
		case "disablemodelinvocation":
			skill.UserOnly, err = f.flag()
		}
		if err != nil {
			return Skill{}, []mistake{{f.line, fmt.Sprintf("%s %v", f.written, err)}}, false
		}
	}
	if skill.Fork && skill.Model != "" {
		skill.Model = ""
		mistakes = append(mistakes, mistake{modelLine, "model is ignored, since a fork reads the cache of its parent's model"})
	}
	skill.Body = cmp.Or(skill.Body, skill.Description)
	if skill.Body == "" {
		return Skill{}, []mistake{{1, "has neither a description nor instructions"}}, false
	}
	first, _, _ := strings.Cut(strings.TrimLeft(skill.Body, "# \n"), "\n")
	skill.Description = plain.Line(cmp.Or(skill.Description, first), maxDescription)
	return skill, mistakes, true
}

// slug makes a name that can follow a slash.
func slug(name string) string {
	runes := []rune(strings.ToLower(name))
	for i, r := range runes {
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_.:", r) {
			runes[i] = '-'
		}
	}
	return string(runes[:min(len(runes), maxName)])
}
