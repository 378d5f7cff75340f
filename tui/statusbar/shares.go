package statusbar

import (
	"slices"
	"strings"

	"stet/internal/llm/cache"
	"stet/tui/theme"
)

const shareCells = 8

// shares draws how a turn's input divides into read, write and miss. Without colour it has the shades of /cache.
func shares(turn cache.Total, t *theme.Theme) string {
	marks := []string{t.Good("■"), t.Warn("■"), t.Bad("■"), t.Faint("■")}
	if !t.Color {
		marks = []string{"█", "▒", "░", t.Faint("·")}
	}
	if turn.Read+turn.Write+turn.Miss == 0 {
		return strings.Repeat(marks[3], shareCells)
	}
	var bar strings.Builder
	for i, cells := range divide(shareCells, turn.Read, turn.Write, turn.Miss) {
		bar.WriteString(strings.Repeat(marks[i], cells))
	}
	return bar.String()
}

// divide hands out cells one at a time, each to the count that is furthest short of its share.
func divide(cells int, counts ...int) []int {
	given, owed, sum := make([]int, len(counts)), make([]int, len(counts)), 0
	for i, count := range counts {
		owed[i], sum = count*cells, sum+count
	}
	for range cells {
		i := slices.Index(owed, slices.Max(owed))
		given[i], owed[i] = given[i]+1, owed[i]-sum
	}
	return given
}
