package chat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
	"stet/internal/llm/provider/wire"
)

// fragment is a piece of a call. By the documents its index says which, and only the first has an id and a name. Servers
// repeat all three, leave them out, change them between fragments, and give every call the same.
type fragment struct {
	Index    int            `json:"index"`
	ID       string         `json:"id"`
	Function functionPiece  `json:"function"`
	Extra    jsontext.Value `json:"extra_content"`
}

type functionPiece struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"` // a text, or from some servers an object
}

type call struct {
	id, tool string
	index    int
	args     wire.Arguments
	extra    jsontext.Value
}

// callList puts fragments together.
type callList struct {
	tools []llm.Tool
	list  []*call
}

func (l *callList) add(f fragment) *call {
	name, args := f.Function.Name, wire.Text(f.Function.Arguments)
	c := l.likeliest(f)
	if c == nil || l.beginsAnother(c, f, args) {
		c = &call{}
		l.list = append(l.list, c)
	}
	c.id, c.index = cmp.Or(c.id, f.ID), f.Index
	if strings.HasPrefix(name, c.tool) {
		c.tool = name
	} else if c.args.Len() == 0 {
		c.tool += name
	}
	if wire.Filled(f.Extra) {
		c.extra = f.Extra
	}
	c.args.Add(args)
	return c
}

// likeliest is the call that a fragment continues, if it continues any. An id counts for more than an index.
func (l *callList) likeliest(f fragment) (best *call) {
	most := 0
	for _, c := range l.list {
		score := 0
		if f.ID != "" && f.ID == c.id {
			score += 2
		}
		if f.Index == c.index {
			score++
		}
		if score >= most {
			best, most = c, score
		}
	}
	// A finished call takes no more, so an index that has moved to one means the newest.
	if most == 1 && f.Function.Name == "" {
		newest := l.list[len(l.list)-1]
		if best != newest && best.args.Len() > 0 && !best.args.Unclosed() && newest.args.Unclosed() {
			return newest
		}
	}
	return best
}

// beginsAnother says whether a fragment cannot belong to c. A call that is then opened twice is dropped at the end.
func (l *callList) beginsAnother(c *call, f fragment, args string) bool {
	name := f.Function.Name
	otherID, otherIndex := f.ID != "" && c.id != "" && f.ID != c.id, f.Index != c.index
	opens := wire.Blank(args) || strings.HasPrefix(strings.TrimSpace(args), "{")
	switch {
	case name != "" && c.tool != "" && name != c.tool:
		isPiece := c.args.Len() == 0 && !otherID && !otherIndex && !slices.ContainsFunc(l.tools, func(t llm.Tool) bool { return t.Name == c.tool })
		return !isPiece
	case !otherID && !otherIndex, !opens:
		return false
	case c.args.Unclosed():
		// Either parallel calls that interleave, or an inner object of this one.
		return name != "" && (args == "" || otherIndex && otherID)
	case name == "":
		return otherID && otherIndex && (args == "" || !c.args.Empty()) // its name may follow
	}
	return otherIndex || args == "" || !c.args.Empty()
}

// finish gives the calls that the model meant, and the extra content of each.
func (l *callList) finish() (calls []llm.Call, extras []jsontext.Value) {
	for _, c := range l.list {
		for i, args := range c.args.Objects() {
			calls, extras = append(calls, llm.Call{ID: c.id, Tool: c.tool, Args: args}), append(extras, nil)
			if i == 0 {
				extras[len(extras)-1] = c.extra
			}
		}
	}
	for i, repeats := range slices.Backward(wire.Repeats(calls)) {
		if repeats {
			calls, extras = slices.Delete(calls, i, i+1), slices.Delete(extras, i, i+1)
		}
	}
	return calls, extras
}
