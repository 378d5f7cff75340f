// Package keymap says which keys do what at the prompt: the defaults, under the person's own bindings.
package keymap

import (
	"slices"
	"strings"
)

// Map is the person's bindings, with keys as Parse gives them. The zero value leaves the defaults.
type Map map[Action][]string

// Keys lists an action's keys. A default gives way where the person has bound it to something else.
func (m Map) Keys(action Action) []string {
	if keys, bound := m[action]; bound {
		return keys
	}
	keys := defaultKeys(action)
	if len(m) == 0 {
		return keys
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		for other, taken := range m {
			if slices.Contains(taken, key) && !Shared(key, action, other) {
				return true
			}
		}
		return false
	})
}

func defaultKeys(action Action) []string {
	for _, list := range [][]binding{screenDefaults, editorDefaults} {
		if i := slices.IndexFunc(list, func(b binding) bool { return b.action == action }); i >= 0 {
			return list[i].keys
		}
	}
	return nil
}

// Shared reports whether two actions have a key in common by default, and so can both have it.
func Shared(key string, one, other Action) bool {
	return slices.Contains(defaultKeys(one), key) && slices.Contains(defaultKeys(other), key)
}

// OnScreen gives the screen's action for a key, named as Bubble Tea names it, or "" if it has none.
func (m Map) OnScreen(key string) Action { return m.find(screenDefaults, key) }

// InEditor is OnScreen for the editor's actions.
func (m Map) InEditor(key string) Action { return m.find(editorDefaults, key) }

func (m Map) find(among []binding, key string) Action {
	for _, b := range among {
		if slices.Contains(m.Keys(b.action), key) {
			return b.action
		}
	}
	return ""
}

// Name is an action's first key as a hint writes it, such as Ctrl+O. It is empty for an action with no key.
func (m Map) Name(action Action) string {
	if keys := m.Keys(action); len(keys) > 0 {
		return Title(keys[0])
	}
	return ""
}

// Hint puts an action's key before what it does, as in "Esc interrupts". It is empty for an action with no key.
func (m Map) Hint(action Action, does string) string {
	if name := m.Name(action); name != "" {
		return name + " " + does
	}
	return ""
}

// Title writes a key for people.
func Title(key string) string {
	modifiers, base := cut(key, "+")
	var parts []string
	for _, part := range append(modifiers, base) {
		first := []rune(part)[0]
		parts = append(parts, strings.ToUpper(string(first))+part[len(string(first)):])
	}
	return strings.Join(parts, "+")
}
