// Bench replays seeded coding work through stet's engine and the simulated provider, and prints what it costs
// beside a perfect cache, common mistakes and Pi. docs/performance.md explains the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"stet/cmd/internal/harness"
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
	maxPrompts = 500
	maxRuns    = 100
)

// bench is what all runs share.
type bench struct {
	model         model
	source, pi    string
	seed          uint64
	prompts, runs int

	dir, binary string
	module      fs.FS
	goEnv       []string
	prices      *llm.Prices
}

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	b, err := parse(args)
	if err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "stet-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	if err := b.prepare(); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s, simulated; %s; seed %d\n", b.model.ref, b.source, b.seed)
	if b.prompts > 0 {
		bills, err := b.bills()
		if err != nil {
			return err
		}
		bills.print(out)
	}
	if b.runs > 0 {
		if b.binary, err = harness.Build(b.dir); err != nil {
			return err
		}
		return b.printTimes(out)
	}
	return nil
}

func parse(args []string) (*bench, error) {
	b := &bench{}
	installed, _ := exec.LookPath("pi")
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	name := flags.String("model", "anthropic", "anthropic, openai, deepseek or gemini")
	flags.StringVar(&b.source, "source", "github.com/yuin/goldmark", "the Go module to work on a copy of: a folder, or one that stet requires")
	flags.StringVar(&b.pi, "pi", installed, "Pi's `program`; empty leaves Pi out")
	flags.Uint64Var(&b.seed, "seed", 1, "chooses the work")
	flags.IntVar(&b.prompts, "prompts", 40, "the length of the session; 0 leaves out the bills")
	flags.IntVar(&b.runs, "runs", 3, "timed runs of each binary; 0 leaves out the times")
	err := flags.Parse(args)
	b.model = models()[strings.ToLower(*name)]
	switch {
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q; -help lists the flags", flags.Arg(0))
	case b.model.ref == "":
		err = fmt.Errorf("-model %q is not anthropic, openai, deepseek or gemini", *name)
	case b.prompts < 0 || b.prompts > maxPrompts || b.runs < 0 || b.runs > maxRuns:
		err = fmt.Errorf("-prompts goes from 0 to %d, and -runs from 0 to %d", maxPrompts, maxRuns)
	case b.pi != "":
		if b.pi, err = exec.LookPath(b.pi); err == nil {
			b.pi, err = filepath.Abs(b.pi)
		}
	}
	return b, err
}

// prepare finds the module, and lets the agents' commands share this machine's Go caches, offline.
func (b *bench) prepare() error {
	dir := b.source
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
		if dir, err = goSays("list", "-m", "-f", "{{.Dir}}", "--", b.source); err != nil || dir == "" {
			return errors.Join(fmt.Errorf("-source %q is neither a folder with a go.mod nor a downloaded module that stet requires", b.source), err)
		}
	}
	b.module = os.DirFS(dir)
	b.goEnv = []string{"GOFLAGS=-trimpath -vet=off", "GOPROXY=off", "GOTOOLCHAIN=local", "TMPDIR=" + b.dir}
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := goSays("env", name)
		if err != nil {
			return err
		}
		b.goEnv = append(b.goEnv, name+"="+value)
	}
	return nil
}

func goSays(args ...string) (string, error) {
	out, err := exec.Command("go", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSpace(string(out)), err
}
