package editor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/go-json-experiment/json"

	"stet/internal/config/keymap"
	"stet/internal/files/atomicfile"
	"stet/internal/files/filelock"
	"stet/internal/text/plain"
	"stet/tui/picker"
)

const (
	maxEntries    = 2000
	maxStored     = 128 << 10 // bytes of one entry; a larger prompt is recalled only until stet ends
	maxGeneration = 512 << 10 // bytes of the file, after which it takes the place of the older one
)

// history is the prompts sent before, a line of JSON each, in a file that every instance appends to.
type history struct {
	entries        [][]cell // packed, oldest first
	loaded, wanted bool     // the file is read the first time that a key needs it
	back           int      // how many entries ago the one on show is
	present        []cell   // the text from before the walk
}

// storedHistory is what the files held, oldest first.
type storedHistory struct {
	entries [][]cell
	err     error
}

func readHistory(path string) (stored storedHistory) {
	for _, path := range []string{path + ".old", path} {
		text, err := plain.ReadFile(path, 16*maxGeneration)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			stored.err = fmt.Errorf("cannot read the prompt history: %w", err)
		}
		for line := range strings.Lines(text) {
			var parts []cell
			// A line cut by a crash costs only itself.
			if json.Unmarshal([]byte(line), &parts) == nil && len(parts) > 0 {
				stored.entries = append(stored.entries, parts)
			}
		}
	}
	return stored
}

// withHistory runs use now if the history has been read, and otherwise once it has.
func (e *Editor) withHistory(use func()) {
	if e.history.loaded {
		use()
	} else {
		e.history.wanted, e.resume = true, use
	}
}

func (e *Editor) loadHistory() tea.Cmd {
	if !e.history.wanted {
		return nil
	}
	e.history.wanted = false
	written, path := e.disk.idle(), e.opts.HistoryFile
	return func() tea.Msg {
		<-written
		return readHistory(path)
	}
}

// receiveHistory puts the stored entries before this instance's own.
func (e *Editor) receiveHistory(stored storedHistory) {
	if h := &e.history; !h.loaded {
		h.loaded = true
		h.keep(append(stored.entries, h.entries...))
		e.report(stored.err)
	}
	e.finishKey()
}

// keep holds the newest entries, each once.
func (h *history) keep(entries [][]cell) {
	seen, size := map[string]bool{}, 0
	h.entries = nil
	for _, parts := range slices.Backward(entries) {
		text := join(parts)
		if seen[text] {
			continue
		}
		size += len(text)
		if size > 2*MaxSize || len(h.entries) == maxEntries {
			break
		}
		h.entries, seen[text] = append(h.entries, parts), true
	}
	slices.Reverse(h.entries)
}

func storeHistory(path string, parts []cell) error {
	if path == "" || len(join(parts)) > maxStored {
		return nil
	}
	if err := appendEntry(path, parts); err != nil {
		return fmt.Errorf("cannot save the prompt history: %w", err)
	}
	return nil
}

// appendEntry appends in one write, which others cannot split. So nobody waits for a lock.
func appendEntry(path string, parts []cell) error {
	line, err := json.Marshal(parts)
	if err != nil {
		return err
	}
	file, err := openPrivate(path)
	if err != nil {
		return err
	}
	// The line end comes first, to close whatever a crash left unfinished.
	if _, err = file.Write(append([]byte{'\n'}, line...)); err == nil {
		err = rotate(path, file)
	}
	return errors.Join(err, file.Close())
}

func rotate(path string, file *os.File) error {
	own, err := file.Stat()
	if err != nil || own.Size() <= maxGeneration || filelock.Try(file, filelock.Exclusive) != nil {
		return err
	}
	// Another instance may have moved this file aside already.
	if current, err := os.Stat(path); err == nil && os.SameFile(own, current) {
		return os.Rename(path, path+".old")
	}
	return nil
}

// Forget erases the entries with these texts from a history file.
func Forget(path string, texts []string) error {
	for _, path := range []string{path + ".old", path} {
		text, err := plain.ReadFile(path, 16*maxGeneration)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var kept strings.Builder
		for line := range strings.Lines(text) {
			var parts []cell
			if json.Unmarshal([]byte(line), &parts) == nil && !slices.Contains(texts, join(parts)) {
				kept.WriteString(line)
			}
		}
		if err == nil {
			err = atomicfile.Write(path, strings.NewReader(kept.String()), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func openPrivate(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// recall steps to an older entry, or with a negative step to a newer one and finally the present text.
func (e *Editor) recall(step int) {
	h := &e.history
	if step > 0 && !h.loaded {
		e.withHistory(func() { e.recall(step) })
		return
	}
	back := h.back + step
	if back < 0 || back > len(h.entries) {
		return
	}
	if h.back == 0 {
		h.present = pack(e.cells)
	}
	parts := h.present
	h.back = back
	if back > 0 {
		parts = h.entries[len(h.entries)-back]
	}
	e.menu.close()
	e.replace(0, len(e.cells), unpack(parts))
	e.this = other
}

func (e *Editor) openSearch() {
	e.menu.close()
	var items []picker.Item
	for _, parts := range slices.Backward(e.history.entries) {
		var label strings.Builder
		for _, part := range parts {
			label.WriteString(cmp.Or(part.Chip, part.Text))
		}
		items = append(items, picker.Item{Label: label.String()})
	}
	e.search = picker.New("Earlier prompts", items, e.opts.Theme)
	e.fitSearch()
}

func (e *Editor) fitSearch() {
	if e.search != nil {
		e.search.SetSize(e.width+gutter, e.maxHeight)
		e.search.SetTheme(e.opts.Theme)
	}
}

func (e *Editor) searchInput(msg tea.Msg) {
	if key, ok := msg.(tea.KeyPressMsg); ok && e.opts.Keys.InEditor(key.String()) == keymap.Search {
		msg = tea.KeyPressMsg{Code: tea.KeyDown}
	}
	switch result := e.search.Update(msg); result.Action {
	case picker.Chosen:
		e.recall(result.Index + 1 - e.history.back)
		e.search = nil
	case picker.Cancelled:
		e.search = nil
	}
}
