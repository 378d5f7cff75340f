package linediff

import (
	"fmt"
	"iter"
	"strings"
)

const contextLines = 3

// Unified writes edits of whole lines as a diff between two names. It stops, and says so, after about limit bytes.
func Unified(from, to, old string, edits iter.Seq[Edit], limit int) string {
	w := diffWriter{old: old, room: limit}
	for e := range edits {
		if w.cut {
			break
		}
		w.add(e)
	}
	if w.hunk.Len() > 0 {
		w.endHunk()
	}
	if w.out.Len() == 0 {
		return ""
	}
	if w.cut {
		w.out.WriteString(cutMark + "\n")
	}
	return fmt.Sprintf("--- %s\n+++ %s\n%s", from, to, &w.out)
}

type diffWriter struct {
	old       string
	out, hunk strings.Builder
	room      int
	cut       bool

	at                 int // how much of old has been written or passed over
	oldLine, newLine   int // the lines before the hunk
	oldCount, newCount int // and in it
}

func (w *diffWriter) add(e Edit) {
	if w.hunk.Len() > 0 && Count(w.old[w.at:e.Start]) > 2*contextLines {
		w.endHunk()
	}
	if w.hunk.Len() == 0 {
		start := e.Start
		for n := 0; n < contextLines && start > w.at; n++ {
			start = lineStart(w.old, start-1)
		}
		passed := Count(w.old[w.at:start])
		w.at, w.oldLine, w.newLine = start, w.oldLine+passed, w.newLine+passed
	}
	w.write(' ', w.old[w.at:e.Start])
	w.write('-', w.old[e.Start:e.End])
	w.write('+', e.New)
	w.at = e.End
}

func (w *diffWriter) write(mark byte, lines string) {
	for line := range strings.Lines(lines) {
		if w.cut {
			return
		}
		w.cut = len(line) > w.room
		if w.cut {
			line = strings.ToValidUTF8(line[:max(w.room, 0)], "") + "…\n"
		}
		w.room -= len(line) + 1
		w.hunk.WriteByte(mark)
		w.hunk.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			w.hunk.WriteString("\n" + noNewlineMark + "\n")
		}
		if mark != '+' {
			w.oldCount++
		}
		if mark != '-' {
			w.newCount++
		}
	}
}

func (w *diffWriter) endHunk() {
	end := w.at + skipLines(w.old[w.at:], contextLines)
	w.write(' ', w.old[w.at:end])
	fmt.Fprintf(&w.out, "@@ -%s +%s @@\n%s", lineRange(w.oldLine, w.oldCount), lineRange(w.newLine, w.newCount), &w.hunk)
	w.hunk.Reset()
	w.at, w.oldLine, w.newLine = end, w.oldLine+w.oldCount, w.newLine+w.newCount
	w.oldCount, w.newCount = 0, 0
}

func lineRange(before, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", before)
	case 1:
		return fmt.Sprint(before + 1)
	}
	return fmt.Sprintf("%d,%d", before+1, count)
}
