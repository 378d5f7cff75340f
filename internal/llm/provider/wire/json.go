package wire

import (
	"bytes"
	"iter"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth keeps outside JSON shallow enough to be nested in a request.
const maxDepth = 500

var lenient = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
})

// JSON encodes one of the wires' own types, compactly and with invalid UTF-8 replaced.
func JSON[T any](v T) jsontext.Value {
	data, err := json.Marshal(&v, lenient())
	if err != nil {
		panic(err) // raw values were all checked on their way in
	}
	return data
}

// OpenList reopens an object and starts a last member: a list with the given first items.
func OpenList(object []byte, name string, items ...jsontext.Value) []byte {
	return bytes.TrimSuffix(Set(object, name, JSON(items)), []byte("]}"))
}

// Set gives a member of a valid object a value, or with nil removes it. The others keep their order.
func Set(object jsontext.Value, name string, value jsontext.Value) jsontext.Value {
	out := jsontext.Value("{")
	add := func(name string, value jsontext.Value) {
		if len(value) == 0 {
			return
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, JSON(name)...), ':'), value...)
	}
	for member, old := range Members(object) {
		if member == name {
			old, value = value, nil
		}
		add(member, old)
	}
	add(name, value)
	return append(out, '}')
}

// Members lists an object's members in order. A value lasts until the next is yielded.
func Members(object jsontext.Value) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		d := jsontext.NewDecoder(bytes.NewBuffer(object), lenient())
		if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
			return
		}
		for d.PeekKind() == '"' {
			token, err := d.ReadToken()
			if err != nil {
				return
			}
			name := token.String()
			if value, err := d.ReadValue(); err != nil || !yield(name, value) {
				return
			}
		}
	}
}

// Filled says whether a value is there and holds something.
func Filled(value jsontext.Value) bool {
	switch string(value) {
	case "", "null", `""`, "{}", "[]":
		return false
	}
	return true
}

// Object is text if that is a JSON object, else the empty object: servers refuse a history with other arguments.
func Object(text string) jsontext.Value {
	if !isObject(text) {
		return jsontext.Value("{}")
	}
	return jsontext.Value(text)
}

func isObject(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '{' && value.IsValid() && !tooDeep(value)
}

func tooDeep(data []byte) bool {
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxDepth {
		return false
	}
	for d := jsontext.NewDecoder(bytes.NewBuffer(data), lenient()); d.StackDepth() <= maxDepth; {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// Blank says whether providers would refuse text as a block.
func Blank(text string) bool {
	// Some servers count the separator controls and the byte order mark as space too.
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r < ' ' || r == '\uFEFF' }) == ""
}
