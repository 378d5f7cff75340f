package tools

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"stet/internal/text/plain"
)

const (
	// A line over longLine is data or minified code, of which clippedLine bytes show the kind.
	longLine, clippedLine = 4000, 400
	// secretRoom is how far past a cut text is blanked, so that a secret across the cut is seen whole.
	secretRoom = 4096
)

// excerpt is consecutive lines of a text.
type excerpt struct {
	text    string
	lines   span
	whole   span // the lines before the first one that is clipped
	stopped bool // more was asked for than fits
}

// excerptOf gives limit lines, or with 0 all, from the line first on, as far as they fit in room bytes.
func (c call) excerptOf(ctx context.Context, r io.Reader, first, limit, room int) (e excerpt, err error) {
	lines := bufio.NewReaderSize(r, maxText+secretRoom)
	if start, _ := lines.Peek(plain.SniffSize); plain.Binary(start) {
		return e, errBinary
	}
	for n := 1; n < first && err == nil; n++ {
		_, err = skipLine(ctx, lines)
	}
	longest, shown := longLine, clippedLine
	if limit == 1 { // the way to see a long line
		longest, shown = room-200, room-200
	}
	var text []byte
	e.lines, e.whole = span{first, first - 1}, span{first, first - 1}
	for err == nil && (limit == 0 || e.lines.to-first+1 < limit) {
		var line []byte
		line, err = lines.ReadSlice('\n')
		clipped := len(line) > longest
		if clipped {
			size, start := len(line), c.clean(string(line[:min(len(line), shown+secretRoom)]))
			if errors.Is(err, bufio.ErrBufferFull) {
				var rest int
				rest, err = skipLine(ctx, lines)
				size += rest
			}
			line = clip(start, shown, size, e.lines.to+1, limit == 1)
		}
		if len(text)+len(line) > room {
			e.stopped = true
			break
		}
		text = append(text, line...)
		if e.whole == e.lines && !clipped {
			e.whole.to += min(len(line), 1)
		}
		e.lines.to += min(len(line), 1)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	e.text = string(text)
	return e, err
}

// skipLine passes the rest of a line, however long, and counts its bytes.
func skipLine(ctx context.Context, lines *bufio.Reader) (size int, err error) {
	for {
		part, err := lines.ReadSlice('\n')
		size += len(part)
		if !errors.Is(err, bufio.ErrBufferFull) || ctx.Err() != nil {
			return size, cmp.Or(ctx.Err(), err)
		}
	}
}

// clip gives the start of a line of size bytes, and says how to get more of it.
func clip(start string, shown, size, number int, alone bool) []byte {
	how := fmt.Sprintf("offset %d with limit 1 shows more", number)
	if alone {
		how = "get other parts with grep or cut -c"
	}
	start = strings.ToValidUTF8(strings.TrimSuffix(start[:min(len(start), shown)], "\n"), "")
	return fmt.Appendf(nil, "%s…[line of %d bytes clipped; %s]\n", start, size, how)
}

// start keeps the first lines of an excerpt, up to the one that passes room bytes.
func (e excerpt) start(room int) excerpt {
	e.text = e.text[:room+strings.IndexByte(e.text[room:], '\n')+1]
	e.lines.to = e.lines.from + countLines(e.text) - 1
	e.whole.to = min(e.whole.to, e.lines.to)
	return e
}
