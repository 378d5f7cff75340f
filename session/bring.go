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
	"stet/session/subagent"
	"stet/store"
	"stet/tools/permit"
)

const bringBriefing = "The person is leaving this branch of the conversation, and will go on without all from “%s” onwards. " +
	"Write down in under 150 words what is worth knowing there: what you tried, what you found out, and what failed and why. " +
	"Name files and commands exactly. Make no calls."

// Bring has the model of another branch sum up what it learnt, from that branch's cache, and appends that at the head.
// The branch is the one that ends at a node, or for 0 the one that the last jump left.
func (s *Session) Bring(ctx context.Context, end store.ID) (summary Answer, err error) {
	err = s.work(ctx, func(ctx context.Context, c *conversation) error {
		if end == 0 {
			end = c.lastLeft()
		}
		if end == 0 {
			return errors.New("no branch has been left since the last prompt; name one, as in /bring 12")
		}
		if c.tree.Node(end) == nil {
			return &store.NoNodeError{Session: c.tree.ID, Ref: end.String()}
		}
		end = c.tree.Boundary(end)
		_, theirs := c.tree.Legs(c.main.head(), end)
		if c.tree.Node(end).InRun || !slices.ContainsFunc(theirs, isReply) {
			return fmt.Errorf("there is nothing to bring from #%d, which is not on another branch with replies; /tree shows the branches", end)
		}
		first := theirs[slices.IndexFunc(theirs, func(n *store.Node) bool { return n.OpensTurn() || isReply(n) })]
		sent := len(c.tree.Requests())
		text, err := c.summarise(ctx, end, plain.Line(first.Title, 80))
		for _, request := range c.tree.Requests()[sent:] {
			summary.Total = summary.Total.Plus(request.Total())
		}
		if err != nil {
			return err
		}
		summary.Text = strings.TrimSpace(text)
		if err := c.main.calls.closeOpen(); err != nil {
			return err
		}
		lead := notice.Wrap("A summary of another branch of this conversation, which was left. The files may not have its changes.")
		n := &store.Node{Kind: store.KindNotice, Midturn: true, Title: "summary of the branch at #" + end.String()}
		return c.main.append(n, &store.Body{Input: &llm.Input{Context: lead + "\n" + notice.Defuse(summary.Text)}}, nil)
	})
	return summary, err
}

func (c *conversation) summarise(ctx context.Context, end store.ID, since string) (string, error) {
	as := role{kind: store.RequestSide, parent: c.main, limits: permit.Limits{ReadOnly: true}, maxSteps: subagent.MaxSteps}
	r := newRunner(c.main.env, c, c.main.copy, as)
	if err := r.load(end); err != nil {
		return "", err
	}
	return r.runToEnd(ctx, opening{
		parent: end, title: "summary to bring along", briefing: fmt.Sprintf(bringBriefing, since), task: "Sum up this branch.", pins: r.branch.Pins,
	})
}
