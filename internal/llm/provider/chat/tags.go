package chat

import (
	"strings"

	"stet/internal/llm/provider/wire"
)

var thinkingTags = []string{"<think>", "<thinking>", "<thought>"}

// tagReader takes a leading <think> block out of a reply's text, wherever the chunks split it.
type tagReader struct {
	answer *wire.Answer
	stage  stage
	held   string // text that may yet turn out to be a tag
	// The tags with the space around them, so that the text can be sent back as the model wrote it.
	opening, closing string
}

type stage int

const (
	beforeText stage = iota
	inBlock
	afterBlock
	inText
)

const space = " \t\r\n"

func (t *tagReader) add(text string) {
	text, t.held = t.held+text, ""
	switch t.stage {
	case beforeText:
		t.begin(text)
	case inBlock:
		t.think(text)
	case afterBlock:
		rest := strings.TrimLeft(text, space)
		t.closing += text[:len(text)-len(rest)]
		if rest != "" {
			t.enter(inText, rest)
		}
	case inText:
		t.answer.Say(text)
	}
}

func (t *tagReader) enter(next stage, rest string) {
	t.stage = next
	t.add(rest)
}

func (t *tagReader) begin(text string) {
	start := strings.TrimLeft(text, space)
	for _, tag := range thinkingTags {
		if rest, found := strings.CutPrefix(start, tag); found {
			t.opening = text[:len(text)-len(rest)]
			t.enter(inBlock, rest)
			return
		}
		if strings.HasPrefix(tag, start) {
			t.held = text
			return
		}
	}
	t.enter(inText, text)
}

func (t *tagReader) think(text string) {
	tag := "</" + strings.TrimLeft(t.opening, space+"<")
	thought, rest, closed := strings.Cut(text, tag)
	if closed {
		t.answer.Think(thought)
		t.closing = tag
		t.enter(afterBlock, rest)
		return
	}
	if at := strings.LastIndex(text, "<"); at >= 0 && strings.HasPrefix(tag, text[at:]) {
		thought, t.held = text[:at], text[at:]
	}
	t.answer.Think(thought)
}

// finish releases what was held, and gives the tags.
func (t *tagReader) finish() (opening, closing string) {
	if t.stage == inBlock {
		t.answer.Think(t.held)
	} else {
		t.answer.Say(t.held)
	}
	return t.opening, t.closing
}
