package config

import "fmt"

// UseServers puts MCP servers in force that come from outside the settings, such as an editor's, over any of the same
// name. Their values are taken as they are, with no variables filled in. One that cannot work is left out with a warning.
func (c *Config) UseServers(servers map[string]MCPServer) {
	for _, name := range sortedKeys(servers) {
		if complaint := servers[name].complaint(name); complaint != "" {
			c.Warnings = append(c.Warnings, fmt.Sprintf("The MCP server %q %s, so it is left out.", name, complaint))
		} else {
			c.MCP[name] = servers[name]
		}
	}
}
