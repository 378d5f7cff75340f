package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/claude"
)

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

// parseMCP takes the servers under a key, or at the top as many plugins have them.
func (l *layer) parseMCP() {
	var top claude.Object
	var wrapped struct{ MCPServers, Servers claude.Object }
	if !decodeJSON(l, &top) || !decodeJSON(l, &wrapped) {
		return
	}
	delete(top, "$schema")
	for _, servers := range []claude.Object{wrapped.MCPServers, wrapped.Servers, top} {
		if servers != nil {
			l.parseServers(servers)
			return
		}
	}
}

func decodeJSON[T any](l *layer, into *T) (ok bool) {
	err := claude.DecodeFile(l.text, into)
	if err != nil {
		offset, reason := 0, `expected {"mcpServers": {"NAME": {…}}}`
		if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, reason = int(e.ByteOffset), "not valid JSON: "+e.Err.Error()
		}
		l.notes = append(l.notes, l.atOffset(offset, reason+"; its servers are left out"))
	}
	return err == nil
}

// jsonServer is a server as Claude Code describes it.
type jsonServer struct {
	Type, Command, Cwd, URL string
	Args                    []string
	Env, Headers            map[string]string
	HeadersHelper           string
	Disabled                bool
	OAuth                   struct {
		ClientID, Scopes string
		CallbackPort     int
	}
}

func (l *layer) parseServers(servers claude.Object) {
	l.MCP = map[string]MCPServer{}
	for _, name := range sortedKeys(servers) {
		var entry jsonServer
		err := claude.Decode(servers[name], &entry)
		server := entry.server()
		complaint := server.complaint(name)
		e, mistyped := errors.AsType[*json.SemanticError](err)
		switch {
		case entry.Disabled:
			continue
		case mistyped:
			complaint = fmt.Sprintf("must have %s at %s", describe(e.GoType), cmp.Or(e.JSONPointer, "/"))
		case !slices.Contains([]string{"", "stdio", "http", "sse", "streamablehttp"}, lettersOf(entry.Type)):
			complaint = fmt.Sprintf("uses the transport %q, and stet speaks stdio, http and sse", entry.Type)
		case entry.HeadersHelper != "":
			complaint = "has a headersHelper, which stet does not run; give it headers"
		case strings.Contains(string(servers[name]), "${user_config."):
			complaint = "needs options that Claude Code keeps to itself; add it with `stet mcp add`"
		}
		if complaint == "" {
			l.MCP[name] = server
		} else if len(l.leftOut) < maxMistakes {
			l.leftOut = append(l.leftOut, l.atOffset(strings.Index(l.text, string(servers[name])), leftOut(name, complaint)))
		}
	}
}

func leftOut(name, complaint string) string {
	return fmt.Sprintf("the server %q %s, so it is left out", name, complaint)
}

func lettersOf(word string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(word))
}

func (j jsonServer) server() MCPServer {
	s := MCPServer{
		Env: j.Env, Dir: j.Cwd, URL: j.URL, Headers: j.Headers, SSE: lettersOf(j.Type) == "sse",
		ClientID: j.OAuth.ClientID, CallbackPort: j.OAuth.CallbackPort,
	}
	if j.Command != "" {
		s.Command = append([]string{j.Command}, j.Args...)
	}
	if j.OAuth.Scopes != "" {
		s.Scopes = strings.Fields(j.OAuth.Scopes)
	}
	return s
}

func (l *layer) atOffset(offset int, message string) error {
	return l.at(1+strings.Count(l.text[:max(0, min(offset, len(l.text)))], "\n"), message)
}
