package config

import "stet/internal/config/claude"

// hookTable has groups by event, as Claude Code's settings have.
type hookTable map[string][]claude.Group

func (l *layer) hooks() (hooks []claude.Hook) {
	for _, event := range sortedKeys(l.Hooks) {
		for _, group := range l.Hooks[event] {
			for _, handler := range group.Hooks {
				hooks = append(hooks, claude.Hook{Handler: handler, Event: claude.EventNamed(event), Matcher: group.Matcher, Path: l.path})
			}
		}
	}
	return hooks
}

func (t hookTable) check(c checker) {
	for _, event := range sortedKeys(t) {
		c := c.in("hooks", event)
		if claude.EventNamed(event) == "" {
			c.that(false, "", "is not an event; the nearest is "+nearest(event, claude.EventNames()))
		}
		for _, group := range t[event] {
			if _, err := claude.ParseMatcher(group.Matcher); err != nil {
				c.that(false, "", err.Error())
			}
			c.that(len(group.Hooks) > 0, "", `needs a list such as hooks = [{ command = "make lint" }]`)
			for _, handler := range group.Hooks {
				c.that(handler.Complaint() == "", "hooks", handler.Complaint())
			}
		}
	}
}
