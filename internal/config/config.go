// Package config holds stet's settings, provider keys, trust in projects and the model catalogue.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"stet/internal/config/claude"
	"stet/internal/config/found"
	"stet/internal/config/keymap"
	"stet/internal/files/home"
	"stet/internal/llm"
	"stet/internal/text/plain"
)

// Config is the settings in force in one project. Only Trust and SaveModel write its exported fields; the other
// methods are safe for concurrent use.
type Config struct {
	Model, Effort, Mode string
	KeepAlive           bool
	LongCache           bool
	ContextBudget       int
	CheckpointLimit     int64 // bytes, for each project
	Notify              bool
	Theme               string
	Vim                 bool
	Bindings            keymap.Map
	Permissions         Permissions
	MCP                 map[string]MCPServer
	OtherAgents         bool            // whether other agents' files are read
	Plugins             []claude.Plugin // installed, enabled and trusted
	Found               found.List      // in other agents' settings
	Hooks               []claude.Hook
	Env                 []string // NAME=value, for commands, hooks and MCP servers
	ExtraDirs           []string // real paths that count as the project
	Warnings            []string // safe to print

	project    string
	options    Options
	layers     []*layer
	merged     settings // of stet's own layers
	claude     []*claude.Settings
	unreadable []error // the project's files of which nothing could be read
	providers  map[string]provider
	models     modelTable // the person's own rows

	otherServers *serverFiles      // read once
	serverFile   map[string]string // by server

	mu      sync.Mutex
	granted map[string]string // subject to the digest that the person agreed to
	asked   []trustRequest    // requests that Ask has refused
	used    []string          // keys handed out
}

// Permissions are rules such as "bash(git log *)".
type Permissions struct {
	Allow []string `toml:"allow"`
	Ask   []string `toml:"ask"`
	Deny  []string `toml:"deny"`
}

// Dir is the folder of the person's own settings.
func Dir() string { return xdg("XDG_CONFIG_HOME", ".config") }

// DataDir is the folder of what stet stores.
func DataDir() string { return xdg("XDG_DATA_HOME", ".local/share") }

func xdg(variable, usual string) string {
	// A relative folder would be inside the project, which must not pass for the person.
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "stet")
	}
	return filepath.Join("/", home.Dir(), usual, "stet")
}

// Options are what Load needs to know from above, if permission rules matter.
type Options struct {
	// CheckRule says what is wrong with a rule. Another agent's rule that it refuses is left aside.
	CheckRule func(rule string) error
}

// Load is LoadWith for those that enforce no rules.
func Load(project string) (*Config, error) { return LoadWith(project, Options{}) }

// LoadWith reads the person's config.toml, then the project's .stet/config.toml, and other agents' settings.
func LoadWith(project string, options Options) (*Config, error) {
	project, err := filepath.Abs(project)
	if err != nil {
		return nil, err
	}
	if project, err = filepath.EvalSymlinks(project); err != nil {
		return nil, err
	}
	own, ownErr := readTOML(filepath.Join(Dir(), "config.toml"))
	shared, sharedErr := readTOML(filepath.Join(project, ".stet", "config.toml"))
	if err := errors.Join(ownErr, sharedErr); err != nil {
		return nil, err
	}
	shared.subject = ".stet/config.toml"

	c := &Config{project: project, options: options, layers: []*layer{own, shared}}
	saved, err := readState[grants](c.grantsFile())
	if err != nil {
		own.notes = append(own.notes, err)
	}
	c.granted = map[string]string{}
	maps.Copy(c.granted, saved.Trusted)
	c.merge()
	if err := c.checkNames(own); err != nil {
		return nil, err
	}
	return c, nil
}

// stetLayers is how many of the layers are stet's own files: the person's and the project's.
const stetLayers = 2

