//go:build linux && (amd64 || arm64)

package watch

import (
	"encoding/binary"
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// cwd stands for the working directory where a call takes no folder.
const cwd = unix.AT_FDCWD & 0xffffffff

// decode fills in the event. It returns false for a call that is of no interest, or that is bound to fail.
func (e *Event) decode(n *notification) bool {
	var failed error
	path := func(dir, address uint64, follow bool) string {
		path, err := caller(e.Thread).path(&e.listener.root, int(int32(dir)), address, follow)
		failed = errors.Join(failed, err)
		return path
	}
	open := func(dir, address, flags, mode uint64) {
		e.Op, e.Flags, e.Mode = Read, int(int32(flags)), uint32(mode)
		if flags&notAFile != 0 {
			e.Op = 0
		} else if flags&writing != 0 {
			e.Op = Write
		}
		const exclusive = unix.O_CREAT | unix.O_EXCL
		e.Path = path(dir, address, flags&unix.O_NOFOLLOW == 0 && flags&exclusive != exclusive)
	}
	a := n.args
	switch call := callTables()[n.arch][n.number&^x32]; call {
	case sysOpen:
		open(cwd, a[0], a[1], a[2])
	case sysCreat:
		open(cwd, a[0], unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC, a[1])
	case sysOpenat:
		open(a[0], a[1], a[2], a[3])
	case sysOpenat2:
		how := make([]byte, 16)
		_, failed = caller(e.Thread).read(a[2], how)
		open(a[0], a[1], binary.NativeEndian.Uint64(how), binary.NativeEndian.Uint64(how[8:]))
	case sysTruncate:
		e.Op, e.Path = Truncate, path(cwd, a[0], true)
	case sysRename:
		e.Op, e.From, e.Path = Rename, path(cwd, a[0], false), path(cwd, a[1], false)
	case sysRenameat, sysRenameat2:
		e.Op, e.From, e.Path = Rename, path(a[0], a[1], false), path(a[2], a[3], false)
		if call == sysRenameat2 {
			e.Flags = int(int32(a[4]))
		}
	case sysUnlink:
		e.Op, e.Path = Unlink, path(cwd, a[0], false)
	case sysUnlinkat:
		e.Op, e.Path = Unlink, path(a[0], a[1], false)
		if a[2]&unix.AT_REMOVEDIR != 0 {
			e.Op = Rmdir
		}
	case sysRmdir:
		e.Op, e.Path = Rmdir, path(cwd, a[0], false)
	case sysMkdir:
		e.Op, e.Path, e.Mode = Mkdir, path(cwd, a[0], false), uint32(a[1])
	case sysMkdirat:
		e.Op, e.Path, e.Mode = Mkdir, path(a[0], a[1], false), uint32(a[2])
	case sysMknod:
		e.Op, e.Path = Mknod, path(cwd, a[0], false)
	case sysMknodat:
		e.Op, e.Path = Mknod, path(a[0], a[1], false)
	case sysLink:
		e.Op, e.From, e.Path = Link, path(cwd, a[0], false), path(cwd, a[1], false)
	case sysLinkat:
		e.Op, e.From, e.Path = Link, path(a[0], a[1], a[4]&unix.AT_SYMLINK_FOLLOW != 0), path(a[2], a[3], false)
	case sysSymlink:
		e.Op, e.Path = Symlink, path(cwd, a[1], false)
	case sysSymlinkat:
		e.Op, e.Path = Symlink, path(a[1], a[2], false)
	case sysChmod:
		e.Op, e.Path, e.Mode = Chmod, path(cwd, a[0], true), uint32(a[1])
	case sysFchmod:
		e.Op, e.Mode = Chmod, uint32(a[1])
		e.Path, failed = caller(e.Thread).descriptor(int(int32(a[0])))
	case sysFchmodat, sysFchmodat2:
		follow := call == sysFchmodat || a[3]&unix.AT_SYMLINK_NOFOLLOW == 0
		e.Op, e.Path, e.Mode = Chmod, path(a[0], a[1], follow), uint32(a[2])
	case sysChangeRoot:
		e.listener.root.unshare()
	default:
		failed = e.decodeSocket(call, a)
	}
	if errors.Is(failed, fs.ErrPermission) {
		e.Unreadable, e.Path, e.From = true, "", ""
	}
	return e.Op != 0 && (failed == nil || e.Unreadable)
}
