package walk

import (
	"path/filepath"
	"strings"
	"sync"
)

// Judge answers for many paths what git makes of them, reading each ignore file once. It is safe for concurrent use.
// Paths are real, absolute and beneath its root, and need not exist.
type Judge struct {
	root    string
	mu      sync.Mutex
	folders map[string]scope
}

// NewJudge does no I/O. Root is a real and absolute folder.
func NewJudge(root string) *Judge { return &Judge{root: root, folders: map[string]scope{}} }

// Ignored says whether a walk from the root leaves out path.
func (j *Judge) Ignored(path string, isDir bool) bool {
	omitted, _ := j.around(path).judge(path, isDir)
	return omitted
}

// Tracked says whether git's index has path, or anything beneath it.
func (j *Judge) Tracked(path string) bool {
	s := j.around(path)
	return !s.omitted && s.tracks(path, true)
}

func (j *Judge) around(path string) scope {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.folder(filepath.Dir(path))
}

func (j *Judge) folder(dir string) scope {
	s, known := j.folders[dir]
	if known {
		return s
	}
	if dir == j.root || !strings.HasPrefix(dir, j.root) {
		s = scopeOf(dir)
	} else {
		outer := j.folder(filepath.Dir(dir))
		omitted, ignored := outer.judge(dir, true)
		s = outer.child(dir, omitted, ignored)
	}
	s = s.enter(s.has)
	j.folders[dir] = s
	return s
}
