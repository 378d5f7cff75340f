package instructions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/config/found"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/tools/sandbox"
)

const (
	maxFileSize  = 256 << 10
	maxTotalSize = 512 << 10
	maxFiles     = 300
	maxDepth     = 5 // of imports
)

// chooser is who has named a file, which decides whether it may lie outside the project.
type chooser int

const (
	project      chooser = iota
	parentFolder         // the file itself may, but not what it imports
	person
)

// loader reads files, each once and within the limits.
type loader struct {
	Places
	earlier, seen map[string]bool // by real path
	size          int
	files, failed []File
	rules         []rule
	found         found.List
}

func newLoader(p Places, earlier map[string]bool) *loader {
	return &loader{Places: p, earlier: earlier, seen: map[string]bool{}}
}

// readMain adds a file that was found by its name, less what the files beside it have said. The path may be empty.
func (l *loader) readMain(path string, by chooser, said repeats) {
	if path == "" {
		return
	}
	text, ok := l.text(path, by, 0)
	if !ok {
		return
	}
	if dir := filepath.Dir(path); dir != l.ConfigDir && (dir == l.CodexDir || !strings.EqualFold(filepath.Base(path), "AGENTS.md")) {
		l.found.Use(path, 1, "instruction file")
	}
	fresh := said.without(text)
	if l.earlier == nil && l.has(text) {
		fresh = ""
	}
	l.add(path, fresh, text, by, 0)
}

// has reports whether a file with this very text is loaded.
func (l *loader) has(text string) bool {
	return slices.ContainsFunc(l.files, func(f File) bool { return f.Text == text })
}

// text gives a file's text, unless it is blank, has been read, or may not or cannot be.
func (l *loader) text(path string, by chooser, depth int) (text string, ok bool) {
	target := realpath.Of(path)
	if l.seen[target] || l.earlier[target] || len(l.files)+len(l.failed) > maxFiles {
		return "", false
	}
	leaves := by == project && !realpath.Inside(l.Top, target) || secret(path) || secret(target)
	l.seen[target] = true
	if leaves && (l.MayLeave == nil || !l.MayLeave(target)) {
		return "", false
	}
	text, err := plain.ReadFile(target, maxFileSize)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	switch {
	case err != nil:
	case depth > maxDepth:
		err = fmt.Errorf("imports go at most %d deep", maxDepth)
	case len(l.files)+len(l.failed) == maxFiles || l.size+len(text) > maxTotalSize:
		err = fmt.Errorf("instructions are limited to %d files and %d KB in all", maxFiles, maxTotalSize>>10)
	case plain.Binary(text):
		err = errors.New("it is not text")
	}
	if err != nil {
		l.fail(path, strings.ReplaceAll(err.Error(), target, "it"))
		return "", false
	}
	text = trim(text)
	return text, text != ""
}

func trim(text string) string { return strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n") }

func (l *loader) fail(path, reason string) {
	l.failed = append(l.failed, File{l.show(path), "not loaded: " + reason})
}

// add puts in the fresh part of a file's text, and then all that the whole of it imports.
func (l *loader) add(path, fresh, whole string, by chooser, depth int) {
	target := realpath.Of(path)
	imported := imports(whole, slices.Compact([]string{filepath.Dir(path), filepath.Dir(target)}))
	onlyPoints := depth == 0 && len(imported) == 1 && l.seen[realpath.Of(imported[0])] && !strings.ContainsAny(whole, " \n")
	if fresh != "" && !onlyPoints {
		l.size += len(fresh)
		l.files = append(l.files, File{l.show(path), fresh})
	}
	if by != person || realpath.Inside(l.Top, target) {
		by = project
	}
	for _, path := range imported {
		if text, ok := l.text(path, by, depth+1); ok {
			l.add(path, text, text, by, depth+1)
		}
	}
}

func secret(path string) bool {
	// A remote's address in .git/config may hold a token.
	return sandbox.Secret(path) || strings.Contains(path, "/.git/") || realpath.Inside(realpath.Of(config.DataDir()), path)
}

func (l *loader) show(path string) string {
	for _, base := range [][2]string{{l.ConfigDir, "~/.config/stet"}, {l.ClaudeDir, "~/.claude"}, {l.CodexDir, "~/.codex"}, {l.Top, ""}, {home.Dir(), "~"}} {
		if base[0] != "" && realpath.Inside(base[0], path) {
			return plain.Valid(filepath.Join(cmp.Or(base[1], "."), path[len(base[0]):]))
		}
	}
	return plain.Valid(path)
}
