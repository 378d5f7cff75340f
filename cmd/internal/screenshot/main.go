// Command screenshot draws the README's picture from the real program, by taking the demo's tour in a terminal
// emulator. It needs the sandbox, without which the tour stops for approvals.
package main

import (
	"flag"
	"fmt"
	"os"

	"stet/cmd/internal/harness"
	"stet/cmd/internal/harness/screen"
	"stet/internal/llm/sim"
)

func main() {
	out := flag.String("o", "docs/screen.svg", "the file to write")
	var opts screen.Options
	flag.IntVar(&opts.Width, "width", 92, "columns")
	flag.BoolVar(&opts.Light, "light", false, "a light background")
	flag.Parse()
	if err := run(*out, opts); err != nil {
		fmt.Fprintln(os.Stderr, "screenshot:", err)
		os.Exit(1)
	}
}

// The rows of the terminal for the turn, and for the tree.
const turnRows, treeRows = 60, 19

func run(out string, opts screen.Options) error {
	dir, err := os.MkdirTemp("", "stet-picture-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary, err := harness.Build(dir)
	if err != nil {
		return err
	}
	r, err := harness.New(binary, dir, sim.Options{})
	if err != nil {
		return err
	}
	defer r.Close()
	r.Env = append(r.Env, "COLORTERM=truecolor", "TMPDIR="+r.Home)
	opts.Height = turnRows
	s, err := screen.Start(r.Command("demo"), opts)
	if err != nil {
		return err
	}
	defer s.Close()

	step := func(keys string, texts ...string) (shot screen.Shot) {
		if err == nil {
			err = s.Type(keys)
		}
		if err == nil {
			shot, err = s.See(texts...)
		}
		return shot
	}
	step("", "1/7")
	step(screen.Enter, "2/7")
	turn := step(screen.Ctrl('c'), "Ask anything", "saved")
	step("Add a test for a large order."+screen.Enter, "3/7")
	step(screen.Enter, "Conversation and files")
	step("b", "4/7")
	step(screen.Enter, "5/7")
	step(screen.Ctrl('c')+"/tree"+screen.Enter, "you are here")
	if err == nil {
		err = s.Resize(opts.Width, treeRows)
	}
	step(screen.Up+screen.Up, "check 250 1000")
	if err != nil {
		return err
	}
	tree, err := s.Until(func(shot screen.Shot) bool { return shot.Row("Esc closes") == treeRows-1 })
	if err != nil {
		return err
	}
	turn.Rows = turn.Rows[turn.Row("› "):] // without the demo's introduction
	return os.WriteFile(out, []byte(svg(turn, tree)), 0o644)
}
