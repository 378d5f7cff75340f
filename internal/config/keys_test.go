package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm"
)

func (h fixture) key(ref string) string {
	endpoint, _ := h.resolve(ref)
	credential, err := endpoint.Credential(h.Context(), llm.Credential{})
	if err != nil {
		equal(h, llm.FaultOf(err), llm.FaultKey)
		return err.Error()
	}
	return credential.Key
}

func TestKeySources(t *testing.T) {
	h := newFixture(t)
	equal(t, h.key("qwen"), "no key for qwen: set QWEN_API_KEY or run `stet login qwen`")
	equal(t, h.key("llamacpp"), "")
	h.must(SaveKey("Qwen", " stored-key\r\n"))
	equal(t, h.key("qwen"), "stored-key")
	equal(t, h.key("llamacpp"), "")
	t.Setenv("DASHSCOPE_API_KEY", "vendor-key\n")
	equal(t, h.key("qwen"), "vendor-key")
	t.Setenv("QWEN_API_KEY", "usual-key")
	equal(t, h.key("qwen"), "usual-key")

	h.must(RemoveKey("qwen"))
	mentions(t, fmt.Sprint(RemoveKey("qwen")), "no key is stored")
	h.own("providers.qwen.api_key_env = 'GATEWAY'")
	mentions(t, h.key("qwen"), "set GATEWAY")
	t.Setenv("GATEWAY", "two\nlines")
	equal(t, h.key("qwen"), "no key for qwen: GATEWAY must hold one word of plain ASCII")
}

func TestStoredKeysArePrivate(t *testing.T) {
	h := newFixture(t)
	mentions(t, fmt.Sprint(SaveKey("qwen", "export KEY=x")), "one word")
	h.must(SaveKey("qwen", "stored-key"))
	for path, want := range map[string]os.FileMode{KeyFile(): 0o600, DataDir(): 0o700} {
		info, err := os.Stat(path)
		h.must(err)
		equal(t, info.Mode().Perm(), want)
	}
	h.write(KeyFile(), `{"qwen": stored-key}`)
	equal(t, h.key("qwen"), "no key for qwen: "+KeyFile()+" is damaged; mend or delete it")
	mentions(t, fmt.Sprint(SaveKey("openai", "other-key")), "damaged")
}

func TestKeyCommand(t *testing.T) {
	h := newFixture(t)
	t.Setenv("QWEN_API_KEY", "usual-key")
	h.own(`providers.qwen.api_key_command = "echo ran >>log; echo command-key; echo notes"`)
	c := h.load()
	endpoint, _, _ := c.Resolve("qwen")
	equal(t, c.HasKey("qwen"), true)
	equal(t, c.Secrets(), []string{"usual-key"})
	for range 2 {
		credential, err := endpoint.Credential(t.Context(), llm.Credential{})
		h.must(err)
		equal(t, credential.Key, "command-key")
	}
	log, _ := os.ReadFile(filepath.Join(Dir(), "log"))
	equal(t, string(log), "ran\n")
	equal(t, c.Secrets(), []string{"command-key", "usual-key"})

	for command, want := range map[string]string{"echo leak; echo leak >&2; exit 3": "exit status 3", "echo a leak": "key alone", "true": "key alone"} {
		h.own("providers.qwen.api_key_command = '" + command + "'")
		mentions(t, h.key("qwen"), want)
		equal(t, strings.Contains(h.key("qwen"), "leak"), false)
	}
}

func TestSecrets(t *testing.T) {
	h := newFixture(t)
	h.own(`[providers.my-gateway]
base_url = "https://gateway.example"
api_key_env = "NAMED"
headers = { Authorization = "Bearer ${PASS}", X-Api-Key = "written-key", X-User = "${PERSON}" }`)
	for name, value := range map[string]string{"NAMED": "named-key", "PASS": "header-key-1", "PERSON": "someone-here", "OLLAMA_API_KEY": "none"} {
		t.Setenv(name, value)
	}
	c := h.load()
	h.must(SaveKey("openai", "stored-key"))
	equal(t, c.Secrets(), []string{"header-key-1", "written-key", "stored-key", "named-key"})
	mentions(t, fmt.Sprint(c.KeyVars()), "NAMED", "PASS", "MY_GATEWAY_API_KEY", "GOOGLE_API_KEY", "OPENROUTER_API_KEY")
	equal(t, slices.Contains(c.KeyVars(), "PERSON"), false)
}

func TestDefaultModel(t *testing.T) {
	h := newFixture(t)
	expect := func(want string) {
		t.Helper()
		ref, ok := h.load().DefaultModel()
		equal(t, ref, want)
		equal(t, ok, want != "")
	}
	expect("")
	h.own("providers.mine = { base_url = 'http://127.0.0.1:1/v1', api_key_env = 'OPTIONAL', default_model = 'small' }")
	expect("mine/small")
	t.Setenv("LLAMACPP_BASE_URL", "http://127.0.0.1:1/v1")
	expect("llamacpp/")
	h.must(SaveKey("deepseek", "stored-key"))
	expect("deepseek/deepseek-flash")
	t.Setenv("ANTHROPIC_API_KEY", "x")
	expect("anthropic/claude-sonnet-5-5")
	names := h.load().Providers()
	equal(t, []string{names[0], names[1], names[len(names)-1]}, []string{"anthropic", "openai", "mine"})
}
