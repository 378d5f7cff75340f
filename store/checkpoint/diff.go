package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strconv"
	"strings"

	"stet/internal/text/linediff"
	"stet/internal/text/plain"
)

// maxText is the largest file whose lines are compared.
const maxText = 2 << 20

// content is a file's text, or why it has none to show.
type content struct{ text, problem string }

func (p *Pool) content(s State) content {
	if s.Hash == "" {
		return content{}
	}
	return contentOf(p.savedText(s.Hash, maxText))
}

func contentOf(text string, err error) content {
	switch {
	case errors.Is(err, errLarge):
		return content{problem: "Large"}
	case err != nil:
		return content{problem: "Unsaved"}
	case plain.Binary(text):
		return content{problem: "Binary"}
	}
	return content{text: text}
}

func countLines(old, now content) (added, removed int) {
	if old.problem != "" || now.problem != "" {
		return 0, 0
	}
	for e := range linediff.Edits(old.text, now.text) {
		added, removed = added+linediff.Count(e.New), removed+linediff.Count(old.text[e.Start:e.End])
	}
	return added, removed
}

// Diff is the net effect of changes as a unified diff, with a line each for modes, links and what is not text.
func (p *Pool) Diff(changes []Change) string {
	var out strings.Builder
	for _, c := range Files(Net(changes)) {
		name := strings.TrimPrefix(c.Path, "/")
		from, to := quoted("a/"+name), quoted("b/"+name)
		fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
		switch {
		case !c.Before.Exists():
			fmt.Fprintf(&out, "new file mode %06o\n", gitMode(c.After.Mode))
			from = os.DevNull
		case !c.After.Exists():
			fmt.Fprintf(&out, "deleted file mode %06o\n", gitMode(c.Before.Mode))
			to = os.DevNull
		case c.Before.Mode != c.After.Mode:
			fmt.Fprintf(&out, "old mode %06o\nnew mode %06o\n", gitMode(c.Before.Mode), gitMode(c.After.Mode))
		}
		if c.Before.Link != "" {
			fmt.Fprintf(&out, "old link to %s\n", quoted(c.Before.Link))
		}
		if c.After.Link != "" {
			fmt.Fprintf(&out, "new link to %s\n", quoted(c.After.Link))
		}
		if c.Before.Hash == c.After.Hash {
			continue
		}
		old, now := p.content(c.Before), p.content(c.After)
		if problem := max(old.problem, now.problem); problem != "" {
			fmt.Fprintf(&out, "%s files %s and %s differ\n", problem, from, to)
			continue
		}
		out.WriteString(linediff.Unified(from, to, old.text, linediff.Edits(old.text, now.text), math.MaxInt))
	}
	return out.String()
}

// quoted keeps an odd name on one line.
func quoted(name string) string {
	if q := strconv.Quote(name); q[1:len(q)-1] != name {
		return q
	}
	return name
}

func gitMode(mode fs.FileMode) fs.FileMode {
	switch mode.Type() {
	case fs.ModeSymlink:
		return 0o120000
	case fs.ModeDir:
		return 0o040000
	}
	return 0o100000 | mode.Perm()
}
