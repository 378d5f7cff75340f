// Package provider connects stet to models: one package for each wire, over the shared layer in wire.
package provider

import (
	"stet/internal/llm"
	"stet/internal/llm/provider/anthropic"
	"stet/internal/llm/provider/chat"
	"stet/internal/llm/provider/gemini"
	"stet/internal/llm/provider/responses"
	"stet/internal/llm/provider/wire"
)

// Patience says how long a provider is waited for, and how often it is tried.
type Patience = wire.Patience

// New is the provider for a model at an endpoint. It does no I/O.
func New(e llm.Endpoint, m llm.Model) llm.Provider { return NewWith(e, m, wire.DefaultPatience()) }

// NewWith is New with other waits.
func NewWith(e llm.Endpoint, m llm.Model, p Patience) llm.Provider {
	var format wire.Format
	switch e.Wire {
	case llm.WireAnthropic:
		format = anthropic.Format{Endpoint: e, Model: m}
	case llm.WireResponses:
		format = responses.Format{Endpoint: e, Model: m}
	case llm.WireGemini:
		format = gemini.Format{Endpoint: e, Model: m}
	default:
		format = chat.New(e, m)
	}
	return &wire.Client{Format: format, Endpoint: e, Model: m, Patience: p}
}
