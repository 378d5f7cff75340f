package cloud

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

type vertex llm.Endpoint

// Prepare implements wire.Transport. The base URL ends in the project and location, under which each maker has its models.
func (v vertex) Prepare(ctx context.Context, out wire.Outgoing, credential llm.Credential) (*http.Request, error) {
	if _, call, isGemini := strings.Cut(out.Path, "/models/"); isGemini {
		out.Path = "/publishers/google/models/" + call
	} else if out.Path == "/v1/messages" {
		out = rawPredict(out)
	}
	credential.Bearer = true
	return direct(ctx, llm.Endpoint(v), out.WithHeader("X-Goog-User-Project", credential.QuotaProject), credential)
}

// rawPredict moves the model of a Messages request into the path, and the version into the body in its place.
func rawPredict(out wire.Outgoing) wire.Outgoing {
	head := out.Body[0]
	model, start, end := findModel(head)
	method := ":rawPredict"
	if bytes.Contains(out.Body[len(out.Body)-1], []byte(`"stream":true`)) {
		method = ":streamRawPredict"
	}
	out.Path = "/publishers/anthropic/models/" + url.PathEscape(model) + method
	out.Body = slices.Concat(wire.Body{head[:start], []byte(`"anthropic_version":"vertex-2023-10-16"`), head[end:]}, out.Body[1:])
	return out.WithHeader("Anthropic-Version", "")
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
