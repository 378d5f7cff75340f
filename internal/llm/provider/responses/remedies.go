package responses

import (
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

const (
	systemRole  llm.Workaround = "system_role"
	noPrewarm   llm.Workaround = "no_prewarm"
	noNamespace llm.Workaround = "no_namespace"
)

// Remedies implements wire.Format.
func (Format) Remedies() []wire.Remedy {
	return slices.Concat([]wire.Remedy{
		{Workaround: wire.NoPreviousID, Change: "not comparing this request with the last", Named: `(?s)comparison_response_id.*resp_?\b`},
		wire.Optional("prompt_cache_options.comparison_response_id"),
		{Workaround: noPrewarm, Change: "renewing the cache with a short reply", Named: `prewarm`},
	}, wire.MarkerRemedies(
		wire.Remedy{Workaround: wire.NoMarkers, Change: "sending no cache breakpoints", Named: `breakpoint`, Anywhere: true},
	), []wire.Remedy{
		{Workaround: noNamespace, Change: "sending the tools outside a namespace", Named: `namespace`, Anywhere: true},
		wire.Optional("prompt_cache_options"),
		wire.Optional("prompt_cache_key"),
		wire.Optional("reasoning.summary", `reasoning summar`),
		wire.Optional("include", `encrypted.content`),
		{Workaround: wire.NoAppendedEffort, Change: "changing the effort by a reset", Named: `configuration_update|input\W+\d+\W+(type|reasoning)`, InHistory: `"type":"configuration_update"`},
		wire.Optional("reasoning"),
		{Workaround: systemRole, Change: "sending the instructions in the role system", Named: `developer|input\W+0\W+role`, Anywhere: true},
		{
			Workaround: wire.BareReplies, Change: wire.BareRepliesChange, InHistory: `"id":`,
			Named: `(?s)input\W+\d+.*\W(id|status|phase|summary|annotations|logprobs|encrypted_content)\b|type\W+reasoning`,
		},
		wire.NoOutputLimit("max_output_tokens"),
		wire.Optional("store"),
		wire.NoStreaming(),
	})
}
