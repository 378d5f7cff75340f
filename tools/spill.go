package tools

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"stet/store/effect"
)

const (
	// spillPrefix starts the name by which the model knows a spill file, in a fifth of the tokens of its path.
	spillPrefix = "spill:"
	maxSpilled  = 256 << 20
)

// spills keeps the whole of shortened outputs. Files are named by content, so processes can share a folder.
type spills struct {
	dir   string
	mu    sync.Mutex
	saved []spill // oldest first
	size  int
}

type spill struct {
	path string
	size int
}

func (s *spills) save(text string) (path string, err error) {
	if s.dir == "" {
		return "", errors.New("no folder is set for it")
	}
	data := unsafe.Slice(unsafe.StringData(text), len(text)) // megabytes, which are only read
	sum := sha256.Sum256(data)
	path = filepath.Join(s.dir, fmt.Sprintf("%x", sum[:4]))
	s.mu.Lock()
	defer s.mu.Unlock()
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(data)) {
		return path, nil
	}
	for ; s.size+len(data) > maxSpilled && len(s.saved) > 0; s.saved = s.saved[1:] {
		_ = os.Remove(s.saved[0].path)
		s.size -= s.saved[0].size
	}
	err = os.MkdirAll(s.dir, 0o700)
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		_ = os.Remove(path)
		return "", err
	}
	s.saved, s.size = append(s.saved, spill{path, len(data)}), s.size+len(data)
	return path, nil
}

// path finds a spill file by its short name or its path.
func (s *spills) path(name string) (string, bool) {
	id, ok := strings.CutPrefix(name, spillPrefix)
	if !ok {
		id, ok = strings.CutPrefix(name, s.dir+"/")
	}
	return filepath.Join(s.dir, id), ok && s.dir != "" && len(id) == 8 && strings.Trim(id, "0123456789abcdef") == ""
}

// spill saves the whole of an output and says where it is.
func (x *Executor) spill(record *effect.Record, whole string) string {
	path, err := x.spills.save(whole)
	if err != nil {
		return "the whole could not be saved: " + err.Error()
	}
	record.Spill = path
	return WholeAt(path)
}

// WholeAt tells the model how to read a saved output.
func WholeAt(path string) string { return "whole: read " + spillPrefix + filepath.Base(path) }

// shorten cuts the middle out of text, which is whole or a folded form of it, so that it has about limit bytes.
// Both are already clean, since a secret that is cut in two cannot be blanked.
func (x *Executor) shorten(record *effect.Record, text, whole string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := firstLines(text, limit/2), text[len(text)-limit/2:]
	if i := strings.IndexByte(tail, '\n'); i >= 0 && i < len(tail)/2 {
		tail = tail[i+1:]
	}
	gap := text[len(head) : len(text)-len(tail)]
	what := fmt.Sprintf("%d bytes", len(gap))
	if from := strings.Count(head, "\n") + 2; text == whole && strings.HasPrefix(gap, "\n") && strings.HasSuffix(gap, "\n") {
		what = fmt.Sprintf("lines %d-%d", from, from+strings.Count(gap, "\n")-2)
	}
	return fmt.Sprintf("%s\n[%s left out; %s]\n%s", head, what, x.spill(record, whole), strings.ToValidUTF8(tail, ""))
}

// shortenEnd keeps the start of a listing or a page, whose end matters no more than its middle.
func (x *Executor) shortenEnd(record *effect.Record, text string, limit int) string {
	text = x.clean(text)
	if len(text) <= limit {
		return text
	}
	head := firstLines(text, limit)
	return fmt.Sprintf("%s\n[cut after line %d of %d; %s]", head, countLines(head), countLines(text), x.spill(record, text))
}

// firstLines gives at most limit bytes from the start of a longer text, in whole lines unless they are very long.
func firstLines(text string, limit int) string {
	if i := strings.LastIndexByte(text[:limit], '\n'); i > limit/2 {
		limit = i
	}
	return strings.ToValidUTF8(text[:limit], "")
}

func countLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	return n
}
