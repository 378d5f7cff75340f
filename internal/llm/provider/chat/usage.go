package chat

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// usage has each count under every name that servers give it.
type usage struct {
	Prompt        *int `json:"prompt_tokens"`
	Input         *int `json:"input_tokens"`
	Completion    int  `json:"completion_tokens"`
	Output        int  `json:"output_tokens"`
	Total         int  `json:"total_tokens"`
	OutputDetails struct {
		Reasoning int `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	cacheCounts
	Details        cacheCounts `json:"prompt_tokens_details"`
	MistralDetails cacheCounts `json:"prompt_token_details"`

	Cost        jsontext.Value `json:"cost"`
	Ticks       *float64       `json:"cost_in_usd_ticks"` // xAI
	OwnKey      *bool          `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

type cacheCounts struct {
	Cached        *int `json:"cached_tokens"`
	DeepSeekRead  *int `json:"prompt_cache_hit_tokens"`
	AnthropicRead *int `json:"cache_read_input_tokens"`
	MistralRead   *int `json:"num_cached_tokens"`

	Written        *int `json:"cache_write_tokens"`
	AnthropicWrite *int `json:"cache_creation_input_tokens"`
	LiteLLMWrite   *int `json:"cache_creation_tokens"`

	Lifetimes        lifetimes `json:"cache_creation"`
	LiteLLMLifetimes lifetimes `json:"cache_creation_token_details"`
}

type lifetimes struct {
	Long *int `json:"ephemeral_1h_input_tokens"`
}

// timings are llama.cpp's counts.
type timings struct {
	Cached    *int `json:"cache_n"`
	Processed *int `json:"prompt_n"`
	Output    int  `json:"predicted_n"`
}

func (p *parser) count(u *usage, t timings) {
	if u == nil && t.Processed == nil {
		return
	}
	u = cmp.Or(u, &usage{})
	c := wire.Counts{Prompt: cmp.Or(u.Prompt, u.Input), Output: cmp.Or(u.Completion, u.Output), Read: t.Cached}
	if c.Prompt == nil && t.Processed != nil && p.Usage.Detail == llm.NoCounts {
		c.Prompt, c.Output = new(*t.Processed+wire.Count(t.Cached)), t.Output
	}
	if reasoning := u.OutputDetails.Reasoning; u.Total == wire.Count(c.Prompt)+c.Output+reasoning {
		c.Output += reasoning // xAI bills it as output, but counts it apart
	}
	for _, n := range []cacheCounts{u.cacheCounts, u.Details, u.MistralDetails} {
		c.Read = largest(c.Read, n.Cached, n.DeepSeekRead, n.AnthropicRead, n.MistralRead)
		c.Write = largest(c.Write, n.Written, n.AnthropicWrite, n.LiteLLMWrite)
		c.WriteLong = largest(c.WriteLong, n.Lifetimes.Long, n.LiteLLMLifetimes.Long)
	}
	p.NeedsMarkers = u.AnthropicWrite != nil || u.Details.LiteLLMWrite != nil
	p.Usage.Billed = cmp.Or(u.billed(), p.Usage.Billed)
	p.Count(c)
}

// largest picks among the names of one count, since gateways fill those that they do not use with zero.
func largest(counts ...*int) (most *int) {
	for _, n := range counts {
		if n != nil && (most == nil || *n > *most) {
			most = n
		}
	}
	return most
}

// billed is what the request cost in dollars, or nil if the server does not say.
func (u *usage) billed() *float64 {
	if u.Ticks != nil && *u.Ticks > 0 {
		return new(*u.Ticks / 1e10)
	}
	var cost struct {
		Plain *float64 `json:"cost"`
		Sum   *float64 `json:"total_cost"`
		Total *float64 `json:"total"`
		USD   *float64 `json:"usd"`
	}
	object := u.Cost
	if object.Kind() != '{' {
		object = wire.Set(nil, "cost", object)
	}
	_ = wire.Decode(object, &cost) // it was part of valid JSON
	total := cmp.Or(cost.Sum, cost.Total, cost.USD, cost.Plain)
	if total == nil || *total < 0 {
		return nil
	}
	// On the person's own key, OpenRouter's cost is only its fee, and the provider bills the rest.
	if upstream := u.CostDetails.Upstream; u.OwnKey != nil && *u.OwnKey || u.OwnKey == nil && upstream > *total {
		return new(*total + upstream)
	}
	return total
}
