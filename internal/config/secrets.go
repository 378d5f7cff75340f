package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"stet/internal/text/redact"
)

// AddSecrets has credentials that were got while running blanked from now on.
func (c *Config) AddSecrets(values ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, value := range values {
		if !slices.Contains(c.used, value) {
			c.used = append(c.used, value)
		}
	}
}

// KeyVars lists every variable that may hold a credential of stet's own, sorted. Commands and hooks do not get them.
func (c *Config) KeyVars() []string {
	e := expander{names: slices.Concat(searchKeyVars(), c.traceKeyVars())}
	for _, p := range c.providers {
		e.names = slices.Concat(e.names, p.usualKeyVars(), p.keyVars())
		for _, value := range p.credentials() {
			e.text(value)
		}
	}
	slices.Sort(e.names)
	return slices.Compact(e.names)
}

// Secrets are the keys known now, longest first so that blanking one never leaves part of another.
func (c *Config) Secrets() []string {
	stored, _ := readState[storedKeys](KeyFile())
	c.mu.Lock()
	secrets := slices.AppendSeq(slices.Clone(c.used), maps.Values(stored))
	c.mu.Unlock()
	secrets = append(secrets, loginSecrets()...)
	secrets = append(secrets, c.traceSecrets()...)
	keyVars := c.KeyVars()
	for _, name := range keyVars {
		secrets = append(secrets, env(name))
	}
	for _, p := range c.providers {
		for name, value := range p.claudeVars {
			if slices.Contains(keyVars, name) {
				secrets = append(secrets, strings.TrimSpace(value))
			}
		}
		for _, value := range p.credentials() {
			secrets = append(secrets, redact.Credential(new(expander).text(value)))
		}
	}
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < redact.Shortest })
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(secrets)
}
