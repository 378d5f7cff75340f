// Bench replays recorded coding sessions through stet and Pi on the simulated provider, and prints what they cost
// and how long they take. docs/performance.md explains the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"stet/cmd/bench/recorded"
	"stet/internal/llm"
)

// model is one that the simulator has prices for.
type model struct{ ref, piProvider, piPath string }

func models() map[string]model {
	return map[string]model{
		"anthropic": {"anthropic/claude-sonnet-5-5", "anthropic", ""},
		"openai":    {"openai/gpt-6.2-sol", "openai", "/v1"},
		"deepseek":  {"deepseek/deepseek-flash", "deepseek", "/deepseek"},
		"gemini":    {"gemini/gemini-4-hydrogen", "google", "/v1beta"},
	}
}

const (
	maxRuns  = 100
	maxFiles = 1_000_000
)

// bench is what all runs share.
type bench struct {
	model                 model
	pi, binary            string
	sessions, runs, files int

	dir    string
	prices *llm.Prices
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	name := "bill"
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		name, args = strings.ToLower(args[0]), args[1:]
	}
	b, err := parse(args)
	if err != nil {
		return err
	}
	measure := map[string]func(io.Writer, []recorded.Session) error{"bill": b.printBills, "mistakes": b.printMistakes, "speed": b.printSpeed}[name]
	if measure == nil {
		return fmt.Errorf("%q is not bill, mistakes or speed", name)
	}
	shapes, err := recorded.Sessions()
	if err != nil {
		return err
	}
	if b.sessions > 0 {
		shapes = recorded.Sample(shapes, b.sessions)
	}
	if b.dir, err = os.MkdirTemp("", "stet-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	fmt.Fprintf(out, "%s, simulated\n", b.model.ref)
	return measure(out, shapes)
}

func parse(args []string) (*bench, error) {
	b := &bench{}
	installed, _ := exec.LookPath("pi")
	flags := flag.NewFlagSet("bench [bill|mistakes|speed]", flag.ContinueOnError)
	name := flags.String("model", "anthropic", "anthropic, openai, deepseek or gemini")
	flags.StringVar(&b.pi, "pi", installed, "Pi's `program`; empty leaves Pi out")
	flags.IntVar(&b.sessions, "sessions", 0, "replay so many sessions, evenly spread in size; 0 is all")
	flags.StringVar(&b.binary, "stet", "", "speed: the `program` to time, in place of one built from this source")
	flags.IntVar(&b.runs, "runs", 3, "speed: timed runs of each kind")
	flags.IntVar(&b.files, "files", 50_000, "speed: the files in the large tree; 0 leaves it out")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	b.model = models()[strings.ToLower(*name)]
	switch {
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q; -help lists the flags", flags.Arg(0))
	case b.model.ref == "":
		return nil, fmt.Errorf("-model %q is not anthropic, openai, deepseek or gemini", *name)
	case b.sessions < 0 || b.runs < 1 || b.runs > maxRuns || b.files < 0 || b.files > maxFiles:
		return nil, fmt.Errorf("-sessions goes from 0, -runs from 1 to %d, and -files from 0 to %d", maxRuns, maxFiles)
	}
	return b, errors.Join(locate(&b.pi), locate(&b.binary))
}

// locate makes a program's path absolute, since it is run from another folder.
func locate(program *string) error {
	if *program == "" {
		return nil
	}
	path, err := exec.LookPath(*program)
	if err == nil {
		*program, err = filepath.Abs(path)
	}
	return err
}
