package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// chat is the Chat Completions wire, whose dialects all ignore fields that they do not know.
type chat struct {
	*exchange
	dialect string
	request chatRequest
}

type chatRequest struct {
	Model         string `json:"model"`
	Tools         []raw  `json:"tools"`
	Messages      []raw  `json:"messages"`
	ToolChoice    raw    `json:"tool_choice"`
	MaxTokens     *int   `json:"max_tokens"`
	MaxCompletion *int   `json:"max_completion_tokens"`
	Stream        bool   `json:"stream"`
	StreamOptions *struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	Effort   string `json:"reasoning_effort"`
	Thinking struct {
		Type  string `json:"type"`
		Clear *bool  `json:"clear_thinking"`
	} `json:"thinking"`
	UserID           string        `json:"user_id"`
	EnableThinking   *bool         `json:"enable_thinking"`
	PreserveThinking *bool         `json:"preserve_thinking"`
	Reasoning        raw           `json:"reasoning"`
	CacheControl     *cacheControl `json:"cache_control"`
	SessionID        string        `json:"session_id"`
	CacheKey         string        `json:"prompt_cache_key"`
	CachePrompt      *bool         `json:"cache_prompt"`
	Template         struct {
		PreserveThinking bool `json:"preserve_thinking"`
	} `json:"chat_template_kwargs"`
}

// hosts are the dialects that cache any common prefix.
const hosts = "bedrock xai groq moonshot zai together fireworks cerebras"

func newChat(x *exchange, dialect string) *chat {
	if !oneOf(dialect, "qwen openrouter litellm mistral ollama llamacpp lmstudio "+hosts) {
		dialect = "deepseek"
	}
	return &chat{exchange: x, dialect: dialect}
}

func (c *chat) parse() *problem {
	r := &c.request
	c.prompt.Wire, c.history = c.dialect, "messages"
	if bad := decode(c.body, r); bad != nil {
		return bad
	}
	window := cmp.Or(map[string]int{"deepseek": 1 << 20, "ollama": localWindow, "llamacpp": localWindow}[c.dialect], 1_000_000)
	if bad := cmp.Or(c.open(r.Model, window), c.add("tools", r.Tools, chatTool), c.add("messages", r.Messages, c.message)); bad != nil {
		return bad
	}
	if limit := cmp.Or(r.MaxCompletion, r.MaxTokens); limit != nil {
		c.limit = *limit
		if c.limit < 1 || c.dialect == "deepseek" && c.limit > 393216 {
			return invalid("Invalid max_tokens value: %d is outside the valid range", c.limit)
		}
	}
	if r.StreamOptions != nil && !r.Stream && oneOf(c.dialect, "deepseek qwen") {
		return invalid("stream_options should be set along with stream = true")
	}
	c.ping, c.streams, c.thinks = c.limit == 1, r.Stream, r.Effort != "none"
	if bad := c.checkPairing(true); bad != nil {
		return bad
	}
	switch c.dialect {
	case "deepseek":
		return c.deepSeek()
	case "qwen":
		return c.dashScope()
	case "openrouter":
		return c.openRouter()
	case "litellm":
		return c.liteLLM()
	case "mistral":
		return c.mistral()
	}
	if oneOf(c.dialect, hosts) {
		return c.host()
	}
	c.local()
	return nil
}

func (c *chat) deepSeek() *problem {
	r, p := &c.request, c.prompt
	c.policy, c.reserve, c.thinks = unitPolicy, c.limit, r.Thinking.Type != "disabled"
	effort := map[string]string{"": "high", "minimal": "low", "low": "low", "medium": "high", "high": "high", "xhigh": "high", "max": "max"}[r.Effort]
	p.set(toolLayer, "effort", effort)
	p.set(toolLayer, "thinking", fmt.Sprint(c.thinks))
	p.set(toolLayer, "user_id", r.UserID)
	choice := cmp.Or(compact(r.ToolChoice), `"auto"`)
	p.Settings["tool_choice"] = choice
	switch {
	case effort == "":
		return invalid("unknown variant `%s`", r.Effort).at("reasoning_effort")
	case c.thinks && !oneOf(choice, `"auto" "none"`):
		return invalid("Thinking mode does not support this tool_choice")
	case r.Model == "deepseek-v4-pro" && p.images() > 0:
		return invalid("This model does not support image input")
	}
	if !c.thinks || len(r.Tools) == 0 {
		p.drop(ThinkingBlock, len(p.Blocks))
	} else {
		for _, b := range p.Blocks[p.turnStart():] {
			if b.unreasoned {
				return invalid("The `reasoning_content` in the thinking mode must be passed back to the API.")
			}
		}
	}
	if choice == `"none"` {
		p.drop(ToolBlock, len(p.Blocks))
	}
	return nil
}

