package cache

import (
	"math/bits"
	"time"

	"stet/internal/llm"
)

// Cause is why a request read less from the cache than it might have. A healthy request has none.
type Cause string

// The causes.
const (
	FirstRequest    Cause = "first_request"
	NewContent      Cause = "new_content"
	Expired         Cause = "expired"
	Branch          Cause = "branch"
	Compacted       Cause = "compacted"
	SystemChanged   Cause = "system_changed"
	ToolsChanged    Cause = "tools_changed"
	HistoryChanged  Cause = "history_changed"
	ModelChanged    Cause = "model_changed"
	SettingsChanged Cause = "settings_changed"
	BelowMinimum    Cause = "below_minimum"
	NoMarkers       Cause = "no_markers"
	Provider        Cause = "provider"
)

const (
	healthyHit = 0.85
	// slack covers the few tokens with which a chat template opens the answer, which the next request lacks.
	slack = 32
)

// Expectation is what is known of a request before it is sent.
type Expectation struct {
	Previous   int       // the size of the branch's last request, or 0 if it had none
	Used       time.Time // when that request's entry was last used
	Active     time.Time // when the session last sent anything, on any branch
	Entry      Entry     // the best entry on the branch
	Change     *Change   // where this request stops extending the last one
	Undeclared bool      // no reset accounts for Change
	Confirmed  bool      // the person agreed to the price of the resets behind Change
	Compacted  bool
	FirstImage bool // on Anthropic, whether a prompt has any image is part of the messages' cache key
	Unmarked   bool // the model caches only at markers, and the request had none
	Branched   bool // another branch went on from the last request

	KeepAliveOff bool
}

// Prevention is a setting that would have kept the cache through a pause.
type Prevention string

// The preventions.
const (
	KeepAlive Prevention = "keep_alive"
	LongCache Prevention = "long_cache"
)

// Verdict explains a request's use of the cache.
type Verdict struct {
	Cause      Cause    `json:"cause,omitempty"`
	Lost       int      `json:"lost,omitzero"` // tokens that were reusable
	LostCost   *float64 `json:"lost_cost,omitzero"`
	Idle       float64  `json:"idle,omitzero"` // seconds
	Change     *Change  `json:"change,omitzero"`
	Undeclared bool     `json:"undeclared,omitzero"`
	Opinion    string   `json:"opinion,omitempty"` // the provider's own diagnosis

	Confirmed  bool       `json:"confirmed,omitzero"` // the loss is the price of a reset that the person agreed to
	Prevention Prevention `json:"prevention,omitempty"`
}

// Alert reports whether the person should be told.
func (v Verdict) Alert() bool { return v.Lost > 0 && !v.Confirmed || v.Undeclared }

// Diagnose compares what a request read with what it should have.
func (t Terms) Diagnose(u llm.Usage, expected Expectation, opinion string) Verdict {
	var v Verdict
	if expected.Undeclared {
		v = Verdict{Cause: expected.Change.Cause, Change: expected.Change, Undeclared: true}
	}
	if u.Detail != llm.CacheCounts {
		return v
	}
	lost := t.Readable(expected.Previous, u.Prompt()) - u.Read
	low := float64(u.Read) < healthyHit*float64(u.Prompt())
	switch {
	case !expected.Compacted && lost > slack+t.grain(u):
		if expected.FirstImage && t.Warm(expected.Entry) {
			expected.Change = &Change{Cause: SettingsChanged, Block: ImagesBlock, Source: "the branch's first image"}
		}
		v.Cause, v.Change, v.Opinion = t.blame(u, expected), expected.Change, opinion
		v.Lost, v.LostCost = lost, t.Loss(u.Prompt(), lost)
		v.Confirmed = expected.Confirmed
		if v.Cause == Expired || v.Cause == Branch {
			v.Idle = t.Now.Sub(expected.Used).Seconds()
		}
		if v.Cause == Expired {
			v.Prevention = t.prevention(expected)
		}
	case !low || expected.Undeclared:
	case expected.Compacted:
		v.Cause = Compacted
	case expected.Change != nil:
		v.Cause, v.Change = expected.Change.Cause, expected.Change
	case u.Prompt() < t.Rules.Minimum, expected.Previous > 0 && expected.Previous < t.Rules.Minimum:
		v.Cause = BelowMinimum
	case expected.Previous == 0:
		v.Cause = FirstRequest
	default:
		v.Cause = NewContent
	}
	return v
}

// prevention names a setting only where this model has it, and it can bridge a pause this long.
func (t Terms) prevention(expected Expectation) Prevention {
	const usualRenewals = 10 // about as many as cost what a miss does
	switch idle := t.Now.Sub(expected.Used); {
	case expected.KeepAliveOff && t.Rules.Renewable && idle < usualRenewals*t.Lifetime():
		return KeepAlive
	case !t.Long && idle < t.Rules.LongTTL:
		return LongCache
	}
	return ""
}

// grain is what reads are rounded down to. Where the catalogue does not say, a round count shows it.
func (t Terms) grain(u llm.Usage) int {
	const largestUsual = 256
	if t.Rules.Grain > 0 || t.Rules.Style.Explicit() || u.Read == 0 {
		return t.Rules.Grain
	}
	return min(1<<bits.TrailingZeros(uint(u.Read)), largestUsual)
}

// blame names the cause of a loss.
func (t Terms) blame(u llm.Usage, expected Expectation) Cause {
	held := t.Warm(expected.Entry)
	switch {
	case expected.Change != nil:
		return expected.Change.Cause
	case expected.Unmarked && u.Read == 0:
		return NoMarkers
	case held && !expected.Entry.Sure && expected.Branched:
		return Branch // nothing promised that the fork's entry would outlive the other branch
	case held && u.Read+slack+t.Rules.Grain < t.Readable(expected.Entry.Tokens, u.Prompt()):
		return Provider
	case held, t.alive(expected.Active, t.Now):
		return Branch // the session was in use, but on another branch
	}
	return Expired
}
