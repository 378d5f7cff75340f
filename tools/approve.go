package tools

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"stet/internal/files/realpath"
	"stet/tools/permit"
)

// Approval is a question to the person. Its text comes from the model and from files, so it is not yet safe to print.
type Approval struct {
	Tool, Subject, Reason, Diff string
	Heading                     string   // empty if the question is simply whether to allow the call
	Always                      []string // the rules that Always would save; empty means that it is not offered
}

// Choice is the person's decision.
type Choice int

// The choices. The zero value refuses.
const (
	No Choice = iota
	Once
	Always
)

// Answer is the reply to an Approval.
type Answer struct {
	Choice Choice
	Reason string // for the model, with No
}

// StandInAnswer is a hook's answer in the person's place. The zero value leaves the question to them.
type StandInAnswer struct {
	Allows  bool
	Refusal string
}

// Refused is the Summary of a call that was not allowed to run.
const Refused = "refused"

type refusal struct{ error }

func (c call) judge(kind permit.Kind, target string) permit.Decision {
	return c.opts.Policy.Judge(permit.Action{Tool: c.tool, Kind: kind, Target: target, Vouched: c.Vouched, Doubt: c.Doubt}, c.Limits)
}

// permit judges an action and asks if need be.
func (c call) permit(ctx context.Context, kind permit.Kind, target string) (permit.Decision, error) {
	d := c.judge(kind, target)
	subject := target
	if kind == permit.Read {
		subject = c.display(cmp.Or(d.Path, target))
	}
	return d, c.obey(ctx, d, subject, "")
}

// obey gives nil if the decision, or else the person, lets the call go ahead.
func (c call) obey(ctx context.Context, d permit.Decision, subject, diff string) error {
	var standIn StandInAnswer
	if d.Verdict == permit.Ask && c.StandIn != nil {
		standIn = c.StandIn(ctx)
	}
	switch {
	case d.Verdict == permit.Allow, standIn.Allows && d.Heading == "": // only the person lets a command leave the sandbox
		return nil
	case standIn.Refusal != "":
		return refusal{fmt.Errorf("denied: %s", standIn.Refusal)}
	case d.Verdict == permit.Deny:
		return refusal{fmt.Errorf("denied: %s", d.Reason)}
	case c.Approve == nil:
		how := "run stet interactively, or with --mode yolo"
		if d.Insisted {
			how = "run stet interactively"
		} else if len(d.Always) > 0 {
			how = fmt.Sprintf("add %s to allow under [permissions] in the config, or %s", strings.Join(d.Always, " and "), how)
		}
		return refusal{fmt.Errorf("refused: this needs approval (%s) and nobody can be asked. To allow it, the user can %s", d.Reason, how)}
	}
	answer := c.Approve(ctx, Approval{Tool: c.tool, Subject: c.clean(subject), Reason: c.clean(d.Reason), Diff: c.cleanDiff(diff), Always: d.Always, Heading: d.Heading})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case answer.Choice == No && answer.Reason != "":
		return fmt.Errorf("the user declined: %s", answer.Reason)
	case answer.Choice == No:
		return adviceError{"declined", "the user declined. Do not try it another way; ask if you cannot go on without it"}
	case answer.Choice == Always && len(d.Always) > 0:
		if err := c.opts.Policy.Allow(d.Always...); err != nil {
			*c.remarks = joinLines(*c.remarks, "["+err.Error()+"]")
		}
	}
	return nil
}

// readable gives the real path of something that the call may read.
func (c call) readable(ctx context.Context, name string) (string, error) {
	if path, ok := c.spills.path(name); ok {
		return path, nil
	}
	if c.personal {
		if d := c.judge(permit.Read, name); d.Verdict != permit.Deny && !c.opts.Policy.Secret(name) {
			return d.Path, nil
		}
	}
	d, err := c.permit(ctx, permit.Read, name)
	if err == nil && d.Verdict == permit.Ask {
		err = c.unmoved(permit.Read, name, d)
	}
	return d.Path, err
}

// unmoved checks that a decision still holds after a wait, in which a link or the mode may have changed.
func (c call) unmoved(kind permit.Kind, name string, was permit.Decision) error {
	now := c.judge(kind, name)
	switch {
	case now.Verdict == permit.Deny:
		return fmt.Errorf("denied: %s", now.Reason)
	case now.Path != was.Path:
		return fmt.Errorf("%s now leads to another file; try again", name)
	}
	return nil
}

// display names a real path: from the project's folder if it lies within.
func (x *Executor) display(path string) string {
	if rel, err := filepath.Rel(x.root(), path); err == nil && realpath.Inside(x.root(), path) {
		return rel
	}
	return x.opts.Sandbox.Name(path)
}
