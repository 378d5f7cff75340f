package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// tick is the time that a wake-up was asked for.
type tick time.Time

// clock wakes the screen, and asks for no tick that an earlier one makes needless.
type clock struct{ due time.Time }

// tickIn asks for no tick if wait is 0.
func (c *clock) tickIn(wait time.Duration) tea.Cmd {
	at := time.Now().Add(wait)
	if wait == 0 || !c.due.IsZero() && !at.Before(c.due.Add(-frame)) {
		return nil
	}
	c.due = at
	return tea.Tick(wait, func(time.Time) tea.Msg { return tick(at) })
}

func (c *clock) ticked(t tick) {
	if c.due.Equal(time.Time(t)) {
		c.due = time.Time{}
	}
}
