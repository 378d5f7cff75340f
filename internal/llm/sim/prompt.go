package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Prompt is a request of any wire: its tools, system text and messages as one list of blocks.
type Prompt struct {
	Wire     string // anthropic, responses, gemini, or the chat dialect
	Model    string
	Settings map[string]string // those that enter the cache key, the model among them
	Blocks   []Block

	salt [layers]uint64
}

// Role is who a block comes from. Tool definitions are the system's, and results the user's.
type Role string

// The roles.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
)

// BlockKind is what a block holds.
type BlockKind string

// The kinds of block.
const (
	ToolBlock     BlockKind = "tool"
	TextBlock     BlockKind = "text"
	ImageBlock    BlockKind = "image"
	ThinkingBlock BlockKind = "thinking"
	CallBlock     BlockKind = "call"
	ResultBlock   BlockKind = "result"
	ChangeBlock   BlockKind = "change" // an appended change of effort or tools
)

// Block is the unit that caches match.
type Block struct {
	Role    Role
	Kind    BlockKind
	Text    string // text, thinking, a result's text, a call's arguments, or a definition or change as JSON
	Tool    string // of a definition, a call or its result
	ID      string // of a call or its result
	Images  []Image
	Marker  string // the lifetime that a cache marker here asks for, such as "5m"
	Tokens  int
	IsError bool
	Dropped bool // sent, but kept from the model and the bill

	opens         bool // it is the first of its message
	message, part int  // its place in the request; message is -1 outside the history
	unreasoned    bool // its chat message has no reasoning field
	signature     string
	seal          *seal  // what a valid signature records
	altered       bool   // the text is not the one that was signed
	item          string // the Responses item id
	note          string // further content that the model sees
	beta          string // the header that Anthropic needs for it
	sum, meaning  uint64 // hashes of the content, with and without JSON key order
}

// The layers of a prompt. A changed setting loses its own layer and those after it.
const (
	toolLayer = iota
	systemLayer
	messageLayer
	layers
)

func (p *Prompt) set(layer int, name, value string) {
	p.Settings[name] = value
	p.salt[layer] = mix(p.salt[layer], hash(name, value))
}

