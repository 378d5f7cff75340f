//go:build linux && (amd64 || arm64)

package watch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Available returns nil if commands can be watched here, and else an ErrUnavailable that says why not.
func Available() error { return available() }

var available = sync.OnceValue(func() error {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if level := strings.TrimSpace(string(scope)); level == "3" || level == "2" && os.Geteuid() != 0 {
		return fmt.Errorf("%w: kernel.yama.ptrace_scope is %s", ErrUnavailable, level)
	}
	result := make(chan error, 1)
	onSpareThread(func() { result <- probe() })
	if err := <-result; err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return nil
})

// probe tries what a container's own filter, or a /proc of another namespace, could deny.
func probe() error {
	self, word := caller(unix.Gettid()), new([8]byte)
	_, err := self.read(uint64(uintptr(unsafe.Pointer(word))), make([]byte, len(word)))
	runtime.KeepAlive(word)
	if err != nil {
		return fmt.Errorf("process_vm_readv: %w", err)
	}
	if link, _ := os.Readlink("/proc/thread-self"); link != fmt.Sprintf("%d/task/%d", os.Getpid(), self) {
		return errors.New("/proc does not show stet's processes")
	}
	fd, err := installFilter(false)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

// Start starts cmd with its calls, and those of all that it starts, reported to opts.Handle. None of them can gain
// privileges, as sudo would. After ErrUnavailable, cmd can still be started in the ordinary way.
func Start(cmd *exec.Cmd, opts Options) error {
	if err := Available(); err != nil {
		return err
	}
	program, err := os.Stat(cmd.Path)
	if err != nil {
		return cmp.Or(cmd.Err, err)
	}
	if program.Mode()&os.ModeSetuid != 0 && os.Geteuid() != 0 {
		return fmt.Errorf("%w: %s is setuid", ErrUnavailable, cmd.Path)
	}
	started := make(chan error, 1)
	onSpareThread(func() {
		fd, err := installFilter(opts.Reads)
		if err != nil {
			started <- fmt.Errorf("%w: %w", ErrUnavailable, err)
			return
		}
		listen(fd, opts)
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		pid := cmd.Process.Pid
		started <- nil
		// A child that asks to die with its parent dies with this thread, so the thread outlasts it.
		for errors.Is(unix.Waitid(unix.P_PID, pid, nil, unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
		}
	})
	return <-started
}

// onSpareThread runs work in the background on a thread that ends with it, since a filter can never be taken off.
// The runtime starts no other thread from a locked one, so only work's child processes inherit the filter.
func onSpareThread(work func()) {
	locked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() { // the main thread cannot end; holding it makes the next try get another
			onSpareThread(work)
			runtime.UnlockOSThread()
			close(locked)
			return
		}
		close(locked)
		work()
	}()
	<-locked
}
