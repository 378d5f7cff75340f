package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"stet/internal/text/plain"
)

func (c *Config) trusts(l *layer) bool {
	if l.subject == "" || l.text == "" {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.granted[l.subject] == digest(l.text)
}

// tightening is the layer's mode, unless that is looser than the one in force.
func (l *layer) tightening(mode string) settings {
	if Mode(mode).Stricter(Mode(l.Mode)) {
		return settings{}
	}
	return settings{Mode: l.Mode}
}

// RequestTrust reports whether the person has agreed to something else that the project wants, such as a skill's model.
// If not, the request joins Untrusted. The text is both what they are shown and what their consent is tied to,
// so it must name everything that matters: "let the skill deploy use openai/gpt-6-luna".
func (c *Config) RequestTrust(request string) (granted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	granted = c.granted[request] == digest(request)
	if !granted && !slices.Contains(c.asked, request) {
		c.asked = append(c.asked, request)
	}
	return granted
}

// Untrusted lists what the project asks for and is not getting, in lines that are whole and safe to print.
func (c *Config) Untrusted() []string {
	var lines []string
	for _, l := range c.layers {
		if !c.trusts(l) {
			for _, request := range l.requests(c.layers[0].Mode) {
				lines = append(lines, l.subject+": "+request)
			}
		}
	}
	c.mu.Lock()
	lines = append(lines, c.asked...)
	c.mu.Unlock()
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(plain.Visible(line), "\n", "␊")
	}
	return lines
}

// Unreadable says which of the project's files could not be read, so that what they ask for is unknown.
func (c *Config) Unreadable() error {
	failures := slices.Clone(c.unreadable)
	for _, l := range c.layers {
		for _, note := range l.notes {
			if l.subject != "" && !slices.Contains(l.leftOut, note) {
				failures = append(failures, note)
			}
		}
	}
	return errors.Join(failures...)
}

// Trusted reports whether the project is getting all that it asks for.
func (c *Config) Trusted() bool { return len(c.Untrusted()) == 0 }

// Trust agrees to the project's files as Load read them and to every request so far. It derives the exported
// fields afresh, so flags are applied after it.
func (c *Config) Trust() error {
	agreed := map[string]string{}
	for _, l := range c.layers {
		if !c.trusts(l) {
			agreed[l.subject] = digest(l.text)
		}
	}
	c.mu.Lock()
	for _, request := range c.asked {
		agreed[request] = digest(request)
	}
	err := c.updateGrants(func(g *grants) {
		if g.Trusted == nil {
			g.Trusted = map[string]string{}
		}
		maps.Copy(g.Trusted, agreed)
	})
	if err == nil {
		maps.Copy(c.granted, agreed)
		c.asked = nil
	}
	c.mu.Unlock()
	c.merge()
	return err
}

// requests describes all of the layer that waits for trust. Values are shown as written, since a variable may
// hold a secret.
func (l *layer) requests(ownMode string) []string {
	var lines []string
	for _, name := range sortedKeys(l.MCP) {
		lines = append(lines, fmt.Sprintf("use the MCP server %s: %s", name, inline(l.MCP[name])))
	}
	for _, name := range sortedKeys(l.Providers) {
		lines = append(lines, fmt.Sprintf("set up the provider %s, which gets your key and code: %s", name, inline(l.Providers[name])))
	}
	for _, ref := range sortedKeys(l.Models) {
		lines = append(lines, fmt.Sprintf("describe the model %s: %s", ref, inline(l.Models[ref])))
	}
	for _, rule := range l.Permissions.Allow {
		lines = append(lines, "allow "+rule+" without asking")
	}
	for _, hook := range l.hooks() {
		lines = append(lines, hook.Request())
	}
	rest := l.settings
	rest.MCP, rest.Providers, rest.Models, rest.Hooks, rest.Permissions = nil, nil, nil, nil, Permissions{}
	if l.tightening(cmp.Or(ownMode, defaultMode)).Mode != "" {
		rest.Mode = ""
	}
	if text := inline(rest); text != "" {
		lines = append(lines, "set "+text)
	}
	return lines
}

// inline writes a table on one line. Going by the schema means that no key can be left out of a trust question.
func inline[T any](table T) string {
	var text strings.Builder
	_ = toml.NewEncoder(&text).SetTablesInline(true).Encode(table) // what was decoded can be encoded
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", ", ")
}
