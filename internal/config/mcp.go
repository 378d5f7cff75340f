package config

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/text/weburl"
)

// MCPServer is a command to start or an address to reach.
type MCPServer struct {
	Command []string          `toml:"command,omitempty"`
	Env     map[string]string `toml:"env,omitempty"`
	Dir     string            `toml:"cwd,omitempty"`

	URL     string            `toml:"url,omitempty"`
	Headers map[string]string `toml:"headers,omitempty"`
	SSE     bool              `toml:"sse,omitempty"`

	// For an authorisation server that does not register clients by itself.
	ClientID     string   `toml:"client_id,omitempty"`
	ClientSecret string   `toml:"client_secret,omitempty"`
	CallbackPort int      `toml:"callback_port,omitempty"`
	Scopes       []string `toml:"scopes,omitempty"`

	Tools         []string `toml:"enabled_tools,omitempty"` // nil for all
	DisabledTools []string `toml:"disabled_tools,omitempty"`
}

// Offers reports whether the settings let a tool of the server be used.
func (s MCPServer) Offers(tool string) bool {
	return (s.Tools == nil || slices.Contains(s.Tools, tool)) && !slices.Contains(s.DisabledTools, tool)
}

// complaint says what is wrong with the server, if anything.
func (s MCPServer) complaint(name string) string {
	switch {
	case name == "" || strings.Contains(name, "/"):
		return "needs a name without a slash"
	case (len(s.Command) > 0 && s.Command[0] != "") == (s.URL != ""):
		return "needs either a command or a url"
	case s.URL != "" && !strings.Contains(s.URL, "${") && !weburl.Valid(s.URL):
		return "has a url that " + urlComplaint
	case s.CallbackPort < 0 || s.CallbackPort > 65535:
		return "has a callback port that is not from 1 to 65535"
	}
	return ""
}

// ServerFile names the file that describes an MCP server.
func (c *Config) ServerFile(name string) string { return c.serverFile[name] }

// UntrustedServers names the project's MCP servers that wait for trust.
func (c *Config) UntrustedServers() (names []string) {
	for _, l := range c.layers {
		if !c.trusts(l) {
			names = append(names, sortedKeys(l.MCP)...)
		}
	}
	return names
}

// addServers puts a layer's servers in force, over any of the same name.
func (c *Config) addServers(l *layer) {
	for name, server := range l.MCP {
		c.MCP[name], c.serverFile[name] = server, l.path
	}
}

// expandServers fills in the variables, and names those that are missing.
func (c *Config) expandServers() (warnings []error) {
	extra := map[string]string{"CLAUDE_PROJECT_DIR": c.project}
	for _, setting := range c.Env {
		name, value, _ := strings.Cut(setting, "=")
		extra[name] = value
	}
	for _, name := range sortedKeys(c.MCP) {
		e := expander{extra: extra}
		c.MCP[name] = c.MCP[name].mapped(e.text)
		if len(e.unset) > 0 {
			warnings = append(warnings, fmt.Errorf("%s: the MCP server %q uses %s, which is not set", c.serverFile[name], name, strings.Join(e.unset, " and ")))
		}
	}
	return warnings
}

// mapped passes each text that may hold a variable through change.
func (s MCPServer) mapped(change func(string) string) MCPServer {
	s.Command = slices.Clone(s.Command)
	for i, word := range s.Command {
		s.Command[i] = change(word)
	}
	s.Env, s.Headers = mapValues(s.Env, change), mapValues(s.Headers, change)
	s.Dir, s.URL, s.ClientID, s.ClientSecret = change(s.Dir), change(s.URL), change(s.ClientID), change(s.ClientSecret)
	return s
}
