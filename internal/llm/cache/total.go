package cache

import "stet/internal/llm"

// Total adds up requests, keeping count of those whose figures are unknown.
type Total struct {
	Requests int `json:"requests"`
	Counted  int `json:"counted"`  // requests with any counts
	Detailed int `json:"detailed"` // requests with cache counts; only these enter Read, Write and Miss
	Priced   int `json:"priced"`
	OnPlan   int `json:"on_plan,omitzero"` // requests that a subscription pays for
	Read     int `json:"read"`
	Write    int `json:"write"`
	Miss     int `json:"miss"`
	Output   int `json:"output"`
	Bill
}

// TotalOf is the total of one request.
func TotalOf(u llm.Usage, bill *Bill) Total {
	t := Total{Requests: 1, Output: u.Output}
	if u.Detail != llm.NoCounts {
		t.Counted = 1
	}
	if u.Detail == llm.CacheCounts {
		t.Detailed, t.Read, t.Write, t.Miss = 1, u.Read, u.Write, u.Miss
	}
	if u.OnPlan {
		t.OnPlan = 1
	}
	if bill != nil {
		t.Priced, t.Bill = 1, *bill
	}
	return t
}

// Plus is the sum of two totals.
func (t Total) Plus(o Total) Total {
	return Total{
		Requests: t.Requests + o.Requests, Counted: t.Counted + o.Counted, Detailed: t.Detailed + o.Detailed,
		Priced: t.Priced + o.Priced, OnPlan: t.OnPlan + o.OnPlan, Read: t.Read + o.Read, Write: t.Write + o.Write, Miss: t.Miss + o.Miss,
		Output: t.Output + o.Output, Bill: Bill{Cost: t.Cost + o.Cost, Saved: t.Saved + o.Saved},
	}
}

// AllOnPlan reports whether there are requests, and a subscription pays for them all.
func (t Total) AllOnPlan() bool { return t.OnPlan > 0 && t.OnPlan == t.Requests }

// Prompt is all the input whose cache counts are known.
func (t Total) Prompt() int { return t.Read + t.Write + t.Miss }

// Hit is the share of input that was read from the cache, or nil when that is unknown.
func (t Total) Hit() *float64 {
	if t.Prompt() == 0 {
		return nil
	}
	return new(float64(t.Read) / float64(t.Prompt()))
}
