package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/store/effect"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// original is a file as it is on disk, with what the model knows of it.
type original struct {
	name, path string
	info       fs.FileInfo // nil if there is no such file
	data       []byte
	hash       string
	text       string // data without its byte order mark
	encoding   encoding.Encoding
	known      knowledge
}

// revision is a change that is ready to be made.
type revision struct {
	original
	next    []byte
	outcome Outcome
}

// revise gives a file's new text, and a remark for the model.
type revise func(original) (text, remark string, err error)

// change takes an edit or a write from judgement to disk.
func (c call) change(ctx context.Context, name string, how revise) (Outcome, error) {
	if name == "" || strings.HasSuffix(name, "/") {
		return Outcome{}, errors.New("file must be a file's name; its folders are made as needed")
	}
	d := c.judge(permit.Write, name)
	// A diff or a mismatch tells what the file holds, so reading is judged too.
	reading := c.judge(permit.Read, name)
	if d.Verdict == permit.Allow || reading.Verdict == permit.Deny {
		d = reading
	}
	if d.Verdict == permit.Deny {
		return Outcome{}, c.obey(ctx, d, "", "")
	}
	name, target := c.display(d.Path), name
	r, err := c.prepare(name, d.Path, how)
	if err != nil && reading.Verdict == permit.Allow {
		return Outcome{}, err
	}
	if refused := c.obey(ctx, d, name, r.outcome.Effect.Diff); refused != nil || err != nil {
		return Outcome{}, cmp.Or(refused, err)
	}
	return c.track(ctx, []string{d.Path}, func() (Outcome, error) {
		c.writing.Lock()
		defer c.writing.Unlock()
		if err := c.unmoved(permit.Write, target, d); err != nil {
			return Outcome{}, err
		}
		// The person or the lock may have kept the call waiting.
		if now, info, _ := load(d.Path); (info == nil) == (r.info == nil) && bytes.Equal(now, r.data) {
			r.info = info
		} else if r, err = c.prepare(name, d.Path, how); err != nil {
			return Outcome{}, err
		}
		if r.info == nil {
			err = create(r.path, r.next)
		} else if !bytes.Equal(r.data, r.next) {
			err = replace(r.path, r.info, r.data, r.next)
		}
		if err != nil {
			return Outcome{}, fileError(name, err)
		}
		return r.outcome, nil
	})
}

func (c call) prepare(name, path string, how revise) (r revision, err error) {
	r.name, r.path = name, path
	c.secrets.Include(path)
	if r.data, r.info, err = load(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, fileError(name, err)
	}
	r.hash, r.encoding = hashOf(r.data), plain.Encoding(r.data)
	r.known, _ = c.Known.of(path)
	raw := string(r.data)
	r.text, err = r.encoding.NewDecoder().String(raw)
	if again, _ := r.encoding.NewEncoder().String(r.text); err != nil || again != raw {
		r.encoding, r.text = encoding.Nop, raw // bytes that would not survive decoding are left as they are
	}

	text, remark, err := how(r.original)
	if err != nil {
		return r, err
	}
	warning, err := c.checkBlanks(r.original, text)
	if err != nil {
		return r, err
	}
	if r.next, err = r.encoding.NewEncoder().Bytes([]byte(text)); err != nil {
		return r, fileError(name, err)
	} else if len(r.next) > maxFile {
		return r, fmt.Errorf("%s would be over the limit of %d MB", name, maxFile>>20)
	}

	diff, splices := compare(name, r.text, text)
	added, removed := 0, 0
	for _, s := range splices {
		added, removed = added+s.Added, removed+s.Removed
	}
	seen := &effect.Seen{Path: path, Hash: hashOf(r.next), How: effect.Changed}
	done := "wrote " + plain.Count(countLines(text), "line")
	if c.tool == toolinfo.Write {
		seen.From, seen.To = 1, countLines(text)
	} else {
		done, seen.Base, seen.Splices = "edited", r.hash, coarse(splices)
		if len(splices) > 0 {
			done += fmt.Sprint(" at line ", splices[0].At)
		}
	}
	r.outcome = Outcome{Text: done + remark + warning, Effect: effect.Record{
		Summary: fmt.Sprintf("+%d -%d", added, removed), Diff: diff, Paths: []string{path}, Seen: seen,
	}}
	return r, nil
}

// compare gives a unified diff and the lines that it replaces.
func compare(name, before, after string) (diff string, splices []effect.Splice) {
	before, after = withLF(before), withLF(after)
	edits := linediff.Edits(before, after)
	line, at := 1, 0
	for _, edit := range edits {
		line += strings.Count(before[at:edit.Start], "\n")
		s := effect.Splice{At: line, Removed: countLines(before[edit.Start:edit.End]), Added: countLines(edit.New)}
		splices, line, at = append(splices, s), line+s.Added, edit.End
	}
	return linediff.Unified(name, name, before, edits), splices
}

// coarse joins a great many splices into one, since each is stored and then replayed at every resume.
func coarse(splices []effect.Splice) []effect.Splice {
	if len(splices) <= 100 {
		return splices
	}
	first, last := splices[0], splices[len(splices)-1]
	all := effect.Splice{At: first.At, Added: last.At + last.Added - first.At}
	all.Removed = all.Added
	for _, s := range splices {
		all.Removed += s.Removed - s.Added
	}
	return []effect.Splice{all}
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
