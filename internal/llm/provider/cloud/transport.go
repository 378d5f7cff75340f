// Package cloud carries the wires to Amazon Bedrock, Vertex AI and Azure, which each have their own paths and their own
// way to show a credential.
package cloud

import (
	"context"
	"net/http"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// Transport is the way to an endpoint, whether or not it is a cloud's.
func Transport(e llm.Endpoint) wire.Transport {
	switch e.Cloud.Kind {
	case llm.CloudAWS:
		return bedrock(e)
	case llm.CloudGoogle:
		return vertex(e)
	case llm.CloudAzure:
		return azure(e)
	}
	return wire.Direct(e)
}

// direct sends a request under the base URL, or under the cloud's root if that is what it asks for.
func direct(ctx context.Context, e llm.Endpoint, out wire.Outgoing, credential llm.Credential) (*http.Request, error) {
	if out.FromRoot {
		e.BaseURL = e.Cloud.Root
	}
	return wire.Direct(e).Prepare(ctx, out, credential)
}

type azure llm.Endpoint

// Prepare implements wire.Transport.
func (a azure) Prepare(ctx context.Context, out wire.Outgoing, credential llm.Credential) (*http.Request, error) {
	// One of Entra's tokens, which are JWTs, may have been given as the key.
	credential.Bearer = credential.Bearer || strings.HasPrefix(credential.Key, "eyJ")
	if credential.Bearer || a.Wire == llm.WireAnthropic && !out.FromRoot {
		return direct(ctx, llm.Endpoint(a), out, credential)
	}
	return direct(ctx, llm.Endpoint(a), out.WithHeader("Api-Key", credential.Key), llm.Credential{})
}
