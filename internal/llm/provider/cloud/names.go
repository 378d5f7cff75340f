package cloud

import (
	"context"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// Names lists what an account has named itself, each with the model behind it: application inference profiles on Bedrock,
// and deployments on Azure. Vertex AI has no such names.
func Names(ctx context.Context, s wire.Server) ([]llm.Listing, error) {
	switch s.Endpoint.Cloud.Kind {
	case llm.CloudAWS:
		return profiles(ctx, s)
	case llm.CloudAzure:
		return deployments(ctx, s)
	}
	return nil, nil
}

func listing(s wire.Server, id, upstream string) llm.Listing {
	return llm.Listing{Model: llm.Model{Provider: s.Endpoint.Name, ID: id}, Upstream: upstream}
}

func profiles(ctx context.Context, s wire.Server) (listed []llm.Listing, err error) {
	var list struct {
		Profiles []struct {
			ARN    string `json:"inferenceProfileArn"`
			Models []struct {
				ARN string `json:"modelArn"`
			} `json:"models"`
		} `json:"inferenceProfileSummaries"`
	}
	err = wire.Fetch(ctx, s, wire.Outgoing{Path: "/inference-profiles?maxResults=1000&type=APPLICATION", FromRoot: true}, &list)
	for _, profile := range list.Profiles {
		upstream := ""
		for _, model := range profile.Models {
			place, id, _ := strings.Cut(model.ARN, "/")
			if strings.HasSuffix(place, ":::foundation-model") { // a model in no region is served from any
				upstream = "global." + id
				break
			}
			upstream = id
		}
		listed = append(listed, listing(s, profile.ARN, upstream))
	}
	return listed, err
}

// deployments asks in the last version of the API that lists them to the holder of a key.
func deployments(ctx context.Context, s wire.Server) (listed []llm.Listing, err error) {
	var list struct {
		Data []struct {
			Name  string `json:"id"`
			Model string `json:"model"`
		} `json:"data"`
	}
	err = wire.Fetch(ctx, s, wire.Outgoing{Path: "/openai/deployments?api-version=2023-03-15-preview", FromRoot: true}, &list)
	for _, deployment := range list.Data {
		listed = append(listed, listing(s, deployment.Name, deployment.Model))
	}
	return listed, err
}
