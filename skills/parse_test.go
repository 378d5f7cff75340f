package skills

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"stet/tools/permit"
)

func parse(text, name string) parsed {
	return reader{name: name, variables: []string{"${CLAUDE_PLUGIN_ROOT}", "/kit"}, servers: []string{"kit:db"}}.parse(text)
}

func TestFrontMatter(t *testing.T) {
	for front, want := range map[string]Skill{
		"":                                       {Description: "Title"},
		"name: Other\ndescription: Use when: x":  {Name: "other", Description: "Use when: x"},
		"name: PDF tools\nDescription : fix #12": {Description: "fix #12"},
		"description: >-\n  one\n\n  two: 2\n  ---":                                                          {Description: "one two: 2 ---"},
		"description: |\n\ttabbed\nlicense: [a] [b":                                                          {Description: "tabbed"},
		"description: wrapped\nwithout an indent, see: this":                                                 {Description: "wrapped without an indent, see: this"},
		"description: d\rread-only: true":                                                                    {Description: "d", ReadOnly: true},
		"description:\n  below":                                                                              {Description: "below"},
		`description: "a \"b\"" # note`:                                                                      {Description: `a "b"`},
		`description: 'it's here'`:                                                                           {Description: "it's here"},
		`description: [WIP] "soon"`:                                                                          {Description: `[WIP] "soon"`},
		`description: "Deploy" or "ship"`:                                                                    {Description: `"Deploy" or "ship"`},
		"  # note\n  description: d\n  metadata:\n    model: not-this":                                       {Description: "d"},
		"description: d\nmodel: inherit # same\nfork: Yes":                                                   {Description: "d", Fork: true},
		"description: d\ncontext: fork\nagent: Explore\nmodel: haiku":                                        {Description: "d", ReadOnly: true, Model: "haiku"},
		"description: Use it\n<example>\nContext: a\nuser: b\n</example>\nmodel: opus":                       {Description: "Use it <example> Context: a user: b </example>", Model: "opus"},
		"when_to_use: often\ndescription: d\nargument-hint: [a] [b\nuser-invocable: false":                   {Description: "d often", Hint: "[a] [b", ModelOnly: true},
		"description: d\nmaxTurns: 3\nskills: a, b\npermissionMode: plan\ndisallowedTools: Write, WebSearch": {Description: "d", MaxSteps: 3, Preload: []string{"a", "b"}, ReadOnly: true, Denied: []string{"write", "web_search"}},
		"description: d\nread_only: 'true'\ndisableModelInvocation: on":                                      {Description: "d", ReadOnly: true, UserOnly: true},
	} {
		got := parse("\n--- \n"+front+"\n---\n\n# Title\ntext\n", "folder")
		want.Body = "# Title\ntext"
		if want.Name == "" {
			want.Name = "folder"
		}
		if !reflect.DeepEqual(got.Skill, want) || got.mistakes != nil {
			t.Errorf("%q gave %+v %v", front, got.Skill, got.mistakes)
		}
	}
}

func TestAllowedTools(t *testing.T) {
	for written, want := range map[string]string{
		"Bash(${CLAUDE_PLUGIN_ROOT}/run:*), mcp__plugin_kit_db__query": "bash(/kit/run *)|mcp(kit:db/query)",
		"Edit(/src/**), edit(/tmp/**), mcp(db/*), Agent(a, b)":         "edit(./src/**)|edit(/tmp/**)|mcp(db/*)|invoke_skill(a)|invoke_skill(b)",
		"Read, Grep,Glob": "read|grep|glob",
		"Read Bash(git diff:*) Bash (npm run *) # note": "read|bash(git diff *)|bash(npm run *)",
		"[Edit, MultiEdit, 'Bash(*)', WebSearch]":       "edit|bash|web_search",
		"[Bash(git add:*, git commit:*), Task]":         "bash(git add *)|bash(git commit *)|invoke_skill",
		"\n- Read(src/**)\n- WebFetch(domain:a.test)":   "read(src/**)|fetch(a.test)",
		"\n  - mcp__db__query # why\n  - mcp__docs":     "mcp(db/query)|mcp(docs/*)",
		"[\n  Read,\n  Write\n]":                        "read|write",
		`"Read", "Write"`:                               "read|write",
		"Bash(git log #1)":                              "todo",
		"LSP":                                           "todo",
		"[]":                                            "todo",
		"Bash(git diff":                                 "todo",
		"'*'":                                           "",
		"# none":                                        "",
		"":                                              "",
	} {
		skill := parse("---\nallowed-tools: "+written+"\n---\nbody", "x")
		if got := strings.Join(skill.Tools, "|"); got != want {
			t.Errorf("%q gave %q, want %q", written, got, want)
		}
	}
}

func TestBrokenSkills(t *testing.T) {
	for text, want := range map[string]struct {
		line   int
		reason string
	}{
		"\n---\nname: x\nbody":                    {2, "the front matter that starts here has no closing ---"},
		"---\nname: x\nstray words\n---\nbody":    {3, `expected "key: value"`},
		"---\nname: x\ndescription: \"a\n---\nb":  {3, `description has no closing "`},
		"---\n\nallowed-tools: [Read\n---\nbody":  {3, "allowed-tools has no closing ]"},
		"---\nread-only: perhaps\n---\nbody":      {2, "read-only must be true or false"},
		"---\nname: x\ndescription:\n---\n\n\t\n": {1, "has neither a description nor instructions"},
	} {
		if got := parse(text, "x"); got.usable || !reflect.DeepEqual(got.mistakes, []mistake{{Line: want.line, Reason: want.reason}}) {
			t.Errorf("%q gave %v", text, got.mistakes)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"name: a\ndescription: b: c", "description: |\n  a", "tools: [Bash(a:*, b:*), mcp__a]", "description: '\nmodel: &a [*a]", "tools:\n- a: b"} {
		f.Add(seed, "a 'b c'")
	}
	f.Fuzz(func(t *testing.T, front, args string) {
		text := strings.ToValidUTF8("---\n"+front+"\n---\n$1 $ARGUMENTS[3] !`echo '$ARGUMENTS' $2`", "?")
		skill := parse(text, "x")
		mistakes, usable := skill.mistakes, skill.usable
		for _, m := range mistakes {
			if m.Line < 1 || m.Line > 1+strings.Count(text, "\n")+strings.Count(text, "\r") {
				t.Errorf("line %d", m.Line)
			}
		}
		if !usable && mistakes == nil || usable && (skill.Name == "" || strings.ContainsAny(skill.Name+skill.Description, "\n\x1b")) || !utf8.ValidString(filled(skill.Skill, args).Text) {
			t.Errorf("%+v %v", skill, mistakes)
		}
		for _, rule := range skill.Tools {
			if err := permit.CheckRule(rule); err != nil {
				t.Error(err)
			}
		}
	})
}
