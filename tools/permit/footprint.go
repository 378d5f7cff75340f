package permit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stet/internal/files/home"
	"stet/internal/files/realpath"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxDirs    = 16     // that one command line may change to
	maxEntries = 50_000 // that its globs may look at
)

// A footprint is the files that a command line names.
type footprint struct {
	*state
	dirs     []string // where relative paths start
	lost     bool     // it changes to a folder that cannot be told
	strays   bool     // that, or to one outside the project
	budget   *int
	guessing bool // it is a likelyFootprint

	named      []place // every existing file that an argument may mean
	opened     []place // those of them whose content may be read
	written    []place // by redirection, or by a program known to write its arguments
	redirected []place
	searched   []place // folders read recursively
	folders    []place // those of written that mkdir makes
	removed    []place // those that rm is given
	moved      []place // those of written that are removed or replaced, which takes the right to write their folder

	readsUnknown, writesUnknown bool
}

func (t *trial) newFootprint() footprint {
	budget := maxEntries
	return footprint{state: t.state, dirs: []string{t.root}, budget: &budget}
}

// footprint misses nothing, whichever cd fails: it tries every relative path from every folder that the script may change to.
func (t *trial) footprint(s *script) footprint {
	f := t.newFootprint()
	for _, c := range s.calls {
		f.follow(c)
	}
	for _, r := range s.redirections {
		f.redirect(r)
	}
	for _, c := range s.calls {
		f.add(c)
	}
	return f
}

func (f *footprint) redirect(r redirection) {
	if !r.writes {
		f.read([]word{r.file})
		return
	}
	output, unsure := f.places([]word{r.file})
	f.redirected, f.written = append(f.redirected, output...), append(f.written, output...)
	f.writesUnknown = f.writesUnknown || unsure
}

// follow notes the folder that a call changes to.
func (f *footprint) follow(c call) {
	target := c.gitFolder()
	if oneOf(c.name(), "cd pushd") {
		target = append(operands(c.args()), literal("~"))
	}
	if len(target) == 0 || target[0].text == "-" {
		return
	}
	places, unsure := f.places(target[:1])
	for _, at := range places {
		// cd takes .. off the path as written, where other programs follow links first.
		for _, dir := range []string{at.real, realpath.Of(at.given)} {
			f.strays = f.strays || enclosing(f.project, dir) == ""
			if !slices.Contains(f.dirs, dir) {
				f.dirs = append(f.dirs, dir)
			}
		}
	}
	f.lost = f.lost || unsure || len(f.dirs) > maxDirs
	f.strays = f.strays || f.lost
	f.dirs = f.dirs[:min(len(f.dirs), maxDirs)]
}

