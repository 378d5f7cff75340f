package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func (u user) atHome(name, text string) {
	path := filepath.Join(u.Home, name)
	check(u.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(u.t, os.WriteFile(path, []byte(text), 0o644))
}

func (u user) results() (text string) {
	for _, result := range u.last().Results() {
		text += result.Text + "\n"
	}
	return text
}

func TestClaudeCodesSettingsHoldFromTheFirstStart(t *testing.T) {
	u := newUser(t)
	u.atHome(".claude/settings.json", `{"permissions": {"deny": ["Bash(git commit:*)"], "ask": ["Bash(touch *)"]}, "env": {"MINE": "m"}, "statusLine": {}}`)
	u.write(".claude/settings.json", `{"permissions": {"deny": ["Read(secrets/**)", "Edit(/gen/**)"], "allow": ["Bash(a | b)"]}, "env": {"THEIRS": "t"},
		"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo checked >&2; exit 2"}]}]}}`)
	u.write("lib/secrets/key", "hunter2")
	turn := func(flags ...string) outcome {
		u.will(call("read", "file", "lib/secrets/key"), call("write", "file", "gen/a", "text", "x"), call("write", "file", "lib/gen/a", "text", "x"),
			bash("git commit -m x"), bash("touch a"), bash("echo [$MINE$THEIRS]"))
		return u.exits(0, u.run(append(flags, "-p", "--mode", "yolo", "Go.")...))
	}
	holds(t, turn().err, "Picked up from other agents' files: 3 deny rules, 1 ask rule, 1 variable; 2 things left aside", "not trusted")
	holds(t, u.results(), "denies lib/secrets/key", "denies gen/a", "wrote 1 line", "denies `git commit -m x`", "asks first", "[m]")
	equal(t, "whether an untrusted hook ran", strings.Contains(u.results(), "checked"), false)

	holds(t, u.ok("trust"), "THEIRS=t", "at PostToolUse (Bash): echo checked")
	equal(t, "whether the second start repeats the line", strings.Contains(turn("-c").err, "Picked up"), false)
	holds(t, u.results(), "[mt]", "says: checked")
	holds(t, u.ok("doctor"), "~/.claude/settings.json: 1 deny rule, 1 ask rule, 1 variable", "statusLine: stet draws", "the allow rule Bash(a | b)", "PostToolUse (Bash)")
	u.unbroken()
}

func TestTrustNamesAFileThatItCannotParse(t *testing.T) {
	for _, name := range []string{".claude/settings.json", ".claude/settings.local.json", ".mcp.json"} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.write(name, "{\n oops")
			u.fails(1, name+":2: not valid JSON", "trust")
		})
	}
}

func TestTrustGoesOnPastOneBadEntry(t *testing.T) {
	u := newUser(t)
	u.write(".mcp.json", `{"mcpServers": {"empty": {}}}`)
	holds(t, u.exits(0, u.run("trust")).err, `"empty"`, "left out")
}

func TestRulesAndInstructionsOnTheCommandLine(t *testing.T) {
	u := newUser(t)
	u.will(call("write", "file", "src/a", "text", "x"), call("write", "file", "src/b", "text", "x"), call("write", "file", "c", "text", "x"), call("mcp", "action", "call", "tool", "db/drop"))
	u.ok("-p", "--mode", "ask", "--allow", "edit(src/**)", "--deny", "Edit(src/b)", "--deny", "mcp__db", "--instructions", "Be terse.", "Go.")
	holds(t, u.results(), "wrote 1 line", "denies src/b", "no rule allows changing c", "mcp(db/*) denies")
	equal(t, "whether the instructions were sent", u.last().Contains("Be terse."), true)
	u.ok("-p", "-c", "More.")
	holds(t, u.last().Tail(), "no longer hold")
	u.unbroken()
	u.fails(2, `--deny: rule "nonsense(x)"`, "-p", "--deny", "nonsense(x)", "Go.")
}

func TestTheManualsHooksLoad(t *testing.T) {
	u := newUser(t)
	page, err := os.ReadFile("../../../../docs/hooks.md")
	check(t, err)
	var settings strings.Builder
	for _, example := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		settings.WriteString(example[1])
	}
	u.write(".stet/config.toml", settings.String())
	holds(t, u.ok("trust"), "at PostToolUse (Edit|Write)", "at Stop")
}
