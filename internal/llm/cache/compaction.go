package cache

import "stet/internal/llm"

const (
	nearBudget    = 0.75 // from here on a compaction is weighed
	fullBudget    = 0.97 // from here on the next request could pass the budget, since sizes are estimates
	savingFactor  = 2    // the saving must be this many times the cost
	summaryTokens = 2000
)

// Budget is the largest prompt to send: the setting, within the window and below any more expensive price tier.
func Budget(setting int, m llm.Model) int {
	if m.Window > 0 {
		// Some servers count the answer against the same window.
		setting = min(setting, m.Window-min(m.Window/8, 32_000))
	}
	if m.Prices != nil && m.Prices.TierAbove > 0 {
		setting = min(setting, m.Prices.TierAbove)
	}
	return setting
}

// Compaction is the sum behind a decision to compact.
type Compaction struct {
	Budget  int      `json:"budget"`
	Before  int      `json:"before"` // tokens
	After   int      `json:"after"`
	Steps   int      `json:"steps"`             // that it is expected to serve
	Cost    *float64 `json:"cost,omitzero"`     // of the summary and of caching what is left
	PerStep *float64 `json:"per_step,omitzero"` // saved on each later step
}

// Compaction prices shrinking a branch to after tokens. A branch that has run for so many steps is expected to run
// half as many again.
func (t Terms) Compaction(now Outlook, after, budget, steps int) Compaction {
	c := Compaction{Budget: budget, Before: now.Tokens, Steps: steps / 2}
	var summary *Bill
	if t.Prices != nil {
		summary = &Bill{Cost: t.input(now.Tokens, now.Read) + dollars(summaryTokens, rates(t.Prices, now.Tokens, t.Now).Output)}
	}
	return t.Compacted(c, min(after+summaryTokens, now.Tokens), summary)
}

// Compacted completes a sum from what is left and what the summary cost.
func (t Terms) Compacted(c Compaction, after int, summary *Bill) Compaction {
	c.After = after
	if t.Prices != nil && summary != nil {
		c.Cost, c.PerStep = new(summary.Cost+t.input(after, 0)), new(t.input(c.Before, c.Before)-t.input(after, after))
	}
	return c
}

// Near reports whether a prompt is close enough to the budget for a compaction to be weighed.
func Near(tokens, budget int) bool { return float64(tokens) >= nearBudget*float64(budget) }

// Forced reports whether going on would pass the budget.
func (c Compaction) Forced() bool { return float64(c.Before) >= fullBudget*float64(c.Budget) }

// Due reports whether to compact now.
func (c Compaction) Due() bool {
	return c.Forced() || Near(c.Before, c.Budget) && c.Cost != nil && *c.PerStep*float64(c.Steps) > savingFactor*(*c.Cost)
}
