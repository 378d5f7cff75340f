package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A fixture is a person's machine with one project and no keys.
type fixture struct {
	testing.TB
	project string
}

func newFixture(t testing.TB) fixture {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		if strings.HasSuffix(name, "_API_KEY") || strings.HasSuffix(name, "_BASE_URL") || strings.HasSuffix(name, "_TOKEN") || strings.HasPrefix(name, "XDG_") ||
			name == "CLAUDE_CONFIG_DIR" || name == "CODEX_HOME" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", t.TempDir())
	return fixture{t, t.TempDir()}
}

func (h fixture) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h fixture) write(path, text string) {
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	h.must(os.WriteFile(path, []byte(text), 0o600))
}

func (h fixture) own(text string)     { h.write(filepath.Join(Dir(), "config.toml"), text) }
func (h fixture) shared(text string)  { h.write(filepath.Join(h.project, ".stet/config.toml"), text) }
func (h fixture) servers(text string) { h.write(filepath.Join(h.project, ".mcp.json"), text) }

func (h fixture) load() *Config {
	h.Helper()
	c, err := Load(h.project)
	h.must(err)
	return c
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func summary(c *Config) string {
	return fmt.Sprintln(c.Model, c.Effort, c.Mode, c.KeepAlive, c.LongCache, c.ContextBudget, c.Notify, c.Theme, c.Permissions, c.MCP, c.Warnings)
}

func TestDefaults(t *testing.T) {
	c := newFixture(t).load()
	equal(t, summary(c), "  auto true false 200000 true auto {[] [] []} map[] []\n")
	equal(t, c.Trusted(), true)
	if _, err := os.Stat(DataDir()); err == nil {
		t.Error("loading made the data folder")
	}
}

func TestFolders(t *testing.T) {
	t.Setenv("HOME", "/home/a")
	t.Setenv("XDG_CONFIG_HOME", "relative")
	t.Setenv("XDG_DATA_HOME", "/data")
	equal(t, []string{Dir(), DataDir()}, []string{"/home/a/.config/stet", "/data/stet"})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	h := newFixture(t)
	h.own("\ufeffModel = ' deepseek/deepseek-flash'\r\n\r\nMODE = \"Plan\"\r\neffort='High'\r\nkeep_alive = false\r\nlong_cache = true\r\n" +
		"notify = false\r\ntheme = 'light'\r\ncontext_budget = 90_000\r\n[Permissions]\r\ndeny = ['read(a)',]")
	equal(t, summary(h.load()), "deepseek/deepseek-flash high plan false true 90000 false light {[] [] [read(a)]} map[] []\n")
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"\nmdel = 'x'":                                     ":2: unknown key mdel; the nearest valid key is model",
		"mdoe = 'ask'":                                     "nearest valid key is mode",
		"budget = 5000":                                    ":1: unknown key budget; the nearest valid key is context_budget",
		"keepAlive = true":                                 "nearest valid key is keep_alive",
		"\n[permission]\ndeny = []":                        ":2: unknown key permission; the nearest valid key is permissions",
		"[providers.anthropic]\ncache_tll = '1m'":          ":2: unknown key providers.anthropic.cache_tll; the nearest valid key is cache_ttl",
		"providers = {qwen = {baseurl = 'x'}}":             "unknown key providers.qwen.baseurl; the nearest valid key is base_url",
		"[permissions]\nmode = 'ask'":                      "mode itself belongs at the top",
		"[providers.qwen]\napi_key = 'sk-secret'":          ":2: unknown key providers.qwen.api_key; use api_key_env",
		"[providers.qwen]\napi_key_env = 'sk-secret'":      ":2: providers.qwen.api_key_env must be the name of a variable",
		"# a\nmode = 'safe'":                               `:2: mode cannot be "safe"; choose from plan, ask, auto, yolo`,
		"\nkeep_alive = 'no'":                              ":2: keep_alive must be true or false",
		"context_budget = '200k'":                          ":1: context_budget must be a whole number",
		"context_budget = 0":                               "at least 1000",
		"[mcp.a]\ncommand = 'server --stdio'":              ":2: mcp.a.command must be a list of texts",
		"[permissions]\ndeny = [\n'a',\n1]":                ":4: permissions.deny must be a list of texts",
		"mcp = {a = {url = 1, command = []}}":              "mcp.a.url must be text",
		"\n[mcp.a]\nenv = {A = 'b'}":                       ":2: mcp.a needs either a command or a url",
		"[providers.qwen]\n\ncache_ttl = '300'":            ":3: providers.qwen.cache_ttl must be a time",
		"[providers.qwen]\ncache_ttl = 300":                ":2: providers.qwen.cache_ttl must be text",
		"[providers.a]\nbase_url = 'localhost:80'":         ":2: providers.a.base_url must be an address",
		"\n[providers.antropic]\ncache_ttl = '1m'":         ":2: providers.antropic is not built in, so it needs a base_url; the nearest built-in provider is anthropic",
		"\nmodel = 'opnai/x'":                              `:2: model names an unknown provider "opnai"; the nearest is openai`,
		"[models.'qwen/x']\ninput = -1":                    `:2: models."qwen/x".input must be a number from 0 up`,
		"[models.'qwen/x']\ninput = nan":                   "from 0 up",
		"[models.'qwen/x']\ninput = 1":                     "needs both an input and an output price",
		"[models.'qwen/x']\npeak_hours = [[1]]":            "pairs of UTC hours",
		"[models.x]\nwindow = 1":                           `must be named "PROVIDER/MODEL"`,
		"mode = 'ask'\nmodel = anthropic":                  ":2: not valid TOML",
		"mode = 'ask'\nmode = 'plan'":                      ":2: not valid TOML",
		"[[mcp]]\nurl = 'http://a'":                        ":1: mcp must be a table",
		"\"\\u001b]0;x\" = 1":                              "unknown key",
		"#" + strings.Repeat("x", maxFileSize):             "over the limit",
		strings.Repeat("a.", 50) + "a = 1\ntheme = 'blue'": `:2: theme cannot be "blue"`,
	} {
		h := newFixture(t)
		h.own(text)
		_, err := Load(h.project)
		got := fmt.Sprint(err)
		mentions(t, got, filepath.Join(Dir(), "config.toml"), want)
		if strings.Contains(got, "sk-secret") || strings.Contains(got, "\x1b") {
			t.Errorf("unsafe message %q", got)
		}
	}
}

