package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"stet/internal/files/realpath"
)

// A stage has the mounts that all commands share, made once beneath a folder and in a mount namespace of its own. A
// command takes them over as one, which saves it a third of its start. It is only a short cut: any view can be built
// without it.
type stage struct {
	dir     string
	pid     int
	input   io.Closer
	mounts  view
	sources []os.FileInfo // of each mount, when it was made
}

// startStage is nil if it fails. Like the holder, it ends when stet's end of its pipe is closed.
func (s *Sandbox) startStage() *stage {
	dir, err := os.MkdirTemp(s.holder.dir, "root")
	if err != nil || os.Chmod(dir, 0o755) != nil {
		return nil
	}
	st := &stage{dir: dir}
	// What is staged can be neither lifted nor given new mount points, so the project and the way to it are left out.
	left := slices.Clone(s.project)
	for _, m := range s.standing.effective() {
		if m.access == absent || m.access >= frozen {
			left = append(left, m.path)
		}
		if !insideAny(left, m.path) {
			st.mounts, st.sources = append(st.mounts, m), append(st.sources, m.stat())
		}
	}
	args := []string{s.holder.bwrap, "--dev-bind", "/", "/", "--dev", dir + "/dev"}
	cmd := exec.Command(s.holder.nsenter, slices.Concat(s.holder.enterArguments(), args, st.mounts.mountArguments(st.mounts, dir), idle)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	// A stage that is still being set up when stet is killed would make its folders again after the holder has removed them.
	cmd.ExtraFiles = []*os.File{s.holder.input}
	input, inErr := cmd.StdinPipe()
	output, outErr := cmd.StdoutPipe()
	if inErr != nil || outErr != nil || cmd.Start() != nil {
		return nil
	}
	st.input = input
	_, err = fmt.Fscanln(output, &st.pid)
	go func() { _ = cmd.Wait() }()
	if err != nil {
		st.stop()
		return nil
	}
	return st
}

func (m mount) stat() os.FileInfo {
	if m.access == linking {
		return nil
	}
	info, _ := os.Stat(m.host(m.path))
	return info
}

// stale reports whether the stage has been killed, or a folder of its has been replaced, as when a cache is cleared.
func (st *stage) stale() bool {
	for i, m := range st.mounts {
		if st.sources[i] != nil && !os.SameFile(st.sources[i], m.stat()) {
			return true
		}
	}
	return !realpath.Exists(fmt.Sprintf("/proc/%d/root%s/dev/null", st.pid, st.dir))
}

// missing lists the mounts that turn the stage into an effective view, if any do.
func (st *stage) missing(v view) (mounts []mount, ok bool) {
	if st == nil {
		return nil, false
	}
	replaced := func(m mount) bool {
		return slices.ContainsFunc(mounts, func(added mount) bool { return added.access != linking && realpath.Inside(added.path, m.path) })
	}
	for _, m := range v {
		if !slices.Contains(st.mounts, m) || replaced(m) {
			mounts = append(mounts, m)
		}
	}
	return mounts, !slices.ContainsFunc(st.mounts, func(m mount) bool { return !slices.Contains(v, m) && !replaced(m) })
}

func (st *stage) stop() {
	if st != nil {
		_ = st.input.Close()
	}
}

// root is the folder that commands have for /, in which their mount points stay until they are removed.
func (st *stage) root() mount { return mount{path: "/", source: st.dir} }
