// Package linediff compares and merges texts by lines. Beyond the texts, it needs little memory however long they are.
package linediff

import (
	"io"
	"iter"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Edit replaces the bytes from Start to End of a text with New. A series of edits is in order, and none overlap.
type Edit = udiff.Edit

// maxLines is how many lines are compared at once. Longer texts are cut into pieces first.
const maxLines = 20_000

// Edits yields the whole lines that turn old into now.
func Edits(old, now string) iter.Seq[Edit] {
	return func(yield func(Edit) bool) { compare(old, now, 0, yield) }
}

// compare works piece by piece between anchors: given the texts whole, udiff gives up after a hundred differences and
// calls the rest rewritten, which is what any formatter's run would look like. Offset is where old starts.
func compare(old, now string, offset int, yield func(Edit) bool) bool {
	old, now, head := differing(old, now)
	offset += head
	oldLines, newLines := Count(old), Count(now)
	if min(oldLines, newLines) == 0 || max(oldLines, newLines) == 1 {
		return old == now || yield(Edit{Start: offset, End: offset + len(old), New: now})
	}
	stride, comparePiece := 1+max(oldLines, newLines)/maxLines, compareShort
	cuts := anchors(old, now, stride)
	if stride > 1 {
		comparePiece = compare
		if len(cuts) == 0 {
			cuts = []anchor{{skipLines(old, oldLines/2), skipLines(now, newLines/2)}}
		}
	}
	var from anchor
	for _, to := range append(cuts, anchor{len(old), len(now)}) {
		a, b := old[from.old:to.old], now[from.now:to.now]
		if a != b && !comparePiece(a, b, offset+from.old, yield) {
			return false
		}
		from = to
	}
	return true
}

func compareShort(old, now string, offset int, yield func(Edit) bool) bool {
	for _, e := range udiff.Lines(old, now) {
		if !yield(Edit{Start: offset + e.Start, End: offset + e.End, New: e.New}) {
			return false
		}
	}
	return true
}

// differing cuts off the lines that two texts share at either end, and says how many bytes went at the start.
func differing(old, now string) (oldPart, newPart string, head int) {
	head, _ = Shared(old, now)
	head = lineStart(old, head)
	old, now = old[head:], now[head:]
	tail := sharedTail(old, now)
	if lineStart(old, len(old)-tail) != len(old)-tail || lineStart(now, len(now)-tail) != len(now)-tail {
		tail = len(old) - lineEnd(old, len(old)-tail)
	}
	return old[:len(old)-tail], now[:len(now)-tail], head
}

// Refine turns replacements of any bytes into the edits of whole lines that have the same effect.
func Refine(old string, replacements iter.Seq[Edit]) iter.Seq[Edit] {
	// Neighbouring lines are compared together, so that a diff shows them as one block, up to this many bytes.
	const maxBlock = 64 << 10
	return func(yield func(Edit) bool) {
		var from, copied, to int // the block of whole lines, and how much of it is in text
		var text strings.Builder
		flush := func() bool {
			text.WriteString(old[copied:to])
			defer text.Reset()
			return compare(old[from:to], text.String(), from, yield)
		}
		for r := range replacements {
			if r.Start >= to && to < len(old) {
				if start := lineStart(old, r.Start); start > to || to-from > maxBlock {
					if !flush() {
						return
					}
					from, copied = start, start
				}
			}
			if text.Len() > 16*maxBlock && text.Cap() < len(old)-from {
				text.Grow(len(old) - from) // growing step by step would take several times the size
			}
			text.WriteString(old[copied:r.Start])
			text.WriteString(r.New)
			copied = r.End
			if r.End >= to {
				to = lineEnd(old, r.End)
			}
		}
		flush()
	}
}

// Apply writes old with the edits made.
func Apply(to io.StringWriter, old string, edits iter.Seq[Edit]) error {
	copied := 0
	for e := range edits {
		for _, part := range [...]string{old[copied:e.Start], e.New} {
			if _, err := to.WriteString(part); err != nil {
				return err
			}
		}
		copied = e.End
	}
	_, err := to.WriteString(old[copied:])
	return err
}

// Count is the number of lines in a text. The last needs no ending.
func Count(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(text[:len(text)-1], "\n") + 1
}

// Shared counts the bytes that two texts have in common at their start, and after that at their end.
func Shared(a, b string) (head, tail int) {
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	return head, sharedTail(a[head:], b[head:])
}

func sharedTail(a, b string) (tail int) {
	for tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return tail
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd is the offset just after the line that holds at.
func lineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}

func skipLines(text string, lines int) (at int) {
	for ; lines > 0 && at < len(text); lines-- {
		at = lineEnd(text, at)
	}
	return at
}
