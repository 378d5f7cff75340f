package workspace

import (
	"cmp"
	"slices"

	"stet/internal/config/found"
	"stet/internal/text/plain"
)

// Found lists what other agents' files hold.
func (w *Workspace) Found() found.List { return slices.Concat(w.Config.Found, w.Guidance().Found) }

// Welcome sums up Found in a line, the first time that there is something to say in this project.
func (w *Workspace) Welcome() string {
	list := w.Found()
	if len(list) == 0 || !w.Config.FirstWelcome() {
		return ""
	}
	text := "Picked up from other agents' files: " + cmp.Or(list.Used(), "nothing")
	if skipped := list.Skipped(); len(skipped) > 0 {
		text += "; " + plain.Count(len(skipped), "thing") + " left aside"
	}
	return text + ". `stet doctor` has the list."
}
