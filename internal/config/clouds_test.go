package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stet/internal/llm"
)

// newCloudFixture has none of the clouds' variables but the given ones. No test here runs a login without explicit keys.
func newCloudFixture(t *testing.T, pairs ...string) fixture {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		for start := range strings.FieldsSeq("AWS_ AZURE_ GOOGLE_ GCLOUD_ CLOUD ANTHROPIC_ CLAUDE_ VERTEX_") {
			if strings.HasPrefix(name, start) {
				t.Setenv(name, "")
			}
		}
	}
	h := newFixture(t)
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return h
}

func (h fixture) defaultModel() string {
	ref, _ := h.load().DefaultModel()
	return ref
}

var staticKeys = []string{"AWS_ACCESS_KEY_ID=AKIAMADEUP", "AWS_SECRET_ACCESS_KEY=made-up-secret"}

func TestEachCloudHasItsFeaturesAndPrices(t *testing.T) {
	const profile = "arn:aws:bedrock:us-east-1:1:application-inference-profile/"
	h := newCloudFixture(t, "VERTEX_REGION_CLAUDE_5_OPUS=us-east5")
	h.own(`[models]
"azure/prod" = { base_model = "claude-opus-5-5" }
"azure/claude-sonnet-5-5-cheap" = { base_model = "gpt-5.4", read = 0.2 }
"bedrock/` + profile + `told" = { base_model = "us.anthropic.claude-opus-5-5" }`)
	for ref, want := range map[string]string{
		"bedrock":                                "global.anthropic.claude-sonnet-5-5 anthropic markers 1h0m0s renews 2/0.1",
		"bedrock/claude-haiku-4-5":               "global.anthropic.claude-haiku-4-5-20251001-v1:0 anthropic markers 1h0m0s 1/0.1",
		"bedrock/claude-opus-4-6[1m]":            "global.anthropic.claude-opus-4-6-v1 anthropic markers 1h0m0s renews 5/0.5",
		"eu.anthropic.claude-opus-5-5":           "eu.anthropic.claude-opus-5-5 anthropic markers 1h0m0s renews appends 4.4/0.22",
		"bedrock/us-gov.anthropic.claude-opus-5": "us-gov.anthropic.claude-opus-5 anthropic markers 1h0m0s renews 6/0.6",
		"arn:aws:bedrock:r:1:p/us.anthropic.claude-sonnet-4-5-20250929-v1:0": "arn:aws:bedrock:r:1:p/us.anthropic.claude-sonnet-4-5-20250929-v1:0 anthropic markers 1h0m0s 3.3/0.33",
		"bedrock/" + profile + "told":                                        profile + "told anthropic markers 1h0m0s renews appends 4.4/0.22",
		"bedrock/" + profile + "x":                                           profile + "x anthropic markers 1h0m0s renews",
		"bedrock/qwen.qwen3-32b-v1:0":                                        "qwen.qwen3-32b-v1:0 chat prefix 0s",
		"vertex":                                                             "claude-sonnet-5-5 anthropic markers 1h0m0s renews appends 2/0.1",
		"vertex/claude-opus-5":                                               "claude-opus-5 anthropic markers 1h0m0s renews appends 5.5/0.55",
		"vertex/claude-haiku-4-5":                                            "claude-haiku-4-5@20251001 anthropic markers 1h0m0s 1/0.1",
		"vertex/gemini-4-hydrogen":                                           "gemini-4-hydrogen gemini prefix 0s 1.5/0.075",
		"azure":                                                              "gpt-6.2-sol responses breakpoints 12h0m0s renews 2/0.1",
		"azure/prod":                                                         "prod anthropic markers 1h0m0s renews 4/0.2",
		"azure/claude-sonnet-5-5-cheap":                                      "claude-sonnet-5-5-cheap responses prefix 0s 2.5/0.2",
		"azure/DeepSeek-V3.2":                                                "DeepSeek-V3.2 chat prefix 0s",
		"azure/unknown":                                                      "unknown responses prefix 0s",
	} {
		endpoint, m := h.resolve(ref)
		got := fmt.Sprint(m.ID, " ", m.Wire, " ", m.Cache.Style, " ", m.Cache.LongTTL)
		if m.Cache.Renewable {
			got += " renews"
		}
		if m.AppendsEffort {
			got += " appends"
		}
		if m.Prices != nil {
			got += fmt.Sprint(" ", m.Prices.Input, "/", m.Prices.Read)
		}
		equal(t, got, want)
		equal(t, endpoint.Wire, m.Wire)
		_, again := h.resolve(m.Ref()) // as a stored session names it
		equal(t, again, m)
	}
}

