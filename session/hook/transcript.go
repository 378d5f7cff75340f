package hook

import (
	"errors"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/claude"
	"stet/store"
	"stet/tools"
)

type transcriptLine struct {
	Type    string    `json:"type"`
	ID      string    `json:"uuid"`
	Parent  string    `json:"parentUuid"`
	Session string    `json:"sessionId"`
	Folder  string    `json:"cwd"`
	Time    time.Time `json:"timestamp"`
	Meta    bool      `json:"isMeta,omitzero"` // not the person's words
	Message struct {
		Role    string         `json:"role"`
		Content jsontext.Value `json:"content"`
	} `json:"message"`
}

// Transcript writes a branch, back to its last compaction, as the JSON lines that hooks expect at transcript_path. It
// adds only what is new since the last time.
func (r *Runner) Transcript(tree *store.Tree, run, head store.ID) (path string, err error) {
	if path, err = r.file(tree.ID + "-" + run.String() + ".jsonl"); err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	end := r.written[path]
	nodes := tree.Above(head, func(n *store.Node) bool { return n.ID == end || n.ID == run || n.Base })
	flag := os.O_TRUNC
	if len(nodes) > 0 && nodes[0].ID == end {
		nodes, flag = nodes[1:], os.O_APPEND
	}
	var lines []byte
	if len(nodes) > 0 {
		err = tree.Bodies(nodes, func(n *store.Node, body *store.Body) { lines = r.appendLine(lines, tree, n, body) })
	}
	if err != nil {
		return path, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		return path, err
	}
	_, err = file.Write(lines)
	r.written[path] = head
	return path, errors.Join(err, file.Close())
}

func (r *Runner) appendLine(lines []byte, tree *store.Tree, n *store.Node, body *store.Body) []byte {
	line := transcriptLine{Type: "user", ID: n.ID.String(), Parent: n.Parent.String(), Session: tree.ID, Folder: r.opts.Root, Time: n.Time}
	switch {
	case body.Reply != nil:
		blocks := []claude.Object{}
		if body.Reply.Text != "" {
			blocks = append(blocks, claude.Object{"type": encode("text"), "text": encode(body.Reply.Text)})
		}
		for _, call := range body.Reply.Calls {
			if c := CallOf(tools.Standard(call), r.opts.Root); c != nil {
				blocks = append(blocks, claude.Object{"type": encode("tool_use"), "id": encode(call.ID), "name": encode(c.Name), "input": encode(c.joined())})
			}
		}
		line.Type, line.Message.Content = "assistant", encode(blocks)
	case body.Result != nil:
		result := body.Result
		line.Message.Content = encode([]claude.Object{{
			"type": encode("tool_result"), "tool_use_id": encode(result.CallID), "content": encode(result.Text), "is_error": encode(result.Failed),
		}})
	case body.Input == nil:
		return lines
	case body.Input.Text == "":
		line.Meta, line.Message.Content = true, encode(body.Input.Context)
	default:
		line.Message.Content = encode(body.Input.Text)
	}
	line.Message.Role = line.Type
	return append(append(lines, encode(line)...), '\n')
}
