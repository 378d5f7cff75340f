// Package gemini speaks the Gemini API's streamGenerateContent wire.
package gemini

import (
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// Format is the wire for one model.
type Format struct {
	Model llm.Model
}

type head struct {
	Tools  []tools `json:"tools,omitzero"`
	System content `json:"systemInstruction,omitzero"`
}

type tools struct {
	Declarations []declaration `json:"functionDeclarations"`
}

type declaration struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      jsontext.Value `json:"parametersJsonSchema"`
}

type options struct {
	Generation struct {
		MaxOutput int            `json:"maxOutputTokens,omitzero"`
		Thinking  thinkingConfig `json:"thinkingConfig,omitzero"`
	} `json:"generationConfig"`
}

type thinkingConfig struct {
	Summaries bool   `json:"includeThoughts,omitzero"`
	Level     string `json:"thinkingLevel,omitzero"`
	Budget    *int   `json:"thinkingBudget,omitzero"`
}

// Head implements wire.Format.
func (Format) Head(p *llm.Prefix) []byte {
	var h head
	var declarations []declaration
	for _, t := range p.Tools {
		declarations = append(declarations, declaration{t.Name, t.Description, wire.Object(t.Schema)})
	}
	if declarations != nil {
		h.Tools = []tools{{declarations}}
	}
	for _, text := range wire.Instructions(p, false) {
		h.System.Parts = []part{{Text: text}}
	}
	return wire.OpenList(wire.JSON(h), "contents")
}

// Plan implements wire.Format.
func (f Format) Plan(ask wire.Ask) wire.Plan {
	var o options
	o.Generation.MaxOutput = ask.OutputRoom(f.Model.MaxOutput, f.Model)
	if ask.Renew {
		o.Generation.MaxOutput = 1
	}
	s, thinking := ask.Prefix.Settings, &o.Generation.Thinking
	thinking.Summaries = s.Effort != "none" && (s.Effort != "" || s.Thinking != "")
	if s.Thinking == llm.ThinkingBudget || s.Effort == "none" {
		thinking.Budget = new(wire.ThinkingBudget(s.Effort))
	} else {
		thinking.Level = strings.ToUpper(s.Effort)
	}
	model := url.PathEscape(strings.TrimPrefix(f.Model.ID, "models/"))
	version := "/v1"
	if ask.Workarounds.Has(betaAPI) || strings.Contains(model, "-latest") || strings.Contains(model, "-preview") || strings.Contains(model, "-exp") {
		version = "/v1beta"
	}
	return wire.Plan{
		Path: version + "/models/" + model + ":streamGenerateContent?alt=sse", Options: wire.JSON(o),
		OpenRun: `{"role":"user","parts":[`, CloseRun: "]}", Output: o.Generation.MaxOutput,
	}
}

// MarkerPlace implements wire.Format. This wire has no markers.
func (Format) MarkerPlace() llm.MarkerPlace { return "" }

const betaAPI llm.Workaround = "v1beta"

// Remedies implements wire.Format.
func (Format) Remedies() []wire.Remedy {
	return []wire.Remedy{
		{
			Workaround: betaAPI, Change: "using the API's version v1beta", Anywhere: true,
			Named: `api version v1\b|v1beta|unknown name`,
		},
		wire.Optional("generationConfig.thinkingConfig.includeThoughts"),
		wire.Optional("generationConfig.thinkingConfig.thinkingBudget", `thinking budget|budget 0`),
		wire.Optional("generationConfig.thinkingConfig", wire.Member("thinking")),
	}
}
