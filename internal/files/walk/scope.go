package walk

import (
	"os"
	"path/filepath"
	"strings"
)

// scope is what decides about the entries of one folder.
type scope struct {
	dir     string // absolute, ending in a slash
	top     string // likewise: the repository's root, or the plain folder's
	rules   *rules
	fold    bool // core.ignoreCase
	index   *index
	ignored bool // the folder is ignored, and entered only for what git tracks in it
	omitted bool // the folder is ignored with all that it holds
}

// scopeOf is the scope that the real folder root inherits.
func scopeOf(root string) scope {
	dir := slashed(root)
	repo, found := FindRepo(root)
	if found && repo.Top == root {
		return scope{dir: dir} // enter does the rest
	}
	if found {
		top := slashed(repo.Top)
		if s, omitted := (scope{dir: top}).descend(dir[len(top):]); !omitted && !s.ignored {
			return s
		}
	}
	return topScope(dir, Repo{})
}

func slashed(dir string) string { return strings.TrimSuffix(dir, "/") + "/" }

// topScope starts afresh: an outer repository has no say in an inner one.
func topScope(dir string, repo Repo) scope {
	conf := readConfig(repo)
	s := scope{dir: dir, top: dir, fold: conf.ignoreCase, index: &index{repo: repo}}
	s = s.with(conf.excludesFile)
	if repo.Common != "" {
		s = s.with(filepath.Join(repo.Common, "info", "exclude"))
	}
	return s
}

func (s scope) with(file string) scope {
	s.rules = parseRules(readText(file), len(s.dir), s.fold, s.rules)
	return s
}

func (s scope) has(name string) bool {
	_, err := os.Lstat(s.dir + name)
	return err == nil
}

// enter adds what the folder itself holds.
func (s scope) enter(has func(name string) bool) scope {
	if s.omitted {
		return s
	}
	if has(".git") {
		if repo, ok := repoAt(s.dir); ok {
			s = topScope(s.dir, repo)
		}
	}
	if has(".gitignore") {
		s = s.with(s.dir + ".gitignore")
	}
	return s
}

func (s scope) child(path string, omitted, ignored bool) scope {
	s.dir, s.omitted, s.ignored = path+"/", omitted, ignored
	return s
}

// descend follows folders, each ending in a slash, unless one of them is omitted.
func (s scope) descend(folders string) (_ scope, omitted bool) {
	for name := range strings.FieldsFuncSeq(folders, func(r rune) bool { return r == '/' }) {
		s = s.enter(s.has)
		omitted, ignored := s.judge(s.dir+name, true)
		if omitted {
			return s, true
		}
		s = s.child(s.dir+name, false, ignored)
	}
	return s, false
}

// judge decides about an entry of the folder. What is ignored is omitted unless git tracks it or something in it.
func (s scope) judge(path string, isDir bool) (omitted, ignored bool) {
	name := path[len(s.dir):]
	if s.omitted || strings.EqualFold(name, ".git") {
		return true, true
	}
	if !s.ignored && !s.rules.ignore(path, name, isDir) {
		return false, false
	}
	return !s.tracks(path, isDir), true
}

// tracks says whether the index has path or, for a folder, anything beneath it.
func (s scope) tracks(path string, isDir bool) bool {
	return s.index.has(path[len(s.top):], isDir)
}
