package permit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
	"stet/store/checkpoint"
)

// destructive asks about a command that would destroy what no checkpoint holds. It catches slips, not intent: a
// script can delete the same files unseen. Only a rule without wildcards spares the question.
func (t *trial) destructive(s *script, f footprint) (d Decision) {
	for _, c := range s.calls {
		why := gitLoss(c)
		if why == "" {
			why = f.loss(c, s.temporary)
		}
		exact := func(r *rule) bool {
			return r.pattern != "" && !strings.Contains(r.pattern, wildcard) && r.matchesWords(c.all())
		}
		if why == "" || t.matching(t.allow, exact) != nil {
			continue
		}
		d = d.and(question(c.brief()+" "+why, c.exactRule()...))
	}
	replaced, _ := f.places(s.replaces)
	for _, at := range replaced {
		if what := f.unheld(at.real); what != "" && !t.ruled(t.allow, "", Write, at.real) {
			d = d.and(question("the command overwrites "+what+", which no checkpoint holds", t.fileRule(Write, at.real, false)...))
		}
	}
	return d
}

// gitLoss says what a git command throws away that lives in .git or is ignored.
func gitLoss(c call) string {
	_, sub, args := gitCommand(c)
	verb := ""
	if rest := operands(args); len(rest) > 0 {
		verb = rest[0].text
	}
	forced := hasFlag(args, "f", "--force")
	switch {
	case sub == "clean" && !hasFlag(args, "n", "--dry-run") && (hasFlag(args, "xX") || forces(args) > 1 || !c.known()):
		return "deletes ignored files or nested repositories, which no checkpoint holds"
	case sub == "reset" && hasFlag(args, "", "--hard", "--merge"), oneOf(sub, "checkout switch") && (forced || hasFlag(args, "", "--discard-changes")):
		return "discards staged work, which no checkpoint holds"
	case sub == "stash" && oneOf(verb, "drop clear"), sub == "reflog" && oneOf(verb, "expire delete drop"),
		sub == "branch" && (forced || hasFlag(args, "DMC")), sub == "tag" && (forced || hasFlag(args, "d", "--delete")),
		sub == "update-ref", sub == "gc" && hasFlag(args, "", "--prune"), oneOf(sub, "prune filter-branch filter-repo"),
		sub == "worktree" && verb == "remove" && forced, sub == "submodule" && verb == "deinit" && forced,
		sub == "push" && (forced || hasFlag(args, "d", "--force-with-lease", "--delete", "--mirror") ||
			slices.ContainsFunc(args, func(w word) bool { return strings.IndexAny(w.text, "+:") == 0 })):
		return "discards part of the repository, which no checkpoint holds"
	}
	return ""
}

func forces(args []word) (n int) {
	for _, w := range args {
		if hasFlag([]word{w}, "f", "--force") {
			n += strings.Count(w.text, "f")
		}
	}
	return n
}

// loss says what a command removes or overwrites that no checkpoint holds.
func (f *footprint) loss(c call, temporary map[string]bool) string {
	var targets []word
	switch name := c.name(); {
	case oneOf(name, "rm unlink shred truncate"):
		targets = c.outputs()
	case name == "find" && slices.ContainsFunc(c.args(), func(w word) bool { return w.text == "-delete" }):
		flags, rest := leadingFlags(c.args(), "")
		end := slices.IndexFunc(rest, func(w word) bool { return strings.IndexAny(w.text, "-(!") == 0 })
		if targets = rest[:max(end, 0)]; len(targets) == 0 {
			targets = []word{literal(".")}
		}
		if why, judged := f.foundByName(targets, rest[max(end, 0):]); judged && len(flags) == 0 { // -L would follow links
			return why
		}
	case oneOf(name, "mv cp") && len(c.outputs()) > 0:
		return f.overwrites(c)
	}
	targets = slices.DeleteFunc(slices.Clone(targets), func(w word) bool { return temporary[w.variable] && !strings.Contains(w.text, "..") })
	places, unsure := f.places(targets)
	for i, at := range places {
		path := at.real
		if c.name() == "rm" && !slices.ContainsFunc(targets, func(w word) bool { return strings.HasSuffix(w.text, "/") }) && isLink(at.given) {
			path = filepath.Join(realpath.Of(filepath.Dir(at.given)), filepath.Base(at.given)) // the link goes, not its target
		}
		if what := f.unheld(path); what != "" {
			return "may delete " + what + ", which no checkpoint holds"
		}
		if i == maxTargets {
			unsure = true
			break
		}
	}
	if unsure {
		return "deletes files that are known only when it runs, so a checkpoint may not hold them"
	}
	return ""
}

