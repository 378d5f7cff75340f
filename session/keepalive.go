package session

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/event"
	"stet/store"
)

const renewalTimeout = time.Minute

// keepAlive renews a branch's cache entry while the model is kept waiting. Renewals run on the timer's goroutine.
type keepAlive struct {
	cursor *cursor

	mu        sync.Mutex // taken before the cursor's
	stopTimer func() bool
	pause     *cache.Pause // nil while stopped; a renewal that returns to find another here is only billed
}

// start begins a pause at the branch's newest entry.
func (k *keepAlive) start() {
	k.stop()
	k.mu.Lock()
	defer k.mu.Unlock()
	env, s := k.cursor.env, k.cursor.snapshot()
	if env.workspace.Config.KeepAlive && s.model.Cache.Renewable && s.survey.Previous != nil && s.terms(env.now()).Warm(s.survey.Entry) {
		k.schedule(&cache.Pause{Entry: s.survey.Entry}, s)
	}
}

func (k *keepAlive) stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pause != nil {
		k.stopTimer()
	}
	k.pause = nil
}

// status says whether a renewal is scheduled, and how many this pause has had.
func (k *keepAlive) status() (scheduled bool, renewals int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pause == nil {
		return false, 0
	}
	return true, k.pause.Renewals
}

// schedule needs k.mu.
func (k *keepAlive) schedule(pause *cache.Pause, s snapshot) {
	now := k.cursor.env.now()
	k.pause = pause
	k.stopTimer = k.cursor.env.opts.After(s.terms(now).RenewalDue(pause.Entry).Sub(now), func() { k.renew(pause) })
}

// admit decides on a renewal that has fallen due, and if it is to be sent counts it as in flight.
func (k *keepAlive) admit(pause *cache.Pause) (snapshot, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pause != pause {
		return snapshot{}, false
	}
	c, s := k.cursor, k.cursor.snapshot()
	// Until an endpoint has reported a read, nothing shows that it passes the discount on.
	proven := slices.ContainsFunc(c.tree.Requests(), func(r *store.Request) bool { return r.Model == s.survey.Model && r.Usage.Read > 0 })
	pause.Working = c.meter.read().working
	if !proven || !s.terms(c.env.now()).RenewalPays(*pause) {
		k.pause = nil
		return snapshot{}, false
	}
	c.env.renewals.inFlight.Add(1)
	return s, true
}

func (k *keepAlive) renew(pause *cache.Pause) {
	s, ok := k.admit(pause)
	if !ok {
		return
	}
	c, renewals := k.cursor, k.cursor.env.renewals
	defer renewals.inFlight.Done()
	defer func() { // on a timer's goroutine, a panic would leave the terminal raw
		if cause := recover(); cause != nil {
			c.reporter.warn(fmt.Sprint("Keep-alive stopped through a fault in stet: ", cause))
		}
	}()
	line, err := k.send(renewals.ctx, s, pause.Entry)
	k.finish(pause, s, line)
	if err == nil {
		err = c.record(line)
	}
	if err != nil && renewals.ctx.Err() == nil {
		c.reporter.warn("Keep-alive stopped: " + err.Error())
	}
}

func (k *keepAlive) send(ctx context.Context, s snapshot, entry cache.Entry) (*store.Request, error) {
	c := k.cursor
	ctx, cancel := context.WithTimeout(ctx, renewalTimeout)
	defer cancel()
	end, terms := s.branch.At(store.ID(entry.Depth)), s.terms(c.env.now())
	c.reporter.emit(event.RequestStarted{Kind: store.RequestKeepAlive, Model: s.survey.Model})
	usage, err := s.Renew(ctx, s.requestTo(end, c.tree.Affinity))
	if err != nil {
		return nil, err
	}
	line := s.ledgerLine(store.RequestKeepAlive, end, usage, terms.Now)
	line.Turn, line.Took = c.meter.read().prompt, c.env.now().Sub(terms.Now).Seconds()
	line.Verdict = terms.Diagnose(usage, cache.Expectation{Previous: entry.Tokens, Used: entry.Used, Entry: entry}, "")
	line.Response = s.survey.Previous.Response // the next step is still compared with the last
	return line, nil
}

// finish schedules the next renewal, if the pause still lasts and this one found its entry. line is nil after a failure.
func (k *keepAlive) finish(pause *cache.Pause, s snapshot, line *store.Request) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pause != pause {
		return
	}
	k.pause = nil
	if line == nil || line.Usage.Detail != llm.CacheCounts {
		return
	}
	pause.Entry.Used = line.Time
	pause.Renewals++
	if line.Bill != nil {
		pause.Spent += line.Bill.Cost
	}
	k.cursor.update(func(s *snapshot) { s.survey.Entry = pause.Entry })
	if line.Verdict.Lost == 0 {
		k.schedule(pause, s)
	}
}

// renewals are a Session's keep-alives that are in flight.
type renewals struct {
	ctx      context.Context
	cancel   context.CancelFunc
	inFlight sync.WaitGroup
}

func newRenewals() *renewals {
	ctx, cancel := context.WithCancel(context.Background())
	return &renewals{ctx: ctx, cancel: cancel}
}

// close gives those in flight a moment to reach the ledger, since they are billed already.
func (r *renewals) close() {
	defer r.cancel()
	defer time.AfterFunc(time.Second, r.cancel).Stop()
	r.inFlight.Wait()
}
