package app

import (
	"stet/session"
	"stet/session/try"
	"stet/session/try/filecopy"
	"stet/session/workspace"
	"stet/tools/permit"
)

// OpenAttempt is start-up in the process of one of a try's attempts.
func OpenAttempt(order try.Order, attempt *session.Attempt, client session.Client) (*session.Session, error) {
	tree, err := order.Store.Open(order.Session)
	if err != nil {
		return nil, err
	}
	a := &App{
		Options: Options{Tree: tree, Model: order.Model, Mode: order.Mode, Allow: order.Allow, Deny: order.Deny, Instructions: order.Instructions, MaxSteps: order.MaxSteps, Servers: order.Servers},
		Place:   workspace.Place{Root: filecopy.Follow(order.Moved, order.Root), Origin: order.Origin, Scratch: order.Scratch, Store: &order.Store},
		attempt: attempt,
	}
	if err := a.loadConfig(); err != nil {
		return nil, err
	}
	a.Place.Config.ExtraDirs = nil // the order has them
	for _, dir := range order.ExtraDirs {
		a.Place.ExtraDirs = append(a.Place.ExtraDirs, filecopy.Follow(order.Moved, dir))
	}
	// Where the copy is not mounted over the person's files, other names still lead to those.
	for _, m := range order.Moved {
		if rule := "edit(" + m.From + "/**)"; permit.CheckRule(rule) == nil {
			a.Deny = append(a.Deny, rule)
		}
	}
	return a.Open(client)
}
