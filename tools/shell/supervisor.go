// Package shell runs commands so that they cannot hang, flood or outlive stet.
package shell

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// watchdog reads "+GROUP" and "-GROUP" lines, and kills what is left when its input closes. The kernel closes it
// however stet ends, kill -9 included. Where there is a /proc, the mark in $1 also finds those that left their group.
const watchdog = `
groups=' '
while read -r line; do
	id=${line#?}
	case $line in
	+*) groups="$groups$id " ;;
	-*) groups="${groups%% $id *} ${groups#* $id }" ;;
	esac
done
for id in $groups; do kill -s KILL -- "-$id"; done
for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do
	file=${file#/proc/}
	kill -s KILL "${file%/environ}"
done`

// Supervisor starts processes and sees to it that none is left behind. Its zero value is ready for use.
type Supervisor struct {
	mu       sync.Mutex
	watchdog *exec.Cmd
	orders   io.WriteCloser
	mark     string
	started  int
	live     map[*Process]bool
	closed   bool
}

// Start runs the command that build makes for an environment, with no terminal and no input.
func (s *Supervisor) Start(env []string, build func(env []string) (*exec.Cmd, error)) (*Process, error) {
	return s.StartWith((*exec.Cmd).Start, env, build)
}

// StartWith is Start with another way to begin the process, such as one that watches it.
func (s *Supervisor) StartWith(start func(*exec.Cmd) error, env []string, build func(env []string) (*exec.Cmd, error)) (*Process, error) {
	return s.start(env, build, func(cmd *exec.Cmd, p *Process) error {
		read, write, err := os.Pipe()
		if err != nil {
			return err
		}
		defer func() { _ = write.Close() }()
		cmd.Stdout, cmd.Stderr = write, write
		if cmd.SysProcAttr == nil {
			cmd.SysProcAttr = &syscall.SysProcAttr{}
		}
		// A session of its own has no /dev/tty, so a password prompt fails at once and cannot draw on the screen.
		cmd.SysProcAttr.Setsid = true
		if err := start(cmd); err != nil {
			_ = read.Close()
			return err
		}
		p.pid, p.pipe, p.wait = cmd.Process.Pid, read, func() int { return waitFor(cmd) }
		return nil
	})
}

// start supervises the process that begin starts. begin sets its pid, pipe and wait.
func (s *Supervisor) start(env []string, build func(env []string) (*exec.Cmd, error), begin func(*exec.Cmd, *Process) error) (*Process, error) {
	mark, err := s.nextMark()
	if err != nil {
		return nil, err
	}
	cmd, err := build(append(env[:len(env):len(env)], mark))
	if err != nil {
		return nil, err
	}
	exited, done := make(chan struct{}), make(chan struct{})
	p := &Process{Exited: exited, Done: done, mark: mark, gone: make(chan struct{})}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	if err := begin(cmd, p); err != nil {
		return nil, err
	}
	s.live[p] = true
	fmt.Fprintf(s.orders, "+%d\n", p.pid)
	go func() {
		p.follow(exited, done)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.live, p)
		fmt.Fprintf(s.orders, "-%d\n", p.pid)
	}()
	return p, nil
}

var errClosed = errors.New("stet is closing")

// nextMark gives a variable by which one command's descendants are known, and starts the watchdog on first use.
func (s *Supervisor) nextMark() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return "", errClosed
	}
	if s.watchdog == nil {
		mark := "STET_COMMAND=" + rand.Text()
		cmd := exec.Command("/bin/sh", "-c", watchdog, "stet-watchdog", mark)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}, &syscall.SysProcAttr{Setsid: true}
		orders, err := cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			return "", err
		}
		s.watchdog, s.orders, s.mark, s.live = cmd, orders, mark, map[*Process]bool{}
	}
	s.started++
	return fmt.Sprintf("%s-%d.", s.mark, s.started), nil
}

// Close ends everything that was started.
func (s *Supervisor) Close() {
	s.mu.Lock()
	idle := s.closed || s.watchdog == nil
	s.closed = true
	var stopping sync.WaitGroup
	for p := range s.live {
		stopping.Go(p.Stop)
	}
	s.mu.Unlock()
	stopping.Wait()
	if !idle {
		_ = s.orders.Close()
		_ = s.watchdog.Wait()
	}
}

// marked lists the processes that inherited mark. It finds none where there is no /proc.
func marked(mark string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(env, []byte(mark)) {
			pids = append(pids, pid)
		}
	}
	return pids
}
