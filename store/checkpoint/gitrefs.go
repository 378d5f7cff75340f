package checkpoint

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	stashRef = "refs/stash"
	stashLog = "logs/" + stashRef
)

// refMove is what a jump asks of one ref. A value is a commit, "ref: NAME", or empty where there is no such ref.
type refMove struct {
	left, want string
	gap        bool // someone else moved it between two of stet's changes
	unknown    bool // perhaps the person made the change
}

// packedRefs reads the file in which git gathers refs that it has no file of their own for.
func packedRefs(text string) map[string]string {
	refs := map[string]string{}
	for line := range strings.Lines(text) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if isCommit(value) && isRef(name) && path.Clean(name) == name { // a name becomes a path, and a command wrote it
			refs[name] = value
		}
	}
	return refs
}

// refMoves lists the refs whose value differs between the two ends of the jump, wherever git kept it. It is empty if
// a saved copy is gone.
func (r *repository) refMoves(packedNow map[string]string) map[string]refMove {
	complete := true
	text := func(s State) string {
		text, err := r.text(s, maxGitFile)
		complete = complete && err == nil
		return strings.TrimSpace(text)
	}
	moves := map[string]refMove{}
	if packed := r.routes["packed-refs"]; packed != nil {
		for _, l := range packed.legs {
			from, to := packedRefs(text(l.from)), packedRefs(text(l.to))
			both := maps.Clone(from)
			maps.Copy(both, to)
			for name := range both {
				if m, seen := moves[name]; from[name] != to[name] && seen {
					moves[name] = refMove{m.left, to[name], m.gap || m.want != from[name], packed.unknown}
				} else if from[name] != to[name] {
					moves[name] = refMove{left: from[name], want: to[name], unknown: packed.unknown}
				}
			}
		}
	}
	for name, loose := range r.routes {
		if !isRef(name) && !isHead(name) || loose.start().Hash+loose.end().Hash == "" {
			continue
		}
		m, seen := moves[name]
		if !seen {
			m.left, m.want = packedNow[name], packedNow[name]
		}
		moves[name] = refMove{cmp.Or(text(loose.start()), m.left), cmp.Or(text(loose.end()), m.want), m.gap || len(loose.legs) > 1, loose.unknown}
	}
	maps.DeleteFunc(moves, func(name string, m refMove) bool {
		return !complete || m.left == m.want || name == stashRef || isScratch(name)
	})
	return moves
}

