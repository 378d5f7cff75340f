package command

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"stet/session/memory"
	"stet/store"
)

func remember(_ context.Context, c *Call) error {
	scope, text := memory.User, c.Args
	if rest, ok := strings.CutPrefix(text, "--project"); ok {
		scope, text = memory.Project, strings.TrimSpace(rest)
	}
	if text == "" {
		return c.usage()
	}
	file, err := c.Session.Project().Remember(scope, text)
	return c.noteUnless(err, "Remembered in "+file+".")
}

// ParsePin reads the arguments of /pin.
func ParsePin(args string) store.Pin {
	text, rule, _ := strings.Cut(args, "--deny")
	text, rule = strings.TrimSpace(text), strings.Trim(rule, ` ="'`)
	if text == "" && rule != "" {
		text = "Do not use " + rule
	}
	return store.Pin{Text: text, Deny: rule}
}

// PinArgs writes a pin as ParsePin reads it.
func PinArgs(pin store.Pin) string {
	if pin.Deny == "" {
		return pin.Text
	}
	return pin.Text + " --deny " + pin.Deny
}

func pin(_ context.Context, c *Call) error {
	p := ParsePin(c.Args)
	if p.Text == "" {
		return c.usage()
	}
	return c.Session.Pin(p)
}

func unpin(ctx context.Context, c *Call) error {
	pins := c.Session.Status().Pins
	number, err := strconv.Atoi(c.Args)
	switch {
	case len(pins) == 0:
		c.Show(Note("Nothing is pinned."))
		return nil
	case err == nil:
		return c.Session.Unpin(number - 1)
	case c.Args != "":
		return c.Session.Unpin(slices.IndexFunc(pins, func(p store.Pin) bool { return strings.Contains(p.Text, c.Args) }))
	case len(pins) == 1:
		return c.Session.Unpin(0)
	}
	var rows []Row
	for _, p := range pins {
		rows = append(rows, row(PinArgs(p), ""))
	}
	return c.pick(ctx, "Unpin", rows, 0, c.Session.Unpin)
}
