package linediff

import (
	"fmt"
	"strings"
)

// Hunk is one passage of a file, before and after a change.
type Hunk struct {
	Old, New string
	Line     int // of the first changed line, in the new file
}

// Patch is what Unified wrote, read back.
type Patch struct {
	Name  string
	Hunks []Hunk
	Cut   bool // the diff stopped at its limit
}

// ReadPatch reads the unified diff of one file.
func ReadPatch(unified string) Patch {
	header, rest, _ := strings.Cut(unified, "\n@@ ")
	var p Patch
	_, p.Name, _ = strings.Cut(header, "\n+++ ")
	if rest == "" {
		return p
	}
	for text := range strings.SplitSeq(rest, "\n@@ ") {
		hunk, cut := readHunk(text)
		p.Hunks, p.Cut = append(p.Hunks, hunk), cut
	}
	return p
}

// readHunk takes a hunk from its ranges on.
func readHunk(text string) (h Hunk, cut bool) {
	ranges, body, _ := strings.Cut(text, "\n")
	_, newRange, _ := strings.Cut(ranges, "+")
	_, _ = fmt.Sscanf(newRange, "%d", &h.Line) // without it, the line is the first
	h.Line = max(h.Line, 1)
	var before, after strings.Builder
	changed := false
	lines := strings.Split(strings.TrimSuffix(body, "\n"), "\n")
	for i, line := range lines {
		if line == "" || line[0] == '\\' {
			cut = cut || line == cutMark
			continue
		}
		content := line[1:]
		if i+1 == len(lines) || lines[i+1] != noNewlineMark {
			content += "\n"
		}
		if line[0] != '+' {
			before.WriteString(content)
		}
		if line[0] != '-' {
			after.WriteString(content)
		}
		changed = changed || line[0] != ' '
		if !changed {
			h.Line++
		}
	}
	h.Old, h.New = before.String(), after.String()
	return h, cut
}

// The remarks that a diff may hold.
const (
	noNewlineMark = `\ No newline at end of file`
	cutMark       = `\ The rest of the diff is too long to show`
)
