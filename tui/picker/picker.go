// Package picker is a searchable list from which one item is chosen.
package picker

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/tui/fuzzy"
	"stet/tui/theme"
)

// Action is what a key asked for.
type Action int

// The actions of a Result.
const (
	None Action = iota
	Chosen
	Cancelled
	Delete
)

// Result is the outcome of an Update. For Chosen and Delete, Index is a position in the items given to New.
type Result struct {
	Action Action
	Index  int
}

const (
	prompt   = "❯ "
	chrome   = 3   // lines beside the list: title, query and keys
	maxQuery = 200 // characters taken from a paste
)

// Picker is the list with its title and query.
type Picker struct {
	// Deletable makes Ctrl+D ask for the selected item's deletion.
	Deletable bool

	title         string
	list          List
	index         fuzzy.Index
	t             *theme.Theme
	width, height int
}

// New returns a picker with the first item selected.
func New(title string, items []Item, t *theme.Theme) *Picker {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = strings.TrimSpace(item.Label + " " + item.Detail)
	}
	p := &Picker{title: plain.Line(title, 200), list: List{Items: items}, index: fuzzy.New(texts), t: t, width: 80, height: 13}
	p.filter("")
	return p
}

// Select moves to the item at index, if it is on show.
func (p *Picker) Select(index int) {
	if at := slices.Index(p.list.Matches, index); at >= 0 {
		p.list.at = at
	}
}

// SetSize sets the most columns and lines that View may take.
func (p *Picker) SetSize(width, height int) { p.width, p.height = max(width, 4), max(height, chrome+1) }

// SetTheme changes the styles.
func (p *Picker) SetTheme(t *theme.Theme) { p.t = t }

func (p *Picker) filter(query string) { p.list.Show(query, p.index.Find(query)) }

// Update handles keys and pastes.
func (p *Picker) Update(msg tea.Msg) Result {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		p.filter(p.list.Query + plain.Line(msg.Content, maxQuery))
	case tea.KeyPressMsg:
		return p.press(msg)
	}
	return Result{}
}

func (p *Picker) press(key tea.KeyPressMsg) Result {
	query, selected := p.list.Query, p.list.Selected()
	switch name := key.String(); name {
	case "esc", "ctrl+c", "ctrl+g":
		return Result{Action: Cancelled}
	case "enter", "tab":
		if selected >= 0 {
			return Result{Chosen, selected}
		}
	case "ctrl+d":
		if selected >= 0 && p.Deletable {
			return Result{Delete, selected}
		}
	case "backspace", "shift+backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(query)
		query = query[:len(query)-size]
	case "ctrl+w", "alt+backspace":
		query = query[:strings.LastIndexByte(strings.TrimRight(query, " "), ' ')+1]
	case "ctrl+u":
		query = ""
	default:
		if !p.list.Move(name, p.height-chrome) {
			query += plain.Visible(key.Text)
		}
	}
	if query != p.list.Query {
		p.filter(query)
	}
	return Result{}
}

// typed is as much of the query's end as fits.
func (p *Picker) typed() string {
	rows := theme.HardWrap(p.list.Query, p.width-3)
	return rows[len(rows)-1]
}

// View keeps its height while the query changes, so that the screen stays still.
func (p *Picker) View() string {
	t, height := p.t, max(min(p.height-chrome, len(p.list.Items)), 1)
	query, count, keys := p.typed(), "", "↑↓ move · Enter chooses · Esc cancels"
	if query == "" {
		query = t.Dim("type to search")
	}
	if p.Deletable {
		keys += " · Ctrl+D deletes"
	}
	rows := p.list.Rows(p.width, height, t)
	switch {
	case len(rows) > 0:
		count = fmt.Sprintf("  %d/%d", p.list.at+1, len(p.list.Matches))
	case len(p.list.Items) == 0:
		rows = []string{t.Dim("  nothing here yet")}
	default:
		rows = []string{t.Dim("  no match")}
	}
	lines := slices.Concat([]string{t.Bold(p.title) + t.Dim(count), t.Accent(prompt) + query},
		rows, make([]string, height-len(rows)), []string{t.Dim("  " + keys)})
	for i, line := range lines {
		lines[i] = theme.Truncate(line, p.width)
	}
	return strings.Join(lines, "\n")
}

// Cursor is at the end of the query, relative to View's top left corner.
func (p *Picker) Cursor() *tea.Cursor { return tea.NewCursor(theme.Width(prompt+p.typed()), 1) }
