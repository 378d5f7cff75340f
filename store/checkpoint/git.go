package checkpoint

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
)

// Git's own files are recorded like any others, but a jump cannot put them back byte for byte: git rewrites them all
// the time, and they make sense only together. So it works by their meaning, under these rules:
//
//   - No object, stash entry or repository is ever removed.
//   - A ref moves only if it is still where stet left it, and the commits that it leaves stay reachable.
//   - If a branch cannot move, nothing else is changed either. What was lost is added beside the person's work.

const (
	aboutHistory = "the objects of its history"
	aboutOther   = "its settings, logs and other files"
)

// gitFolder is the .git that a path is or lies in, or empty.
func gitFolder(name string) string {
	end := 0
	for part := range strings.SplitSeq(name, "/") {
		end += len(part) + 1
		if strings.EqualFold(part, ".git") {
			return name[:end-1]
		}
	}
	return ""
}

// gitFolders is gitFolder, and also knows the project's own repository by another name, as in a worktree of a bare one.
func (p *Pool) gitFolders() func(name string) string {
	repo, found := walk.FindRepo(p.places().roots[0])
	common := realpath.Of(repo.Common)
	return func(name string) string {
		if dir := gitFolder(name); dir != "" || !found || realpath.Inside(common, repo.Top) || !realpath.Inside(common, p.abs(name)) {
			return dir
		}
		return p.name(common)
	}
}

// repository is one git folder's share of a jump.
type repository struct {
	*planner
	dir    string            // as changes name it
	top    string            // the same, or for a submodule the folder of the repository that holds it
	routes map[string]*route // by name within dir
	git    *git
}

// splitOffGit sorts routes by repository. A submodule's folder within .git is one of its own.
func (p *planner) splitOffGit(all []*route) (others []*route, repositories []*repository) {
	gitFolderOf := p.gitFolders()
	heads := map[string]bool{}
	for _, r := range all {
		heads[r.path] = path.Base(r.path) == "HEAD"
	}
	isRepository := func(dir string) bool { return heads[dir+"/HEAD"] || realpath.Exists(p.abs(dir+"/HEAD")) }
	byDir := map[string]*repository{}
	for _, r := range all {
		top := gitFolderOf(r.path)
		dir := top
		// A .git that is a file only points to a repository, and one that was moved whole is moved back so.
		if dir == "" || dir == r.path && !onlyFolder(r.start(), r.end()) {
			others = append(others, r)
			continue
		}
		for end, c := range r.path + "/" {
			if c == '/' && strings.HasPrefix(r.path[:end], dir+"/modules/") && isRepository(r.path[:end]) {
				dir = r.path[:end]
			}
		}
		if byDir[dir] == nil {
			byDir[dir] = &repository{planner: p, dir: dir, top: top, routes: map[string]*route{}, git: p.gitIn(p.abs(dir))}
			repositories = append(repositories, byDir[dir])
		}
		byDir[dir].routes[strings.TrimPrefix(r.path[len(dir):], "/")] = r
	}
	return others, repositories
}

// The kinds of file in a git folder, by name. A linked worktree has a HEAD and an index of its own.
var (
	isHead  = matcher(`^(worktrees/[^/]+/)?HEAD$`)
	isIndex = matcher(`^(worktrees/[^/]+/)?index$`)
	isRef   = matcher(`^refs/`)
	// isObject leaves out the lists of packs, which describe a state that may be gone.
	isObject = matcher(`^(lfs/objects/|objects/(../|pack/pack-|info/alternates$))`)
	// isScratch is what git writes in passing, and nobody misses.
	isScratch = matcher(`^(objects|lfs|refs/stet|logs/refs/stash$)|(^|/)(COMMIT_EDITMSG|FETCH_HEAD|ORIG_HEAD|AUTO_MERGE|gc\.(log|pid)|info/refs)$|\.lock$`)
	// isSetting is what holds whatever the branches do.
	isSetting = matcher(`^(config$|hooks/|info/)`)
	isLog     = matcher(`^(worktrees/[^/]+/)?logs/`)
	// isTableList names the reftables that hold the refs.
	isTableList = matcher(`^(worktrees/[^/]+/)?reftable/tables\.list$`)
)

func matcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(name string) bool { return compiled().MatchString(name) }
}

func (r *repository) names() []string { return slices.Sorted(maps.Keys(r.routes)) }

