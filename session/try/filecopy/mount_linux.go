package filecopy

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"
)

// A namespace is how a process gets mounts of its own.
type namespace int

const (
	noNamespace namespace = iota
	asRoot
	asUser // inside a user namespace, in which the process keeps its ids
)

const (
	mountFlag = "--mount-copy"
	self      = "/proc/self/exe" // by its name, it may have been replaced since
)

// setup is the mount helper's argument.
type setup struct {
	Namespace namespace
	Mounts    []mount
}

// namespaceFor finds one in which the mounts can be made, by making them.
func namespaceFor(mounts []mount) (namespace, bool) {
	for _, ns := range []namespace{asRoot, asUser} {
		if ns == asRoot && os.Geteuid() != 0 {
			continue
		}
		if cmd, err := ns.command(mounts, nil); err == nil && cmd.Run() == nil {
			return ns, true
		}
	}
	return noNamespace, false
}

// command makes the mounts, and then runs this program with args, if there are any.
func (ns namespace) command(mounts []mount, args []string) (*exec.Cmd, error) {
	attr := &syscall.SysProcAttr{Setsid: true}
	if ns != noNamespace {
		text, err := json.Marshal(setup{ns, mounts})
		if err != nil {
			return nil, err
		}
		attr.Cloneflags, args = unix.CLONE_NEWNS, append([]string{mountFlag, string(text)}, args...)
	}
	if ns == asUser {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		// An overlay does its own work with the rights of whoever mounted it.
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_FSETID}
	}
	cmd := exec.Command(self, args...)
	cmd.Args[0], cmd.SysProcAttr = os.Args[0], attr
	return cmd, nil
}

// Enter does nothing, unless Command has started this process. Then it mounts the copy and starts the program afresh.
func Enter() {
	if len(os.Args) < 3 || os.Args[1] != mountFlag {
		return
	}
	if err := mountAndRun(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func mountAndRun(text string, args []string) error {
	var s setup
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return err
	}
	// Otherwise the mounts would spread to the person's own view.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("parting the mounts: %w", err)
	}
	for _, m := range s.Mounts {
		if err := m.make(s.Namespace); err != nil {
			return fmt.Errorf("mounting a copy of %s: %w", m.Target, err)
		}
	}
	if len(args) == 0 {
		return nil
	}
	runtime.LockOSThread() // rights belong to a thread
	if s.Namespace == asUser {
		var none [2]unix.CapUserData
		if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil && os.Geteuid() != 0 {
			return err
		}
	}
	return syscall.Exec(self, append(os.Args[:1:1], args...), os.Environ())
}

func (m mount) make(ns namespace) (err error) {
	if len(m.Lower) == 0 {
		return unix.Mount(m.Upper, m.Target, "", unix.MS_BIND|unix.MS_REC, "")
	}
	// A descriptor's name holds none of the commas and colons that a path may.
	name := func(path string) string {
		fd, failed := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		err = errors.Join(err, failed)
		return fmt.Sprint("/proc/self/fd/", fd)
	}
	var lower []string
	for _, path := range m.Lower {
		lower = append(lower, name(path))
	}
	// Only root's overlay can rename a folder that comes from a lower layer.
	features := "redirect_dir=on"
	if ns == asUser {
		features = "userxattr"
	}
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,index=off,metacopy=off,%s", strings.Join(lower, ":"), name(m.Upper), name(m.Work), features)
	if err != nil {
		return err
	}
	// A copy need not outlast a power cut, and without "volatile" its unmounting would flush the whole file system.
	return unix.Mount("overlay", m.Target, "overlay", 0, options+",volatile")
}

// hideBeneath makes a layer's folder hide those of its name in the layers below.
func (ns namespace) hideBeneath(dir string) {
	name := "trusted.overlay.opaque"
	if ns == asUser {
		name = "user.overlay.opaque"
	}
	_ = unix.Setxattr(dir, name, []byte("y"), 0) // failing, files that the person adds there show through
}

// cloneTree is not possible on Linux, where files are cloned one by one.
func cloneTree(_, _ string) error { return errors.ErrUnsupported }
