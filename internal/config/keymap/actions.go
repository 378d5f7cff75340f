package keymap

import "slices"

// Action is something that a key can do, by its name in the settings.
type Action string

// The screen's actions.
const (
	Send       Action = "send"
	Queue      Action = "queue"
	TakeBack   Action = "take_back"
	Interrupt  Action = "interrupt"
	Tree       Action = "tree"
	NextMode   Action = "next_mode"
	Approve    Action = "approve"
	Expand     Action = "expand"
	Background Action = "background"
	Agents     Action = "agents"
	Clear      Action = "clear_screen"
	Suspend    Action = "suspend"
	Quit       Action = "quit"
	Help       Action = "help"
)

// The editor's actions.
const (
	NewLine       Action = "new_line"
	Complete      Action = "complete"
	Up            Action = "up"
	Down          Action = "down"
	Search        Action = "search_history"
	EditOutside   Action = "edit_outside"
	PasteImage    Action = "paste_image"
	Left          Action = "left"
	Right         Action = "right"
	WordLeft      Action = "word_left"
	WordRight     Action = "word_right"
	LineStart     Action = "line_start"
	LineEnd       Action = "line_end"
	TextStart     Action = "text_start"
	TextEnd       Action = "text_end"
	DeleteLeft    Action = "delete_left"
	DeleteRight   Action = "delete_right"
	CutToSpace    Action = "cut_to_space"
	CutWordLeft   Action = "cut_word_left"
	CutWordRight  Action = "cut_word_right"
	CutLineStart  Action = "cut_line_start"
	CutLineEnd    Action = "cut_line_end"
	PutBack       Action = "put_back"
	PutBackOlder  Action = "put_back_older"
	Undo          Action = "undo"
	Redo          Action = "redo"
	SwapCharacter Action = "swap"
)

// Reserved cannot be bound, so that no setting leaves a person unable to stop or leave.
const Reserved = "ctrl+c"

type binding struct {
	action Action
	keys   []string
}

// The defaults give each action its keys, the best known first; terminals report some keys in several ways. A key that
// both lists have is the screen's while its action there applies, and otherwise the editor's.
var screenDefaults = []binding{
	{Send, []string{"enter"}},
	{Queue, []string{"alt+enter"}},
	{TakeBack, []string{"up"}},
	{Interrupt, []string{"esc", "alt+esc"}},
	{Tree, nil},
	{NextMode, []string{"shift+tab"}},
	{Approve, []string{"tab"}},
	{Expand, []string{"ctrl+o"}},
	{Background, []string{"ctrl+b"}},
	{Agents, []string{"alt+a"}},
	{Clear, []string{"ctrl+l"}},
	{Suspend, []string{"ctrl+z"}},
	{Quit, []string{"ctrl+d"}},
	{Help, []string{"?"}},
}

var editorDefaults = []binding{
	{NewLine, []string{"shift+enter", "ctrl+j"}},
	{Complete, []string{"tab"}},
	{Up, []string{"up", "ctrl+p"}},
	{Down, []string{"down", "ctrl+n"}},
	{Search, []string{"ctrl+r"}},
	{EditOutside, []string{"ctrl+g"}},
	{PasteImage, []string{"ctrl+v"}},
	{Left, []string{"left", "ctrl+b"}},
	{Right, []string{"right", "ctrl+f"}},
	{WordLeft, []string{"alt+b", "alt+left", "ctrl+left"}},
	{WordRight, []string{"alt+f", "alt+right", "ctrl+right"}},
	{LineStart, []string{"ctrl+a", "home"}},
	{LineEnd, []string{"ctrl+e", "end"}},
	{TextStart, []string{"ctrl+home", "alt+<", "alt+shift+,"}},
	{TextEnd, []string{"ctrl+end", "alt+>", "alt+shift+."}},
	{DeleteLeft, []string{"backspace", "shift+backspace", "ctrl+h"}},
	{DeleteRight, []string{"delete", "ctrl+d"}},
	{CutToSpace, []string{"ctrl+w"}},
	{CutWordLeft, []string{"alt+backspace", "ctrl+backspace"}},
	{CutWordRight, []string{"alt+d", "alt+delete", "ctrl+delete"}},
	{CutLineStart, []string{"ctrl+u"}},
	{CutLineEnd, []string{"ctrl+k"}},
	{PutBack, []string{"ctrl+y"}},
	{PutBackOlder, []string{"alt+y"}},
	{Undo, []string{"ctrl+_", "ctrl+-", "ctrl+shift+-", "ctrl+/"}},
	{Redo, []string{"alt+_", "alt+shift+-", "ctrl+shift+z"}},
	{SwapCharacter, []string{"ctrl+t"}},
}

// Actions lists the names that can be bound.
func Actions() (names []string) {
	for _, b := range slices.Concat(screenDefaults, editorDefaults) {
		names = append(names, string(b.action))
	}
	return names
}
