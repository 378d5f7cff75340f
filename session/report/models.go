package report

import "stet/internal/llm"

// Listed is a model as scripts get it. Prices are US dollars for a million tokens, and null where there is none.
type Listed struct {
	ID        string   `json:"id"`
	Ready     bool     `json:"ready"` // its provider has a key, or needs none
	Window    int      `json:"window"`
	MaxOutput int      `json:"max_output"`
	Efforts   []string `json:"efforts"`
	Input     *float64 `json:"input"`
	Read      *float64 `json:"read"`
	Write     *float64 `json:"write"`
	WriteLong *float64 `json:"write_long"`
	Output    *float64 `json:"output"`
	Checked   string   `json:"checked"`
}

// ModelsOf converts models.
func ModelsOf(models []llm.Model, ready func(provider string) bool) (list []Listed) {
	stated := func(price float64) *float64 {
		if price == 0 {
			return nil
		}
		return &price
	}
	for _, m := range models {
		l := Listed{ID: m.Ref(), Ready: ready(m.Provider), Window: m.Window, MaxOutput: m.MaxOutput, Efforts: m.Efforts, Checked: m.Checked}
		if p := m.Prices; p != nil {
			l.Input, l.Read, l.Write, l.WriteLong, l.Output = &p.Input, &p.Read, stated(p.Write), stated(p.WriteLong), &p.Output
		}
		list = append(list, l)
	}
	return list
}
