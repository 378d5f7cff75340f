package cloud

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"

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

// rawPredict names the model of a Messages request in the path.
func rawPredict(out wire.Outgoing) wire.Outgoing {
	model, out := withoutModel(out, `"anthropic_version":"vertex-2023-10-16"`)
	method := ":rawPredict"
	if bytes.Contains(out.Body[len(out.Body)-1], []byte(`"stream":true`)) {
		method = ":streamRawPredict"
	}
	out.Path = "/publishers/anthropic/models/" + url.PathEscape(model) + method
	return out
}
