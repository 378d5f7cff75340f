// Package anthropic speaks the Anthropic Messages wire.
package anthropic

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// Format is the wire for one model.
type Format struct {
	Model llm.Model
	// FirstParty turns on the extensions that only Anthropic itself promises.
	FirstParty bool
}

// OldestVersion is the version of the API that every compatible server takes.
const OldestVersion = "2023-06-01"

// defaultOutput stands in for an unknown limit, since the wire requires one.
const defaultOutput = 16384

type head struct {
	Model    string       `json:"model"`
	Thinking thinking     `json:"thinking,omitzero"`
	Output   outputConfig `json:"output_config,omitzero"`
	Tools    []tool       `json:"tools,omitzero"`
	System   []block      `json:"system,omitzero"`
}

type thinking struct {
	Type    string `json:"type"`
	Display string `json:"display,omitzero"`
	Budget  int    `json:"budget_tokens,omitzero"`
}

type outputConfig struct {
	Effort string `json:"effort"`
}

type tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      jsontext.Value `json:"input_schema"`
}

type options struct {
	MaxTokens   int          `json:"max_tokens"`
	Stream      bool         `json:"stream,omitzero"`
	Diagnostics *diagnostics `json:"diagnostics,omitzero"`
}

type diagnostics struct {
	Previous *string `json:"previous_message_id"`
}

// MarkerPlace implements wire.Format. Markers are this wire's own, so there is nothing to choose.
func (Format) MarkerPlace() llm.MarkerPlace { return "" }

func (f Format) outputLimit() int { return cmp.Or(f.Model.MaxOutput, defaultOutput) }

func (f Format) thinking(s llm.Settings) thinking {
	switch {
	case s.Effort == "none":
		return thinking{Type: "disabled"}
	case s.Thinking == llm.ThinkingAdaptive:
		return thinking{Type: "adaptive", Display: "summarized"}
	case s.Thinking == llm.ThinkingBudget:
		return thinking{Type: "enabled", Budget: max(min(wire.ThinkingBudget(s.Effort), f.outputLimit()/2), 1024)}
	}
	return thinking{}
}

// Head implements wire.Format.
func (f Format) Head(p *llm.Prefix) []byte {
	h := head{Model: f.Model.ID, Thinking: f.thinking(p.Settings)}
	if h.Thinking.Type == "" || h.Thinking.Type == "adaptive" {
		h.Output.Effort = p.Settings.Effort
	}
	for _, t := range p.Tools {
		h.Tools = append(h.Tools, tool{t.Name, t.Description, wire.Object(t.Schema)})
	}
	marks := wire.Marks(f.Model, p.Settings)
	for _, text := range wire.Instructions(p, marks) {
		b := block{Type: "text", Text: text}
		if marks {
			b.CacheControl = wire.InstructionMarker(p.Settings)
		}
		h.System = append(h.System, b)
	}
	return wire.OpenList(wire.Omit(wire.JSON(h), p.Settings.Workarounds), "messages")
}

// Plan implements wire.Format.
func (f Format) Plan(ask wire.Ask) wire.Plan {
	settings := ask.Prefix.Settings
	plan := wire.Plan{
		Path: "/v1/messages", Header: map[string]string{"Anthropic-Version": OldestVersion},
		OpenRun: `{"role":"user","content":[`, CloseRun: "]}",
	}
	if wire.Marks(f.Model, settings) {
		plan.Marker = `,"cache_control":` + wire.CacheControl(settings)
	}
	if settings.AppendsEffort {
		plan.Header["Anthropic-Beta"] = "mid-conversation-output-config-2026-07-01"
	}
	o := options{MaxTokens: ask.OutputRoom(f.outputLimit(), f.Model), Stream: true}
	if f.FirstParty {
		if !ask.Workarounds.Has(oldestVersion) {
			plan.Header["Anthropic-Version"] = "2026-10-21"
		}
		// Anthropic takes a limit that does not fit beside the prompt, unless an overflow has shown otherwise.
		if (ask.Window == 0 || ask.Window == f.Model.Window) && !ask.Workarounds.Has(fittedOutput) {
			o.MaxTokens = ask.Capped(f.outputLimit())
		}
		o.Diagnostics = &diagnostics{}
		if ask.PreviousID != "" && !ask.Workarounds.Has(wire.NoPreviousID) {
			o.Diagnostics.Previous = &ask.PreviousID
		}
	}
	switch budget := f.thinking(settings).Budget; {
	case budget > 0:
		// The limit has to pass the budget, so a renewal streams and hangs up at the first block.
		o.MaxTokens = max(o.MaxTokens, budget+1)
	case ask.Renew && f.FirstParty && !ask.Workarounds.Has(renewWithOutput):
		o.MaxTokens, o.Stream = 0, false
	case ask.Renew:
		o.MaxTokens = 1
	}
	plan.Options, plan.Output = wire.JSON(o), o.MaxTokens
	return plan
}
