package session

import (
	"fmt"

	"stet/internal/text/plain"
	"stet/session/notice"
)

// trimCheckpoints keeps the project's checkpoints within their limit, and says what that cost.
func (c *conversation) trimCheckpoints() {
	w := c.main.env.workspace
	limit := w.Config.CheckpointLimit
	if c.main.env.opts.Attempt != nil || !c.main.copy.Checkpoints.Outgrown(limit) {
		return
	}
	dropped, err := w.Store.Trim(limit)
	over := fmt.Sprintf("This project's checkpoints passed their limit of %d MB (checkpoint_mb)", limit>>20)
	if dropped.Turns > 0 {
		what := fmt.Sprintf("%s, so the oldest were dropped. Files can no longer be restored across %s in", over, plain.Count(dropped.Turns, "turn"))
		c.reporter.warn(notice.List(what, dropped.Sessions) + ". The conversations are whole.")
	}
	if err != nil && w.FirstReport(err.Error()) {
		c.reporter.warn(over + ", but " + err.Error())
	}
}
