package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/guidance"
	"stet/session/history"
	"stet/session/notice"
	"stet/store"
)

// ErrStalePlan refuses a jump or a reset that was planned for a head where the session no longer stands.
var ErrStalePlan = errors.New("the session has moved on since that was planned; ask for it again")

// Reset is a change of the prefix, priced before it is made.
type Reset struct {
	Reason   string        // empty if nothing would change
	Change   *cache.Change // the first difference
	Tokens   int           // that would be sent afresh although the cache holds them
	Cost     *float64      // of the next request's input, with the change
	Instead  *float64      // and without
	Appended bool          // the model takes the change at the tail, so nothing is lost

	Confirmed bool // set by whoever has shown the person its price, so that paying it raises no alert

	session string
	from    store.ID // the head that it was planned for
	prefix  *llm.Prefix
	back    store.ID // where the branch stood before resets that this one cancels
}

// Resets plans and makes changes of the model, the effort and the frozen instructions.
type Resets struct{ s *Session }

// Resets gives the operations that change the prefix.
func (s *Session) Resets() Resets { return Resets{s} }

// ForSettings plans a change of model, of effort or of both.
func (r Resets) ForSettings(model, effort string) (Reset, error) {
	return r.planner(r.s.conversation()).settings(model, effort)
}

// ForReload plans freezing the tools, system text and project block anew.
func (r Resets) ForReload() (Reset, error) {
	c := r.s.conversation()
	r.s.workspace.RefreshGuidance()
	c.main.briefer.reportProblems()
	p := r.planner(c)
	prefix := freeze(r.s.workspace, p.Adapt(p.branch.Prefix.Settings))
	if cache.Compare(cache.Shape{Prefix: p.branch.Prefix}, cache.Shape{Prefix: prefix}) == nil {
		return Reset{}, nil
	}
	prefix.Settings.Effort = effortOf(&p.branch)
	return p.priced(p.reset(prefix, "instructions reloaded"))
}

// Apply makes a planned change.
func (r Resets) Apply(reset Reset) error {
	return r.s.change(func(c *conversation) error { return r.apply(c, reset) })
}

func (r Resets) apply(c *conversation, reset Reset) error {
	main := c.main
	switch {
	case reset.Reason == "":
		return nil
	case reset.session != c.tree.ID || reset.from != main.head():
		return ErrStalePlan
	case !c.tree.Saved():
		tree, err := r.s.newTree(reset.prefix.Settings.Model, reset.prefix.Settings.Effort, true)
		if err != nil {
			return err
		}
		tree.Replace(c.tree)
		return r.s.enterUnsaved(tree, main.hooks.session.source)
	}
	if err := main.calls.closeOpen(); err != nil {
		return err
	}
	switch {
	case reset.Appended:
		return main.mark(reset.Reason, store.State{Effort: reset.prefix.Settings.Effort})
	case reset.back != 0:
		defer main.keepAlive.start()
		n := &store.Node{Kind: store.KindMark, Parent: reset.back, Title: reset.Reason}
		return main.append(n, &store.Body{State: store.State{Pins: new(main.branch.Pins)}}, nil)
	}
	body := &store.Body{Prefix: reset.prefix, Reset: &store.Reset{Reason: reset.Reason, Cost: reset.Cost}}
	was, now := main.branch.Prefix.Settings, reset.prefix.Settings
	body.Reset.KeepThinking = reset.Change != nil && reset.Change.Cause == cache.SettingsChanged &&
		was.Markers == now.Markers && was.Workarounds == now.Workarounds // which change how messages are encoded
	if reset.prefix.Project != main.branch.Prefix.Project {
		body.State.Told = map[string]string{notice.TopicProject: reset.prefix.Project}
	}
	return main.append(&store.Node{Kind: store.KindReset, Confirmed: reset.Confirmed}, body, nil)
}

// resetPlanner plans from one snapshot of a branch, and changes nothing.
type resetPlanner struct {
	snapshot
	env  *environment
	tree *store.Tree
}

func (r Resets) planner(c *conversation) resetPlanner {
	return resetPlanner{c.main.snapshot(), r.s.environment, c.tree}
}

func (p resetPlanner) reset(prefix *llm.Prefix, reason string) Reset {
	return Reset{Reason: reason, session: p.tree.ID, from: p.branch.Head().ID, prefix: prefix}
}

func (p resetPlanner) settings(model, effort string) (Reset, error) {
	prefix, was := *p.branch.Prefix, effortOf(&p.branch)
	model = p.env.workspace.Config.Beside(prefix.Settings.Model, model)
	settings, err := p.env.models.settings(cmp.Or(model, prefix.Settings.Model), cmp.Or(effort, was), effort != "", prefix.Settings.LongCache)
	var reset Reset
	switch {
	case err != nil:
		return Reset{}, err
	case settings.Model != prefix.Settings.Model:
		prefix.Settings = settings
		reset = p.reset(&prefix, "model changed to "+settings.Model)
	case effort != "" && settings.Effort != strings.ToLower(effort):
		return Reset{}, fmt.Errorf("%s has refused the effort %s; `stet doctor` shows what it takes", settings.Model, effort)
	case effort == "" || settings.Effort == was:
		return Reset{}, nil
	default:
		prefix.Settings.Effort = settings.Effort
		reset = p.reset(&prefix, "effort changed to "+settings.Effort)
		reset.Appended = prefix.Settings.AppendsEffort && p.survey.Previous != nil
	}
	if !reset.Appended {
		reset.back = p.beforeResets(&prefix, effort != "")
	}
	if reset.Appended || reset.back != 0 {
		return reset, nil
	}
	return p.priced(reset)
}

// beforeResets finds the node above resets that nothing has used yet, if it has the wanted prefix. Going back there
// keeps the thinking, and so the cache, of someone who has changed their mind.
func (p resetPlanner) beforeResets(want *llm.Prefix, effortToo bool) store.ID {
	chosen := func(n *store.Node) bool { return n.Kind == store.KindReset && !n.Midturn }
	unused := p.tree.Above(p.branch.Head().ID, func(n *store.Node) bool { return !chosen(n) && (n.Kind != store.KindMark || len(n.Changes) > 0) })
	first := slices.IndexFunc(unused, chosen)
	if first < 0 || frozenAt(p.tree, unused[first].Parent).Model != want.Settings.Model {
		return 0
	}
	then, err := history.Load(p.tree, unused[first].Parent, p.env.models.encoder)
	if err != nil || effortToo && effortOf(then) != want.Settings.Effort {
		return 0
	}
	same := *want
	same.Settings = then.Prefix.Settings
	if cache.Compare(cache.Shape{Prefix: then.Prefix}, cache.Shape{Prefix: &same}) != nil {
		return 0
	}
	return then.Head().ID
}

func (p resetPlanner) priced(reset Reset) (Reset, error) {
	next, err := p.env.models.connect(reset.prefix.Settings.Model)
	now := p.env.now()
	outlook := p.outlook(now)
	reset.Change = history.Source(guidance.SourceAt).Compare(cache.Shape{Prefix: p.branch.Prefix}, cache.Shape{Prefix: reset.prefix})
	reset.Tokens, reset.Instead = outlook.Read, outlook.Cost
	reset.Cost = termsOf(next.model, reset.prefix.Settings, now).Input(outlook.Tokens, 0)
	return reset, err
}
