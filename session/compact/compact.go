// Package compact writes the message that replaces a long history, and finds again what it left out.
package compact

import (
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/history"
	"stet/session/notice"
	"stet/store"
	"stet/store/effect"
)

// Instruction is appended to the unchanged branch, so that the summary request is read from the cache.
func Instruction(focus string) *llm.Input {
	text := "Summarise this conversation so that you can carry on from the summary alone: the goal, decisions and their " +
		"reasons, files changed, what was verified, what failed, and the next steps. Keep exact names, paths and errors. " +
		"Under 1,200 words. Call no tool."
	if focus != "" {
		text += " Focus on: " + focus
	}
	return &llm.Input{Context: notice.Wrap(text)}
}

// Usable reports whether a reply is a whole summary.
func Usable(reply llm.Reply) bool {
	return reply.Stop == llm.StopDone && len(reply.Calls) == 0 && strings.TrimSpace(reply.Text) != ""
}

// Source is what a compaction is made from.
type Source struct {
	Tree    *store.Tree
	Head    store.ID
	Summary string
	Covers  store.ID // the last node that the summary has seen
	Plan    []effect.Todo
	Midturn bool
	Room    int // tokens that the message may take
}

const (
	usualTokens  = 6000 // for the recent steps
	requestBytes = 6000 // of an earlier request
	stepBytes    = 1500 // of an older step, which the summary has covered
	lastImages   = 4
)

// Expected is about how many tokens a compaction adds to its summary.
func Expected(room int) int { return min(room/2, 3*usualTokens/2) }

// Compose writes the compaction's text and picks the images to carry over.
func Compose(src Source) (*llm.Input, error) {
	room := src.Room * history.BytesPerToken * 9 / 10 // headings and wide characters take the rest
	usual := min(usualTokens*history.BytesPerToken, room/5)
	var out strings.Builder
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&out, "\n\n# %s\n%s", title, text)
		}
	}
	section("Summary", notice.Defuse(clip(strings.TrimSpace(src.Summary), room/3, 0)))
	requests, err := requestsOf(src, room/4)
	if err != nil {
		return nil, err
	}
	section("The person's requests, oldest first", requests)
	var plan []string
	for _, item := range src.Plan {
		plan = append(plan, fmt.Sprintf("- [%s] %s", item.Status, item.Text))
	}
	section("Plan", notice.Defuse(clip(strings.Join(plan, "\n"), usual, 0)))
	steps, images, err := recent(src, room-out.Len(), usual)
	section("The last steps", steps)
	opening := "What follows replaces the earlier conversation. The recall tool finds anything left out, by words or by " +
		"#number. Read a file again before you edit it."
	if src.Midturn {
		opening += " Carry on with the last request."
	}
	return &llm.Input{Context: notice.Wrap(opening) + out.String(), Images: images}, err
}

// requestsOf lists the person's words, the newest first in line for the room.
func requestsOf(src Source, room int) (string, error) {
	prompts := slices.DeleteFunc(src.Tree.Lineage(src.Head), func(n *store.Node) bool { return n.Kind != store.KindPrompt })
	if run := src.Tree.Above(src.Head, func(n *store.Node) bool { return n.Kind == store.KindRun })[0]; run.InRun {
		prompts = []*store.Node{run} // a sub-agent answers to its task alone
	}
	var texts []entry
	err := src.Tree.Bodies(prompts, func(n *store.Node, body *store.Body) {
		text := clip(body.Text(), min(room/4, requestBytes), n.ID)
		if n == prompts[len(prompts)-1] { // it may be unfinished, so its skill and attachments still matter
			text = clip(strings.TrimSpace(notice.Strip(body.Input.Context)+"\n"+body.Input.Text), room*3/4, n.ID)
		}
		texts = append(texts, entry{n.ID, text})
	})
	return newest(texts, room), err
}

// recent writes out the steps that the model has not acted on or the summary has not seen, as whole as the room
// allows, after a few earlier ones in brief.
func recent(src Source, room, usual int) (string, []llm.Image, error) {
	path := src.Tree.Context(src.Head)
	from := len(path) - 1
	for from > 0 && (path[from-1].ID > src.Covers || path[from].Kind != store.KindReply) {
		from--
	}
	var older, fresh []entry
	var images []llm.Image
	err := src.Tree.Bodies(path[max(from-40, 0):], func(n *store.Node, body *store.Body) {
		switch text := Transcribe(body); {
		case text == "":
		case n.ID >= path[from].ID:
			fresh = append(fresh, entry{n.ID, text})
			if body.Input != nil {
				images = append(images, body.Input.Images...)
			} else if body.Result != nil {
				images = append(images, body.Result.Images...)
			}
		case !n.Base:
			older = append(older, entry{n.ID, clip(text, stepBytes, n.ID)})
		}
	})
	images = images[max(len(images)-min(lastImages, src.Room/8000), 0):]
	room -= len(images) * 1600 * history.BytesPerToken
	share(fresh, room)
	last := newest(fresh, room)
	return strings.TrimSpace(newest(older, min(usual, room-len(last))) + "\n\n" + last), images, err
}

type entry struct {
	id   store.ID
	text string
}

// share clips the longest entries until all fit, leaving short ones whole.
func share(entries []entry, room int) {
	sizes := make([]int, len(entries))
	for i, e := range entries {
		sizes[i] = len(e.text)
	}
	slices.Sort(sizes)
	room -= 2 * len(entries)
	for i, size := range sizes {
		if each := room / (len(sizes) - i); size > each {
			for j, e := range entries {
				entries[j].text = clip(e.text, max(each, 300), e.id)
			}
			return
		}
		room -= size
	}
}

// newest joins as many of the last entries as fit.
func newest(entries []entry, room int) string {
	var kept []string
	for i, e := range slices.Backward(entries) {
		room -= len(e.text) + 2
		if room < 0 {
			if len(kept) > 0 {
				kept = append(kept, fmt.Sprintf("[earlier ones, up to #%d, are left out]", entries[i].id))
			}
			break
		}
		kept = append(kept, e.text)
	}
	slices.Reverse(kept)
	return strings.Join(kept, "\n\n")
}

// clip keeps the head and the tail of a long text within limit bytes, and says where the rest is.
func clip(text string, limit int, id store.ID) string {
	if len(text) <= limit {
		return text
	}
	gap := "\n[…]\n"
	if id != 0 {
		gap = fmt.Sprintf("\n[… recall #%d has the rest]\n", id)
	}
	half := max(limit-len(gap)-8, 0) / 2
	return plain.Valid(text[:half] + gap + text[len(text)-half:])
}

// Transcribe gives a node's message as plain text, without thinking.
func Transcribe(body *store.Body) string {
	switch {
	case body.Input != nil && body.Input.Text != "":
		return strings.TrimSpace(notice.Strip(body.Input.Context) + "\nPerson: " + body.Input.Text)
	case body.Input != nil:
		return notice.Strip(body.Input.Context)
	case body.Result != nil:
		return "Result of " + body.Result.Tool + ": " + body.Result.Text
	case body.Reply != nil:
		var lines []string
		if body.Reply.Text != "" {
			lines = append(lines, "You: "+body.Reply.Text)
		}
		for _, call := range body.Reply.Calls {
			lines = append(lines, "You called "+call.Tool+" "+call.Args)
		}
		return notice.Defuse(strings.Join(lines, "\n"))
	}
	return ""
}
