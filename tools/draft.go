package tools

import (
	"slices"
	"strings"
	"sync"

	"stet/internal/text/linediff"
)

// A draft is a file as the model would have it if no hook had changed it. An edit that was written before a formatter
// ran, as the later ones of a reply were, quotes that text.
type draft struct {
	path, text string
	hash       string // of the file on disk, which differs from text only by what hooks did
}

// drafts holds the latest few. It is safe for concurrent use.
type drafts struct {
	mu   sync.Mutex
	list []draft
}

func (d *drafts) find(path, hash string) (text string, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	i := slices.IndexFunc(d.list, func(e draft) bool { return e.path == path && e.hash == hash })
	if i < 0 {
		return "", false
	}
	return d.list[i].text, true
}

func (d *drafts) add(e draft) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = slices.DeleteFunc(d.list, func(old draft) bool { return old.path == e.path && old.hash == e.hash })
	if len(e.text) <= maxDraft {
		d.list = append(d.list[max(len(d.list)+1-maxDrafts, 0):], e)
	}
}

// follow notes that hooks have turned a file into the one with a hash.
func (d *drafts) follow(path string, before original, hash string) {
	text, ok := d.find(path, before.hash)
	if !ok {
		text = before.text
	}
	d.add(draft{path, text, hash})
}

// orInDraft lets an edit match the file's draft where it does not match the file. The hooks' changes to other lines
// stay, and the hooks run again afterwards.
func (x *Executor) orInDraft(how revise) revise {
	return func(old original) (made edits, remark string, err error) {
		made, remark, err = how(old)
		text, ok := x.drafts.find(old.path, old.hash)
		if !ok {
			return made, remark, err
		}
		unhooked := old
		unhooked.text, unhooked.known.hash = text, old.hash
		inDraft, draftRemark, draftErr := how(unhooked)
		if draftErr != nil {
			return made, remark, err
		}
		own := slices.Collect(linediff.Refine(text, inDraft))
		if err != nil {
			made, remark = replaceAll(old.text, applied(text, withOthers(own, linediff.Edits(text, old.text)))), draftRemark
		}
		if hash, _, err := old.measure(made); err == nil {
			x.drafts.add(draft{old.path, applied(text, own), hash})
		}
		return made, remark, nil
	}
}

// withOthers adds to edits of whole lines those others that touch none of them.
func withOthers(own []linediff.Edit, others edits) []linediff.Edit {
	all := slices.Clone(own)
	for other := range others {
		touches := func(e linediff.Edit) bool {
			return other.Start < e.End && e.Start < other.End || other.Start == e.Start
		}
		if !slices.ContainsFunc(own, touches) {
			all = append(all, other)
		}
	}
	slices.SortStableFunc(all, func(a, b linediff.Edit) int { return a.Start - b.Start })
	return all
}

func applied(text string, made []linediff.Edit) string {
	var out strings.Builder
	_ = linediff.Apply(&out, text, slices.Values(made)) // a builder cannot fail
	return out.String()
}
