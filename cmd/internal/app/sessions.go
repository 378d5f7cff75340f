package app

import (
	"slices"

	"stet/internal/config"
	"stet/store"
)

// Sessions lists those of a folder, or with none of every folder, the latest first.
func Sessions(folder string) (sessions []store.Summary) {
	if folder != "" {
		return ProjectOf(folder).Sessions()
	}
	for _, p := range store.Projects(config.DataDir()) {
		sessions = append(sessions, p.Sessions()...)
	}
	slices.SortStableFunc(sessions, func(a, b store.Summary) int { return b.Updated.Compare(a.Updated) })
	return sessions
}
