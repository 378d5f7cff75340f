package cache

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"stet/internal/llm"
	"stet/internal/text/plain"
)

// Print identifies a request in a few bytes, so that a later one can be checked against it without its text.
type Print struct {
	Messages int    `json:"messages"`
	Chain    uint32 `json:"chain"`
}

// Chain holds a running checksum after the prefix and after each message of a history.
type Chain []uint32

// NewChain starts a chain at a prefix.
func NewChain(p *llm.Prefix) Chain {
	var sum uint32
	for _, b := range blocks(p) {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(b.text+"\x00"))
	}
	return Chain{sum}
}

// Add extends the chain by a message.
func (c Chain) Add(m llm.Encoded) Chain {
	return append(c, crc32.Update(c[len(c)-1], crc32.IEEETable, m.Data))
}

// Print identifies the request that holds the first n messages.
func (c Chain) Print(n int) Print { return Print{Messages: n, Chain: c[n]} }

// Extends reports, in constant time, whether the history begins with the whole of an earlier request.
func (c Chain) Extends(earlier Print) bool {
	return earlier.Messages < len(c) && c[earlier.Messages] == earlier.Chain
}

// Change is the first place where a request departs from an earlier one.
type Change struct {
	Cause  Cause  `json:"cause"`
	Block  string `json:"block"`
	Source string `json:"source,omitempty"` // the file or setting that the bytes came from
	Offset int    `json:"offset"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Shape is a request's content.
type Shape struct {
	Prefix  *llm.Prefix
	History []llm.Encoded
}

// The blocks of a Change that have a wording of their own.
const (
	ProjectBlock = "project block"
	EffortBlock  = "effort"
	ImagesBlock  = "images"
)

// Compare finds where after stops extending before, or returns nil.
func Compare(before, after Shape) *Change {
	was, now := blocks(before.Prefix), blocks(after.Prefix)
	for i, b := range was {
		if b.text != now[i].text {
			return differ(b, now[i].text)
		}
	}
	for i, m := range before.History {
		var data []byte
		if i < len(after.History) {
			data = after.History[i].Data
		}
		if string(m.Data) != string(data) {
			return differ(block{HistoryChanged, fmt.Sprintf("message %d", i+1), "", string(m.Data)}, string(data))
		}
	}
	return nil
}

type block struct {
	cause              Cause
	name, source, text string
}

// blocks lists what precedes the history, in the order in which a change is blamed.
func blocks(p *llm.Prefix) []block {
	var tools strings.Builder
	for _, t := range p.Tools {
		fmt.Fprintf(&tools, "%s: %s %s\n", t.Name, t.Description, t.Schema)
	}
	s := p.Settings
	return []block{
		{ModelChanged, "model", "the model setting", s.Model},
		{ModelChanged, "wire", "the provider's wire setting", string(s.Wire)},
		{ToolsChanged, "tools", "stet's version", tools.String()},
		{SystemChanged, "system text", "stet's version", p.System},
		{SystemChanged, ProjectBlock, "", p.Project},
		{SettingsChanged, EffortBlock, "the effort setting", s.Effort},
		{SettingsChanged, "settings", "the model's settings",
			fmt.Sprintf("thinking=%s appends_effort=%t long_cache=%t key=%s", s.Thinking, s.AppendsEffort, s.LongCache, s.CacheKey) + adaptations(s)},
	}
}

// adaptations is empty for settings that have none, so that the checksums of older sessions hold.
func adaptations(s llm.Settings) string {
	if s.Markers == "" && s.Workarounds == "" {
		return ""
	}
	return fmt.Sprintf(" markers=%s workarounds=%s", s.Markers, s.Workarounds)
}

func differ(b block, after string) *Change {
	at := 0
	for at < len(b.text) && at < len(after) && b.text[at] == after[at] {
		at++
	}
	for at > 0 && at < len(after) && !utf8.RuneStart(after[at]) {
		at--
	}
	const lead, length = 24, 72
	excerpt := func(s string) string {
		from := max(at-lead, 0)
		return plain.Valid(s[from:min(from+length, len(s))])
	}
	return &Change{Cause: b.cause, Block: b.name, Source: b.source, Offset: at, Before: excerpt(b.text), After: excerpt(after)}
}
