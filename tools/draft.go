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

// orInDraft lets an edit match the file's draft where it does not match the file. The whole draft then comes back,
// since a part of a formatter's work, such as half of a moved line, may be wrong. The hooks run again afterwards.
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
		var edited strings.Builder
		_ = linediff.Apply(&edited, text, inDraft) // a builder cannot fail
		if err != nil {
			return replaceAll(old.text, edited.String()), draftRemark + ". It matched the file as it was before hooks changed it", nil
		}
		// The draft keeps up only with an edit that does the same to both.
		if hash, _, err := old.measure(made); err == nil && len(slices.Collect(made)) == len(slices.Collect(inDraft)) {
			x.drafts.add(draft{old.path, edited.String(), hash})
		}
		return made, remark, nil
	}
}
