package session

import (
	"cmp"
	"sync"

	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/history"
	"stet/store"
	"stet/tools"
	"stet/tools/toolinfo"
)

// cursor is a place in the tree, with the branch that leads to it. Every node and ledger line is stored through one.
// It belongs to the goroutine that runs the branch; others may call only snapshot and record.
type cursor struct {
	env       *environment
	tree      *store.Tree
	meter     *meter
	reporter  reporter
	inRun     bool
	keepAlive *keepAlive

	branch *history.Branch
	known  *tools.Known // what the model has seen of the files

	mu        sync.Mutex
	published snapshot
}

// load stands the cursor at a node.
func (c *cursor) load(head store.ID) error {
	branch, err := history.Load(c.tree, head, c.env.models.encoder)
	if err != nil {
		return err
	}
	settings := branch.Prefix.Settings
	conn := c.env.models.stored(settings.Model)
	c.keepAlive.stop()
	c.branch, c.known = branch, tools.NewKnown()
	for _, seen := range branch.Seen {
		c.known.Learn(seen)
	}
	survey := history.Surveyed(c.tree, head, func(string) cache.Terms { return termsOf(conn.model, settings, c.env.now()) })
	c.update(func(s *snapshot) { *s = snapshot{conn, survey, *branch} })
	return nil
}

func (c *cursor) head() store.ID { return c.branch.Head().ID }

func (c *cursor) snapshot() snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.published
}

func (c *cursor) update(change func(*snapshot)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.published)
}

// moveHead stands the cursor, and the session's head, at a node that exists.
func (c *cursor) moveHead(to store.ID) error {
	if !c.tree.Saved() {
		return nil
	}
	if err := c.tree.Commit(store.Write{Head: to}); err != nil {
		return err
	}
	return c.load(to)
}

// append stores a node, with the request that produced it, and stands there. A node without a parent goes below the head.
func (c *cursor) append(n *store.Node, body *store.Body, request *store.Request) error {
	stored := event.Stored{Node: n, Body: body}
	if body.Result != nil {
		stored.Call = c.branch.Open[0]
	}
	c.complete(n, body)
	if err := c.tree.Commit(store.Write{Node: n, Body: body, Request: request}); err != nil {
		return err
	}
	if n.Kind == store.KindRun {
		c.reporter.run = n.ID
	}
	if request != nil {
		c.account(request)
	}
	if err := c.advance(n, body); err != nil {
		return err
	}
	c.reporter.emit(stored)
	if request != nil {
		c.reporter.emit(event.Billed{Request: request})
	}
	return nil
}

// complete fills in the parts of a node that follow from its body and its place.
func (c *cursor) complete(n *store.Node, body *store.Body) {
	if n.Parent == 0 {
		n.Parent = c.head()
	}
	n.Time, n.InRun, n.Size = c.env.now(), c.inRun, history.Size(body)
	n.Title = plain.Line(cmp.Or(n.Title, body.Text()), 120)
	switch {
	case body.Reply != nil:
		n.Open = len(body.Reply.Calls)
	case body.Result != nil:
		n.Tool, n.Open = toolinfo.Meant(body.Result.Tool), len(c.branch.Open)-1
	case body.Prefix != nil:
		n.Model = body.Prefix.Settings.Model
		if n.Base {
			n.Size += history.PrefixSize(body.Prefix)
		}
	}
}

// advance moves to a node that has just been stored. Only a plain child of the head leaves the rest of the branch as it is.
func (c *cursor) advance(n *store.Node, body *store.Body) error {
	if c.branch == nil || body.Prefix != nil || n.Parent != c.head() {
		return c.load(n.ID)
	}
	learnt := len(c.branch.Seen)
	c.branch.Add(n, body)
	for _, seen := range c.branch.Seen[learnt:] {
		c.known.Learn(seen)
	}
	c.update(func(s *snapshot) {
		s.branch = *c.branch
		s.survey.Tokens += n.Size
	})
	return nil
}

// record adds a request that produced no node to the ledger. A nil one is nothing to record.
func (c *cursor) record(request *store.Request) error {
	if request == nil {
		return nil
	}
	if err := c.tree.Commit(store.Write{Request: request}); err != nil {
		return err
	}
	c.account(request)
	c.reporter.emit(event.Billed{Request: request})
	return nil
}

// account counts a stored request, and notes the cache entry that it left.
func (c *cursor) account(request *store.Request) {
	c.meter.add(request)
	if request.Kind == store.RequestSummary || request.Kind == store.RequestKeepAlive {
		return
	}
	now := c.env.now()
	c.update(func(s *snapshot) {
		if request.Tail == s.branch.Head().ID {
			s.survey.Answered(request, s.terms(now))
		}
	})
}
