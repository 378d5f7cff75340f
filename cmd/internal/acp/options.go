package acp

import (
	"cmp"
	"slices"
	"strings"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/acp/rpc"
	"stet/internal/config"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session"
	"stet/session/report"
)

// The ids of the options.
const (
	modeOption   = "mode"
	modelOption  = "model"
	effortOption = "effort"
)

// defaultEffort stands for none. It is on offer only until one has been chosen, since a session cannot go back to it.
const defaultEffort = "default"

// settings are the values of the options.
type settings struct {
	mode          config.Mode
	model, effort string
}

func settingsOf(status session.Status) settings {
	return settings{status.Mode, status.Model.Ref(), status.Effort}
}

func modesOf(current config.Mode) protocol.Modes {
	return protocol.Modes{Current: string(current), Available: []protocol.Mode{
		{ID: string(config.ModePlan), Name: "Plan", Description: "Reads and plans, and changes nothing"},
		{ID: string(config.ModeAsk), Name: "Ask", Description: "Asks before each edit and command"},
		{ID: string(config.ModeAuto), Name: "Auto", Description: "Works in the project's sandbox, and asks for anything more"},
		{ID: string(config.ModeYolo), Name: "Yolo", Description: "No sandbox and no questions"},
	}}
}

func (t *thread) options(status session.Status) []protocol.ConfigOption {
	mode := protocol.ConfigOption{Type: "select", ID: modeOption, Name: "Mode", Category: "mode", Current: string(status.Mode)}
	for _, m := range modesOf(status.Mode).Available {
		mode.Values = append(mode.Values, protocol.ConfigValue{Value: m.ID, Name: m.Name, Description: m.Description})
	}
	model := protocol.ConfigOption{Type: "select", ID: modelOption, Name: "Model", Category: "model", Current: status.Model.Ref()}
	models := t.state.models
	if !slices.ContainsFunc(models, func(m llm.Model) bool { return m.Ref() == model.Current }) {
		models = append(slices.Clip(models), status.Model)
	}
	for _, m := range models {
		model.Values = append(model.Values, protocol.ConfigValue{Value: m.Ref(), Name: plain.Line(m.Ref(), 200), Description: report.Model(m)})
	}
	levels := status.Model.Efforts
	if len(levels) == 0 && status.Effort == "" {
		return []protocol.ConfigOption{mode, model}
	}
	effort := protocol.ConfigOption{Type: "select", ID: effortOption, Name: "Effort", Category: "thought_level", Current: cmp.Or(status.Effort, defaultEffort)}
	if !slices.Contains(levels, effort.Current) {
		levels = append([]string{effort.Current}, levels...)
	}
	for _, level := range levels {
		effort.Values = append(effort.Values, protocol.ConfigValue{Value: level, Name: level})
	}
	return []protocol.ConfigOption{mode, model, effort}
}

func (a *agent) setMode(r *rpc.Request, params protocol.SetModeRequest) error {
	t, err := a.thread(params.ID)
	if err != nil {
		return err
	}
	if err := t.setMode(params.Mode); err != nil {
		return err
	}
	rpc.Reply(r, protocol.Empty{})
	return nil
}

func (t *thread) setMode(name string) error {
	mode, err := config.ParseMode(name)
	if err != nil || strings.TrimSpace(name) == "" { // which elsewhere means the default
		return rpc.Errorf(rpc.InvalidParams, "there is no mode %q; use %s", plain.Line(name, 40), strings.Join(config.ModeNames(), ", "))
	}
	t.session.SetMode(mode)
	return nil
}

// setOption changes the mode at once, and the model or the effort after the turn under way.
func (a *agent) setOption(r *rpc.Request, params protocol.SetOptionRequest) error {
	t, err := a.thread(params.ID)
	if err != nil {
		return err
	}
	answer := func(err error) error {
		if err == nil {
			rpc.Reply(r, protocol.ConfigOptions{Options: t.options(t.session.Status())})
		}
		return err
	}
	switch {
	case params.Option == modeOption:
		return answer(t.setMode(params.Value))
	case params.Value == "":
		return rpc.Errorf(rpc.InvalidParams, "the value is empty")
	case params.Option == modelOption:
		return t.inOrder(r, func() error { return answer(t.setModel(params.Value, "")) })
	case params.Option == effortOption && params.Value == defaultEffort:
		return answer(nil)
	case params.Option == effortOption:
		return t.inOrder(r, func() error { return answer(t.setModel("", params.Value)) })
	}
	return rpc.Errorf(rpc.InvalidParams, "there is no option %q; use mode, model or effort", plain.Line(params.Option, 40))
}

// setModel asks no question, since editors expect none outside a turn. The reset's notice gives the price, and choosing
// the earlier value again before the next prompt keeps the cache.
func (t *thread) setModel(model, effort string) error {
	reset, err := t.session.Resets().ForSettings(model, effort)
	if err != nil {
		return rpc.Errorf(rpc.InvalidParams, "%s", t.session.Project().Redact(err.Error()))
	}
	defer t.sendState()
	return t.session.Resets().Apply(reset)
}
