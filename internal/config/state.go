package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
)

// readState reads one of the small JSON files in which stet remembers the person's choices.
func readState[T any](path string) (T, error) {
	var state, none T
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return none, nil
	}
	if err != nil {
		return none, err
	}
	// The parser's message is dropped, because it could quote a key.
	if json.Unmarshal(data, &state) != nil {
		return none, fmt.Errorf("%s is damaged; mend or delete it", path)
	}
	return state, nil
}

func updateState[T any](path string, change func(*T)) error {
	return filelock.InFolder(filepath.Dir(path), func() error {
		state, err := readState[T](path)
		if err != nil {
			return err
		}
		change(&state)
		data, err := json.Marshal(state, json.Deterministic(true), jsontext.Multiline(true), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		return atomicfile.Write(path, bytes.NewReader(append(data, '\n')), 0o600)
	})
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// grants are what the person has agreed to in one project. They are kept outside it, where a clone cannot bring them.
type grants struct {
	Project string            `json:"project"` // for a person reading the file
	Rules   []string          `json:"rules,omitempty"`
	Trusted map[string]string `json:"trusted,omitempty"`
	// Welcomed says that the person has been told what was found in other agents' files.
	Welcomed bool `json:"welcomed,omitzero"`
}

func (c *Config) grantsFile() string {
	return filepath.Join(DataDir(), "grants", digest(c.project)[:32]+".json")
}

func (c *Config) updateGrants(change func(*grants)) error {
	return updateState(c.grantsFile(), func(g *grants) {
		g.Project = c.project
		change(g)
	})
}

// FirstWelcome is true the first time that it is called for a project.
func (c *Config) FirstWelcome() bool {
	if saved, err := readState[grants](c.grantsFile()); err != nil || saved.Welcomed {
		return false
	}
	_ = c.updateGrants(func(g *grants) { g.Welcomed = true }) // at worst the person is told again
	return true
}

// SavedRules are the project's "always" answers, oldest first, including those of other running processes.
func (c *Config) SavedRules() []string {
	saved, _ := readState[grants](c.grantsFile()) // Load has warned of damage
	return saved.Rules
}

// SaveRule remembers an "always" answer for this project.
func (c *Config) SaveRule(rule string) error {
	return c.updateGrants(func(g *grants) {
		if !slices.Contains(g.Rules, rule) {
			g.Rules = append(g.Rules, rule)
		}
	})
}

// RemoveRule forgets a saved rule.
func (c *Config) RemoveRule(rule string) error {
	return c.updateGrants(func(g *grants) {
		g.Rules = slices.DeleteFunc(g.Rules, func(saved string) bool { return saved == rule })
	})
}

type choices struct {
	Model   string            `json:"model"`
	Servers map[string]string `json:"servers,omitempty"` // by provider: addresses that replace the usual ones
}

func choicesFile() string { return filepath.Join(DataDir(), "choices.json") }

// SaveModel makes ref the Model, now and whenever no config.toml names one.
func (c *Config) SaveModel(ref string) error {
	if _, _, err := c.split(ref); err != nil {
		return err
	}
	c.Model = ref
	return updateState(choicesFile(), func(saved *choices) { saved.Model = ref })
}

// SaveServer remembers where a local provider's server is, for whenever nothing else says.
func SaveServer(provider, address string) error {
	return updateState(choicesFile(), func(saved *choices) {
		if saved.Servers == nil {
			saved.Servers = map[string]string{}
		}
		saved.Servers[provider] = address
	})
}

// savedModel lapses with its provider or its key, so that a logout leads back to the first screen.
func (c *Config) savedModel() string {
	if saved, _ := readState[choices](choicesFile()); saved.Model != "" {
		if p, _, err := c.split(saved.Model); err == nil && c.HasKey(p.name) {
			return saved.Model
		}
	}
	return ""
}
