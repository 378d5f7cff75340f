package config

import (
	"errors"
	"io/fs"
	"maps"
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

const maxClaudeState = 64 << 20 // some versions keep every prompt in ~/.claude.json

// serverFiles is the MCP servers of other agents' files. A later layer wins.
type serverFiles struct {
	own      []*layer
	project  []*layer // they need trust
	local    *layer   // the person's own for this project
	disabled []string // in Claude Code's /mcp
}

// addOtherServers puts in force the servers that stet's own files win over, and makes layers of the project's files.
func (c *Config) addOtherServers() (warnings []error) {
	if c.otherServers == nil {
		c.otherServers = c.readOtherServers()
	}
	var layers []*layer
	for _, plugin := range c.Plugins {
		layers = append(layers, c.pluginServers(plugin)...)
	}
	for _, l := range append(layers, c.otherServers.own...) {
		c.addOwnServers(l)
		warnings = append(warnings, l.notes...)
	}
	for _, l := range c.otherServers.project {
		c.layers = append(c.layers, l)
		warnings = append(warnings, l.notes...)
		if c.trusts(l) {
			c.Found.Use(l.path, len(l.MCP), "MCP server")
		}
	}
	return warnings
}

// addLocalServers comes last, since in Claude Code these win over the project's.
func (c *Config) addLocalServers() {
	local := *c.otherServers.local
	local.MCP = maps.Clone(local.MCP)
	for name := range c.layers[0].MCP {
		delete(local.MCP, name)
	}
	c.addOwnServers(&local)
}

// addOwnServers leaves a server that cannot be used to `stet doctor`, since the person may never miss it.
func (c *Config) addOwnServers(l *layer) {
	c.addServers(l)
	c.Found.Use(l.path, len(l.MCP), "MCP server")
	for _, problem := range l.leftOut {
		line, why, _ := strings.Cut(strings.TrimPrefix(problem.Error(), plain.Visible(l.path)+":"), ": ")
		c.Found.Skip(l.path, "line "+line, why)
	}
}

func (c *Config) readOtherServers() *serverFiles {
	user, local, choices := c.readClaudeState()
	shared := readMCP(filepath.Join(c.project, ".mcp.json"))
	shared.subject = ".mcp.json"
	files := &serverFiles{
		own: []*layer{readCodex(filepath.Join(claude.CodexDir(), "config.toml")), user}, project: []*layer{shared},
		local: local, disabled: choices.DisabledMCPServers,
	}
	if dir := filepath.Join(c.project, ".codex"); dir != realpath.Of(claude.CodexDir()) {
		codex := readCodex(filepath.Join(dir, "config.toml"))
		codex.subject = ".codex/config.toml"
		files.project = []*layer{codex, shared}
	}
	for _, l := range files.project {
		l.notes = append(l.notes, l.leftOut...)
	}
	for _, s := range c.claude {
		choices.DisabledMCPJSONServers = append(choices.DisabledMCPJSONServers, s.DisabledServers...)
	}
	shared.drop(choices.DisabledMCPJSONServers)
	for _, l := range []*layer{user, local, shared} {
		l.drop(files.disabled)
	}
	return files
}

// drop takes out servers that the person has switched off. Claude Code writes a plugin's as plugin:PLUGIN:SERVER.
func (l *layer) drop(names []string) {
	for _, name := range names {
		delete(l.MCP, strings.TrimPrefix(name, "plugin:"))
	}
}

// claudeProject is what ~/.claude.json holds for one folder.
type claudeProject struct {
	MCPServers                                 claude.Object
	DisabledMCPServers, DisabledMCPJSONServers []string
}

// readClaudeState reads the servers of ~/.claude.json, and keeps nothing else of it.
func (c *Config) readClaudeState() (user, local *layer, choices claudeProject) {
	path := filepath.Join("/", home.Dir(), ".claude.json")
	if filepath.IsAbs(os.Getenv("CLAUDE_CONFIG_DIR")) {
		path = filepath.Join(claude.Dir(), ".claude.json")
	}
	text, err := plain.ReadFile(path, maxClaudeState)
	user, local = &layer{path: path, text: text}, &layer{path: path, text: text}
	defer func() { user.text, local.text = "", "" }()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		user.notes = []error{err}
	}
	var file struct {
		MCPServers claude.Object
		Projects   map[string]claudeProject
	}
	if strings.TrimSpace(text) == "" || !decodeJSON(user, &file) {
		return user, local, choices
	}
	choices, ok := file.Projects[c.project]
	if !ok {
		choices = file.Projects[walk.ProjectTop(c.project)]
	}
	user.parseServers(file.MCPServers)
	local.parseServers(choices.MCPServers)
	return user, local, choices
}

// pluginServers reads a plugin's .mcp.json and what its manifest holds or points to. They are named PLUGIN:SERVER.
func (c *Config) pluginServers(plugin claude.Plugin) (layers []*layer) {
	paths, arePaths := plugin.Paths("mcpServers")
	for _, path := range slices.Compact(append([]string{filepath.Join(plugin.Root, ".mcp.json")}, paths...)) {
		if extension := filepath.Ext(path); extension == ".mcpb" || extension == ".dxt" {
			c.Found.Skip(plugin.Root, filepath.Base(path), "stet does not unpack bundles of MCP servers")
		} else {
			layers = append(layers, readMCP(path))
		}
	}
	if !arePaths {
		layers = append(layers, readMCP(filepath.Join(plugin.Root, ".claude-plugin", "plugin.json")))
	}
	for _, l := range layers {
		written := l.MCP
		l.MCP = map[string]MCPServer{}
		for name, server := range written {
			server = server.mapped(plugin.Expand)
			if len(server.Command) > 0 {
				env := map[string]string{"CLAUDE_PLUGIN_ROOT": plugin.Root, "CLAUDE_PLUGIN_DATA": plugin.Data}
				maps.Copy(env, server.Env)
				server.Env = env
			}
			l.MCP[strings.ReplaceAll(plugin.Name, "/", "-")+":"+name] = server
		}
		l.drop(c.otherServers.disabled)
	}
	return layers
}
