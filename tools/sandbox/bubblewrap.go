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

	"stet/internal/files/realpath"
)

// maxArguments is what bubblewrap takes, less some for the command.
const maxArguments = 8900

// access is what a mount gives. Of two mounts on one path, the later kind wins.
type access int

const (
	temporary access = iota // the commands' temporary folder in place of the host's
	scratch                 // an empty folder in place of the host's
	reading
	writing
	frozen
	hidden
)

type mount struct {
	path   string
	access access
	source string // if it is not path itself
}

func (k *keeper) command(v view, script, dir string, env []string) (*exec.Cmd, error) {
	mounts := append(k.mounts(v), k.excluding(v)...)
	if 3*(len(mounts)+len(v.pinned())) > maxArguments {
		return nil, fmt.Errorf("the sandbox cannot hide %d separate files: write deny rules for their folders instead", len(v.hidden))
	}
	var args []string
	var files []*os.File
	if v.level == Project {
		held, status, err := reserve(v, k.done)
		if err != nil {
			return nil, err
		}
		for _, path := range held {
			mounts = append(mounts, mount{path, frozen, k.blank()})
		}
		args, files = []string{"--info-fd", "3", "--sync-fd", "4"}, []*os.File{status, status}
	}
	args = append(args, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
	// A folder with a mount on it cannot be renamed, even once the project's own mount has covered that one. Left on
	// top, it would stop files from being renamed in and out.
	for _, pin := range v.pinned() {
		args = append(args, "--tmpfs", pin)
	}
	cmd := k.enter(slices.Concat(args, arguments(mounts), []string{"--chdir", dir, "bash", "-c", script}))
	cmd.Dir, cmd.Env, cmd.ExtraFiles = dir, env, files
	return cmd, cmd.Err
}

// excluding makes git ignore the hidden files, on which `git add -A` would fail.
func (k *keeper) excluding(v view) []mount {
	path := v.repo.common + "/info/exclude"
	if len(v.masked) == 0 || v.repo.top == "" || realpath.Of(path) != path || existing([]string{path}) == nil {
		return nil
	}
	text := []byte(v.repo.excludes(v.masked))
	source := fmt.Sprintf("%s/exclude-%x", k.dir, sha256.Sum256(text))
	if existing([]string{source}) == nil && os.WriteFile(source, text, 0o600) != nil {
		return nil // git will say what it cannot add
	}
	return []mount{{path, frozen, source}}
}

func (k *keeper) mounts(v view) []mount {
	mounts := []mount{{realpath.Of("/tmp"), temporary, v.temp}}
	add := func(a access, source string, paths ...string) {
		for _, path := range paths {
			mounts = append(mounts, mount{path, a, source})
		}
	}
	// These hold the host's sockets, but may also hold the home folder or installed programs.
	replaced := existing([]string{"/run", "/var/run", "/var/tmp"})
	add(scratch, "", replaced...)
	replaced = append(replaced, mounts[0].path)
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), os.Getenv("HOME"), os.Getenv("GOROOT"), os.Getenv("GOMODCACHE")) {
		if dir = filepath.Clean(dir); insideAny(replaced, dir) && !slices.Contains(replaced, dir) && isDir(dir) {
			if prefix := filepath.Dir(dir); filepath.Base(dir) == "bin" && !slices.Contains(replaced, prefix) {
				dir = prefix // programs need the libraries beside them
			}
			add(reading, "", dir)
		}
	}
	add(reading, "", v.visible...)
	add(writing, "", v.writable...)
	add(frozen, "", v.frozen...)
	add(hidden, os.DevNull, hostSockets()...)
	for _, path := range v.hidden {
		switch {
		case isDir(path):
			add(hidden, "", path)
		case slices.Contains(v.masked, path):
			add(hidden, os.DevNull, path) // cannot be opened, so nothing copies or commits it as empty
		default:
			add(hidden, k.empty(), path) // programs cope better with empty settings than with an error
		}
	}
	return mounts
}

// arguments orders mounts from the outside in, so that the nearest one decides, and drops those that change nothing:
// each costs time.
func arguments(mounts []mount) (args []string) {
	slices.SortStableFunc(mounts, func(a, b mount) int {
		return cmp.Or(cmp.Compare(a.path+"/", b.path+"/"), cmp.Compare(a.access, b.access))
	})
	var seal []string
	around := []mount{{path: "/", access: reading}}
	for _, m := range slices.Compact(mounts) {
		for !realpath.Inside(around[len(around)-1].path, m.path) {
			around = around[:len(around)-1]
		}
		outer := around[len(around)-1]
		showsHost := outer.source == "" && outer.access != scratch && outer.access != hidden
		switch {
		case m.access == reading && showsHost, m.access >= frozen && !showsHost:
			continue
		case m.access == writing && outer.access == writing && filepath.Base(m.path) == ".git": // already pinned
			continue
		case m.access == writing, m.access == temporary:
			args = append(args, "--bind-try", cmp.Or(m.source, m.path), m.path)
		case m.access == scratch:
			args = append(args, "--tmpfs", m.path)
		case m.access == hidden && m.source == "":
			args, seal = append(args, "--tmpfs", m.path), append(seal, "--remount-ro", m.path)
		default:
			args = append(args, "--ro-bind-try", cmp.Or(m.source, m.path), m.path)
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
			if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeSocket != 0 && !realpath.Inside("/dev", path) {
				paths = append(paths, realpath.Of(path))
			}
		}
	}
	return paths
}
