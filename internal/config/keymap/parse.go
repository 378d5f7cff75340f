package keymap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// modifierOrder is the order in which Bubble Tea names them.
var modifierOrder = []string{"ctrl", "alt", "shift", "super"}

var namedKeys = []string{"enter", "esc", "tab", "space", "backspace", "delete", "insert", "up", "down", "left", "right", "home", "end", "pgup", "pgdown"}

var otherSpellings = map[string]string{
	"control": "ctrl", "meta": "alt", "option": "alt", "opt": "alt", "cmd": "super", "command": "super",
	"return": "enter", "escape": "esc", "del": "delete", "pageup": "pgup", "pagedown": "pgdown", "pgdn": "pgdown",
}

// cut parts the modifiers from the key, which may itself be a separator.
func cut(key, separators string) (modifiers []string, base string) {
	for {
		i := strings.IndexAny(key, separators)
		if i <= 0 || i == len(key)-1 {
			return modifiers, key
		}
		modifiers, key = append(modifiers, key[:i]), key[i+1:]
	}
}

// Parse gives a key, written in any letter case and order, the name that it has when pressed.
func Parse(action Action, written string) (string, error) {
	spelt := func(word string) string { return cmp.Or(otherSpellings[word], word) }
	given, base := cut(strings.ToLower(strings.Join(strings.Fields(written), "")), "+-")
	base = spelt(base)
	for i, modifier := range given {
		given[i] = spelt(modifier)
		if !slices.Contains(modifierOrder, given[i]) {
			return "", fmt.Errorf("%q is no modifier; choose from %s", modifier, strings.Join(modifierOrder, ", "))
		}
	}
	modifiers := slices.DeleteFunc(slices.Clone(modifierOrder), func(m string) bool { return !slices.Contains(given, m) })
	key := strings.Join(append(modifiers, base), "+")
	first, size := utf8.DecodeRuneInString(base)
	character := size > 0 && size == len(base) && unicode.IsPrint(first)
	types := (character || base == "space") && !slices.ContainsFunc(modifiers, func(m string) bool { return m != "shift" })
	switch {
	case !character && !slices.Contains(namedKeys, base) && !isFunctionKey(base):
		return "", fmt.Errorf("%q is no key; give one character, f1 to f20, or one of %s", base, strings.Join(namedKeys, ", "))
	case key == Reserved:
		return "", errors.New("Ctrl+C always interrupts, and cannot be bound")
	case types && !slices.Contains(defaultKeys(action), key):
		return "", errors.New("that key types text; add ctrl+ or alt+")
	}
	return key, nil
}

func isFunctionKey(name string) bool {
	number, _ := strconv.Atoi(strings.TrimPrefix(name, "f"))
	return number >= 1 && number <= 20 && name == "f"+strconv.Itoa(number)
}
