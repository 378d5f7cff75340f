package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/config/claude"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
)

// readClaude reads Claude Code's settings, once, so that Trust agrees to what the person was shown.
func (c *Config) readClaude() {
	if c.claude != nil {
		return
	}
	for _, place := range claude.Places(c.project) {
		s, err := claude.ReadSettings(place)
		if err != nil {
			err = fmt.Errorf("%w; none of its rules and hooks is in force", err)
			s.Mistakes = append(s.Mistakes, err)
			if place.FromProject {
				c.unreadable = append(c.unreadable, err)
			}
		}
		c.claude = append(c.claude, s)
	}
}

// may reports whether a file of Claude Code's gets something that needs trust. Consent is to each thing on its own,
// since Claude Code adds to these files at every "always" answer, and that must not switch a project's guards off.
func (c *Config) may(s *claude.Settings, request string) bool { return c.mayAs(s, request, request) }

// mayAs is may for a request that is shown in other words than its consent is stored in.
func (c *Config) mayAs(s *claude.Settings, consent, shown string) bool {
	return !s.FromProject || c.requestTrust(requestIn(".claude/"+filepath.Base(s.Path), consent, shown))
}

// addPlugins finds the plugins that Claude Code's settings enable.
func (c *Config) addPlugins() (warnings []error) {
	enabled := map[string]bool{}
	for _, s := range c.claude {
		for _, id := range sortedKeys(s.Plugins) {
			verb := map[bool]string{true: "enable", false: "disable"}[s.Plugins[id]]
			if s.Plugins[id] != enabled[id] && c.may(s, verb+" the plugin "+id) {
				enabled[id] = s.Plugins[id]
			}
		}
	}
	c.Plugins, warnings = claude.Plugins(enabled, c.project, &c.Found)
	for i, plugin := range c.Plugins {
		if _, err := os.Stat(plugin.Data); err != nil { // stet makes nothing among Claude Code's files
			c.Plugins[i].Data = filepath.Join(DataDir(), "plugins", filepath.Base(plugin.Data))
		}
	}
	return warnings
}

// addClaude puts the rest of Claude Code's settings in force. Rules may name MCP servers, so those come first.
func (c *Config) addClaude() (warnings []error) {
	for _, s := range c.claude {
		warnings = append(warnings, s.Mistakes[:min(len(s.Mistakes), maxMistakes)]...)
		warnings = slices.Concat(warnings, c.addClaudeRules(s, "deny", s.Deny, &c.Permissions.Deny),
			c.addClaudeRules(s, "ask", s.Ask, &c.Permissions.Ask), c.addClaudeRules(s, "allow", s.Allow, &c.Permissions.Allow))
		c.addClaudeDirs(s)
		for _, name := range sortedKeys(s.Env) {
			if c.may(s, "give commands and hooks "+shownVariable(name, s.Env[name])) {
				c.Env = append(c.Env, name+"="+s.Env[name])
				c.Found.Use(s.Path, 1, "variable")
			}
		}
		c.Found = append(c.Found, s.Skipped...)
	}
	c.noteUnreadFiles()
	return append(warnings, c.addClaudeHooks()...)
}

// addClaudeRules warns of a restriction that it cannot put in force, since the person relies on it.
func (c *Config) addClaudeRules(s *claude.Settings, list string, written []string, to *[]string) (warnings []error) {
	rules := c.ClaudeRules(list != "allow")
	if !s.FromProject {
		rules.Base = s.Base
	}
	for _, text := range written {
		translated, err := rules.Translate(text)
		switch {
		case err != nil && rules.Restrict && !errors.Is(err, claude.ErrNoTool):
			warnings = append(warnings, fmt.Errorf("%s: the %s rule %s is not in force: %w", s.Path, list, plain.Line(text, 200), err))
		case err != nil:
			c.Found.Skip(s.Path, fmt.Sprintf("the %s rule %s", list, text), err.Error())
		case rules.Restrict || c.may(s, "allow "+text+" without asking"):
			*to = append(*to, translated...)
			c.Found.Use(s.Path, 1, list+" rule")
		}
	}
	return warnings[:min(len(warnings), maxMistakes)]
}

