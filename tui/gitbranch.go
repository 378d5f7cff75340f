package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/session"
)

// followGitBranch keeps the bar's branch true, whoever checks another out. It wakes the screen only for a change.
func followGitBranch(ctx context.Context, project session.Project, inbox *Inbox) {
	for shown := ""; ctx.Err() == nil; time.Sleep(time.Second) {
		if branch := project.GitBranch(); branch != shown {
			shown = branch
			inbox.apply(func(m *model) tea.Cmd { m.gitBranch = branch; return nil })
		}
	}
}
