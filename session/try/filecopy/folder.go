package filecopy

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"stet/internal/files/filelock"
)

// A folder holds a set's files for as long as any process uses them. A small shell process then removes it, however
// they ended: it waits for the end of a pipe that each of them holds.
type folder struct {
	path    string
	inUse   *os.File
	remover *exec.Cmd
}

// inUseFile is the descriptor at which a started process has the pipe.
const inUseFile = 3

// removal copes with the folders that an overlay, or Go's module cache, leaves unreadable or read-only, and with killed
// commands that write for a moment longer.
const removal = `rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; } || { sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"; }`

func shell(script, path string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", script, "stet-copies", path)
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func newFolder(base string) (f *folder, err error) {
	if err := os.MkdirAll(base, 0o700); err != nil {
		return nil, err
	}
	// The lock on the base keeps a new folder from being taken for an abandoned one before it has its own.
	err = filelock.InFolder(base, func() error {
		removeAbandoned(base)
		f, err = startFolder(filepath.Join(base, rand.Text()[:10]))
		return err
	})
	return f, err
}

func startFolder(path string) (*folder, error) {
	if err := os.Mkdir(path, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }() // the remover keeps the lock
	wait, inUse, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = wait.Close() }()
	remover := shell("trap '' HUP INT TERM; read -r line; "+removal, path)
	remover.Stdin, remover.ExtraFiles = wait, []*os.File{lock}
	if err := errors.Join(filelock.Try(lock, filelock.Exclusive), remover.Start()); err != nil {
		return nil, errors.Join(err, inUse.Close())
	}
	return &folder{path, inUse, remover}, nil
}

func removeAbandoned(base string) {
	entries, _ := os.ReadDir(base)
	for _, entry := range entries {
		dir, err := os.Open(filepath.Join(base, entry.Name()))
		if err != nil {
			continue
		}
		if entry.IsDir() && filelock.Try(dir, filelock.Exclusive) == nil {
			_ = shell(removal, dir.Name()).Run() // the next set tries again
		}
		_ = dir.Close()
	}
}

// remove waits only a moment, since large copies take long to delete and the remover goes on by itself.
func (f *folder) remove() {
	removed := make(chan struct{})
	go func() {
		_, _ = f.inUse.Close(), f.remover.Wait() // what is left, the next set removes
		close(removed)
	}()
	select {
	case <-removed:
	case <-time.After(time.Second):
	}
}

// Hold is for a process that Command has started. It keeps its copy until it ends, and its own children from doing so.
func Hold() { syscall.CloseOnExec(inUseFile) }
