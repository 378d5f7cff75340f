package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"stet/cmd/bench/script"
	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

const (
	patience   = 5 * time.Minute        // how long another process may take over one prompt
	startPause = time.Second            // before the first prompt
	turnPause  = 200 * time.Millisecond // between an answer and the next prompt
)

// timing is what one run took.
type timing struct {
	lags                 map[lagKind][]time.Duration
	ownCPU, allCPU       time.Duration // without and with the commands that it ran
	ownMemory, allMemory int64         // peak bytes, without and with the processes that it keeps
}

// terminal is an agent's real program in a terminal emulator.
type terminal struct {
	*screen.Screen
	watch *stopwatch
}

// timeRun plays the work in a tree, with a new home, and then puts the tree back.
func (b *bench) timeRun(c contender, work *script.Work, tree string) (t timing, err error) {
	s, err := b.newStage(work, c.tools)
	if err != nil {
		return t, err
	}
	defer s.Close()
	watch := newStopwatch(s)
	front := httptest.NewServer(watch)
	defer front.Close()
	s.Root, s.URL, s.Env = tree, front.URL, append(s.Env, sim.ProviderEnv(front.URL)...)
	cmd, err := c.command(s)
	if err != nil {
		return t, err
	}
	watch.start(readyLag)
	window, err := screen.Start(cmd, screen.Options{Width: 120, Height: 40})
	if err != nil {
		return t, err
	}
	defer window.Close()
	_, id, _ := strings.Cut(b.model.ref, "/")
	if _, err := window.See(id); err != nil {
		return t, err
	}
	watch.stop()
	time.Sleep(startPause)
	if err := s.play(terminal{window, watch}); err != nil {
		return t, err
	}
	for _, pid := range family(cmd.Process.Pid) {
		own, children := cpuTime(pid)
		t.ownCPU += own
		t.allCPU += own + children
		t.allMemory += peakMemory(pid)
	}
	t.ownMemory = peakMemory(cmd.Process.Pid)
	window.Close()
	front.Close()
	t.lags = watch.lags
	return t, git(tree, "checkout -q work", "clean -fdq work")
}

func (terminal) wait(time.Duration) error { return nil }

func (t terminal) send(prompt string) error {
	if err := t.Type(prompt); err != nil {
		return err
	}
	time.Sleep(turnPause)
	t.watch.start(promptLag)
	if err := t.Type(screen.Enter); err != nil {
		return err
	}
	select {
	case <-t.watch.answered:
		time.Sleep(turnPause)
		return nil
	case <-time.After(patience):
		return errors.New("the turn has not ended; the terminal shows:\n" + t.Look().Text())
	}
}

// family lists a process and its live descendants.
func family(pid int) []int {
	found := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(field)
			found = append(found, family(child)...)
		}
	}
	return found
}

// cpuTime gives that of a live process, and that of the children which it has waited for.
func cpuTime(pid int) (own, children time.Duration) {
	const clockTick = 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 15 {
		return 0, 0
	}
	var ticks [4]time.Duration // user and system time, of the process and then of its children
	_, _ = fmt.Sscan(strings.Join(fields[11:15], " "), &ticks[0], &ticks[1], &ticks[2], &ticks[3])
	return (ticks[0] + ticks[1]) * clockTick, (ticks[2] + ticks[3]) * clockTick
}

func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kilobytes int64
	_, _ = fmt.Sscan(string(line), &kilobytes)
	return kilobytes << 10
}