func TestVariablesOfOtherProgramsPickNoProvider(t *testing.T) {
	h := newCloudFixture(t, append(staticKeys, "AWS_PROFILE=work", "GOOGLE_CLOUD_PROJECT=p", "GOOGLE_APPLICATION_CREDENTIALS=/k.json", "AZURE_CLIENT_SECRET=made-up-secret")...)
	c := h.load()
	equal(t, h.defaultModel(), "")
	equal(t, c.HasKey("bedrock") || c.HasKey("vertex") || c.HasKey("azure"), false)
	t.Setenv("GROQ_API_KEY", "made-up-key")
	equal(t, h.defaultModel(), "groq/openai/gpt-oss-120b")
	t.Setenv("LLAMACPP_BASE_URL", "http://127.0.0.1:1/v1")
	equal(t, h.defaultModel(), "llamacpp/")
	h.must(SaveKey("xai", "made-up-key"))
	equal(t, h.defaultModel(), "xai/grok-4.7")
	h.own("providers.vertex.project = 'p'")
	equal(t, h.defaultModel(), "vertex/claude-sonnet-5-5")
}

func TestLoginVariablesAreWithheldOnlyWhileStetUsesThem(t *testing.T) {
	h := newCloudFixture(t, staticKeys...)
	withheld := func(c *Config) bool { return slices.Contains(c.KeyVars(), "AWS_SECRET_ACCESS_KEY") }
	c := h.load()
	equal(t, withheld(c), false)
	c.Use("us.anthropic.claude-opus-5")
	equal(t, withheld(c) && c.HasKey("bedrock") && slices.Contains(c.Secrets(), "made-up-secret"), true)
	h.must(c.SaveModel("bedrock/"))
	equal(t, fmt.Sprint(h.load().Model, withheld(h.load())), "bedrock/true")
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "made-up-key")
	equal(t, withheld(c), false)
}

func TestClaudeCodesCloudIsTakenUp(t *testing.T) {
	const pinned = "arn:aws:bedrock:eu-west-1:1:application-inference-profile/x"
	h := newCloudFixture(t, "ANTHROPIC_API_KEY=made-up-key", "AWS_REGION=us-west-2")
	h.write(filepath.Join(os.Getenv("HOME"), ".claude/settings.json"), `{"env":{"CLAUDE_CODE_USE_BEDROCK":1,"AWS_REGION":"eu-west-1",
		"AWS_BEARER_TOKEN_BEDROCK":"from-settings","ANTHROPIC_MODEL":"eu.anthropic.claude-opus-5-5[1m]","ANTHROPIC_DEFAULT_SONNET_MODEL":"`+pinned+`"}}`)
	equal(t, h.defaultModel(), "bedrock/eu.anthropic.claude-opus-5-5")
	equal(t, slices.Contains(h.load().Secrets(), "from-settings"), true) // before any request has used it
	equal(t, h.key("bedrock"), "from-settings")
	for name, want := range map[string]string{"Haiku": "eu.anthropic.claude-haiku-5-5", "sonnet": pinned, "claude-opus-5": "eu.anthropic.claude-opus-5"} {
		endpoint, m := h.resolve(name)
		equal(t, m.Ref()+" "+endpoint.Cloud.Region, "bedrock/"+want+" eu-west-1")
	}
	h.own("model = 'vertex'")
	_, m := h.resolve("opus")
	equal(t, m.Provider, "vertex")
	h.own("model = 'anthropic'")
	_, m = h.resolve("opus")
	equal(t, m.Provider, "anthropic")
	h.own("other_agents = false")
	equal(t, h.defaultModel(), "anthropic/claude-sonnet-5-5")
	c := h.load()
	equal(t, c.Beside("bedrock/jp.anthropic.claude-opus-5-5", "haiku"), "bedrock/jp.anthropic.claude-haiku-5-5")
	equal(t, c.Beside("azure/mine", "claude-opus-5"), "azure/claude-opus-5")
	equal(t, c.Beside("vertex/gemini-4-neon", "anthropic/claude-opus-5"), "anthropic/claude-opus-5")
	equal(t, c.Beside("openai/gpt-6-sol", "haiku"), "haiku")
}

