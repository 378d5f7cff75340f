package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/config/claude"
)

func (h fixture) claudeOwn(text string) { h.write(filepath.Join(claude.Dir(), "settings.json"), text) }

func (h fixture) claudeShared(name, text string) {
	h.write(filepath.Join(h.project, ".claude", name), text)
}

func hookJSON(command string) string {
	return `"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}`
}

func commands(c *Config) (names []string) {
	for _, hook := range c.Hooks {
		names = append(names, hook.Command)
	}
	return names
}

func TestAProjectsClaudeSettingsOnlyTightenUntilTrusted(t *testing.T) {
	h := newFixture(t)
	h.claudeOwn(`{"permissions": {"allow": ["Bash(ls)"], "deny": ["Read(/notes)"]}, "env": {"A": 1, "ANTHROPIC_MODEL": "x"}, ` + hookJSON("own") + `}`)
	h.claudeShared("settings.json", `{"permissions": {"allow": ["Bash(make)"], "ask": ["Bash(git push:*)"], "deny": ["Edit(/gen/**)"]}, `+hookJSON("shared")+`}`)
	local := `{"env": {"B": "2", "DB_TOKEN": "hunter2"}, "permissions": {"allow": [%s]}}`
	h.claudeShared("settings.local.json", fmt.Sprintf(local, ""))
	c := h.load()
	equal(t, c.Permissions, Permissions{
		Allow: []string{"bash(ls)"}, Ask: []string{"bash(git push *)"}, Deny: []string{"read(" + claude.Dir() + "/notes)", "edit(./gen/**)"},
	})
	equal(t, c.Env, []string{"A=1"})
	equal(t, commands(c), []string{"own"})
	requests := strings.Join(c.Untrusted(), "\n")
	mentions(t, requests, "allow Bash(make)", "B=2", "DB_TOKEN", "at Stop: shared")
	equal(t, strings.Contains(requests, "hunter2"), false)

	h.must(c.Trust())
	equal(t, c.Env, []string{"A=1", "B=2", "DB_TOKEN=hunter2"})
	equal(t, c.Found.Used(), "2 deny rules, 2 allow rules, 3 variables, 1 ask rule, 2 hooks")

	// What is added asks by itself, and the rest stays in force.
	h.claudeShared("settings.local.json", fmt.Sprintf(local, `"Bash(rm:*)"`))
	c = h.load()
	equal(t, c.Untrusted(), []string{"allow Bash(rm:*) without asking (from .claude/settings.local.json)"})
	equal(t, commands(c), []string{"own", "shared"})

	h.own("other_agents = false")
	c = h.load()
	equal(t, fmt.Sprint(c.Permissions, c.Env, c.Hooks, c.Found, c.Untrusted()), "{[] [] []} [] [] [] []")
}

func TestAProjectNeedsTrustToSwitchThePersonsGuardsOff(t *testing.T) {
	h := newFixture(t)
	root := filepath.Join(claude.Dir(), "plugins/cache/m/guard/1")
	h.write(filepath.Join(root, "hooks/hooks.json"), `{`+hookJSON("usual")+`}`)
	h.write(filepath.Join(root, "more.json"), `{`+hookJSON("named")+`}`)
	h.write(filepath.Join(root, ".claude-plugin/plugin.json"), `{"name": "kit", "hooks": ["./hooks/hooks.json", "./more.json", {`+hookJSON("inline")+`}]}`)
	h.write(filepath.Join(claude.Dir(), "plugins/installed_plugins.json"), fmt.Sprintf(`{"version": 2, "plugins": {
		"guard@m": [{"installPath": %[1]q}], "off@m": [{"installPath": %[1]q}], "elsewhere@m": [{"installPath": %[1]q, "projectPath": "/other"}]}}`, root))
	h.claudeOwn(`{"enabledPlugins": {"guard@m": true, "off@m": false, "elsewhere@m": true}, "permissions": {"deny": ["Bash"]}}`)
	h.claudeShared("settings.json", `{"disableAllHooks": true, "enabledPlugins": {"guard@m": false}}`)
	h.shared("other_agents = false")
	c := h.load()
	equal(t, commands(c), []string{"inline", "usual", "named"})
	equal(t, c.Permissions.Deny, []string{"bash"})
	equal(t, fmt.Sprint(len(c.Plugins), c.Plugins[0].Name, c.Plugins[0].Root), "1kit"+root)
	mentions(t, strings.Join(c.Found.Skipped(), "\n"), "elsewhere@m: it is enabled but not installed")
	mentions(t, strings.Join(c.Untrusted(), "\n"), "disableAllHooks", "disable the plugin guard@m", "other_agents")
	h.must(c.Trust())
	equal(t, len(c.Hooks)+len(c.Plugins), 0)
}

