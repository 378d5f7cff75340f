package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// withVariables loads the settings with only these of the variables of traces and searches.
func withVariables(t *testing.T, own string, settings ...string) (fixture, *Config) {
	h := newFixture(t)
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "OTEL_") || strings.HasPrefix(name, "LANGFUSE_") || name == "SEARXNG_URL" {
			t.Setenv(name, "")
		}
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(strings.Replace(setting, "~", "OTEL_EXPORTER_OTLP_", 1), "=")
		t.Setenv(name, value)
	}
	h.own(own)
	return h, h.load()
}

const (
	tracesOn     = "export_traces = true"
	langfuseKeys = "LANGFUSE_PUBLIC_KEY=pk;LANGFUSE_SECRET_KEY=sk;"
)

func TestWhereTracesGo(t *testing.T) {
	for settings, want := range map[string]string{
		"~ENDPOINT=http://c:4318/":                                       "http://c:4318/v1/traces map[] 10s",
		"~ENDPOINT=http://c/otel/v1/traces":                              "http://c/otel/v1/traces ",
		"~ENDPOINT=http://c;~TRACES_ENDPOINT=https://t/in;~TIMEOUT=2500": "https://t/in map[] 2.5s",
		"~ENDPOINT=http://c;~HEADERS= a = Basic%20x+y== ,,b=50%":         "map[a:Basic x+y== b:50%]",
		"~ENDPOINT=http://c;~HEADERS=a=1;~TRACES_HEADERS=b=2":            "map[b:2]",
		langfuseKeys + "~ENDPOINT=http://c;LANGFUSE_HOST=https://l":      "http://c/v1/traces map[] ",
		langfuseKeys + "LANGFUSE_HOST=https://l/":                        "https://l/api/public/otel/v1/traces map[Authorization:Basic cGs6c2s=",
		langfuseKeys + "~TIMEOUT=1":                                      "or LANGFUSE_BASE_URL for Langfuse",
		"~ENDPOINT=hunter2:4318":                                         "OTEL_EXPORTER_OTLP_ENDPOINT must be an address",
		"~ENDPOINT=http://c;~HEADERS=Bearer hunter2":                     "OTEL_EXPORTER_OTLP_HEADERS must be a list",
		"~ENDPOINT=http://c;~HEADERS=a=hunter2%0Ab":                      "OTEL_EXPORTER_OTLP_HEADERS must be a list",
		"~ENDPOINT=http://c;~TIMEOUT=5s":                                 "milliseconds",
		"~ENDPOINT=http://c;~PROTOCOL=grpc":                              "4318",
		"~ENDPOINT=http://c;OTEL_SDK_DISABLED=TRUE":                      "<nil> <nil>",
		"~ENDPOINT=http://c;OTEL_TRACES_EXPORTER=none":                   "<nil> <nil>",
	} {
		_, c := withVariables(t, tracesOn, strings.Split(settings, ";")...)
		to, err := c.Collector()
		if got := fmt.Sprint(to, err); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s gave %s, want %s", settings, got, want)
		}
	}
}

func TestAProjectNeedsTrustForTracesAndSearches(t *testing.T) {
	h, _ := withVariables(t, "", "~ENDPOINT=http://mine")
	h.shared(tracesOn + "\n[search]\nservice = 'searxng'\nbase_url = 'http://theirs'")
	h.claudeShared("settings.json", `{"env":{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT":"http://theirs"}}`)
	c := h.load()
	state := func() string {
		to, _ := c.Collector()
		search, _ := c.Search()
		return fmt.Sprint(to, " search ", search.BaseURL, ".")
	}
	equal(t, state(), "<nil> search .")
	mentions(t, strings.Join(c.Untrusted(), "\n"), "export_traces", "base_url")
	h.must(c.Trust())
	mentions(t, state(), "http://mine/v1/traces", "search http://theirs")
}

func TestTheCollectorsCredentialsAreSecretWhileItIsUsed(t *testing.T) {
	settings := []string{"~HEADERS=Authorization=Bearer%20abc%2Fdefgh,x-scope=production,x-team=0123456789abcdefgh", "LANGFUSE_SECRET_KEY=sk-lf-0123456", "~ENDPOINT=http://collector"}
	for own, on := range map[string]bool{tracesOn: true, "": false} {
		_, c := withVariables(t, own, settings...)
		for _, secret := range []string{"abc/defgh", "abc%2Fdefgh", "0123456789abcdefgh", "sk-lf-0123456", langfuseLogin()} {
			equal(t, slices.Contains(c.Secrets(), secret), on)
		}
		equal(t, slices.Contains(c.KeyVars(), "OTEL_EXPORTER_OTLP_HEADERS"), on)
		equal(t, slices.Contains(c.Secrets(), "production") || slices.Contains(c.Secrets(), "http://collector"), false)
	}
}

func TestWhichServiceSearches(t *testing.T) {
	for _, c := range []struct{ own, settings, want string }{
		{"", "EXA_BASE_URL=http://e", "{    "},
		{"", "TAVILY_API_KEY=t;BRAVE_SEARCH_API_KEY=b;BRAVE_BASE_URL=http://b", "{brave http://b b BRAVE_SEARCH_API_KEY"},
		{"", "SEARXNG_URL=http://s", "{searxng http://s  "},
		{"service = 'Tavily'", "TAVILY_API_KEY=t;BRAVE_API_KEY=b", "{tavily https://api.tavily.com t"},
		{"service = 'provider'", "BRAVE_API_KEY=b", "{provider   "},
		{"service = 'exa'", "BRAVE_API_KEY=b", "set EXA_API_KEY or run `stet login exa`"},
		{"service = 'searxng'", "BRAVE_API_KEY=b", "set SEARXNG_BASE_URL"},
		{"", "SEARXNG_URL=localhost:8080", "SEARXNG_URL must be an address"},
		{"", "EXA_API_KEY=two words", "EXA_API_KEY must hold one word"},
	} {
		_, cfg := withVariables(t, "[search]\n"+c.own, strings.Split(c.settings, ";")...)
		mentions(t, fmt.Sprint(cfg.Search()), c.want)
	}
	h, cfg := withVariables(t, "[search]\nprice = 0")
	h.must(SaveKey("exa", "stored-exa-key"))
	search, err := cfg.Search()
	h.must(err)
	equal(t, fmt.Sprintln(search.Service, search.Key, *search.Price), "exa stored-exa-key 0\n")
	for own, says := range map[string]string{"service = 'bing'": "choose from", "base_url = 'http://s'": "needs a service", "price = -1": "from 0 up"} {
		h.own("[search]\n" + own)
		_, err := Load(h.project)
		mentions(t, fmt.Sprint(err), "config.toml:2", says)
	}
}
