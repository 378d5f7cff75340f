package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"stet/internal/text/weburl"
)

// settings is a config.toml. A zero field is one that the file leaves unset.
type settings struct {
	Model         string                  `toml:"model,omitempty"`
	Effort        string                  `toml:"effort,omitempty"`
	Mode          string                  `toml:"mode,omitempty"`
	KeepAlive     *bool                   `toml:"keep_alive,omitempty"`
	LongCache     *bool                   `toml:"long_cache,omitempty"`
	ContextBudget *int                    `toml:"context_budget,omitempty"`
	CheckpointMB  *int                    `toml:"checkpoint_mb,omitempty"`
	Notify        *bool                   `toml:"notify,omitempty"`
	OtherAgents   *bool                   `toml:"other_agents,omitempty"`
	Theme         string                  `toml:"theme,omitempty"`
	Vim           *bool                   `toml:"vim,omitempty"`
	Keys          keyTable                `toml:"keys,omitempty"`
	ExportTraces  *bool                   `toml:"export_traces,omitempty"`
	Search        searchSpec              `toml:"search,omitempty"`
	Permissions   Permissions             `toml:"permissions,omitempty"`
	Hooks         hookTable               `toml:"hooks,omitempty"`
	Providers     map[string]providerSpec `toml:"providers,omitempty"`
	Models        modelTable              `toml:"models,omitempty"`
	MCP           map[string]MCPServer    `toml:"mcp,omitempty"`
}

type providerSpec struct {
	Wire         string            `toml:"wire,omitempty"`
	BaseURL      string            `toml:"base_url,omitempty"`
	KeyEnv       string            `toml:"api_key_env,omitempty"`
	KeyCommand   string            `toml:"api_key_command,omitempty"`
	Headers      map[string]string `toml:"headers,omitempty"`
	Region       string            `toml:"region,omitempty"`
	Profile      string            `toml:"profile,omitempty"`
	Project      string            `toml:"project,omitempty"`
	Resource     string            `toml:"resource,omitempty"`
	DefaultModel string            `toml:"default_model,omitempty"`
	Local        *bool             `toml:"local,omitempty"`
	Timeout      string            `toml:"timeout,omitempty"`
	Markers      *bool             `toml:"cache_markers,omitempty"`
	TTL          string            `toml:"cache_ttl,omitempty"`
	LongTTL      string            `toml:"cache_long_ttl,omitempty"`
}

// modelTable has rows by PROVIDER/MODEL. A name that ends in * gives defaults to the models that begin like it.
type modelTable map[string]modelSpec

type modelSpec struct {
	Base          string   `toml:"base_model,omitempty"`
	Window        int      `toml:"window,omitempty"`
	MaxOutput     int      `toml:"max_output,omitempty"`
	Thinking      string   `toml:"thinking,omitempty"`
	Efforts       []string `toml:"efforts,omitempty"`
	AppendsEffort *bool    `toml:"appends_effort,omitempty"`
	TextOnly      *bool    `toml:"text_only,omitempty"`

	Markers      *bool  `toml:"cache_markers,omitempty"`
	TTL          string `toml:"cache_ttl,omitempty"`
	LongTTL      string `toml:"cache_long_ttl,omitempty"`
	Minimum      int    `toml:"cache_minimum,omitempty"`
	Grain        int    `toml:"cache_grain,omitempty"`
	UncachedTail int    `toml:"cache_uncached_tail,omitempty"`

	Input      *float64 `toml:"input,omitempty"`
	Read       *float64 `toml:"read,omitempty"`
	Write      *float64 `toml:"write,omitempty"`
	WriteLong  *float64 `toml:"write_long,omitempty"`
	Output     *float64 `toml:"output,omitempty"`
	TierAbove  int      `toml:"tier_above,omitempty"`
	TierInput  float64  `toml:"tier_input_factor,omitempty"`
	TierOutput float64  `toml:"tier_output_factor,omitempty"`
	PeakHours  [][]int  `toml:"peak_hours,omitempty"`
	PeakFactor float64  `toml:"peak_factor,omitempty"`
	Checked    string   `toml:"checked,omitempty"`
}

// overlay copies the fields of a struct that are set.
func overlay[T any](base *T, over T) {
	to, from := reflect.ValueOf(base).Elem(), reflect.ValueOf(&over).Elem()
	for i := range from.NumField() {
		if field := from.Field(i); !field.IsZero() {
			to.Field(i).Set(field)
		}
	}
}

const (
	defaultMode = string(ModeAuto)
	leastBudget = 1000
)

