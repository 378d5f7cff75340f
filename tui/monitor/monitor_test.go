package monitor

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"stet/internal/property"
	"stet/tui/theme"
)

func source(count int, label string) Source {
	return func(Focus) (rows []Row, lines []string) {
		for range count {
			rows = append(rows, Row{State: "running", Label: label, Figures: []string{"2 steps", "3s", "read 1.4k write 197 miss 0"}})
		}
		return rows, []string{strings.Repeat("a long line ", 30), "last"}
	}
}

func TestFiguresGiveWayWhole(t *testing.T) {
	label := "explore 2: …of the authentication package"
	lines, _ := New("Work", source(1, label), Focus{}).View(80, 10, theme.New(true, false))
	if got := ansi.Strip(lines[1]); got != "› running  "+label+"  2 steps · 3s" {
		t.Errorf("the row is %q", got)
	}
}

func TestItFillsAnyScreenExactly(t *testing.T) {
	keys := []rune{tea.KeyUp, tea.KeyDown, tea.KeyPgDown, tea.KeyHome, tea.KeyEnter, 'q', 'x'}
	property.Check(t, func(t *rapid.T) {
		m := New("Work", source(rapid.IntRange(1, 40).Draw(t, "rows"), rapid.StringMatching(`[a-z 語\n\x1b]{0,300}`).Draw(t, "label")), Focus{})
		for _, key := range rapid.SliceOf(rapid.SampledFrom(keys)).Draw(t, "keys") {
			m.Update(tea.KeyPressMsg{Code: key})
			width, height := rapid.IntRange(20, 200).Draw(t, "width"), rapid.IntRange(6, 60).Draw(t, "height")
			lines, _ := m.View(width, height, theme.New(true, true))
			if len(lines) != height {
				t.Fatalf("%d lines", len(lines))
			}
			for _, line := range lines {
				if theme.Width(line) > width {
					t.Fatalf("too wide: %q", line)
				}
			}
		}
	})
}

func TestTheSelectionStaysWithARowThatMoves(t *testing.T) {
	m := New("", func(Focus) ([]Row, []string) { return []Row{{ID: 7}}, nil }, Focus{})
	m.show(Focus{}, []Row{{ID: 9}, {ID: 7}}, []string{"of 9"})
	if m.focus.Row != 1 || m.lines != nil {
		t.Errorf("row %d is selected, with %q", m.focus.Row, m.lines)
	}
}
