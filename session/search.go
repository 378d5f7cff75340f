package session

import (
	"context"
	"errors"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/store"
)

// billedSearcher writes a line of the ledger for each search of one call.
type billedSearcher struct {
	llm.Searcher
	cursor *cursor
	prices *llm.Prices
	line   store.Request
}

// searcher is the way to search for one call. The branch moves on while calls run, so what it needs is taken now.
func (r *callRunner) searcher(callID string) func() (llm.Searcher, error) {
	model, head := r.snapshot().model, r.head()
	return func() (llm.Searcher, error) {
		if r.env.opts.Searcher == nil {
			return nil, errors.New("the web cannot be searched here")
		}
		searcher, err := r.env.opts.Searcher(model)
		line := store.Request{Kind: store.RequestSearch, Caller: r.tree.Above(head, isReply)[0].ID, Call: callID}
		if r.mayAsk { // a side question is part of no turn
			line.Turn = r.meter.read().prompt
		}
		return billedSearcher{searcher, r.cursor, model.Prices, line}, err
	}
}

func (b billedSearcher) Search(ctx context.Context, query string) (llm.Found, error) {
	line, began := b.line, time.Now()
	line.Time = b.cursor.env.now()
	found, err := b.Searcher.Search(ctx, query)
	if found.Searches == 0 && found.Usage.Prompt() == 0 {
		return found, err
	}
	line.Model, line.Usage, line.Tokens, line.Took = found.By, found.Usage, found.Usage.Prompt(), time.Since(began).Seconds()
	line.Bill = cache.Price(found.Usage, b.prices, line.Time)
	switch {
	case found.Direct:
		line.Bill = &cache.Bill{Cost: found.Fee}
	case line.Bill != nil && found.Usage.Billed == nil: // a cost that the provider states has the fee in it
		line.Bill.Cost += found.Fee
	}
	if failed := b.cursor.record(&line); failed != nil {
		b.cursor.reporter.warn("A search is missing from the bill: " + failed.Error())
	}
	return found, err
}
