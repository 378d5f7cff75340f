package session

import (
	"cmp"
	"slices"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/history"
	"stet/store"
	"stet/tools"
	"stet/tools/permit"
)

// runner drives one branch: the conversation, a sub-agent or a side question.
type runner struct {
	s    *Session
	tree *store.Tree

	// Of a run.
	parent *runner
	run    store.ID
	kind   store.RequestKind
	limits permit.Limits
	began  func() // called when its first response begins

	branch *history.Branch
	known  *tools.Known
	// A compaction that failed is not tried again until the branch is this large.
	retryAt int
	// The last prompt as it was given, and whether that was in mid-turn.
	asked   Prompt
	steered bool

	// Guarded by s.mu.
	view    view
	keeper  keeper
	changed changeLog
}

// view is what other goroutines may know of a runner.
type view struct {
	connection
	survey history.Survey
	branch history.Branch // a copy, whose slices only ever grow beyond its length; its map is not to be read
}

// load stands the runner at a node.
func (r *runner) load(head store.ID) error {
	branch, err := history.Load(r.tree, head, r.s.encoder)
	if err != nil {
		return err
	}
	c := r.s.stored(branch.Prefix.Settings.Model)
	r.stopKeeping()
	r.branch, r.known, r.retryAt = branch, tools.NewKnown(), 0
	for _, seen := range branch.Seen {
		r.known.Learn(seen)
	}
	terms := r.s.terms(c.model, branch.Prefix.Settings.LongCache)
	survey := history.Surveyed(r.tree, head, func(string) cache.Terms { return terms })
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	r.view = view{c, survey, *branch}
	return nil
}

func (r *runner) look() view {
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	return r.view
}

func (r *runner) head() store.ID { return r.branch.Head().ID }

// effort is the level that the next prompt will run at.
func (r *runner) effort() string { return effortOf(r.branch) }

func effortOf(b *history.Branch) string { return cmp.Or(b.NextEffort, b.Effort) }

func (s *Session) termsOf(v view) cache.Terms {
	return s.terms(v.model, v.branch.Prefix.Settings.LongCache)
}

// append stores a node below the head, with the request that produced it, and extends the branch.
func (r *runner) append(n *store.Node, body *store.Body, request *store.Request) error {
	var answers llm.Call
	if n.Parent == 0 {
		n.Parent = r.head()
	}
	n.Time, n.InRun, n.Size = r.s.now(), r.parent != nil, history.Size(body)
	if n.Title == "" {
		n.Title = body.Text()
	}
	n.Title = plain.Line(n.Title, 120)
	switch {
	case body.Reply != nil:
		n.Open = len(body.Reply.Calls)
	case body.Result != nil:
		answers, n.Open = r.branch.Open[0], len(r.branch.Open)-1
	case body.Prefix != nil:
		if n.Model = body.Prefix.Settings.Model; n.Base {
			n.Size += history.PrefixSize(body.Prefix)
		}
	}
	if err := r.tree.Commit(store.Write{Node: n, Body: body, Request: request}); err != nil {
		return err
	}
	if n.Kind == store.KindRun {
		r.run = n.ID
	}
	if request != nil {
		r.account(request)
	}
	if r.branch == nil || body.Prefix != nil || n.Parent != r.head() {
		if err := r.load(n.ID); err != nil {
			return err
		}
	} else {
		r.extend(n, body)
	}
	r.s.emit(Stored{Run: r.run, Node: n, Body: body, Call: answers})
	if request != nil {
		r.s.emit(Billed{Run: r.run, Request: request})
	}
	return nil
}

func (r *runner) extend(n *store.Node, body *store.Body) {
	known := len(r.branch.Seen)
	r.branch.Add(n, body)
	for _, seen := range r.branch.Seen[known:] {
		r.known.Learn(seen)
	}
	r.s.mu.Lock()
	defer r.s.mu.Unlock()
	r.view.branch = *r.branch
	r.view.survey.Tokens += n.Size
}

// rights are the limits on this branch's calls: those of its run and of its pins.
func (r *runner) rights() permit.Limits {
	limits := r.limits
	for _, pin := range r.branch.Pins {
		if pin.Deny != "" {
			limits.Deny = append(slices.Clip(limits.Deny), pin.Deny)
		}
	}
	return limits
}
