package session

import (
	"cmp"
	_ "embed" // the system text
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/history"
	"stet/session/notice"
	"stet/session/workspace"
	"stet/store"
	"stet/tools"
)

//go:embed system.md
var system string

// cacheKey is the same for every session, so that all of an account's share their tools and system text.
const cacheKey = "stet"

// settings chooses the request settings for a model. An effort that it lacks is an error if the person insists on it.
func (s *Session) settings(ref, effort string, insist bool) (llm.Settings, error) {
	c, err := s.connect(ref)
	if err != nil {
		return llm.Settings{}, err
	}
	m := c.model
	if effort = strings.ToLower(effort); effort != "" && !slices.Contains(m.Efforts, effort) {
		switch {
		case !insist:
			effort = ""
		case len(m.Efforts) > 0:
			return llm.Settings{}, fmt.Errorf("%s has no effort %q; it takes %s", m.Ref(), effort, strings.Join(m.Efforts, ", "))
		}
	}
	return llm.Settings{Model: m.Ref(), Wire: m.Wire, Effort: effort, Thinking: m.Thinking, AppendsEffort: m.AppendsEffort, CacheKey: cacheKey}, nil
}

func (s *Session) freeze(settings llm.Settings) *llm.Prefix {
	return &llm.Prefix{Tools: tools.Schemas(), System: strings.TrimSpace(system), Project: s.project(), Settings: settings}
}

// project is the project block as the files now stand. Each problem with them is reported once.
func (s *Session) project() string {
	block, problems := s.ProjectBlock()
	for _, problem := range problems {
		s.emit(Warned(problem))
	}
	return block
}

// Reset is a change of the prefix, priced before it is made.
type Reset struct {
	Reason   string        // empty if nothing would change
	Change   *cache.Change // the first difference
	Tokens   int           // that would be sent afresh although the cache holds them
	Cost     *float64      // of the next request's input, with the change
	Instead  *float64      // and without
	Appended bool          // the model takes the change at the tail, so nothing is lost

	prefix *llm.Prefix
	back   store.ID // where the branch stood before resets that this one cancels
}

// PlanSettings prices a change of model, of effort or of both.
func (s *Session) PlanSettings(model, effort string) (Reset, error) {
	v := s.current().look()
	prefix, was := *v.branch.Prefix, effortOf(&v.branch)
	settings, err := s.settings(cmp.Or(model, prefix.Settings.Model), cmp.Or(effort, was), effort != "")
	reason := "effort changed to " + settings.Effort
	switch {
	case err != nil:
		return Reset{}, err
	case settings.Model != prefix.Settings.Model:
		settings.LongCache = prefix.Settings.LongCache
		prefix.Settings, reason = settings, "model changed to "+settings.Model
	case effort == "" || settings.Effort == was:
		return Reset{}, nil
	default:
		if prefix.Settings.Effort = settings.Effort; prefix.Settings.AppendsEffort && v.survey.Previous != nil {
			return Reset{Reason: reason, Appended: true, prefix: &prefix}, nil
		}
	}
	if back := s.beforeResets(v, &prefix, effort != ""); back != 0 {
		return Reset{Reason: reason, prefix: &prefix, back: back}, nil
	}
	return s.price(v, &prefix, reason)
}

// beforeResets finds the node above resets that nothing has used yet, if it has the wanted prefix. Going back there
// keeps the thinking, and so the cache, of someone who has changed their mind.
func (s *Session) beforeResets(v view, want *llm.Prefix, effortToo bool) store.ID {
	tree := s.Tree()
	reset := func(n *store.Node) bool { return n.Kind == store.KindReset && !n.Midturn }
	unused := tree.Above(v.branch.Head().ID, func(n *store.Node) bool { return !reset(n) && (n.Kind != store.KindMark || len(n.Changes) > 0) })
	first := slices.IndexFunc(unused, reset)
	if first < 0 || frozenAt(tree, unused[first].Parent).Model != want.Settings.Model {
		return 0
	}
	then, err := history.Load(tree, unused[first].Parent, s.encoder)
	if err != nil || effortToo && effortOf(then) != want.Settings.Effort {
		return 0
	}
	same := *want
	if same.Settings = then.Prefix.Settings; cache.Compare(cache.Shape{Prefix: then.Prefix}, cache.Shape{Prefix: &same}) != nil {
		return 0
	}
	return then.Head().ID
}

// frozenAt is the node whose prefix is in force at id.
func frozenAt(tree *store.Tree, id store.ID) *store.Node {
	return tree.Above(id, func(n *store.Node) bool { return n.Model != "" })[0]
}

// PlanReload prices freezing the tools, system text and project block anew.
func (s *Session) PlanReload() (Reset, error) {
	v := s.current().look()
	prefix := s.freeze(v.branch.Prefix.Settings)
	if cache.Compare(cache.Shape{Prefix: v.branch.Prefix}, cache.Shape{Prefix: prefix}) == nil {
		return Reset{}, nil
	}
	prefix.Settings.Effort = effortOf(&v.branch)
	return s.price(v, prefix, "instructions reloaded")
}

func (s *Session) price(v view, prefix *llm.Prefix, reason string) (Reset, error) {
	c, err := s.connect(prefix.Settings.Model)
	now := s.termsOf(v).Outlook(v.survey.Entry, v.survey.Tokens)
	change := history.Source(workspace.SourceAt).Compare(cache.Shape{Prefix: v.branch.Prefix}, cache.Shape{Prefix: prefix})
	return Reset{
		Reason: reason, Change: change, Tokens: now.Read, Instead: now.Cost, prefix: prefix,
		Cost: s.terms(c.model, prefix.Settings.LongCache).Input(now.Tokens, 0),
	}, err
}

// Apply makes a planned change.
func (s *Session) Apply(reset Reset) error {
	return s.do(func(r *runner) error { return r.apply(reset) })
}

func (r *runner) apply(reset Reset) error {
	if reset.Reason == "" {
		return nil
	}
	if !r.tree.Saved() {
		return r.s.begin(reset.prefix.Settings.Model, reset.prefix.Settings.Effort, true)
	}
	if err := r.settle(); err != nil {
		return err
	}
	switch {
	case reset.Appended:
		return r.mark(reset.Reason, store.State{Effort: reset.prefix.Settings.Effort})
	case reset.back != 0:
		defer r.keepWarm()
		n := &store.Node{Kind: store.KindMark, Parent: reset.back, Title: reset.Reason}
		return r.append(n, &store.Body{State: store.State{Pins: &r.branch.Pins}}, nil)
	}
	body := &store.Body{Prefix: reset.prefix, Reset: &store.Reset{Reason: reset.Reason, Cost: reset.Cost}}
	body.Reset.KeepThinking = reset.Change != nil && reset.Change.Cause == cache.SettingsChanged
	if reset.prefix.Project != r.branch.Prefix.Project {
		body.State.Told = map[string]string{notice.TopicProject: reset.prefix.Project}
	}
	return r.append(&store.Node{Kind: store.KindReset}, body, nil)
}

func (r *runner) mark(title string, state store.State) error {
	if err := r.settle(); err != nil {
		return err
	}
	return r.append(&store.Node{Kind: store.KindMark, Title: title}, &store.Body{State: state}, nil)
}