func (c *chat) dashScope() *problem {
	r, p := &c.request, c.prompt
	c.policy, c.thinks = dashScopePolicy(true), r.EnableThinking == nil || *r.EnableThinking
	preserve := r.Model == "qwen4-max"
	if r.PreserveThinking != nil {
		preserve = *r.PreserveThinking
	}
	p.set(toolLayer, "effort", r.Effort)
	p.set(toolLayer, "thinking", fmt.Sprint(c.thinks))
	if !preserve {
		p.drop(ThinkingBlock, p.turnStart())
	}
	if !strings.HasPrefix(r.Model, "qwen4") && p.last((*Block).long) >= 0 {
		return invalid("This model does not support a cache_control ttl of 1h")
	}
	return nil
}

func (c *chat) openRouter() *problem {
	r, p := &c.request, c.prompt
	c.reserve = c.limit
	p.set(toolLayer, "effort", r.Effort+canonical(r.Reasoning))
	if len(r.SessionID) > 256 {
		return invalid("String must contain at most 256 characters").at("session_id")
	}
	// Without a session key, each opening message is routed afresh, which the simulator takes for a cold cache.
	if cmp.Or(r.SessionID, c.r.Header.Get("X-Session-Id"), r.CacheKey) == "" {
		for _, b := range p.Blocks {
			if b.Role != System {
				p.salt[toolLayer] += b.sum
				break
			}
		}
	}
	switch vendor, _, _ := strings.Cut(strings.TrimPrefix(r.Model, "~"), "/"); vendor {
	case "anthropic":
		model := claudeModel(r.Model)
		c.policy = markerPolicy(model.minimum, false)
		automatic, bad := r.CacheControl.lifetime()
		return cmp.Or(bad, c.checkClaude(model, automatic, false))
	case "qwen":
		c.policy = dashScopePolicy(false)
	case "deepseek":
		c.policy = unitPolicy
	default:
		c.policy = prefixPolicy(1024, 128, 5*time.Minute)
	}
	return nil
}

// liteLLM plays a gateway that translates to Anthropic's wire, whatever the model is called.
func (c *chat) liteLLM() *problem {
	model := claudeModel(c.request.Model)
	c.policy = markerPolicy(model.minimum, true)
	c.prompt.set(toolLayer, "effort", c.request.Effort)
	return c.checkClaude(model, "", false)
}

func (c *chat) host() *problem {
	r, p := &c.request, c.prompt
	c.policy = prefixPolicy(0, 64, 5*time.Minute)
	p.set(toolLayer, "effort", r.Effort)
	switch c.dialect {
	case "xai":
		c.routeBy(c.r.Header.Get("X-Grok-Conv-Id"))
	case "fireworks":
		c.routeBy(c.r.Header.Get("X-Session-Affinity"))
	case "zai":
		if r.Thinking.Clear == nil || *r.Thinking.Clear {
			p.drop(ThinkingBlock, p.turnStart())
		}
	case "moonshot":
		if slices.ContainsFunc(p.Blocks, func(b Block) bool { return b.unreasoned }) && r.Thinking.Type != "disabled" {
			return invalid("thinking is enabled but reasoning_content is missing in assistant tool call message")
		}
	}
	return nil
}

// routeBy takes a request that names no session for one that reaches another machine.
func (c *chat) routeBy(session string) {
	if session == "" {
		c.prompt.salt[toolLayer] += uint64(c.number)
	}
}

func (c *chat) mistral() *problem {
	c.policy = prefixPolicy(0, 64, 5*time.Minute)
	for i, b := range c.prompt.Blocks {
		switch {
		case b.Kind == CallBlock && (len(b.ID) != mistralID || !isName(b.ID, "", mistralID)):
			return invalid("Tool call id was %s but must be a-z, A-Z, 0-9, with a length of 9.", b.ID)
		case b.Role == User && b.Kind != ResultBlock && i > 0 && c.prompt.Blocks[i-1].Kind == ResultBlock:
			return invalid("Unexpected role 'user' after role 'tool'")
		}
	}
	return nil
}

// mistralID is the length of every call id that Mistral gives or takes.
const mistralID = 9

// local plays an engine whose chat template, like Qwen's, shows only the current turn's reasoning unless told.
func (c *chat) local() {
	r, p := &c.request, c.prompt
	p.set(toolLayer, "effort", r.Effort)
	if !r.Template.PreserveThinking || c.dialect == "ollama" {
		p.drop(ThinkingBlock, p.turnStart())
	}
	switch {
	case c.dialect == "ollama":
		c.policy = localPolicy(5 * time.Minute)
		c.truncate()
	case r.CachePrompt != nil && !*r.CachePrompt:
		c.policy = func(*lookup) {}
	default:
		c.policy = localPolicy(365 * 24 * time.Hour)
	}
}

// truncate drops the oldest messages until the prompt fits, as Ollama does without a word to the client.
func (c *chat) truncate() {
	over := c.prompt.Tokens() - c.window
	for i := range c.prompt.Blocks {
		b := &c.prompt.Blocks[i]
		if b.opens && over < 0 || b.message == len(c.request.Messages)-1 {
			return
		}
		if b.Role != System && !b.Dropped {
			b.Dropped, over = true, over-b.Tokens
			c.note = fmt.Sprintf("silently truncated up to message %d", b.message)
		}
	}
}
