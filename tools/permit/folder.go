package permit

import (
	"path/filepath"
	"slices"

	"stet/internal/files/home"

	"mvdan.cc/sh/v3/syntax"
)

// This file works out where each part of a command line runs if every cd succeeds. That is a guess, so it serves only
// for commands in the sandbox, which holds whatever is guessed.

// A position is the shell's folders at one point of a script. Each is relative to the project, absolute, or unknown.
type position struct {
	dir, previous string
	pushed        []string
}

// after is the position once a call has run.
func (p position) after(c call) position {
	target := append(operands(c.args()), literal("~"))[0]
	next := position{previous: p.dir, pushed: p.pushed}
	switch name := c.name(); {
	case name == "popd" && len(p.pushed) > 0:
		last := len(p.pushed) - 1
		next.dir, next.pushed = p.pushed[last], p.pushed[:last]
	case name == "pushd":
		next.dir, next.pushed = descend(p.dir, target), append(slices.Clip(p.pushed[max(len(p.pushed)-maxDirs, 0):]), p.dir)
	case name != "cd":
		return p
	case target.text == "-":
		next.dir = p.previous
	default:
		next.dir = descend(p.dir, target)
	}
	return next
}

// maxFolder bounds a folder's name, since every path in it costs a look at each of its parts.
const maxFolder = 256

// descend is the folder that target means in dir.
func descend(dir string, target word) string {
	_, inHome := home.Cut(target.text)
	switch {
	case !target.known():
		return unknown
	case inHome, filepath.IsAbs(target.text):
		return filepath.Clean(home.Resolve("/", target.text))
	case dir == unknown, len(dir)+len(target.text) > maxFolder:
		return unknown
	}
	return filepath.Join(dir, target.text)
}

// ownShell reports whether a node runs in a shell of its own, so that a cd in it has no effect on what follows.
func ownShell(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.FuncDecl:
		return true
	case *syntax.Stmt:
		return node.Background
	case *syntax.BinaryCmd:
		return node.Op == syntax.Pipe || node.Op == syntax.PipeAll
	}
	return false
}

// gitFolder is the argument of git's -C, if the call has one.
func (c call) gitFolder() []word {
	global, sub, _ := gitCommand(c)
	if i := slices.IndexFunc(global, func(w word) bool { return w.text == "-C" }); sub != "" && i >= 0 {
		return global[i+1 : min(i+2, len(global))]
	}
	return nil
}

// folder is where a call does its work.
func (c call) folder() string {
	if target := c.gitFolder(); len(target) > 0 {
		return descend(c.dir, target[0])
	}
	return c.dir
}

// realFolder resolves a position's folder. An unknown one is taken for the project's.
func (s *state) realFolder(dir string) string {
	if dir == "" || dir == unknown {
		return s.root
	}
	return s.locate("/", filepath.Clean(home.Resolve(s.root, dir))).real
}

// likelyFootprint looks each relative path up in one folder only: the one that its part of the script runs in.
func (t *trial) likelyFootprint(s *script) footprint {
	f := t.newFootprint()
	f.guessing = true
	moveTo := func(dir string) {
		f.dirs, f.lost = nil, dir == unknown
		if !f.lost {
			f.dirs = []string{t.realFolder(dir)}
		}
	}
	for _, r := range s.redirections {
		moveTo(r.dir)
		f.redirect(r)
	}
	for _, c := range s.calls {
		moveTo(c.dir)
		for _, target := range c.gitFolder() {
			f.read([]word{target})
			// Git's other arguments start at that folder.
			c.words = slices.DeleteFunc(slices.Clone(c.words), func(w word) bool { return w == target || w.text == "-C" })
			moveTo(descend(c.dir, target))
		}
		f.add(c)
	}
	return f
}
