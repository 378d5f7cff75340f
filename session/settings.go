package session

import (
	"cmp"
	_ "embed" // the system text
	"fmt"
	"slices"
	"strings"

	"stet/internal/cache"
	"stet/internal/llm"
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
}

// PlanSettings prices a change of model, of effort or of both.
func (s *Session) PlanSettings(model, effort string) (Reset, error) {
	v := s.current().look()
	prefix, was := *v.branch.Prefix, effortOf(&v.branch)
	settings, err := s.settings(cmp.Or(model, prefix.Settings.Model), cmp.Or(effort, was), effort != "")
	switch {
	case err != nil:
		return Reset{}, err
	case settings.Model != prefix.Settings.Model:
		settings.LongCache = prefix.Settings.LongCache
		prefix.Settings = settings
		return s.price(v, &prefix, "model changed to "+settings.Model)
	case effort == "" || settings.Effort == was:
		return Reset{}, nil
	}
	prefix.Settings.Effort = settings.Effort
	reason := "effort changed to " + settings.Effort
	if prefix.Settings.AppendsEffort && v.survey.Previous != nil {
		return Reset{Reason: reason, Appended: true, prefix: &prefix}, nil
	}
	return s.price(v, &prefix, reason)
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
	change := cache.Compare(cache.Shape{Prefix: v.branch.Prefix}, cache.Shape{Prefix: prefix})
	if change != nil && change.Block == cache.ProjectBlock {
		change.Source = workspace.SourceAt(prefix.Project, change.Offset)
	}
	return Reset{
		Reason: reason, Change: change, Tokens: now.Read, Instead: now.Cost, prefix: prefix,
		Cost: s.terms(c.model, prefix.Settings.LongCache).Input(now.Tokens, 0),
	}, err
}

// Apply makes a planned change.
func (s *Session) Apply(reset Reset) error {
	return s.do(func(r *runner) error {
		if reset.Reason == "" {
			return nil
		}
		if !r.tree.Saved() {
			return s.begin(reset.prefix.Settings.Model, reset.prefix.Settings.Effort, true)
		}
		if err := r.settle(); err != nil {
			return err
		}
		if reset.Appended {
			return r.mark(reset.Reason, store.State{Effort: reset.prefix.Settings.Effort})
		}
		body := &store.Body{Prefix: reset.prefix, Reset: &store.Reset{Reason: reset.Reason, Cost: reset.Cost}}
		body.Reset.KeepThinking = reset.Change != nil && reset.Change.Cause == cache.SettingsChanged
		if reset.prefix.Project != r.branch.Prefix.Project {
			body.State.Told = map[string]string{notice.TopicProject: reset.prefix.Project}
		}
		return r.append(&store.Node{Kind: store.KindReset}, body, nil)
	})
}

func (r *runner) mark(title string, state store.State) error {
	if err := r.settle(); err != nil {
		return err
	}
	return r.append(&store.Node{Kind: store.KindMark, Title: title}, &store.Body{State: state}, nil)
}
