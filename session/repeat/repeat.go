// Package repeat notices a model that goes round in circles.
package repeat

import (
	"hash/maphash"
	"path/filepath"
	"strings"

	"stet/internal/llm"
	"stet/tools"
	"stet/tools/toolinfo"
)

// Verdict is what a step says of the turn.
type Verdict int

// The verdicts.
const (
	Fine  Verdict = iota
	Warn          // tell the model
	Stuck         // it has been told, and has gone on
)

// Warning is what the model is told.
const Warning = "You are repeating the same calls and getting the same results. Repeating them again will change nothing: " +
	"try something different, or stop and say what is in the way."

// How often one step may come back, with nothing new in between.
const (
	warnAt, stuckAt = 2, 5
	// A step that waits is expected to repeat, but not for ever.
	waitFactor = 100
)

// Detector follows the steps of one turn. A step is a reply's calls with their results, and is new if no earlier one was
// the same. That covers one call repeated, a cycle of any length, and calls that come round in no fixed order.
// The zero value is ready for use.
type Detector struct {
	step    maphash.Hash
	working bool // the step has a call that is not just waiting
	seen    map[uint64]bool
	repeats map[uint64]int // since the last new step
	warned  bool
}

// Add takes in a call of the present step. jobsRunning says whether there is a job to wait for.
func (d *Detector) Add(call llm.Call, out tools.Outcome, jobsRunning bool) {
	waits := call.Tool == toolinfo.Job && jobsRunning || call.Tool == toolinfo.Bash && strings.Contains(call.Args, "sleep ")
	d.working = d.working || !waits
	_, _ = d.step.WriteString(call.Tool + "\x00" + call.Args + "\x00") // a hash takes everything
	text := out.Text
	if out.Effect.Spill != "" { // named by its content, timings included
		text = strings.ReplaceAll(text, filepath.Base(out.Effect.Spill), "")
	}
	writeWithoutNoise(&d.step, text)
	for _, image := range out.Images {
		_, _ = d.step.Write(image.Data)
	}
}

// EndStep judges the step whose calls have been added.
func (d *Detector) EndStep() Verdict {
	id, factor := d.step.Sum64(), waitFactor
	if d.working {
		factor = 1
	}
	d.step.Reset()
	d.working = false
	if d.seen == nil {
		d.seen, d.repeats = map[uint64]bool{}, map[uint64]int{}
	}
	if !d.seen[id] {
		d.seen[id] = true
		d.Forgive()
		return Fine
	}
	d.repeats[id]++
	switch {
	case d.repeats[id] >= stuckAt*factor:
		return Stuck
	case d.repeats[id] >= warnAt*factor && !d.warned:
		d.warned = true
		return Warn
	}
	return Fine
}

// Forgive starts the count again, as when the person has spoken.
func (d *Detector) Forgive() {
	clear(d.repeats)
	d.warned = false
}
