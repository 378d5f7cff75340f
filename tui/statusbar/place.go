package statusbar

import (
	"strings"

	"stet/internal/text/plain"
	"stet/tui/theme"
)

// Rule draws the line under the editor, which says where the work is: the folder, git's branch and the session's.
// Where room is short, the folder loses its start and the names their ends.
func (b Bar) Rule(width int, ink theme.Style, t *theme.Theme) string {
	room, branches := width-6, ""
	if b.GitBranch != "" {
		branches = t.Dim(" (") + t.Keyword(theme.Truncate(plain.Line(b.GitBranch, 200), room/3)) + t.Dim(")")
	}
	if b.Branch != "" {
		branches += t.Dim(" · branch ") + t.Accent(theme.Truncate(plain.Line(b.Branch, 200), room/4))
	}
	label := theme.Truncate(lastFolders(plain.Line(b.Folder, 4096), room-theme.Width(branches))+branches, room)
	return ink(strings.Repeat("─", max(width-4-theme.Width(label), 0))) + " " + label + " " + ink("──")
}

// lastFolders drops folders from the start of a path until it fits.
func lastFolders(path string, width int) string {
	for theme.Width(path) > width {
		_, rest, found := strings.Cut(strings.TrimPrefix(path, "…/"), "/")
		if !found {
			return theme.Truncate(strings.TrimPrefix(path, "…/"), max(width, 4))
		}
		path = "…/" + rest
	}
	return path
}
