package session

import (
	"stet/internal/config"
	"stet/store"
)

// Settings lists the single values of the settings, and names the two files that they can come from.
func (p Project) Settings() (inForce []config.Setting, own, project string) {
	own, project = p.s.workspace.Config.Files()
	return p.s.workspace.Config.InForce(), own, project
}

// Unconfined says why commands cannot be put in the sandbox, or is nil if they can.
func (p Project) Unconfined() error { return p.s.workspace.Copy.Sandbox.Available() }

// Sessions lists the folder's sessions, the latest first.
func (p Project) Sessions() []store.Summary { return p.s.workspace.Store.Sessions() }
