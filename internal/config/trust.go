package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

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
	return c.requestTrust(trustRequest{consent: request, shown: request})
}

// trustRequest is something that is asked for on its own. Stored consent is tied to the first text, so that stays as
// it is however the second is worded.
type trustRequest struct{ consent, shown string }

// requestIn is a request that a file makes.
func requestIn(file, consent, shown string) trustRequest {
	return trustRequest{consent: file + ": " + consent, shown: shownFrom(file, shown)}
}

func shownFrom(file, request string) string { return request + " (from " + file + ")" }

func (c *Config) requestTrust(r trustRequest) (granted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	granted = c.granted[r.consent] == digest(r.consent)
	if !granted && !slices.Contains(c.asked, r) {
		c.asked = append(c.asked, r)
	}
	return granted
}

// Untrusted lists what the project asks for and is not getting, in lines that are whole and safe to print.
func (c *Config) Untrusted() []string {
	var lines []string
	for _, l := range c.layers {
		if !c.trusts(l) {
			for _, request := range l.requests(c.layers[0].Mode) {
				lines = append(lines, shownFrom(l.subject, request))
			}
		}
	}
	c.mu.Lock()
	for _, r := range c.asked {
		lines = append(lines, r.shown)
	}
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
	for _, r := range c.asked {
		agreed[r.consent] = digest(r.consent)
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
