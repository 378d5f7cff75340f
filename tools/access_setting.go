package tools

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/tools/permit"
	"stet/tools/sandbox"
	"stet/tools/watch"
)

// writeInside guards the secrets and settings among what the command may write.
func (a access) writeInside(ctx context.Context, path string, removes, covered bool) watch.Reply {
	if strings.Contains(path, "/.git/") {
		a.run.WritesRepository()
	}
	kind, secret := a.run.Kind(path), sandbox.Secret(path)
	switch {
	case a.Op == watch.Rmdir && a.isWorktree(path):
		if a.run.DropWorktree(path) != nil {
			return watch.Fail(syscall.ENOTEMPTY)
		}
		return watch.Fail(0)
	case a.Op == watch.Rename && removes && a.run.Pinned(path):
		return a.refuse("moving", path, "the sandbox has a mount there; "+toLeave)
	case kind == sandbox.Ordinary && !secret && (!covered || sandbox.IsSocket(path)):
		return watch.Reply{}
	}
	a.Detach()
	d := a.need(permit.Write, path)
	if d.Verdict == permit.Ask && removes && strings.Contains(path, "/.git/") {
		// One reason for all of them, so that removing a repository is one question.
		d.Reason, d.Always = "it removes git's own config or hooks, as deleting a repository does", nil
	}
	switch {
	case d.Verdict == permit.Allow:
		a.run.Accept(path)
	case secret && !realpath.Exists(path):
		a.run.Created(path)
	case secret && (a.opts.Sandbox.Public(path) || a.checksOut() && a.opts.Sandbox.Tracked(path)):
	case !covered && (removes || a.Op == watch.Mkdir) && !secret:
		a.run.Review(path, a.Thread) // git may bring it back
	case kind == sandbox.Setting && (a.checksOut() || a.isDraft(path) || a.renewsHook(path)), kind == sandbox.GitConfig && a.harmlessConfig(path, &d):
		a.run.Review(path, a.Thread)
	case kind == sandbox.GitPointer && slices.Contains([]string{"worktree", "submodule--helper", "clone", "init", "mv", "rm"}, a.gitVerb()):
	case a.allowsChange(ctx, d, path, kind == sandbox.Setting && !secret):
		a.run.Accept(path)
	default:
		return watch.Fail(syscall.EACCES)
	}
	if !covered {
		return watch.Reply{}
	}
	return a.uncover(path)
}

// allowsChange asks about a file. From the second setting in one folder on, it asks about the folder, so that a
// formatter or an installer does not ask for each file.
func (a access) allowsChange(ctx context.Context, d permit.Decision, path string, isSetting bool) bool {
	folder := path
	for isSetting && folder != "/" && a.run.Kind(filepath.Dir(folder)) == sandbox.Setting {
		folder = filepath.Dir(folder)
	}
	if first, _ := a.firstSetting.LoadOrStore(folder, path); first != path {
		path, d = folder, a.need(permit.Write, folder)
	}
	return a.allows(ctx, d, "changing "+a.short(path))
}

// renewsHook reports whether Husky may be writing one of its own scripts again, as it does on every `npm install`.
func (a access) renewsHook(path string) bool {
	return strings.HasSuffix(filepath.Dir(path), "/.husky/_") && a.program() == "node" && (realpath.Exists(path) || a.run.UnderReview(path))
}

// uncover lets a change go ahead under a cover. A covered folder keeps its mount unless that is in the way: it cannot be
// removed, and nothing can be renamed into or out of it.
func (a access) uncover(path string) watch.Reply {
	reach := a.run.Reach(path)
	crosses := (a.Op == watch.Rename || a.Op == watch.Link) && a.run.Reach(a.From).Mount != a.run.Reach(a.Path).Mount
	if reach.Frozen && reach.Mount != path && !crosses && a.run.Thaw(path) == nil {
		return watch.Reply{}
	}
	return a.open(sandbox.Grant{Path: path, Write: true})
}

// draftName matches the names under which sed, editors and libraries write a file's new text before they rename it.
var draftName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:sed|XX|\.?tmp)[\w-]{6,}$|\.(?:tmp|temp|swp)\b|\.\d{4,}$|~\d*$`)
})

// isDraft reports whether path is such a file, new in this command. The question then comes with the rename, and names the setting.
func (a access) isDraft(path string) bool {
	return draftName().MatchString(filepath.Base(path)) && (!realpath.Exists(path) || a.run.UnderReview(path))
}

// harmlessConfig reports whether a call leaves git's config without a new key that runs a program. If it has seen one,
// it words the question. Git writes a new config beside the old one, and renames it; libgit2 links it.
func (a access) harmlessConfig(path string, d *permit.Decision) bool {
	before, _ := plain.ReadFile(path, maxFile)
	if a.From == "" || a.From == path {
		return a.Op == watch.Chmod || a.Op == watch.Write && before == ""
	}
	after, err := plain.ReadFile(a.From, maxFile)
	keys := a.opts.Sandbox.RiskyGitKeys(path, before, after)
	if len(keys) > 0 {
		d.Reason, d.Always = riskyKeys(a.short(path), keys), nil
	}
	return err == nil && len(keys) == 0
}