func (f *footprint) add(c call) {
	name, args := c.name(), c.args()
	_, sub, gitArgs := gitCommand(c)
	written, _ := f.places(c.outputs())
	if oneOf(name, "rm unlink") {
		for i, at := range written {
			if isLink(at.given) && !slices.ContainsFunc(args, func(w word) bool { return strings.HasSuffix(w.text, "/") }) {
				// The link goes, not its target.
				written[i].real = filepath.Join(f.locate("/", filepath.Dir(at.given)).real, filepath.Base(at.given))
			}
		}
		f.removed = append(f.removed, written...)
	}
	f.written = append(f.written, written...)
	switch {
	case name == "mkdir":
		f.folders = append(f.folders, written...)
	case oneOf(name, "mv rm unlink ln sed perl install"):
		f.moved = append(f.moved, written...)
	}
	if len(c.words) > 0 && strings.Contains(c.words[0].text, "/") {
		program, _ := f.places(c.words[:1])
		f.named = append(f.named, present(program)...)
	}
	if i := slices.IndexFunc(gitArgs, func(w word) bool { return assigned(w) == "--output" }); i >= 0 {
		f.redirect(redirection{file: append(values(gitArgs[i:]), literal(unknown))[0], writes: true})
	}
	switch {
	case c.wraps, oneOf(name, "rm unlink echo printf : true false basename dirname seq sleep expr tr which type exit"):
		return
	case oneOf(name, "ls stat test [ du find tree realpath readlink cd"), oneOf(sub, "check-ignore ls-files status"):
		places, _ := f.places(operands(args))
		f.named = append(f.named, present(places)...)
		return
	}
	searching := name == "rg" || sub == "grep" || oneOf(name, "grep egrep fgrep diff") && hasFlag(args, "rR", "--recursive", "--dereference-recursive")
	files := values(args)
	if f.guessing {
		files = values(withoutTexts(name, args))
	}
	if oneOf(name, "grep egrep fgrep rg") {
		files = searchedFiles(args)
	}
	if name == "cp" && len(files) > 1 && hasFlag(args, "rRa", "--recursive", "--archive") {
		// cp gives up on a file that is uncovered between its two looks at it.
		for _, w := range files[:len(files)-1] {
			files = append(files, word{text: w.text + "/.env*", shape: w.shape + "/.env" + unknown})
		}
	}
	before := len(f.opened)
	f.read(files)
	if searching {
		if len(f.opened) == before {
			f.read([]word{literal(".")})
		}
		f.searched = append(f.searched, f.opened[before:]...)
		// rg and git grep pass over hidden or ignored files unless told otherwise.
		f.readsUnknown = f.readsUnknown || name != "rg" && sub == "" || hasFlag(args, "u.g", "--hidden", "--no-ignore", "--glob", "--no-index", "--untracked")
	}
}

func (f *footprint) read(words []word) {
	places, unsure := f.places(words)
	places = present(places)
	f.named, f.opened, f.readsUnknown = append(f.named, places...), append(f.opened, places...), f.readsUnknown || unsure
}

