package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// access is what a mount gives. Of two mounts on one path, the later kind wins.
type access int

const (
	reading access = iota
	writing
	scratch // an empty folder in place of the host's
	frozen
	hidden
)

type mount struct {
	path   string
	access access
	source string // if it is not path itself
}

func (k *keeper) command(v view, script, dir string, env []string) (*exec.Cmd, error) {
	mounts := v.mounts()
	if exclude := v.repo.common + "/info/exclude"; len(v.masked) > 0 && v.repo.top != "" && Real(exclude) == exclude && readable(exclude) {
		text := []byte(v.repo.excludes(v.masked))
		source := fmt.Sprintf("%s/exclude-%x", k.dir, sha256.Sum256(text))
		if !readable(source) {
			if err := os.WriteFile(source, text, 0o600); err != nil {
				return nil, err
			}
		}
		mounts = append(mounts, mount{exclude, frozen, source})
	}
	var args []string
	var files []*os.File
	if v.level == Project {
		held, status, err := reserve(v, k.done)
		if err != nil {
			return nil, err
		}
		mounts = slices.DeleteFunc(mounts, func(m mount) bool { return m.access == frozen && slices.Contains(held, m.path) })
		for _, path := range held {
			mounts = append(mounts, mount{path, frozen, k.blank()})
		}
		args, files = []string{"--info-fd", "3", "--sync-fd", "4"}, []*os.File{status, status}
	}
	cmd := k.enter(slices.Concat(args, arguments(mounts), []string{"--chdir", dir, "bash", "-c", script}))
	cmd.Dir, cmd.Env, cmd.ExtraFiles = dir, env, files
	return cmd, cmd.Err
}

func readable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (v view) mounts() []mount {
	tmp := Real("/tmp")
	mounts := []mount{{tmp, writing, v.temp}}
	add := func(a access, paths []string) {
		for _, path := range paths {
			mounts = append(mounts, mount{path: path, access: a})
		}
	}
	// These hold the host's sockets, but may also hold the home folder or installed programs.
	replaced := existing([]string{"/tmp", "/run", "/var/run", "/var/tmp"})
	add(scratch, slices.DeleteFunc(slices.Clone(replaced), func(dir string) bool { return dir == tmp }))
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), os.Getenv("HOME"), os.Getenv("GOROOT")) {
		if dir = filepath.Clean(dir); insideAny(replaced, dir) && !slices.Contains(replaced, dir) && isDir(dir) {
			if prefix := filepath.Dir(dir); filepath.Base(dir) == "bin" && !slices.Contains(replaced, prefix) {
				dir = prefix // programs need the libraries beside them
			}
			mounts = append(mounts, mount{path: dir, access: reading})
		}
	}
	add(reading, v.visible)
	add(writing, v.writable)
	add(frozen, v.frozen)
	add(hidden, v.hidden)
	add(hidden, hostSockets())
	// A mount point cannot be renamed, so these stop a guarded path from being moved aside and made anew.
	for _, path := range v.frozen {
		for dir := filepath.Dir(path); insideAny(v.writable, dir) && !slices.Contains(v.writable, dir); dir = filepath.Dir(dir) {
			if !insideAny(v.frozen, dir) && !insideAny(v.hidden, dir) && strings.Contains(dir+"/", "/.git/") {
				add(writing, []string{dir})
			}
		}
	}
	return mounts
}

// arguments orders mounts from the outside in, so that the nearest one decides, and drops those that change nothing:
// each costs time.
func arguments(mounts []mount) []string {
	slices.SortStableFunc(mounts, func(a, b mount) int {
		return cmp.Or(cmp.Compare(a.path+"/", b.path+"/"), cmp.Compare(a.access, b.access))
	})
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	var seal []string
	around := []mount{{path: "/"}}
	for _, m := range slices.Compact(mounts) {
		for !Inside(around[len(around)-1].path, m.path) {
			around = around[:len(around)-1]
		}
		outer := around[len(around)-1]
		showsHost := outer.source == "" && outer.access != scratch && outer.access != hidden
		switch {
		case m.access == reading && showsHost, m.access >= frozen && !showsHost:
			continue
		case m.access == writing:
			args = append(args, "--bind-try", cmp.Or(m.source, m.path), m.path)
		case m.access == reading, m.access == frozen:
			args = append(args, "--ro-bind-try", cmp.Or(m.source, m.path), m.path)
		case m.access == scratch:
			args = append(args, "--tmpfs", m.path)
		case isDir(m.path):
			args, seal = append(args, "--tmpfs", m.path), append(seal, "--remount-ro", m.path)
		default:
			// Opening it fails, which is safer than an empty file that a command might copy or commit.
			args = append(args, "--ro-bind", os.DevNull, m.path)
		}
		around = append(around, m)
	}
	return append(args, seal...)
}

// hostSockets lists the Unix sockets on which the host's programs listen. A read-only mount does not stop a connection.
func hostSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix")
	seen := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		_, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if path := "/" + name; ok && !seen[path] {
			seen[path] = true
			if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeSocket != 0 && !Inside("/dev", path) {
				paths = append(paths, Real(path))
			}
		}
	}
	return paths
}
