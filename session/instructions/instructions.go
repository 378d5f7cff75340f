// Package instructions finds the AGENTS.md files that apply to a folder, and what they import.
package instructions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
	"stet/tools/sandbox"
)

const (
	maxFileSize  = 256 << 10
	maxTotalSize = 512 << 10
	maxFiles     = 100
	maxDepth     = 5 // of imports
	// A folder with more entries is not searched for unusual letter case, since Deeper runs at every step.
	maxListing = 1000
)

// File is one file of instructions.
type File struct {
	Path string // as the model sees it: the same on every machine
	Text string
}

// Load reads the person's own instructions, then the project's from its root down to cwd. Each file is followed
// by those that it imports. mayLeave gets the real path of a file that is outside the project or may hold
// secrets; what it refuses is left out without a warning, since the caller knows.
func Load(configDir, repoRoot, cwd string, mayLeave func(path string) bool) (files []File, warnings []string) {
	l := newLoader(configDir, repoRoot, mayLeave)
	if path := find(configDir); path != "" {
		l.read(path, true, 0)
	}
	for _, dir := range slices.Concat([]string{l.root}, between(l.root, realpath.Of(cwd))) {
		if path := find(dir); path != "" {
			l.read(path, false, 0)
		}
	}
	for _, f := range l.failed {
		warnings = append(warnings, plain.Visible(f.Path+": "+f.Text))
	}
	return l.files, warnings
}

// Deeper reads the instructions of the folders below cwd on the way to path, which is absolute. A file that
// cannot be loaded has the reason as its text.
func Deeper(cwd, path string, mayLeave func(path string) bool) []File {
	if !realpath.Inside(cwd, path) {
		cwd = realpath.Of(cwd) // tools report real paths
	}
	var l *loader
	for _, dir := range between(cwd, path) {
		if filepath.Base(dir) == "node_modules" {
			break // a dependency's author does not speak for the project
		}
		if found := find(dir); found != "" {
			if l == nil {
				l = newLoader("", walk.ProjectTop(cwd), mayLeave)
			}
			l.read(filepath.Join(realpath.Of(cwd), found[len(cwd):]), false, 0)
		}
	}
	if l == nil {
		return nil
	}
	return append(l.files, l.failed...)
}

const opening, closing = "<instructions from=", "\n</instructions>"

// Render is the text that the model gets.
func Render(files []File) string {
	parts := make([]string, len(files))
	for i, f := range files {
		parts[i] = opening + strconv.Quote(f.Path) + ">\n" + f.Text + closing
	}
	return strings.Join(parts, "\n")
}

// SourceAt names the file behind a byte offset in a text that holds Render's output, or gives "".
func SourceAt(text string, offset int) string {
	offset = max(0, min(offset, len(text)))
	start := strings.LastIndex(text[:min(offset+len(opening), len(text))], opening)
	if start < 0 || strings.Contains(text[start:offset], closing) {
		return ""
	}
	quoted, _ := strconv.QuotedPrefix(text[start+len(opening):])
	path, _ := strconv.Unquote(quoted)
	return path
}

// between lists the paths below top, down to bottom.
func between(top, bottom string) (paths []string) {
	top = filepath.Clean(top)
	for at := filepath.Clean(bottom); at != top && realpath.Inside(top, at); at = filepath.Dir(at) {
		paths = append(paths, at)
	}
	slices.Reverse(paths)
	return paths
}

// find gives the path of a folder's instructions, or "".
func find(dir string) string {
	folder, err := os.Open(dir + "/") // the slash refuses a file, and so a FIFO that would block
	if err != nil || dir == "" {
		_ = folder.Close()
		return ""
	}
	names, _ := folder.Readdirnames(maxListing)
	_ = folder.Close()
	if len(names) == maxListing {
		names = slices.DeleteFunc([]string{"AGENTS.md", "agents.md", "CLAUDE.md", "claude.md"}, func(name string) bool {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err != nil
		})
	}
	for _, want := range []string{"AGENTS.md", "CLAUDE.md"} {
		best := ""
		for _, name := range names {
			if strings.EqualFold(name, want) && best != want && (best == "" || name == want || name < best) {
				best = name
			}
		}
		if best != "" {
			return filepath.Join(dir, best)
		}
	}
	return ""
}

type loader struct {
	configDir, root string
	mayLeave        func(string) bool
	seen            map[string]bool // by real path
	size            int
	files, failed   []File
}

func newLoader(configDir, root string, mayLeave func(string) bool) *loader {
	return &loader{configDir: configDir, root: realpath.Of(root), mayLeave: mayLeave, seen: map[string]bool{}}
}

// read adds a file and its imports. own says that the person chose it, not the project.
func (l *loader) read(path string, own bool, depth int) {
	target := realpath.Of(path)
	inProject := realpath.Inside(l.root, target)
	if l.seen[target] || len(l.files)+len(l.failed) > maxFiles {
		return
	}
	l.seen[target] = true
	if (!own && !inProject || secret(path) || secret(target)) && (l.mayLeave == nil || !l.mayLeave(target)) {
		return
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
		l.failed = append(l.failed, File{l.show(path), "not loaded: " + strings.ReplaceAll(err.Error(), target, "it")})
		return
	}
	if strings.TrimSpace(text) == "" {
		return
	}
	l.size += len(text)
	l.files = append(l.files, File{l.show(path), strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n")})
	for _, imported := range imports(text, slices.Compact([]string{filepath.Dir(path), filepath.Dir(target)})) {
		l.read(imported, own && !inProject, depth+1)
	}
}

func secret(path string) bool {
	// A remote's address in .git/config may hold a token.
	return sandbox.Secret(path) || strings.Contains(path, "/.git/") || realpath.Inside(realpath.Of(config.DataDir()), path)
}

func (l *loader) show(path string) string {
	for _, base := range [][2]string{{l.configDir, "~/.config/stet"}, {l.root, ""}, {home.Dir(), "~"}} {
		if realpath.Inside(base[0], path) {
			return plain.Valid(filepath.Join(cmp.Or(base[1], "."), path[len(base[0]):]))
		}
	}
	return plain.Valid(path)
}
