package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/notice"
	"stet/skills"
	"stet/store"
	"stet/tools/permit"
)

const (
	maxRunSteps = 100
	maxDepth    = 2
)

// invoker is the handler of invoke_skill for the calls of one reply.
func (r *runner) invoker(crew *skills.Crew) func(ctx context.Context, name, task string) (string, error) {
	// The branch moves on while the calls run, so what they need of it is taken now.
	v, rights := r.look(), r.rights()
	reply := r.tree.Above(r.head(), func(n *store.Node) bool { return n.Kind == store.KindReply })[0]
	return func(ctx context.Context, name, task string) (string, error) {
		skill, err := r.s.Skills().Invocable(name)
		if err != nil {
			return "", err
		}
		if r.depth() >= maxDepth {
			return "", errors.New("sub-agents may not nest deeper; do this yourself")
		}
		child := &runner{s: r.s, tree: r.tree, parent: r, kind: store.RequestAgent, limits: narrowed(rights, skill)}
		n := &store.Node{Kind: store.KindRun, Parent: reply.ID, Title: skill.Name + ": " + task}
		body := &store.Body{Input: &llm.Input{Text: notice.Defuse(task)}, State: store.State{Pins: &v.branch.Pins}}
		if skill.Fork {
			n.Parent = reply.Parent // where the parent's last request ended, so all of it is read
		} else {
			n.Base, body.Prefix = true, r.s.prefixFor(skill, v.branch.Prefix)
		}
		// The parent's request has just written the shared prefix, if the provider keeps an entry there.
		warm := skill.Fork || body.Prefix == v.branch.Prefix && v.model.Cache.Style.Explicit()
		return crew.Run(ctx, skill, warm, func(began func()) (string, error) {
			child.began = began
			return child.report(ctx, n, body, skill.Briefing(task))
		})
	}
}

func (r *runner) depth() int {
	if r.parent == nil {
		return 0
	}
	return r.parent.depth() + 1
}

// aside reports whether the branch serves a side question, which must not hold up the turn with questions of its own.
func (r *runner) aside() bool {
	return r.kind == store.RequestSide || r.parent != nil && r.parent.aside()
}

func narrowed(limits permit.Limits, skill skills.Skill) permit.Limits {
	if limits.ReadOnly = limits.ReadOnly || skill.ReadOnly; len(skill.Tools) > 0 {
		limits.Only = append(slices.Clip(limits.Only), skill.Tools)
	}
	return limits
}

// prefixFor is the parent's own prefix, unless the skill names another model that may and can be used.
func (s *Session) prefixFor(skill skills.Skill, parent *llm.Prefix) *llm.Prefix {
	if skill.Model == "" || !s.MayChooseModel(skill) {
		return parent
	}
	settings, err := s.settings(skill.Model, "", false)
	if provider, _, _ := strings.Cut(settings.Model, "/"); err == nil && !s.Config.HasKey(provider) {
		err = errors.New("there is no key for " + provider)
	}
	if err != nil {
		s.emit(Warned(fmt.Sprintf("The skill %s runs on this session's model instead of %s: %v", skill.Name, skill.Model, err)))
	}
	if err != nil || settings.Model == parent.Settings.Model {
		return parent
	}
	own := *parent
	own.Settings = settings
	return &own
}

// report runs a child's branch to its end. A report that is not whole says so.
func (r *runner) report(ctx context.Context, n *store.Node, body *store.Body, briefing string) (text string, err error) {
	prefix, told := body.Prefix, map[string]string(nil)
	if prefix == nil {
		if err := r.load(n.Parent); err != nil {
			return "", err
		}
		prefix, told = r.branch.Prefix, r.branch.Told
	}
	notices, added := notice.News(told, r.standing(told, prefix, *body.State.Pins))
	body.Input.Context, body.State.Told = strings.TrimSpace(notices+"\n"+notice.Defuse(r.s.Tools.Redact(briefing))), added
	if err := r.append(n, body, nil); err != nil {
		return "", err
	}
	defer func() {
		r.stopKeeping()
		r.s.emit(Ended{Run: r.run, Err: err})
	}()
	if text, err = r.loop(ctx); err != nil && text != "" {
		err = fmt.Errorf("the report is cut off: %w. The sub-agent's last words were:\n%s", err, text)
	} else if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("the sub-agent ended without a report")
	}
	return text, err
}

// SideQuestion answers a side question on a throw-away branch. It may run beside a turn.
func (s *Session) SideQuestion(ctx context.Context, question string) (string, error) {
	main := s.current()
	v := main.look()
	child := &runner{s: s, tree: main.tree, parent: main, kind: store.RequestSide, limits: permit.Limits{ReadOnly: true}}
	n := &store.Node{Kind: store.KindRun, Parent: main.tree.Boundary(v.branch.Head().ID), Title: "btw: " + question}
	body := &store.Body{Input: &llm.Input{Text: s.Tools.Redact(plain.Valid(question))}, State: store.State{Pins: &v.branch.Pins}}
	return child.report(ctx, n, body, "This is a side question. Answer it briefly, change nothing, and leave the task aside.")
}
