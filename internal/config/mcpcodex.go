package config

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// codexServer is a table under mcp_servers in Codex's config.toml.
type codexServer struct {
	Command, Cwd, URL string
	Args, Scopes      []string
	Env               map[string]string
	Enabled           *bool
	TokenVariable     string            `toml:"bearer_token_env_var"`
	Headers           map[string]string `toml:"http_headers"`
	HeaderVariables   map[string]string `toml:"env_http_headers"`
	EnabledTools      []string          `toml:"enabled_tools"`
	DisabledTools     []string          `toml:"disabled_tools"`
}

// readCodex reads only the servers of Codex's config.toml.
func readCodex(path string) *layer {
	text, err := readOptional(path)
	l := &layer{path: path, text: text}
	if err != nil {
		l.notes = []error{err}
	}
	if !strings.Contains(strings.ToLower(text), "mcp_servers") {
		return l
	}
	var file struct {
		Servers map[string]codexServer `toml:"mcp_servers"`
	}
	err = toml.Unmarshal([]byte(text), &file)
	if err != nil {
		line := 1
		if e, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = e.Position()
		}
		reason := strings.TrimPrefix(err.Error(), "toml: ")
		if strings.HasPrefix(reason, "cannot ") {
			reason = "this value is not of the type that Codex expects"
		}
		l.notes = []error{l.at(line, fmt.Sprintf("%s; the file's servers are left out", reason))}
		return l
	}
	l.MCP = map[string]MCPServer{}
	for _, name := range sortedKeys(file.Servers) {
		entry := file.Servers[name]
		complaint := entry.server().complaint(name)
		switch {
		case entry.Enabled != nil && !*entry.Enabled:
		case complaint == "":
			l.MCP[name] = entry.server()
		default:
			l.places = findPlaces(text)
			l.leftOut = append(l.leftOut, l.at(l.lineOf("mcp_servers", name), leftOut(name, complaint)))
		}
	}
	return l
}

func (c codexServer) server() MCPServer {
	s := MCPServer{Env: c.Env, Dir: c.Cwd, URL: c.URL, Headers: map[string]string{}, Scopes: c.Scopes, Tools: c.EnabledTools, DisabledTools: c.DisabledTools}
	if c.Command != "" {
		s.Command = append([]string{c.Command}, c.Args...)
	}
	maps.Copy(s.Headers, c.Headers)
	for header, variable := range c.HeaderVariables {
		s.Headers[header] = "${" + variable + ":-}"
	}
	if c.TokenVariable != "" {
		s.Headers["Authorization"] = "Bearer ${" + c.TokenVariable + "}"
	}
	return s
}
