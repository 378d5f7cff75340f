package wire

import (
	"bytes"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
)

// Arguments gathers the pieces of a call's arguments.
type Arguments struct {
	joined strings.Builder
	last   string
}

// Add appends a piece.
func (a *Arguments) Add(piece string) {
	a.joined.WriteString(piece)
	if !Blank(piece) {
		a.last = piece
	}
}

// Len is the number of bytes so far.
func (a *Arguments) Len() int { return a.joined.Len() }

// Empty says whether nothing but an empty object has come so far.
func (a *Arguments) Empty() bool { return noArguments(a.joined.String()) }

// Unclosed says whether an object has begun and not ended.
func (a *Arguments) Unclosed() bool {
	text := strings.TrimSpace(a.joined.String())
	if !strings.HasSuffix(text, "}") {
		return text != ""
	}
	_, closed := values([]byte(text))
	return !closed && !resendsAll(text, a.last)
}

// Objects gives the arguments of each call that the pieces hold, which is nearly always one. Servers open with an empty
// object, send the whole again at the end, send all so far in each piece, and run parallel calls together.
// What fits none of these is given as it came, for the tool to refuse.
func (a *Arguments) Objects() []string {
	text := a.joined.String()
	if isObject(text) {
		return []string{text}
	}
	list, whole := values([]byte(text))
	var objects []string
	for _, value := range list {
		object := Text(value) // some servers encode the object twice
		whole = whole && (object == "" || isObject(object))
		if !noArguments(object) && !slices.ContainsFunc(objects, func(o string) bool { return sameJSON(o, object) }) {
			objects = append(objects, object)
		}
	}
	switch {
	case whole && len(objects) > 0:
		return objects
	case whole && len(list) > 0:
		return []string{"{}"}
	case resendsAll(text, a.last):
		return []string{a.last}
	}
	return []string{text}
}

// resendsAll tells a last piece that holds the whole arguments from one that is an inner object of cut ones: the pieces
// before it must have begun as it does.
func resendsAll(joined, last string) bool {
	before := strings.TrimPrefix(strings.TrimSuffix(joined, last), "{}")
	first, _, _ := strings.Cut(last, ":")
	return isObject(last) && !noArguments(last) && (strings.HasPrefix(last, before) || strings.Contains(before, first+":"))
}

// Object is Objects for a wire on which a block is always one call.
func (a *Arguments) Object() string {
	if objects := a.Objects(); len(objects) == 1 {
		return objects[0]
	}
	return a.joined.String()
}

func noArguments(args string) bool {
	return strings.Trim(args, "{} \t\r\n") == ""
}

func sameJSON(a, b string) bool {
	left, right := jsontext.Value(a), jsontext.Value(b)
	exact := jsontext.CanonicalizeRawInts(false)
	return a == b || left.Canonicalize(exact) == nil && right.Canonicalize(exact) == nil && bytes.Equal(left, right)
}

// Repeats says which of a reply's calls only repeat another under the same id: whole, or as a first form that lacks
// some or all of the arguments. Calls that share an id and differ are all meant, since some servers have only one id.
func Repeats(calls []llm.Call) []bool {
	repeats := make([]bool, len(calls))
	earlier := map[[2]string][]int{}
	for i, call := range calls {
		if call.ID == "" {
			continue
		}
		key := [2]string{call.ID, call.Tool}
		for _, j := range earlier[key] {
			switch other := calls[j].Args; {
			case repeats[j] || repeats[i]:
			case noArguments(call.Args) || sameJSON(other, call.Args) || strings.HasPrefix(other, call.Args):
				repeats[i] = true
			case noArguments(other) || strings.HasPrefix(call.Args, other):
				repeats[j] = true
			}
		}
		earlier[key] = append(earlier[key], i)
	}
	return repeats
}

// AddCall adds a call unless it is only half of one. Its id is replaced if it is missing or taken in this reply, and
// unless keepID also if it is not new to the session.
func (a *Answer) AddCall(call llm.Call, keepID bool) (added llm.Call, whole bool) {
	if a.Stop == llm.StopLength && (call.Tool == "" || !isObject(call.Args)) {
		return call, false
	}
	if Blank(call.Args) {
		call.Args = "{}"
	}
	if call.Tool == "" || a.unconfirmed && !isObject(call.Args) {
		a.brokenCall = a.brokenCall || !noArguments(call.Args)
		return call, false
	}
	taken := slices.ContainsFunc(a.calls, func(c llm.Call) bool { return c.ID == call.ID })
	if call.ID == "" || taken || !keepID && !a.claim(call.ID) {
		call.ID = ownIDPrefix + rand.Text()[:16]
	}
	a.calls = append(a.calls, call)
	return call, true
}

const ownIDPrefix = "stet_"

// IsOwnID says whether stet, not the server, gave a call its id.
func IsOwnID(id string) bool { return strings.HasPrefix(id, ownIDPrefix) }

// claim says whether an id is new to the session.
func (a *Answer) claim(id string) bool {
	// One as short as call_0 is a counter, which an earlier process may have met on another branch.
	if len(id) <= len("call_99") {
		return false
	}
	if _, seen := a.issued.LoadOrStore(id, true); seen {
		return false
	}
	// Every wire puts the id first in a result, so the search need not read the history's bulk.
	own, safe := JSON(id), JSON(SafeID(id))
	return !slices.ContainsFunc(a.Request.History, func(m llm.Encoded) bool {
		start := m.Data[:min(len(m.Data), 48+max(len(own), len(safe)))]
		return m.Result && (bytes.Contains(start, own) || bytes.Contains(start, safe))
	})
}