// merge derives the settings in force from the layers.
func (c *Config) merge() {
	all := settings{Mode: defaultMode, Theme: "auto", KeepAlive: new(true), LongCache: new(false), Notify: new(true), ContextBudget: new(200_000),
		CheckpointMB: new(2048), OtherAgents: new(true), Vim: new(false), ExportTraces: new(false)}
	var warnings []error
	c.layers = c.layers[:stetLayers]
	for _, l := range c.layers {
		warnings = append(warnings, l.notes...)
		if c.trusts(l) {
			overlay(&all, l.settings)
		} else {
			overlay(&all, l.tightening(all.Mode))
		}
	}
	c.merged = all
	c.Model, c.Effort, c.Mode, c.Theme = all.Model, all.Effort, all.Mode, all.Theme
	c.KeepAlive, c.LongCache, c.Notify, c.ContextBudget = *all.KeepAlive, *all.LongCache, *all.Notify, *all.ContextBudget
	c.Vim, c.Bindings = *all.Vim, all.Keys.bindings()
	c.CheckpointLimit = int64(*all.CheckpointMB) << 20

	c.OtherAgents = *all.OtherAgents
	c.Plugins, c.Found, c.Hooks, c.Env, c.ExtraDirs = nil, nil, nil, nil, nil
	c.Permissions, c.MCP, c.serverFile = Permissions{}, map[string]MCPServer{}, map[string]string{}
	c.providers, c.models = builtInProviders(), modelTable{}
	if c.OtherAgents {
		c.readClaude()
		warnings = append(warnings, c.addPlugins()...)
		warnings = append(warnings, c.addOtherServers()...)
	}
	for _, l := range c.layers {
		c.Permissions.Deny = append(c.Permissions.Deny, l.Permissions.Deny...)
		c.Permissions.Ask = append(c.Permissions.Ask, l.Permissions.Ask...)
		if !c.trusts(l) {
			continue
		}
		c.Permissions.Allow = append(c.Permissions.Allow, l.Permissions.Allow...)
		c.Hooks = append(c.Hooks, l.hooks()...)
		c.addServers(l)
		c.addProviders(l)
		if l.subject != "" {
			// Only a warning: a project may name a provider that its author alone has defined.
			warnings = append(warnings, c.checkNames(l))
		}
	}
	if c.OtherAgents {
		c.addLocalServers()
		warnings = append(warnings, c.addClaude()...)
	}
	warnings = append(warnings, c.expandServers()...)
	c.noteClouds()
	if c.Model == "" {
		c.Model = c.savedModel()
	}
	c.Warnings = nil
	if err := errors.Join(warnings...); err != nil {
		c.Warnings = strings.Split(plain.Visible(err.Error()), "\n")
	}
}

func (c *Config) addProviders(l *layer) {
	for name, spec := range l.Providers {
		p := c.providers[strings.ToLower(name)]
		p.name = strings.ToLower(name)
		c.providers[p.name] = p.with(spec, filepath.Dir(l.path))
	}
	for ref, spec := range l.Models {
		name, id, _ := strings.Cut(ref, "/")
		ref = strings.ToLower(name) + "/" + id
		row := c.models[ref]
		overlay(&row, spec)
		c.models[ref] = row
	}
}

// checkNames finds the mistakes that only show once the layers are put together.
func (c *Config) checkNames(l *layer) error {
	var mistakes []error
	for _, name := range sortedKeys(l.Providers) {
		if p := c.providers[strings.ToLower(name)]; !p.builtIn() && p.address() == "" {
			mistakes = append(mistakes, l.mistake(fmt.Sprintf("is not built in, so it needs a base_url; the nearest built-in provider is %s",
				nearest(name, sortedKeys(builtInProviders()))), "providers", name))
		}
	}
	for _, ref := range sortedKeys(l.Models) {
		name, id, _ := strings.Cut(ref, "/")
		if p, err := c.provider(name); err != nil {
			mistakes = append(mistakes, l.mistake("names an "+err.Error(), "models", ref))
		} else if row := c.row(c.identify(p, id, llm.Listing{})); !strings.HasSuffix(id, "*") && row.halfPriced() {
			mistakes = append(mistakes, l.mistake("needs both an input and an output price", "models", ref))
		}
	}
	if l.Model != "" {
		if _, _, err := c.split(l.Model); err != nil {
			mistakes = append(mistakes, l.mistake("names an "+err.Error(), "model"))
		}
	}
	return errors.Join(mistakes[:min(len(mistakes), maxMistakes)]...)
}

// CheckRules gives each permission rule in force to check, and names the file and line of those that it refuses.
func (c *Config) CheckRules(check func(rule string) error) error {
	var mistakes []error
	for _, l := range c.layers {
		lists := map[string][]string{"deny": l.Permissions.Deny, "ask": l.Permissions.Ask}
		if c.trusts(l) {
			lists["allow"] = l.Permissions.Allow
		}
		for _, list := range sortedKeys(lists) {
			for _, rule := range lists[list] {
				if err := check(rule); err != nil {
					mistakes = append(mistakes, l.at(l.lineOf("permissions", list, rule), err.Error()))
				}
			}
		}
	}
	return errors.Join(mistakes...)
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
