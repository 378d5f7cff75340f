package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"stet/internal/llm"
)

func (p provider) usualKeyVars() []string {
	if p.vendorKey != "" {
		return []string{p.variable("_API_KEY"), p.vendorKey}
	}
	return []string{p.variable("_API_KEY")}
}

// keyVars leaves out the usual variables once one is named, so that a gateway never gets the vendor's key.
func (p provider) keyVars() []string {
	if p.KeyEnv != "" {
		return []string{p.KeyEnv}
	}
	return p.usualKeyVars()
}

// readyKey is the key that can be had without running anything.
func (p provider) readyKey() (key, source string, err error) {
	if p.KeyCommand != "" || p.onPlan && p.login != nil {
		return env(p.KeyEnv), p.KeyEnv, nil
	}
	for _, name := range p.keyVars() {
		if key := env(name); key != "" {
			return key, name, nil
		}
	}
	key, err = storedKey(p.name)
	return key, KeyFile(), err
}

// anthropicToken holds a bearer token, which gateways take in place of an API key.
const anthropicToken = "ANTHROPIC_AUTH_TOKEN"

func (p provider) usesAuthToken() bool {
	if p.vendorKey != anthropicToken && p.KeyEnv != anthropicToken || env(anthropicToken) == "" {
		return false
	}
	_, source, _ := p.readyKey()
	return source == anthropicToken
}

func (p provider) keyPresent() bool {
	key, _, _ := p.readyKey()
	return key != "" || p.login != nil && p.login.present(p)
}

func (p provider) needsKey() bool {
	return !p.local() && (p.builtIn() || p.KeyEnv != "") && len(p.credentials()) == 0
}

// credentials are the values, as written, of the headers whose names suggest a secret.
func (p provider) credentials() (values []string) {
	for name, value := range p.Headers {
		if suggestsSecret(name) {
			values = append(values, value)
		}
	}
	return values
}

// HasKey reports whether the provider has a key, a login that gives one, or no need of one. It runs nothing.
func (c *Config) HasKey(provider string) bool {
	p, err := c.provider(provider)
	return err == nil && (!p.needsKey() || p.keyPresent())
}

// keyCommand is the login of a provider that has an api_key_command. Its key is kept until it is refused, since a password
// manager may ask the person at every run.
type keyCommand struct{}

func (keyCommand) present(provider) bool { return true }

func (keyCommand) fetch(ctx context.Context, _ *Config, p provider, _ llm.Credential) (llm.Credential, error) {
	var out head
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", p.KeyCommand)
	// Not in the project, where `python -m` or `npx` would run a stranger's code.
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = p.commandDir, &out, 100*time.Millisecond
	// Neither the command nor its output is quoted: either may hold the key.
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return llm.Credential{}, fmt.Errorf("api_key_command failed (%w); run it yourself to see why", cmp.Or(ctx.Err(), err))
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	first = strings.TrimSpace(first)
	if !wellFormed(first) {
		return llm.Credential{}, errors.New("api_key_command must print the key alone on its first line")
	}
	return llm.Credential{Key: first, Advice: "Check what the provider's api_key_command prints."}, nil
}

// head keeps enough of an output to hold a key.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	if len(*h) <= maxKeySize {
		*h = append(*h, data...)
	}
	return len(data), nil
}
