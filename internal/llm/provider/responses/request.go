// Package responses speaks the OpenAI Responses wire, without state on the server.
package responses

import (
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// Format is the wire for one model.
type Format struct {
	Model llm.Model
	// FirstParty turns on the extensions that only OpenAI itself promises.
	FirstParty bool
}

const (
	breakpoint = `{"mode":"explicit"}`
	minOutput  = 16 // the least that the API takes
)

type head struct {
	Model     string    `json:"model"`
	Store     bool      `json:"store"`
	Include   []string  `json:"include"`
	Reasoning reasoning `json:"reasoning,omitzero"`
	CacheKey  string    `json:"prompt_cache_key,omitzero"`
	Tools     []tool    `json:"tools,omitzero"`
}

type reasoning struct {
	Effort  string `json:"effort,omitzero"`
	Summary string `json:"summary,omitzero"`
}

type tool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      bool           `json:"strict"` // which would forbid optional arguments
}

type options struct {
	Cache     cacheOptions `json:"prompt_cache_options,omitzero"`
	MaxOutput int          `json:"max_output_tokens,omitzero"`
	Stream    bool         `json:"stream"`
}

type cacheOptions struct {
	Mode       string `json:"mode"`
	TTL        string `json:"ttl,omitzero"`
	Prewarm    bool   `json:"prewarm,omitzero"`
	Comparison string `json:"comparison_response_id,omitzero"`
}

func (f Format) marks() bool { return f.Model.Cache.Style == llm.CacheBreakpoints }

// Head implements wire.Format.
func (f Format) Head(p *llm.Prefix) []byte {
	s := p.Settings
	h := head{Model: f.Model.ID, Include: []string{"reasoning.encrypted_content"}, CacheKey: s.CacheKey}
	h.Reasoning.Effort = s.Effort
	if s.Effort != "none" && (s.Effort != "" || s.Thinking != "") {
		h.Reasoning.Summary = "auto"
	}
	for _, t := range p.Tools {
		h.Tools = append(h.Tools, tool{"function", t.Name, t.Description, wire.Object(t.Schema), false})
	}
	// The instructions field cannot hold a breakpoint.
	developer := message{Role: "developer"}
	for _, text := range wire.Instructions(p, f.marks()) {
		next := part{Type: "input_text", Text: text}
		if f.marks() {
			next.Breakpoint = jsontext.Value(breakpoint)
		}
		developer.Content = append(developer.Content, next)
	}
	if developer.Content == nil {
		return wire.OpenList(wire.JSON(h), "input")
	}
	return wire.OpenList(wire.JSON(h), "input", wire.JSON(developer))
}

// Plan implements wire.Format.
func (f Format) Plan(req llm.Request, renew bool) wire.Plan {
	plan := wire.Plan{Path: "/responses"}
	o := options{Stream: true}
	if !f.FirstParty { // OpenAI's default is the model's limit
		o.MaxOutput = wire.OutputRoom(f.Model.MaxOutput, f.Model, req)
	}
	if f.marks() {
		// An entry is found only at a breakpoint, so the earlier ones stay.
		plan.Marker, plan.KeepMarkers = `,"prompt_cache_breakpoint":`+breakpoint, true
		o.Cache.Mode = "explicit"
		if req.Prefix.Settings.LongCache {
			o.Cache.TTL = "12h"
		}
	}
	switch extended := f.marks() && f.FirstParty; {
	case renew && extended:
		o.Cache.Prewarm, o.Stream = true, false
	case renew:
		o.MaxOutput = minOutput
	case extended:
		o.Cache.Comparison = req.PreviousID
	}
	plan.Options = wire.JSON(o)
	return plan
}
