// Package editor is the multi-line prompt, with history, completion, folded pastes and a saved draft.
//
// It has a buffer of its own because Bubbles' textarea turns tabs into spaces, drops lines past 10,000 and
// has neither undo nor a way to treat a paste as one character.
package editor

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
	"stet/internal/text/plain"
	"stet/tui/picker"
	"stet/tui/theme"
)

const (
	// MaxSize is the most bytes that a prompt may hold.
	MaxSize = 8 << 20

	// Text past these is folded into a chip: a paste soon, and text put there for editing only when unwieldy.
	pasteLines, pasteChars = 10, 1000
	editableSize           = 64 << 10
)

// Item is a slash command, whose name may come with or without the slash, or an argument of one.
type Item struct{ Name, Description string }

// Options are an editor's surroundings. All but Theme may be left out.
type Options struct {
	Theme       *theme.Theme
	Keys        keymap.Map
	Vim         bool
	HistoryFile string
	DraftFile   string        // the stem of the drafts' names: each running editor has its own
	Commands    func() []Item // those known now; must not wait
	// These may be slow, and are called in a tea.Cmd as a command, its argument or a mention starts.
	FindCommands func() // brings Commands up to date
	Arguments    func(command string) []Item
	Files        func() []string
}

// Editor is the prompt. Its Update needs every message that the program does not know, beside keys and pastes.
type Editor struct {
	buffer
	opts                Options
	maxHeight, top      int
	placeholder, notice string

	last, this gesture // what the previous key did, and the current one
	column     int     // that a run of Up and Down aims for
	kills      [][]cell
	vim        modal

	menu    menu
	history history
	search  *picker.Picker
	draft   draft
	images  []string
	disk    writer
	resume  func() // finishes the last key, once what it needs has been loaded
}

// New returns an editor, holding the draft of one that has ended if there is any.
func New(opts Options) *Editor {
	e := &Editor{opts: opts, maxHeight: 12, history: history{loaded: opts.HistoryFile == ""}, draft: draft{stem: opts.DraftFile}}
	e.SetWidth(80)
	e.replace(0, 0, unpack(e.draft.adopt()))
	e.draft.seen = e.version
	return e
}

// Close saves the draft at once, hands it to the next editor, and removes the pasted images that it does not mention.
func (e *Editor) Close() error {
	<-e.disk.idle()
	return errors.Join(e.draft.close(pack(e.cells), e.version), removeImages(e.images, e.Value()))
}

// SetWidth sets the columns that View may take.
func (e *Editor) SetWidth(width int) {
	width = max(width-gutter-1, 2)
	if width != e.width {
		e.width, e.starts = width, nil
		e.fitSearch()
	}
}

// SetMaxHeight sets the lines that View may take, menus included.
func (e *Editor) SetMaxHeight(height int) {
	e.maxHeight = max(height, 1)
	e.fitSearch()
}

// SetTheme changes the styles.
func (e *Editor) SetTheme(t *theme.Theme) {
	e.opts.Theme = t
	e.fitSearch()
}

// SetPlaceholder sets the hint that an empty editor shows.
func (e *Editor) SetPlaceholder(text string) { e.placeholder = plain.Line(text, 200) }

// Value is the whole text, with pastes expanded.
func (e *Editor) Value() string { return join(e.cells) }

// SetValue replaces the text, as a step that can be undone.
func (e *Editor) SetValue(text string) {
	e.dismiss()
	text = clean(text)
	e.put(0, len(e.cells), text, len(text) > editableSize)
	if e.Empty() {
		version := e.version
		e.disk.do(func() error { return e.draft.write(nil, version) })
	}
}

// Empty is whether there is no text at all.
func (e *Editor) Empty() bool { return len(e.cells) == 0 }

// Busy is whether a completion menu or the history search is open, so that Esc and Tab are the editor's.
func (e *Editor) Busy() bool { return e.search != nil || len(e.menu.list.Matches) > 0 }

// Loading is whether the last key waits for something to be read. The next key gives that one up.
func (e *Editor) Loading() bool { return e.resume != nil }

