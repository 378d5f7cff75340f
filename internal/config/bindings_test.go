package config

import (
	"testing"

	"stet/internal/config/keymap"
)

func TestKeysAreReadAsPeopleWriteThem(t *testing.T) {
	h := newFixture(t)
	h.own("\ufeffvim = true\r\n\r\n[keys]\r\nSend = [\"Shift + Control+S\", \"alt-Return\"]\r\nnew_line = \"Enter\"\r\nundo = \"ctrl+-\"\r\nsuspend = []\r\nexpand = \"F2\"\r\n")
	c := h.load()
	equal(t, c.Vim, true)
	for action, want := range map[keymap.Action][]string{
		keymap.Send: {"ctrl+shift+s", "alt+enter"}, keymap.NewLine: {"enter"}, keymap.Undo: {"ctrl+-"}, keymap.Expand: {"f2"},
		keymap.Suspend: {}, keymap.Queue: {}, keymap.Clear: {"ctrl+l"},
	} {
		equal(t, append([]string{}, c.Bindings.Keys(action)...), want)
	}
	equal(t, c.Bindings.Hint(keymap.Undo, "undoes")+c.Bindings.Hint(keymap.Queue, "queues"), "Ctrl+- undoes")
}

func TestBadKeysAreNamedWithTheirLine(t *testing.T) {
	for line, want := range map[string]string{
		`newline = "ctrl+n"`:             "config.toml:2: keys.newline is no action; the nearest is new_line",
		`send = "ctl+s"`:                 `"ctl" is no modifier`,
		`send = "ctrl+"`:                 `"ctrl+" is no key`,
		`send = ["ctrl+x ctrl+s"]`:       "is no modifier",
		`quit = "q"`:                     "that key types text",
		`quit = "ctrl+c"`:                "Ctrl+C always interrupts",
		`new_line = "enter"`:             "leaves no key to send with",
		`send = 3`:                       "config.toml:2: keys.send",
		"tree = \"f2\"\nexpand = \"F2\"": "config.toml:2: keys.tree cannot be \"f2\": expand has it too",
	} {
		h := newFixture(t)
		h.own("[keys]\n" + line)
		_, err := Load(h.project)
		if err == nil {
			t.Fatalf("%s was accepted", line)
		}
		mentions(t, err.Error(), want)
	}
}
