package main

import (
	"github.com/go-json-experiment/json"

	"stet/cmd/bench/script"
	"stet/internal/llm/sim"
)

// arguments are those of the tools that the work uses, in both agents.
type arguments struct {
	Command string        `json:"command,omitzero"`
	File    string        `json:"file,omitzero"`
	Path    string        `json:"path,omitzero"`
	Hunks   []hunk        `json:"hunks,omitzero"`
	Edits   []replacement `json:"edits,omitzero"`
	Text    string        `json:"text,omitzero"`
	Content string        `json:"content,omitzero"`
	Offset  int           `json:"offset,omitzero"`
	Limit   int           `json:"limit,omitzero"`
}

type hunk struct {
	Find    string `json:"find"`
	Replace string `json:"replace"`
}

type replacement struct {
	Old string `json:"oldText"`
	New string `json:"newText"`
}

func (a arguments) to(tool string) sim.Call {
	data, _ := json.Marshal(a) // the work is ASCII
	return sim.Call{Tool: tool, Args: string(data)}
}

func stetTools(action script.Action) sim.Call {
	switch a := action.(type) {
	case script.Read:
		return arguments{File: a.File, Offset: a.Offset, Limit: a.Limit}.to("read")
	case script.Edit:
		return arguments{File: a.File, Hunks: []hunk{{a.Find, a.Replace}}}.to("edit")
	case script.Write:
		return arguments{File: a.File, Text: a.Text}.to("write")
	}
	return arguments{Command: action.(script.Command).Line}.to("bash")
}

func piTools(action script.Action) sim.Call {
	switch a := action.(type) {
	case script.Read:
		return arguments{Path: a.File, Offset: a.Offset, Limit: a.Limit}.to("read")
	case script.Edit:
		return arguments{Path: a.File, Edits: []replacement{{a.Find, a.Replace}}}.to("edit")
	case script.Write:
		return arguments{Path: a.File, Content: a.Text}.to("write")
	}
	return stetTools(action)
}
