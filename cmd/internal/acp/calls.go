package acp

import (
	"cmp"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/cmd/internal/acp/protocol"
	"stet/internal/files/home"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tools"
	"stet/tools/toolinfo"
)

// maxLocations keeps a command that writes a whole tree from flooding the editor.
const maxLocations = 50

// callKey finds a call that is open. Two runs may use the same id.
type callKey struct {
	run store.ID
	id  string
}

// call gives an open call as it was announced.
func (f *feed) call(key callKey) (call protocol.CallUpdate, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	call, ok = f.calls[key]
	return call, ok
}

// announce shows something of stet's own in the form of a call.
func (f *feed) announce(call protocol.Call) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spoke = false
	send(f, call)
}

// announceCall needs f.mu, as do the methods below.
func (f *feed) announceCall(run, reply store.ID, c llm.Call) {
	c = tools.Standard(c)
	// Some servers number the calls of each reply afresh, and the protocol wants ids that are unique in a session.
	call := protocol.CallUpdate{ID: reply.String() + "-" + c.ID, Title: titleOf(c), Name: c.Tool, Kind: kindOf(c.Tool), Status: protocol.Pending}
	if run != 0 {
		call.Title = "↳ " + call.Title
	}
	if isEmbeddable(c.Args) {
		call.Input = jsontext.Value(c.Args)
	}
	var about struct {
		File   string `json:"file"`
		Path   string `json:"path"`
		Offset int    `json:"offset"`
	}
	if json.Unmarshal(call.Input, &about) == nil && about.File+about.Path != "" {
		call.Locations = []protocol.Location{{Path: f.path(cmp.Or(about.File, about.Path)), Line: max(about.Offset, 0)}}
	}
	f.calls[callKey{run, c.ID}], f.spoke = call, false
	send(f, protocol.Call(call))
}

// isEmbeddable reports whether arguments are JSON, also at the depth at which a message holds them.
func isEmbeddable(args string) bool {
	return jsontext.Value(args).IsValid() && jsontext.Value("[[[["+args+"]]]]").IsValid()
}

// titleOf gives a command by itself, since editors draw that title as one.
func titleOf(c llm.Call) string {
	subject := tools.Describe(c)
	if c.Tool == toolinfo.Bash && subject != "" {
		return subject
	}
	return plain.Line(c.Tool+" "+subject, 400)
}

func kindOf(tool string) string {
	switch tool {
	case toolinfo.Read:
		return "read"
	case toolinfo.Edit, toolinfo.Write:
		return "edit"
	case toolinfo.Glob, toolinfo.Grep, toolinfo.Recall:
		return "search"
	case toolinfo.Bash, toolinfo.Job:
		return "execute"
	case toolinfo.Fetch:
		return "fetch"
	case toolinfo.Todo, toolinfo.InvokeSkill:
		return "think"
	}
	return "other"
}

func (f *feed) updateCall(key callKey, update protocol.CallUpdate) {
	if call, ok := f.calls[key]; ok {
		update.ID = call.ID
		send(f, update)
	}
}

func (f *feed) finishCall(key callKey, n *store.Node, body *store.Body) {
	result := body.Result
	update := protocol.CallUpdate{Status: protocol.Completed}
	if result.Failed {
		update.Status = protocol.Failed
	}
	if body.Effect.Diff != "" && !result.Failed {
		update.Content, update.Locations = f.madeChange(body.Effect.Diff, n.Changes)
	} else {
		update.Content, update.Locations = markdownContent(fenced("", result.Text)), f.changed(n.Changes)
	}
	for _, image := range result.Images {
		update.Content = append(update.Content, protocol.CallContent{Type: "content", Content: imageBlock(image)})
	}
	f.updateCall(key, update)
	delete(f.calls, key)
}

// changed gives the files that a command has written and left.
func (f *feed) changed(changes []checkpoint.Change) (files []protocol.Location) {
	for _, change := range checkpoint.Files(changes) {
		if change.After.Exists() && !change.Ignored && len(files) < maxLocations {
			files = append(files, protocol.Location{Path: f.path(change.Path)})
		}
	}
	return files
}

func (f *feed) path(name string) string { return filepath.Clean(home.Resolve(f.project.Root(), name)) }

// markdownContent is never nil, so that it replaces what a call showed before even if it is empty.
func markdownContent(markdown string) []protocol.CallContent {
	if markdown == "" {
		return []protocol.CallContent{}
	}
	return []protocol.CallContent{{Type: "content", Content: protocol.Text(markdown)}}
}
