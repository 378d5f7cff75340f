package checkpoint

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// State is what lies at a path: a file, a link or a folder. The zero value is "absent".
type State struct {
	Hash string      // a file's SHA-256, in hex
	Mode fs.FileMode // type and permissions; a link has no permissions
	Link string      // a link's target
	// Inode stands in for the content of what was moved whole and never saved, such as a dependency folder.
	Inode uint64
}

// Exists says whether there is anything.
func (s State) Exists() bool { return s != State{} }

// Change is what happened to one path. Folders have changes of their own: see Files.
type Change struct {
	Path           string // relative to the first root, absolute outside it
	Before, After  State
	Added, Removed int // lines
	Author         Author
	Ignored        bool // a command changed it, and git ignores the path
	// Merged is set on the person's change that a jump carried along: the hash of the file that the jump made of it.
	Merged string
}

// Author is who made a change.
type Author string

// The authors.
const (
	ByStet    Author = ""        // one of this session's calls
	ByUnknown Author = "unknown" // it changed while a command ran whose writes could not be watched
	ByAnyStet Author = "any"     // likewise, and another stet had a command running too
	ByJob     Author = "job"     // as ByUnknown, but the command was a job, beside which the person goes on working
	ByPerson  Author = "person"  // a jump found it so, and kept it before changing it
)

// Folder says whether the change concerns a folder alone, which is rarely worth showing.
func (c Change) Folder() bool { return onlyFolder(c.Before, c.After) }

func onlyFolder(a, b State) bool {
	return (a.Mode | b.Mode).IsDir() && a.Hash+a.Link+b.Hash+b.Link == "" && a.Inode|b.Inode == 0
}

// Files is the changes worth counting and showing: all but those of folders and of git's own files.
func Files(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Folder() || gitFolder(c.Path) != "" })
}

// Net composes changes, oldest first, into one a path, and drops those that end as they began. Line counts cannot be
// added up, so a composed change has none: see Pool.Count.
func Net(changes []Change) []Change {
	var net []Change
	at := map[string]int{}
	for _, c := range changes {
		if i, ok := at[c.Path]; ok {
			net[i].After, net[i].Added, net[i].Removed = c.After, 0, 0
			continue
		}
		at[c.Path] = len(net)
		net = append(net, c)
	}
	return slices.DeleteFunc(net, func(c Change) bool { return c.Before == c.After })
}

// rawName carries any bytes through JSON: what is not UTF-8 is quoted behind a NUL, which no real name holds.
type rawName string

func (n rawName) MarshalText() ([]byte, error) {
	if utf8.ValidString(string(n)) {
		return []byte(n), nil
	}
	return strconv.AppendQuote([]byte{0}, string(n)), nil
}

func (n *rawName) UnmarshalText(text []byte) (err error) {
	name, quoted := strings.CutPrefix(string(text), "\x00")
	if quoted {
		name, err = strconv.Unquote(name)
	}
	*n = rawName(name)
	return err
}

type storedState struct {
	Hash  string      `json:"hash,omitzero"`
	Mode  fs.FileMode `json:"mode,omitzero"`
	Link  rawName     `json:"link,omitzero"`
	Inode uint64      `json:"inode,omitzero"`
}

func stored(s State) storedState   { return storedState{s.Hash, s.Mode, rawName(s.Link), s.Inode} }
func (s storedState) state() State { return State{s.Hash, s.Mode, string(s.Link), s.Inode} }

type storedChange struct {
	Path     rawName     `json:"path"`
	Before   storedState `json:"before,omitzero"`
	After    storedState `json:"after,omitzero"`
	Added    int         `json:"added,omitzero"`
	Removed  int         `json:"removed,omitzero"`
	Author   Author      `json:"author,omitzero"`
	Ignored  bool        `json:"ignored,omitzero"`
	Merged   string      `json:"merged,omitzero"`
	Doubtful bool        `json:"doubtful,omitzero"` // ByAnyStet, as the first release wrote it
}

// MarshalJSON keeps paths and link targets byte for byte.
func (c Change) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedChange{
		Path: rawName(c.Path), Before: stored(c.Before), After: stored(c.After), Added: c.Added, Removed: c.Removed,
		Author: c.Author, Ignored: c.Ignored, Merged: c.Merged,
	})
}

// UnmarshalJSON reverses MarshalJSON.
func (c *Change) UnmarshalJSON(data []byte) error {
	var s storedChange
	err := json.Unmarshal(data, &s)
	*c = Change{string(s.Path), s.Before.state(), s.After.state(), s.Added, s.Removed, s.Author, s.Ignored, s.Merged}
	if s.Doubtful {
		c.Author = ByAnyStet
	}
	return err
}