func (r *repository) steps() (steps []Step) {
	defer r.git.close()
	head := r.routes["HEAD"]
	switch {
	case head != nil && !head.end().Exists():
		return nil
	case !realpath.Exists(r.abs(r.dir + "/HEAD")):
		if head == nil { // someone else has removed it
			return nil
		}
		return r.missingFiles(func(name string) bool { return !strings.HasSuffix(name, ".lock") }, "the whole repository")
	}
	objects := r.missingFiles(isObject, aboutHistory)
	refs, diverged := r.refSteps()
	if r.tablesDiverged() {
		refs, diverged = nil, true
	}
	other := r.otherSteps(diverged)
	var index []Step
	if !diverged {
		index = r.indexSteps()
	}
	stash := r.stashSteps()
	// Undoing a pop would otherwise leave the work nowhere. What it staged goes with it, or it could not be popped again.
	popped := len(objects) == 0 && len(stash) > 0 && !r.routes[stashLog].job
	for i := 0; popped && i < len(stash); i++ {
		stash[i].Optional = false
	}
	for i := 0; popped && len(refs) == 0 && i < len(index); i++ {
		index[i].Optional = false
	}
	steps = slices.Concat(objects, refs, index, stash)
	if len(steps) > 0 || slices.ContainsFunc(other, func(s Step) bool { return !s.Folder() }) {
		steps = append(steps, other...)
	}
	why := ""
	if realpath.Exists(r.abs(r.dir+"/index.lock")) || realpath.Exists(r.abs(r.dir+"/HEAD.lock")) {
		why = "git is at work there"
	} else if len(steps) > 0 && len(objects) == 0 && r.git.lacksAny() {
		why = "git has since deleted objects that it needs"
	}
	for i := 0; why != "" && i < len(steps); i++ {
		steps[i].block(why)
	}
	return steps
}

// stepTo changes one of the repository's files. The result has Disk equal to Want if there is nothing to do.
func (r *repository) stepTo(name string, want State, about string) Step {
	s := Step{Path: path.Join(r.dir, name), Want: want, Group: GitState, Optional: true, About: about, repository: r.top}
	var err error
	if s.Disk, err = r.observe(s.Path); err != nil {
		s.block(err.Error())
	}
	return s
}

// stepToText is stepTo for content that is made up here.
func (r *repository) stepToText(name, content, about string) Step {
	s := r.stepTo(name, State{Hash: r.make(content), Mode: 0o644}, about)
	if s.Disk.Hash != "" {
		s.Want.Mode = s.Disk.Mode
	}
	return s
}

// missingFiles puts back what is wanted and absent.
func (r *repository) missingFiles(chosen func(name string) bool, about string) (steps []Step) {
	for _, name := range r.names() {
		if want := r.routes[name].end(); chosen(name) && want.Exists() && !realpath.Exists(r.abs(path.Join(r.dir, name))) {
			steps = append(steps, r.stepTo(name, want, about))
		}
	}
	return steps
}

// otherSteps restores the files that have no rule of their own, such as settings and a merge in progress, unless they
// have changed since.
func (r *repository) otherSteps(diverged bool) (steps []Step) {
	for _, name := range r.names() {
		route := r.routes[name]
		special := isHead(name) || isIndex(name) || isRef(name) || name == "packed-refs" || isScratch(name)
		if special || diverged && !isSetting(name) || isLog(name) && !r.shortened(route) {
			continue
		}
		s := r.stepTo(name, route.end(), aboutOther)
		want, ok := r.follow(route, s.Disk)
		s.Want = want
		if ok && s.Disk != s.Want {
			steps = append(steps, s)
		}
	}
	return steps
}

// tablesDiverged says whether someone else may have changed refs that are in reftables. Those go back whole or not at all.
func (r *repository) tablesDiverged() bool {
	for name, list := range r.routes {
		if isTableList(name) && (list.unknown || len(list.legs) > 1 || r.stepTo(name, State{}, "").Disk != list.start()) {
			return true
		}
	}
	return false
}

// shortened says whether a log has lost lines. One that has only gained some is left to tell what happened.
func (r *repository) shortened(log *route) bool {
	left, _ := r.text(log.start(), maxMerged)
	want, _ := r.text(log.end(), maxMerged)
	return !strings.HasPrefix(left, want) && !strings.HasPrefix(want, left) || !log.start().Exists() && log.end().Hash != ""
}

// read gives one of the repository's files as it is now, or nothing.
func (r *repository) read(name string) string {
	name = r.abs(path.Join(r.dir, name))
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxGitFile {
		return ""
	}
	data, _ := os.ReadFile(name)
	return string(data)
}

// maxGitFile is the largest index or list of refs that is read.
const maxGitFile = 256 << 20

// blockRepositoriesWhole keeps a repository from being restored in part.
func blockRepositoriesWhole(steps []Step) {
	blocked := map[string]string{}
	for _, s := range steps {
		if s.Group == GitState && s.Blocked {
			blocked[s.repository] = s.Conflict
		}
	}
	for i, s := range steps {
		if why := blocked[s.repository]; why != "" && s.Group == GitState {
			steps[i].block(why)
		}
	}
}
