package session

import (
	"context"
	"fmt"
	"slices"
	"time"

	"stet/internal/llm/cache"
	"stet/store"
)

// keeper renews a branch's cache entry while the model is kept waiting.
type keeper struct {
	stop  func() bool
	pause *cache.Pause // stands for this wait; a renewal that returns after another has begun is only billed
}

const renewalTimeout = time.Minute

// keepWarm starts a pause at the branch's newest entry.
func (r *runner) keepWarm() {
	r.stopKeeping()
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	v := r.view
	if r.s.Config.KeepAlive && v.model.Cache.Renewable && v.survey.Previous != nil && r.s.termsOf(v).Warm(v.survey.Entry) {
		r.keeper.pause = &cache.Pause{Entry: v.survey.Entry}
		r.schedule(r.keeper.pause)
	}
}

// schedule needs s.mu.
func (r *runner) schedule(pause *cache.Pause) {
	wait := r.s.termsOf(r.view).RenewalDue(pause.Entry).Sub(r.s.now())
	r.keeper.stop = r.s.opts.After(wait, func() { r.renew(pause) })
}

func (r *runner) stopKeeping() {
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	if r.keeper.stop != nil {
		r.keeper.stop()
	}
	r.keeper = keeper{}
}

// mayRenew decides on a renewal that has fallen due, and if so counts it as in flight.
func (r *runner) mayRenew(pause *cache.Pause) (view, bool) {
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	if r.keeper.pause != pause {
		return view{}, false
	}
	// Until an endpoint has reported a read, nothing shows that it passes the discount on.
	proven := slices.ContainsFunc(r.tree.Requests(), func(l *store.Request) bool { return l.Model == r.view.survey.Model && l.Usage.Read > 0 })
	if pause.Working = r.s.tally.working; !proven || !r.s.termsOf(r.view).RenewalPays(*pause) {
		r.keeper = keeper{}
		return view{}, false
	}
	r.s.renewals.Add(1)
	return r.view, true
}

func (r *runner) renew(pause *cache.Pause) {
	v, ok := r.mayRenew(pause)
	if !ok {
		return
	}
	defer r.s.renewals.Done()
	defer func() { // on a timer's goroutine, a panic would leave the terminal raw
		if cause := recover(); cause != nil {
			r.s.emit(Warned(fmt.Sprint("Keep-alive stopped through a fault in stet: ", cause)))
		}
	}()
	ctx, cancel := context.WithTimeout(r.s.life, renewalTimeout)
	defer cancel()
	end, terms := v.branch.At(store.ID(pause.Entry.Depth)), r.s.termsOf(v)
	usage, err := v.Renew(ctx, r.requestTo(v, end))
	line := r.line(v, store.RequestKeepAlive, end, usage, terms.Now)
	line.Verdict = terms.Diagnose(usage, cache.Evidence{Previous: pause.Entry.Tokens, Used: pause.Entry.Used, Entry: pause.Entry}, "")
	if v.survey.Previous != nil {
		line.Response = v.survey.Previous.Response // the next step is still compared with the last
	}
	r.s.mu.Lock()
	if r.keeper.pause == pause {
		r.keeper = keeper{}
		if err == nil && line.Bill != nil {
			pause.Entry.Used, pause.Renewals, pause.Spent = line.Time, pause.Renewals+1, pause.Spent+line.Bill.Cost
			if r.view.survey.Entry = pause.Entry; line.Verdict.Lost == 0 {
				r.keeper.pause = pause
				r.schedule(pause)
			}
		}
	}
	r.s.mu.Unlock()
	if err == nil {
		err = r.record(line)
	}
	if err != nil && r.s.life.Err() == nil {
		r.s.emit(Warned("Keep-alive stopped: " + err.Error()))
	}
}