func TestCheckRulesNamesTheLine(t *testing.T) {
	h := newFixture(t)
	h.own("[permissions]\nallow = [\n  'good',\n  'bad',\n]")
	h.shared("[permissions]\nallow = ['bad']\ndeny = ['bad']")
	err := h.load().CheckRules(func(rule string) error { return map[string]error{"bad": errors.New("no")}[rule] })
	lines := strings.Split(fmt.Sprint(err), "\n")
	equal(t, len(lines), 2)
	mentions(t, lines[0], "/stet/config.toml:4: no")
	mentions(t, lines[1], "/.stet/config.toml:3: no")
}

func TestMCPFile(t *testing.T) {
	h := newFixture(t)
	t.Setenv("SET", "yes")
	t.Setenv("EMPTY", "")
	h.servers("\ufeff" + `{"$schema": "x", "mcpServers": {
	"a": {"type": "stdio", "command": "${NOT_SET:-run}", "args": ["$SET", "${SET}${EMPTY:-!}", "${", "${1 2}"], "env": {"A": "${EMPTY}"}, "timeout": 5},
	"b": {"type": "http", "url": "${NOT_SET:-http://h}/mcp", "headers": {"Authorization": "Bearer ${NOT_SET}"}},
	"off": {"command": "x", "disabled": true},
	"old": {"type": "ws", "url": "http://h"},
	"port": {"command": "x", "env": {"PORT": 80}}
}}`)
	equal(t, len(h.load().MCP), 0)
	h.must(h.load().Trust())
	c := h.load()
	equal(t, c.MCP, map[string]MCPServer{
		"a": {Command: []string{"run", "$SET", "yes!", "${", "${1 2}"}, Env: map[string]string{"A": ""}},
		"b": {URL: "http://h/mcp", Headers: map[string]string{"Authorization": "Bearer "}},
	})
	equal(t, len(c.Warnings), 3)
	mentions(t, strings.Join(c.Warnings, "\n"), `.mcp.json:5: the server "old"`, `:6: the server "port" must have text in quotes at /env/PORT`, `"b" uses NOT_SET`)

	for text, want := range map[string]string{"{\n\"mcpServers\": {\n,}}": ":3: not valid JSON", `{"mcpServers": []}`: "mcpServers", "[]": "mcpServers"} {
		h.servers(text)
		mentions(t, fmt.Sprint(h.load().Warnings), want)
	}
}

