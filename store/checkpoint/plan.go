package checkpoint

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/text/plain"
)

// Plan is what a jump would do to the files.
type Plan struct {
	Steps []Step // by path
	Tag   string // the caller's word for the jump, which Recover hands back
	// Stays describes git's branches, and a HEAD, that stay where they are since the person may have put them there.
	Stays []string

	undo, redo []Change
}

// Group is a heading under which steps are listed.
type Group int

// The groups.
const (
	OwnFiles     Group = iota // stet's calls changed them
	UnknownFiles              // they changed while a command ran
	JobFiles                  // they changed while a job ran
	IgnoredFiles              // a command changed them, and git ignores them
	GitState                  // they are git's own
)

// Step takes one path from what is on disk to what is wanted.
type Step struct {
	Path           string
	Disk, Want     State
	Group          Group
	Optional       bool   // it is taken only on request
	Merged         bool   // someone else's edits are kept in it
	Conflict       string // why the step needs confirming, or cannot be taken at all
	Blocked        bool   // not even by force
	About          string // in GitState, what it means; steps with the same meaning are shown as one
	Added, Removed int

	expected   State  // as stet left it
	repository string // in GitState, the git folder that it is in
}

// Folder says whether the step concerns a folder alone, which is rarely worth showing.
func (s Step) Folder() bool { return onlyFolder(s.Disk, s.Want) }

func (s *Step) block(why string) { s.Conflict, s.Blocked = why, true }

// Partial says whether the files cannot all follow the jump without force, so that restoring the rest may leave the
// project inconsistent.
func (p Plan) Partial() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Conflict != "" && !s.Optional })
}

// Plan compares the disk with a jump. Undo holds the changes from the common ancestor down to the present node, and
// redo those down to the target, both oldest first.
func (p *Pool) Plan(undo, redo []Change) Plan {
	work := p.newPlanner()
	steps := p.arrange(work.steps(undo, redo))
	for i, s := range steps {
		if s.Group != GitState {
			steps[i].Added, steps[i].Removed = countLines(contentOf(work.text(s.Disk, maxText)), contentOf(work.text(s.Want, maxText)))
		}
	}
	return Plan{Steps: steps, Stays: work.stays, undo: undo, redo: redo}
}

func (p *Pool) newPlanner() *planner {
	return &planner{Pool: p, made: map[string]string{}, onDisk: map[string]string{}}
}

// steps reads the disk, and gives the steps that are not done yet.
func (p *planner) steps(undo, redo []Change) (steps []Step) {
	routes, repositories := p.splitOffGit(routesOf(undo, redo))
	spellings := map[string]int{}
	for _, r := range routes {
		spellings[strings.ToLower(r.path)]++
	}
	for _, r := range routes {
		// After a rename of letter case, a file system may answer to both names.
		absent := spellings[strings.ToLower(r.path)] > 1 && !speltSo(p.abs(r.path))
		if s := p.step(r, absent); s.Disk != s.Want || s.Blocked {
			steps = append(steps, s)
		}
	}
	for _, repo := range repositories {
		steps = append(steps, repo.steps()...)
	}
	for i, s := range steps {
		if !s.Blocked && !p.available(s.Want) {
			steps[i].block("it has no saved copy: that was dropped for space, erased or never made")
		}
	}
	blockRepositoriesWhole(steps)
	followMoves(steps)
	return steps
}

func (p *planner) step(r *route, absent bool) Step {
	s := Step{Path: r.path, Want: r.end(), expected: r.start()}
	switch {
	case r.job:
		s.Group, s.Optional = JobFiles, true
	case !r.watched:
		s.Group, s.Optional = IgnoredFiles, true
	case r.unknown:
		s.Group = UnknownFiles
	}
	var err error
	if !absent {
		s.Disk, err = p.observe(r.path, r.start(), r.end())
	}
	if err != nil {
		s.block(err.Error())
		return s
	}
	want, ok := p.follow(r, s.Disk)
	switch {
	case ok:
		s.Want, s.Merged = want, want.Hash != "" && want != r.end()
		if slices.ContainsFunc(r.legs, func(l leg) bool { return l.merged != "" && l.merged == s.Disk.Hash && l.to == want }) {
			s.expected = s.Disk // it is what a jump made, so there is nothing new of the person's to keep
		}
	case r.start() == r.end() || r.start().Inode|r.end().Inode != 0: // stet has left no trace, or has no copy to put back
		s.Want = s.Disk
	case s.Disk == r.start():
		s.Conflict = "someone else's change, between two of stet's, overlaps them"
	case !s.Disk.Exists():
		s.Conflict = "deleted since stet left it"
	default:
		s.Conflict = "changed since stet left it"
	}
	if ok && r.doubted {
		s.Conflict = "another stet's command was running then, and may have changed it"
	}
	return s
}

// observe is look, which also recognises among the expected states one that is known by its inode.
func (p *planner) observe(name string, expected ...State) (State, error) {
	for _, s := range expected {
		if s.Inode != 0 && inodeOf(p.abs(name)) == s.Inode {
			return s, nil
		}
	}
	s, err := p.look(name, false)
	if s.Hash != "" {
		p.onDisk[s.Hash] = p.abs(name)
	}
	return s, err
}

func speltSo(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(path) }) {
			return false
		}
	}
	return true
}

// Name is the step's path for showing: valid UTF-8, and for one of git's files its folder.
func (s Step) Name() string {
	if s.Group == GitState {
		return plain.Valid(s.repository)
	}
	return plain.Valid(s.Path)
}

// Names lists the names of steps, sorted and each once, apart from those of folders.
func Names(steps []Step) (names []string) {
	for _, s := range steps {
		if !s.Folder() {
			names = append(names, s.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
