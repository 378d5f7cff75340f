package config

import (
	"fmt"
	"path/filepath"

	"stet/internal/config/claude"
)

// addClaude puts Claude Code's settings in force.
func (c *Config) addClaude() (warnings []error) {
	enabled := map[string]bool{}
	for i, path := range []string{filepath.Join(claude.Dir(), "settings.json"), filepath.Join(c.project, ".claude/settings.json"), filepath.Join(c.project, ".claude/settings.local.json")} {
		file, err := claude.ReadObject(path)
		warnings = append(warnings, err)
		var plugins map[string]bool
		_ = claude.Decode(file["enabledPlugins"], &plugins)
		for _, id := range sortedKeys(plugins) {
			if i == 0 || plugins[id] != enabled[id] && c.RequestTrust(fmt.Sprintf("set the plugin %s to %t", id, plugins[id])) {
				enabled[id] = plugins[id]
			}
		}
	}
	var problems []error
	c.Plugins, problems = claude.Plugins(enabled, c.project, &c.Found)
	return append(warnings, problems...)
}
