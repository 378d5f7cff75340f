// Package chat speaks Chat Completions, in the dialects of the vendors and engines that offer it.
package chat

import (
	"context"
	"slices"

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
	SessionID     string `json:"session_id,omitzero"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

func (f Format) marks() bool { return f.model.Cache.Style == llm.CacheMarkers }

// Head implements wire.Format.
func (f Format) Head(p *llm.Prefix) []byte {
	h := head{Model: f.model.ID}
	for _, t := range p.Tools {
		h.Tools = append(h.Tools, tool{"function", definition{t.Name, t.Description, wire.Object(t.Schema)}})
	}
	start := wire.JSON(h)
	start = slices.Concat(start[:len(start)-1], []byte(f.settings(p.Settings)+"}"))
	texts := wire.Instructions(p, f.marks() && !f.oneMarker)
	switch {
	case len(texts) == 0:
		return wire.OpenList(start, "messages")
	case !f.marks():
		return wire.OpenList(start, "messages", wire.JSON(message[string]{Role: "system", Content: texts[0]}))
	}
	system := message[[]part]{Role: "system"}
	for _, text := range texts {
		system.Content = append(system.Content, part{Type: "text", Text: text, CacheControl: jsontext.Value(wire.CacheControl(p.Settings))})
	}
	return wire.OpenList(start, "messages", wire.JSON(system))
}

// Plan implements wire.Format.
func (f Format) Plan(req llm.Request, renew bool) wire.Plan {
	o := options{MaxTokens: wire.OutputRoom(f.model.MaxOutput, f.model, req), Stream: true}
	o.StreamOptions.IncludeUsage = true
	if renew {
		o.MaxTokens = 1
	}
	if f.sessionID {
		o.SessionID = req.Affinity
	}
	plan := wire.Plan{Path: "/chat/completions", Options: wire.JSON(o)}
	if f.marks() {
		plan.Marker = `,"cache_control":` + wire.CacheControl(req.Prefix.Settings)
	}
	return plan
}
