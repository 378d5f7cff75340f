package chat

import (
	"cmp"
	"fmt"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// dialect is how a vendor departs from Chat Completions. The strings are members of the request.
type dialect struct {
	always      string
	thinkingOn  string
	thinkingOff string // for the effort "none", in place of the effort itself
	effort      string // a format for the quoted level

	needsReasoning bool // every assistant message must have reasoning_content
	keepsIDs       bool // call ids carry meaning
	marksParts     bool // every cache marker goes on a part
	oneMarker      bool // a message takes one cache marker at most

	// A server keeps a session on the machine that has its cache by one of these.
	affinityHeader, affinityMember string
	// needs are the workarounds that a session starts with, since the vendor is known to refuse the usual request.
	needs []llm.Workaround
}

func dialectOf(name string) dialect {
	const enabled, disabled = `"thinking":{"type":"enabled"}`, `"thinking":{"type":"disabled"}`
	d := map[string]dialect{
		"deepseek": {thinkingOn: enabled, thinkingOff: disabled, needsReasoning: true, keepsIDs: true},
		"qwen": {
			thinkingOn: `"enable_thinking":true,"preserve_thinking":true`, thinkingOff: `"enable_thinking":false`,
			oneMarker: true, marksParts: true,
		},
		"openrouter": {effort: `"reasoning":{"effort":%s}`, affinityMember: "session_id", marksParts: true},
		"xai":        {affinityHeader: "X-Grok-Conv-Id"},
		"mistral": { // which counts tokens unasked
			affinityHeader: "X-Affinity", affinityMember: "prompt_cache_key",
			needs: []llm.Workaround{nineCharacterIDs, alternateRoles, wire.Omitted("stream_options")},
		},
		"moonshot": {thinkingOff: disabled, affinityMember: "prompt_cache_key", needs: []llm.Workaround{alwaysReasoning}},
		// Unless it is told otherwise, Z.ai is silent until a call is complete, and drops the reasoning of earlier turns.
		"zai":       {always: `"tool_stream":true`, thinkingOn: `"thinking":{"type":"enabled","clear_thinking":false}`, thinkingOff: disabled},
		"together":  {thinkingOff: `"reasoning":{"enabled":false}`},
		"fireworks": {affinityHeader: "X-Session-Affinity"},
		// Templates that know these switches then keep earlier reasoning, and with it the prefix.
		"llamacpp": {always: `"chat_template_kwargs":{"preserve_thinking":true,"clear_thinking":false}`},
	}[name]
	d.effort = cmp.Or(d.effort, `"reasoning_effort":%s`)
	return d
}

// settings are the members that ask for thinking, each after a comma.
func (d dialect) settings(s llm.Settings) string {
	members := ""
	add := func(member string) {
		if member != "" {
			members += "," + member
		}
	}
	add(d.always)
	if s.Effort == "none" && d.thinkingOff != "" {
		add(d.thinkingOff)
		return members
	}
	if s.Thinking != "" || s.Effort != "" {
		add(d.thinkingOn)
	}
	if s.Effort != "" {
		add(fmt.Sprintf(d.effort, wire.JSON(s.Effort)))
	}
	return members
}

func (d dialect) callID(id string, s llm.Settings) string {
	if s.Workarounds.Has(nineCharacterIDs) {
		return wire.NineCharacterID(id)
	}
	if d.keepsIDs && id != "" {
		return id
	}
	return wire.ShortID(id)
}
