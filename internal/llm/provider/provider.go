// Package provider connects stet to models: one package for each wire, over the shared layer in wire.
package provider

import (
	"context"

	"stet/internal/llm"
	"stet/internal/llm/provider/anthropic"
	"stet/internal/llm/provider/chat"
	"stet/internal/llm/provider/cloud"
	"stet/internal/llm/provider/gemini"
	"stet/internal/llm/provider/responses"
	"stet/internal/llm/provider/wire"
)

// The types by which callers set a provider up.
type (
	// Patience says how long a provider is waited for, and how often it is tried.
	Patience = wire.Patience
	// Lesson is a change that a server has been found to need.
	Lesson = wire.Lesson
)

// Options are what can differ from the usual provider.
type Options struct {
	Patience Patience    // zero is the usual
	Memory   wire.Memory // nil keeps lessons only as long as the provider
}

// New is the usual provider for a model at an endpoint.
func New(e llm.Endpoint, m llm.Model) llm.Provider { return Open(e, m, Options{}) }

// Open puts a format and a transport together. It does no I/O.
func Open(e llm.Endpoint, m llm.Model, o Options) llm.Provider {
	if o.Patience.Attempts == 0 {
		o.Patience = wire.DefaultPatience()
	}
	server := ServerOf(e)
	client := &wire.Client{Format: formatOf(server, m), Server: server, Model: m, Patience: o.Patience, Memory: o.Memory}
	if dialect, isChat := client.Format.(chat.Format); isChat {
		client.Needs = dialect.Needs()
	}
	return client
}

// ServerOf is the way to an endpoint, for a conversation and for side requests through wire.Fetch.
func ServerOf(e llm.Endpoint) wire.Server {
	return wire.Server{Transport: cloud.Transport(e), Endpoint: e}
}

func formatOf(s wire.Server, m llm.Model) wire.Format {
	vendor := s.Endpoint.Name
	switch s.Endpoint.Wire {
	case llm.WireAnthropic:
		return cloud.Messages(s.Endpoint, m, anthropic.Format{Model: m, FirstParty: vendor == "anthropic"})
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
