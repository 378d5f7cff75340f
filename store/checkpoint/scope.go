package checkpoint

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
)

// scope decides which of a command's paths are worth recording: all in the project, except what a build or an
// install makes again. It remembers its answers, so it serves one command or one scan.
type scope struct {
	places  places
	judges  sync.Map // *walk.Judge by root
	folders sync.Map // whether a folder is generated, by path
}

func (p *Pool) newScope() *scope { return &scope{places: p.places()} }

// root is the innermost recorded folder that holds path, or "".
func (s *scope) root(path string) (root string) {
	for _, dir := range s.places.watched {
		if len(dir) > len(root) && realpath.Inside(dir, path) {
			root = dir
		}
	}
	return root
}

func (s *scope) judge(root string) *walk.Judge {
	judge, known := s.judges.Load(root)
	if !known {
		judge, _ = s.judges.LoadOrStore(root, walk.NewJudge(root))
	}
	return judge.(*walk.Judge)
}

func (s *scope) ignored(path string, isDir bool) bool {
	root := s.root(path)
	return root != "" && root != path && !inGit(path) && s.judge(root).Ignored(path, isDir)
}

func (s *scope) covers(path string) bool {
	root := s.root(path)
	if root == "" || realpath.Inside(s.places.own, path) {
		return false
	}
	if inGit(path) {
		return !gitScratch(path)
	}
	for end := len(root) + 1; end <= len(path); end++ {
		if (end == len(path) || path[end] == '/') && s.generated(path[:end]) {
			return false
		}
	}
	return true
}

func inGit(path string) bool { return gitFolder(path) != "" }

// gitScratch picks out the files that git makes only for a moment.
func gitScratch(path string) bool {
	name := filepath.Base(path)
	return strings.HasSuffix(name, ".lock") ||
		strings.Contains(path, "/objects/") && (strings.HasPrefix(name, "tmp_") || strings.HasPrefix(name, ".tmp-"))
}

// gitObject says whether a path is in a repository's store of objects.
func gitObject(path string) bool {
	_, inside, _ := strings.Cut("/"+path, "/.git/")
	return strings.HasPrefix(inside, "objects/") || strings.HasPrefix(inside, "modules/") && strings.Contains(inside, "/objects/")
}

// generated says whether a folder holds dependencies, a cache or a build's output.
func (s *scope) generated(dir string) bool {
	signs, listed := generatedFolder(filepath.Base(dir))
	if !listed {
		return false
	}
	if known, ok := s.folders.Load(dir); ok {
		return known.(bool)
	}
	if st := lstat(dir); st.Mode != 0 && !isDir(&st) || inGit(dir) {
		return false
	}
	var generated bool
	if signs == "" {
		generated = !s.judge(s.root(dir)).Tracked(dir)
	} else {
		generated = hasAny(filepath.Dir(dir), signs) && s.ignored(dir, true)
	}
	s.folders.Store(dir, generated)
	return generated
}

// generatedFolder knows the folders that tools fill. A name that people also use for their own files counts only if
// git ignores it and one of the signs, the files of a tool that would fill it, lies beside it.
func generatedFolder(name string) (signs string, listed bool) {
	const (
		node   = "package.json deno.json "
		python = "pyproject.toml setup.py requirements.txt "
		jvm    = "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts build.sbt "
		dotnet = "*.csproj *.fsproj *.vbproj "
	)
	switch name {
	case "node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".turbo",
		".parcel-cache", ".vite", ".nyc_output", "__pycache__", ".venv", ".tox", ".nox", ".pytest_cache", ".mypy_cache",
		".ruff_cache", ".gradle", ".dart_tool", ".stack-work", "dist-newstyle", ".zig-cache", "zig-out", "CMakeFiles", "DerivedData":
		return "", true
	case "target":
		return "Cargo.toml " + jvm, true
	case "build":
		return node + python + jvm + "CMakeLists.txt meson.build pubspec.yaml", true
	case "dist":
		return node + python + "go.mod", true
	case "out", "coverage":
		return node, true
	case "vendor":
		return "go.mod composer.json Gemfile Cargo.toml", true
	case "venv", "env":
		return name + "/pyvenv.cfg", true
	case "bin", "obj":
		return dotnet, true
	case "_build", "deps":
		return "mix.exs rebar.config dune-project conf.py", true
	case ".build":
		return "Package.swift", true
	case "Pods":
		return "Podfile", true
	}
	return "", false
}

func hasAny(dir, patterns string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern)
		return len(found) > 0
	})
}

// compiled says whether a path is a compiler's output that git ignores. A library or a program may also have come
// from elsewhere, so it counts only while it is fresh.
func (s *scope) compiled(path string) bool {
	ext := filepath.Ext(path)
	switch ext {
	case ".o", ".class", ".pyc", ".rlib", ".tsbuildinfo":
		return s.ignored(path, false)
	}
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil || !isRegular(&st) || time.Since(time.Unix(st.Mtim.Unix())) > 24*time.Hour {
		return false
	}
	return (ext == ".a" || st.Mode&0o100 != 0 && isProgram(path)) && s.ignored(path, false)
}

// isProgram recognises the executables and shared libraries of Linux and macOS.
func isProgram(path string) bool {
	file, err := openRegular(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	magic := make([]byte, 4)
	_, _ = file.Read(magic)
	return bytes.Equal(magic, []byte("\x7fELF")) || bytes.Equal(magic, []byte("\xcf\xfa\xed\xfe"))
}

// sift drops those of a command's changes that nobody would want undone, and marks the ignored ones.
func (p *Pool) sift(changes []Change) (kept []Change) {
	s := p.newScope() // afresh, for the command may have changed what is ignored
	departed, arrived := map[State]bool{}, map[State]bool{}
	for _, c := range changes {
		departed[c.Before], arrived[c.After] = c.Before.content() != "" || c.Before.Inode != 0, true
	}
	for _, c := range changes {
		path := p.abs(c.Path)
		created := !c.Before.Exists() && !departed[c.After]
		if created && (c.After.Inode != 0 || gitObject(path) || !s.covers(path) || s.compiled(path)) || c.Before.Inode != 0 && !arrived[c.Before] {
			continue
		}
		c.Ignored = s.ignored(path, (c.Before.Mode | c.After.Mode).IsDir())
		kept = append(kept, c)
	}
	return kept
}
