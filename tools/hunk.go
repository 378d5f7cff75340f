package tools

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/tools/lookalike"
	"stet/tools/notebook"
)

type hunk struct {
	Find       string `json:"find" also:"old_string old_str old_text old search"`
	Replace    string `json:"replace" also:"new_string new_str new_text new replacement"`
	ReplaceAll bool   `json:"replace_all,omitempty" also:"all"`
}

var errEmptyFind = errors.New("find is empty; give the text to replace, or create the file with write")

// maxHeld is the most edits that are kept in a list.
const maxHeld = 10_000

// maxInTurn is the largest file whose hunks may build on each other, which takes a copy of it for each.
const maxInTurn = 4 << 20

// placed is a hunk that has been found in a text.
type placed struct {
	edits   edits
	matches int
	remark  string
}

// matcher finds hunks in one state of a file.
type matcher struct {
	original
	view    string // text with LF
	cells   []notebook.Source
	changed bool // since the model last saw it
	redact  func(string) string
}

func newMatcher(old original, redact func(string) string) matcher {
	m := matcher{original: old, view: withLF(old.text), changed: old.known.hash != "" && old.known.hash != old.hash, redact: redact}
	if notebook.Is(old.path) {
		m.cells = notebook.Sources(old.text)
	}
	return m
}

// all places hunks side by side in the file as the model saw it. Failing that, it takes them one after another, as
// some agents' tools do, so that one may build on the last. If that fails too, it names each hunk that is at fault.
func (m matcher) all(hunks []hunk) (placed, error) {
	together, faults := m.together(hunks)
	if errors.Join(faults...) == nil {
		return together, nil
	} else if len(hunks) == 1 {
		return placed{}, faults[0]
	}
	inTurn, failed := m.inTurn(hunks)
	if !slices.Contains(failed, true) {
		return inTurn, nil
	}
	var inBoth, inFirst []error
	for i, fault := range faults {
		if fault != nil {
			inFirst = append(inFirst, fmt.Errorf("hunk %d: %w", i+1, fault))
		}
		if fault != nil && failed[i] {
			inBoth = append(inBoth, inFirst[len(inFirst)-1])
		}
	}
	if inBoth == nil {
		inBoth = inFirst
	}
	return placed{}, errors.Join(append(inBoth[:min(len(inBoth), listed)], errors.New("no hunk was applied"))...)
}

func (m matcher) together(hunks []hunk) (all placed, faults []error) {
	faults = make([]error, len(hunks))
	all.edits = unchanged
	for i, h := range hunks {
		p, err := m.place(h)
		if err == nil && i > 0 {
			p.edits = merged(all.edits, p.edits)
			if all.matches+p.matches <= maxHeld { // or each hunk would search the file again for all before it
				p.edits = slices.Values(slices.Collect(p.edits))
			}
			err = overlap(p.edits)
		}
		faults[i] = err
		if err == nil {
			all = placed{p.edits, all.matches + p.matches, cmp.Or(all.remark, p.remark)}
		}
	}
	return all, faults
}

func (m matcher) inTurn(hunks []hunk) (all placed, failed []bool) {
	before := m.text
	if len(before) > maxInTurn {
		return all, slices.Repeat([]bool{true}, len(hunks))
	}
	for _, h := range hunks {
		p, err := m.place(h)
		failed = append(failed, err != nil)
		if err != nil {
			continue
		}
		var text strings.Builder
		text.Grow(len(m.text) + p.matches*len(h.Replace))
		_ = linediff.Apply(&text, m.text, p.edits) // a builder cannot fail
		m.text = text.String()
		m = newMatcher(m.original, m.redact)
		all.matches, all.remark = all.matches+p.matches, cmp.Or(all.remark, p.remark)
	}
	all.edits = slices.Values(slices.Collect(linediff.Edits(before, m.text)))
	return all, failed
}

// merged gives the edits of a and b in order, holding neither, since a hunk may match a million times.
func merged(a, b edits) edits {
	return func(yield func(linediff.Edit) bool) {
		next, stop := iter.Pull(b)
		defer stop()
		waiting, more := next()
		for edit := range a {
			for ; more && waiting.Start < edit.Start; waiting, more = next() {
				if !yield(waiting) {
					return
				}
			}
			if !yield(edit) {
				return
			}
		}
		for more && yield(waiting) {
			waiting, more = next()
		}
	}
}

