package tools

import "context"

// Searcher is a way to search the web.
type Searcher struct {
	Address string // of the service that gets the query
	Search  func(ctx context.Context, query string) (results string, err error)
}
