package sim

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// responses is OpenAI's Responses wire, used without stored state.
type responses struct {
	*exchange
	request  responsesRequest
	version  float64 // of the model
	sequence int
}

type responsesRequest struct {
	Model        string   `json:"model"`
	Tools        []raw    `json:"tools"`
	Instructions raw      `json:"instructions"`
	Input        items    `json:"input"`
	Stream       bool     `json:"stream"`
	Store        bool     `json:"store"`
	Include      []string `json:"include"`
	ToolChoice   raw      `json:"tool_choice"`
	Parallel     *bool    `json:"parallel_tool_calls"`
	MaxOutput    *int     `json:"max_output_tokens"`
	Reasoning    struct {
		Effort  string `json:"effort"`
		Summary string `json:"summary"`
		Context string `json:"context"`
	} `json:"reasoning"`
	Text struct {
		Verbosity string `json:"verbosity"`
		Format    raw    `json:"format"`
	} `json:"text"`
	Cache struct {
		Mode       string `json:"mode"`
		TTL        string `json:"ttl"`
		Prewarm    bool   `json:"prewarm"`
		Comparison string `json:"comparison_response_id"`
	} `json:"prompt_cache_options"`
	CacheControl  *cacheControl `json:"cache_control"`
	CacheKey      string        `json:"prompt_cache_key"`
	Retention     string        `json:"prompt_cache_retention"`
	ServiceTier   string        `json:"service_tier"`
	Truncation    string        `json:"truncation"`
	Temperature   raw           `json:"temperature"`
	Metadata      raw           `json:"metadata"`
	StreamOptions raw           `json:"stream_options"`
}

// items is the input: an array, or a string that stands for one user message.
type items []raw

func (list *items) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '"' {
		return json.UnmarshalDecode(dec, (*[]raw)(list))
	}
	text, err := dec.ReadValue()
	*list = items{fmt.Appendf(nil, `{"role":"user","content":%s}`, text)}
	return err
}

// generation reads the number in a model's id, such as 6.2 in gpt-6.2-sol. Other ids count as the newest.
func generation(model, family string) float64 {
	number, _, _ := strings.Cut(strings.TrimPrefix(model, family), "-")
	if n, err := strconv.ParseFloat(number, 64); err == nil {
		return n
	}
	return 99
}

func (o *responses) parse() *problem {
	r, p := &o.request, o.prompt
	p.Wire, o.history = "responses", "input"
	if bad := strict(o.body, r); bad != nil {
		return bad
	}
	o.version = generation(r.Model, "gpt-")
	window := 922_000
	if r.Model == "gpt-5.4-mini" {
		window = 400_000
	}
	if bad := cmp.Or(
		o.open(r.Model, window),
		o.add("tools", r.Tools, responsesTool),
		o.add("instructions", lone(r.Instructions), func(v raw) ([]Block, *problem) {
			blocks := []Block{{Role: System, Kind: TextBlock}}
			return blocks, decode(v, &blocks[0].Text)
		}),
		o.add("input", r.Input, responsesItem),
	); bad != nil {
		return bad
	}
	if o.cloud != "" && (r.Cache.Prewarm || r.Cache.Comparison != "") {
		return invalid("Unknown parameter.").at("prompt_cache_options")
	}
	o.ping, o.streams, o.thinks, o.diagnosed = r.Cache.Prewarm, r.Stream, r.Reasoning.Effort != "none", true
	if r.MaxOutput != nil {
		o.limit = *r.MaxOutput
	}
	// Each is named as diagnostics name it.
	p.set(toolLayer, "prompt_cache_key", r.CacheKey)
	p.set(toolLayer, "reasoning_effort", r.Reasoning.Effort)
	p.set(toolLayer, "verbosity", r.Text.Verbosity)
	p.set(toolLayer, "text_format", compact(r.Text.Format))
	p.set(toolLayer, "service_tier", r.ServiceTier)
	p.set(toolLayer, "parallel_tool_calls", fmt.Sprint(r.Parallel == nil || *r.Parallel))
	if bad := cmp.Or(o.checkSettings(), o.choosePolicy(), o.checkItems(), o.checkPairing(false)); bad != nil {
		return bad
	}
	if r.Reasoning.Context == "current_turn" || r.Reasoning.Context == "" && o.version < 5.6 {
		p.drop(ThinkingBlock, p.turnStart())
	}
	return nil
}

func unsupported(field, value string) *problem {
	p := invalid("Unsupported value: '{path}' does not support '%s' with this model.", value)
	p.code = "unsupported_value"
	return p.at(field)
}

// choice refuses a value that is set but is none of the choices.
func choice(field, value, choices string) *problem {
	if value == "" || oneOf(value, choices) {
		return nil
	}
	return unsupported(field, value)
}

