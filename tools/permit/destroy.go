package permit

import (
	"slices"
	"strings"
)

// destructive asks about a git command that discards what no checkpoint reaches: a remote's commits, another working
// tree, or a repository that is not all inside the project. Only a rule without wildcards spares the question.
func (t *trial) destructive(s *script, f footprint) (d Decision) {
	for _, c := range s.calls {
		why := c.discardsElsewhere()
		if why == "" && c.discardsWork() && (f.strays || !isDir(t.root+"/.git") || !t.checkpointed()) {
			why = "discards work outside the project's checkpoints"
		}
		exact := func(r *rule) bool {
			return r.pattern != "" && !strings.Contains(r.pattern, wildcard) && r.matchesWords(c.all())
		}
		if why != "" && t.matching(t.allow, exact) == nil {
			d = d.and(question(c.brief()+" "+why, c.exactRule()...))
		}
	}
	return d
}

func (c call) discardsElsewhere() string {
	_, sub, args := gitCommand(c)
	forced := hasFlag(args, "f", "--force")
	switch {
	case sub == "worktree" && forced && args[0].text == "remove":
		return "discards another working tree, which no checkpoint holds"
	case sub == "push" && (forced || hasFlag(args, "d", "--force-with-lease", "--delete", "--mirror", "--prune") ||
		slices.ContainsFunc(args, func(w word) bool { return strings.IndexAny(w.text, "+:") == 0 })):
		return "discards commits of the remote, which no checkpoint holds"
	}
	return ""
}

// discardsWork reports whether a git command throws away uncommitted work or history.
func (c call) discardsWork() bool {
	_, sub, args := gitCommand(c)
	verb := append(operands(args), word{})[0].text
	forced := hasFlag(args, "f", "--force", "--discard-changes")
	return sub == "clean" && !hasFlag(args, "n", "--dry-run") || sub == "reset" && hasFlag(args, "", "--hard", "--merge") ||
		oneOf(sub, "checkout switch branch tag submodule") && forced || sub == "branch" && hasFlag(args, "DMC") ||
		oneOf(sub, "stash reflog") && oneOf(verb, "drop clear expire delete") || sub == "gc" && hasFlag(args, "", "--prune") ||
		oneOf(sub, "update-ref prune filter-branch filter-repo")
}

// deletes reports whether a call is there to remove files.
func (c call) deletes() bool {
	return oneOf(c.name(), "rm unlink shred truncate") || c.discardsWork() ||
		c.name() == "find" && slices.ContainsFunc(c.args(), func(w word) bool { return w.text == "-delete" })
}
