package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"stet/internal/llm/sim"
)

// Four sessions, one on each wire, are killed 50 times each. The first has the sandbox, where there is one.
func TestCrashes(t *testing.T) {
	for seed, model := range []string{"anthropic", "openai", "deepseek", "gemini"} {
		t.Run(model, func(t *testing.T) {
			c := crashes{user: newUser(t), random: rand.New(rand.NewPCG(uint64(seed), 7)), mode: "yolo"}
			if seed == 0 {
				c.mode = "auto"
			}
			c.write("notes.txt", "END\n")
			c.turn("Start", "--model", model)
			events := c.work(-1)
			for c.kills < 50 {
				c.work(c.random.IntN(events))
				c.resume()
			}
			c.unbroken()
			c.ok("audit")
			stored := map[string]string{}
			for _, n := range c.tree() {
				stored[n.ID] = n.Kind + n.Text
			}
			for _, n := range c.reported {
				equal(t, "node "+n.ID, stored[n.ID], n.Kind+n.Text)
			}
			for _, name := range []string{"ran.txt", "notes.txt"} {
				lines := slices.Sorted(strings.Lines(c.read(name)))
				equal(t, "repeated lines in "+name, len(lines)-len(slices.Compact(slices.Clone(lines))), 0)
			}
			c.work(-1)
			entries, err := os.ReadDir(c.Root)
			check(t, err)
			for _, entry := range entries {
				if !strings.HasPrefix(entry.Name(), ".stet-") { // the draft of a write that was killed
					holds(t, "made notes.txt ran.txt", entry.Name())
				}
			}
			t.Logf("%d kills in %d turns; %d nodes had been reported, and %d commands ran", c.kills, c.turns, len(c.reported), strings.Count(c.read("ran.txt"), "\n"))
		})
	}
}

type crashes struct {
	user
	random       *rand.Rand
	mode         string
	turns, kills int
	reported     []node   // by events, which promise that they are stored
	answers      []string // of finished turns
}

// work runs a turn of parallel reads, edits and commands, and kills it soon after so many events, unless that is negative.
func (c *crashes) work(killAfter int) (events int) {
	c.turns++
	name := fmt.Sprint("turn-", c.turns)
	c.Sim.Set(func(o *sim.Options) {
		o.Script = sim.Sequence(
			sim.Reply{Thinking: "First a look.", Calls: []sim.Call{call("read", "file", "notes.txt"), call("grep", "pattern", "END"), call("glob", "pattern", "n*")}},
			sim.Reply{Text: "Now the changes.", Pace: 100 * time.Microsecond, Calls: []sim.Call{
				call("edit", "file", "notes.txt", "find", "END\n", "replace", name+"\nEND\n"),
				bash("echo " + name + " >>ran.txt"),
				call("write", "file", "made/"+name, "text", name+" is whole"),
				bash("echo " + name + " again >>ran.txt"),
			}},
			sim.Reply{Text: "Finished " + name + "."})
	})
	p, out := c.intoPipe(turnArgs("Do "+name, "--continue", "--mode", c.mode)...)
	delay := time.Duration(c.random.IntN(4000)) * time.Microsecond
	if killAfter == 0 {
		delay *= 5 // anywhere in the start-up
	}
	for lines := bufio.NewReader(out); ; events++ {
		if events == killAfter {
			defer time.AfterFunc(delay, func() { _ = p.Process.Kill() }).Stop()
		}
		line, err := lines.ReadString('\n')
		if err != nil {
			equal(c.t, "the end of the events", err, io.EOF)
			break
		}
		switch {
		case strings.HasPrefix(line, `{"type":"node"`):
			c.reported = append(c.reported, decode[struct {
				Node node `json:"node"`
			}](c.t, line).Node)
		case strings.HasPrefix(line, `{"type":"result"`):
			c.answers = append(c.answers, "Finished "+name+".")
			equal(c.t, "the answer", decode[result](c.t, line).Text, "Finished "+name+".")
		}
	}
	if o := p.wait(); o.code < 0 {
		c.kills++
	} else {
		c.exits(0, o)
	}
	if made := c.read("made/" + name); made != absent && made != "" { // a new file gets its name just before its text
		equal(c.t, "a written file", made, name+" is whole")
	}
	return events
}

// resume sends a prompt that the model answers without calls, so that any call is a rerun.
func (c *crashes) resume() {
	c.Sim.Set(func(o *sim.Options) { o.Script = nil })
	o := c.exits(0, c.run(turnArgs("Go on", "--continue")...))
	if strings.Contains(o.out, `{"type":"call"`) || strings.Contains(o.out, `{"type":"warning"`) {
		c.t.Fatalf("resuming after turn %d ran a call or warned:\n%s", c.turns, o.out)
	}
	if !strings.HasSuffix(c.read("notes.txt"), "END\n") {
		c.t.Fatalf("turn %d tore an edit", c.turns)
	}
	for _, answer := range c.answers {
		equal(c.t, "whether the model has "+answer, c.last().Contains(answer), true)
	}
}
