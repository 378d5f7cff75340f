// Package demo is a tour of stet on the simulator: the real screen and the real tools, in a scratch folder, with a
// script for a model.
package demo

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"stet/internal/llm/sim"
	"stet/store"
)

//go:embed project
var project embed.FS

// Model is the one whose rules and prices the simulator applies.
const Model = "anthropic/claude-sonnet-5-5"

// Intro says what is real.
const Intro = "**This is a demo.** The model is a script and its bill is simulated. The tools, the cache accounting and " +
	"the rewinds are real, in a scratch folder that is removed when you quit. Press Enter to take each step."

// Demo is a running simulator with its scratch folder.
type Demo struct {
	Folder string
	dir    string
	server *sim.Server
	stop   func()
}

// Start points this process's settings, data and provider at scratch ones.
func Start() (*Demo, error) {
	dir, err := os.MkdirTemp("", "stet-demo-")
	if err != nil {
		return nil, err
	}
	d := &Demo{Folder: filepath.Join(dir, "prices"), dir: dir, server: sim.New(sim.Options{Script: script}), stop: func() {}}
	url, stop, err := d.server.Listen()
	if err == nil {
		d.stop = stop
		files, _ := fs.Sub(project, "project") // it is embedded
		err = errors.Join(os.CopyFS(d.Folder, files),
			os.Setenv("XDG_CONFIG_HOME", filepath.Join(dir, "config")), os.Setenv("XDG_DATA_HOME", filepath.Join(dir, "data")),
			os.Setenv("ANTHROPIC_BASE_URL", url), os.Setenv("ANTHROPIC_API_KEY", "sk-simulated-demo-key"))
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close stops the simulator and removes the folder.
func (d *Demo) Close() error {
	d.stop()
	return os.RemoveAll(d.dir)
}

const (
	fix      = "The tests fail. Find out why and fix it."
	extend   = "Add a test for a large order."
	document = "Explain the discount in the README instead."
	validate = "Refuse a quantity that is no number."
	last     = "Is anything left to do?"
)

// Next gives the tour's next step, judging by the prompts sent so far.
func (d *Demo) Next(tree *store.Tree) (hint, prompt string) {
	sent, here := map[string]bool{}, ""
	for _, n := range tree.Nodes() {
		sent[strings.TrimPrefix(n.Title, "try 1: ")] = true
	}
	if turn := tree.Turn(tree.Head()); turn != nil {
		here = turn[0].Title
	}
	switch {
	case !sent[fix]:
		return "1/7 Watch read, write and miss in the bar while it works.", fix
	case !sent[extend]:
		return "2/7 Nearly all of the next turn is read from the cache.", extend
	case here == extend:
		return "3/7 Take that turn back, files and all.", "/undo"
	case !sent[document]:
		return "4/7 The new branch is warm up to its fork.", document
	case !sent[validate]:
		return "5/7 Three attempts at once, each in a copy of the project and reading the same cache. Then keep one.",
			`/try --check "sh test.sh && ! sh price.sh 250 ten" ` + validate
	case !sent[last]:
		d.server.Evict()
		return "6/7 The simulated provider has just dropped its cache. stet will find the cause.", last
	}
	return "7/7 See every request. Then try Esc twice for the tree, and Ctrl+D to quit.", "/cache"
}

func script(p *sim.Prompt) sim.Reply {
	run := sim.Call{Tool: "bash", Args: `{"command":"sh test.sh"}`}
	read := func(file string) sim.Call { return sim.Call{Tool: "read", Args: `{"file":"` + file + `"}`} }
	turns := map[string][]sim.Reply{
		fix: {
			{Thinking: "I should see the failure before I read any code.", Text: "I'll run the tests and read the code.", Calls: []sim.Call{run, read("price.sh")}},
			{Calls: []sim.Call{{Tool: "edit", Args: `{"file":"price.sh","find":"-gt 10","replace":"-ge 10"}`}, run}},
			{Text: "Fixed. An order of exactly **ten** missed its discount, because `price.sh:7` tested `-gt` where the rule is *ten or more*. All three checks pass."},
		},
		extend: {
			{Calls: []sim.Call{{Tool: "edit", Args: `{"file":"test.sh","find":"exit $failed","replace":"check 250 1000 225000\nexit $failed"}`}, run}},
			{Text: "Added a check for 1,000 items. It passes."},
		},
		document: {
			{Calls: []sim.Call{{Tool: "edit", Args: `{"file":"README.md","find":"checks it.","replace":"checks it.\n\nOrders of ten or more get 10% off."}`}}},
			{Text: "The README now states the rule:\n\n| Quantity | Discount |\n|---|---|\n| 1 to 9 | none |\n| 10 or more | 10% |"},
		},
		last: {{Text: "No. All that you asked for is in place."}},
	}
	reply := sim.Reply{Text: "I am only a script, and know just the tour's prompts. Quit and run `stet` with a key or a local server to use a real model."}
	var steps []sim.Reply
	for _, block := range p.Blocks {
		if block.Role == sim.User && block.Kind == sim.TextBlock {
			steps = turns[block.Text[strings.LastIndexByte(block.Text, '\n')+1:]] // the prompt comes after any notices
			if strings.HasSuffix(block.Text, validate) {
				steps = attempt(p, run)
			} else if strings.Contains(block.Text, "Which of these attempts") {
				steps = []sim.Reply{{Text: "**The first.** The second is shorter, but leaves the shell to word the error. The third takes only single digits."}}
			}
		}
	}
	if p.Step() < len(steps) {
		reply = steps[p.Step()]
	}
	if len(p.Results()) > 0 && p.Results()[len(p.Results())-1].IsError {
		reply = sim.Reply{Text: "That call did not go through, and a script cannot think of another way."}
	}
	reply.Pace = 12 * time.Millisecond
	return reply
}

// attempt is the script of one of the try's attempts, which knows itself by its notice.
func attempt(p *sim.Prompt, test sim.Call) []sim.Reply {
	add := func(lines string) sim.Call {
		return sim.Call{Tool: "edit", Args: `{"file":"price.sh","find":"quantity=$2","replace":"quantity=$2\n` + lines + `"}`}
	}
	thinking := strings.Repeat("The quantity goes into arithmetic unchecked, where a word counts as zero. ", 6)
	switch {
	case p.Contains("You are attempt 1 "):
		return []sim.Reply{
			{Thinking: thinking, Calls: []sim.Call{add(`case $quantity in\n'' | *[!0-9]*)\n\techo 'the quantity must be a number' >&2\n\texit 2\n\t;;\nesac`)}},
			{Thinking: thinking, Calls: []sim.Call{test}},
			{Text: "`price.sh` now checks the quantity first, and says what is wrong with it."},
		}
	case p.Contains("You are attempt 2 "):
		return []sim.Reply{
			{Thinking: thinking, Calls: []sim.Call{add(`[ $quantity -ge 0 ] || exit 2`), test}},
			{Text: "One line: the shell's own comparison fails on anything but a number."},
		}
	}
	return []sim.Reply{
		{Thinking: thinking + thinking, Calls: []sim.Call{add(`is_number() { echo $1 | grep -qx '[0-9]'; }\nis_number $unit && is_number $quantity || exit 2`)}},
		{Thinking: thinking, Text: "Both arguments now go through one `is_number` function."},
	}
}