// Tail is the user's text after the model's last output, with a newline between blocks.
func (p *Prompt) Tail() string {
	var texts []string
	for _, b := range p.sinceOutput() {
		if b.isUserText() {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Results are the tool results after the model's last output.
func (p *Prompt) Results() []Block {
	return slices.DeleteFunc(slices.Clone(p.sinceOutput()), func(b Block) bool { return b.Kind != ResultBlock })
}

// Contains reports whether any block that the model sees holds the text.
func (p *Prompt) Contains(text string) bool {
	return slices.ContainsFunc(p.Blocks, func(b Block) bool { return !b.Dropped && strings.Contains(b.Text, text) })
}

// Step counts the model's replies since the last user text.
func (p *Prompt) Step() int {
	steps, previous := 0, User
	for _, b := range p.Blocks[p.turnStart():] {
		if b.Role == Assistant && previous != Assistant {
			steps++
		}
		previous = b.Role
	}
	return steps
}

// Tokens is the size of what the model sees.
func (p *Prompt) Tokens() int {
	total := 0
	for i := range p.Blocks {
		if b := &p.Blocks[i]; !b.Dropped {
			total += b.Tokens
		}
	}
	return total
}

// Extends returns nil if p has earlier's settings and begins with all of its blocks, markers aside. Otherwise
// the error shows the first difference.
func (p *Prompt) Extends(earlier *Prompt) error {
	if name := p.changedSetting(earlier); name != "" {
		return fmt.Errorf("setting %s was %q and is %q", name, earlier.Settings[name], p.Settings[name])
	}
	i := p.shared(earlier)
	if i == len(earlier.Blocks) {
		return nil
	}
	was := &earlier.Blocks[i]
	where := fmt.Sprintf("block %d (%s)", i, was.label())
	if i == len(p.Blocks) {
		return fmt.Errorf("%s is gone: %q", where, excerpt(was.Text, 0))
	}
	is := &p.Blocks[i]
	switch at := commonPrefix(was.Text, is.Text); {
	case was.label() != is.label():
		return fmt.Errorf("%s is now %s: was %q, is %q", where, is.label(), excerpt(was.Text, 0), excerpt(is.Text, 0))
	case was.Text != is.Text:
		return fmt.Errorf("%s differs at byte %d: was %q, is %q", where, at, excerpt(was.Text, at), excerpt(is.Text, at))
	}
	return errors.New(where + " has the same text, but another signature, image, flag or message boundary")
}

func (p *Prompt) changedSetting(earlier *Prompt) string {
	names := slices.AppendSeq(slices.Sorted(maps.Keys(p.Settings)), maps.Keys(earlier.Settings))
	for _, name := range append([]string{"model"}, names...) {
		if p.Settings[name] != earlier.Settings[name] {
			return name
		}
	}
	return ""
}

// shared counts the leading blocks that two prompts have in common.
func (p *Prompt) shared(other *Prompt) int {
	i := 0
	for i < len(p.Blocks) && i < len(other.Blocks) && p.Blocks[i].sum == other.Blocks[i].sum {
		i++
	}
	return i
}

func (p *Prompt) sinceOutput() []Block {
	return p.Blocks[p.last(func(b *Block) bool { return b.Role == Assistant })+1:]
}

// turnStart is the index after the user's last words or image.
func (p *Prompt) turnStart() int {
	return p.last(func(b *Block) bool { return b.Role == User && b.Kind != ResultBlock }) + 1
}

func (p *Prompt) last(match func(*Block) bool) int {
	i := len(p.Blocks) - 1
	for i >= 0 && !match(&p.Blocks[i]) {
		i--
	}
	return i
}

// drop hides the blocks of a kind before an index.
func (p *Prompt) drop(kind BlockKind, before int) {
	for i := range p.Blocks[:before] {
		if p.Blocks[i].Kind == kind {
			p.Blocks[i].Dropped = true
		}
	}
}

func (b *Block) isUserText() bool { return b.Role == User && b.Kind == TextBlock }

func (b *Block) label() string {
	return strings.Join(strings.Fields(fmt.Sprint(b.Role, " ", b.Kind, " ", b.Tool, " ", b.ID)), " ")
}

// long reports whether the block's marker asks for the long lifetime.
func (b *Block) long() bool { return strings.HasSuffix(b.Marker, "h") }

// framing is what a block costs beyond its content.
const framing = 3

// measure fills in the block's size and hashes. Anthropic merges neighbouring messages of one role, so only the
// other wires see boundaries.
func (b *Block) measure(boundaries bool) {
	b.Tokens = framing + tokens(len(b.Text)+len(b.Tool))
	if s, ok := unseal(b.signature); ok {
		b.seal, b.altered = &s, s.Text != hash(b.Text)
		if b.Kind == ThinkingBlock {
			b.Tokens = 0
		}
		b.Tokens += int(s.Tokens) // the whole reasoning, whatever was shown of it
	}
	rest := hash(b.label(), b.signature, b.item, b.note, fmt.Sprint(b.IsError, b.opens && boundaries))
	for _, image := range b.Images {
		b.Tokens += image.tokens()
		rest = mix(rest, image.sum)
	}
	b.sum = mix(rest, hash(b.Text))
	b.meaning = b.sum
	if b.Kind == ToolBlock || b.Kind == CallBlock {
		b.meaning = mix(rest, hash(canonical([]byte(b.Text))))
	}
}

// tokens approximates a tokenizer at 3.6 bytes a token, the usual rate for code.
func tokens(bytes int) int { return (bytes*5 + 17) / 18 }

func hash(texts ...string) uint64 {
	var h uint64
	for _, text := range texts {
		sum := sha256.Sum256([]byte(text))
		h = mix(h, binary.LittleEndian.Uint64(sum[:]))
	}
	return h
}

func mix(h, next uint64) uint64 {
	h = (h*0x9e3779b97f4a7c15 + next + 1) * 0xbf58476d1ce4e5b9
	return h ^ h>>31
}

func commonPrefix(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	return i
}

func excerpt(text string, at int) string { return text[max(at-30, 0):min(at+50, len(text))] }
