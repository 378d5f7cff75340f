package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
	"stet/internal/files/realpath"
)

// AddServer appends a server to the person's config.toml, or to the project's, and gives the file's path.
func (c *Config) AddServer(name string, server MCPServer, toProject bool) (path string, err error) {
	if complaint := server.complaint(name); complaint != "" {
		return "", errors.New("the server " + complaint)
	}
	target := c.layers[0]
	if toProject {
		target = c.layers[1]
	}
	return target.path, c.editServers(target, func(l *layer) (string, error) {
		if _, taken := l.MCP[name]; taken {
			return "", fmt.Errorf("%s already has a server %q; remove that first", l.path, name)
		}
		var table strings.Builder
		if err := toml.NewEncoder(&table).SetTablesInline(true).Encode(server); err != nil {
			return "", err
		}
		l.MCP[name] = server
		return strings.TrimLeft(strings.TrimRight(l.text, "\n")+"\n\n", "\n") + "[" + dotted([]string{"mcp", name}) + "]\n" + table.String(), nil
	})
}

// RemoveServer takes a server out of the config.toml that has it, and gives the file's path.
func (c *Config) RemoveServer(name string) (path string, err error) {
	for _, target := range slices.Backward(c.layers[:stetLayers]) {
		if _, ok := target.MCP[name]; ok {
			return target.path, c.editServers(target, func(l *layer) (string, error) {
				delete(l.MCP, name)
				return l.without("mcp", name), nil
			})
		}
	}
	for _, l := range c.layers {
		if _, ok := l.MCP[name]; ok {
			path = l.path
		}
	}
	if file := c.serverFile[name]; file != "" {
		path = file
	}
	if path == "" {
		return "", fmt.Errorf("there is no MCP server %q; `stet mcp list` shows them", name)
	}
	return "", fmt.Errorf("%s comes from %s, which stet never writes; remove it or switch it off there", name, path)
}

// editServers rewrites a file as text, so that its comments stay. edit changes the layer's servers to what the new
// text should give, and nothing is written unless it does.
func (c *Config) editServers(target *layer, edit func(l *layer) (text string, err error)) error {
	path := realpath.Of(target.path)
	if target.subject != "" && !realpath.Inside(c.project, path) {
		return fmt.Errorf("%s leads out of the project", target.path)
	}
	return filelock.InFolder(Dir(), func() error {
		l, err := readTOML(target.path)
		if err != nil {
			return err
		}
		l.subject = target.subject
		trusted := c.trusts(l)
		l.MCP = maps.Collect(maps.All(l.MCP))
		text, err := edit(l)
		if err != nil {
			return err
		}
		if after, err := parseTOML(target.path, text); err != nil || !sameSettings(l.settings, after.settings) {
			return fmt.Errorf("%s has its servers in a form other than [mcp.NAME] tables; edit it by hand", target.path)
		}
		mode := fs.FileMode(0o600) // headers may hold keys
		if info, err := os.Stat(path); err == nil {
			mode = info.Mode().Perm()
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		err = atomicfile.Write(path, strings.NewReader(text), mode)
		if err != nil || l.subject == "" || !trusted {
			return err
		}
		return c.updateGrants(func(g *grants) { // the person's own change needs no second consent
			g.Trusted = maps.Collect(maps.All(g.Trusted))
			g.Trusted[l.subject] = digest(text)
		})
	})
}

func sameSettings(a, b settings) bool { return inline(a) == inline(b) }

// without gives the layer's text less a table, from its header to its last value.
func (l *layer) without(table ...string) string {
	lines := strings.SplitAfter(l.text, "\n")
	inTable := map[int]bool{} // by the line of each key; the last key of a line has the longest name
	for _, p := range l.places {
		inTable[p.line] = len(p.key) >= len(table) && slices.Equal(p.key[:len(table)], table)
	}
	var kept strings.Builder
	dropping := false
	for i, line := range lines {
		if inside, hasKey := inTable[i+1]; hasKey {
			dropping = inside
		}
		content := strings.TrimSpace(line)
		if !dropping || strings.HasPrefix(content, "#") || content == "" && !strings.HasSuffix(kept.String(), "\n\n") {
			kept.WriteString(line)
		}
	}
	return strings.TrimLeft(strings.TrimRight(kept.String(), "\n")+"\n", "\n")
}

// inline writes a table on one line.
func inline[T any](table T) string {
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).Encode(table) // what was decoded can be encoded
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", ", ")
}
