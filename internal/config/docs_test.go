package config

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func manual(h fixture) string {
	text, err := os.ReadFile("../../docs/configuration.md")
	h.must(err)
	return string(text)
}

func TestManualListsEveryKey(t *testing.T) {
	h := newFixture(t)
	tables := []string{"keys", "search", "permissions", "hooks", "providers", "models", "mcp"}
	for heading, schema := range map[string]reflect.Type{
		"## Settings":      reflect.TypeFor[settings](),
		"### `[permission": reflect.TypeFor[Permissions](),
		"### `[providers":  reflect.TypeFor[providerSpec](),
		"### `[models":     reflect.TypeFor[modelSpec](),
		"### `[search":     reflect.TypeFor[searchSpec](),
		"### `[mcp":        reflect.TypeFor[MCPServer](),
	} {
		_, section, _ := strings.Cut(manual(h), heading)
		section, _, _ = strings.Cut(section, "\n#")
		var listed []string
		for _, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(section, -1) {
			listed = append(listed, strings.Split(row[1], "`, `")...)
		}
		slices.Sort(listed)
		equal(t, listed, slices.DeleteFunc(sortedKeys(fieldsOf(schema)), func(key string) bool { return slices.Contains(tables, key) }))
	}
}

func TestManualExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```(toml|json)\n(.*?)```").FindAllStringSubmatch(manual(newFixture(t)), -1)
	equal(t, len(examples), 5)
	for _, example := range examples {
		h := newFixture(t)
		map[string]func(string){"toml": h.shared, "json": h.servers}[example[1]](example[2])
		c := h.load()
		equal(t, c.Trusted(), false)
		h.must(c.Trust())
		equal(t, c.Warnings, nil)
		for _, m := range c.Models() {
			_, _, err := c.Resolve(m.Ref())
			h.must(err)
		}
	}
}
