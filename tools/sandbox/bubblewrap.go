package sandbox

import (
	"cmp"
	"fmt"
	"os"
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

// arguments describe an effective view to bubblewrap.
func (v view) arguments(ownProc bool) (args []string, err error) {
	kernel := []string{"--dev", "/dev", "--proc", "/proc"}
	if !ownProc {
		// Other processes are then listed, but their memory, environment and files stay closed.
		kernel = []string{"--dev", "/dev", "--ro-bind", "/proc", "/proc"}
	}
	args, seal := slices.Clone(kernel), []string{"--remount-ro", "/"}
	pinned := v.pinned()
	for _, m := range v {
		switch {
		case m.access == linking:
			args = append(args, v.linkArguments(m)...)
		case m.access == writing:
			bind := []string{"--bind-try", m.path, m.path}
			args = append(args, bind...)
			// A folder with a mount on it cannot be renamed, even once a second mount of the project has covered
			// that one. Left on top, it would stop files from being renamed in and out.
			before := len(args)
			for _, pin := range pinned {
				if v.at(pin) == m {
					args = append(args, "--tmpfs", pin)
				}
			}
			if len(args) > before {
				args = append(args, bind...)
			}
		case m.access == private:
			args = append(args, "--bind", m.source, m.path)
		case m.access == absent, m.access == hidden && isDir(m.path):
			args, seal = append(args, "--tmpfs", m.path), append(seal, "--remount-ro", m.path)
		case m.access == hidden:
			// A device cannot be opened there, so nothing copies or commits the file as empty.
			args = append(args, "--ro-bind", cmp.Or(m.source, os.DevNull), m.path)
		default:
			args = append(args, "--ro-bind-try", cmp.Or(m.source, m.path), m.path)
		}
		if m.path == "/" {
			args, seal = append(args, kernel...), nil
		}
	}
	if len(args)+len(seal) > maxArguments {
		return nil, fmt.Errorf("the sandbox cannot cover %d separate files: write deny rules for their folders instead", len(v))
	}
	return append(args, seal...), nil
}

// linkArguments make a link. In a private folder, which outlasts the command, that is done from outside.
func (v view) linkArguments(m mount) []string {
	outer := v.at(m.path)
	if outer.access != private {
		return []string{"--symlink", m.source, m.path}
	}
	outer.link(m.path, m.source)
	return nil
}

// link makes a symbolic link in a private folder, unless it is there.
func (m mount) link(path, target string) {
	if old, _ := os.Readlink(m.host(path)); old == target || !realpath.Inside(m.path, filepath.Dir(path)) {
		return
	}
	root, err := os.OpenRoot(m.source)
	if err != nil {
		return
	}
	name := path[len(m.path)+1:]
	_, _, _, _ = root.MkdirAll(filepath.Dir(name), 0o700), root.Remove(name), root.Symlink(target, name), root.Close()
}
