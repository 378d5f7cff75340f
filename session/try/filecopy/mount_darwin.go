package filecopy

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// A namespace stands for nothing on macOS, where a process cannot have mounts of its own.
type namespace struct{}

func namespaceFor([]mount) (namespace, bool) { return namespace{}, false }

func (namespace) command(_ []mount, args []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, err
}

func (namespace) hideBeneath(string) {}

// Enter has nothing to mount on macOS.
func Enter() {}

// cloneTree takes one call on APFS, and no space until a file changes.
func cloneTree(from, to string) error { return unix.Clonefile(from, to, unix.CLONE_NOFOLLOW) }
