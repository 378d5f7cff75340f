package config

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"stet/internal/llm"
)

//go:embed catalogue.toml
var catalogueText []byte

var catalogue = sync.OnceValue(parseCatalogue)

func parseCatalogue() modelTable {
	table := make(modelTable, 64)
	if err := toml.Unmarshal(catalogueText, &table); err != nil {
		panic("the embedded catalogue is invalid: " + err.Error())
	}
	return table
}

const longestPattern = 200

// apply overlays the rows that match ref, from the widest pattern to the model's own row.
func (t modelTable) apply(row *modelSpec, ref string) {
	for end := range min(len(ref), longestPattern) + 1 {
		if family, ok := t[ref[:end]+"*"]; ok {
			overlay(row, family)
		}
	}
	overlay(row, t[undated(ref)])
	overlay(row, t[ref])
}

// undated gives the model of which a snapshot such as claude-haiku-4-5-20251001 is a version.
func undated(ref string) string {
	for _, layout := range []string{"-20060102", "-2006-01-02"} {
		end := max(0, len(ref)-len(layout))
		if _, err := time.Parse(layout, ref[end:]); err == nil {
			return ref[:end]
		}
	}
	return ref
}

// row is all that is written about a model: the catalogue, then the person's provider, then their own rows.
func (c *Config) row(p provider, id string) modelSpec {
	var row modelSpec
	if vendorRef := p.vendorRef(id); vendorRef != "" {
		var vendor modelSpec
		catalogue().apply(&vendor, vendorRef)
		row = modelSpec{Window: vendor.Window, MaxOutput: vendor.MaxOutput, Thinking: vendor.Thinking, Efforts: vendor.Efforts, TextOnly: vendor.TextOnly, Minimum: vendor.Minimum}
	}
	ref := p.name + "/" + id
	catalogue().apply(&row, ref)
	if !p.builtIn() && p.wire() == llm.WireAnthropic {
		row.Markers = new(true) // nothing on this wire is cached without them
	}
	var own modelSpec
	c.models.apply(&own, ref)
	if own.Input != nil {
		row.Checked = "" // the catalogue's date says nothing of the person's prices
	}
	overlay(&row, modelSpec{Markers: p.Markers, TTL: p.TTL, LongTTL: p.LongTTL})
	overlay(&row, own)
	return row
}

// vendorRef names the model at its maker, whose limits also hold behind a gateway. Prices do not.
func (p provider) vendorRef(id string) string {
	switch {
	case p.name == "openrouter" && strings.HasPrefix(id, "anthropic/"):
		return strings.ReplaceAll(id, ".", "-")
	case p.name == "openrouter":
		return strings.Replace(id, "google/", "gemini/", 1)
	case p.builtIn() || p.wire() == llm.WireChat:
		return ""
	case p.wire() == llm.WireResponses:
		return "openai/" + id
	}
	return string(p.wire()) + "/" + id
}

func (c *Config) model(p provider, id string) llm.Model {
	row := c.row(p, id)
	m := llm.Model{
		Provider: p.name, ID: id, Wire: p.wire(), Window: row.Window, MaxOutput: row.MaxOutput,
		Efforts: slices.Clone(row.Efforts), TextOnly: isSet(row.TextOnly), Prices: row.prices(),
		Cache: llm.CacheRules{
			Style: p.cacheStyle(isSet(row.Markers)), TTL: duration(row.TTL), LongTTL: duration(row.LongTTL),
			Minimum: row.Minimum, Grain: row.Grain, UncachedTail: row.UncachedTail,
		},
	}
	if m.Prices != nil {
		m.Checked = row.Checked
	}
	if row.Thinking != "none" {
		m.Thinking = llm.Thinking(row.Thinking)
	}
	if m.Cache.Style == llm.CacheMarkers && !p.local() {
		m.Cache.TTL = cmp.Or(m.Cache.TTL, 5*time.Minute) // the lifetime of a marker that names none
	}
	// These are the vendors' own extensions, which compatible endpoints do not promise.
	anthropic := p.name == "anthropic" && p.wire() == llm.WireAnthropic
	openAI := p.name == "openai" && p.wire() == llm.WireResponses
	m.AppendsEffort = (anthropic || openAI) && isSet(row.AppendsEffort)
	m.Cache.Renewable = anthropic && m.Cache.Style == llm.CacheMarkers && m.Thinking == llm.ThinkingAdaptive ||
		openAI && m.Cache.Style == llm.CacheBreakpoints
	return m
}

func isSet(flag *bool) bool { return flag != nil && *flag }

func (p provider) cacheStyle(markers bool) llm.CacheStyle {
	switch {
	case markers && p.wire() == llm.WireResponses:
		return llm.CacheBreakpoints
	case markers && p.wire() != llm.WireGemini && (p.name != "openai" || p.Markers != nil):
		return llm.CacheMarkers
	case p.local():
		return llm.CacheLocal
	case p.name == "deepseek":
		return llm.CacheUnits
	}
	return llm.CachePrefix
}

func (m modelSpec) halfPriced() bool {
	return m.prices() == nil && cmp.Or(m.Input, m.Read, m.Write, m.WriteLong, m.Output) != nil
}

func (m modelSpec) prices() *llm.Prices {
	if m.Input == nil || m.Output == nil {
		return nil
	}
	rates := func(in, out float64) llm.Rates {
		return llm.Rates{
			Input: *m.Input * in, Read: *cmp.Or(m.Read, m.Input) * in, Write: *cmp.Or(m.Write, m.Input) * in,
			WriteLong: *cmp.Or(m.WriteLong, m.Write, m.Input) * in, Output: *m.Output * out,
		}
	}
	prices := &llm.Prices{Rates: rates(1, 1), TierAbove: m.TierAbove}
	if m.TierAbove > 0 {
		prices.Tier = rates(cmp.Or(m.TierInput, 1), cmp.Or(m.TierOutput, 1))
	}
	for _, hours := range m.PeakHours {
		prices.PeakHours, prices.PeakFactor = append(prices.PeakHours, [2]int(hours)), cmp.Or(m.PeakFactor, 1)
	}
	return prices
}

// refs names the known models, in the order of Providers and then by id.
func (c *Config) refs() (refs []string) {
	known := slices.Concat(sortedKeys(catalogue()), sortedKeys(c.models))
	for name, p := range c.providers {
		if p.DefaultModel != "" {
			known = append(known, name+"/"+p.DefaultModel)
		}
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for _, name := range c.Providers() {
		for _, ref := range known {
			if strings.HasPrefix(ref, name+"/") && !strings.HasSuffix(ref, "*") {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// Models lists the catalogue with the person's changes and additions.
func (c *Config) Models() (models []llm.Model) {
	for _, ref := range c.refs() {
		name, id, _ := strings.Cut(ref, "/")
		models = append(models, c.model(c.providers[name], id))
	}
	return models
}
