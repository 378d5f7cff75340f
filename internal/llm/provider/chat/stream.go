package chat

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type parser struct {
	*wire.Answer
	format    Format
	calls     callList
	reasoning reasoning
	tags      tagReader
	refusal   strings.Builder
}

type chunk struct {
	ID      string `json:"id"`
	Choices []struct {
		Delta   *delta         `json:"delta"`
		Message *delta         `json:"message"`
		Finish  string         `json:"finish_reason"`
		Error   jsontext.Value `json:"error"`
		Usage   *usage         `json:"usage"` // Moonshot
	} `json:"choices"`
	Usage *usage `json:"usage"`
	Groq  struct {
		Usage *usage `json:"usage"`
	} `json:"x_groq"`
	Timings timings `json:"timings"`
}

type delta struct {
	Content          jsontext.Value   `json:"content"`
	Refusal          string           `json:"refusal"`
	ReasoningContent string           `json:"reasoning_content"`
	Reasoning        string           `json:"reasoning"`
	Details          []jsontext.Value `json:"reasoning_details"`
	Blocks           []thinkingBlock  `json:"thinking_blocks"`
	Calls            []fragment       `json:"tool_calls"`
	OnlyCall         *functionPiece   `json:"function_call"` // the form before parallel calls
}

// Parser implements wire.Format.
func (f Format) Parser(a *wire.Answer) wire.Parser {
	return &parser{Answer: a, format: f, calls: callList{tools: a.Request.Prefix.Tools}, tags: tagReader{answer: a}}
}

func (p *parser) Event(_ string, data []byte) error {
	var c chunk
	if err := wire.Decode(data, &c); err != nil {
		return err
	}
	p.ID = cmp.Or(p.ID, c.ID)
	if len(c.Choices) == 0 {
		p.count(cmp.Or(c.Usage, c.Groq.Usage), c.Timings)
		return nil
	}
	choice := &c.Choices[0]
	p.count(cmp.Or(c.Usage, choice.Usage, c.Groq.Usage), c.Timings)
	if wire.Filled(choice.Error) {
		return wire.StreamError(choice.Error)
	}
	if choice.Delta != nil {
		p.delta(choice.Delta)
	}
	if choice.Message != nil && (choice.Finish != "" || choice.Delta == nil) {
		p.message(choice.Message)
	}
	switch finish := strings.ToLower(choice.Finish); finish {
	case "", "null":
	case "length", "model_length", "max_tokens", "model_context_window_exceeded":
		p.Stop = llm.StopLength
	case "content_filter", "sensitive", "refusal":
		return wire.Declined("a content filter stopped the reply")
	case "insufficient_system_resource", "aborted", "abort", "error", "network_error":
		p.Stop = "" // an earlier chunk may have called it complete
		return wire.Transient("the server cut the reply short (" + finish + ")")
	case "schema_enforcement_failed", "malformed_function_call":
		p.Stop = ""
		return wire.Unusable("the model's reply was unusable (" + finish + ")")
	default:
		p.Stop = cmp.Or(p.Stop, llm.StopDone)
	}
	return nil
}

// message reads a whole reply, which some servers send after its deltas or in place of them.
func (p *parser) message(d *delta) {
	if r := p.Reply(); r.Text != "" || r.Thinking != "" {
		d = &delta{Calls: d.Calls, OnlyCall: d.OnlyCall}
	}
	if len(p.calls.list) > 0 {
		d.Calls, d.OnlyCall = nil, nil
	}
	for i := range d.Calls {
		d.Calls[i].Index = i
	}
	p.delta(d)
}

func (p *parser) delta(d *delta) {
	p.Think(p.reasoning.add(d))
	if d.Reasoning == "" && d.ReasoningContent == "" && len(d.Details)+len(d.Blocks) > 0 && p.Reply().Thinking == "" {
		p.BeginThought()
	}
	p.content(d.Content, p.tags.add)
	p.refusal.WriteString(d.Refusal)
	if d.OnlyCall != nil && len(d.Calls) == 0 {
		d.Calls = []fragment{{Function: *d.OnlyCall}}
	}
	for _, f := range d.Calls {
		c := p.calls.add(f)
		p.Writing(c.tool, c.args.Len())
	}
}

// content reads a text, a part or a list of parts. A part may hold thinking, itself in any of these forms.
func (p *parser) content(value jsontext.Value, say func(string)) {
	var parts []jsontext.Value
	var part struct {
		Type     string         `json:"type"`
		Text     jsontext.Value `json:"text"`
		Thinking jsontext.Value `json:"thinking"`
		Summary  jsontext.Value `json:"summary"`
	}
	switch {
	case value.Kind() == '[' && wire.Decode(value, &parts) == nil:
		for _, part := range parts {
			p.content(part, say)
		}
	case value.Kind() == '{' && wire.Decode(value, &part) == nil:
		if part.Type == "thinking" || part.Type == "reasoning" {
			say = p.Think
		}
		if part.Thinking.Kind() == '[' { // Mistral's form, which it wants back
			p.reasoning.field = cmp.Or(p.reasoning.field, "content")
		}
		p.content(part.Thinking, p.Think)
		p.content(part.Summary, p.Think)
		p.content(part.Text, say)
	default:
		say(wire.Text(value))
	}
}

func (p *parser) Finish(ctx context.Context) (string, error) {
	if p.refusal.Len() > 0 {
		return "", wire.Declined(p.refusal.String())
	}
	if p.format.LoadedWindow != nil {
		if err := p.format.checkTruncation(ctx, p.Request.Tokens, p.Usage.Prompt()); err != nil {
			return "", err
		}
	}
	n := p.reasoning.native()
	opening, closing := p.tags.finish()
	if n.Field == "" {
		n.Opening, n.Closing = opening, closing
	}
	calls, extras := p.calls.finish()
	for i, call := range calls {
		if _, whole := p.AddCall(call, p.format.keepsIDs); whole {
			n.Extras = append(n.Extras, extras[i])
		}
	}
	if !slices.ContainsFunc(n.Extras, wire.Filled) {
		n.Extras = nil
	}
	if data, r := wire.JSON(n), p.Reply(); wire.Filled(data) && (!wire.Blank(r.Text) || len(r.Calls) > 0) {
		return string(data), nil
	}
	return "", nil
}
