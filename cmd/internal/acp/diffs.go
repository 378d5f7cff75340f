package acp

import (
	"stet/cmd/internal/acp/protocol"
	"stet/internal/text/linediff"
	"stet/session"
	"stet/store/checkpoint"
)

// madeChange shows what a call has done to a file, and where.
func (f *feed) madeChange(unified string, changes []checkpoint.Change) (content []protocol.CallContent, places []protocol.Location) {
	patch := linediff.ReadPatch(unified)
	path := f.path(patch.Name)
	for _, hunk := range patch.Hunks[:min(len(patch.Hunks), maxLocations)] {
		places = append(places, protocol.Location{Path: path, Line: hunk.Line})
	}
	return changeContent(path, f.project.RewriteMade(path, changes), unified), places
}

// proposedChange shows what a call would do to a file, if anything.
func (f *feed) proposedChange(unified string) []protocol.CallContent {
	if unified == "" {
		return nil
	}
	patch := linediff.ReadPatch(unified)
	path := f.path(patch.Name)
	return changeContent(path, f.project.RewriteProposed(path, patch), unified)
}

// changeContent gives the protocol's diff only with both texts whole, since an editor takes them for the file, and may
// offer to write either. Otherwise the changed passages are shown as text.
func changeContent(path string, whole *session.Rewrite, unified string) []protocol.CallContent {
	if whole == nil {
		return markdownContent(fenced("diff", unified))
	}
	change := protocol.CallContent{Type: "diff", Path: path, New: &whole.After}
	if !whole.Creates {
		change.Old = &whole.Before
	}
	return []protocol.CallContent{change}
}