// refSteps moves the refs. If a branch or HEAD is not as stet left it, the repository has diverged, and they only add refs.
func (r *repository) refSteps() (steps []Step, diverged bool) {
	packed := packedRefs(r.read("packed-refs"))
	current := func(name string) string { return cmp.Or(strings.TrimSpace(r.read(name)), packed[name]) }
	moves := r.refMoves(packed)
	head := current("HEAD")
	if m, ok := moves["HEAD"]; ok {
		head = m.want
	}
	movable := map[string]bool{}
	for name, m := range moves {
		now := current(name)
		// Where the person may have made the change, only a move that drops no commit is safe.
		harmless := !m.unknown || !isCommit(now) || r.git.contains(m.want, now)
		movable[name] = now == m.left && !m.gap && harmless && (m.want != "" || packed[name] == "" && head != "ref: "+name)
		if !movable[name] && now != m.want && (isHead(name) || strings.HasPrefix(name, "refs/heads/")) {
			diverged = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(moves)) {
		want, now := moves[name].want, current(name)
		switch {
		case now == want:
		case now == "" && moves[name].left == "":
			steps = append(steps, r.setRef(name, want, describeRef(name)+", at "+short(want)))
		case strings.HasPrefix(name, "refs/remotes/"): // it tells what the remote has, which no jump changes
		case movable[name] && !diverged:
			steps = append(steps, r.moveRef(name, now, want)...)
		case isCommit(want) && !r.git.contains(now, want):
			beside := name + "-restored-" + short(want)
			if isHead(name) {
				beside = "refs/heads/restored-" + short(want)
			}
			if current(beside) == "" {
				steps = append(steps, r.setRef(beside, want, fmt.Sprintf("a new %s, as %s has moved on", describeRef(beside), describeRef(name))))
			}
		case now != "" && want != "":
			r.stays = append(r.stays, fmt.Sprintf("%s stays at %s, not %s", describeRef(name), short(now), short(want)))
		}
	}
	return steps, diverged
}

func (r *repository) setRef(name, value, about string) Step {
	if isCommit(value) {
		r.git.need(value)
	}
	return r.stepToText(name, value+"\n", about)
}

// moveRef also gives a ref to the commits that it leaves, which git would otherwise delete in time.
func (r *repository) moveRef(name, now, want string) (steps []Step) {
	about := fmt.Sprintf("%s, from %s to %s", describeRef(name), short(now), short(want))
	if want == "" {
		about = "no " + describeRef(name)
	}
	if isCommit(now) && !r.git.contains(want, now) {
		keep := "refs/stet/" + short(now)
		about += " (" + keep + " keeps its commits)"
		if s := r.setRef(keep, now, about); s.Disk != s.Want {
			steps = append(steps, s)
		}
	}
	if want == "" {
		return append(steps, r.stepTo(name, State{}, about))
	}
	return append(steps, r.setRef(name, want, about))
}

func isCommit(value string) bool {
	return (len(value) == 40 || len(value) == 64) && strings.Trim(value, "0123456789abcdef") == ""
}

func short(value string) string {
	if isCommit(value) {
		return value[:9]
	}
	return strings.TrimPrefix(value, "ref: refs/heads/")
}

func describeRef(name string) string {
	return strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ").Replace(name)
}

// stashSteps puts back the entries that the stash has lost. The stash is the log of its ref, oldest first.
func (r *repository) stashSteps() []Step {
	log := r.routes[stashLog]
	if log == nil {
		return nil
	}
	entries, lost := stashEntries(r.read(stashLog)), 0
	holds := func(list []stashEntry, e stashEntry) bool {
		return slices.ContainsFunc(list, func(other stashEntry) bool { return other.commit == e.commit })
	}
	var wanted []stashEntry
	for _, l := range log.legs {
		fromText, _ := r.text(l.from, maxGitFile) // without it, at worst an entry that the person dropped comes back
		toText, _ := r.text(l.to, maxGitFile)
		from, to := stashEntries(fromText), stashEntries(toText)
		wanted = slices.DeleteFunc(wanted, func(e stashEntry) bool { return holds(from, e) && !holds(to, e) })
		wanted = append(wanted, slices.DeleteFunc(to, func(e stashEntry) bool { return holds(from, e) })...)
	}
	for _, e := range wanted {
		if !holds(entries, e) {
			entries, lost = append(entries, e), lost+1
			r.git.need(e.commit)
		}
	}
	if lost == 0 {
		return nil
	}
	// Entries keep the order that they have at the target, and newer ones stay on top.
	endText, _ := r.text(log.end(), maxGitFile)
	place := func(e stashEntry) uint { return uint(strings.Index(endText, " "+e.commit+" ")) } // last if it is not there
	slices.SortStableFunc(entries, func(a, b stashEntry) int { return cmp.Compare(place(a), place(b)) })
	var text strings.Builder
	previous := strings.Repeat("0", len(entries[0].commit))
	for _, e := range entries {
		fmt.Fprintf(&text, "%s %s %s\n", previous, e.commit, e.rest)
		previous = e.commit
	}
	about := "the stash entry that was dropped or popped"
	if lost > 1 {
		about = fmt.Sprintf("the %d stash entries that were dropped or popped", lost)
	}
	steps := []Step{r.stepToText(stashLog, text.String(), about), r.stepToText(stashRef, previous+"\n", about)}
	return slices.DeleteFunc(steps, func(s Step) bool { return s.Disk == s.Want })
}

type stashEntry struct{ commit, rest string }

func stashEntries(log string) (entries []stashEntry) {
	for line := range strings.Lines(log) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(fields) == 3 && isCommit(fields[1]) {
			entries = append(entries, stashEntry{fields[1], fields[2]})
		}
	}
	return entries
}
