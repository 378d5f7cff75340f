package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// vendor is a built-in provider, and where the source keeps its models.
type vendor struct {
	name, file string
	family     string  // a pattern for how the ids of the models to take begin
	longWrite  float64 // what a write with the long lifetime costs, as a multiple of the input price
	namesOnly  bool    // all else follows from the makers' rows
}

// DeepSeek is left to rules.toml, since the source has only its peak prices.
var vendors = []vendor{
	{name: "anthropic", file: "anthropic.json", family: "claude-", longWrite: 2},
	{name: "openai", file: "openai.json", family: "gpt-", longWrite: 2.5},
	{name: "gemini", file: "google.json", family: "gemini-"},
	{name: "qwen", file: "qwen-token-plan.json", family: "qwen"},
	{name: "bedrock", file: "amazon-bedrock.json", family: `global\.anthropic\.`, namesOnly: true},
	{name: "xai", file: "xai.json"},
	{name: "groq", file: "groq.json"},
	{name: "mistral", file: "mistral.json"},
	{name: "moonshot", file: "moonshotai.json"},
	{name: "zai", file: "zai.json"},
	{name: "minimax", file: "minimax.json", family: "MiniMax-"},
	{name: "together", file: "together.json"},
	{name: "fireworks", file: "fireworks.json", family: `accounts/fireworks/(models/|routers/.*-latest$)`},
	{name: "cerebras", file: "cerebras.json"},
}

type model struct {
	ID        string             `json:"id"`
	Reasons   bool               `json:"reasoning"`
	Inputs    []string           `json:"input"`
	Window    int                `json:"contextWindow"`
	MaxOutput int                `json:"maxTokens"`
	Levels    map[string]*string `json:"thinkingLevelMap"` // null is a level that the model refuses
	Cost      struct {
		rates
		Tiers []rates `json:"tiers"`
	} `json:"cost"`
	Traits struct {
		Adaptive      bool  `json:"forceAdaptiveThinking"`
		TakesEffort   *bool `json:"supportsReasoningEffort"`
		AppendsEffort bool  `json:"supportsMidConvoEffort"`
	} `json:"compat"`
}

type rates struct {
	Above  int     `json:"inputTokensAbove"`
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	Read   float64 `json:"cacheRead"`
	Write  float64 `json:"cacheWrite"`
}

// wants leaves out dated snapshots, which take their model's row, and models for special customers or other work.
func (v vendor) wants(m model) bool {
	other := regexp.MustCompile(`-\d{8}$|-\d{4}-\d\d-\d\d$|healthcare|cyber|daybreak|robotics|customtools|safeguard|voxtral|-spot$`)
	return regexp.MustCompile("^"+v.family).MatchString(m.ID) && !other.MatchString(m.ID)
}

// row gives a model's members as TOML.
func (v vendor) row(m model, date time.Time) (members []string) {
	add := func(format string, args ...any) { members = append(members, fmt.Sprintf(format, args...)) }
	if v.namesOnly {
		return nil
	}
	if window := v.window(m); window > 0 {
		add("window = %d", window)
	}
	add("max_output = %d", maxOutput(m))
	switch {
	case !m.Reasons:
		add(`thinking = "none"`)
	case (v.name == "anthropic" || v.name == "minimax") && !m.Traits.Adaptive:
		add(`thinking = "budget"`)
	case !strings.HasPrefix(m.ID, "gemini-2"):
		add(`thinking = "adaptive"`)
	}
	if efforts := v.efforts(m); len(efforts) > 0 {
		add(`efforts = ["%s"]`, strings.Join(efforts, `", "`))
	}
	if m.Traits.AppendsEffort {
		add("appends_effort = true")
	}
	if !slices.Contains(m.Inputs, "image") {
		add("text_only = true")
	}
	c := m.Cost
	if c.Input == 0 { // the source lists it under a subscription
		return members
	}
	add("input = %g, output = %g", c.Input, c.Output)
	if c.Read > 0 {
		add("read = %g", c.Read)
	}
	if c.Write > 0 {
		add("write = %g", c.Write)
	}
	if c.Write > 0 && v.longWrite > 0 {
		add("write_long = %g", round(c.Input*v.longWrite))
	}
	if len(c.Tiers) > 0 {
		tier := c.Tiers[0]
		add("tier_above = %d, tier_input_factor = %g, tier_output_factor = %g", tier.Above, round(tier.Input/c.Input), round(tier.Output/c.Output))
	}
	add("checked = %q", date.Format(time.DateOnly))
	return members
}

// window is the limit on input, or 0 where the source gives the start of a price tier in its place.
func (v vendor) window(m model) int {
	switch {
	case len(m.Cost.Tiers) > 0 && m.Cost.Tiers[0].Above == m.Window:
		return 0
	case v.name == "openai" && m.Reasons: // these keep room for the longest output
		return m.Window - m.MaxOutput
	}
	return m.Window
}

// maxOutput leaves room for a prompt where the source says that a reply may fill most of the window.
func maxOutput(m model) int {
	if m.MaxOutput > m.Window/2 {
		return min(m.Window/4, 1<<17)
	}
	return m.MaxOutput
}

// efforts are empty where the source does not know them.
func (v vendor) efforts(m model) (efforts []string) {
	if len(m.Levels) == 0 && v.name != "anthropic" || v.name != "qwen" && m.Traits.TakesEffort != nil && !*m.Traits.TakesEffort {
		return nil
	}
	if off := m.Levels["off"]; off != nil && *off == "none" {
		efforts = append(efforts, "none")
	}
	for _, level := range []string{"minimal", "low", "medium", "high", "xhigh", "max"} {
		sent, listed := m.Levels[level]
		if sent != nil || !listed && slices.Contains([]string{"low", "medium", "high"}, level) {
			efforts = append(efforts, level)
		}
	}
	return efforts
}

func round(x float64) float64 { return math.Round(x*1e6) / 1e6 }
