package main

import (
	"io"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"stet/cmd/bench/recorded"
	"stet/cmd/bench/script"
	"stet/cmd/internal/harness"
	"stet/internal/llm/sim"
)

// sample has every kind of call in each prompt, and pauses long enough for a keep-alive to matter.
func sample() (shape recorded.Session) {
	for i, wait := range []int{0, 30, 60, 90, 7 * 60, 35 * 60} {
		prompt := recorded.Prompt{Wait: wait, Size: 100}
		for _, call := range []recorded.Call{
			{Kind: recorded.Other, Sent: 80, Received: 900}, {Kind: recorded.Other, Sent: 80, Received: 3000},
			{Kind: recorded.Read, File: i, First: 1, Lines: 400, Received: 14_000}, {Kind: recorded.Edit, File: i, Found: 200, Sent: 300},
			{Kind: recorded.Write, File: 10 + i, Sent: 500},
		} {
			prompt.Steps = append(prompt.Steps, recorded.Step{Text: 100, Seconds: 10, Calls: []recorded.Call{call}})
		}
		shape = append(shape, prompt)
	}
	return shape
}

const sampleSteps = 36

func TestEveryMistakeMissesTheCache(t *testing.T) {
	for name, model := range models() {
		t.Run(name, func(t *testing.T) {
			b := &bench{model: model, dir: t.TempDir()}
			variants := append(mistakes(), variant{name: "nothing", rewrite: func(*draft) {}})
			all, err := b.replay(script.Plan(sample()), variants...)
			if err != nil {
				t.Fatal(err)
			}
			stet := all[0]
			renews := name == "anthropic" || name == "openai"
			if stet.requests != sampleSteps || renews != (stet.keepAlives > 0) {
				t.Errorf("of %d steps: %+v", sampleSteps, stet)
			}
			for i, v := range variants {
				f, free := all[i+1], v.name == "nothing" || v.noKeepAlive && !renews
				if f.requests != stet.requests || f.bill < f.perfect-1e-9 {
					t.Errorf("with %s: %+v", v.name, f)
				}
				if free && math.Abs(f.bill-stet.bill) > 1e-9 || !free && f.hit() >= stet.hit() {
					t.Errorf("with %s: %+v, and without: %+v", v.name, f, stet)
				}
			}
		})
	}
}

func TestWhatStetCutsIsAskedForAndBilled(t *testing.T) {
	for _, call := range []recorded.Call{{Kind: recorded.Read, First: 1, Lines: 4000, Received: 140_000}, {Kind: recorded.Other, Received: 140_000}} {
		b := &bench{model: models()["anthropic"], dir: t.TempDir()}
		all, err := b.replay(script.Plan(recorded.Session{{Steps: []recorded.Step{{Calls: []recorded.Call{call}}}}}))
		if err != nil {
			t.Fatal(err)
		}
		if f := all[0]; f.AskedAgain == 0 || f.requests != 2+f.AskedAgain || f.prefilled < call.Received*10/36 {
			t.Errorf("for a large %s: %+v", call.Kind, f)
		}
	}
}

func TestFigures(t *testing.T) {
	b := &bench{model: models()["anthropic"], dir: t.TempDir()}
	if _, err := b.replay(script.Plan(nil)); err != nil { // for the prices
		t.Fatal(err)
	}
	long := b.sum([]sim.Entry{
		{Kind: sim.Step, Usage: sim.Usage{Write: 100_000, Output: 1000}, Fresh: 100_000, Cost: 0.26},
		{Kind: sim.Ping, Usage: sim.Usage{Read: 100_000}, Cost: 0.01},
		{Kind: sim.Step, Usage: sim.Usage{Write: 120_000, Output: 1000}, Fresh: 20_000, Cost: 0.31},
		{Kind: sim.Step, Usage: sim.Usage{Read: 120_000, Write: 20_000, Output: 1000}, Fresh: 20_000, Cost: 0.072},
	}, script.Counts{AskedAgain: 1, Summaries: 1})
	short := figures{requests: 2, read: 1, prefilled: 1, bill: 0.1, perfect: 0.1}
	costly := figures{requests: 3, read: 1, prefilled: 3, bill: 1.304, perfect: 1}
	var out strings.Builder
	printSums(&out, bills{"stet", []figures{short, long}}, bills{"Pi", []figures{short, costly}})
	words := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"1 compacted stet 3 1 1 33.3% $0.652 $0.652 $0.402 $0.250 1.00", "1 compacted Pi 3 0 0 25.0% $1.304 $1.304 $1.000 $0.304 0.50",
		"1 not compacted Pi 2 0 0 50.0% $0.100 $0.100 $0.100 $0.000 1.00", "2 all stet 5 1 1 33.3% $0.652 $0.752",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("no %q in%s", want, &out)
		}
	}
}

func TestATimedRunTimesEveryStep(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	b := &bench{model: models()["anthropic"], dir: t.TempDir()}
	var err error
	if b.binary, err = harness.Build(b.dir); err != nil {
		t.Fatal(err)
	}
	work := withScripts(script.Plan(sample()[:1]))
	tree, err := b.newTree(work, 10)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // the second needs the tree put back
		got, err := b.timeRun(b.contenders()[1], work, tree)
		if err != nil {
			t.Fatal(err)
		}
		for kind, want := range map[lagKind]int{readyLag: 1, promptLag: 1, readLag: 1, editLag: 2, catLag: 1, scriptLag: 1} {
			if len(got.lags[kind]) != want {
				t.Errorf("kind %d was timed %d times, want %d", kind, len(got.lags[kind]), want)
			}
		}
		if got.ownMemory == 0 || got.allMemory < got.ownMemory {
			t.Error("no memory was measured")
		}
	}
}

func TestSpeedRowPoolsTheStepsOfAllRuns(t *testing.T) {
	const ms = time.Millisecond
	got := speedRow([]timing{
		{map[lagKind][]time.Duration{readLag: {ms, 2 * ms, 3 * ms}}, 100 * ms, 300 * ms, 20e6, 25e6},
		{map[lagKind][]time.Duration{readLag: {9 * ms}}, 900 * ms, 900 * ms, 40e6, 45e6},
		{map[lagKind][]time.Duration{readLag: {8 * ms}}, 200 * ms, 400 * ms, 30e6, 35e6},
	})
	if want := "0.0 ms\t0.0 ms\t3.0 ms\t0.0 ms\t0.0 ms\t0.0 ms\t0.20 s\t0.40 s\t30 MB\t35 MB"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommand(t *testing.T) {
	for name, want := range map[string]string{"bill": "1 all", "mistakes": "with unsorted tools"} {
		var out strings.Builder
		if err := run([]string{name, "-pi=", "-sessions=1"}, &out); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %v, and no %q in\n%s", name, err, want, &out)
		}
	}
	for arg, want := range map[string]string{
		"-model=nope": "is not anthropic", "-sessions=-1": "from 0", "-runs=0": "from 1 to", "-pi=" + t.TempDir() + "/none": "no such file",
		"nope": "is not bill", "-pi= extra": "unexpected argument",
	} {
		if err := run(strings.Fields(arg), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", arg, err)
		}
	}
}
