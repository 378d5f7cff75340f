package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"stet/internal/llm/sim"
)

func sample() fstest.MapFS {
	module := fstest.MapFS{"go.mod": {Data: []byte("module sample\n")}}
	for file := range 4 {
		text := []byte("package sample\n")
		for n := range 40 {
			text = fmt.Appendf(text, "\nfunc sum%dof%d(list []int) (sum int) {\n\tfor _, n := range list {\n\t\tsum += n\n\t}\n\treturn sum\n}\n", file, n)
		}
		module[fmt.Sprintf("sum%d.go", file)] = &fstest.MapFile{Data: text}
	}
	return module
}

func TestEveryMistakeCosts(t *testing.T) {
	work, err := plan(sample(), 1, 6, false)
	if err != nil {
		t.Fatal(err)
	}
	// Long enough for a keep-alive to matter, whatever the order of the pauses.
	work[4].pause, work[5].pause = 7*time.Minute, 35*time.Minute
	for name, model := range models() {
		t.Run(name, func(t *testing.T) {
			b := &bench{model: model, dir: t.TempDir(), module: sample()}
			variants := append(mistakes(), variant{name: "full results", rewrite: fatten}, variant{name: "nothing", rewrite: func(*draft) {}})
			all, err := b.replay(work, usualBudget, variants...)
			if err != nil {
				t.Fatal(err)
			}
			stet := all[0]
			if stet.requests != len(steps(work)) || stet.rejected > 0 || stet.bill >= stet.uncached {
				t.Errorf("of %d steps: %+v", len(steps(work)), stet)
			}
			renews := name == "anthropic" || name == "openai"
			if renews != (stet.keepAlives > 0) {
				t.Errorf("%d keep-alives", stet.keepAlives)
			}
			for i, v := range variants {
				f, free := all[i+1], v.name == "nothing" || v.noKeepAlive && !renews
				if f.rejected > 0 || f.requests != stet.requests || f.bill < f.perfect-1e-9 {
					t.Errorf("with %s: %+v", v.name, f)
				}
				if extra := f.bill - stet.bill; free && math.Abs(extra) > 1e-9 || !free && extra <= 0 {
					t.Errorf("with %s the bill is $%f, and without $%f", v.name, f.bill, stet.bill)
				}
			}
		})
	}
}

func TestACompactedRunDoesAllTheWorkOnLessContext(t *testing.T) {
	work, _ := plan(sample(), 1, 8, false)
	b := &bench{model: models()["anthropic"], dir: t.TempDir(), module: sample()}
	bounded, err := b.replay(work, 15_000, mistakes()...)
	if err != nil {
		t.Fatal(err)
	}
	unbounded, err := b.replay(work, noBudget)
	if err != nil {
		t.Fatal(err)
	}
	if n := len(steps(work)); bounded[0].requests <= n || unbounded[0].requests != n || bounded[0].read >= unbounded[0].read {
		t.Errorf("%d steps took %d requests with a budget and %d without", n, bounded[0].requests, unbounded[0].requests)
	}
}

func TestFigures(t *testing.T) {
	b := &bench{model: models()["anthropic"], dir: t.TempDir(), module: sample()}
	if _, err := b.replay(nil, usualBudget); err != nil { // for the prices
		t.Fatal(err)
	}
	f := b.sum([]sim.Entry{
		{Kind: sim.Step, Usage: sim.Usage{Write: 100_000, Output: 1000}, Fresh: 100_000, Cost: 0.26},
		{Kind: sim.Ping, Usage: sim.Usage{Read: 100_000}, Cost: 0.01},
		{Kind: sim.Step, Usage: sim.Usage{Write: 120_000, Output: 1000}, Fresh: 20_000, Cost: 0.31},
		{Kind: sim.Step, Usage: sim.Usage{Read: 120_000, Write: 20_000, Output: 1000}, Fresh: 20_000, Cost: 0.072},
	})
	if got, want := f.row("x", f), "x\t3\t1\t0\t33.3%\t1.71x\t$0.652\t$0.402\t$0.250\t1.00"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWorkFollowsTheSeedAndHasTheRealShape(t *testing.T) {
	work, _ := plan(sample(), 1, 200, true)
	same, _ := plan(sample(), 1, 200, true)
	other, _ := plan(sample(), 2, 200, true)
	if !reflect.DeepEqual(work, same) || reflect.DeepEqual(work, other) {
		t.Error("the seed alone should choose the work")
	}
	if mean := float64(len(steps(work))) / 200; math.Abs(mean-8) > 0.5 {
		t.Errorf("%.1f steps a prompt", mean)
	}
	for length, want := range map[time.Duration]int{86 * time.Second: 100, 5 * time.Minute: 50, 21 * time.Minute: 20, time.Hour: 9} {
		longer := 0
		for _, turn := range work {
			if turn.pause > length {
				longer++
			}
		}
		if longer != want {
			t.Errorf("%d pauses are over %v, want %d", longer, length, want)
		}
	}
}

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, sample()); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run([]string{"-pi=", "-source", dir, "-prompts=3", "-runs=0"}, &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"3 prompts", "0 compactions", "unsorted tools", "+ lean results"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
	for arg, want := range map[string]string{
		"-model=nope": "is not anthropic", "-prompts=-1": "from 0 to", "-pi=" + dir + "/none": "no such file",
		"-source=" + t.TempDir(): "neither a folder with a go.mod", "extra": "unexpected argument",
	} {
		if err := run([]string{"-pi=", arg}, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", arg, err)
		}
	}
}
