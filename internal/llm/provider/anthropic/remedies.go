package anthropic

import (
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

const (
	oldestVersion   llm.Workaround = "oldest_version"
	renewWithOutput llm.Workaround = "renew_with_output"
	fittedOutput    llm.Workaround = "fitted_output"
)

// Remedies implements wire.Format.
func (Format) Remedies() []wire.Remedy {
	return slices.Concat([]wire.Remedy{
		{Workaround: wire.NoPreviousID, Change: "not comparing this request with the last", Named: `previous_message_id.*msg_`},
		wire.Optional("diagnostics", wire.Member("previous_message_id"), `\bdiagnostics\b`),
		{Workaround: oldestVersion, Change: "asking for version " + OldestVersion + " of the API", Named: `anthropic.version|2026-10-21|api version`},
		{
			Workaround: wire.NoAppendedEffort, Change: "leaving out the beta header, so that changing the effort now costs a reset",
			Named: `\bbetas?\b|anthropic_beta|mid-conversation|messages.*(output_config|role|system)|role\W+system`, Anywhere: true,
		},
		{Workaround: renewWithOutput, Change: "renewing the cache with one token of output", Named: wire.Member("max_tokens")},
		{Workaround: fittedOutput, Change: "fitting the output limit beside the prompt", Named: `max_tokens.*context`, Fault: llm.FaultOverflow},
		wire.Optional("thinking.display"),
		{Workaround: wire.AdaptiveThinking, Change: "asking for adaptive thinking", Named: `(enabled|budget_tokens)\W* (is )?not supported.*adaptive`},
		{Workaround: wire.BudgetThinking, Change: "asking for thinking by a budget", Named: `adaptive|budget_tokens\W+field required|thinking\.type.*enabled`},
		{Workaround: wire.NoThinking, Change: "not asking for thinking", Named: wire.Member("thinking")},
		{Workaround: wire.NoEffort, Change: wire.NoEffortChange, Named: wire.Member("output_config")},
	}, wire.MarkerRemedies(), []wire.Remedy{
		// A gateway that drops the beta header causes an error that only points at the message which needed it.
		{Workaround: wire.NoAppendedEffort, Change: "changing the effort by a reset", Named: `messages\W+\d`, InHistory: `"output_config":`},
		{Workaround: wire.BareReplies, Change: wire.BareRepliesChange, Named: `content\W+\d+\W+[a-z_.]+\W+extra inputs`, InHistory: `"role":"assistant"`},
	})
}
