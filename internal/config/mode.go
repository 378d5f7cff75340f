package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Mode is how much may happen without a question.
type Mode string

// The modes, from the most careful.
const (
	ModePlan Mode = "plan"
	ModeAsk  Mode = "ask"
	ModeAuto Mode = "auto"
	ModeYolo Mode = "yolo"
)

// Modes lists the modes, from the most careful.
func Modes() []Mode { return []Mode{ModePlan, ModeAsk, ModeAuto, ModeYolo} }

// ModeNames lists the modes as the person writes them.
func ModeNames() (names []string) {
	for _, mode := range Modes() {
		names = append(names, string(mode))
	}
	return names
}

// ParseMode reads a mode's name. No name means auto, the default.
func ParseMode(name string) (Mode, error) {
	mode := cmp.Or(Mode(strings.ToLower(strings.TrimSpace(name))), ModeAuto)
	if !slices.Contains(Modes(), mode) {
		return "", fmt.Errorf("unknown mode %q: use plan, ask, auto or yolo", name)
	}
	return mode, nil
}

// Stricter reports whether m lets less happen without a question than other does.
func (m Mode) Stricter(other Mode) bool {
	return slices.Index(Modes(), m) < slices.Index(Modes(), other)
}

// Next is the mode that Shift+Tab leads to. From the default it tightens first, so one stray key never lifts the sandbox.
func (m Mode) Next() Mode {
	switch m {
	case ModeAuto:
		return ModePlan
	case ModePlan:
		return ModeAsk
	case ModeAsk:
		return ModeYolo
	}
	return ModeAuto
}
