package tui

import (
	"context"
	"slices"
	"strings"

	"stet/internal/config/keymap"
	"stet/session/command"
)

// keyRow is a line of the help: on the keys of some actions, or on something that cannot be rebound.
type keyRow struct {
	actions []keymap.Action
	fixed   string
	help    string
}

func keyRows() []keyRow {
	of := func(help string, actions ...keymap.Action) keyRow { return keyRow{actions: actions, help: help} }
	return []keyRow{
		of("send; while stet works, steer at the next step", keymap.Send),
		of("queue for after the turn", keymap.Queue),
		of("on an empty prompt, take back what is waiting", keymap.TakeBack),
		of("interrupt", keymap.Interrupt),
		{[]keymap.Action{keymap.Tree}, "Esc Esc", "on an empty prompt, open the tree"},
		of("change the mode; yolo only between turns", keymap.NextMode),
		of("approve a finished plan, or turn to a question that waits", keymap.Approve),
		of("show everything whole", keymap.Expand),
		of("send the running command to the background", keymap.Background),
		of("watch the sub-agents", keymap.Agents),
		of("clear the screen", keymap.Clear),
		of("suspend", keymap.Suspend),
		{fixed: "Ctrl+C", help: "interrupt, or clear the prompt; twice to quit"},
		of("on an empty prompt, quit", keymap.Quit),
		of("on an empty prompt, list the keys", keymap.Help),
		{fixed: "!command", help: "run a command; the model sees the result"},
		{fixed: "/", help: "complete a command, then its argument"},
		{fixed: "@", help: "attach a file, or a folder's listing"},
		of(`new line (also \ then Enter)`, keymap.NewLine),
		of("accept a completion", keymap.Complete),
		of("earlier and later prompts", keymap.Up, keymap.Down),
		of("search earlier prompts", keymap.Search),
		of("edit in $VISUAL or $EDITOR", keymap.EditOutside),
		of("paste an image", keymap.PasteImage),
		of("start, end of the line", keymap.LineStart, keymap.LineEnd),
		of("back, forward a word", keymap.WordLeft, keymap.WordRight),
		of("cut the word before, after", keymap.CutToSpace, keymap.CutWordRight),
		of("cut to the line's start, end", keymap.CutLineStart, keymap.CutLineEnd),
		of("put back the last cut, an older one", keymap.PutBack, keymap.PutBackOlder),
		of("undo, redo", keymap.Undo, keymap.Redo),
		of("swap two characters", keymap.SwapCharacter),
	}
}

// keys names the row's keys as they are bound. It is empty if none is.
func (r keyRow) keys(bound keymap.Map) string {
	names := []string{r.fixed}
	for _, action := range r.actions {
		names = append(names, bound.Name(action))
		// Many terminals cannot tell its first key from Enter.
		if keys := bound.Keys(action); action == keymap.NewLine && len(keys) > 1 {
			names = append(names, keymap.Title(keys[1]))
		}
	}
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), ", ")
}

func keyHelp(bound keymap.Map) (rows []command.Row) {
	for _, row := range keyRows() {
		if keys := row.keys(bound); keys != "" {
			rows = append(rows, command.Row{Name: keys, Text: row.help})
		}
	}
	return rows
}

// Help lists the default keys and the commands.
func Help() (keys, commands []command.Row) {
	for _, c := range command.Table() {
		commands = append(commands, command.Row{Name: c.Usage(), Text: c.Help})
	}
	return keyHelp(nil), commands
}

func help(bound keymap.Map) command.Handler {
	return func(_ context.Context, c *command.Call) error {
		_, commands := Help()
		c.Show(command.List{Title: "Keys", Rows: keyHelp(bound)})
		c.Show(command.List{Title: "Commands", Rows: commands})
		return nil
	}
}
