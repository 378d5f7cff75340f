package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"stet/internal/llm"
)

// row is all that is known of a model. Each source wins over those before it: its family, its maker's row, the server's
// listing, its own row in the catalogue, the person's provider, and their own rows.
func (c *Config) row(p provider, id string, listed llm.Listing) modelSpec {
	ref := p.name + "/" + id
	row := p.catalogue().family(ref)
	switch maker := p.makerRef(id, listed); {
	case maker != "" && p.cloud != nil && p.wire() != llm.WireChat:
		row = p.fromMakerOnCloud(maker, cmp.Or(listed.Upstream, id))
	case maker != "" && maker != ref:
		overlay(&row, p.fromMaker(maker))
	}
	overlay(&row, fromListing(listed, row))
	exact, _ := p.catalogue().own(ref)
	overlay(&row, exact)
	if !p.builtIn() && p.wire() == llm.WireAnthropic {
		row.Markers = new(true) // nothing on this wire is cached without them
	}
	own := c.models.rows().all(ref)
	if own.Input != nil {
		row.Checked = "" // the catalogue's date says nothing of the person's prices
	}
	overlay(&row, modelSpec{Markers: p.Markers, TTL: p.TTL, LongTTL: p.LongTTL})
	overlay(&row, own)
	return row
}

func fromListing(listed llm.Listing, known modelSpec) modelSpec {
	row := modelSpec{Window: listed.Window, MaxOutput: listed.MaxOutput}
	if listed.TextOnly {
		row.TextOnly = new(true)
	}
	if known.Thinking == "" { // a listing says only whether a model thinks
		row.Thinking, row.Efforts = string(listed.Thinking), listed.Efforts
	}
	if r := listed.Prices; r != nil {
		row.Input, row.Read, row.Write, row.WriteLong, row.Output = &r.Input, &r.Read, &r.Write, &r.WriteLong, &r.Output
		row.Checked = listed.Checked
	}
	return row
}

// NeedsListing reports whether a model's server should be asked about it, because stet has no row for the model itself or
// the server is likely to differ from that.
func (c *Config) NeedsListing(m llm.Model) bool {
	p, own := c.providers[m.Provider], c.models.rows().all(m.Ref())
	_, known := p.catalogue().own(m.Ref())
	if maker := p.makerRef(m.ID, llm.Listing{Upstream: own.Base}); maker != "" {
		_, known = catalogue.own(maker)
	}
	switch {
	case p.name == "openrouter":
		return m.Prices == nil
	case p.cloud != nil: // of Bedrock's names, only an ARN hides its model
		return own.Base == "" && !known && (p.name != "bedrock" || strings.HasPrefix(m.ID, "arn:"))
	}
	return own.Window == 0 && (!known || p.local())
}

// identify finds the model behind an id: the person's word wins over the server's, and that over a guess.
func (c *Config) identify(p provider, id string, listed llm.Listing) (provider, string, llm.Listing) {
	listed.Upstream = cmp.Or(c.models.rows().all(p.name+"/"+id).Base, listed.Upstream, p.pinnedFamily(id))
	if p.cloud == nil {
		return p, id, listed
	}
	name := cmp.Or(listed.Upstream, id)
	wire := cmp.Or(llm.Wire(p.Wire), p.cloud.Wire(p.cloudSettings(), cmp.Or(hostedRef(name), name)))
	p.Wire = string(wire)
	if wire == llm.WireAnthropic && hostedRef(name) == "" {
		listed.Upstream = "claude" // no other maker is served on that wire
	}
	return p, id, listed
}

func (c *Config) model(p provider, id string, listed llm.Listing) llm.Model {
	p, id, listed = c.identify(p, id, listed)
	row, maker := c.row(p, id, listed), p.makerRef(id, listed)
	m := llm.Model{
		Provider: p.name, ID: id, Wire: p.wire(), Window: row.Window, MaxOutput: row.MaxOutput,
		Efforts: slices.Clone(row.Efforts), TextOnly: isSet(row.TextOnly), Prices: row.prices(),
		Hosted: onlyHosted(maker), Engine: p.isEngine(listed),
		Cache: llm.CacheRules{
			Style: p.cacheStyle(isSet(row.Markers), onlyHosted(maker)), TTL: duration(row.TTL), LongTTL: duration(row.LongTTL),
			Minimum: row.Minimum, Grain: row.Grain, UncachedTail: row.UncachedTail,
			NeedsMarkers: isClaude(maker) || listed.Cache.NeedsMarkers,
		},
	}
	if m.Cache.NeedsMarkers && row.Markers == nil && (m.Wire == llm.WireChat || m.Wire == llm.WireResponses) {
		m.Cache.Style, m.Cache.Inferred = llm.CacheMarkers, true
	}
	if p.onPlan {
		m.OnPlan, m.Prices = true, nil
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
	anthropic := (p.name == "anthropic" || p.cloud != nil) && p.wire() == llm.WireAnthropic
	openAI := (p.name == "openai" || p.cloud != nil) && p.wire() == llm.WireResponses
	m.AppendsEffort = (anthropic || openAI) && isSet(row.AppendsEffort)
	m.Cache.Renewable = anthropic && m.Cache.Style == llm.CacheMarkers && m.Thinking == llm.ThinkingAdaptive ||
		openAI && m.Cache.Style == llm.CacheBreakpoints
	return m
}

func isSet(flag *bool) bool { return flag != nil && *flag }

func (p provider) cacheStyle(markers, hosted bool) llm.CacheStyle {
	switch {
	case markers && p.wire() == llm.WireResponses:
		return llm.CacheBreakpoints
	case markers && p.wire() != llm.WireGemini && (p.name != "openai" || p.Markers != nil):
		return llm.CacheMarkers
	case p.local() && !hosted:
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
