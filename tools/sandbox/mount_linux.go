package sandbox

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
)

// changeMount changes the view of a running command, whose mount namespace is the helper's first file. It leaves the
// calling thread in there, and its descriptors open: the helper exits next.
func changeMount(change, path string) error {
	runtime.LockOSThread()
	// The helper has no right to copy a mount from the host's namespace, but has from its own.
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("unshare: %w", err)
	}
	switch change {
	case "show":
		return show(path, unix.MOUNT_ATTR_RDONLY)
	case "show-writable":
		return show(path, 0)
	}
	if err := enterMounts(); err != nil {
		return err
	}
	switch change {
	case "uncover":
		return unmount(path)
	case "remove":
		return removeMount(path)
	}
	return unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
}

func unmount(path string) error { return unix.Unmount(path, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW) }

// removeMount takes a folder's mount away together with its mount point, which would pass for an empty folder.
func removeMount(path string) error {
	if err := unmount(path); err != nil {
		return err
	}
	if parent, err := copyMount(filepath.Dir(path), unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}, 0); err == nil {
		_ = unix.Unlinkat(parent, filepath.Base(path), unix.AT_REMOVEDIR) // the mount is gone either way
	}
	return nil
}

func enterMounts() error { return unix.Setns(firstHelperFile, unix.CLONE_NEWNS) }

// openReal refuses a link on the way, which a command could have put there since the path was judged.
func openReal(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// copyMount gives a mount of path that is attached nowhere yet.
func copyMount(path string, attr unix.MountAttr, flags uint) (int, error) {
	source, err := openReal(path)
	if err != nil {
		return 0, err
	}
	tree, err := unix.OpenTree(source, "", unix.OPEN_TREE_CLONE|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	if err != nil {
		return 0, err
	}
	return tree, unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|flags, &attr)
}

func show(path string, attributes uint64) error {
	tree, err := copyMount(path, unix.MountAttr{Attr_set: attributes | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV}, unix.AT_RECURSIVE)
	if err != nil {
		return err
	}
	var st unix.Stat_t
	if err := errors.Join(unix.Fstat(tree, &st), enterMounts()); err != nil {
		return err
	}
	if err := makeMountPoint(path, st.Mode&unix.S_IFMT == unix.S_IFDIR); err != nil {
		return err
	}
	target, err := openReal(path)
	if err != nil {
		return err
	}
	return unix.MoveMount(tree, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// makeMountPoint makes what is missing of path. The folders that lead to a view's mounts are read-only, so it works
// through a writable copy of the last one that is there.
func makeMountPoint(path string, folder bool) error {
	dir := path
	for !realpath.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	if dir == path {
		return nil
	}
	parent, err := copyMount(dir, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}, 0)
	names := strings.Split(strings.TrimPrefix(path[len(dir):], "/"), "/")
	for i := 0; i < len(names) && err == nil; i++ {
		name := strings.Join(names[:i+1], "/")
		if folder || i < len(names)-1 {
			err = unix.Mkdirat(parent, name, 0o755)
		} else {
			err = unix.Mknodat(parent, name, unix.S_IFREG|0o600, 0)
		}
	}
	return err
}
