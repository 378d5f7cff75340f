package wire

import "stet/internal/llm"

const otherModel = "or go on with another provider's model, by /model or --model."

// planFailures are the refusals of a ChatGPT plan, by the end of their codes. They may also come in mid-stream, without a status.
var planFailures = []struct {
	code           string
	fault          llm.Fault
	tries          int
	reason, advice string
}{
	{
		"usage_limit_exceeded", llm.FaultQuota, 0, "your plan's allowance is used up for now, or the share of it that stet may use",
		"See when it renews, or raise stet's share, at " + llm.PlanUsageURL + " and send again then, " + otherModel,
	},
	{
		"workplace_individual_usage_limit_exceeded", llm.FaultQuota, 0, "you have reached the limit that your ChatGPT workspace sets for you",
		"Ask its administrator to raise it, " + otherModel,
	},
	{
		"user_not_eligible", llm.FaultQuota, 0, "this account's plan cannot be used in other programs",
		"Sign in with a paid plan such as Plus or Pro after `stet logout chatgpt`, " + otherModel,
	},
	{"invalid_user", llm.FaultKey, 0, "the sign-in is no longer valid", ""},
	{"usage_unavailable", llm.FaultUnavailable, allTries, "your plan's usage cannot be checked just now", ""},
	{"user_unavailable", llm.FaultUnavailable, allTries, "your account cannot be checked just now", ""},
}

// recognisePlan explains a plan's refusal, and reports whether the failure is one.
func (f *failure) recognisePlan() bool {
	for _, known := range planFailures {
		if f.mentions("subscription_sharing_" + known.code) {
			// With no words left, no remedy is looked for: nothing in the request is at fault.
			*f = failure{fault: known.fault, tries: known.tries, reason: known.reason, advice: known.advice, wait: f.wait}
			return true
		}
	}
	return false
}
