package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"stet/internal/llm"
	"stet/internal/llm/picture"
	"stet/internal/text/plain"
	"stet/session/history"
	"stet/session/notice"
	"stet/store"
)

// Prompt is what the person sends.
type Prompt struct {
	Text  string // may start with /skill and name @files
	Piped string // data from standard input, in which nothing is expanded
}

// MaxPrompt is the most bytes that a prompt may have, attachments included.
const MaxPrompt = 8 << 20

// prompt stores the person's words behind their attachments and the notices that are due.
func (r *runner) prompt(ctx context.Context, p Prompt, midturn bool) error {
	if err := r.settle(); err != nil {
		return err
	}
	body, err := r.compose(ctx, p)
	if err != nil {
		return err
	}
	if !midturn {
		r.warnIfCramped()
		before := r.head()
		if err := r.compactIfDue(ctx, history.Size(body), false); err != nil {
			return err
		}
		if r.head() != before { // an attachment may have pointed to a copy that is now gone
			if body, err = r.compose(ctx, p); err != nil {
				return err
			}
		}
	}
	notices, told := notice.News(r.branch.Told, r.news(p.Text))
	body.Input.Context, body.State.Told = strings.TrimSpace(notices+"\n"+body.Input.Context), told
	if level := r.effort(); level != r.branch.Effort {
		body.Effort = &llm.Effort{Level: level}
	}
	n := &store.Node{Kind: store.KindPrompt}
	r.asked, r.steered = p, midturn
	if err := r.append(n, body, nil); err != nil || midturn {
		return err
	}
	r.s.count(func(t *tally) { t.turnID = n.ID })
	return nil
}

// compose expands a prompt's skill and attachments.
func (r *runner) compose(ctx context.Context, p Prompt) (*store.Body, error) {
	text := p.Text
	if strings.TrimSpace(p.Piped) != "" {
		text = strings.TrimLeft(text+"\n\n", "\n") + notice.Defuse(p.Piped)
	}
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the prompt is empty")
	}
	body := &store.Body{Input: &llm.Input{Text: r.s.Tools.Redact(plain.Valid(text))}}
	var parts []string
	if name, args := SplitCommand(p.Text); name != "" {
		if skill, ok := r.s.Skills().Get(name); ok {
			parts = append(parts, notice.Defuse("Follow the skill "+skill.Name+":\n"+r.s.Tools.Redact(skill.Prompt(args))))
		}
	}
	size := len(text)
	for _, m := range r.s.mentions(p.Text) {
		out := r.s.Tools.Attach(ctx, r.caller(""), m.path, m.from, m.to)
		if out.Failed && m.bare {
			continue // the person may only be speaking of a broken image
		} else if out.Failed {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot attach %s: %s", m.name, out.Text))
		}
		parts = append(parts, notice.Defuse("Attached: "+m.name+"\n"+out.Text))
		body.Input.Images = append(body.Input.Images, out.Images...)
		if size += len(out.Text); out.Effect.Seen != nil {
			body.State.Seen = append(body.State.Seen, *out.Effect.Seen)
		}
	}
	if size > MaxPrompt || len(body.Input.Images) > maxImages/2 {
		return nil, fmt.Errorf("a prompt may have %d MB and %d images; save the text in a file and name that", MaxPrompt>>20, maxImages/2)
	}
	body.Input.Context = plain.Valid(strings.Join(parts, "\n\n"))
	return body, nil
}

// SplitCommand parts "/name arguments". The name is empty for other text, such as a path.
func SplitCommand(text string) (name, args string) {
	rest, ok := strings.CutPrefix(text, "/")
	if end := strings.IndexAny(rest, " \t\n"); end >= 0 {
		rest, args = rest[:end], strings.TrimSpace(rest[end:])
	}
	if !ok || strings.ContainsAny(rest, "/.") {
		return "", ""
	}
	return rest, args
}

type mention struct {
	name, path string
	from, to   int
	bare       bool // without an @
}

var mentionPattern = sync.OnceValue(func() *regexp.Regexp {
	// A word, perhaps quoted or with escaped spaces, as terminals paste a dropped file.
	return regexp.MustCompile(`(?:^|[\s(])(@?)(?:"([^"\n]+)"|'([^'\n]+)'|((?:\\ |\S)+))(?::(\d+)(?:-(\d+))?)?`)
})

var rangePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?)(?::(\d+)(?:-(\d+))?)?[.,;:!?)]*$`) })

// mentions finds the files that a text names with @, and the images that it names by a path.
func (s *Session) mentions(text string) (found []mention) {
	seen := map[mention]bool{}
	for line := range strings.Lines(text) {
		if !strings.ContainsAny(line, "@/") {
			continue
		}
		for _, m := range mentionPattern().FindAllStringSubmatch(line, -1) {
			name, from, to := m[2]+m[3], m[5], m[6]
			if m[4] != "" {
				word := rangePattern().FindStringSubmatch(m[4])
				name, from, to = strings.ReplaceAll(word[1], `\ `, " "), word[2], word[3]
			}
			if m[1] == "" && (!strings.Contains(name, "/") || !picture.IsImage(name)) {
				continue
			}
			file := mention{name: name, path: s.Path(name), bare: m[1] == ""}
			file.from, _ = strconv.Atoi(from)
			if file.to, _ = strconv.Atoi(cmp.Or(to, from)); seen[file] {
				continue
			}
			if info, err := os.Stat(file.path); err == nil && info.Mode().IsRegular() {
				seen[file], found = true, append(found, file)
			}
		}
	}
	return found
}
