package session

import (
	"errors"
	"fmt"
	"slices"

	"stet/store"
	"stet/tools/permit"
)

// Pin adds a constraint to the branch.
func (s *Session) Pin(pin store.Pin) error {
	return s.change(func(c *conversation) error {
		r := c.main
		if pin.Deny != "" {
			if err := permit.CheckRule(pin.Deny); err != nil {
				return err
			}
		}
		if len(pin.Text) > maxPin {
			return fmt.Errorf("a pin may have %d bytes; put longer text in AGENTS.md", maxPin)
		}
		pin.Text = r.copy.Tools.Redact(pin.Text)
		return r.mark("pinned: "+pin.Text, store.State{Pins: new(append(slices.Clip(r.branch.Pins), pin))})
	})
}

const maxPin = 4000

// Unpin removes the pin at an index of Status.Pins.
func (s *Session) Unpin(index int) error {
	return s.change(func(c *conversation) error {
		r := c.main
		if index < 0 || index >= len(r.branch.Pins) {
			return errors.New("there is no such pin")
		}
		pins := slices.Delete(slices.Clone(r.branch.Pins), index, index+1)
		return r.mark("unpinned: "+r.branch.Pins[index].Text, store.State{Pins: &pins})
	})
}
