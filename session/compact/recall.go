package compact

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"stet/internal/text/plain"
	"stet/store"
)

const (
	recallHits  = 12
	recallLines = 3 // on each side of a hit
	lineBytes   = 300
	pageBytes   = 40_000
)

// elsewhere marks a finding that the model would otherwise take for its own past, and for the state of the files.
const elsewhere = " (from another branch, whose changes are not in the files)"

// Recall searches what the branch at head does not show: the steps above its last compaction, the whole text of
// shortened results, and the session's other branches. "#12" gives that node whole, and "#12:40000" the rest of it from that byte.
func Recall(tree *store.Tree, head store.ID, query string) (string, error) {
	lineage := tree.Lineage(head)
	own := map[*store.Node]bool{}
	for _, n := range lineage {
		own[n] = true
	}
	var id store.ID
	var offset int
	if n, _ := fmt.Sscanf(query, "#%d:%d", &id, &offset); n > 0 {
		node := tree.Node(id)
		if node == nil || node.InRun && !own[node] {
			return fmt.Sprintf("There is no #%d in this conversation.", id), nil
		}
		text, err := page(tree, id, offset)
		if !own[node] {
			text = "#" + id.String() + elsewhere + ":\n" + text
		}
		return text, err
	}
	s := search{words: strings.Fields(strings.ToLower(query))}
	base := tree.Context(head)[0]
	// Of equal findings the later is preferred, so this branch comes last.
	others := slices.DeleteFunc(tree.Nodes(), func(n *store.Node) bool { return own[n] || n.InRun })
	hidden := slices.DeleteFunc(lineage, func(n *store.Node) bool { return n.ID >= base.ID && n.Spill == "" })
	err := tree.Bodies(append(others, hidden...), func(n *store.Node, body *store.Body) {
		where := ""
		if !own[n] {
			where = elsewhere
		}
		if file, err := os.Open(n.Spill); err == nil {
			s.scan(n.Spill+where, file)
			_ = file.Close()
		} else if n.ID < base.ID || !own[n] {
			s.scan("#"+n.ID.String()+where, strings.NewReader(Transcribe(body)))
		}
	})
	if len(s.hits) == 0 {
		return "Nothing that was left out, and no other branch, has any of those words.", err
	}
	s.rank()
	var out strings.Builder
	for _, h := range s.hits {
		fmt.Fprintf(&out, "%s, line %d:\n%s\n\n", h.source, h.line, strings.Join(h.text, "\n"))
	}
	fmt.Fprintf(&out, "[The best %d of %d matches. Recall a #number or read a path for the whole.]", len(s.hits), s.found)
	return out.String(), err
}

func page(tree *store.Tree, id store.ID, offset int) (string, error) {
	body, err := tree.Body(id)
	if err != nil {
		return "", err
	}
	text := Transcribe(body)
	offset = min(max(offset, 0), len(text))
	if end := offset + pageBytes; end < len(text) {
		return plain.Valid(text[offset:end]) + fmt.Sprintf("\n[recall #%d:%d has the rest]", id, end), nil
	}
	return plain.Valid(text[offset:]), nil
}

type hit struct {
	source             string
	line, score, order int
	text               []string
}

type search struct {
	words []string
	hits  []*hit
	found int
}

// scan scores each line by the words that it holds, longer words counting for more.
func (s *search) scan(source string, text io.Reader) {
	lines := bufio.NewReader(text)
	var before []string
	var open *hit
	for number := 1; ; number++ {
		line, err := lines.ReadString('\n')
		if line == "" && err != nil {
			return
		}
		lower, score, first := strings.ToLower(line), 0, 0
		for _, word := range s.words {
			if at := strings.Index(lower, word); at >= 0 {
				score, first = score+len(word), at
			}
		}
		from := min(max(first-lineBytes/2, 0), len(line))
		line = plain.Valid(strings.Clone(strings.TrimRight(line[from:min(from+lineBytes, len(line))], "\n")))
		near := open != nil && number <= open.line+recallLines
		if near {
			open.text, open.score = append(open.text, line), max(open.score, score)
		} else if score > 0 {
			s.found++
			open = &hit{source, number, score, s.found, append(slices.Clone(before), line)}
			if len(s.hits) > 8*recallHits {
				s.rank()
			}
			s.hits = append(s.hits, open)
		}
		before = append(before[max(len(before)-recallLines+1, 0):], line)
	}
}

// rank keeps the best hits, the later of equals first.
func (s *search) rank() {
	slices.SortFunc(s.hits, func(a, b *hit) int { return cmp.Or(b.score-a.score, b.order-a.order) })
	s.hits = s.hits[:min(len(s.hits), recallHits)]
}
