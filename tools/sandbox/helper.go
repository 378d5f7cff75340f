package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"stet/internal/text/plain"
)

// helperFlag, as the first argument, makes any program that imports this package run a helper instead of its main.
const helperFlag = "--sandbox-helper"

// firstHelperFile is the descriptor of the first file that a helper is given.
const firstHelperFile = 4

func init() {
	if len(os.Args) < 3 || os.Args[1] != helperFlag {
		return
	}
	if err := helpers(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// helpers are the tasks that need rights inside the sandbox's namespaces. A Go program cannot enter a user namespace,
// since it has threads, so each task takes a process.
func helpers(name string, args []string) error {
	switch name {
	case "sockets":
		return serveSockets()
	case "show", "show-writable", "make-writable", "uncover", "remove":
		return changeMount(name, args[0])
	default:
		return fmt.Errorf("there is no helper %s for %q", name, args)
	}
}

// runHelper runs a task as root of the sandbox's user namespace, in its network, with the host's file system.
func (s *Sandbox) runHelper(name string, files []*os.File, args ...string) error {
	self, err := os.Open("/proc/self/exe") // by its name, it may have been replaced since
	if err != nil {
		return err
	}
	defer func() { _ = self.Close() }()
	s.mu.Lock()
	h := s.holder
	s.mu.Unlock()
	cmd := exec.Command(h.nsenter, slices.Concat(h.enterArguments(), []string{"/proc/self/fd/3", helperFlag, name}, args)...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", []string{}, append([]*os.File{self}, files...)
	out, err := cmd.CombinedOutput()
	if err != nil && len(out) > 0 {
		return errors.New(plain.Line(string(out), 300))
	}
	return err
}
