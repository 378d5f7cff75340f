package config

import (
	"fmt"
	"testing"
)

func TestATableIsThePersonsOwnProviderWhereItDescribesOne(t *testing.T) {
	for _, test := range []struct{ name, table, want string }{
		{"azure", `base_url = "https://gw.example/v1/"`, "own chat prefix"},
		{"azure", `base_url = "https://r.openai.azure.com/openai/deployments/d?api-version=1"`, "own chat prefix"},
		{"azure", `base_url = "https://r.services.ai.azure.com/models"`, "own chat prefix"},
		{"azure", `base_url = "https://r.openai.azure.com/openai/v1"`, "built-in responses prefix"},
		{"bedrock", `base_url = "https://gw.example/api/v1"`, "own chat prefix"},
		{"bedrock", `base_url = "https://gw.example/v1", region = "eu-west-1"`, "built-in anthropic markers"},
		{"bedrock", `base_url = "https://gw.example"`, "built-in anthropic markers"},
		{"vertex", `base_url = "https://aiplatform.googleapis.com/v1/projects/p/locations/global/endpoints/openapi"`, "own chat prefix"},
		{"vertex", `base_url = "https://aiplatform.googleapis.com/v1"`, "built-in anthropic markers"},
		{"minimax", `base_url = "https://api.minimax.io/v1"`, "own chat prefix"},
		{"minimax", `base_url = "https://api.minimaxi.com/anthropic", wire = "anthropic"`, "built-in anthropic markers"},
		{"zai", `base_url = "https://api.z.ai/api/anthropic", wire = "anthropic"`, "own anthropic markers"},
		{"groq", `base_url = "https://api.groq.com/openai/v1", wire = "chat"`, "built-in chat prefix"},
		{"chatgpt", `base_url = "https://gw.example/v1"`, "own chat prefix"},
		{"deepseek", `base_url = "https://gw.example/v1", wire = "responses"`, "built-in responses units"},
	} {
		h := newCloudFixture(t)
		h.own(fmt.Sprintf("providers.%s = { %s }", test.name, test.table))
		_, m := h.resolve(test.name + "/x")
		kind := map[bool]string{true: "built-in", false: "own"}[h.load().providers[test.name].builtIn()]
		equal(t, fmt.Sprint(test.table, ": ", kind, " ", m.Wire, " ", m.Cache.Style), test.table+": "+test.want)
	}
}

func TestAServerOfOnesOwnUnderALaterProvidersNameNeedsNoKey(t *testing.T) {
	h := newCloudFixture(t, "MISTRAL_API_KEY=")
	h.own(`providers.mistral.base_url = "http://gpu.example:8000/v1"`)
	equal(t, h.key("mistral"), "")
	h.own(`providers.mistral.base_url = "https://api.mistral.ai/v1"`)
	mentions(t, h.key("mistral"), "set MISTRAL_API_KEY")
}
