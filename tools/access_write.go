package tools

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/watch"
)

// change decides on a call that writes, moves or removes a file.
func (a access) change(ctx context.Context) watch.Reply {
	if a.Op == watch.Rename && a.isWorktree(a.From) && a.opts.Sandbox.MayAddWorktree(a.Path) {
		a.Detach()
		if err := a.run.MoveWorktree(a.From, a.Path); err != nil {
			return a.refuse("moving", a.From, err.Error())
		}
		return a.made(sandbox.Grant{Path: a.Path, Write: true, Folder: true})
	}
	// A second name, or an open for both, would show what reading may not.
	source := a.From
	if a.Op == watch.Write && a.Flags&syscall.O_ACCMODE != syscall.O_WRONLY && a.Flags&syscall.O_TRUNC == 0 {
		source = a.Path
	}
	if filepath.IsAbs(source) && a.Op != watch.Symlink && !isFolder(source) {
		if reply := a.read(ctx, source); !reply.Continues() {
			return reply
		}
	}
	if a.Op == watch.Rename || a.Op == watch.Link && a.run.Kind(a.From) != sandbox.Ordinary {
		if reply := a.write(ctx, a.From, a.Op == watch.Rename); !reply.Continues() {
			return reply
		}
	}
	return a.write(ctx, a.Path, a.Op == watch.Unlink || a.Op == watch.Rmdir)
}

func (a access) write(ctx context.Context, path string, removes bool) watch.Reply {
	reach := a.run.Reach(path)
	switch {
	case reach.Write && reach.Tool:
		// Whoever patches a dependency's source there patches it for every project of the person's.
		if !isDependencySource(path) || slices.Contains([]string{"go", "cargo"}, a.program()) {
			return watch.Reply{}
		}
		a.Detach()
		if !a.allows(ctx, a.need(permit.Write, path), "changing "+a.short(path)) {
			return watch.Fail(syscall.EACCES)
		}
		return watch.Reply{}
	case reach.Scratch && a.Op == watch.Mkdir && a.gitVerb() == "worktree" && a.opts.Sandbox.MayAddWorktree(path):
		return a.addWorktree(path)
	case reach.Scratch:
		if a.Op == watch.Rename && path == home.Resolve("/", "~/.gitconfig") {
			a.note("the sandbox has its own ~/.gitconfig, which the user does not see")
		}
		return watch.Reply{}
	case a.Op == watch.Mkdir && realpath.Exists(fmt.Sprintf("/proc/%d/root%s", a.Thread, path)), (removes || a.Op == watch.Chmod) && !realpath.Exists(path):
		return watch.Reply{} // it fails as it would anywhere
	case a.Op == watch.Chmod && reach.Covered && hasMode(path, a.Mode):
		return watch.Fail(0) // as when chmod -R comes by a secret or a setting
	case strings.Contains(path, "/__pycache__") && !reach.Write:
		return watch.Fail(syscall.EROFS)
	case a.level == sandbox.ReadOnly:
		if !reach.Tool && !strings.HasSuffix(path, ".lock") {
			a.block("changing "+a.short(path), "nothing may change now")
		}
		return watch.Fail(syscall.EROFS)
	}
	d := a.opts.Policy.Forbids(permit.Write, path, removes && a.Op == watch.Rename, a.Limits)
	if d.Verdict == permit.Deny && !a.checksOut() {
		return a.refuse("changing", path, d.Reason)
	}
	if !reach.Write && !reach.Covered {
		if reply := a.writeOutside(ctx, path, removes, reach); !reply.Continues() {
			return reply
		}
	}
	return a.writeInside(ctx, path, removes, reach.Covered)
}

func hasMode(path string, mode uint32) bool {
	var st unix.Stat_t
	return unix.Lstat(path, &st) == nil && uint32(st.Mode)&0o7777 == mode&0o7777 //nolint:unconvert // it has 16 bits on macOS
}

func isDependencySource(path string) bool {
	return (strings.Contains(path, "/registry/src/") || strings.Contains(path, "/pkg/mod/") && strings.Contains(path, "@")) && realpath.Exists(path)
}

// writeOutside asks about a path that the command's view does not let it write.
func (a access) writeOutside(ctx context.Context, path string, removes bool, reach sandbox.Reach) watch.Reply {
	if unix.Access(path, unix.W_OK) != nil && unix.Access(filepath.Dir(path), unix.W_OK) != nil && realpath.Exists(filepath.Dir(path)) {
		return watch.Fail(syscall.EACCES) // the person could not either
	}
	a.Detach()
	if a.Op == watch.Mkdir && a.gitVerb() == "worktree" && a.opts.Sandbox.MayAddWorktree(path) {
		return a.addWorktree(path)
	}
	needed := path
	if reach.Tool && realpath.Inside(realpath.Of(home.Dir()), reach.Mount) {
		needed = reach.Mount // an installer writes all over it
	}
	d := a.need(permit.Write, needed)
	// Only a whole file or folder can be shown, and it cannot then be removed or replaced.
	alone, creates := d.Path == path, !realpath.Exists(path)
	if alone && a.Op != watch.Mkdir && a.Op != watch.Write && (creates || removes || a.Op == watch.Rename) {
		return a.refuse("changing", path, "it is outside the project; "+toLeave)
	}
	if !a.allows(ctx, d, "changing "+a.short(path)) {
		return watch.Fail(syscall.EROFS)
	}
	grant := sandbox.Grant{Path: d.Path, Write: true, Folder: a.Op == watch.Mkdir}
	if !alone || !creates {
		return a.open(grant)
	}
	if grant.Create() != nil {
		return watch.Fail(syscall.ENOENT)
	}
	return a.made(grant)
}

// made shows a file or folder that stet has just made for the call, which must then not fail for finding it there.
func (a access) made(grant sandbox.Grant) watch.Reply {
	if reply := a.open(grant); !reply.Continues() {
		return reply
	}
	if grant.Folder {
		return watch.Fail(0)
	}
	file, err := os.OpenFile(grant.Path, a.Flags&(syscall.O_ACCMODE|syscall.O_APPEND)|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return watch.Fail(syscall.EACCES)
	}
	_ = file.Chmod(os.FileMode(a.Mode) & 0o755)
	return watch.Supply(file)
}

// isWorktree reports whether git is about to move or remove a worktree that has a mount of its own.
func (a access) isWorktree(path string) bool {
	reach := a.run.Reach(path)
	return reach.Write && reach.Mount == path && path != a.root() && a.gitVerb() == "worktree"
}

func (a access) addWorktree(path string) watch.Reply {
	a.opts.Sandbox.AddWorktree(path)
	return a.made(sandbox.Grant{Path: path, Write: true, Folder: true})
}
