package checkpoint

import "context"

// ScanRunning hands over what the scanned commands that are still running have changed so far.
func (r *Recorder) ScanRunning() { r.rescan(func() {}) }

func (s *scanned) Detach() { s.rescan(func() { s.job = true }) }

// rescan ends the interval. Only the next one knows of change.
func (r *Recorder) rescan(change func()) {
	p := r.pool
	_ = p.scanning.Acquire(context.Background(), 1) // fails only with its context
	defer p.scanning.Release(1)
	change()
	if r.interval == nil {
		return
	}
	_ = r.scans[0].endInterval() // what fails is listed as skipped
	if p.scannable() {
		r.beginInterval()
	}
}