func (o *responses) checkSettings() *problem {
	r, levels := &o.request, "minimal "+efforts
	if !oneOf(r.Model, "gpt-6.2-sol gpt-6.1-sol") {
		levels += " none"
	}
	switch {
	case present(r.Temperature) && o.thinks:
		return unsupported("temperature", string(r.Temperature))
	case r.MaxOutput != nil && (o.limit < 1 || o.limit > 128_000):
		return unsupported("max_output_tokens", fmt.Sprint(o.limit))
	}
	return cmp.Or(
		choice("reasoning.effort", r.Reasoning.Effort, levels),
		choice("reasoning.summary", r.Reasoning.Summary, "auto concise detailed"),
		choice("reasoning.context", r.Reasoning.Context, "all_turns current_turn"),
		choice("prompt_cache_options.mode", r.Cache.Mode, "implicit explicit"),
		choice("prompt_cache_options.ttl", r.Cache.TTL, "30m 12h"),
		choice("prompt_cache_retention", r.Retention, "24h in_memory"),
	)
}

// requestTTL stands in a parsed marker until the request's own lifetime is known.
const requestTTL = "default"

func (o *responses) choosePolicy() *problem {
	r, ttl := &o.request, cmp.Or(o.request.Cache.TTL, "30m")
	marked := false
	for i := range o.prompt.Blocks {
		b := &o.prompt.Blocks[i]
		marked = marked || b.Marker != ""
		if b.Marker == requestTTL {
			b.Marker = ttl
		}
	}
	switch {
	case strings.Contains(r.Model, "claude"): // behind a gateway, which passes on only the marker for the whole request
		o.policy = markerPolicy(claudeModel(r.Model).minimum, true)
		automatic, bad := r.CacheControl.lifetime()
		return cmp.Or(bad, o.checkMarkers(automatic))
	case r.CacheControl != nil:
		return broken(unknownField, "").at("cache_control")
	case r.Retention != "" && r.Cache.TTL != "" || r.Retention == "in_memory" && o.version == 5.5:
		return unsupported("prompt_cache_retention", r.Retention)
	case o.version >= 5.6 && r.Cache.Mode == "explicit":
		o.policy = breakpointPolicy("")
	case o.version >= 5.6:
		o.policy = breakpointPolicy(ttl)
	case marked || r.Cache != (responsesRequest{}).Cache:
		return invalid("prompt_cache_options and prompt_cache_breakpoint are not supported on this model")
	case o.version == 5.5:
		o.policy = prefixPolicy(1024, 2048, 30*time.Minute)
	case r.Retention == "in_memory":
		o.policy = prefixPolicy(1024, 128, 5*time.Minute)
	default:
		o.policy = prefixPolicy(1024, 128, 30*time.Minute)
	}
	return nil
}

// reasoned joins the ids of a reasoning item and the items that it produced: rs_ID, and fc_ID_r1 or msg_ID_r1.
const reasoned = "_r"

func (o *responses) checkItems() *problem {
	blocks := o.prompt.Blocks
	model := hash(o.prompt.Model)
	var reasoning string
	for i := range blocks {
		b, next := &blocks[i], &Block{}
		if i+1 < len(blocks) {
			next = &blocks[i+1]
		}
		var bad *problem
		switch {
		case b.Kind == ThinkingBlock && b.signature == "":
			bad = invalid("Item with id '%s' not found. Items are not persisted when `store` is set to false.", b.item)
		case b.Kind == ThinkingBlock && (b.seal == nil || b.seal.Model != model):
			bad = invalid("The encrypted content for item %s could not be verified.", b.item)
			bad.code = "invalid_encrypted_content"
		case b.Kind == ThinkingBlock:
			reasoning = b.item
			if next.Role != Assistant || next.Kind == ThinkingBlock || b.item != "" && reasoningOf(next) != b.item {
				bad = invalid("Item '%s' of type 'reasoning' was provided without its required following item.", b.item)
			}
		case b.Kind == CallBlock && reasoningOf(b) != "" && reasoningOf(b) != reasoning:
			bad = invalid("Item '%s' of type 'function_call' was provided without its required 'reasoning' item: '%s'.", b.item, reasoningOf(b))
		case b.note == "configuration_update" && (o.version < 6 || next.note == b.note || o.request.Truncation == "auto"):
			bad = invalid("configuration_update needs GPT-6 or later, and cannot be adjacent to another or used with truncation")
		}
		if bad != nil {
			return bad.at(fmt.Sprint("input.", b.message))
		}
	}
	return nil
}

// reasoningOf gives the id of the reasoning item that produced an item, or "".
func reasoningOf(b *Block) string {
	_, rest, _ := strings.Cut(b.item, "_")
	if id, _, ok := strings.Cut(rest, reasoned); ok {
		return "rs_" + id
	}
	return ""
}