func (f *footprint) reached() (paths []string) {
	all := slices.Clone(f.dirs)
	for _, at := range slices.Concat(f.opened, f.written) {
		all = append(all, at.real)
	}
	for _, path := range all {
		if len(paths) < maxDirs && path != f.root && realpath.Inside(f.root, path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// values are the parts of arguments that may be paths: also those in --file=x, if=x, @x and HEAD:x.
func values(args []word) (words []word) {
	for _, w := range args {
		if i := strings.IndexAny(w.text, "=@:"); i >= 0 && i+1 < len(w.text) {
			words = append(words, w.from(i+1))
		}
		if !strings.HasPrefix(w.text, "-") {
			words = append(words, w)
		}
	}
	return words
}

// textFlags are the options whose value is no file, though it often looks like one.
var textFlags = map[string]string{"git": "-m --message --grep -S -G", "cut": "-d", "paste": "-d", "awk": "-F", "sort": "-t", "column": "-s", "tar": "--exclude"}

func withoutTexts(program string, args []word) (kept []word) {
	for i := 0; i < len(args); i++ {
		switch flag := assigned(args[i]); {
		case !oneOf(flag, textFlags[program]):
			kept = append(kept, args[i])
		case flag == args[i].text:
			i++
		}
	}
	return kept
}

// searchedFiles leaves out the pattern of a grep, and what it is told to skip.
func searchedFiles(args []word) []word {
	args = slices.DeleteFunc(slices.Clone(args), func(w word) bool { return strings.HasPrefix(w.text, "--exclude") && assigned(w) != w.text })
	if i := slices.IndexFunc(args, func(w word) bool { return !strings.HasPrefix(w.text, "-") }); i >= 0 && args[i].known() && !hasFlag(args, "ef", "--regexp", "--file") {
		args = slices.Delete(args, i, i+1)
	}
	return values(args)
}

// outputs are the arguments that a common program changes.
func (c call) outputs() []word {
	files := operands(c.args())
	switch name := c.name(); {
	case oneOf(name, "tee touch mkdir chmod chown truncate mv rm unlink shred"):
		return files
	case oneOf(name, "cp ln install") && len(files) > 1:
		return files[len(files)-1:]
	case oneOf(name, "sed perl") && hasFlag(c.args(), "i", "--in-place") && len(files) > 1:
		return files[1:]
	}
	return nil
}

// present keeps the files that exist, other than devices.
func present(places []place) []place {
	return slices.DeleteFunc(places, func(at place) bool {
		info, err := os.Lstat(at.real)
		return err != nil || info.Mode()&fs.ModeDevice != 0
	})
}

// places resolves words to files, globs included. unsure is set if they may mean others too.
func (f *footprint) places(words []word) (places []place, unsure bool) {
	for _, w := range words {
		// Looked up here, the name of a descriptor would lead to one of stet's own files.
		if fd, named := descriptor(w.text); named || strings.Contains(w.text, unknown) {
			unsure = unsure || !named || fd > 2
			continue
		}
		dirs := f.dirs
		if _, home := home.Cut(w.text); home || filepath.IsAbs(w.text) {
			dirs = []string{f.root}
		} else {
			unsure = unsure || f.lost
		}
		for _, dir := range dirs {
			if w.text == "" || len(w.text) > maxPath {
				break
			}
			*f.budget--
			if *f.budget < 0 {
				return places, true
			}
			places = append(places, f.locate(dir, w.text))
			if !w.known() {
				matches, complete := f.glob(dir, w)
				places, unsure = append(places, matches...), unsure || !complete
			}
		}
	}
	return places, unsure
}

const maxPath = 4096

// descriptor gives the number of the command's own file descriptor that a path names.
func descriptor(path string) (fd int, named bool) {
	if fd := slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, path); fd >= 0 {
		return fd, true
	}
	dir, name := filepath.Split(path)
	fd, err := strconv.Atoi(name)
	return fd, err == nil && (dir == "/dev/fd/" || dir == "/proc/self/fd/")
}

// glob expands a word as bash would: one folder at a time, and hidden names only for a pattern that starts with a dot.
func (f *footprint) glob(dir string, w word) (places []place, complete bool) {
	patterns, complete := braces(w)
	for _, pattern := range patterns {
		paths := []string{dir}
		if rest, ok := home.Cut(pattern); ok {
			paths, pattern = []string{home.Dir()}, rest
		} else if filepath.IsAbs(pattern) {
			paths = []string{"/"}
		}
		for part := range strings.SplitSeq(pattern, "/") {
			var next []string
			for _, path := range paths {
				if !strings.ContainsAny(part, "*?[") {
					next = append(next, path+"/"+part)
					continue
				}
				entries, _ := os.ReadDir(path)
				*f.budget -= len(entries)
				if *f.budget < 0 {
					return places, false
				}
				for _, entry := range entries {
					matched, err := doublestar.Match(part, entry.Name())
					// What the library cannot read, such as [[:alpha:]], may match anything.
					if (matched || err != nil || strings.Contains(part, "[:")) && (entry.Name()[0] != '.' || part[0] == '.') {
						next = append(next, path+"/"+entry.Name())
					}
				}
			}
			paths = next
		}
		for _, path := range paths {
			places = append(places, f.locate(dir, path))
		}
	}
	return places, complete
}

// braces expands one flat list such as {a,b}. With anything more the result is not complete.
func braces(w word) (patterns []string, complete bool) {
	head, rest, opened := strings.Cut(w.text, "{")
	list, tail, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return []string{w.text}, true
	}
	for item := range strings.SplitSeq(list, ",") {
		patterns = append(patterns, head+item+tail)
	}
	return patterns, !strings.Contains(rest, "{") && !strings.Contains(list, "..") && w.shape[len(head)] == unknown[0]
}

// searches reports whether a recursive search would enter the folder that a rule names.
func (f *footprint) searches(r *rule) bool {
	if _, err := os.Lstat(r.dir.real); err != nil || r.pattern == "" {
		return false
	}
	return slices.ContainsFunc(f.searched, func(at place) bool {
		info, err := os.Stat(at.real)
		return err == nil && info.IsDir() && (realpath.Inside(at.real, r.dir.real) || realpath.Inside(r.dir.real, at.real))
	})
}
