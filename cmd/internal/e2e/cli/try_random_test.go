package cli_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"stet/internal/llm/sim"
)

// tryWorld is a project whose every line says who wrote it. Each attempt and the person write lines that nobody has
// written before, so a line is lost if no jump brings it back.
type tryWorld struct {
	user
	random *rand.Rand

	mu      sync.Mutex
	written int
	mine    map[[2]int]string // the person's latest line, by file and place
}

const tryFiles, tryLines = 3, 12

// change picks a line, and gives the command that writes a new word there. An attempt's are even and the person's odd,
// so that their edits meet, side by side, without one replacing the other.
func (w *tryWorld) change(who string, odd int) (command, word string, at [2]int) {
	w.written++
	at, word = [2]int{w.random.IntN(tryFiles), 2*w.random.IntN(tryLines/2) + 2 - odd}, fmt.Sprintf("%s-%d.", who, w.written)
	return fmt.Sprintf("sed -i '%ds/.*/%s/' f%d", at[1], word, at[0]), word, at
}

func (w *tryWorld) editByHand() {
	command, word, at := w.change("mine", 1)
	if w.script(command).Run() == nil {
		w.mine[at] = word
	}
}

func (w *tryWorld) mineAreThere(after string) {
	w.t.Helper()
	for at, word := range w.mine {
		if lines := strings.Split(w.read(fmt.Sprint("f", at[0])), "\n"); len(lines) != tryLines+1 || lines[at[1]-1] != word {
			w.t.Fatalf("after %s, line %d of f%d is no longer %s: %q", after, at[1], at[0], word, lines)
		}
	}
}

// children lists the attempts of a stet.
func children(pid int) (pids []int) {
	tasks, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, task := range tasks {
		list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/children", pid, task.Name()))
		for word := range strings.FieldsSeq(string(list)) {
			var child int
			_, _ = fmt.Sscan(word, &child)
			if line, _ := os.ReadFile("/proc/" + word + "/cmdline"); strings.HasSuffix(string(line), "--attempt\x00") {
				pids = append(pids, child)
			}
		}
	}
	return pids
}

// try runs one, with hand edits in its midst and perhaps a kill. It gives the last word of each attempt that finished,
// by its node.
func (w *tryWorld) try() map[string]string {
	ending, killAt := w.random.IntN(5), 2+w.random.IntN(6)
	requests, words, started := 0, map[int]string{}, make(chan *process, 1)
	running := sync.OnceValue(func() *process { return <-started })
	w.attemptsWill(func(n, step int) []sim.Call {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.random.IntN(3) == 0 {
			w.editByHand()
		}
		requests++
		if pid := running().Process.Pid; requests == killAt {
			attempts := children(pid)
			victims := [][]int{{pid}, attempts[:min(1, len(attempts))], append(attempts, pid), nil, nil}[ending]
			for _, victim := range victims {
				_ = syscall.Kill(victim, syscall.SIGKILL)
			}
		}
		if step == 2 {
			return nil
		}
		command, word, _ := w.change(fmt.Sprint("attempt", n), 0)
		words[n] = word
		return []sim.Call{call("write", "file", "by-"+word, "text", word), bash(command)}
	})
	before := w.head()
	p := w.start(w.Command(turnArgs("-c", "Work", "--try", "3", "--check", "true")...))
	started <- p
	o := p.wait()
	w.copiesGo()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.mineAreThere("a try")
	if o.code < 0 {
		equal(w.t, "the head after a crash", w.head(), before)
		return nil
	}
	finished := map[string]string{}
	for i, a := range w.resultOf(o).Attempts {
		if a.Error == "" {
			finished[a.Node] = words[i+1]
		}
	}
	if len(finished) < 2 {
		w.t.Fatalf("one kill at most has left %d attempts:\n%s", len(finished), o.err)
	}
	return finished
}

func TestAttemptsHandEditsKillsAndJumpsLoseNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &tryWorld{user: newUser(t), random: rand.New(rand.NewPCG(seed, 18)), mine: map[[2]int]string{}}
			for i := range tryFiles {
				w.sh(fmt.Sprintf("seq %d >f%d", tryLines, i))
			}
			w.turn("Start")
			ends := map[string]string{}
			for range 4 {
				maps.Copy(ends, w.try())
				for _, node := range slices.Sorted(maps.Keys(ends)) {
					if w.random.IntN(3) > 0 {
						continue
					}
					w.editByHand()
					w.run("rewind", node) // which fails where it leaves a conflict alone
					w.mineAreThere("a jump")
					equal(t, "the attempt's own file", w.read("by-"+ends[node]), ends[node])
				}
			}
			w.turn("-c", "Go on")
			for node, word := range ends {
				w.ok("rewind", "--force", node)
				holds(t, w.sh("cat f?"), word)
			}
			for _, e := range w.Sim.Ledger() {
				if e.Kind == sim.Rejected {
					t.Errorf("a request was refused: %s", e.Note)
				}
			}
		})
	}
}
