package editor

import "sync/atomic"

// writer does the editor's writes one after another, off the screen's goroutine. Its zero value is ready for use.
type writer struct {
	last   chan struct{} // closed when the newest write is over
	failed atomic.Pointer[error]
}

func (w *writer) do(write func() error) {
	before, done := w.idle(), make(chan struct{})
	w.last = done
	go func() {
		defer close(done)
		<-before
		if err := write(); err != nil {
			w.failed.Store(&err)
		}
	}()
}

// idle is closed once the writes so far are over.
func (w *writer) idle() <-chan struct{} {
	if w.last == nil {
		w.last = make(chan struct{})
		close(w.last)
	}
	return w.last
}

// failure gives the last error, once.
func (w *writer) failure() error {
	if err := w.failed.Swap(nil); err != nil {
		return *err
	}
	return nil
}
