package session

import (
	"errors"
	"io/fs"
	"strings"
	"unicode/utf8"

	"stet/internal/files/home"
	"stet/internal/text/linediff"
	"stet/internal/text/plain"
	"stet/internal/text/redact"
	"stet/store/checkpoint"
)

// maxRewrite is the most bytes of a file that is shown whole.
const maxRewrite = 256 << 10

// Rewrite is the whole text of a file before and after a change, decoded as by plain.Decode. There is none where
// that would not be exact: for a large file, or one with a secret or with bytes that are no text.
type Rewrite struct {
	Before, After string
	Creates       bool
}

// RewriteMade gives what recorded changes did to a file, or nil.
func (p Project) RewriteMade(path string, changes []checkpoint.Change) *Rewrite {
	for _, c := range checkpoint.Net(changes) {
		if home.Resolve(p.Root(), c.Path) != path || !c.After.Exists() {
			continue
		}
		saved := p.s.workspace.Copy.Checkpoints
		before, beforeErr := saved.Text(c.Before, maxRewrite)
		after, afterErr := saved.Text(c.After, maxRewrite)
		if beforeErr == nil && afterErr == nil {
			return p.ifExact(Rewrite{Before: before, After: after, Creates: !c.Before.Exists()})
		}
	}
	return nil
}

// RewriteProposed gives what a patch would do to a file as it is now, or nil.
func (p Project) RewriteProposed(path string, patch linediff.Patch) *Rewrite {
	before, err := plain.ReadFile(path, maxRewrite)
	creates := errors.Is(err, fs.ErrNotExist)
	after, fits := patch.Apply(before)
	if err != nil && !creates || !fits || strings.Count(after, redact.Blank) > strings.Count(before, redact.Blank) {
		return nil
	}
	return p.ifExact(Rewrite{Before: before, After: after, Creates: creates})
}

func (p Project) ifExact(r Rewrite) *Rewrite {
	for _, text := range []string{r.Before, r.After} {
		if plain.Binary(text) || strings.ContainsRune(text, utf8.RuneError) || p.Redact(text) != text {
			return nil
		}
	}
	return &r
}
