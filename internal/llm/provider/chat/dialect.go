package chat

import (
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
	sessionID      bool // routing reads session_id
}

func dialectOf(name string) dialect {
	d := dialect{effort: `"reasoning_effort":%s`}
	switch name {
	case "deepseek":
		d.thinkingOn, d.thinkingOff = `"thinking":{"type":"enabled"}`, `"thinking":{"type":"disabled"}`
		d.needsReasoning, d.keepsIDs = true, true
	case "qwen":
		d.thinkingOn, d.thinkingOff = `"enable_thinking":true,"preserve_thinking":true`, `"enable_thinking":false`
		d.oneMarker, d.marksParts = true, true
	case "openrouter":
		d.effort, d.sessionID, d.marksParts = `"reasoning":{"effort":%s}`, true, true
	case "llamacpp":
		// Templates that know these switches then keep earlier reasoning, and with it the prefix.
		d.always = `"chat_template_kwargs":{"preserve_thinking":true,"clear_thinking":false}`
	}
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