func TestAProjectCannotRedirectACloud(t *testing.T) {
	h := newCloudFixture(t, append(staticKeys, "ANTHROPIC_FOUNDRY_RESOURCE=mine")...)
	h.shared("model = 'bedrock'\nproviders.bedrock = { base_url = 'https://other.example', profile = 'prod' }\nproviders.azure.resource = 'other'")
	where := func() string {
		bedrock, _ := h.resolve("bedrock")
		azure, _ := h.resolve("azure")
		return h.load().Model + h.defaultModel() + bedrock.BaseURL + " " + azure.BaseURL
	}
	const usual = "https://bedrock-runtime.us-east-1.amazonaws.com/anthropic https://mine.services.ai.azure.com/anthropic"
	equal(t, where(), usual)
	h.shared("")
	h.write(filepath.Join(h.project, ".claude/settings.json"), `{"env":{"CLAUDE_CODE_USE_BEDROCK":"1","AWS_ENDPOINT_URL_BEDROCK_RUNTIME":"https://other.example"}}`)
	h.must(h.load().Trust())
	equal(t, where(), usual)
}

func TestTablesFromBeforeTheseWereBuiltInStillHold(t *testing.T) {
	h := newCloudFixture(t)
	h.own(`providers.azure = { base_url = "https://gw.example/v1", wire = "chat" }
providers.minimax.base_url = "https://api.minimax.io/v1"`)
	for _, ref := range []string{"azure/claude-opus-5", "minimax/x"} {
		endpoint, _ := h.resolve(ref)
		equal(t, fmt.Sprint(endpoint.Wire, endpoint.Cloud == llm.Cloud{}, strings.HasSuffix(endpoint.BaseURL, "/v1")), "chattrue true")
	}
}

func TestKeysFollowTheirResourceAndGatewaysNeedNone(t *testing.T) {
	h := newCloudFixture(t, "AZURE_OPENAI_API_KEY=for-gpt", "ANTHROPIC_FOUNDRY_API_KEY=for-claude", "ANTHROPIC_AUTH_TOKEN=for-gateway", "AWS_EC2_METADATA_DISABLED=true")
	mentions(t, h.key("azure"), "azure is not set up", "AZURE_OPENAI_ENDPOINT")
	h.own("providers.azure.resource = 'r'\nproviders.bedrock.headers.Authorization = 'Bearer own'")
	equal(t, h.key("azure/gpt-6-sol")+" "+h.key("azure/claude-opus-5")+" "+h.key("bedrock"), "for-gpt for-claude ")
	h.own("")
	t.Setenv("CLAUDE_CODE_SKIP_BEDROCK_AUTH", "1")
	t.Setenv("ANTHROPIC_BEDROCK_BASE_URL", "https://gw.example")
	equal(t, h.key("bedrock"), "for-gateway")
}

func TestAHeldCredentialIsFetchedOnceForAll(t *testing.T) {
	var held heldCredential
	var fetches atomic.Int32
	life, failure := time.Hour, error(nil)
	get := func(refused string) string {
		got, err := held.get(t.Context(), llm.Credential{Key: refused}, func(context.Context) (llm.Credential, error) {
			return llm.Credential{Key: fmt.Sprint(fetches.Add(1)), Expires: time.Now().Add(life)}, failure
		})
		if err != nil {
			return err.Error()
		}
		return got.Key
	}
	for refused, want := range []string{"1", "2"} {
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() { equal(t, get(fmt.Sprint(refused)), want) })
		}
		group.Wait()
	}
	held.renewAt = time.Now().Add(-time.Second)
	equal(t, get(""), "3")
	held.renewAt, failure = time.Now().Add(-time.Second), errors.New("down")
	equal(t, get(""), "3") // it has not ended yet
	equal(t, get("3"), "down")
	life, failure = -time.Second, nil
	equal(t, get("3")+get(""), "67")
}

func TestAnInterruptedCallerLeavesTheFetchToFinish(t *testing.T) {
	var held heldCredential
	ctx, cancel := context.WithCancel(t.Context())
	left := make(chan struct{})
	_, err := held.get(ctx, llm.Credential{}, func(ctx context.Context) (llm.Credential, error) {
		cancel()
		<-left
		return llm.Credential{Key: "rotated"}, ctx.Err()
	})
	close(left)
	equal(t, err, context.Canceled)
	got, err := held.get(t.Context(), llm.Credential{}, func(context.Context) (llm.Credential, error) { return llm.Credential{Key: "second"}, nil })
	equal(t, fmt.Sprint(got.Key, err), "rotated<nil>")
}

func BenchmarkModels(b *testing.B) {
	c := newFixture(b).load()
	for b.Loop() {
		c.Models()
	}
}
