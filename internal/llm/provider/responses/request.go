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
	Model     string         `json:"model"`
	Store     bool           `json:"store"`
	Include   []string       `json:"include"`
	Reasoning reasoning      `json:"reasoning,omitzero"`
	CacheKey  string         `json:"prompt_cache_key,omitzero"`
	Tools     jsontext.Value `json:"tools,omitzero"`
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

// namespace groups tools, as a ChatGPT plan wants them.
type namespace struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Tools       []tool `json:"tools"`
}

type options struct {
	Cache        cacheOptions   `json:"prompt_cache_options,omitzero"`
	CacheControl jsontext.Value `json:"cache_control,omitzero"`
	MaxOutput    int            `json:"max_output_tokens,omitzero"`
	Stream       bool           `json:"stream"`
}

type cacheOptions struct {
	Mode       string `json:"mode"`
	TTL        string `json:"ttl,omitzero"`
	Prewarm    bool   `json:"prewarm,omitzero"`
	Comparison string `json:"comparison_response_id,omitzero"`
}

// breakpoints are OpenAI's own markers. Claude behind a gateway takes cache_control instead.
func (f Format) breakpoints(s llm.Settings) bool {
	return f.Model.Cache.Style == llm.CacheBreakpoints && !f.Model.OnPlan && !s.Workarounds.Has(wire.NoMarkers)
}

// MarkerPlace implements wire.Format. Gateways drop a marker from a part on this wire, but pass on one for the whole request.
func (f Format) MarkerPlace() llm.MarkerPlace {
	if f.Model.Cache.Inferred {
		return llm.MarkRequest
	}
	return ""
}

// Head implements wire.Format.
func (f Format) Head(p *llm.Prefix) []byte {
	s := p.Settings
	h := head{Model: f.Model.ID, Include: []string{"reasoning.encrypted_content"}, CacheKey: s.CacheKey}
	h.Reasoning.Effort = s.Effort
	if s.Effort != "none" && (s.Effort != "" || s.Thinking != "") {
		h.Reasoning.Summary = "auto"
	}
	h.Tools = f.tools(p)
	// The instructions field cannot hold a breakpoint.
	developer := message{Role: "developer"}
	if s.Workarounds.Has(systemRole) {
		developer.Role = "system"
	}
	for _, text := range wire.Instructions(p, f.breakpoints(s)) {
		next := part{Type: "input_text", Text: text}
		if f.breakpoints(s) {
			next.Breakpoint = jsontext.Value(breakpoint)
		}
		developer.Content = append(developer.Content, next)
	}
	start := wire.Omit(wire.JSON(h), s.Workarounds)
	if developer.Content == nil {
		return wire.OpenList(start, "input")
	}
	return wire.OpenList(start, "input", wire.JSON(developer))
}

// namespace names the group that the tools are in, or is empty.
func (f Format) namespace(s llm.Settings) string {
	if f.Model.OnPlan && !s.Workarounds.Has(noNamespace) {
		return "stet"
	}
	return ""
}

func (f Format) tools(p *llm.Prefix) jsontext.Value {
	var tools []tool
	for _, t := range p.Tools {
		tools = append(tools, tool{"function", t.Name, t.Description, wire.Object(t.Schema), false})
	}
	switch name := f.namespace(p.Settings); {
	case tools == nil:
		return nil
	case name != "":
		return wire.JSON([]namespace{{"namespace", name, "Tools for working in the user's project.", tools}})
	}
	return wire.JSON(tools)
}

// Plan implements wire.Format.
func (f Format) Plan(ask wire.Ask) wire.Plan {
	plan, settings := wire.Plan{Path: "/responses"}, ask.Prefix.Settings
	if f.Model.OnPlan { // which takes no limit on the output and no say in the cache
		plan.Options = wire.JSON(options{Stream: true})
		return plan
	}
	o := options{Stream: true, MaxOutput: ask.Capped(0)} // OpenAI's default is the model's limit
	if !f.FirstParty {
		o.MaxOutput = ask.OutputRoom(f.Model.MaxOutput, f.Model)
	}
	switch {
	case f.breakpoints(settings):
		// An entry is found only at a breakpoint, so the earlier ones stay.
		plan.Marker, plan.KeepMarkers = `,"prompt_cache_breakpoint":`+breakpoint, true
		o.Cache.Mode = "explicit"
		if settings.LongCache {
			o.Cache.TTL = "12h"
		}
	case wire.Marks(f.Model, settings):
		o.CacheControl, plan.MarkedWhole = jsontext.Value(wire.CacheControl(settings)), true
	}
	extended := f.breakpoints(settings) && f.FirstParty && !ask.Workarounds.Has(wire.Omitted("prompt_cache_options"))
	switch {
	case ask.Renew && extended && !ask.Workarounds.Has(noPrewarm):
		o.Cache.Prewarm, o.Stream = true, false
	case ask.Renew:
		o.MaxOutput = minOutput
	case extended && !ask.Workarounds.Has(wire.NoPreviousID):
		o.Cache.Comparison = ask.PreviousID
	}
	plan.Options, plan.Output = wire.JSON(o), o.MaxOutput
	return plan
}
