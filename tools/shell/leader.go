package shell

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A command with a terminal runs under a second stet, which does for it what a shell does for a job. Without such a
// parent in its session, Ctrl+Z could not stop it, and what it leaves running would be hung up on.

// startsForward is false where a command cannot be seen to wait for input. There it starts in its terminal's background,
// so that the kernel stops it as soon as it reads or changes the modes.
const startsForward = runtime.GOOS == "linux"

// leaderFlag, as the first argument, makes any program that imports this package lead a session instead of running its main.
const leaderFlag = "--terminal-leader"

// What the leader reports on its socket, each with a number. Any byte in the other direction has the command go on.
const (
	reportStarted   = "started" // with its process id
	reportWants     = "wants"   // it was stopped for using the terminal from the background
	reportSuspended = "suspended"
	reportExited    = "exited" // with its code
)

func init() {
	if len(os.Args) < 4 || os.Args[1] != leaderFlag {
		return
	}
	if err := lead(os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// underLeader rewrites a command so that a leader runs it.
func underLeader(cmd *exec.Cmd, socket *os.File) (err error) {
	cmd.Args, cmd.ExtraFiles = append([]string{"stet", leaderFlag, cmd.Path}, cmd.Args...), []*os.File{socket}
	cmd.Path = "/proc/self/exe" // by its name, it may have been replaced since
	if _, missing := os.Stat(cmd.Path); missing != nil {
		cmd.Path, err = os.Executable()
	}
	return err
}

func lead(program string, args []string) error {
	const socketFile = 3
	syscall.CloseOnExec(socketFile)
	socket := os.NewFile(socketFile, "socket")
	// These are for the command. Were they ignored instead of caught, it would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU)
	pid, err := syscall.ForkExec(program, args, &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true, Foreground: startsForward},
	})
	if err != nil {
		return fmt.Errorf("%s: %w", program, err)
	}
	signal.Ignore(syscall.SIGTTOU) // to take the terminal back from the background
	fmt.Fprintln(socket, reportStarted, pid)
	go func() {
		for {
			if _, err := socket.Read(make([]byte, 1)); err != nil {
				os.Exit(0) // stet has gone
			}
			// The command may have passed the terminal on, as a shell does.
			if holder, _ := unix.IoctlGetInt(0, unix.TIOCGPGRP); holder == os.Getpid() {
				bringForward(pid)
			}
			_ = syscall.Kill(-pid, syscall.SIGCONT)
		}
	}()
	code, err := reportStops(socket, pid)
	if err != nil {
		return err
	}
	// The leader's end would hang up on what the command has left running. It lets go of the output and stays.
	bringForward(os.Getpid())
	for fd := range 3 {
		_ = syscall.Close(fd)
	}
	fmt.Fprintln(socket, reportExited, code)
	for syscall.Kill(-pid, 0) == nil {
		time.Sleep(time.Second)
	}
	return nil
}

// reportStops waits for a command's end, and gives its exit code.
func reportStops(socket *os.File, pid int) (int, error) {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case err == syscall.EINTR:
		case err != nil:
			return 0, err
		case status.Exited() || status.Signaled():
			return exitCode(status), nil
		case status.StopSignal() == syscall.SIGTTIN || status.StopSignal() == syscall.SIGTTOU:
			fmt.Fprintln(socket, reportWants, 0)
		default:
			fmt.Fprintln(socket, reportSuspended, 0)
		}
	}
}

// bringForward fails only for a group that has ended.
func bringForward(group int) { _ = unix.IoctlSetPointerInt(0, unix.TIOCSPGRP, group) }