func TestSavedRules(t *testing.T) {
	h := newFixture(t)
	var group sync.WaitGroup
	for i := range 12 {
		c := h.load()
		group.Go(func() { equal(t, errors.Join(c.SaveRule(fmt.Sprint("rule", i)), c.SaveRule("same")), nil) })
	}
	group.Wait()
	c := h.load()
	equal(t, len(c.SavedRules()), 13)
	h.must(c.RemoveRule("same"))
	equal(t, slices.Contains(c.SavedRules(), "same"), false)
	equal(t, len(fixture{t, t.TempDir()}.load().SavedRules()), 0)
	inProject, _ := os.ReadDir(h.project)
	equal(t, len(inProject), 0)

	link := filepath.Join(t.TempDir(), "link")
	h.must(os.Symlink(h.project, link))
	equal(t, len(fixture{t, link}.load().SavedRules()), 12)

	h.write(c.grantsFile(), `{"rules": ["a"`)
	mentions(t, fmt.Sprint(h.load().Warnings), "damaged")
	equal(t, len(c.SavedRules()), 0)
}

func TestSavedModel(t *testing.T) {
	h := newFixture(t)
	h.must(SaveKey("qwen", "sk-12345678"))
	h.must(h.load().SaveModel("qwen/qwen4-max"))
	equal(t, h.load().Model, "qwen/qwen4-max")
	h.own("model = 'ollama/x'")
	equal(t, h.load().Model, "ollama/x")
	h.own("")
	h.must(RemoveKey("qwen"))
	equal(t, h.load().Model, "")
}

func FuzzFiles(f *testing.F) {
	for _, seed := range []string{greedy, "a = {b = [[1], {c = 'd'}]}", "[[mcp.a]]\n[mcp.a.env]", "mode.x = 1", `{"mcpServers": {"a": {"command": "${A:-${B}}"}, "b": []}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		servers := &layer{text: text, subject: "json"}
		servers.parseMCP()
		shared, err := parseTOML("toml", text)
		if err != nil {
			mentions(t, err.Error(), "toml:")
			shared = &layer{}
		}
		shared.subject = "toml"
		c := &Config{layers: []*layer{{settings: settings{Model: "ollama/x"}}, shared}}
		c.otherServers = &serverFiles{project: []*layer{servers}, local: &layer{}}
		c.merge()
		if lines := strings.Join(c.Untrusted(), ""); strings.ContainsAny(lines, "\n\r\x1b") {
			t.Errorf("unsafe to print: %q", lines)
		}
		if c.Mode == "yolo" || c.Model != "ollama/x" || len(c.MCP)+len(c.Permissions.Allow)+len(c.models) > 0 || !reflect.DeepEqual(c.providers, builtInProviders()) {
			t.Errorf("an untrusted project got its way: %s", summary(c))
		}
		c.granted = map[string]string{"toml": digest(text), "json": digest(text)}
		c.merge()
		for _, m := range c.Models() {
			equal(t, m.Provider != "" && m.Window >= 0, true)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	h := newFixture(b)
	h.own(greedy)
	for b.Loop() {
		_, _, err := h.load().Resolve("anthropic")
		h.must(err)
	}
}

func BenchmarkCatalogue(b *testing.B) {
	for b.Loop() {
		catalogue.all("anthropic/claude-sonnet-5-5")
	}
}
