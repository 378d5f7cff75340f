// Package chat speaks Chat Completions, in the dialects of the vendors and engines that offer it.
package chat

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// Format is the wire for one model.
type Format struct {
	model llm.Model
	dialect
	// LoadedWindow asks a server that truncates long prompts how much it holds. It gives 0 if that is unknown.
	LoadedWindow func(context.Context) int
}

// New gives the format in a vendor's dialect. An unknown vendor gets the plain one.
func New(vendor string, m llm.Model) Format { return Format{model: m, dialect: dialectOf(vendor)} }

// Needs are the workarounds that every new session with the vendor starts with.
func (f Format) Needs() (set llm.Workarounds) {
	for _, w := range f.needs {
		set = set.With(w)
	}
	return set
}

type head struct {
	Model string `json:"model"`
	Tools []tool `json:"tools,omitzero"`
}

type tool struct {
	Type     string     `json:"type"`
	Function definition `json:"function"`
}

type definition struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
}

type options struct {
	MaxTokens     int    `json:"max_tokens,omitzero"`
	MaxCompletion int    `json:"max_completion_tokens,omitzero"`
	SessionID     string `json:"session_id,omitzero"`
	CacheKey      string `json:"prompt_cache_key,omitzero"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
}

// MarkerPlace implements wire.Format. Gateways that translate for Claude take a result's marker from its message, whereas
// OpenRouter and DashScope take every marker from a part.
func (f Format) MarkerPlace() llm.MarkerPlace {
	switch {
	case f.model.Cache.Style != llm.CacheMarkers, f.marksParts && !f.model.Cache.Inferred:
		return ""
	case f.marksParts, strings.Contains(strings.ToLower(f.model.ID), "qwen"):
		return llm.MarkParts
	}
	return llm.MarkMessages
}

// Head implements wire.Format.
func (f Format) Head(p *llm.Prefix) []byte {
	h := head{Model: f.model.ID}
	for _, t := range p.Tools {
		h.Tools = append(h.Tools, tool{"function", definition{t.Name, t.Description, wire.Object(t.Schema)}})
	}
	start := wire.JSON(h)
	start = slices.Concat(start[:len(start)-1], []byte(f.settings(p.Settings)+"}"))
	start = wire.Omit(start, p.Settings.Workarounds)
	marks := wire.Marks(f.model, p.Settings)
	texts := wire.Instructions(p, marks && !f.oneMarker)
	switch {
	case len(texts) == 0:
		return wire.OpenList(start, "messages")
	case !marks:
		return wire.OpenList(start, "messages", wire.JSON(message[string]{sender{Role: "system"}, texts[0]}))
	}
	system := message[[]part]{sender: sender{Role: "system"}}
	for _, text := range texts {
		system.Content = append(system.Content, part{Type: "text", Text: text, CacheControl: wire.InstructionMarker(p.Settings)})
	}
	return wire.OpenList(start, "messages", wire.JSON(system))
}

// Plan implements wire.Format.
func (f Format) Plan(ask wire.Ask) wire.Plan {
	plan := wire.Plan{Path: "/chat/completions", Output: ask.OutputRoom(f.model.MaxOutput, f.model)}
	if ask.Renew {
		plan.Output = 1
	}
	o := options{MaxTokens: plan.Output, Stream: true}
	if ask.Workarounds.Has(completionTokens) {
		o.MaxTokens, o.MaxCompletion = 0, plan.Output
	}
	o.StreamOptions.IncludeUsage = !ask.Workarounds.Has(wire.Omitted("stream"))
	switch f.affinityMember {
	case "session_id":
		o.SessionID = ask.Affinity
	case "prompt_cache_key":
		o.CacheKey = ask.Affinity
	}
	if f.affinityHeader != "" {
		plan.Header = map[string]string{f.affinityHeader: ask.Affinity}
	}
	plan.Options = wire.JSON(o)
	settings := ask.Prefix.Settings
	if settings.Workarounds.Has(alternateRoles) {
		plan.Bridge = f.Encode(&llm.Reply{Text: "Noted."}, settings).Data
	}
	if wire.Marks(f.model, settings) {
		plan.Marker = `,"cache_control":` + wire.CacheControl(settings)
		f.placeResultMarkers(&plan, ask)
	}
	return plan
}

// placeResultMarkers starts from the session's place, and moves to the other once that has been refused or ignored.
func (f Format) placeResultMarkers(plan *wire.Plan, ask wire.Ask) {
	if f.marksParts || !slices.ContainsFunc(ask.History, func(m llm.Encoded) bool { return m.Result }) {
		return
	}
	plan.MarkWholeResults, plan.IfUnheeded = ask.Prefix.Settings.Markers == llm.MarkMessages, markOnMessages
	if plan.MarkWholeResults {
		plan.IfUnheeded = markInParts
	}
	if ask.Workarounds.Has(plan.IfUnheeded) {
		plan.MarkWholeResults, plan.IfUnheeded = !plan.MarkWholeResults, ""
	}
}
