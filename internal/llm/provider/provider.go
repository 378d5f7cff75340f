// Package provider connects stet to models: one package for each wire, over the shared layer in wire.
package provider

import (
	"context"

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
	return NewOver(wire.Direct(e), e, m, p)
}

// NewOver is NewWith for an endpoint that is reached in some other way than with a key at its base URL.
func NewOver(t wire.Transport, e llm.Endpoint, m llm.Model, p Patience) llm.Provider {
	server := wire.Server{Transport: t, Endpoint: e}
	return &wire.Client{Format: formatOf(server, m), Server: server, Model: m, Patience: p}
}

func formatOf(s wire.Server, m llm.Model) wire.Format {
	vendor := s.Endpoint.Name
	switch s.Endpoint.Wire {
	case llm.WireAnthropic:
		return anthropic.Format{Model: m, FirstParty: vendor == "anthropic"}
	case llm.WireResponses:
		return responses.Format{Model: m, FirstParty: vendor == "openai"}
	case llm.WireGemini:
		return gemini.Format{Model: m}
	}
	format := chat.New(vendor, m)
	if vendor == "ollama" {
		format.LoadedWindow = func(ctx context.Context) int { return ollamaWindow(ctx, s, m.ID) }
	}
	return format
}
