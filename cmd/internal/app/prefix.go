package app

import (
	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/session"
	"stet/store"
)

// FreshPrefix is the prefix that a new session would freeze, for a repaired one that has lost its own. It falls back on
// the working folder and on the default model.
func FreshPrefix(folder, model string) (*llm.Prefix, error) {
	if !realpath.IsDir(folder) {
		folder = "."
	}
	a, err := Load(folder, Options{Model: model})
	if err != nil {
		return nil, err
	}
	a.Place.Config.Hooks = nil // no session really starts
	s, err := a.Open(session.Client{})
	if err != nil && model != "" {
		return FreshPrefix(folder, "")
	} else if err != nil {
		return nil, err
	}
	defer s.Close()
	root, err := s.Tree().Body(store.Root)
	if err != nil {
		return nil, err
	}
	return root.Prefix, nil
}
