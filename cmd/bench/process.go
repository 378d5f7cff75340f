package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"stet/internal/llm/sim"
)

// patience is how long another process may take over one prompt.
const patience = 5 * time.Minute

// printer is an agent's real binary in print mode, and what each of its runs took.
type printer struct {
	name    string
	tools   func(action) sim.Call
	command func(s *stage, prompt string) (*exec.Cmd, error)

	wall, cpu []time.Duration
	peak      []int64 // bytes
}

func (b *bench) printers() []*printer {
	list := []*printer{{name: "stet", tools: stetTools, command: func(s *stage, prompt string) (*exec.Cmd, error) {
		return s.Command("--model", b.model.ref, "--mode", "yolo", "-p", prompt), nil
	}}}
	if b.pi != "" {
		list = append(list, &printer{name: "Pi", tools: piTools, command: func(s *stage, prompt string) (*exec.Cmd, error) {
			return b.piCommand(s, "--print", prompt)
		}})
	}
	return list
}

// race has the binaries take turns at one prompt, so that they meet the same load. The first round warms the
// system's caches and Node's, and is not counted.
func (b *bench) race(t turn) ([]*printer, error) {
	printers := b.printers()
	for round := range b.runs + 1 {
		for _, p := range printers {
			s, err := b.newStage(p.tools)
			if err == nil {
				err = s.play(printRun{p, s}, []turn{t})
				s.Close()
			}
			if err != nil {
				return nil, fmt.Errorf("%s in print mode: %w", p.name, err)
			}
			if round == 0 {
				p.wall, p.cpu, p.peak = nil, nil, nil
			}
		}
	}
	return printers, nil
}

type printRun struct {
	*printer
	*stage
}

func (printRun) wait(time.Duration) error { return nil }

func (r printRun) send(prompt string) error {
	cmd, err := r.command(r.stage, prompt)
	if err != nil {
		return err
	}
	var complaint bytes.Buffer
	var peak int64
	cmd.Stderr = &complaint
	r.mu.Lock() // the model waits until the process is known
	r.atEnd = func() { peak = highWater(cmd.Process.Pid) }
	start := time.Now()
	err = cmd.Start()
	r.mu.Unlock()
	if err != nil {
		return err
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%w: %q", err, complaint.Bytes())
	}
	wall, state := time.Since(start), cmd.ProcessState
	r.mu.Lock()
	defer r.mu.Unlock()
	if runtime.GOOS == "darwin" {
		peak = state.SysUsage().(*syscall.Rusage).Maxrss
	}
	r.wall, r.cpu, r.peak = append(r.wall, wall), append(r.cpu, state.UserTime()+state.SystemTime()), append(r.peak, peak)
	return nil
}

// highWater is the peak memory of a live process on Linux, whose rusage would count the memory of its parent.
func highWater(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kilobytes int64
	_, _ = fmt.Sscan(string(line), &kilobytes)
	return kilobytes << 10
}
