package tui

import (
	"stet/session/command"
	"stet/tui/editor"
)

// Help lists the keys and the commands.
func Help() (keys, commands []command.Row) {
	for _, key := range append(shortcuts(), editor.Keys()...) {
		keys = append(keys, command.Row{Name: key.Keys, Text: key.Help})
	}
	for _, c := range command.Table() {
		commands = append(commands, command.Row{Name: c.Usage(), Text: c.Help})
	}
	return keys, commands
}

// shortcuts are the keys that the screen takes before the editor.
func shortcuts() []editor.Key {
	return []editor.Key{
		{Keys: "Enter", Help: "send; while stet works, steer at the next step"},
		{Keys: "Alt+Enter", Help: "queue for after the turn"},
		{Keys: "Up", Help: "on an empty prompt, take back what is waiting"},
		{Keys: "Esc", Help: "interrupt"},
		{Keys: "Esc Esc", Help: "on an empty prompt, open the tree"},
		{Keys: "Shift+Tab", Help: "change the mode; yolo only between turns"},
		{Keys: "Tab", Help: "approve a finished plan, or turn to a question that waits"},
		{Keys: "Ctrl+O", Help: "show everything whole"},
		{Keys: "Ctrl+L", Help: "clear the screen"},
		{Keys: "Ctrl+Z", Help: "suspend"},
		{Keys: "Ctrl+C", Help: "interrupt, or clear the prompt; twice to quit"},
		{Keys: "Ctrl+D", Help: "on an empty prompt, quit"},
		{Keys: "?", Help: "on an empty prompt, list the keys"},
		{Keys: "!command", Help: "run a command; the model sees the result"},
	}
}
