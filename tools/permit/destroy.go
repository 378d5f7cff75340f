package permit

import (
	"slices"
	"strings"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/tools/sandbox"
)

// destructive asks about a git command that discards what no checkpoint reaches: a remote's commits, another working
// tree, or a repository that is not recorded whole. Only a rule without wildcards spares the question.
func (t *trial) destructive(s *script, f footprint, confined bool) (d Decision) {
	for _, c := range s.calls {
		why := c.discardsElsewhere()
		if why == "" && c.discardsWork() && !t.recoverable(c, f, confined) {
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

// recoverable reports whether a jump can bring back what a git command discards, or nobody would miss it.
func (t *trial) recoverable(c call, f footprint, confined bool) bool {
	if !confined || !t.watched() {
		return !f.strays && realpath.IsDir(t.root+"/.git") && t.checkpointed() // a scan covers the project's folder alone
	}
	if c.folder() == unknown {
		return false
	}
	dir := t.realFolder(c.folder())
	if t.sight(dir).Sight == sandbox.Private {
		return true
	}
	repo, found := walk.FindRepo(dir)
	if !found {
		return enclosing(t.project, dir) != ""
	}
	return !realpath.Inside(repo.Top, realpath.Of(home.Dir())) && (enclosing(t.project, dir) != "" || realpath.Inside(repo.Top, t.root))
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
