package provider

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/anthropic"
	"stet/internal/llm/provider/cloud"
	"stet/internal/llm/provider/wire"
)

// listed is a model as any of the servers lists it.
type listed struct {
	ID      string `json:"id"`
	Owner   string `json:"owned_by"`
	Created int    `json:"created"`
	Meta    struct {
		Window int `json:"n_ctx"`
	} `json:"meta"` // llama.cpp

	ModelLength int `json:"max_model_len"` // vLLM and SGLang

	MaxInput  int `json:"max_input_tokens"` // Anthropic
	MaxOutput int `json:"max_tokens"`

	Slug       string `json:"slug"` // ChatGPT
	Visibility string `json:"visibility"`

	Name        string `json:"name"` // Gemini
	InputLimit  int    `json:"inputTokenLimit"`
	OutputLimit int    `json:"outputTokenLimit"`

	ContextWindow   int `json:"context_window"` // Groq and Vercel
	MaxCompletion   int `json:"max_completion_tokens"`
	ContextLimit    int `json:"max_context_length"` // Mistral
	MaxOutputTokens int `json:"max_output_tokens"`

	Context      int `json:"context_length"` // OpenRouter
	Architecture struct {
		Inputs []string `json:"input_modalities"`
	} `json:"architecture"`
	Top struct {
		MaxOutput int `json:"max_completion_tokens"`
	} `json:"top_provider"`
	Parameters []string                  `json:"supported_parameters"`
	Pricing    map[string]jsontext.Value `json:"pricing"`
}

// Discover asks a server for its models, in its own order. What it does not say is left unknown.
func Discover(ctx context.Context, e llm.Endpoint) ([]llm.Listing, error) {
	server, listing := ServerOf(e), wire.Outgoing{Path: "/models"}
	if e.Cloud.Kind != "" {
		return cloud.Names(ctx, server)
	}
	switch e.Wire {
	case llm.WireAnthropic:
		listing = wire.Outgoing{Path: "/v1/models?limit=1000", Header: map[string]string{"Anthropic-Version": anthropic.OldestVersion}}
	case llm.WireGemini:
		listing.Path = "/v1beta/models?pageSize=1000"
	}
	var list struct {
		Data   []listed `json:"data"`
		Models []listed `json:"models"`
	}
	if err := wire.Fetch(ctx, server, listing, &list); err != nil {
		return nil, err
	}
	if list.Data == nil {
		list.Data = list.Models
	}
	var models []llm.Listing
	for _, l := range list.Data {
		m := llm.Model{
			Provider: e.Name, ID: cmp.Or(l.ID, l.Slug, strings.TrimPrefix(l.Name, "models/")),
			Window:    cmp.Or(l.Meta.Window, l.ModelLength, l.MaxInput, l.InputLimit, l.Context, l.ContextWindow, l.ContextLimit),
			MaxOutput: cmp.Or(l.MaxOutput, l.OutputLimit, l.Top.MaxOutput, l.MaxCompletion, l.MaxOutputTokens),
			TextOnly:  len(l.Architecture.Inputs) > 0 && !slices.Contains(l.Architecture.Inputs, "image"),
		}
		if e.Local {
			m.Cache.Style = llm.CacheLocal
		}
		switch {
		case m.ID == "", l.Slug != "" && l.Visibility != "" && l.Visibility != "list":
			continue
		case e.Name == "openrouter":
			describeRouted(&m, l)
		case e.Name == "ollama":
			describeOllama(ctx, server, &m)
		case (e.Name == "llamacpp" || l.Owner == "llamacpp") && len(list.Data) == 1: // a router would load each model to answer
			describeLlama(ctx, server, &m)
		}
		m.Engine = slices.Contains([]string{"llamacpp", "vllm", "sglang", "library"}, l.Owner)
		models = append(models, llm.Listing{Model: m})
	}
	if e.Name == "lmstudio" {
		models = describeStudio(ctx, server, models)
	}
	if len(list.Data) > 0 && list.Data[0].Created == liteLLMCreated {
		describeProxied(ctx, server, models)
	}
	return models, ctx.Err()
}

// liteLLMCreated is the date that LiteLLM gives every model, by which it can be told from other servers.
const liteLLMCreated = 1677610602

// describeProxied asks LiteLLM what lies behind its names, which a team may have chosen freely.
func describeProxied(ctx context.Context, s wire.Server, models []llm.Listing) {
	var routes struct {
		Data []struct {
			Name   string `json:"model_name"`
			Params struct {
				Model string `json:"model"`
			} `json:"litellm_params"`
			Info struct {
				Base      string `json:"base_model"`
				Window    int    `json:"max_input_tokens"`
				MaxOutput int    `json:"max_output_tokens"`
			} `json:"model_info"`
		} `json:"data"`
	}
	if wire.Fetch(ctx, s, wire.Outgoing{Path: "/v1/model/info", FromRoot: true}, &routes) != nil {
		return // a key may not be allowed to ask
	}
	for _, route := range routes.Data {
		if i := slices.IndexFunc(models, func(m llm.Listing) bool { return m.ID == route.Name }); i >= 0 {
			m := &models[i]
			m.Upstream, m.Window, m.MaxOutput = cmp.Or(route.Info.Base, route.Params.Model), route.Info.Window, route.Info.MaxOutput
		}
	}
}

func describeRouted(m *llm.Model, l listed) {
	if slices.Contains(l.Parameters, "reasoning") {
		m.Thinking, m.Efforts = llm.ThinkingAdaptive, []string{"low", "medium", "high"}
	}
	// Prices are strings, in dollars a token, and negative where they depend on the route.
	price := func(name string) (float64, bool) {
		each, err := strconv.ParseFloat(strings.Trim(string(l.Pricing[name]), `"`), 64)
		return math.Round(each*1e12) / 1e6, err == nil && each >= 0
	}
	priceOr := func(name string, otherwise float64) float64 {
		if rate, _ := price(name); rate > 0 {
			return rate
		}
		return otherwise
	}
	input, hasInput := price("prompt")
	output, hasOutput := price("completion")
	rates := llm.Rates{Input: input, Output: output, Read: priceOr("input_cache_read", input), Write: priceOr("input_cache_write", input)}
	rates.WriteLong = rates.Write
	switch vendor, _, _ := strings.Cut(strings.TrimPrefix(m.ID, "~"), "/"); {
	case vendor == "anthropic":
		m.Cache.NeedsMarkers = true
		rates.WriteLong = 2 * input
	case vendor == "qwen" && rates.Write > input: // only Alibaba's own hosting charges for writes, and takes markers
		m.Cache.NeedsMarkers = true
	}
	if hasInput && hasOutput {
		m.Prices, m.Checked = &llm.Prices{Rates: rates}, time.Now().Format(time.DateOnly)
	}
}
