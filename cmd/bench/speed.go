package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"stet/cmd/bench/recorded"
	"stet/cmd/bench/script"
	"stet/cmd/internal/harness"
	"stet/internal/llm/sim"
)

// contender is an agent's real program, as a person would start it.
type contender struct {
	name    string
	tools   func(script.Action) sim.Call
	command func(*stage) (*exec.Cmd, error)
}

func (b *bench) contenders() []contender {
	stet := func(name string, flags ...string) contender {
		return contender{name, stetTools, func(s *stage) (*exec.Cmd, error) {
			return s.Command(append(flags, "--model", b.model.ref)...), nil
		}}
	}
	list := []contender{stet("stet"), stet("stet, yolo", "--mode", "yolo")}
	if b.pi != "" {
		list = append(list, contender{"Pi", piTools, func(s *stage) (*exec.Cmd, error) { return b.piCommand(s) }})
	}
	return list
}

// printSpeed times the session that nine in ten do not exceed in size. The agents take turns, so that they meet the same load.
func (b *bench) printSpeed(out io.Writer, shapes []recorded.Session) (err error) {
	if runtime.GOOS != "linux" {
		return errors.New("speed reads memory and CPU time from /proc, so it needs Linux")
	}
	if b.binary == "" {
		if b.binary, err = harness.Build(b.dir); err != nil {
			return err
		}
	}
	work := withScripts(script.Plan(shapes[len(shapes)*9/10]))
	trees := []int{0}
	if b.files > 0 {
		trees = append(trees, b.files)
	}
	rows := []string{"files\tagent\tready\tprompt\tread\tedit\tcat\tscript\town CPU\tall CPU\town memory\tall memory"}
	for _, extra := range trees {
		tree, err := b.newTree(work, extra)
		if err != nil {
			return err
		}
		contenders := b.contenders()
		runs := make([][]timing, len(contenders))
		for range b.runs {
			for i, c := range contenders {
				t, err := b.timeRun(c, work, tree)
				if err != nil {
					return fmt.Errorf("timing %s: %w", c.name, err)
				}
				runs[i] = append(runs[i], t)
			}
		}
		for i, c := range contenders {
			rows = append(rows, fmt.Sprintf("%d\t%s\t%s", len(work.Files)+extra, c.name, speedRow(runs[i])))
		}
	}
	steps := 0
	for _, turn := range work.Turns {
		steps += len(turn.Steps)
	}
	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Fprintf(out, "%d prompts and %d steps in a terminal; medians of %d runs; %d cores, load %.4s\n", len(work.Turns), steps, b.runs, runtime.NumCPU(), load)
	table(out, rows...)
	return nil
}

func speedRow(runs []timing) string {
	lags := map[lagKind][]time.Duration{}
	var own, all []time.Duration
	var ownMB, allMB []float64
	for _, t := range runs {
		for kind, list := range t.lags {
			lags[kind] = append(lags[kind], list...)
		}
		own, all = append(own, t.ownCPU), append(all, t.allCPU)
		ownMB, allMB = append(ownMB, float64(t.ownMemory)/1e6), append(allMB, float64(t.allMemory)/1e6)
	}
	var row strings.Builder
	for _, kind := range []lagKind{readyLag, promptLag, readLag, editLag, catLag, scriptLag} {
		fmt.Fprintf(&row, "%.1f ms\t", median(lags[kind]).Seconds()*1000)
	}
	return fmt.Sprintf("%s%.2f s\t%.2f s\t%.0f MB\t%.0f MB", &row, median(own).Seconds(), median(all).Seconds(), median(ownMB), median(allMB))
}

// scriptPrefix starts a command of which no agent can tell that it only reads.
const scriptPrefix = "sh run.sh "

// withScripts runs the commands of every other step through a script, as builds and tests are. It shortens the
// prompts to what one would type.
func withScripts(work *script.Work) *script.Work {
	work.Files["run.sh"] = "exec \"$@\"\n"
	for n, turn := range work.Turns {
		work.Turns[n].Prompt = strings.TrimSpace(turn.Prompt[:min(len(turn.Prompt), 60)])
		for i, step := range turn.Steps {
			for j, action := range step.Actions {
				if command, ok := action.(script.Command); ok && i%2 == 0 {
					step.Actions[j] = script.Command{Line: scriptPrefix + command.Line}
				}
			}
		}
	}
	return work
}

// newTree makes a git repository of the work's files and so many others, a hundred to a folder.
func (b *bench) newTree(work *script.Work, extra int) (string, error) {
	root := filepath.Join(b.dir, fmt.Sprint("tree", extra))
	others := map[string]string{}
	for i := range extra {
		others[fmt.Sprintf("pkg%d/part%d/file%d.go", i/2000, i/100, i)] = strings.Repeat(fmt.Sprintf("const value%d = %d\n", i, i), 100)
	}
	if err := errors.Join(writeFiles(root, work.Files), writeFiles(root, others)); err != nil {
		return "", err
	}
	// With that threshold the objects go into one pack, as they do in a clone.
	return root, git(root, "init -q", "-c core.bigFileThreshold=1 add -A", "commit -q -m start")
}

func git(root string, commands ...string) error {
	for _, command := range commands {
		cmd := exec.Command("git", strings.Fields("-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 "+command)...)
		cmd.Dir, cmd.Env = root, []string{"PATH=" + os.Getenv("PATH")}
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", command, err, out)
		}
	}
	return nil
}
