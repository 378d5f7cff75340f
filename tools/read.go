package tools

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/picture"
	"stet/internal/text/plain"
	"stet/store/effect"
)

var errBinary = errors.New("it is binary; look at it with a command such as file or xxd")

type readArgs struct {
	File   string `json:"file"`
	Limit  int    `json:"limit,omitempty" jsonschema_description:"Number of lines"`
	Offset int    `json:"offset,omitempty" jsonschema_description:"First line, from 1"`
}

func (c call) read(ctx context.Context, args readArgs) (Outcome, error) {
	if args.File == "" || args.Limit < 0 || args.Offset < 0 {
		return Outcome{}, errors.New("file must not be empty, nor limit or offset negative")
	}
	path, err := c.readable(ctx, args.File)
	if err != nil {
		return Outcome{}, err
	}
	c.secrets.Include(path)
	file, info, err := open(path)
	if err != nil {
		return Outcome{}, fileError(args.File, err)
	}
	defer func() { _ = file.Close() }()
	var out Outcome
	switch {
	case picture.IsImage(path):
		out, err = readImage(file, info.Size())
	case info.Size() > maxFile:
		out, _, err = c.excerpt(ctx, file, args, fmt.Sprintf("a %d MB file", info.Size()>>20))
	default:
		out, err = c.readText(ctx, file, info.Size(), args)
	}
	if err != nil {
		return Outcome{}, fileError(args.File, err)
	}
	if _, spilled := c.spills.path(path); spilled {
		out.Effect.Seen = nil
	} else {
		out.Effect.Paths = []string{path}
	}
	return out, nil
}

func readImage(r io.Reader, size int64) (Outcome, error) {
	data, err := readAll(r, size, picture.MaxInput)
	if err != nil {
		return Outcome{}, err
	}
	image, err := picture.Fit([]byte(data))
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Text: "[image]", Images: []llm.Image{image}, Effect: effect.Record{Summary: "image"}}, nil
}

func (c call) readText(ctx context.Context, file *os.File, size int64, args readArgs) (Outcome, error) {
	data, err := readAll(file, size, maxFile)
	if err != nil {
		return Outcome{}, err
	}
	text := plain.Decode(data)
	seen := &effect.Seen{Path: file.Name(), Hash: hashOf(data), How: effect.Shown}
	if text == "" {
		return Outcome{Text: "[empty file]", Effect: effect.Record{Summary: "empty", Seen: seen}}, nil
	}
	out, shown, err := c.excerpt(ctx, strings.NewReader(text), args, fmt.Sprint(countLines(text)))
	if err != nil {
		return out, err
	}
	seen.From, seen.To, out.Effect.Seen = shown.from, shown.to, seen

	known, justPointed := c.Known.of(seen.Path)
	if known.hash != seen.Hash || justPointed || shown.empty() || !covers(known.held, shown) {
		return out, nil
	}
	if pointer := pointTo(out.Text, shown, known); pointer != "" {
		out.Effect.Summary, out.Effect.Saved = "already read", len(out.Text)-len(pointer)
		out.Text, seen.How = pointer, effect.Pointed
	}
	return out, nil
}

// excerpt gives a header and the lines asked for, as many as fit, and says which it holds whole.
func (c call) excerpt(ctx context.Context, r io.Reader, args readArgs, total string) (out Outcome, shown span, err error) {
	lines := bufio.NewReaderSize(r, maxResult+4096) // beyond the cut, so that a secret across it is seen whole
	if start, _ := lines.Peek(plain.SniffSize); plain.Binary(start) {
		return out, shown, errBinary
	}
	first := max(args.Offset, 1)
	for n := 1; n < first && err == nil; {
		_, err = lines.ReadSlice('\n')
		if err == nil {
			n++
		} else if errors.Is(err, bufio.ErrBufferFull) {
			err = nil
		}
		err = cmp.Or(ctx.Err(), err)
	}
	var text []byte
	shown = span{first, first - 1}
	more := ""
	for err == nil && (args.Limit == 0 || shown.to-first+1 < args.Limit) {
		var line []byte
		line, err = lines.ReadSlice('\n')
		switch {
		case len(text)+len(line) <= maxText:
			text = append(text, line...)
			shown.to += min(len(line), 1)
		case len(text) > 0:
			err = io.EOF
			more = fmt.Sprintf("; the limit is 50 KB, so go on with offset %d", shown.to+1)
		default:
			out.Text = fmt.Sprintf("[line %d of %s, cut at 50 KB; get other parts of it with grep or cut -c]\n", first, total)
			start := c.clean(string(line))
			out.Text += firstLines(start, min(maxText, len(start)))
			out.Effect.Summary = "part of a line"
			return out, span{}, nil
		}
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return out, shown, err
	case shown.empty():
		return out, shown, fmt.Errorf("there is no line %d of %s; give a smaller offset", first, total)
	}
	out.Text = fmt.Sprintf("[%s of %s%s]\n%s", shown, total, more, text)
	out.Effect.Summary = plain.Count(shown.to-first+1, "line")
	return out, shown, nil
}

// pointTo stands in for an excerpt that the history holds already. It is empty where the text itself serves better.
func pointTo(excerpt string, shown span, known knowledge) string {
	header, text, _ := strings.Cut(excerpt, "]\n")
	lines := strings.Split(text, "\n")
	// Copies have no line numbers, so a short range is a question about what stands there, and a long one needs an anchor.
	if whole := strings.HasSuffix(header, fmt.Sprint(" of ", shown.to)) && shown.from == 1; !whole {
		if len(text) < 2000 {
			return ""
		}
		header += fmt.Sprintf(", from %q", plain.Line(text, 60))
	}
	var edits strings.Builder
	for _, s := range known.edited {
		s = span{max(s.from, shown.from), min(s.to, shown.to)}
		if !s.empty() {
			fmt.Fprintf(&edits, "\n[%s now]\n%s", s, strings.Join(lines[s.from-shown.from:s.to-shown.from+1], "\n"))
		}
	}
	state := "unchanged from your copy above"
	if edits.Len() > 0 {
		state = "as in your copy above but for your own edits, which follow"
	}
	if pointer := fmt.Sprintf("%s: %s. Read again now for the text]%s", header, state, &edits); len(pointer) < len(excerpt)/2 {
		return pointer
	}
	return ""
}
