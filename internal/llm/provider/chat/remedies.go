package chat

import (
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

const (
	completionTokens llm.Workaround = "max_completion_tokens"
	alternateRoles   llm.Workaround = "alternate_roles"
	nineCharacterIDs llm.Workaround = "nine_character_ids"
	alwaysReasoning  llm.Workaround = "always_reasoning_content"
	noEmptyContent   llm.Workaround = "no_empty_content"
	namedResults     llm.Workaround = "named_results"
	markInParts      llm.Workaround = "mark_in_parts"
	markOnMessages   llm.Workaround = "mark_on_messages"
)

// Remedies implements wire.Format.
func (Format) Remedies() []wire.Remedy {
	const marker, moved = `cache_?control`, "putting the cache markers of results in another place"
	bare := func(member, named string) wire.Remedy {
		return wire.Remedy{Workaround: wire.BareReplies, Change: wire.BareRepliesChange, Named: named, InHistory: `"` + member + `":`}
	}
	return slices.Concat([]wire.Remedy{
		{Workaround: completionTokens, Change: "sending max_completion_tokens", Named: `(use|instead|try|replace).*max_completion_tokens|max_completion_tokens\W* instead`},
		wire.NoOutputLimit("max_tokens"),
		wire.Optional("stream_options", wire.Member("include_usage")),
		{
			Workaround: alternateRoles, Change: "putting a short reply between messages that the model did not answer", InHistory: `"role":"user"`,
			Named: `role\W+user\W+after|user\W+(message )?(cannot|must not|may not) (directly )?follow|must alternate|should alternate|(successive|consecutive) user`,
		},
		{
			Workaround: nineCharacterIDs, Change: "sending call ids of nine characters", InHistory: `"tool_call_id":`,
			Named: `call.?ids?\b.*(\b9\b|nine|\{9\})`,
		},
		{
			Workaround: alwaysReasoning, Change: "sending reasoning_content with every reply", InHistory: `"role":"assistant"`, Fault: llm.FaultThinking,
			Named: `reasoning_content.*(missing|required|passed back)|missing.*reasoning_content`,
		},
		{
			Workaround: noEmptyContent, Change: "leaving out the empty text of replies", InHistory: `"content":""`,
			Named: `(content|text).*(non-?empty|(not|n't|cannot) be (empty|blank)|is (empty|blank)|at least 1 char)`,
		},
		{
			Workaround: namedResults, Change: "naming the tool in each result", InHistory: `"tool_call_id":`,
			Named: `(tool|function|messages).*\bname\b.*(required|missing|empty)|(missing|must have|no attribute).*\bname\b`,
		},
		bare("reasoning_content", wire.Member("reasoning_content")),
		bare("reasoning_details", wire.Member("reasoning_details")),
		bare("thinking_blocks", wire.Member("thinking_blocks")),
		bare("extra_content", wire.Member("extra_content")),
		bare("reasoning", `(?s)(messages|assistant).*\breasoning\b`),
		{Workaround: wire.BareReplies, Change: wire.BareRepliesChange, Named: `(?s)(messages|content).*\bthink`, InHistory: `"thinking":[`},
	}, wire.MarkerRemedies(
		wire.Remedy{Workaround: markInParts, Change: moved, Named: marker, Anywhere: true},
		wire.Remedy{Workaround: markOnMessages, Change: moved, Named: marker, Anywhere: true},
	), []wire.Remedy{
		// Markers are the only reason to send text in parts.
		{Workaround: wire.NoMarkers, Change: wire.NoMarkersChange, Named: `(?s)content.*(a (valid )?string|type string|expected string)`, Anywhere: true},
		wire.Optional("session_id"),
		wire.Optional("tool_stream"),
		wire.Optional("prompt_cache_key"),
		wire.Optional("chat_template_kwargs", `clear_thinking`),
		wire.Optional("preserve_thinking"),
		wire.Optional("enable_thinking"),
		wire.Optional("thinking"),
		{Workaround: wire.NoEffort, Change: wire.NoEffortChange, Named: wire.Member("reasoning") + "|" + wire.Member("thinking")},
		wire.NoStreaming(),
	})
}