func overlap(made edits) error {
	last := linediff.Edit{Start: -1}
	for edit := range made {
		if edit.Start < last.End || edit.Start == last.Start {
			return errors.New("it changes text that an earlier hunk changes; make the two one")
		}
		last = edit
	}
	return nil
}

func (m matcher) place(h hunk) (p placed, err error) {
	if h.Find == "" {
		return p, errEmptyFind
	}
	if h.Find == h.Replace {
		return placed{edits: unchanged}, nil
	}
	if p, err = m.placeInCells(h); p.matches > 0 || err != nil {
		return p, err
	}
	h, p.remark = h.asIn(m.view)
	p.matches = strings.Count(m.view, h.Find)
	var since string
	if m.changed {
		since = changedRemark
	}
	switch lines := ambiguity(m.view, h.Find); {
	case p.matches == 0:
		return p, fmt.Errorf("find is not in %s%s. %s", m.name, since, mismatch(m.redact(m.view), h.Find))
	case lines != "" && !h.ReplaceAll:
		return p, fmt.Errorf("find matches lines %s of %s%s. Include a neighbouring line to choose one, or set replace_all", lines, m.name, since)
	case p.matches > 1 && m.changed:
		return p, fmt.Errorf("%s has changed since you last saw it; read it again before replacing %d places", m.name, p.matches)
	case len(m.view)+p.matches*(len(h.Replace)-len(h.Find)) > maxFile:
		return p, fmt.Errorf("%s would be over the limit of %d MB", m.name, maxFile>>20)
	}
	p.edits = substitute(m.text, occurrences(m.view, h.Find, false), h.Find, h.Replace)
	return p, nil
}

// asIn spells a hunk as text does, if it is there only with look-alike characters or without read's line numbers.
func (h hunk) asIn(text string) (_ hunk, remark string) {
	if strings.Contains(text, h.Find) {
		return h, ""
	}
	if bare := withoutLineNumbers(h.Find); bare != h.Find && bare != "" {
		return hunk{bare, withoutLineNumbers(h.Replace), h.ReplaceAll}.asIn(text)
	}
	spelling := lookalike.Find(text, h.Find)
	if spelling == "" {
		return h, ""
	}
	remark = ". The file has " + lookalike.Difference(spelling, h.Find)
	replacement := lookalike.Respell(spelling, h.Find, h.Replace)
	return hunk{spelling, replacement, h.ReplaceAll}, remark
}

// placeInCells looks for a hunk in a notebook's cells as read shows them, so that the file stays valid JSON.
func (m matcher) placeInCells(h hunk) (p placed, err error) {
	var made []linediff.Edit
	var cells []string
	exact := slices.ContainsFunc(m.cells, func(cell notebook.Source) bool { return strings.Contains(withLF(cell.Text), h.Find) })
	for _, cell := range m.cells {
		view, h := withLF(cell.Text), h
		// read ends every cell with a line break.
		if strings.HasSuffix(h.Find, "\n") && !strings.Contains(view, h.Find) && strings.HasSuffix(view+"\n", h.Find) {
			h.Find, h.Replace = strings.TrimSuffix(h.Find, "\n"), strings.TrimSuffix(h.Replace, "\n")
		} else if !exact {
			h, _ = h.asIn(view)
		}
		if n := strings.Count(view, h.Find); n > 0 && h.Find != "" {
			p.matches, cells = p.matches+n, append(cells, fmt.Sprint(cell.Cell))
			made = append(made, linediff.Edit{Start: cell.Start, End: cell.End, New: cell.Store(strings.ReplaceAll(view, h.Find, h.Replace))})
		}
	}
	if p.matches > 1 && !h.ReplaceAll {
		return p, fmt.Errorf("find matches %s, in cell %s. Include a neighbouring line to choose one, or set replace_all",
			plain.Count(p.matches, "time"), strings.Join(cells, ", "))
	}
	p.edits = slices.Values(made)
	return p, nil
}
