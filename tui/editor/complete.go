package editor

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"stet/tui/fuzzy"
	"stet/tui/picker"
)

// maxToken is how far back from the caret a command or a mention may start.
const maxToken = 512

// menu is the completion of the command or mention at the caret.
type menu struct {
	list       picker.List
	sigil      string // "/", "@", or " " for a command's argument; empty when closed
	start, end int    // the cells that a completion replaces
	moved      bool   // the person has chosen among the matches
	arguments  argumentList
	files      fileList
	listing    int // counts the calls of Options.Files, to tell a late answer from the newest
}

// commandsFound says that Options.Commands may have changed.
type commandsFound struct{}

// argumentList is what may follow a command.
type argumentList struct {
	command string
	items   []Item
	arrived bool
}

// fileList is the project's files and folders, ready to search.
type fileList struct {
	items   []picker.Item
	index   fuzzy.Index
	listing int
}

func (m *menu) close() { m.sigil, m.list, m.moved = "", picker.List{}, false }

func listFiles(files []string, listing int) fileList {
	paths, seen := slices.Clone(files), map[string]bool{}
	for _, path := range files {
		for {
			path = path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]
			if path == "" || path == "/" || seen[path] {
				break
			}
			paths, seen[path] = append(paths, path), true
		}
	}
	// Equal matches keep this order: shallow, then short, with hidden ones last.
	type ranked struct {
		path   string
		weight int
	}
	order := make([]ranked, len(paths))
	for i, path := range paths {
		order[i] = ranked{path, strings.Count(strings.TrimSuffix(path, "/"), "/")<<12 + len(path)}
		if strings.HasPrefix(path, ".") {
			order[i].weight += 1 << 11
		}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		if a.weight != b.weight {
			return cmp.Compare(a.weight, b.weight)
		}
		return strings.Compare(a.path, b.path)
	})
	items := make([]picker.Item, len(paths))
	for i, r := range order {
		paths[i], items[i].Label = r.path, r.path
	}
	return fileList{items, fuzzy.New(paths), listing}
}

// token finds the command or mention that the caret is in, and what has been typed of it.
func (e *Editor) token() (sigil string, start int, query string) {
	spaced := false
	for i := e.caret - 1; i >= max(e.caret-maxToken, 0) && e.cells[i].Chip == "" && !e.cells[i].newline(); i-- {
		c := e.cells[i]
		spaced = spaced || c.space()
		if i == 0 && c.Text == "/" && !spaced {
			return "/", 0, join(e.cells[1:e.caret])
		}
		if i == 0 && c.Text == "/" {
			if start := slices.IndexFunc(e.cells, cell.space) + 1; !slices.ContainsFunc(e.cells[start:e.caret], cell.space) {
				return " ", start, join(e.cells[start:e.caret])
			}
		}
		if c.Text == "@" && (i == 0 || e.cells[i-1].space()) {
			query, quoted := strings.CutPrefix(join(e.cells[i+1:e.caret]), `"`)
			if folder, rest, closed := strings.Cut(query, `/"`); closed && !strings.ContainsFunc(rest, unicode.IsSpace) {
				query = folder + "/" + rest
			}
			if spaced && !quoted || strings.Contains(query, `"`) {
				break
			}
			return "@", i, query
		}
	}
	return "", 0, ""
}

// complete brings the menu up to date. It does so at once, so that Enter never depends on a message in flight.
func (e *Editor) complete() tea.Cmd {
	m := &e.menu
	sigil, start, query := e.token()
	fresh := sigil != m.sigil || start != m.start
	m.close()
	m.sigil, m.start, m.end = sigil, start, e.caret
	switch {
	case sigil == "/" && e.opts.Commands != nil:
		m.offer("/", e.opts.Commands(), query)
		if find := e.opts.FindCommands; fresh && find != nil {
			return func() tea.Msg { find(); return commandsFound{} }
		}
	case sigil == " " && e.opts.Arguments != nil:
		command, list := join(e.cells[1:start-1]), e.opts.Arguments
		if fresh || command != m.arguments.command {
			m.arguments = argumentList{command: command}
			return func() tea.Msg { return argumentList{command, list(command), true} }
		}
		m.offer("", m.arguments.items, query)
	case sigil == "@" && e.opts.Files != nil:
		m.list.Items = m.files.items
		m.list.Show(query, m.files.index.Find(query))
		if fresh {
			m.listing++
			files, listing := e.opts.Files, m.listing
			return func() tea.Msg { return listFiles(files(), listing) }
		}
	}
	return nil
}

func (m *menu) offer(prefix string, items []Item, query string) {
	var names []string
	for _, item := range items {
		name := strings.TrimPrefix(item.Name, prefix)
		names, m.list.Items = append(names, name), append(m.list.Items, picker.Item{Label: prefix + name, Detail: item.Description})
	}
	m.list.Show(query, fuzzy.New(names).Find(query))
}

func (e *Editor) receiveCommands() {
	if e.menu.sigil == "/" && !e.menu.moved {
		e.complete()
	}
}

func (e *Editor) receiveArguments(list argumentList) {
	if m := &e.menu; m.sigil == " " && m.arguments.command == list.command && !m.arguments.arrived {
		m.arguments = list
		e.complete()
		e.finishKey()
	}
}

// awaitsArguments is whether the menu would be open if its list had arrived.
func (m *menu) awaitsArguments() bool {
	return m.sigil == " " && m.arguments.command != "" && !m.arguments.arrived
}

// receive takes a new list of files. An unchanged one leaves the selection where it is.
func (e *Editor) receive(files fileList) {
	m := &e.menu
	if files.listing < m.files.listing || slices.Equal(files.items, m.files.items) {
		return
	}
	m.files = files
	if m.sigil == "@" {
		e.complete()
	}
}

// completion is the text that the selected match stands for.
func (m *menu) completion() string {
	label := m.list.Items[m.list.Selected()].Label
	if m.sigil == "@" {
		return mention(label)
	}
	return label
}

func mention(path string) string {
	switch {
	case strings.Contains(path, `"`):
		return "@'" + path + "'"
	case strings.ContainsFunc(path, unicode.IsSpace):
		return `@"` + path + `"`
	}
	return "@" + path
}

// completes is whether Enter would change the word at the caret. An argument may be a new name, so it stays as
// typed unless a match has been chosen.
func (e *Editor) completes() bool {
	m := &e.menu
	return len(m.list.Matches) > 0 && (m.sigil != " " || m.moved) && m.completion() != join(e.cells[m.start:e.forth(m.end, cell.solid)])
}

func (e *Editor) acceptMatch() {
	if len(e.menu.list.Matches) > 0 {
		e.accept()
		e.menu.close()
	}
}

func (e *Editor) accept() {
	m := &e.menu
	text, end := m.completion(), m.end
	if !strings.HasSuffix(strings.TrimSuffix(text, `"`), "/") { // a folder stays open, to go on into it
		text += " "
		if end < len(e.cells) && e.cells[end].Text == " " {
			end++
		}
	}
	e.put(m.start, end, text, false)
}
