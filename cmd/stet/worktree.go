package main

import (
	"slices"
	"strings"

	"stet/cmd/internal/worktree"
	"stet/internal/files/home"
)

// anyName is the value of a --worktree without a name. No branch can have it.
const anyName = "*"

// withWorktreeName joins --worktree and its name, since the flag parser takes an optional value only after "=". A word
// with a space is the prompt.
func withWorktreeName(args []string) []string {
	args = slices.Clone(args)
	i := slices.Index(args, "--worktree")
	if i < 0 || i+1 == len(args) || slices.Contains(args[:i], "--") || strings.HasPrefix(args[i+1], "-") || strings.ContainsAny(args[i+1], " \t\n") {
		return args
	}
	return slices.Replace(args, i, i+2, "--worktree="+args[i+1])
}

// enterWorktree makes the session work there. leave removes it if nothing has changed.
func (f *flags) enterWorktree() (leave func(), err error) {
	name := f.worktree
	if name == anyName {
		name = ""
	}
	w, err := worktree.Open(".", name)
	if err != nil {
		return nil, err
	}
	f.folder = w.Folder
	return func() {
		switch removed, err := w.Close(); {
		case err != nil:
			warn("the worktree " + home.Shorten(w.Top) + " could not be removed: " + err.Error())
		case removed:
			warn("nothing has changed in the worktree " + w.Name + ", so it was removed")
		default:
			warn("the work is in " + home.Shorten(w.Top) + ". `stet --worktree " + w.Name + " --continue` goes on there")
		}
	}, nil
}
