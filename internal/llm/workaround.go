package llm

import (
	"slices"
	"strings"
)

// Workaround names a departure from the usual request, for a server that refuses it. Names are stored with sessions.
type Workaround string

// Workarounds is a set. It is a sorted text, so that settings stay comparable.
type Workarounds string

// All lists the set.
func (set Workarounds) All() (all []Workaround) {
	for name := range strings.FieldsSeq(string(set)) {
		all = append(all, Workaround(name))
	}
	return all
}

// Has reports whether w is in the set.
func (set Workarounds) Has(w Workaround) bool { return slices.Contains(set.All(), w) }

// With is the set with w in it.
func (set Workarounds) With(w Workaround) Workarounds {
	names := append(strings.Fields(string(set)), string(w))
	slices.Sort(names)
	return Workarounds(strings.Join(slices.Compact(names), " "))
}

// MaxRepairs bounds the changes that are tried for one request.
const MaxRepairs = 12

// Repair is the change of a session's frozen settings that a refusal calls for. The session declares it as a reset.
type Repair struct {
	Reason       string
	Settings     Settings
	KeepThinking bool // no byte that thinking is bound to changes
}
