package cloud

import (
	"cmp"
	"strings"
	"testing"

	"stet/internal/llm"
)

func TestWhereAModelIsServed(t *testing.T) {
	const (
		claude, gpt, gemini = "claude-sonnet-5-5", "gpt-6.2-sol", "gemini-4-hydrogen"
		foundry, openAI     = "https://r.services.ai.azure.com/anthropic", "https://r.openai.azure.com/openai/v1"
	)
	for _, test := range []struct {
		service        Service
		id, base, vars string
		want           string // the address, then any region, service and root; or a part of the error
	}{
		{Bedrock{}, claude, "", "", "https://bedrock-runtime.us-east-1.amazonaws.com/anthropic us-east-1 bedrock https://bedrock.us-east-1.amazonaws.com"},
		{Bedrock{}, "openai.gpt-oss-120b-1:0", "", "AWS_DEFAULT_REGION=eu-west-1", "https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1 eu-west-1"},
		{Bedrock{}, "arn:aws:bedrock:us-west-2:1:application-inference-profile/x", "", "AWS_REGION=eu-west-1", "https://bedrock-runtime.us-west-2.amazonaws.com/anthropic us-west-2"},
		{Bedrock{}, claude, "https://bedrock-mantle.eu-north-1.api.aws/anthropic/v1/", "", "https://bedrock-mantle.eu-north-1.api.aws/anthropic eu-north-1 bedrock-mantle"},
		{Bedrock{}, claude, "https://vpce-1.bedrock-runtime.us-east-2.vpce.amazonaws.com", "", "https://vpce-1.bedrock-runtime.us-east-2.vpce.amazonaws.com/anthropic us-east-2 bedrock"},
		{Bedrock{}, claude, "", "ANTHROPIC_BEDROCK_BASE_URL=https://gw.example/aws", "https://gw.example/aws/anthropic us-east-1 bedrock https://gw.example/aws"},
		{Bedrock{}, claude, "https://gw.example/v1", "", "https://gw.example/v1 us-east-1"},
		{Bedrock{}, claude, "http://h/anthropic/v1/messages", "", "http://h/anthropic us-east-1 bedrock http://h"},
		{Bedrock{}, claude, "", "AWS_REGION=x.example/", "is not a name"},
		{Bedrock{}, "arn:aws:bedrock:x.example#:1:p/x", "", "", "is not a name"},
		{Bedrock{}, claude, "", "ANTHROPIC_BEDROCK_BASE_URL=gw.example", "must start with http"},

		{Vertex{}, claude, "", "GOOGLE_CLOUD_PROJECT=p", "https://aiplatform.googleapis.com/v1/projects/p/locations/global"},
		{Vertex{}, gemini, "", "GOOGLE_CLOUD_PROJECT=p GOOGLE_CLOUD_LOCATION=EU CLOUD_ML_REGION=us", "https://aiplatform.eu.rep.googleapis.com/v1/projects/p/locations/eu"},
		{Vertex{}, claude, "", "GOOGLE_CLOUD_PROJECT=p ANTHROPIC_VERTEX_PROJECT_ID=a GOOGLE_CLOUD_LOCATION=eu CLOUD_ML_REGION=us-east5", "https://us-east5-aiplatform.googleapis.com/v1/projects/a/locations/us-east5"},
		{Vertex{}, "claude-haiku-4-5@20251001", "http://h", "GCLOUD_PROJECT=p CLOUD_ML_REGION=us VERTEX_REGION_CLAUDE_HAIKU_4_5=eu", "http://h/v1/projects/p/locations/eu"},
		{Vertex{}, claude, "http://h/x/v1/projects/p/locations/us/", "", "http://h/x/v1/projects/p/locations/us us"},
		{Vertex{}, claude, "http://h/v1", "GOOGLE_CLOUD_PROJECT=a/../b", "http://h/v1/projects/a%2F..%2Fb/locations/global"},
		{Vertex{}, claude, "http://h/v1/projects/p/locations/us/publishers/anthropic/models/m:rawPredict", "", "http://h/v1/projects/p/locations/us us"},
		{Vertex{}, claude, "http://h/v1/projects/p", "CLOUD_ML_REGION=eu", "http://h/v1/projects/p/locations/eu eu"},
		{Vertex{}, claude, "http://h", "", "http://h/v1 global"},
		{Vertex{}, claude, "", "", "GOOGLE_CLOUD_PROJECT"},
		{Vertex{}, claude, "", "GOOGLE_CLOUD_PROJECT=p CLOUD_ML_REGION=x.example/", "is not a name"},

		{Azure{}, gpt, "", "AZURE_OPENAI_RESOURCE_NAME=R", openAI + " https://r.openai.azure.com"},
		{Azure{}, gpt, "", "AZURE_OPENAI_ENDPOINT=https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=2025-01-01", openAI + " "},
		{Azure{}, claude, "", "AZURE_OPENAI_ENDPOINT=https://r.cognitiveservices.azure.com/", foundry},
		{Azure{}, claude, "https://r.services.ai.azure.com/api/projects/p", "", foundry},
		{Azure{}, claude, "", "ANTHROPIC_FOUNDRY_RESOURCE=r AZURE_OPENAI_RESOURCE_NAME=other", foundry},
		{Azure{}, gpt, "", "ANTHROPIC_FOUNDRY_RESOURCE=other AZURE_OPENAI_RESOURCE_NAME=r", openAI},
		{Azure{}, "mine", "", "ANTHROPIC_FOUNDRY_BASE_URL=https://gw.example/foundry", "https://gw.example/foundry "},
		{Azure{}, claude, "http://h/x/openai/v1", "", "http://h/x/anthropic http://h/x"},
		{Azure{}, gpt, "http://h", "", "http://h/openai/v1"},
		{Azure{}, gpt, "http://h/x/openai/responses?api-version=2025-04-01-preview", "", "http://h/x/openai/v1 http://h/x"},
		{Azure{}, gpt, "", "AZURE_OPENAI_ENDPOINT=https://r.openai.azure.us/openai/deployments/d/chat/completions?api-version=1&k=2", "https://r.openai.azure.us/openai/v1?k=2 "},
		{Azure{}, claude, "", "ANTHROPIC_FOUNDRY_BASE_URL=http://h/anthropic/v1/messages", "http://h/anthropic http://h"},
		{Azure{}, gpt, "", "", "AZURE_OPENAI_ENDPOINT"},
		{Azure{}, gpt, "", "ANTHROPIC_FOUNDRY_RESOURCE=x.example/", "is not a name"},
	} {
		t.Run("", func(t *testing.T) {
			m := newMachine(t)
			m.set(strings.Fields(test.vars)...)
			m.BaseURL = test.base
			base, place, err := test.service.Locate(m.Settings, test.id, test.service.Wire(m.Settings, test.id))
			got := strings.Join(strings.Fields(base+" "+place.Region+" "+place.Service+" "+place.Root), " ")
			if err == nil && !strings.HasPrefix(got, test.want) || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("%+v gave %q, %v", test, got, err)
			}
			m.wantAsked()
		})
	}
}

