package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"stet/internal/files/filelock"
)

// reserved are stet's own settings, which a command must not create. keeperScript names them too.
var reserved = []string{".stet", ".mcp.json"}

// reserve puts an empty folder where a reserved name is free, since a mount needs something to cover, and returns
// those paths. The folders go when no command in any process needs them: each holds a shared lock on the project.
// Bubblewrap must write to status as it starts, and keep it open until the command's last process has ended.
func reserve(v view, keeperDone <-chan struct{}) (held []string, status *os.File, err error) {
	lock, err := os.Open(v.root)
	if err != nil {
		return nil, nil, err
	}
	watch, status, err := os.Pipe()
	if err != nil {
		_ = lock.Close()
		return nil, nil, err
	}
	// Never waits: another program's lock on the folder must not hang stet. A sweep holds it for microseconds.
	for range 1000 {
		if !errors.Is(filelock.Try(lock, filelock.Shared), filelock.ErrHeld) {
			break
		}
		time.Sleep(100 * time.Microsecond)
	}
	for _, name := range reserved {
		path := filepath.Join(v.root, name)
		_ = os.Mkdir(path, fs.ModeSticky|0o700) // where stet cannot, a command cannot either
		if Placeholder(path) {
			held = append(held, path)
		}
	}
	ended := make(chan struct{})
	go func() {
		_, _ = watch.Read(make([]byte, 1))
		syscall.ForkLock.RLock() // orders this after the caller's Start, which is the last to use the file
		_ = status.Close()
		syscall.ForkLock.RUnlock()
		_, _ = io.Copy(io.Discard, watch)
		close(ended)
	}()
	go func() {
		select {
		case <-ended:
		case <-keeperDone:
		}
		sweep(v, lock)
		_, _ = watch.Close(), lock.Close()
	}()
	return held, status, nil
}

// Placeholder reports whether path is an empty folder that only holds a name while confined commands run, and so
// counts as absent. The sticky bit tells it from the person's own.
func Placeholder(path string) bool {
	if !strings.HasPrefix(filepath.Base(path), ".") {
		return false // scans ask this of every folder
	}
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() || info.Mode()&fs.ModeSticky == 0 {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

func sweep(v view, lock *os.File) {
	if v.repo.top != "" {
		// This file would make git take its settings from another folder. Git never writes one here, and fails on a
		// placeholder for it.
		_ = os.Remove(v.repo.common + "/commondir")
	}
	if errors.Is(filelock.Try(lock, filelock.Exclusive), filelock.ErrHeld) {
		return
	}
	for _, name := range reserved {
		if path := filepath.Join(v.root, name); Placeholder(path) {
			_ = syscall.Rmdir(path)
		}
	}
}
