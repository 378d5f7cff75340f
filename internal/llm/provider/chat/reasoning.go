package chat

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm/provider/wire"
)

// reasoning gathers thinking that comes in members of its own, in the form in which it has to be sent back.
type reasoning struct {
	field   string // the member that plain thinking arrives in
	details []*detail
	blocks  []thinkingBlock
	open    strings.Builder // the text of the block that has no signature yet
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

// thinkingBlock is Claude's thinking as LiteLLM passes it on.
type thinkingBlock struct {
	Type      string  `json:"type"`
	Thinking  *string `json:"thinking,omitzero"`
	Signature string  `json:"signature,omitzero"`
	Data      string  `json:"data,omitzero"` // of a redacted one
}

// add takes a delta's thinking, and gives what can be shown of it. Servers send the same words in several members.
func (r *reasoning) add(d *delta) string {
	switch {
	case d.ReasoningContent != "":
		r.field = "reasoning_content"
	case d.Reasoning != "":
		r.field = "reasoning"
	}
	var inDetails, inBlocks string
	for _, raw := range d.Details {
		if next := (&detail{raw: raw}); wire.Decode(raw, next) == nil {
			r.addDetail(next)
			inDetails += next.Text + next.Summary
		}
	}
	for _, block := range d.Blocks {
		inBlocks += r.addBlock(block)
	}
	return cmp.Or(d.ReasoningContent, d.Reasoning, inDetails, inBlocks)
}

// addDetail joins the fragments of a block of text. Encrypted blocks arrive whole.
func (r *reasoning) addDetail(next *detail) {
	var last *detail
	if len(r.details) > 0 {
		last = r.details[len(r.details)-1]
	}
	if last == nil || last.Type != next.Type || last.Index != next.Index || next.member() == "" {
		last = next
		r.details = append(r.details, next)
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

// addBlock gives a fragment's new text. A block ends with its signature, beside which its whole text may come again.
func (r *reasoning) addBlock(b thinkingBlock) string {
	text := *cmp.Or(b.Thinking, new(""))
	if b.Signature != "" && text == r.open.String() {
		text = ""
	}
	r.open.WriteString(text)
	if b.Signature != "" {
		b.Thinking = new(r.open.String())
		r.open.Reset()
	}
	if b.Signature != "" || b.Data != "" {
		r.blocks = append(r.blocks, b)
	}
	return text
}

// native prefers the signed forms, which hold the same words as the plain one.
func (r *reasoning) native() native {
	n := native{Blocks: r.blocks}
	for _, d := range r.details {
		if d.member() != "" {
			d.raw = wire.Set(d.raw, d.member(), wire.JSON(d.body.String()))
		}
		n.Details = append(n.Details, d.raw)
	}
	if len(n.Details)+len(n.Blocks) == 0 {
		n.Field = r.field
	}
	return n
}