func TestWhatStartsOnInvokeModel(t *testing.T) {
	const current, older = "global.anthropic.claude-sonnet-5-5", "us.anthropic.claude-sonnet-4-6"
	for _, test := range []struct {
		id, base, vars string
		want           bool
	}{
		{current, "", "", false},
		{"us.anthropic.claude-opus-4-7", "", "", false},
		{older, "", "", true},
		{"eu.anthropic.claude-sonnet-4-5-20250929-v1:0", "", "", true},
		{"arn:aws:bedrock:us-west-2:1:application-inference-profile/x", "", "", true},
		{older, "https://vpce-1.bedrock-runtime.us-east-2.vpce.amazonaws.com", "", true},
		{older, "https://gw.example", "", false},
		{current, "", "ANTHROPIC_BEDROCK_BASE_URL=https://gw.example/bedrock", true},
		{current, "", "ANTHROPIC_BEDROCK_BASE_URL=https://gw.example/anthropic", false},
	} {
		t.Run("", func(t *testing.T) {
			m := newMachine(t)
			m.set(strings.Fields(test.vars)...)
			m.BaseURL = test.base
			if _, place, err := (Bedrock{}).Locate(m.Settings, test.id, llm.WireAnthropic); err != nil || place.Invoke != test.want {
				t.Errorf("%+v gave %+v, %v", test, place, err)
			}
		})
	}
}

func TestAProfileIsReadAsPeopleWriteIt(t *testing.T) {
	for _, text := range []string{
		"[default]\rregion = eu-west-1\r", "[default]\r\ns3 =\r\n  region = x\r\nregion = \"eu-west-1\" # near\r\n",
		"[default]\nrole_arn = arn:aws:iam::1:role/r\nregion: eu-west-1\n",
	} {
		m := newMachine(t)
		m.write(".aws/config", text)
		equal(t, Bedrock{}.region(m.Settings), "eu-west-1")
	}
}

func TestTheProjectIsFoundInGooglesFiles(t *testing.T) {
	m := newMachine(t)
	project := func() string { return cmp.Or(Vertex{}.project(m.Settings, llm.WireGemini), "none") }
	equal(t, project(), "none")
	m.write(adcFile, `{"quota_project_id":"quota"}`)
	equal(t, project(), "quota")
	m.write(".config/gcloud/active_config", "work\n")
	m.write(".config/gcloud/configurations/config_work", "[core]\naccount = a\nproject = configured\n")
	equal(t, project(), "configured")
	m.write(adcFile, `{"project_id":"own"}`)
	equal(t, project(), "own")
	m.Project = "set"
	equal(t, project(), "set")
}