// checker gathers the bad values of one table.
type checker struct {
	layer    *layer
	table    []string
	mistakes *[]error
}

func (c checker) in(table ...string) checker {
	c.table = table
	return c
}

// that notes a mistake unless ok. An empty key stands for the table itself.
func (c checker) that(ok bool, key, complaint string) {
	if !ok && len(*c.mistakes) < maxMistakes {
		path := c.table
		if key != "" {
			path = append(slices.Clip(path), key)
		}
		*c.mistakes = append(*c.mistakes, c.layer.mistake(complaint, path...))
	}
}

// oneOf also folds the value's letter case.
func (c checker) oneOf(key string, value *string, choices ...string) {
	*value = strings.ToLower(strings.TrimSpace(*value))
	if *value != "" && !slices.Contains(choices, *value) {
		c.that(false, key, fmt.Sprintf("cannot be %q; choose from %s", *value, strings.Join(choices, ", ")))
	}
}

func (c checker) lifetimes(short, long string) {
	c.time("cache_ttl", short)
	c.time("cache_long_ttl", long)
}

func (c checker) time(key, value string) {
	c.that(value == "" || duration(value) > 0, key, `must be a time such as "90s", "5m" or "1h"`)
}

// duration is zero for what is unset or invalid.
func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

const urlComplaint = "must be an address that starts with http:// or https://"

// isName accepts ASCII letters, digits and the extra characters.
func isName(text, extra string) bool {
	return text != "" && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"+extra) == ""
}

// checkValues names the values that have the right type but make no sense.
func (l *layer) checkValues() error {
	var mistakes []error
	c := checker{layer: l, mistakes: &mistakes}
	l.Model = strings.TrimSpace(l.Model)
	c.oneOf("mode", &l.Mode, ModeNames()...)
	c.oneOf("theme", &l.Theme, "auto", "dark", "light")
	c.oneOf("effort", &l.Effort, "none", "minimal", "low", "medium", "high", "xhigh", "max")
	c.that(l.ContextBudget == nil || *l.ContextBudget >= leastBudget, "context_budget", fmt.Sprintf("counts tokens and must be at least %d", leastBudget))
	c.that(l.CheckpointMB == nil || *l.CheckpointMB >= 1 && *l.CheckpointMB <= 1<<30, "checkpoint_mb", "counts megabytes and must be from 1 to 1073741824")
	for _, name := range sortedKeys(l.Providers) {
		c, p := c.in("providers", name), l.Providers[name]
		c.that(isName(name, "-_"), "", "must be named with letters, digits, - and _")
		c.oneOf("wire", &p.Wire, "anthropic", "responses", "chat", "gemini")
		c.that(p.BaseURL == "" || weburl.Valid(p.BaseURL), "base_url", urlComplaint)
		c.that(p.KeyEnv == "" || isName(p.KeyEnv, "_"), "api_key_env", "must be the name of a variable, without $; to store a key, run `stet login`")
		c.lifetimes(p.TTL, p.LongTTL)
		c.time("timeout", p.Timeout)
		l.Providers[name] = p
	}
	for _, ref := range sortedKeys(l.Models) {
		c, m := c.in("models", ref), l.Models[ref]
		_, id, _ := strings.Cut(ref, "/")
		c.that(id != "", "", `must be named "PROVIDER/MODEL", in quotes`)
		m.check(c)
		l.Models[ref] = m
	}
	for _, name := range sortedKeys(l.MCP) {
		complaint := l.MCP[name].complaint(name)
		c.in("mcp", name).that(complaint == "", "", complaint)
	}
	l.Search.check(c.in("search"))
	l.Hooks.check(c)
	l.Keys.check(c)
	return errors.Join(mistakes...)
}

func (m *modelSpec) check(c checker) {
	c.oneOf("thinking", &m.Thinking, "adaptive", "budget", "none")
	c.lifetimes(m.TTL, m.LongTTL)
	for field, value := range reflect.ValueOf(m).Elem().Fields() {
		value = reflect.Indirect(value)
		bad := value.CanInt() && value.Int() < 0 || value.CanFloat() && !(value.Float() >= 0 && value.Float() < 1e9)
		c.that(!bad, keyOf(field), "must be a number from 0 up")
	}
	for _, hours := range m.PeakHours {
		c.that(len(hours) == 2 && 0 <= hours[0] && hours[0] < hours[1] && hours[1] <= 24, "peak_hours", "must be pairs of UTC hours, such as [[1, 4], [6, 10]]")
	}
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return key
}
