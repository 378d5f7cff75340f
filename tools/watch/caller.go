//go:build linux && (amd64 || arm64)

package watch

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// caller is the thread that waits in a call. It may have a view of the files that is unlike stet's.
type caller int

func (c caller) proc(name string) string { return "/proc/" + strconv.Itoa(int(c)) + "/" + name }

// sharedRoot keeps the root folder of a command's processes open, until one of them changes its own. Looking it up
// for each call would make that a third slower. Only the goroutine that receives calls uses it.
type sharedRoot struct {
	fd             int
	kept, diverged bool
}

func (r *sharedRoot) open(c caller) (fd int, err error) {
	if !r.kept {
		r.fd, err = unix.Open(c.proc("root"), unix.O_PATH|unix.O_CLOEXEC, 0)
		r.kept = err == nil && !r.diverged
	}
	return r.fd, err
}

func (r *sharedRoot) release(fd int) {
	if !r.kept {
		_ = unix.Close(fd)
	}
}

func (r *sharedRoot) unshare() {
	if r.kept {
		_ = unix.Close(r.fd)
	}
	r.kept, r.diverged = false, true
}

// read copies the caller's memory. It stops short at a page that is not mapped.
func (c caller) read(address uint64, into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	return unix.ProcessVMReadv(int(c), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
}

// field is a number in one of the caller's files under /proc, or 0.
func (c caller) field(file, name string, base int) int {
	text, _ := os.ReadFile(c.proc(file))
	_, rest, _ := strings.Cut(string(text), "\n"+name+":\t")
	digits, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseInt(digits, base, 0)
	return int(value)
}

// path reads a name from the caller's memory and resolves it.
func (c caller) path(shared *sharedRoot, dir int, address uint64, follow bool) (string, error) {
	for _, size := range []int{256, unix.PathMax} {
		buffer := make([]byte, size)
		n, err := c.read(address, buffer)
		if err != nil {
			return "", err
		}
		if name, _, found := bytes.Cut(buffer[:n], []byte{0}); found {
			return c.resolve(shared, dir, string(name), follow)
		}
	}
	return "", unix.ENAMETOOLONG
}

// descriptor is the path of something that the caller has open.
func (c caller) descriptor(fd int) (string, error) {
	link := "cwd"
	if fd != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(fd)
	}
	path, err := os.Readlink(c.proc(link))
	if err == nil && !filepath.IsAbs(path) { // a pipe or a socket
		err = unix.ENOENT
	}
	return path, err
}

// resolve makes name absolute and resolves its links, the last one only if follow is set.
func (c caller) resolve(shared *sharedRoot, dir int, name string, follow bool) (string, error) {
	if name == "" && dir == unix.AT_FDCWD {
		return "", unix.ENOENT
	}
	if !filepath.IsAbs(name) {
		base, err := c.descriptor(dir)
		if err != nil {
			return "", err
		}
		if !follow && !strings.Contains(name, "/") {
			return filepath.Join(base, name), nil
		}
		name = base + "/" + name
	}
	root, err := shared.open(c)
	if err != nil {
		return "", err
	}
	defer shared.release(root)
	// Most paths hold no link, which the kernel can tell in one call.
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	fd, err := unix.Openat2(root, name, &how)
	if err == nil {
		_ = unix.Close(fd)
	}
	if err == nil || errors.Is(err, unix.ENOENT) {
		return filepath.Clean(name), nil
	}
	return c.followLinks(root, name, follow)
}

// followLinks resolves an absolute path one name at a time. What does not exist is left as it is.
func (c caller) followLinks(root int, rest string, follow bool) (string, error) {
	done, buffer := "/", make([]byte, unix.PathMax)
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(done, name)
		target := ""
		if follow || strings.Trim(rest, "/") != "" {
			target = c.linkTarget(root, next, buffer)
		}
		if target == "" {
			done = next
			continue
		}
		links++
		if links > maxLinks {
			return "", unix.ELOOP
		}
		if filepath.IsAbs(target) {
			done = "/"
		}
		rest = target + "/" + rest
	}
	return done, nil
}

// linkTarget is empty for what is no link to a path.
func (c caller) linkTarget(root int, path string, buffer []byte) string {
	// These two lead to whoever reads them, so the caller's are looked up by its id.
	for _, self := range []string{"/proc/self/", "/proc/thread-self/"} {
		if name, own := strings.CutPrefix(path+"/", self); own {
			target, _ := os.Readlink(c.proc(strings.TrimSuffix(name, "/")))
			if !filepath.IsAbs(target) {
				return ""
			}
			return target
		}
	}
	n, err := unix.Readlinkat(root, "."+path, buffer)
	if err != nil {
		return ""
	}
	return string(buffer[:n])
}
