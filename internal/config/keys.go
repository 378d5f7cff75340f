package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"stet/internal/text/plain"
)

const maxKeySize = 16 << 10

// KeyFile is where `stet login` keeps keys. It is not in Dir, which people publish with their dotfiles.
func KeyFile() string { return filepath.Join(DataDir(), "keys.json") }

type storedKeys map[string]string

func storedKey(name string) (string, error) {
	keys, err := readState[storedKeys](KeyFile())
	return keys[name], err
}

// SaveKey stores a provider's key, readable by the user alone.
func SaveKey(provider, key string) error {
	key = strings.TrimSpace(key)
	if !wellFormed(key) {
		return errors.New("a key is one word of plain ASCII; paste it alone")
	}
	if strings.HasPrefix(key, "sk-ant-oat") || strings.HasPrefix(key, "sk-ant-ort") {
		return errors.New("that is the token of a Claude plan, which Anthropic lets no other program use or store; make an API key in its console")
	}
	return updateState(KeyFile(), func(keys *storedKeys) {
		if *keys == nil {
			*keys = storedKeys{}
		}
		(*keys)[strings.ToLower(provider)] = key
	})
}

// RemoveKey forgets a stored key. It is an error if there is none.
func RemoveKey(provider string) error {
	provider = strings.ToLower(provider)
	if keys, err := readState[storedKeys](KeyFile()); err == nil && keys[provider] == "" {
		return fmt.Errorf("no key is stored for %s", provider)
	}
	return updateState(KeyFile(), func(keys *storedKeys) { delete(*keys, provider) })
}

func wellFormed(key string) bool {
	return len(key) <= maxKeySize && plain.IsWord(key)
}
