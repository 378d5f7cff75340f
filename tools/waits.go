package tools

import (
	"fmt"
	"slices"
	"sync"
)

// movedError ends the wait for a command that runs on, and tells the model why.
type movedError string

func (e movedError) Error() string { return string(e) }

const (
	errMoved    movedError = "the user sent it to the background"
	errRetrying movedError = "it keeps trying what the user refused, and runs on"
)

// waits are the calls that are waiting for a command, which the person may send to the background.
type waits struct {
	mu  sync.Mutex
	all []wait
}

type wait struct {
	personal bool
	moved    chan struct{}
}

func (ws *waits) enter(personal bool) (moved <-chan struct{}, leave func()) {
	w := wait{personal, make(chan struct{})}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.all = append(ws.all, w)
	return w.moved, func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		ws.all = slices.DeleteFunc(ws.all, func(other wait) bool { return other == w })
	}
}

// Background makes a job of the person's running command or, if there is none, of each of the model's. It reports
// whether there was any, and does not wait.
func (x *Executor) Background() bool {
	ws := &x.waits
	ws.mu.Lock()
	defer ws.mu.Unlock()
	personal, before := slices.ContainsFunc(ws.all, func(w wait) bool { return w.personal }), len(ws.all)
	ws.all = slices.DeleteFunc(ws.all, func(w wait) bool {
		if w.personal == personal {
			close(w.moved)
		}
		return w.personal == personal
	})
	return len(ws.all) < before
}

// moveToBackground answers a call whose command runs on as a job, without its time limit.
func (c call) moveToBackground(j *job, why movedError) Outcome {
	j.moved = true
	j.recording.Detach()
	id, out := c.keep(j), c.output(j)
	out.Text = joinLines(out.Text, fmt.Sprintf("[%s as job %d]\n"+
		"[a notice will say when it ends; the job tool reads its output or waits]", why, id))
	out.Effect.Summary = fmt.Sprintf("job %d, running", id)
	return out
}

// RecordMovedJobs hands the recorder what those jobs have changed so far. A scan would otherwise wait for their end.
func (x *Executor) RecordMovedJobs() {
	if x.opts.Recorder != nil && slices.ContainsFunc(x.jobs.list(), func(j *job) bool { return j.moved }) {
		x.opts.Recorder.ScanRunning()
	}
}
