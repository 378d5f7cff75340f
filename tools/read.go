package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/internal/llm/picture"
	"stet/internal/text/plain"
	"stet/store/effect"
	"stet/tools/notebook"
	"stet/tools/outline"
	"stet/tools/pdf"
)

var errBinary = errors.New("it is binary; look at it with a command such as file or xxd")

type readArgs struct {
	File   string `json:"file" also:"file_path path filename target_file absolute_path notebook_path"`
	Limit  int    `json:"limit,omitempty" also:"lines line_count num_lines"`
	Offset int    `json:"offset,omitempty" also:"start_line line_start start line from"`
	Last   int    `json:"end_line,omitempty" also:"line_end end to" jsonschema:"-"`
}

// A file that is too large for one result gives this many bytes of its start, and of its outline.
const startRoom, outlineRoom = 3000, 7000

// source is the text that a file is shown as.
type source struct {
	io.Reader
	path  string
	text  string // empty if it is too large to hold
	total string // how long it is, for the header
}

func sourceOf(path, text string) source {
	return source{strings.NewReader(text), path, text, fmt.Sprint(countLines(text))}
}

func (c call) read(ctx context.Context, args readArgs) (Outcome, error) {
	if args.File == "" || args.Limit < 0 || args.Offset < 0 {
		return Outcome{}, errors.New("file must not be empty, nor limit or offset negative")
	}
	if args.Last > 0 {
		args.Limit = args.Last - max(args.Offset, 1) + 1
		if args.Limit < 1 {
			return Outcome{}, fmt.Errorf("the range %d-%d ends before it starts", args.Offset, args.Last)
		}
	}
	path, err := c.readable(ctx, c.spelled(args.File))
	if err != nil {
		return Outcome{}, err
	}
	if realpath.IsDir(path) {
		return c.glob(ctx, globArgs{Path: args.File, Pattern: "**"})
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
	case (notebook.Is(path) || pdf.Is(path)) && info.Size() > 0:
		out, err = c.readDocument(ctx, file, info.Size(), args)
	case info.Size() > maxFile:
		out, _, err = c.show(ctx, source{Reader: file, total: fmt.Sprintf("a %d MB file", info.Size()>>20)}, args)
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

const maxDocument = 64 << 20

// readDocument shows the text of a notebook or a PDF. Its lines are not the file's, so none of those count as seen.
func (c call) readDocument(ctx context.Context, file *os.File, size int64, args readArgs) (Outcome, error) {
	data, err := readAll(file, size, maxDocument)
	if err != nil {
		return Outcome{}, err
	}
	text, err := c.textOf(ctx, file.Name(), data)
	if err != nil {
		return Outcome{}, err
	}
	out, _, err := c.show(ctx, sourceOf(file.Name(), text), args)
	if size <= maxFile {
		out.Effect.Seen = &effect.Seen{Path: file.Name(), Hash: hashOf(data), How: effect.Shown}
	}
	return out, err
}

func (c call) textOf(ctx context.Context, path, document string) (string, error) {
	if pdf.Is(path) {
		return pdf.Text(ctx, []byte(document))
	}
	document = plain.Decode(document)
	if cells, ok := notebook.Render(document, c.secrets.Blanker()); ok {
		return cells, nil
	}
	return document, nil // to be mended, perhaps after a merge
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
	from := sourceOf(file.Name(), text)
	out, shown, err := c.show(ctx, from, args)
	if err != nil {
		return out, err
	}
	seen.From, seen.To, out.Effect.Seen = shown.whole.from, shown.whole.to, seen

	known, justPointed := c.Known.of(seen.Path)
	if known.hash != seen.Hash || justPointed || shown.stopped || shown.whole != shown.lines || !covers(known.held, shown.lines) {
		return out, nil
	}
	if pointer := c.pointTo(shown, from.total, known); pointer != "" {
		out.Effect.Summary, out.Effect.Saved = "already read", len(out.Text)-len(pointer)
		out.Text, seen.How = pointer, effect.Pointed
	}
	return out, nil
}

// show gives a header and the lines asked for. Of a whole file that does not fit, it gives the start and an outline.
func (c call) show(ctx context.Context, from source, args readArgs) (out Outcome, shown excerpt, err error) {
	first := max(args.Offset, 1)
	shown, err = c.excerptOf(ctx, from, first, args.Limit, maxText-maxText/40) // the rest is for the numbers
	if err != nil {
		return out, shown, err
	} else if shown.lines.empty() {
		return out, shown, fmt.Errorf("there is no line %d of %s; give a smaller offset", first, from.total)
	}
	var more, guide string
	switch {
	case shown.stopped && args.Offset == 0 && args.Limit == 0:
		shown = shown.start(startRoom)
		more = "; too large for one result, so grep it or read ranges"
		guide = c.outline(from, shown.lines.to+1)
	case shown.stopped:
		more = fmt.Sprintf("; the limit is 50 KB, so go on with offset %d", shown.lines.to+1)
	}
	// A number would hide a secret of several lines from a later blanking, and a blank for one would put numbers off.
	text := c.Redact(shown.text)
	if countLines(text) == countLines(shown.text) {
		text = withLineNumbers(text, first)
	}
	out.Text = joinLines(fmt.Sprintf("[%s of %s%s]\n%s", shown.lines, from.total, more, text), guide)
	out.Effect.Summary = plain.Count(shown.lines.to-first+1, "line")
	if guide != "" {
		out.Effect.Summary += " and an outline"
	}
	return out, shown, nil
}

func (c call) outline(from source, first int) string {
	text := c.Redact(from.text)
	if countLines(text) != countLines(from.text) {
		return ""
	}
	lines, partial := outline.Of(from.path, text, first, outlineRoom)
	switch {
	case lines == "":
		return ""
	case partial:
		return "[some of the rest's declarations, by line]\n" + lines
	}
	return "[outline of the rest, by line]\n" + lines
}

// pointTo stands in for an excerpt that the history holds already. It is empty where the text itself serves better.
func (c call) pointTo(shown excerpt, total string, known knowledge) string {
	header := fmt.Sprintf("[%s of %s", shown.lines, total)
	lines := strings.Split(shown.text, "\n")
	// Few lines of a copy have numbers, so a short range is a question about what stands there, and a long one needs an anchor.
	if whole := shown.lines.from == 1 && fmt.Sprint(shown.lines.to) == total; !whole {
		if len(shown.text) < 2000 {
			return ""
		}
		header += fmt.Sprintf(", from %q", plain.Line(c.Redact(shown.text), 60))
	}
	var edits strings.Builder
	for _, s := range known.edited {
		s = span{max(s.from, shown.lines.from), min(s.to, shown.lines.to)}
		if !s.empty() {
			fmt.Fprintf(&edits, "\n[%s now]\n%s", s, strings.Join(lines[s.from-shown.lines.from:s.to-shown.lines.from+1], "\n"))
		}
	}
	state := "unchanged, so use your copy above"
	if edits.Len() > 0 {
		state = "use your copy above, with your own edits, which follow"
	}
	if pointer := fmt.Sprintf("%s: %s. If that is lost, a second read has the text]%s", header, state, &edits); len(pointer) < len(shown.text)/2 {
		return pointer
	}
	return ""
}
