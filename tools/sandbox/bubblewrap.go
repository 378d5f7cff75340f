package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"stet/internal/files/realpath"
)

// maxArguments is what bubblewrap takes, less some for the command.
const maxArguments = 8900

// effective drops the mounts that change nothing, since each costs time.
func (v view) effective() (kept view) {
	for i, m := range v {
		outer := kept.at(m.path)
		switch {
		case m.access != linking && i+1 < len(v) && v[i+1].path == m.path:
		case m.access == linking && outer.showsHost():
		case m.access == reading && outer.showsHost():
		case m.access == writing && outer.access == writing:
		case m.access >= frozen && !outer.showsHost():
		case m.access == frozen && outer.access != writing:
		default:
			kept = append(kept, m)
		}
	}
	return kept
}

// pinned are the folders that must not be renamed, since that would carry a covered path out from under its cover.
// Each comes before the folder that holds it.
func (v view) pinned() (dirs []string) {
	for _, m := range v {
		guards := m.access == hidden || m.access == frozen && m.source == ""
		for dir := filepath.Dir(m.path); guards && v.at(dir).access == writing && v.at(dir).path != dir; dir = filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	slices.Reverse(dirs)
	return dirs
}

// bubblewrapCommand builds an effective view, from the stage if it can, and runs a program in it.
func (h *holder) bubblewrapCommand(v view, st *stage, program, env []string) (*exec.Cmd, error) {
	dev, proc := []string{"--dev", "/dev"}, []string{"--proc", "/proc"}
	if !h.ownProc {
		// Other processes are then listed, but their memory, environment and files stay closed.
		proc = []string{"--ro-bind", "/proc", "/proc"}
	}
	enter, seal := h.enterArguments(), []string{"--remount-ro", "/"}
	var args []string
	missing, staged := st.missing(v)
	switch {
	case v.at("/").showsHost():
		args = slices.Concat(v.mountArguments(v, ""), dev, proc)
	case staged:
		enter = append(enter, fmt.Sprintf("--mount=/proc/%d/ns/mnt", st.pid))
		inRoot := func(m mount) bool { return m.access == linking && v.at(m.path).path == "/" }
		for _, m := range missing {
			if inRoot(m) {
				st.root().link(m.path, m.source)
			}
		}
		missing = slices.DeleteFunc(missing, inRoot)
		args = slices.Concat([]string{"--dev-bind", st.dir, "/"}, proc, v.mountArguments(missing, ""), seal)
	default:
		args = slices.Concat(dev, proc, v.mountArguments(v, ""), seal)
	}
	if len(args) > maxArguments {
		return nil, fmt.Errorf("the sandbox cannot cover %d separate files: write deny rules for their folders instead", len(v))
	}
	return h.command(enter, append(args, program...), env), nil
}

// mountArguments make some of a view's mounts, beneath the folder root.
func (v view) mountArguments(mounts []mount, root string) (args []string) {
	var seal []string
	pinned := v.pinned()
	for _, m := range mounts {
		at := root + m.path
		switch {
		case m.access == linking && v.at(m.path).access == private:
			v.at(m.path).link(m.path, m.source)
		case m.access == linking:
			args = append(args, "--symlink", m.source, at)
		case m.access == writing:
			bind := []string{"--bind-try", m.path, at}
			args = append(args, bind...)
			// A folder with a mount on it cannot be renamed, even once a second mount of the project has covered
			// that one. Left on top, it would stop files from being renamed in and out.
			before := len(args)
			for _, pin := range pinned {
				if v.at(pin) == m {
					args = append(args, "--tmpfs", root+pin)
				}
			}
			if len(args) > before {
				args = append(args, bind...)
			}
		case m.access == private:
			args = append(args, "--bind", m.source, at)
		case m.access == absent, m.access == hidden && realpath.IsDir(m.path):
			args, seal = append(args, "--tmpfs", at), append(seal, "--remount-ro", at)
		case m.access == hidden:
			// A device cannot be opened there, so nothing copies or commits the file as empty.
			args = append(args, "--ro-bind", cmp.Or(m.source, os.DevNull), at)
		default:
			args = append(args, "--ro-bind-try", cmp.Or(m.source, m.path), at)
		}
	}
	return append(args, seal...)
}

// link makes a symbolic link in a folder that outlasts the command, and so may have it already.
func (m mount) link(path, target string) {
	m.within(path, func(root *os.Root, name string) {
		if old, _ := root.Readlink(name); old != target {
			_, _, _ = root.MkdirAll(filepath.Dir(name), 0o755), root.Remove(name), root.Symlink(target, name)
		}
	})
}

// within works on a path in a mount's own folder, following no link out of it that a command has left there.
func (m mount) within(path string, work func(root *os.Root, name string)) {
	name, err := filepath.Rel(m.path, path)
	if err != nil || name == "." || !realpath.Inside(m.path, path) {
		return
	}
	if root, err := os.OpenRoot(m.source); err == nil {
		work(root, name)
		_ = root.Close()
	}
}
