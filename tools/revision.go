package tools

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/store/effect"
)

// A file may be large, so its text is held once. Its new text is never held: that is the old one and a series of
// edits, which is gone through again for each use.

// original is a file as it is on disk, with what the model knows of it.
type original struct {
	name, path string
	info       fs.FileInfo // nil if there is no such file
	hash       string
	text       string // decoded, without its byte order mark
	encoding   encoding.Encoding
	known      knowledge
}

// edits replace parts of an original's text.
type edits = iter.Seq[linediff.Edit]

func unchanged(func(linediff.Edit) bool) {}

func (o *original) load() error {
	o.encoding, o.hash = encoding.Nop, hashOf("")
	file, info, err := open(o.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	o.info = info
	if info.Size() > maxFile {
		return overLimit(maxFile)
	}
	var mark [3]byte
	n, _ := file.ReadAt(mark[:], 0) // an error comes again below
	// Bytes that would not survive decoding are left as they are.
	for _, o.encoding = range []encoding.Encoding{plain.Encoding(mark[:n]), encoding.Nop} {
		sum := sha256.New()
		raw := io.TeeReader(io.NewSectionReader(file, 0, maxFile+1), sum)
		if o.text, err = readAll(o.encoding.NewDecoder().Reader(raw), info.Size(), 2*maxFile); err != nil {
			return err
		}
		o.hash = shortHash(sum)
		if o.encoding == encoding.Nop {
			return nil
		}
		if again, _, _ := o.measure(unchanged); again == o.hash {
			return nil
		}
	}
	return nil
}

// encode writes the file's bytes with the edits made.
func (o *original) encode(to io.Writer, made edits) error {
	encoder := transform.NewWriter(to, o.encoding.NewEncoder())
	buffered := bufio.NewWriterSize(encoder, min(len(o.text)/8+4<<10, 64<<10))
	return errors.Join(linediff.Apply(buffered, o.text, made), buffered.Flush(), encoder.Close())
}

// byteCount is a writer that only counts.
type byteCount int

func (n *byteCount) Write(data []byte) (int, error) {
	*n += byteCount(len(data))
	return len(data), nil
}

// measure gives the hash and the size that the file has with the edits made.
func (o *original) measure(made edits) (hash string, size int, err error) {
	sum, count := sha256.New(), new(byteCount)
	err = o.encode(io.MultiWriter(sum, count), made)
	return shortHash(sum), int(*count), err
}

// comparison is what edits do to a text's lines.
type comparison struct {
	diff           string
	added, removed int
	splices        []effect.Splice
}

// maxSplices is where splices are joined into one, since each is stored and then replayed at every resume.
const maxSplices = 100

func compare(name, before string, made edits) (c comparison) {
	lines := linediff.Refine(before, made)
	line, at, count := 1, 0, 0
	for edit := range lines {
		line += strings.Count(before[at:edit.Start], "\n")
		s := effect.Splice{At: line, Removed: linediff.Count(before[edit.Start:edit.End]), Added: linediff.Count(edit.New)}
		c.added, c.removed, line, at = c.added+s.Added, c.removed+s.Removed, line+s.Added, edit.End
		count++
		if count <= maxSplices {
			c.splices = append(c.splices, s)
		}
	}
	if count > maxSplices {
		first := c.splices[0].At
		c.splices = []effect.Splice{{At: first, Added: line - first, Removed: line - first - c.added + c.removed}}
	}
	// More than is ever shown, so that a secret across that limit is still seen whole and blanked.
	c.diff = withLF(linediff.Unified(name, name, before, lines, 2*maxDiff))
	return c
}

// replaceAll is the edit that replaces a whole text.
func replaceAll(old, text string) edits {
	return slices.Values([]linediff.Edit{{End: len(old), New: text}})
}

// textIfItHolds gives the new text if it may hold part, and else spares building it.
func (o *original) textIfItHolds(part string, made edits) string {
	holds := strings.Contains(o.text, part)
	for edit := range made {
		near := o.text[max(edit.Start-len(part), 0):edit.Start] + edit.New + o.text[edit.End:min(edit.End+len(part), len(o.text))]
		holds = holds || strings.Contains(near, part)
	}
	var text strings.Builder
	if holds {
		_ = linediff.Apply(&text, o.text, made) // a builder cannot fail
	}
	return text.String()
}

func overLimit(limit int64) error { return fmt.Errorf("it is over the limit of %d MB", limit>>20) }

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
