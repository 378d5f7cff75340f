package llm

// Usage counts one request's tokens. Read, Write and Miss add up to the prompt.
type Usage struct {
	Detail    Detail   `json:"detail,omitzero"`
	Read      int      `json:"read,omitzero"`
	Write     int      `json:"write,omitzero"`
	WriteLong int      `json:"write_long,omitzero"` // the part of Write that has the long lifetime
	Miss      int      `json:"miss,omitzero"`
	Output    int      `json:"output,omitzero"`
	Billed    *float64 `json:"billed,omitzero"`  // US dollars, where the provider states them
	OnPlan    bool     `json:"on_plan,omitzero"` // a subscription pays, so it has no price
}

// Detail says how much of a Usage the provider reported. The rest is unknown, not zero.
type Detail int

// The levels of detail.
const (
	NoCounts    Detail = iota
	TotalsOnly         // Miss holds the whole prompt
	CacheCounts        // every field is true
)

// Prompt is the size of the request.
func (u Usage) Prompt() int { return u.Read + u.Write + u.Miss }