// ClaudeRules translates rules that are written in Claude Code's way.
func (c *Config) ClaudeRules(restrict bool) claude.Rules {
	return claude.Rules{Restrict: restrict, Servers: sortedKeys(c.MCP), Check: c.options.CheckRule}
}

func (c *Config) addClaudeDirs(s *claude.Settings) {
	for _, dir := range s.ExtraDirs {
		path := realpath.Of(home.Resolve(c.project, dir))
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			c.Found.Skip(s.Path, "the additional folder "+dir, "it is not a folder")
		} else if realpath.Inside(path, realpath.Of(home.Dir())) || slices.Contains([]string{realpath.Of("/tmp"), realpath.Of("/var/tmp")}, path) {
			c.Found.Skip(s.Path, "the additional folder "+dir, "commands could change all of it unasked; use --add-dir if you mean that")
		} else if !realpath.Inside(c.project, path) && c.may(s, "work in "+path+" as in the project") {
			c.ExtraDirs = append(c.ExtraDirs, path)
			c.Found.Use(s.Path, 1, "additional folder")
		}
	}
}

// shownVariable keeps what may be a secret out of questions, logs and the file of grants.
func shownVariable(name, value string) string {
	holds := func(part string) bool { return strings.Contains(strings.ToUpper(name), part) }
	if slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL"}, holds) || strings.Contains(value, "://") && strings.Contains(value, "@") {
		return fmt.Sprintf("%s (its value is not shown; its SHA-256 starts with %.16s)", name, digest(value))
	}
	return name + "=" + value
}

func (c *Config) addClaudeHooks() (warnings []error) {
	offIn := "" // the file that turns them off
	for _, s := range c.claude {
		if s.DisableHooks != nil && *s.DisableHooks != (offIn != "") && c.may(s, fmt.Sprintf("set disableAllHooks to %t", *s.DisableHooks)) {
			offIn = map[bool]string{true: s.Path}[*s.DisableHooks]
		}
	}
	if offIn != "" {
		c.Found.Skip(offIn, "the hooks of Claude Code's settings and plugins", "disableAllHooks is set")
		return nil
	}
	add := func(hook claude.Hook) {
		c.Hooks = append(c.Hooks, hook)
		c.Found.Use(hook.Path, 1, "hook")
	}
	for _, s := range c.claude {
		for _, hook := range s.Hooks {
			if c.mayAs(s, hook.Request(), hookRequest(hook)) {
				add(hook)
			}
		}
	}
	for _, plugin := range c.Plugins {
		hooks, mistakes := plugin.Hooks(&c.Found)
		warnings = append(warnings, mistakes[:min(len(mistakes), maxMistakes)]...)
		for _, hook := range hooks {
			add(hook)
		}
	}
	return warnings
}

// noteUnreadFiles names the files of other agents that stet has no use for.
func (c *Config) noteUnreadFiles() {
	note := func(path, what, why string) {
		if _, err := os.Stat(path); err == nil {
			c.Found.Skip(path, what, why)
		}
	}
	for _, dir := range slices.Compact([]string{claude.CodexDir(), filepath.Join(c.project, ".codex")}) {
		note(filepath.Join(dir, "hooks.json"), "Codex's hooks", "they expect Codex's own tools; stet's config.toml takes hooks of the same shape")
		note(filepath.Join(dir, "rules"), "Codex's command rules", "write them under [permissions] in stet's config.toml")
	}
	for _, l := range slices.Concat(c.otherServers.own, c.otherServers.project) {
		if keys := l.codexKeysLeftAside(); keys != nil {
			c.Found.Skip(l.path, strings.Join(keys, ", "), "of Codex's settings, stet takes only the MCP servers")
		}
	}
	if top := walk.ProjectTop(c.project); top != c.project && top != realpath.Of(home.Dir()) {
		note(filepath.Join(top, ".claude", "settings.json"), "the settings of the folder above", "as in Claude Code, they hold only when you start there")
	}
}

func (l *layer) codexKeysLeftAside() (keys []string) {
	if filepath.Ext(l.path) != ".toml" {
		return nil
	}
	for _, p := range findPlaces(l.text) {
		if !strings.EqualFold(p.key[0], "mcp_servers") && !slices.Contains(keys, p.key[0]) {
			keys = append(keys, p.key[0])
		}
	}
	return keys
}
