package cloud

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm/provider/wire"
)

// withoutModel takes the model out of a Messages request. The members that stand in its place give the API's version.
func withoutModel(out wire.Outgoing, members string) (model string, _ wire.Outgoing) {
	head := out.Body[0]
	model, start, end := findModel(head)
	out.Body = slices.Concat(wire.Body{head[:start], []byte(members), head[end:]}, out.Body[1:])
	return model, out.WithHeader("Anthropic-Version", "")
}

// findModel gives the member "model" of a JSON object that need not be complete, and where the member lies.
func findModel(head []byte) (model string, start, end int) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head))
	for _, err := decoder.ReadToken(); err == nil; err = decoder.SkipValue() {
		name, _ := decoder.ReadValue() // if it is cut, so is the value
		if string(name) == `"model"` {
			start = int(decoder.InputOffset()) - len(name)
			value, _ := decoder.ReadValue()
			return wire.Text(value), start, int(decoder.InputOffset())
		}
	}
	return "", 0, 0
}