func TestAMistakeInClaudeSettingsCostsOnlyItself(t *testing.T) {
	h := newFixture(t)
	h.claudeOwn("\ufeff{\r\n" + `"permissions": {"deny": [7, "Bash(rm:*)", "LSP", "Agent(model:opus)",], /* why not */ "ask": "Edit", "defaultMode": "plan"}, "env": [], "statusLine": {},
		"hooks": {"Setup": [], "PreToolUse": [{"matcher": "ExitPlanMode", "hooks": [{"command": "x"}]}], "stop": [{"matcher": "(", "hooks": []}, {"hooks": [{"type": "prompt"}, {"command": 1}, {"type": "command"}, {"command": "fine"}]}]}}`)
	h.claudeShared("settings.json", "{\n\"permissions\": {\n\"deny\": [\"Bash\" \"Edit\"]}}")
	c := h.load()
	equal(t, c.Permissions, Permissions{Ask: []string{"edit"}, Deny: []string{"bash(rm *)"}})
	equal(t, commands(c), []string{"fine"})
	mentions(t, strings.Join(c.Warnings, "\n"), "each entry of permissions.deny", "env must be", `the matcher "("`, "needs text for its command", "has no command", "Agent(model:opus) is not in force",
		"settings.json:3: not valid JSON")
	mentions(t, strings.Join(c.Found.Skipped(), "\n"), "LSP: stet has no such tool", "defaultMode", "statusLine", "Setup", "type prompt", "hook for ExitPlanMode")
	mentions(t, fmt.Sprint(c.Unreadable()), "settings.json:3")
}

func TestCodexsOtherSettingsAreNamed(t *testing.T) {
	h := newFixture(t)
	h.write(filepath.Join(claude.CodexDir(), "config.toml"), "approval_policy = 'never'\n[[hooks.Stop]]\n[mcp_servers.a]\ncommand = 'a'")
	equal(t, h.load().Found.Skipped(), []string{"approval_policy, hooks: of Codex's settings, stet takes only the MCP servers"})
}

func TestMistakesInOwnHooksAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[[hooks.PostToolUs]]\nhooks = [{command = 'x'}]":           "config.toml:1: hooks.PostToolUs is not an event; the nearest is PostToolUse",
		"[[hooks.Stop]]\ncommand = 'x'":                             "config.toml:2: unknown key hooks.Stop.command",
		"[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncomand = 'x'":        "config.toml:3: unknown key hooks.Stop.hooks.comand; the nearest valid key is command",
		"[[hooks.Stop]]\nhooks = [{command = 'x', timeout = '3s'}]": "config.toml:2: hooks.Stop.hooks.timeout must be a number",
		"[[hooks.Stop]]\nmatcher = '('\nhooks = [{command = 'x'}]":  "neither a list of names nor",
		"[hooks]\nStop = 'x'":                                       "hooks.Stop must be a list of tables",
	} {
		h := newFixture(t)
		h.own(text)
		_, err := Load(h.project)
		mentions(t, fmt.Sprint(err), want)
	}
}

func BenchmarkLoadWithClaudeSettings(b *testing.B) {
	for _, rules := range []int{0, 20, 2000} {
		b.Run(fmt.Sprint(rules, " rules"), func(b *testing.B) {
			h := newFixture(b)
			var allow []string
			for i := range rules {
				allow = append(allow, fmt.Sprintf(`"Bash(make target%d:*)"`, i))
			}
			if rules > 0 {
				h.claudeShared("settings.local.json", `{"permissions": {"allow": [`+strings.Join(allow, ",")+`]}, `+hookJSON("x")+`}`)
			}
			h.must(h.load().Trust())
			for b.Loop() {
				h.load()
			}
		})
	}
}
