package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/event"
	"stet/session/guidance"
	"stet/session/notice"
	"stet/session/subagent"
	"stet/skills"
	"stet/store"
	"stet/tools"
	"stet/tools/permit"
)

// skillHandler answers a call of invoke_skill with a sub-agent's report, or without a task with the skill's text.
type skillHandler = func(ctx context.Context, skill, task string) (report string, err error)

// opening is how a run starts.
type opening struct {
	parent   store.ID
	prefix   *llm.Prefix // starts a history of its own; nil continues the parent node's
	title    string
	number   int // among the sub-agents of its reply
	briefing string
	task     string
	pins     []store.Pin
	callID   string
}

// invoker makes the handler for one call. The branch moves on while calls run, so what the handler needs is taken now.
func (r *runner) invoker(group *subagent.Group, limits permit.Limits, callID string) skillHandler {
	s, reply := r.snapshot(), r.tree.Above(r.head(), isReply)[0]
	caller := r.calls.skillCaller(callID)
	return func(ctx context.Context, name, task string) (string, error) {
		set := r.env.workspace.RefreshGuidance().Skills
		skill, err := r.calls.invocable(set, name, task != "", limits)
		use := skillUse{Skill: skill, args: task, caller: caller}
		switch {
		case err != nil:
			return "", err
		case task == "":
			return r.calls.guide(ctx, use), ctx.Err()
		case r.depth() >= subagent.MaxDepth:
			return "", errors.New("sub-agents may not nest deeper; do this yourself")
		}
		briefing := subagent.Briefing(skill, r.calls.instruct(ctx, set, use))
		o := opening{briefing: briefing, task: notice.Defuse(task), pins: s.branch.Pins, callID: callID}
		number, tasks, err := siblingsOf(r.tree, reply.ID, callID)
		if err != nil {
			return "", err
		}
		o.number, o.title = number, r.copy.Tools.Redact(subagent.Title(skill.Name, number, task, tasks))
		if skill.Fork {
			o.parent = reply.Parent // where the parent's last request ended, so all of it is read
		} else {
			o.parent, o.prefix = reply.ID, r.prefixFor(skill, s.branch.Prefix)
		}
		// The parent's request has just written the shared prefix, if the provider keeps an entry there.
		warm := skill.Fork || o.prefix == s.branch.Prefix && s.model.Cache.Style.Explicit()
		return group.Run(ctx, skill.Model, warm, func(onResponse func()) (string, error) {
			as := role{
				kind: store.RequestAgent, parent: r, agent: agent{callID, skill.Name},
				limits: subagent.Limits(limits, skill), maxSteps: subagent.Steps(skill), onResponse: onResponse,
			}
			return newRunner(r.env, r.conversation, r.copy, as).runToEnd(ctx, o)
		})
	}
}

// siblingsOf gives a sub-agent's number among those that a reply starts, and the tasks of the others.
func siblingsOf(tree *store.Tree, reply store.ID, callID string) (number int, tasks []string, err error) {
	body, err := tree.Body(reply)
	if err != nil {
		return 0, nil, err
	}
	for _, call := range body.Reply.Calls {
		if task := tools.TaskOf(call); call.ID == callID {
			number = len(tasks) + 1
		} else if task != "" {
			tasks = append(tasks, task)
		}
	}
	return number, tasks, nil
}

// prefixFor is the parent's own prefix, unless the skill names another model that may and can be used.
func (r *runner) prefixFor(skill skills.Skill, parent *llm.Prefix) *llm.Prefix {
	cfg := r.env.workspace.Config
	if skill.Model == "" || !guidance.MayChooseModel(cfg, skill) {
		return parent
	}
	settings, err := r.env.models.settings(cfg.Beside(parent.Settings.Model, skill.Model), "", false, false)
	if provider, _, _ := strings.Cut(settings.Model, "/"); err == nil && !cfg.HasKey(provider) {
		err = errors.New("there is no key for " + provider)
	}
	if err != nil {
		r.briefer.warnOnce(fmt.Sprintf("The %s %s runs on this session's model instead of %s: %v", skill.Kind, skill.Name, skill.Model, err))
	}
	if err != nil || settings.Model == parent.Settings.Model {
		return parent
	}
	own := *parent
	own.Settings = settings
	return &own
}

// runToEnd opens a run's branch, and gives its report.
func (r *runner) runToEnd(ctx context.Context, o opening) (report string, err error) {
	prefix, told := o.prefix, map[string]string(nil)
	if prefix == nil {
		if err := r.load(o.parent); err != nil {
			return "", err
		}
		prefix, told = r.branch.Prefix, r.branch.Told
	}
	notices, added := notice.Untold(told, append(r.briefer.standing(told, prefix, o.pins), r.hooks.beforeRun(ctx)...))
	briefing := strings.TrimSpace(notices + "\n" + notice.Defuse(r.copy.Tools.Redact(o.briefing)))
	n := &store.Node{Kind: store.KindRun, Parent: o.parent, Title: o.title, Base: o.prefix != nil, Agent: r.agent.skill, Call: o.callID, Number: o.number}
	body := &store.Body{Prefix: o.prefix, Input: &llm.Input{Context: briefing, Text: o.task}, State: store.State{Told: added, Pins: &o.pins}}
	if err := r.append(n, body, nil); err != nil {
		return "", err
	}
	r.env.runs.follow(&r.reporter)
	r.reporter.emit(event.RunStarted{Title: n.Title, Number: o.number, CallID: o.callID})
	report, err = subagent.Report(r.loop(ctx))
	r.keepAlive.stop()
	r.reporter.emit(event.RunEnded{Err: err})
	return report, err
}

// SideQuestion answers a question on a throw-away branch. It may run beside any other operation.
func (s *Session) SideQuestion(ctx context.Context, text string) (string, error) {
	ctx, end, err := s.operations.begin(ctx, false)
	if err != nil {
		return "", err
	}
	defer end()
	c := s.hold()
	defer c.release()
	s.workspace.RefreshGuidance()
	branch := c.main.snapshot().branch
	text = c.main.copy.Tools.Redact(plain.Valid(text))
	as := role{kind: store.RequestSide, parent: c.main, limits: permit.Limits{ReadOnly: true}, maxSteps: subagent.MaxSteps}
	return newRunner(s.environment, c, c.main.copy, as).runToEnd(ctx, opening{
		parent: c.tree.Boundary(branch.Head().ID), title: "btw: " + text, briefing: subagent.SideBriefing, task: text, pins: branch.Pins,
	})
}
