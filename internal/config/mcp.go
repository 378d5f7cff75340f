package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MCPServer is a command to start or an address to reach.
type MCPServer struct {
	Command []string          `toml:"command,omitempty"`
	Env     map[string]string `toml:"env,omitempty"`
	URL     string            `toml:"url,omitempty"`
	Headers map[string]string `toml:"headers,omitempty"`
}

// complaint says what is wrong with the server, if anything.
func (s MCPServer) complaint(name string) string {
	switch {
	case name == "" || strings.Contains(name, "/"):
		return "needs a name without a slash"
	case (len(s.Command) > 0 && s.Command[0] != "") == (s.URL != ""):
		return "needs either a command or a url"
	case s.URL != "" && !strings.Contains(s.URL, "${") && !isURL(s.URL):
		return "has a url that " + urlComplaint
	}
	return ""
}

// readMCP reads a .mcp.json. Other programs share that file, so unknown fields pass and a mistake is only a note.
func readMCP(path string) *layer {
	text, err := readOptional(path)
	l := &layer{path: path, text: text}
	if info, _ := os.Stat(path); info != nil && info.IsDir() {
		return l // the sandbox of another stet holds the name with a folder
	}
	if err != nil {
		l.notes = []error{err}
	} else if strings.TrimSpace(text) != "" {
		l.parseMCP()
	}
	return l
}

func (l *layer) parseMCP() {
	var file struct {
		Servers map[string]jsontext.Value `json:"mcpServers"`
	}
	if err := json.Unmarshal([]byte(l.text), &file, json.MatchCaseInsensitiveNames(true)); err != nil || file.Servers == nil {
		offset, reason := 0, `expected {"mcpServers": {"NAME": {…}}}`
		if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, reason = int(e.ByteOffset), "not valid JSON: "+e.Err.Error()
		}
		l.note(offset, reason+"; its servers are left out")
		return
	}
	l.MCP = map[string]MCPServer{}
	for _, name := range sortedKeys(file.Servers) {
		var entry struct {
			Type, Command, URL string
			Args               []string
			Env, Headers       map[string]string
			Disabled           bool
		}
		err := json.Unmarshal(file.Servers[name], &entry, json.MatchCaseInsensitiveNames(true))
		server := MCPServer{Env: entry.Env, URL: entry.URL, Headers: entry.Headers}
		if entry.Command != "" {
			server.Command = append([]string{entry.Command}, entry.Args...)
		}
		complaint := server.complaint(name)
		if e, ok := errors.AsType[*json.SemanticError](err); ok {
			complaint = fmt.Sprintf("must have %s at %s", describe(e.GoType), cmp.Or(e.JSONPointer, "/"))
		} else if err != nil {
			complaint = "cannot be read: " + err.Error()
		} else if strings.EqualFold(entry.Type, "sse") {
			complaint = `uses the old "sse" transport, and stet speaks "stdio" and "http"`
		}
		switch {
		case entry.Disabled:
		case complaint == "":
			l.MCP[name] = server
		case len(l.notes) < maxMistakes:
			l.note(strings.Index(l.text, string(file.Servers[name])), fmt.Sprintf("the server %q %s, so it is left out", name, complaint))
		}
	}
}

func (l *layer) note(offset int, message string) {
	l.notes = append(l.notes, l.at(1+strings.Count(l.text[:max(0, min(offset, len(l.text)))], "\n"), message))
}

// addServers puts a layer's servers in force, and names the variables that they lack.
func (c *Config) addServers(l *layer) (warnings []error) {
	for _, name := range sortedKeys(l.MCP) {
		var e expander
		written := l.MCP[name]
		server := MCPServer{Env: e.values(written.Env), URL: e.text(written.URL), Headers: e.values(written.Headers)}
		for _, word := range written.Command {
			server.Command = append(server.Command, e.text(word))
		}
		c.MCP[name] = server
		if len(e.unset) > 0 {
			warnings = append(warnings, fmt.Errorf("%s: the MCP server %q uses %s, which is not set", l.path, name, strings.Join(e.unset, " and ")))
		}
	}
	return warnings
}

// expander replaces ${NAME} and ${NAME:-default}. A bare $NAME stays, since it may be meant for a shell.
type expander struct {
	names, unset []string // the variables met, and those with neither a value nor a default
}

func (e *expander) text(text string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		name, fallback, hasFallback := strings.Cut(inside, ":-")
		value := "${" + inside + "}"
		if isName(name, "_") {
			found, set := os.LookupEnv(name)
			value, e.names = cmp.Or(found, fallback), append(e.names, name)
			if !set && !hasFallback {
				e.unset = append(e.unset, name)
			}
		}
		out.WriteString(before + value)
		text = after
	}
}

func (e *expander) values(written map[string]string) map[string]string {
	if len(written) == 0 {
		return nil
	}
	expanded := make(map[string]string, len(written))
	for _, name := range sortedKeys(written) {
		expanded[name] = e.text(written[name])
	}
	return expanded
}
