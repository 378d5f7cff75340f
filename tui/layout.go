package tui

import (
	"slices"
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// latinShortcut gives a Ctrl or Alt key of another alphabet the Latin letter that is on the same key. Terminals that
// report keys in full name the letter of the layout in use, and only some add the key's place.
func latinShortcut(msg tea.Msg) tea.Msg {
	key, ok := msg.(tea.KeyPressMsg)
	if !ok || key.Mod&(tea.ModCtrl|tea.ModAlt) == 0 || key.Code <= unicode.MaxASCII || !unicode.IsLetter(key.Code) {
		return msg
	}
	const latin = "qwertyuiopasdfghjklzxcvbnm"
	for _, layout := range []string{"йцукенгшщзфывапролдячсмить", "йцукенгшщзфівапролдячсмить", ";ςερτυθιοπασδφγηξκλζχψωβνμ"} {
		if i := slices.Index([]rune(layout), unicode.ToLower(key.Code)); i >= 0 && key.BaseCode == 0 {
			key.BaseCode = rune(latin[i])
		}
	}
	if key.BaseCode != 0 {
		key.Code, key.Text = key.BaseCode, ""
	}
	return key
}
