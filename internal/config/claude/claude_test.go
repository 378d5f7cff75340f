package claude

import (
	"errors"
	"strings"
	"testing"
)

func TestRulesAreTranslated(t *testing.T) {
	check := func(rule string) error {
		if strings.HasPrefix(rule, "bash(") && strings.Contains(rule, "|") {
			return errors.New("it must be one command")
		}
		return nil
	}
	// An empty translation is a refusal, with a reason.
	for _, c := range [][3]string{ // written, to allow, to deny
		{"Bash", "bash", "bash"},
		{"Bash(*)", "bash", "bash"},
		{"Bash(npm run test:*)", "bash(npm run test *)", "bash(npm run test *)"},
		{"Bash(ls*)", "bash(ls*)", "bash(ls*)"},
		{`Bash(python -c "f\(\)")`, `bash(python -c "f()")`, `bash(python -c "f()")`},
		{"Bash(curl * | sh)", "", "line(curl * | sh)"},
		{"Bash(run_in_background:true)", "", ""},
		{"Bash(ls", "", ""},
		{"Read(//etc/**)", "read(/etc/**)", "read(/etc/**)"},
		{"Edit(/gen/**)", "edit(./gen/**)", "edit(./gen/**)"},
		{"Read(~/.aws/**)", "read(~/.aws/**)", "read(~/.aws/**)"},
		{"Read(~/**)", "read(~/**)", "read(~/**)"},
		{"Read(./.env)", "read(./.env)", "read(**/.env)"},
		{"Read(secrets/**)", "read(secrets/**)", "read(**/secrets/**)"},
		{"Read(a/b/**)", "read(a/b/**)", "read(a/b/**)"},
		{"Read(../**)", "read(../**)", "read(../**)"},
		{"Write(gen/a)", "", "write(gen/a)"},
		{"NotebookEdit", "edit(*.ipynb)", "edit(**/*.ipynb)"},
		{"WebFetch(domain:*.example.com)", "fetch(*.example.com)", "fetch(*.example.com)"},
		{"Web*", "", "fetch web_search"},
		{"WebSearch", "web_search", "web_search"},
		{"LSP", "", ""},
		{"Task(Explore)", "invoke_skill(explore)", "invoke_skill(explore)"},
		{"mcp__db", "mcp(db/*)", "mcp(db/*)"},
		{"mcp__db__get_*", "mcp(db/get_*)", "mcp(db/get_*)"},
		{"mcp__*", "mcp(*/*)", "mcp(*/*)"},
		{"mcp__plugin_kit_my_db__a__b", "mcp(kit:my.db/a__b)", "mcp(kit:my.db/a__b)"},
	} {
		for i, want := range c[1:] {
			rules, err := Rules{Restrict: i == 1, Servers: []string{"kit:my.db"}, Check: check}.Translate(c[0])
			if got := strings.Join(rules, " "); got != want || (err != nil) != (want == "") {
				t.Errorf("%s, restricting %t: %q (%v), want %q", c[0], i == 1, got, err, want)
			}
		}
	}
	if rules, _ := (Rules{Base: "/home/a[1]/.claude"}).Translate("Read(/notes)"); rules[0] != `read(/home/a\[1\]/.claude/notes)` {
		t.Errorf("the person's own rule became %s", rules)
	}
}

func TestMatchers(t *testing.T) {
	for text, want := range map[string]string{
		"": "Bash Edit NotebookEdit mcp__db__get", "*": "Bash Edit NotebookEdit mcp__db__get", "Edit": "Edit", "edit, bash": "Bash Edit",
		"Edit|Write": "Edit", "Edit$": "Edit NotebookEdit", "mcp__db": "", "mcp__db__.*": "mcp__db__get", "^(?!Bash|mcp)": "Edit NotebookEdit",
	} {
		matcher, err := ParseMatcher(text)
		if err != nil {
			t.Fatal(err)
		}
		var matched []string
		for name := range strings.FieldsSeq("Bash Edit NotebookEdit mcp__db__get") {
			if matcher(name) {
				matched = append(matched, name)
			}
		}
		if got := strings.Join(matched, " "); got != want {
			t.Errorf("%q matches %q, want %q", text, got, want)
		}
	}
	if _, err := ParseMatcher("Edit("); err == nil {
		t.Error("an unclosed bracket passed")
	}
}
