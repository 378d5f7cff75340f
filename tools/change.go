package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/internal/text/redact"
	"stet/store/effect"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// revision is a change that is ready to be made.
type revision struct {
	original
	edits   edits
	outcome Outcome
}

// revise gives the edits for a file, and a remark for the model.
type revise func(original) (made edits, remark string, err error)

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
	return c.track(ctx, d.Path, func() (Outcome, error) {
		c.writing.Lock()
		defer c.writing.Unlock()
		if err := c.unmoved(permit.Write, target, d); err != nil {
			return Outcome{}, err
		}
		// The person or the lock may have kept the call waiting.
		if hash, info, _ := hashOnDisk(d.Path); info == nil && r.info == nil || r.info != nil && hash == r.hash {
			r.info = info
		} else if r, err = c.prepare(name, d.Path, how); err != nil {
			return Outcome{}, err
		}
		if err := r.write(); err != nil {
			return Outcome{}, fileError(name, err)
		}
		if r.info == nil && c.opts.Sandbox.Name(d.Path) != d.Path {
			*c.remarks = joinLines(*c.remarks, "[this file exists only in the sandbox, so the user does not have it]")
		}
		return r.outcome, nil
	})
}

func (r *revision) write() error {
	before := func(to io.Writer) error { return r.encode(to, unchanged) }
	after := func(to io.Writer) error { return r.encode(to, r.edits) }
	switch {
	case r.info == nil:
		return create(r.path, after)
	case r.outcome.Effect.Seen.Hash == r.hash:
		return nil
	}
	return replace(r.path, r.info, before, after)
}

func (c call) prepare(name, path string, how revise) (r revision, err error) {
	r.name, r.path = name, path
	c.secrets.Include(path)
	if err := r.load(); err != nil {
		return r, fileError(name, err)
	}
	r.known, _ = c.Known.of(path)
	var remark string
	if r.edits, remark, err = how(r.original); err != nil {
		return r, err
	}
	hash, size, err := r.measure(r.edits)
	if err != nil {
		return r, fileError(name, err)
	} else if size > maxFile {
		return r, fmt.Errorf("%s would be over the limit of %d MB", name, maxFile>>20)
	}
	warning, err := c.checkBlanks(r.original, r.textIfItHolds(redact.Blank, r.edits))
	if err != nil {
		return r, err
	}

	lines := compare(name, r.text, r.edits)
	seen := &effect.Seen{Path: path, Hash: hash, How: effect.Changed}
	done := "edited"
	if c.tool == toolinfo.Write {
		seen.From, seen.To = 1, linediff.Count(r.text)+lines.added-lines.removed
		done = "wrote " + plain.Count(seen.To, "line")
	} else {
		seen.Base, seen.Splices = r.hash, lines.splices
		done += places(lines.splices)
	}
	r.outcome = Outcome{Text: done + remark + warning, Effect: effect.Record{
		Summary: fmt.Sprintf("+%d -%d", lines.added, lines.removed), Diff: lines.diff, Paths: []string{path}, Seen: seen,
	}}
	return r, nil
}

// places names the lines at which changes now start, for the model to cite. Changes close together are one.
func places(splices []effect.Splice) string {
	const near = 2
	var lines []string
	for i, s := range splices {
		if i == 0 || s.At > splices[i-1].At+splices[i-1].Added+near {
			lines = append(lines, fmt.Sprint(s.At))
		}
	}
	switch len(lines) {
	case 0:
		return ""
	case 1:
		return " at line " + lines[0]
	}
	return " at lines " + strings.Join(lines, ", ")
}
