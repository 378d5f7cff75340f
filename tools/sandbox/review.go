package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"stet/internal/files/atomicfile"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// maxSettings bounds the files that are looked at in one folder of settings.
const maxSettings = 500

// Change is a setting that a command has changed without leave.
type Change struct {
	Path, Before, After string
	Keys                []string // of git's config, those that could run a program
}

// Review has Changes look at a setting that one of the command's threads is about to change.
func (r *Run) Review(path string, thread int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.review(path)
	r.writers[path] = thread
	delete(r.written, path)
	r.writing.Store(true)
}

// NoteWritten reads the settings whose writer has ended, so that a later edit of the person's is not taken for the
// command's. It is cheap enough for each of the command's calls.
func (r *Run) NoteWritten() {
	if !r.writing.Load() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	ended := map[int]bool{}
	for path, thread := range r.writers {
		if _, known := ended[thread]; !known {
			ended[thread] = errors.Is(syscall.Kill(thread, 0), syscall.ESRCH)
		}
		if ended[thread] {
			r.written[path] = readSetting(path)
			delete(r.writers, path)
		}
	}
	r.writing.Store(len(r.writers) > 0)
}

// Accept takes a setting off review, since the person has allowed its change.
func (r *Run) Accept(path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.reviewed, path)
}

// UnderReview reports whether Changes will look at a setting.
func (r *Run) UnderReview(path string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, known := r.reviewed[path]
	return known
}

// WritesRepository must be called before the command first writes to git's folder.
func (r *Run) WritesRepository() { r.sandbox.noteTips() }

func (r *Run) review(path string) {
	if _, known := r.reviewed[path]; !known {
		r.reviewed[path] = readSetting(path)
		r.sandbox.noteLines(path, r.reviewed[path])
	}
}

// readSetting gives a link's target for its text, as git does.
func readSetting(path string) string {
	if target, err := os.Readlink(path); err == nil {
		return target
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	} else if info.Size() > maxSmallFile {
		return stamp(path)
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// reviewUncovered stands in for a watcher, for the settings that have no cover and for new ones in the project's top folder.
func (r *Run) reviewUncovered(paths []string) {
	root := r.sandbox.opts.Root
	paths = append(paths, root+"/.git/config", root+"/.git/hooks")
	for _, name := range settingNames {
		paths = append(paths, filepath.Join(root, name))
	}
	for _, path := range paths {
		if r.view().at(realpath.Of(path)).access == writing && !r.spec.opens(path, true) {
			r.searched = append(r.searched, path)
		}
	}
	for _, path := range settingsIn(root, r.searched) {
		r.review(path)
	}
}

func settingsIn(root string, paths []string) (files []string) {
	for _, top := range paths {
		left := maxSettings
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			left--
			if err != nil || left < 0 {
				return fs.SkipAll
			}
			if !entry.IsDir() && KindOf(root, path) != Ordinary {
				files = append(files, path)
			}
			return nil
		})
	}
	return files
}

// Changes returns the settings that have changed since it was last called, and that nothing accounts for.
func (r *Run) Changes() (changes []Change) {
	s := r.sandbox
	if s == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, path := range settingsIn(s.opts.Root, r.searched) {
		if _, known := r.reviewed[path]; !known {
			r.reviewed[path] = ""
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.reviewed)) {
		c := Change{Path: path, Before: r.reviewed[path], After: readSetting(path)}
		if text, known := r.written[path]; known {
			c.After = text
		}
		explained := c.After == c.Before || c.After == ""
		switch {
		case explained:
		case KindOf(s.opts.Root, path) == GitConfig:
			c.Keys = s.RiskyGitKeys(path, c.Before, c.After)
			explained = len(c.Keys) == 0
		default:
			explained = s.explains(path, c.After)
		}
		if !explained {
			changes = append(changes, c)
		}
	}
	r.reviewed, r.searched = map[string]string{}, nil
	return changes
}

// TakeBack restores a setting, and says where the command's version now is.
func (s *Sandbox) TakeBack(c Change) (kept string, err error) {
	kept = fmt.Sprintf("%s/.stet-refused/%.4x-%s", realHome(), sha256.Sum256([]byte(c.After)), strings.TrimPrefix(filepath.Base(c.Path), "."))
	s.mu.Lock()
	v := s.standing
	s.mu.Unlock()
	if !v.put(kept, c.After) {
		kept = "/tmp/" + filepath.Base(kept)
		v.put(kept, c.After)
	}
	info, err := os.Lstat(c.Path)
	switch {
	case err != nil:
	case realpath.Of(filepath.Dir(c.Path)) != filepath.Dir(c.Path):
		err = errors.New(plain.Line(c.Path, 200) + " now lies behind a link")
	case c.Before == "":
		err = os.Remove(c.Path)
	default:
		err = atomicfile.Write(c.Path, strings.NewReader(c.Before), info.Mode().Perm()&0o755)
	}
	return kept, err
}