// WantsEnter is whether Enter should go to Update instead of sending: to accept a search result or a
// completion that differs from what is typed, or to turn a backslash into a new line.
func (e *Editor) WantsEnter() bool {
	return e.search != nil || e.afterBackslash() || e.completes()
}

// Submit returns the whole text, adds it to the history and empties the editor.
func (e *Editor) Submit() string {
	text, parts := e.Value(), pack(e.cells)
	e.notice = ""
	e.SetValue("")
	e.undo, e.redo = nil, nil
	if strings.TrimSpace(text) != "" {
		e.history.keep(append(e.history.entries, parts))
		e.disk.do(func() error { return storeHistory(e.opts.HistoryFile, parts) })
	}
	return text
}

// failure is an error from a command, to be shown.
type failure struct{ error }

// Update handles a key, a paste or one of the editor's own messages.
func (e *Editor) Update(msg tea.Msg) tea.Cmd {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		cmd = e.input(msg)
	case tea.ModeReportMsg:
		theme.Observe(msg)
		e.starts = nil
	case fileList:
		e.receive(msg)
	case commandsFound:
		e.receiveCommands()
	case argumentList:
		e.receiveArguments(msg)
	case storedHistory:
		e.receiveHistory(msg)
	case edited:
		e.SetValue(string(msg))
	case pastedImage:
		e.attach(string(msg))
	case failure:
		e.report(msg)
	case draftDue:
		cmd = e.draft.save(pack(e.cells), e.version)
	}
	if e.vim.mode == normal {
		e.caret = e.text().OnCharacter(e.caret)
	}
	e.report(e.disk.failure())
	return tea.Batch(cmd, e.draft.schedule(e.version))
}

func (e *Editor) input(msg tea.Msg) tea.Cmd {
	e.notice, e.resume = "", nil
	e.last, e.this = e.this, other
	if e.search != nil {
		e.searchInput(msg)
		return nil
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		var cmd tea.Cmd
		if !e.opts.Vim || !e.modalKey(msg) {
			cmd = e.press(msg)
		}
		return tea.Batch(cmd, e.loadHistory())
	case tea.PasteMsg:
		e.paste(msg.Content)
	}
	return nil
}

func (e *Editor) paste(text string) {
	e.menu.close()
	text = clean(text)
	e.put(e.caret, e.caret, text, strings.Count(text, "\n") >= pasteLines || utf8.RuneCountInString(text) > pasteChars)
}

// fits is whether so many bytes may take the place of some cells. If not, it says so.
func (e *Editor) fits(start, end, bytes int) bool {
	size := e.size - len(join(e.cells[start:end])) + bytes
	if size > MaxSize {
		e.notice = fmt.Sprintf("Not added: the prompt would be %s, over the limit of %d MB. Save the text in a file and mention it with @.", sizeText(size), MaxSize>>20)
	}
	return size <= MaxSize
}

// put replaces some cells by text, folded or not.
func (e *Editor) put(start, end int, text string, fold bool) {
	switch {
	case !e.fits(start, end, len(text)):
	case fold:
		lines := plain.Count(strings.Count(strings.TrimSuffix(text, "\n"), "\n")+1, "line")
		e.replace(start, end, []cell{{text, "[pasted " + lines + ", " + sizeText(len(text)) + "]"}})
	default:
		e.replace(start, end, split(text))
	}
}

// dismiss leaves the menu, the search, the walk through history and any mode of Vim's.
func (e *Editor) dismiss() {
	e.menu.close()
	e.search, e.history.back, e.this = nil, 0, other
	e.ResumeTyping()
}

func (e *Editor) finishKey() {
	if resume := e.resume; resume != nil {
		e.resume = nil
		resume()
	}
}

func (e *Editor) report(err error) {
	if err != nil {
		e.notice = plain.Line(err.Error(), 400)
	}
}

func clean(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(plain.Valid(text), "\r\n", "\n"), "\r", "\n")
}

func sizeText(bytes int) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d bytes", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
}
