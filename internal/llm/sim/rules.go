package sim

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
)

// checkPairing wants one result for each call, and none without one. With atOnce they must come before anything
// else does. It also tells each result its tool.
func (x *exchange) checkPairing(atOnce bool) *problem {
	var open []*Block
	var previous Role
	ids := map[string]bool{}
	for i := range x.prompt.Blocks {
		b := &x.prompt.Blocks[i]
		// The chat wire keeps a reply in one message. The others may spread it over several.
		sameReply := b.Role == Assistant && previous == Assistant && (!b.opens || x.prompt.Wire == "anthropic")
		previous = b.Role
		if atOnce && len(open) > 0 && b.Kind != ResultBlock && !sameReply {
			break
		}
		switch b.Kind {
		case CallBlock:
			if ids[b.ID] {
				return broken(repeatedID, b.ID).at(x.place(b))
			}
			ids[b.ID] = true
			open = append(open, b)
		case ResultBlock:
			n := slices.IndexFunc(open, func(call *Block) bool { return call.ID == b.ID })
			if n < 0 {
				return broken(strayResult, b.ID).at(x.place(b))
			}
			b.Tool = open[n].Tool
			open = slices.Delete(open, n, n+1)
		}
	}
	if len(open) > 0 {
		return broken(unanswered, open[0].ID).at(x.place(open[0]))
	}
	return nil
}

// checkMarkers applies Anthropic's limits, after placing the automatic marker if the request has one.
func (x *exchange) checkMarkers(automatic string) *problem {
	p, count := x.prompt, 0
	if i := p.last(func(b *Block) bool { return b.Kind != ThinkingBlock && b.beta == "" }); automatic != "" && i >= 0 {
		if b := &p.Blocks[i]; b.Marker == "" {
			b.Marker = automatic
		} else if b.Marker != automatic {
			return invalid("The top-level cache_control has another ttl than the block it lands on")
		}
	}
	short := false
	for i := range p.Blocks {
		b := &p.Blocks[i]
		if b.Marker == "" {
			continue
		}
		if b.long() && short {
			return invalid("a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block")
		}
		short = !b.long()
		count++
	}
	if count > 4 {
		return invalid("A maximum of 4 blocks with cache_control may be provided. Found %d.", count)
	}
	return nil
}

// cacheControl is Anthropic's marker, which DashScope and OpenRouter take too.
type cacheControl struct {
	Type string `json:"type"`
	TTL  string `json:"ttl"`
}

func (c *cacheControl) lifetime() (string, *problem) {
	switch {
	case c == nil:
		return "", nil
	case c.Type != "ephemeral":
		return "", invalid("Input should be 'ephemeral'").at("cache_control.type")
	case c.TTL == "":
		return "5m", nil
	case !oneOf(c.TTL, "5m 1h"):
		return "", invalid("Input should be '5m' or '1h'").at("cache_control.ttl")
	}
	return c.TTL, nil
}

// seal is what a signature or encrypted reasoning records. It stands alone, so that a session outlives the
// server that signed it.
type seal struct {
	Model    uint64
	Text     uint64 // what was shown with it
	Prefix   uint64 // all that came before it, thinking aside
	Previous uint64 // the signature of the thinking before it
	Tokens   uint64
	Check    uint64
}

func (s seal) checksum() uint64 {
	return mix(mix(mix(mix(s.Model, s.Text), s.Prefix), s.Previous), s.Tokens)
}

func unseal(signature string) (s seal, ok bool) {
	data, err := base64.StdEncoding.DecodeString(signature)
	if err != nil || len(data) != binary.Size(s) {
		return s, false
	}
	_, err = binary.Decode(data, binary.LittleEndian, &s)
	return s, err == nil && s.Check == s.checksum()
}

// sign seals the reply's thinking, which the client is to send back with the shown text.
func (x *exchange) sign(shown string) string {
	s := seal{Model: hash(x.prompt.Model), Text: hash(shown), Tokens: uint64(x.thinkingTokens())}
	for i := range x.prompt.Blocks {
		if b := &x.prompt.Blocks[i]; b.Kind != ThinkingBlock {
			s.Prefix = mix(s.Prefix, b.meaning)
		} else if !b.Dropped && b.seal != nil {
			s.Previous = b.seal.Check
		}
	}
	s.Check = s.checksum()
	data, _ := binary.Append(nil, binary.LittleEndian, s)
	return base64.StdEncoding.EncodeToString(data)
}

// checkThinking verifies Claude's signatures. Another model's thinking is dropped silently. With dropStale, so
// is thinking from the first block on whose prefix has changed.
func (x *exchange) checkThinking(bound, dropStale bool) *problem {
	var prefix, previous uint64
	model, stale := hash(x.prompt.Model), false
	for i := range x.prompt.Blocks {
		b := &x.prompt.Blocks[i]
		switch {
		case b.Kind != ThinkingBlock:
			prefix = mix(prefix, b.meaning)
		case b.seal == nil:
			return invalid("Invalid `signature` in `thinking` block").at(x.place(b))
		case b.altered:
			return invalid("`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be " +
				"modified. These blocks must remain as they were in the original response.").at(x.place(b))
		case b.seal.Model != model || stale:
			b.Dropped = true
		case bound && (b.seal.Prefix != prefix || previous != 0 && b.seal.Previous != previous):
			if !dropStale {
				return invalid("Invalid `signature` in `thinking` block. The block is bound to a different " +
					"conversation. Remove it and all later thinking.").at(x.place(b))
			}
			b.Dropped, stale = true, true
		default:
			previous = b.seal.Check
		}
	}
	return nil
}
