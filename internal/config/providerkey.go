package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"stet/internal/config/cloud"
	"stet/internal/llm"
	"stet/internal/text/plain"
)

// vendorKeyVars are NAME_API_KEY and the vendor's own names.
func (p provider) vendorKeyVars() []string {
	names := []string{p.variable("_API_KEY")}
	if p.vendorKey != "" {
		names = append(names, p.vendorKey)
	}
	if p.cloud != nil {
		names = append(names, p.cloud.KeyVars(p.wire())...)
	}
	if p.skipsLogin() { // Claude Code then sends this to the gateway
		names = append(names, anthropicToken)
	}
	return names
}

// usualKeyVars are all that may hold one of the provider's credentials, besides the one that api_key_env names.
func (p provider) usualKeyVars() []string { return append(p.vendorKeyVars(), p.loginVars()...) }

// keyVars leaves out the usual variables once one is named, so that a gateway never gets the vendor's key.
func (p provider) keyVars() []string {
	if p.KeyEnv != "" {
		return []string{p.KeyEnv}
	}
	return p.vendorKeyVars()
}

func (p provider) env(name string) string { return cloud.Settings{Vars: p.claudeVars}.Var(name) }

// keyVar is the variable that the key is in, or else the first that it could be in.
func (p provider) keyVar() string {
	names := p.keyVars()
	return names[max(slices.IndexFunc(names, func(name string) bool { return p.env(name) != "" }), 0)]
}

// readyKey is the key that can be had without running anything.
func (p provider) readyKey() (key, source string, err error) {
	if p.KeyCommand != "" || p.onPlan {
		return env(p.KeyEnv), p.KeyEnv, nil
	}
	if name := p.keyVar(); p.env(name) != "" {
		return p.env(name), name, nil
	}
	key, err = storedKey(p.name)
	return key, KeyFile(), err
}

func (p provider) hasStoredKey() bool {
	key, _ := storedKey(p.name) // its use reports damage
	return key != ""
}

// anthropicToken holds a bearer token, which gateways take in place of an API key.
const anthropicToken = "ANTHROPIC_AUTH_TOKEN"

// bearerVars hold tokens for the Authorization header, whatever the wire's own header is.
var bearerVars = []string{anthropicToken, "ANTHROPIC_FOUNDRY_AUTH_TOKEN", "AZURE_OPENAI_AD_TOKEN"}

func (p provider) keyPresent() bool {
	key, _, _ := p.readyKey()
	return key != "" || p.login != nil && p.login.present(p)
}

func (p provider) needsKey() bool {
	return !p.local() && (p.builtIn() && !p.movedByTable() || p.KeyEnv != "") && len(p.credentials()) == 0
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
	out := plain.Head{Limit: maxKeySize}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", p.KeyCommand)
	// Not in the project, where `python -m` or `npx` would run a stranger's code.
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = p.commandDir, &out, 100*time.Millisecond
	// Neither the command nor its output is quoted: either may hold the key.
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return llm.Credential{}, fmt.Errorf("api_key_command failed (%w); run it yourself to see why", cmp.Or(ctx.Err(), err))
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(out.Data)), "\n")
	first = strings.TrimSpace(first)
	if !wellFormed(first) {
		return llm.Credential{}, errors.New("api_key_command must print the key alone on its first line")
	}
	return llm.Credential{Key: first, Source: "api_key_command", Advice: "Check what the provider's api_key_command prints."}, nil
}
