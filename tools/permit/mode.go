package permit

import (
	"fmt"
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

// ParseMode reads a mode's name. No name means auto, the default.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(strings.ToLower(strings.TrimSpace(name))); mode {
	case "":
		return ModeAuto, nil
	case ModePlan, ModeAsk, ModeAuto, ModeYolo:
		return mode, nil
	}
	return "", fmt.Errorf("unknown mode %q: use plan, ask, auto or yolo", name)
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
