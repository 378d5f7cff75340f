package session

import (
	"fmt"
	"slices"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/llm"
	"stet/session/memory"
	"stet/skills"
	"stet/store"
	"stet/store/checkpoint"
	"stet/tools/permit"
)

// Project is what a front end may see and change of a session's workspace. Unless a method says otherwise, it may
// read files or ask a server.
type Project struct{ s *Session }

// Project gives the session's surroundings.
func (s *Session) Project() Project { return Project{s} }

// Root is the folder that the session works in. It does no I/O.
func (p Project) Root() string { return p.s.workspace.Copy.Root }

// WorkMode is the mode in which an approved plan is carried out. It does no I/O.
func (p Project) WorkMode() config.Mode {
	if p.s.workspace.Config.Mode == string(config.ModeAsk) {
		return config.ModeAsk
	}
	return config.ModeAuto
}

// Redact blanks the secrets in text.
func (p Project) Redact(text string) string { return p.s.workspace.Copy.Tools.Redact(text) }

// KnownSkills are the skills as they were last found. It does no I/O.
func (p Project) KnownSkills() *skills.Set { return p.s.workspace.Guidance().Skills }

// Skills are the skills as they now stand.
func (p Project) Skills() *skills.Set { return p.s.workspace.RefreshGuidance().Skills }

// Models lists those that could be used, the current one among them.
func (p Project) Models() (models []llm.Model) {
	current := p.s.Status().Model
	if list := p.s.opts.ListModels; list != nil {
		models = list(current.Provider)
	}
	if !slices.ContainsFunc(models, func(m llm.Model) bool { return m.Ref() == current.Ref() }) {
		models = append(models, current)
	}
	return models
}

// Diff shows changes to the files.
func (p Project) Diff(changes []checkpoint.Change) string {
	return p.s.workspace.Copy.Checkpoints.Diff(changes)
}

// OtherSessions lists the folder's other sessions, the latest first.
func (p Project) OtherSessions() []store.Summary {
	id := p.s.Tree().ID
	return slices.DeleteFunc(p.Sessions(), func(s store.Summary) bool { return s.ID == id })
}

// RecentSessions lists those that a first prompt mentions to the model.
func (p Project) RecentSessions() []store.Summary {
	return p.s.workspace.Store.Recent(recentSessions, p.s.Tree().ID)
}

// HideSession keeps a session out of RecentSessions.
func (p Project) HideSession(id string) error { return p.s.workspace.Store.Forget(id) }

// Memories lists the preferences.
func (p Project) Memories() ([]memory.Item, error) { return p.s.workspace.Memory.All() }

// Remember keeps a preference, and names its file as the person would.
func (p Project) Remember(scope memory.Scope, text string) (file string, err error) {
	w := p.s.workspace
	return home.Shorten(w.Copy.Short(w.Memory.Path(scope))), w.Memory.Add(scope, p.Redact(text))
}

// Forget drops a preference.
func (p Project) Forget(item memory.Item) error { return p.s.workspace.Memory.Remove(item) }

// Rule is a permission rule in force.
type Rule struct {
	Text    string
	Verdict permit.Verdict
	Saved   bool // by answering "always"; the others are from settings or flags
}

// Rules lists the rules that allow, then those that ask and those that deny.
func (p Project) Rules() (rules []Rule) {
	saved := p.s.workspace.Config.SavedRules()
	for _, verdict := range []permit.Verdict{permit.Allow, permit.Ask, permit.Deny} {
		for _, text := range p.s.workspace.Policy.Rules(verdict) {
			rules = append(rules, Rule{Text: text, Verdict: verdict, Saved: verdict == permit.Allow && slices.Contains(saved, text)})
		}
	}
	return rules
}

// Revoke removes a saved rule.
func (p Project) Revoke(rule Rule) error {
	if !rule.Saved {
		return fmt.Errorf("%s is from a config.toml, Claude Code's settings or a flag; remove it there", rule.Text)
	}
	if err := p.s.workspace.Config.RemoveRule(rule.Text); err != nil {
		return err
	}
	p.s.workspace.Policy.Revoke(rule.Text)
	return nil
}
