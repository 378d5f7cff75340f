package config

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/config/keymap"
)

// keyTable is the [keys] of a config.toml, by the names of actions.
type keyTable map[string]keyList

// keyList is written as one key or as a list of them.
type keyList []string

// UnmarshalText takes the one key.
func (l *keyList) UnmarshalText(text []byte) error {
	*l = keyList{}
	if len(text) > 0 {
		*l = keyList{string(text)}
	}
	return nil
}

// check names the mistakes, and rewrites each key as it is named when pressed.
func (t keyTable) check(c checker) {
	c = c.in("keys")
	holders, before := map[string]keymap.Action{}, len(*c.mistakes)
	for _, name := range sortedKeys(t) {
		action := keymap.Action(strings.ToLower(name))
		if !slices.Contains(keymap.Actions(), string(action)) {
			c.that(false, name, "is no action; the nearest is "+nearest(name, keymap.Actions()))
			continue
		}
		for i, written := range t[name] {
			key, err := keymap.Parse(action, written)
			if holder, held := holders[key]; held && holder != action && !keymap.Shared(key, holder, action) {
				err = fmt.Errorf("%s has it too", holder)
			}
			if err != nil {
				c.that(false, name, fmt.Sprintf("cannot be %q: %v", written, err))
				continue
			}
			t[name][i], holders[key] = key, action
		}
	}
	if len(*c.mistakes) == before {
		c.that(len(t.bindings().Keys(keymap.Send)) > 0, "", `leaves no key to send with; add one, such as send = "ctrl+s"`)
	}
}

func (t keyTable) bindings() keymap.Map {
	bound := keymap.Map{}
	for name, keys := range t {
		bound[keymap.Action(strings.ToLower(name))] = keys
	}
	return bound
}
