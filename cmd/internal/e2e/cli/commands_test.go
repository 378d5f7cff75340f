package cli_test

import (
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

func TestCommandsWorkWithoutAScreen(t *testing.T) {
	u := newUser(t)
	u.will(call("write", "file", "a", "text", "one"))
	u.ok("-p", "Write a.")
	sent := len(u.Sim.Ledger())
	holds(t, u.ok("-c", "-p", "/label green"), "This point is now green.")
	holds(t, u.ok("-c", "-p", "/diff"), "+one")
	holds(t, u.ok("-c", "-p", "/context"), "results: write")
	holds(t, u.ok("-c", "-p", "/branch"), "green")
	holds(t, u.ok("-c", "-p", "/undo"), "jumped back before “Write a.”", "1 file restored")
	equal(t, "a after /undo", u.read("a"), absent)
	holds(t, u.ok("-c", "-p", "/branch green", "--json"), `"type":"result"`, "1 file restored")
	equal(t, "a on the branch", u.read("a"), "one")
	u.fails(2, "/tree needs the screen", "-c", "-p", "/tree")
	u.fails(2, "usage: /label NAME", "-c", "-p", "/label")
	holds(t, u.exits(2, u.pipe("text", "-c", "-p", "/compact")).err, "takes no piped text")
	equal(t, "requests for commands that need no model", len(u.Sim.Ledger()), sent)

	u.Sim.Queue(sim.Reply{Text: "Second try."}, sim.Reply{Text: "A summary."})
	equal(t, "the answer to /retry", u.ok("-c", "-p", "/retry"), "Second try.\n")
	holds(t, u.exits(0, u.run("-c", "-p", "/compact the file")).err, "compacted: ")
	for _, text := range []string{" /undo", "/tmp is full", "!touch ran"} {
		u.ok("-c", "-p", text)
		ledger := u.Sim.Ledger()
		holds(t, ledger[len(ledger)-1].Prompt.Tail(), strings.TrimSpace(text))
	}
	equal(t, "the file of a shell line", u.read("ran"), absent)
}

func TestALoopEndsWithTheLimitsCode(t *testing.T) {
	u := newUser(t)
	u.Sim.Set(func(o *sim.Options) {
		o.Script = func(*sim.Prompt) sim.Reply {
			return sim.Reply{Calls: []sim.Call{call("edit", "file", "a", "find", "x", "replace", "y")}}
		}
	})
	u.fails(3, "kept repeating the same calls", "-p", "Edit a.")
	equal(t, "requests", len(u.Sim.Ledger()), 6)
}