// foundByName judges `find FOLDERS [-type X] -name PATTERN -delete` by what it would find, not by all that is there.
func (f *footprint) foundByName(folders, tests []word) (why string, judged bool) {
	if i := slices.IndexFunc(tests, func(w word) bool { return w.text == "-type" }); i >= 0 && i+2 < len(tests) {
		tests = slices.Concat(tests[:i], tests[i+2:])
	}
	places, unsure := f.places(folders)
	if unsure || len(tests) != 3 || tests[0].text != "-name" || !tests[1].known() || strings.Contains(tests[1].text, "[") || tests[2].text != "-delete" {
		return "", false
	}
	found := 0
	for _, at := range places {
		_ = filepath.WalkDir(at.real, func(path string, _ fs.DirEntry, _ error) error {
			if matches, _ := filepath.Match(tests[1].text, filepath.Base(path)); matches {
				why, found = cmp.Or(why, f.unheld(path)), found+1
			}
			if *f.budget--; *f.budget < 0 || found > maxTargets || why != "" {
				unsure = true
				return fs.SkipAll
			}
			return nil
		})
	}
	if why != "" {
		return "may delete " + why + ", which no checkpoint holds", true
	}
	return "", !unsure
}

// maxTargets bounds the files whose ignore rules are looked up one by one.
const maxTargets = 500

func (f *footprint) overwrites(c call) string {
	files := operands(c.args())
	sources, _ := f.places(files[:len(files)-1])
	destinations, _ := f.places(files[len(files)-1:])
	for _, to := range destinations {
		paths := []string{to.real}
		if isDir(to.real) {
			paths = nil
			for _, from := range sources[:min(len(sources), maxTargets)] {
				paths = append(paths, filepath.Join(to.real, filepath.Base(from.given)))
			}
		}
		for _, path := range paths {
			if what := f.unheld(path); what != "" && !isDir(path) {
				return "overwrites " + what + ", which no checkpoint holds"
			}
		}
	}
	return ""
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// unheld names something at or beneath path that checkpoints leave out, or is empty.
func (s *state) unheld(path string) string {
	info, err := os.Lstat(path)
	root := enclosing(s.project, path)
	switch {
	case err != nil:
		return ""
	case path != s.root && realpath.Inside(path, s.root):
		return "the whole project"
	case root == "":
		return "" // the sandbox's business, or that of the rule that allows it
	case strings.Contains(strings.ToLower(path[len(root):])+"/", "/.git/"):
		return s.show(path)
	case walk.Ignored(root, path):
		return "the ignored " + s.show(path)
	case !info.IsDir() && info.Size() > checkpoint.LargeFile:
		return "the very large " + s.show(path)
	case !info.IsDir():
		return ""
	}
	return s.unheldBeneath(path)
}

func (s *state) unheldBeneath(dir string) string {
	var found atomic.Pointer[string]
	note := func(what, path string) {
		what += s.show(filepath.Join(dir, path))
		found.CompareAndSwap(nil, &what)
	}
	repository := func(path string) {
		if _, err := os.Lstat(filepath.Join(dir, path, ".git")); err == nil {
			note("", path+"/.git")
		}
	}
	repository(".")
	opts := walk.Options{Limit: maxEntries, Folders: true, Omitted: func(path string) { note("the ignored ", path) }}
	err := walk.Walk(context.Background(), dir, opts, func(e walk.Entry) error {
		var st unix.Stat_t
		switch {
		case found.Load() != nil:
			return fs.SkipAll
		case e.Type.IsDir():
			repository(e.Path)
		case e.Lstat(&st) == nil && st.Size > checkpoint.LargeFile:
			note("the very large ", e.Path)
		}
		return nil
	})
	if errors.Is(err, walk.ErrLimit) {
		note("the very large folder ", ".")
	}
	if what := found.Load(); what != nil {
		return *what
	}
	return ""
}
