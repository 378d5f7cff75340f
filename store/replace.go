package store

// Replace gives a new tree the id and the title of another that was never saved, since an editor may know those already.
func (t *Tree) Replace(unsaved *Tree) {
	unsaved.mu.RLock()
	defer unsaved.mu.RUnlock()
	t.ID, t.Meta = unsaved.ID, unsaved.Meta
}
