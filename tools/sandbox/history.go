package sandbox

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// history tells what the person's repository already held from what commands have brought.
type history struct {
	once sync.Once
	tips string // the commits that there were before any command wrote to the repository

	blobs sync.Map // by a file's path, its committed
	made  sync.Map // by the path of a secret that a command created, its stamp; empty while it is written
	lines sync.Map // the settingLines that have stood in the working tree
}

type committed struct{ stamp, blob string }

type settingLine struct{ path, text string }

// stamp changes whenever the file does.
func stamp(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano())
}

// blob is the id of a file or folder in the last commit, or empty.
func (s *Sandbox) blob(path string) string {
	repo := findRepository(filepath.Dir(path))
	if repo.top == "" {
		return ""
	}
	now := stamp(repo.dir+"/HEAD") + stamp(repo.dir+"/index")
	if known, ok := s.history.blobs.Load(path); ok && known.(committed).stamp == now {
		return known.(committed).blob
	}
	blob := s.gitOutput(filepath.Dir(path), "rev-parse", "--quiet", "--verify", "HEAD:./"+filepath.Base(path))
	s.history.blobs.Store(path, committed{now, blob})
	return blob
}

// Tracked reports whether the last commit has a file, which git must then be able to read and replace.
func (s *Sandbox) Tracked(path string) bool { return s != nil && s.blob(path) != "" }

// Public reports whether a file has only the name of a secret: it is a dependency's, a command made it, or it is
// committed as it stands, so that git would print it anyway.
func (s *Sandbox) Public(path string) bool {
	if s == nil || listedInHome(homeSecrets, path) {
		return false
	}
	if made, ok := s.history.made.Load(path); ok && (made == "" || made == stamp(path)) {
		return true
	}
	return inDependency(namesBelow("", path)) || s.Committed(path)
}

// Committed reports whether the last commit holds a file's very bytes.
func (s *Sandbox) Committed(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSmallFile {
		return false
	}
	id := s.blob(path)
	data, err := os.ReadFile(path)
	blob := fmt.Appendf(nil, "blob %d\x00%s", len(data), data)
	return err == nil && (id == fmt.Sprintf("%x", sha1.Sum(blob)) || id == fmt.Sprintf("%x", sha256.Sum256(blob)))
}

// noteTips must run before a command first writes to the repository.
func (s *Sandbox) noteTips() {
	s.history.once.Do(func() { s.history.tips = s.gitOutput(s.opts.Root, "rev-list", "--no-walk", "--all", "--reflog") })
}

func (s *Sandbox) noteLines(path, text string) {
	for line := range strings.Lines(text) {
		s.history.lines.Store(settingLine{path, strings.TrimSpace(line)}, true)
	}
}

// explains reports whether every line of a setting has stood in that file before: in the working tree, in the
// person's commits or in a remote's. That holds after a switch, a merge or a stash, and not for a commit made up for it.
func (s *Sandbox) explains(path, text string) bool {
	unknown := map[string]bool{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		_, known := s.history.lines.Load(settingLine{path, line})
		if !known && line != "" && !conflictMarker(line) {
			unknown[line] = true
		}
	}
	if len(unknown) == 0 {
		return true
	}
	log := s.git(filepath.Dir(path), "log", "--ignore-missing", "--stdin", "--remotes", "--format=", "--patch", "-m", "--text", "--unified=100000",
		"--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--", filepath.Base(path))
	log.Stdin = strings.NewReader(s.history.tips)
	out, err := log.StdoutPipe()
	if err != nil || log.Start() != nil {
		return false
	}
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, maxSmallFile)
	for len(unknown) > 0 && lines.Scan() {
		if line := lines.Text(); line != "" {
			delete(unknown, strings.TrimSpace(line[1:]))
		}
	}
	_, _ = log.Process.Kill(), log.Wait()
	return len(unknown) == 0
}

func conflictMarker(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	return line == "=======" || marker == "<<<<<<<" || marker == ">>>>>>>" || marker == "|||||||"
}
