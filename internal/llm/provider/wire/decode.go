package wire

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxOddMembers bounds the work on one document, which is read again for each.
const maxOddMembers = 32

// Decode reads a provider's JSON. A member of an unexpected type is converted if it can be, and else left out, so that
// it does not cost the reply. JSON that cannot be read at all was probably damaged on the way, so it is retried.
func Decode[T any](data []byte, into *T) error {
	if tooDeep(data) {
		return Unusable("the response is nested too deeply")
	}
	for odd := 0; ; odd++ {
		err := json.Unmarshal(data, into, lenient())
		if err == nil {
			return nil
		}
		mismatch, ok := errors.AsType[*json.SemanticError](err)
		if !ok || mismatch.JSONPointer == "" || odd == maxOddMembers {
			return Unusable("the response could not be read: " + err.Error())
		}
		start, end := locate(data, mismatch.JSONPointer)
		data = slices.Concat(data[:start], convert(data[start:end], mismatch.GoType), data[end:])
	}
}

// locate gives the extent of the value that a pointer names, or an empty one.
func locate(data []byte, pointer jsontext.Pointer) (start, end int) {
	d := jsontext.NewDecoder(bytes.NewBuffer(data), lenient())
	for token := range pointer.Tokens() {
		open, err := d.ReadToken()
		if err != nil {
			return 0, 0
		}
		for i := 0; ; i++ {
			name := strconv.Itoa(i)
			if open.Kind() == '{' {
				member, err := d.ReadToken()
				if err != nil {
					return 0, 0
				}
				name = member.String()
			}
			if name == token {
				break
			}
			if d.SkipValue() != nil {
				return 0, 0
			}
		}
	}
	value, _ := d.ReadValue()
	end = int(d.InputOffset())
	return end - len(value), end
}

// convert rewrites "12" or 12.0 as a number and 12 as a text, according to what is wanted. All else becomes null.
func convert(value jsontext.Value, want reflect.Type) []byte {
	number, err := strconv.ParseFloat(strings.Trim(string(value), `"`), 64)
	switch {
	case len(value) == 0:
		return nil
	case err != nil || want == nil || !(math.Abs(number) < math.MaxInt32):
	case want.Kind() == reflect.Int:
		return JSON(int(number))
	case want.Kind() == reflect.Float64:
		return JSON(number)
	case want.Kind() == reflect.String:
		return JSON(string(value))
	}
	return []byte("null")
}

// Text is a JSON string's content. Any other value gives its JSON, and null nothing.
func Text(value jsontext.Value) string {
	var text string
	if len(value) > 0 && Decode(value, &text) != nil {
		return string(JSON(value))
	}
	return text
}

// values splits JSON values that follow each other. ok is false if anything else is among them.
func values(data []byte) (list []jsontext.Value, ok bool) {
	d := jsontext.NewDecoder(bytes.NewBuffer(data), lenient())
	for {
		value, err := d.ReadValue()
		if err != nil {
			return list, len(bytes.TrimSpace(data[d.InputOffset():])) == 0
		}
		list = append(list, value.Clone())
	}
}
