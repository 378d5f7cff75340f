package sim

import (
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// raw is JSON whose shape is checked later, or never.
type raw = jsontext.Value

// strict decodes JSON and refuses unknown fields.
func strict[T any](data raw, into *T) *problem {
	return decode(data, into, json.RejectUnknownMembers(true))
}

func decode[T any](data raw, into *T, opts ...json.Options) *problem {
	err := json.Unmarshal(data, into, opts...)
	if err == nil {
		return nil
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return invalid("The request body is not valid JSON: %v", err)
	}
	path := strings.Join(slices.Collect(semantic.JSONPointer.Tokens()), ".")
	if errors.Is(err, json.ErrUnknownName) {
		return broken(unknownField, "").at(path)
	}
	return invalid("Input is not of the expected type").at(path)
}

// variant decodes an object whose "type" decides its other fields. For each type, shapes lists the fields
// allowed, with ! after the required ones.
func variant[T any](data raw, into *T, shapes map[string]string) *problem {
	var fields map[string]raw
	if p := decode(data, &fields); p != nil {
		return p
	}
	kind := strings.Trim(string(fields["type"]), `"`)
	shape, ok := shapes[kind]
	if !ok {
		return invalid("Input tag '%s' does not match any of the expected tags", kind).at("type")
	}
	delete(fields, "type")
	for field := range strings.FieldsSeq(shape) {
		name, required := strings.CutSuffix(field, "!")
		if required && !present(fields[name]) {
			return missing(name)
		}
		delete(fields, name)
	}
	if len(fields) > 0 {
		return broken(unknownField, "").at(slices.Sorted(maps.Keys(fields))[0])
	}
	return strict(data, into)
}

// eachPart parses content that is an array of parts, or a string that stands for one part of type textType.
func eachPart(content raw, textType string, parse func(raw) (Block, *problem)) ([]Block, *problem) {
	var parts []raw
	if content.Kind() == '"' {
		parts = []raw{fmt.Appendf(nil, `{"type":%q,"text":%s}`, textType, content)}
	} else if present(content) {
		if p := decode(content, &parts); p != nil {
			return nil, p
		}
	}
	blocks := make([]Block, len(parts))
	for i, part := range parts {
		b, p := parse(part)
		if p != nil {
			return nil, p.at(fmt.Sprint(i))
		}
		blocks[i] = b
	}
	return blocks, nil
}

// absorb makes the parts a result's content.
func (b *Block) absorb(parts []Block) {
	for _, part := range parts {
		b.Text += part.Text
		b.Images = append(b.Images, part.Images...)
		if part.Marker != "" {
			b.Marker = part.Marker
		}
	}
}

func present(v raw) bool { return len(v) > 0 && v.Kind() != 'n' }

// compact gives JSON without its whitespace and escape style, but in its own key order.
func compact(v raw) string {
	out, _ := jsontext.AppendFormat(nil, v)
	return string(out)
}

func canonical(v raw) string {
	out, _ := jsontext.AppendFormat(nil, v, jsontext.ReorderRawObjects(true))
	return string(out)
}

func oneOf(value, choices string) bool { return slices.Contains(strings.Fields(choices), value) }

// isName reports whether a name has 1 to limit characters, each an ASCII letter, a digit or one of extra.
func isName(name, extra string, limit int) bool {
	return name != "" && len(name) <= limit && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(extra, r)
	})
}

// memo holds parsed messages by their bytes, since each request repeats nearly all of the last one.
type memo struct {
	mu     sync.Mutex
	hash   maphash.Hash
	blocks map[memoKey][]Block
}

type memoKey struct {
	wire, field string
	sum         uint64
}

// parser turns one element of a request into blocks. It must depend on nothing but the element and the wire.
type parser func(raw) ([]Block, *problem)

// add appends the blocks of a field's elements to the prompt.
func (x *exchange) add(field string, elements []raw, parse parser) *problem {
	m, prompt := &x.server.memo, x.prompt
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.blocks == nil {
		m.blocks = map[memoKey][]Block{}
	}
	prompt.Blocks = slices.Grow(prompt.Blocks, len(elements)*3/2)
	for i, element := range elements {
		key := memoKey{prompt.Wire, field, maphash.Bytes(m.hash.Seed(), element)}
		blocks, ok := m.blocks[key]
		if !ok {
			var p *problem
			if blocks, p = parse(element); p != nil {
				return p.at(fmt.Sprint(field, ".", i))
			}
			x.measure(blocks)
			m.blocks[key] = blocks
		}
		for _, b := range blocks {
			b.message = -1
			if field == x.history {
				b.message = i
			}
			prompt.Blocks = append(prompt.Blocks, b)
		}
	}
	return nil
}

// measure completes the blocks of one message.
func (x *exchange) measure(blocks []Block) {
	for i := range blocks {
		blocks[i].part, blocks[i].opens = i, i == 0
		blocks[i].measure(x.prompt.Wire != "anthropic")
	}
}

// lone makes a list of a field that may be absent.
func lone(v raw) []raw {
	if !present(v) || string(v) == `""` {
		return nil
	}
	return []raw{v}
}
