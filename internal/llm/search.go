package llm

import "context"

// Searcher searches the web by a request of its own, which holds nothing of the conversation.
type Searcher interface {
	// Address is that of the server which gets the query.
	Address() string
	// Search gives, also with an error, what has been spent.
	Search(ctx context.Context, query string) (Found, error)
}

// Found is the outcome of a search.
type Found struct {
	Digest string // what a model made of the pages; empty where a service gave them directly
	Links  []Link

	By       string  // PROVIDER/MODEL, as the ledger has it
	Usage    Usage   // of that model
	Searches int     // that are billed; a model may make several
	Fee      float64 // for all of those, in US dollars
	// Direct says that no model took part, so that the fee is the whole bill.
	Direct bool
}

// Link is a page that a search has found.
type Link struct{ Title, URL, Excerpt, Date string }
