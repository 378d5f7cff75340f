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
	format  Format
	calls   []*call
	byIndex map[int]*call
	details []*detail
	field   string // the member that thinking arrives in
	refusal strings.Builder
}

type call struct {
	id, tool string
	args     strings.Builder
	extra    jsontext.Value
}

// detail is one of OpenRouter's reasoning blocks.
type detail struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Text    string `json:"text"`
	Summary string `json:"summary"`

	raw  jsontext.Value
	body strings.Builder
}

type chunk struct {
	ID      string `json:"id"`
	Choices []struct {
		Delta  delta          `json:"delta"`
		Finish string         `json:"finish_reason"`
		Error  jsontext.Value `json:"error"`
	} `json:"choices"`
	Usage   usage `json:"usage"`
	Timings struct {
		Cached    *int `json:"cache_n"`
		Processed *int `json:"prompt_n"`
		Output    int  `json:"predicted_n"`
	} `json:"timings"`
}

type delta struct {
	Content          string           `json:"content"`
	Refusal          string           `json:"refusal"`
	ReasoningContent string           `json:"reasoning_content"`
	Reasoning        string           `json:"reasoning"`
	Details          []jsontext.Value `json:"reasoning_details"`
	Calls            []fragment       `json:"tool_calls"`
}

type fragment struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"function"`
	Extra jsontext.Value `json:"extra_content"`
}

type usage struct {
	Prompt  *int     `json:"prompt_tokens"`
	Output  int      `json:"completion_tokens"`
	Hit     *int     `json:"prompt_cache_hit_tokens"`
	Cost    *float64 `json:"cost"`
	Details struct {
		Read     *int `json:"cached_tokens"`
		Write    *int `json:"cache_write_tokens"`
		Created  *int `json:"cache_creation_input_tokens"` // the same count under Qwen's name
		Creation struct {
			Long *int `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
	} `json:"prompt_tokens_details"`
}

// Parser implements wire.Format.
func (f Format) Parser(a *wire.Answer) wire.Parser {
	return &parser{Answer: a, format: f, byIndex: map[int]*call{}}
}

func (p *parser) Event(_ string, data []byte) error {
	var c chunk
	if err := wire.Decode(data, &c); err != nil {
		return err
	}
	p.ID = cmp.Or(p.ID, c.ID)
	p.count(&c)
	if len(c.Choices) == 0 {
		return nil
	}
	choice := &c.Choices[0]
	if wire.Filled(choice.Error) {
		return wire.StreamError(choice.Error)
	}
	if err := p.delta(&choice.Delta); err != nil {
		return err
	}
	switch choice.Finish {
	case "":
	case "length", "model_length":
		p.Stop = llm.StopLength
	case "content_filter", "sensitive":
		return wire.Declined("a content filter stopped the reply")
	case "insufficient_system_resource", "aborted", "abort", "error":
		return wire.Transient("the server cut the reply short (" + choice.Finish + ")")
	default:
		p.Stop = cmp.Or(p.Stop, llm.StopDone)
	}
	if p.Stop != "" && p.refusal.Len() > 0 {
		return wire.Declined(p.refusal.String())
	}
	return nil
}

func (p *parser) count(c *chunk) {
	u, t := &c.Usage, &c.Timings
	if u.Prompt == nil && t.Processed != nil && p.Usage.Detail == llm.NoCounts {
		u.Prompt, u.Output = new(*t.Processed+wire.Count(t.Cached)), t.Output
	}
	p.Usage.Billed = cmp.Or(u.Cost, p.Usage.Billed)
	p.Count(wire.Counts{
		Prompt: u.Prompt, Output: u.Output, Read: cmp.Or(u.Hit, u.Details.Read, t.Cached),
		Write: cmp.Or(u.Details.Created, u.Details.Write), WriteLong: u.Details.Creation.Long,
	})
}

func (p *parser) delta(d *delta) error {
	thought := cmp.Or(d.ReasoningContent, d.Reasoning)
	switch {
	case d.ReasoningContent != "":
		p.field = "reasoning_content"
	case d.Reasoning != "":
		p.field = "reasoning"
	}
	p.Think(thought)
	for _, raw := range d.Details {
		next := &detail{raw: raw}
		if err := wire.Decode(raw, next); err != nil {
			return err
		}
		p.addDetail(next)
		if thought == "" {
			p.Think(next.Text + next.Summary)
		}
	}
	p.Say(d.Content)
	p.refusal.WriteString(d.Refusal)
	for _, f := range d.Calls {
		p.addFragment(f)
	}
	return nil
}

// addDetail joins the fragments of a block of text. Encrypted blocks arrive whole.
func (p *parser) addDetail(next *detail) {
	var last *detail
	if len(p.details) > 0 {
		last = p.details[len(p.details)-1]
	}
	if last == nil || last.Type != next.Type || last.Index != next.Index || next.member() == "" {
		last = next
		p.details = append(p.details, next)
	} else {
		for name, value := range wire.Members(next.raw) {
			if wire.Filled(value) && name != "type" && name != "index" && name != next.member() {
				last.raw = wire.Set(last.raw, name, value)
			}
		}
	}
	last.body.WriteString(next.Text + next.Summary)
}

// member names where the block keeps its text, if it has any.
func (d *detail) member() string {
	if d.Type == "reasoning.text" || d.Type == "reasoning.summary" {
		return strings.TrimPrefix(d.Type, "reasoning.")
	}
	return ""
}

func (p *parser) addFragment(f fragment) {
	var args string
	if raw := f.Function.Arguments; len(raw) > 0 && wire.Decode(raw, &args) != nil {
		args = string(wire.JSON(raw)) // some servers send an object
	}
	c := p.byIndex[f.Index]
	// Some servers give every call the index 0, and some the same id too.
	named := c != nil && c.tool != "" && f.Function.Name != ""
	if c == nil || named && (f.ID != "" && f.ID != c.id || strings.HasPrefix(args, "{") && jsontext.Value(c.args.String()).IsValid()) {
		c = &call{}
		p.calls, p.byIndex[f.Index] = append(p.calls, c), c
	}
	c.id, c.tool = cmp.Or(c.id, f.ID), cmp.Or(c.tool, f.Function.Name)
	if wire.Filled(f.Extra) {
		c.extra = f.Extra
	}
	c.args.WriteString(args)
	p.Writing(c.tool, c.args.Len())
}

func (p *parser) Finish(ctx context.Context) (string, error) {
	if p.format.LoadedWindow != nil {
		if err := p.format.checkTruncation(ctx, p.Request.Tokens, p.Usage.Prompt()); err != nil {
			return "", err
		}
	}
	n := native{Field: p.field}
	for _, c := range p.calls {
		if _, whole := p.AddCall(llm.Call{ID: c.id, Tool: c.tool, Args: c.args.String()}, p.format.keepsIDs); whole {
			n.Extras = append(n.Extras, c.extra)
		}
	}
	if !slices.ContainsFunc(n.Extras, wire.Filled) {
		n.Extras = nil
	}
	for _, d := range p.details {
		if d.member() != "" {
			d.raw = wire.Set(d.raw, d.member(), wire.JSON(d.body.String()))
		}
		n.Field, n.Details = "", append(n.Details, d.raw) // the details hold the same words, signed
	}
	if data, r := wire.JSON(n), p.Reply(); wire.Filled(data) && (!wire.Blank(r.Text) || len(r.Calls) > 0) {
		return string(data), nil
	}
	return "", nil
}
