package theme

import (
	"strings"
	"sync/atomic"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// clusters is whether the terminal gives a joined emoji one width, rather than the sum of its parts.
var clusters atomic.Bool

// Observe learns from a terminal's report how it measures text, so that widths agree with Bubble Tea's own.
func Observe(report tea.ModeReportMsg) {
	if report.Mode == ansi.ModeUnicodeCore {
		clusters.Store(report.Value.IsSet() || report.Value == ansi.ModeReset)
	}
}

func method() ansi.Method {
	if clusters.Load() {
		return ansi.GraphemeWidth
	}
	return ansi.WcWidth
}

// Width is the number of columns that one line of styled text takes.
func Width(s string) int { return method().StringWidth(s) }

// Truncate cuts one line of styled text to width, marking a cut with an ellipsis.
func Truncate(s string, width int) string {
	// The library measures otherwise as it cuts: a mark behind an ASCII letter may add a column or lose one.
	cut := s
	for room := width; Width(cut) > width; room-- {
		if room <= 0 {
			return ""
		}
		cut = method().Truncate(s, room, "…")
	}
	return cut
}

// Pad fills one line of styled text with spaces up to width.
func Pad(s string, width int) string { return s + strings.Repeat(" ", max(width-Width(s), 0)) }

// Next returns the first character of s, as a reader would count them, and its width. s must not be empty.
func Next(s string) (char string, width int) {
	if s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return s[:1], 1
	}
	return ansi.FirstGraphemeCluster(s, method())
}

// ExpandTabs replaces the tabs in one line of styled text by spaces, with a stop every so many columns.
func ExpandTabs(s string, stop int) string {
	if !strings.Contains(s, "\t") {
		return s
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "\t")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString(strings.Repeat(" ", stop-Width(before)%stop))
		s = after
	}
}
