package sandbox

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"stet/internal/files/home"
)

// A gitEntry is one line of git's config. Its key is in lower case but for the subsection.
type gitEntry struct{ scope, key, value string }

// gitSettings are the entries that hold in a folder, in the order in which git reads them.
type gitSettings []gitEntry

func (s *Sandbox) readGitSettings(dir string) (all gitSettings) {
	fields := strings.Split(s.gitOutput(dir, "config", "--list", "--show-scope", "-z"), "\x00")
	for i := 0; i+1 < len(fields); i += 2 {
		all = append(all, parseGitEntry(fields[i], fields[i+1]))
	}
	return all
}

func parseGitEntry(scope, text string) gitEntry {
	key, value, hasValue := strings.Cut(text, "\n")
	if !hasValue {
		value = "true"
	}
	return gitEntry{scope, key, value}
}

// GitSetting looks up keys of git's config as it holds in dir. A key that is not set is empty.
func (s *Sandbox) GitSetting(dir string) func(key string) string { return s.readGitSettings(dir).get }

// GitRemote is the address of a remote, or of the usual one for an empty name. An address stands for itself.
func (s *Sandbox) GitRemote(dir, name string) string {
	args := []string{"ls-remote", "--get-url", "--", name}
	if name == "" {
		args = args[:2]
	}
	return s.gitOutput(dir, args...)
}

func (g gitSettings) get(key string) (value string) {
	for _, e := range g {
		// credential.helper also stands for credential.HOST.helper.
		if section, name, _ := strings.Cut(key, "."); strings.HasPrefix(e.key, section+".") && strings.HasSuffix(e.key, "."+name) {
			value = e.value
		}
	}
	return value
}

// files are what the person's own settings send git to.
func (g gitSettings) files() []string {
	paths := expandAll("$XDG_CONFIG_HOME/git/ignore $XDG_CONFIG_HOME/git/attributes")
	for _, e := range g {
		named := slices.Contains([]string{"core.excludesfile", "core.attributesfile", "core.hookspath", "commit.template", "init.templatedir"}, e.key)
		if _, inHome := home.Cut(e.value); named && e.scope == "global" && (inHome || filepath.IsAbs(e.value)) {
			paths = append(paths, expand(e.value))
		}
	}
	return paths
}

// credentialNote is what git says in the sandbox when a server wants a password.
const credentialNote = `!f() { test $1 != get || echo '[the sandbox hides git credentials; to ask for a run outside it, start the command with the line ` +
	`"# unconfined"]' >&2; }; f`

// global writes out the person's own settings, with what they include and without credentials.
func (g gitSettings) global() string {
	var text strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, e := range append(slices.Clip(g), gitEntry{"global", "credential.helper", credentialNote}) {
		line := e.key + "=" + e.value
		secret := e.value != credentialNote && e.key != "user.signingkey" && withoutCredentials(line) != line
		if e.scope != "global" || secret || strings.HasPrefix(e.key, "include") {
			continue
		}
		dot := strings.LastIndexByte(e.key, '.')
		section, subsection, nested := strings.Cut(e.key[:dot], ".")
		if nested {
			section += ` "` + quote.Replace(subsection) + `"`
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = \"%s\"\n", section, e.key[dot+1:], quote.Replace(e.value))
	}
	return text.String()
}

// harmlessGitKey matches the keys that name no program and no further config.
var harmlessGitKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join([]string{
		`branch\..+\.(?:remote|pushremote|merge|rebase|description|vscode-merge-base)`, `branch\.(?:autosetup\w+|sort)`,
		`remote\..+\.(?:url|pushurl|fetch|push|tagopt|prune|mirror|promisor|partialclonefilter)`, `remote\.pushdefault`,
		`submodule\.(?:.+\.)?(?:url|active|branch|ignore|shallow|recurse)`, `user\.(?:name|email|useconfigonly)`,
		`core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|safecrlf|eol)`,
		`core\.(?:sparsecheckout\w*|quotepath|whitespace|abbrev|untrackedcache|commentchar|longpaths|sharedrepository)`,
		`extensions\.(?:worktreeconfig|objectformat|refstorage|relativeworktrees)`, `pull\.(?:rebase|ff)`, `fetch\.prune\w*`,
		`push\.(?:default|autosetupremote|followtags)`, `merge\.(?:ff|conflictstyle|log|autostash|renames|renamelimit)`,
		`diff\.(?:algorithm|renames|renamelimit|colormoved|noprefix)`, `(?:commit|tag)\.(?:gpgsign|verbose|sort)`, `init\.defaultbranch`,
		`diff\.(?:context|colormovedws|indentheuristic|mnemonicprefix|submodule)`, `blame\.ignorerevsfile`, `log\.(?:date|decorate|follow|abbrevcommit)`,
		`(?:advice|color|column|grep|pack|apply|stash|rebase|rerere|status|index)\.[\w.]+`, `gc\.auto`, `maintenance\.auto`, `lfs\.(?:.+\.access|repositoryformatversion)`,
	}, "|") + `)$`)
})

// RiskyGitKeys lists what a config file has gained, from before to after, that could make git run a program.
func (s *Sandbox) RiskyGitKeys(path, before, after string) (keys []string) {
	old, _ := s.parseGitConfig(before)
	now, ok := s.parseGitConfig(after)
	if !ok {
		return []string{"text that git cannot read"}
	}
	for _, e := range now {
		// An address such as ext::sh names a program. A submodule's working tree must stay in the project.
		address := strings.HasPrefix(e.key, "remote.") || strings.HasSuffix(e.key, "remote") || strings.HasSuffix(e.key, ".url")
		harmless := harmlessGitKey().MatchString(e.key) && (!address || !programAddress().MatchString(e.value)) ||
			e.key == "core.worktree" && insideAny(s.project, relativeTo(filepath.Dir(path), e.value))
		if !harmless && !slices.Contains(old, e) && !slices.Contains(keys, e.key) {
			keys = append(keys, e.key)
		}
	}
	return keys
}

var programAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:-|[\w+.-]+::)`) })

func (s *Sandbox) parseGitConfig(text string) (all gitSettings, ok bool) {
	cmd := s.git("/", "config", "--file", "-", "--no-includes", "--list", "-z")
	cmd.Stdin = strings.NewReader(text)
	out, err := cmd.Output()
	for entry := range strings.SplitSeq(string(out), "\x00") {
		if entry != "" {
			all = append(all, parseGitEntry("", entry))
		}
	}
	return all, err == nil
}
