package provider

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

func describeLlama(ctx context.Context, s wire.Server, m *llm.Model) {
	var props struct {
		Slot struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities struct {
			Vision *bool `json:"vision"`
		} `json:"modalities"`
	}
	if wire.Fetch(ctx, s, wire.Outgoing{Path: "/props", FromRoot: true}, &props) == nil {
		m.Window = cmp.Or(props.Slot.Window, m.Window)
		m.TextOnly = props.Modalities.Vision != nil && !*props.Modalities.Vision
	}
}

// describeOllama ignores the size that a model was trained for: Ollama loads it with far less.
func describeOllama(ctx context.Context, s wire.Server, m *llm.Model) {
	var shown struct {
		Parameters   string   `json:"parameters"`
		Capabilities []string `json:"capabilities"`
	}
	show := wire.Outgoing{Path: "/api/show", FromRoot: true, Body: wire.Body{wire.JSON(map[string]string{"model": m.ID})}}
	if wire.Fetch(ctx, s, show, &shown) == nil {
		m.TextOnly = len(shown.Capabilities) > 0 && !slices.Contains(shown.Capabilities, "vision")
		words := strings.Fields(shown.Parameters)
		if i := slices.Index(words, "num_ctx"); i >= 0 && i+1 < len(words) {
			m.Window, _ = strconv.Atoi(words[i+1])
		}
	}
	m.Window = cmp.Or(ollamaWindow(ctx, s, m.ID), m.Window)
}

// ollamaWindow is the context size that Ollama has loaded a model with, or 0.
func ollamaWindow(ctx context.Context, s wire.Server, id string) int {
	var running struct {
		Models []struct {
			Name   string `json:"name"`
			Window int    `json:"context_length"`
		} `json:"models"`
	}
	if wire.Fetch(ctx, s, wire.Outgoing{Path: "/api/ps", FromRoot: true}, &running) != nil {
		return 0
	}
	for _, m := range running.Models {
		if strings.TrimSuffix(m.Name, ":latest") == strings.TrimSuffix(id, ":latest") {
			return m.Window
		}
	}
	return 0
}

// describeStudio asks LM Studio for the size that each model is loaded with. It leaves out those that only embed, and puts
// the loaded ones first.
func describeStudio(ctx context.Context, s wire.Server, models []llm.Listing) []llm.Listing {
	var known struct {
		Data []struct {
			ID     string `json:"id"`
			Kind   string `json:"type"`
			Window int    `json:"loaded_context_length"`
		} `json:"data"`
	}
	if wire.Fetch(ctx, s, wire.Outgoing{Path: "/api/v0/models", FromRoot: true}, &known) != nil {
		return models
	}
	for _, k := range known.Data {
		i := slices.IndexFunc(models, func(m llm.Listing) bool { return m.ID == k.ID })
		switch {
		case i < 0:
		case k.Kind == "embeddings":
			models = slices.Delete(models, i, i+1)
		default:
			models[i].Window, models[i].TextOnly = k.Window, k.Kind == "llm"
		}
	}
	slices.SortStableFunc(models, func(a, b llm.Listing) int { return min(b.Window, 1) - min(a.Window, 1) })
	return models
}
