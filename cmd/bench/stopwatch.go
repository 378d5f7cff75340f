package main

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"stet/cmd/bench/script"
)

// lagKind is what an agent did between one moment and its next request.
type lagKind int

const (
	untimed   lagKind = iota // a step with several calls, or none
	readyLag                 // starting, until the screen takes input
	promptLag                // taking a prompt
	readLag
	editLag
	catLag
	scriptLag
)

func kindOf(step script.Step) lagKind {
	if len(step.Actions) != 1 {
		return untimed
	}
	switch action := step.Actions[0].(type) {
	case script.Read:
		return readLag
	case script.Command:
		if strings.HasPrefix(action.Line, scriptPrefix) {
			return scriptLag
		}
		return catLag
	}
	return editLag
}

// stopwatch stands in front of the simulator, and times the agent from the end of a reply until all of the next
// request has arrived. The simulator's own time is not counted.
type stopwatch struct {
	stage    *stage
	answered chan struct{} // a turn's last reply has been sent

	mu    sync.Mutex
	kind  lagKind
	since time.Time
	lags  map[lagKind][]time.Duration
}

func newStopwatch(s *stage) *stopwatch {
	return &stopwatch{stage: s, answered: make(chan struct{}, 1), lags: map[lagKind][]time.Duration{}}
}

func (w *stopwatch) start(kind lagKind) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kind, w.since = kind, time.Now()
}

func (w *stopwatch) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lags[w.kind] = append(w.lags[w.kind], time.Since(w.since))
	w.kind = untimed
}

func (w *stopwatch) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.stage.Sim.ServeHTTP(out, r)
		return
	}
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(r.Body); err != nil {
		return
	}
	w.stop()
	r.Body = io.NopCloser(body)
	response := httptest.NewRecorder()
	w.stage.Sim.ServeHTTP(response, r)
	_, step := w.stage.last()
	left, _ := w.stage.model.Left()
	// A model takes longer than this, and an agent may use the time to finish drawing.
	time.Sleep(replyDelay)
	maps.Copy(out.Header(), response.Header())
	out.WriteHeader(response.Code)
	w.start(kindOf(step))
	_, _ = out.Write(response.Body.Bytes()) // an agent that has left is noticed by its steps
	if left == 0 {
		select {
		case w.answered <- struct{}{}:
		default:
		}
	}
}

const replyDelay = 50 * time.Millisecond
