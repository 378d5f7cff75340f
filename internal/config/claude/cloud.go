package claude

import (
	"maps"
	"strings"
)

var cloudSwitches = []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"}

// takeCloud keeps the variables of a person's file that sets up a cloud. It removes from own, the variables that are for
// Claude Code itself, those that stet then uses too.
func (s *Settings) takeCloud(own map[string]string) {
	for _, name := range cloudSwitches {
		if own[name] != "" && !s.FromProject {
			s.CloudEnv = maps.Clone(s.Env)
			maps.Copy(s.CloudEnv, own)
		}
	}
	maps.DeleteFunc(own, func(name, _ string) bool { return s.CloudEnv != nil && aboutCloud(name) })
}

func aboutCloud(name string) bool {
	for _, word := range []string{"_BEDROCK", "_VERTEX", "_FOUNDRY"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return strings.HasPrefix(name, "ANTHROPIC_") && strings.HasSuffix(name, "_MODEL")
}
