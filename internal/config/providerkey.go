package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"stet/internal/llm"
)

const keyCommandTimeout = time.Minute // long enough to unlock a password manager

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
	if p.KeyCommand != "" {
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
	return key != "" || p.KeyCommand != ""
}

func (p provider) needsKey() bool {
	return !p.local() && (p.builtIn() || p.KeyEnv != "") && len(p.credentials()) == 0
}

// credentials are the values, as written, of the headers whose names suggest a secret.
func (p provider) credentials() (values []string) {
	for name, value := range p.Headers {
		for _, hint := range []string{"auth", "key", "token", "secret"} {
			if strings.Contains(strings.ToLower(name), hint) {
				values = append(values, value)
			}
		}
	}
	return values
}

// HasKey reports whether the provider has a key, a command that gives one, or no need of one. It runs nothing.
func (c *Config) HasKey(provider string) bool {
	p, err := c.provider(provider)
	return err == nil && (!p.needsKey() || p.keyPresent())
}

func (c *Config) key(p provider) (string, error) {
	key, source, err := p.readyKey()
	if key == "" && p.KeyCommand != "" {
		source = "the output of api_key_command"
		key, err = p.fetched.get(p)
	}
	switch {
	case err != nil:
	case key == "" && p.needsKey():
		err = fmt.Errorf("set %s or run `stet login %s`", p.keyVars()[0], p.name)
	case key == "":
		return "", nil
	case !wellFormed(key):
		err = fmt.Errorf("%s must hold one word of plain ASCII", source)
	}
	if err != nil {
		return "", &llm.Error{Fault: llm.FaultKey, Message: fmt.Sprintf("no key for %s: %v", p.name, err)}
	}
	c.AddSecrets(key)
	return key, nil
}

// fetchedKey keeps a command's key, since a password manager may ask the person at every run.
type fetchedKey struct {
	mu  sync.Mutex
	key string
}

func (f *fetchedKey) get(p provider) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.key != "" {
		return f.key, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), keyCommandTimeout)
	defer cancel()
	var out head
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", p.KeyCommand)
	// Not in the project, where `python -m` or `npx` would run a stranger's code.
	cmd.Dir, cmd.Stdout, cmd.WaitDelay = p.commandDir, &out, 100*time.Millisecond
	// Neither the command nor its output is quoted: either may hold the key.
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("api_key_command failed (%w); run it yourself to see why", cmp.Or(ctx.Err(), err))
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	first = strings.TrimSpace(first)
	if !wellFormed(first) {
		return "", errors.New("api_key_command must print the key alone on its first line")
	}
	f.key = first
	return first, nil
}

// head keeps enough of an output to hold a key.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	if len(*h) <= maxKeySize {
		*h = append(*h, data...)
	}
	return len(data), nil
}
