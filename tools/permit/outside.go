package permit

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
	"stet/tools/sandbox"
)

// LeaveMark is the first line of a command that asks for a run outside the sandbox.
const LeaveMark = "# unconfined"

const leaveHeading = "Leave the sandbox?"

func asksToLeave(command string) bool {
	line, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	return strings.TrimSpace(line) == LeaveMark
}

// needsOutside says why a program cannot do its work in the sandbox, if that is known from its name.
func (c call) needsOutside() string {
	name, verb := c.name(), c.verb()
	switch {
	case len(c.args()) == 1 && oneOf(c.args()[0].text, "--version -V"), hasFlag(c.args(), "", "--help"), verb == "help":
	case oneOf(name, "docker docker-compose podman podman-compose nerdctl systemctl launchctl"):
		return name + " works through a service of the host"
	case oneOf(name, "sudo doas su pkexec"):
		return name + " needs rights that the sandbox does not give"
	case oneOf(name, "apt apt-get dnf yum apk brew") && oneOf(verb, "install add remove uninstall purge update upgrade"):
		return name + " changes the system"
	case oneOf(name, "ssh scp sftp ssh-add gpg gpg2"), name == "rsync" && slices.ContainsFunc(operands(c.args()), func(w word) bool { return overSSH(w.text) }):
		return name + " needs the user's keys"
	case oneOf(name, "gh glab aws gcloud gsutil az kubectl"), oneOf(name, "npm pnpm yarn cargo") && oneOf(verb, "publish login whoami"):
		return name + " needs the user's credentials"
	case oneOf(name, "xdg-open open osascript pbcopy xclip wl-copy"):
		return name + " needs the user's desktop"
	}
	return ""
}

// verb is the first argument that is not an option.
func (c call) verb() string {
	if _, sub, _ := gitCommand(c); sub != "" {
		return sub
	}
	return append(operands(c.args()), word{})[0].text
}

func overSSH(address string) bool {
	host, rest, remote := strings.Cut(address, ":")
	return strings.Contains(host, "ssh") && strings.HasPrefix(rest, "//") || remote && !strings.Contains(host, "/") && !strings.HasPrefix(rest, "//")
}

// addCall notes what a call needs that its arguments do not show as paths.
func (r *reach) addCall(t *trial, c call, f footprint) {
	r.outside = cmp.Or(r.outside, c.needsOutside(), c.gitNeedsOutside(f))
	for _, at := range c.localDependencies(f) {
		r.add(t, Read, at, f)
	}
	_, sub, args := gitCommand(c)
	if address := c.gitRemote(f); address != "" && !overSSH(address) {
		path, isFile := strings.CutPrefix(address, "file://")
		if at := t.locate(f.realFolder(c.folder()), path); (isFile || !strings.Contains(path, "://")) && realpath.IsDir(at.real) {
			r.add(t, map[bool]Kind{true: Write, false: Read}[sub == "push"], at, f)
		}
	}
	if sub != "worktree" || len(args) == 0 || args[0].text != "add" || t.readOnly != "" {
		return
	}
	_, rest := leadingFlags(args[1:], "-b -B --reason")
	if len(rest) == 0 || !rest[0].known() {
		return
	}
	path := t.locate(f.realFolder(c.folder()), rest[0].text).real
	switch {
	case t.sight(path).Sight == sandbox.Writable:
	case t.sandbox.MayAddWorktree(path):
		r.worktrees = append(r.worktrees, path)
	case !realpath.IsDir(path):
		if !t.ruled(t.allow, "", Write, path) {
			r.unseen = r.unseen.and(question("the worktree "+path+" would be outside the project", "edit("+filepath.Join(path, "**")+")"))
		}
		r.worktrees = append(r.worktrees, path)
	}
}

// manifests are where build tools are told of packages in other folders, which they look for without opening a file.
var manifests = map[string]string{
	"go": "go.mod go.work", "cargo": "Cargo.toml", "npm": "package.json", "pnpm": "package.json", "yarn": "package.json",
	"uv": "pyproject.toml", "poetry": "pyproject.toml",
}

// localDependencies are the folders beside the project that a build tool's manifest names.
func (c call) localDependencies(f footprint) (found []place) {
	dir := f.realFolder(c.folder())
	for name := range strings.FieldsSeq(manifests[c.name()]) {
		text, _ := plain.ReadFile(filepath.Join(dir, name), maxCommand)
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"':`, r) }) {
			if !strings.HasPrefix(word, "../") && (!strings.HasPrefix(word, "/") || strings.HasPrefix(word, "//")) {
				continue
			}
			at := f.locate(dir, word)
			if _, err := os.Stat(filepath.Join(at.real, strings.Fields(manifests[c.name()])[0])); err == nil {
				found = append(found, at)
			}
		}
	}
	return found
}

// gitRemote is the address that a git command talks to, if it does.
func (c call) gitRemote(f footprint) string {
	_, sub, args := gitCommand(c)
	if !oneOf(sub, "push fetch pull ls-remote clone") {
		return ""
	}
	_, rest := leadingFlags(args, "-b -o -j --branch --origin --depth --filter --jobs")
	return f.sandbox.GitRemote(f.realFolder(c.folder()), append(rest, word{})[0].text)
}

// gitNeedsOutside says which of the person's keys a git command needs, if any.
func (c call) gitNeedsOutside(f footprint) string {
	global, sub, args := gitCommand(c)
	setting := func(key string) string {
		for _, w := range global {
			if strings.EqualFold(assigned(w), key) {
				return strings.TrimPrefix(w.text[len(key):], "=")
			}
		}
		return f.sandbox.GitSetting(f.realFolder(c.folder()))(key)
	}
	on := func(key string) bool { return oneOf(strings.ToLower(setting(key)), "true yes on 1") }
	flagged := func(flags string) bool {
		return slices.ContainsFunc(args, func(w word) bool { return oneOf(assigned(w), flags) })
	}
	address := c.gitRemote(f)
	switch {
	case overSSH(address):
		return "git needs the user's SSH keys"
	case sub == "push" && strings.HasPrefix(address, "http") && setting("credential.helper") != "":
		return "git needs the user's credentials"
	case flagged("--no-gpg-sign --no-sign --abort --ff-only --no-commit"):
	case oneOf(sub, "commit merge rebase cherry-pick revert am pull") && (flagged("-S --gpg-sign") || on("commit.gpgsign")),
		sub == "tag" && !c.readOnly() && !flagged("-d --delete") && (flagged("-s -u --sign --local-user") || on("tag.gpgsign")):
		return "git needs the user's signing key"
	}
	return ""
}

// unconfines reports whether the person has let a command out of the sandbox.
func (t *trial) unconfines(s *script, f footprint) bool {
	var rules []*rule
	for _, r := range t.allow {
		if r.tool == unconfined {
			rules = append(rules, &rule{tool: t.Tool, kind: Command, pattern: r.pattern})
		}
	}
	return t.letOutBy(rules, s, f)
}

// letOutBy needs a rule for every part of a command, but for those that ride along.
func (t *trial) letOutBy(rules []*rule, s *script, f footprint) bool {
	matched := func(c call) bool {
		return t.matching(rules, func(r *rule) bool { return r.matchesWords(c.all()) }) != nil
	}
	if !slices.ContainsFunc(s.calls, matched) {
		return false
	}
	parts := *s
	parts.calls = slices.DeleteFunc(slices.Clone(s.calls), func(c call) bool { return !matched(c) && t.ridesAlong(c, f) })
	return t.uncovered(&parts, f, rules).Verdict == Allow
}

// ridesAlong reports whether a call would do outside the sandbox just what it does inside, as a filter after a pipe does.
func (t *trial) ridesAlong(c call, f footprint) bool {
	own := t.footprint(&script{calls: []call{c}})
	harmless := c.readOnly() && c.name() != "cd" && c.name() != "ps" || len(c.env) == 0 && strings.HasPrefix(c.String(), "git add ")
	return harmless && !f.strays && !own.strays && !own.readsUnknown && len(own.searched) == 0 &&
		!slices.ContainsFunc(own.named, func(at place) bool { return enclosing(t.project, at.real) == "" })
}

// unconfiningRules would let this command out from now on. There are none if it has a part that could stay inside, such
// as a test, which the rule would let out too.
func (t *trial) unconfiningRules(s *script, f footprint) (texts []string) {
	var rules []*rule
	for _, c := range s.calls {
		leaves := c.needsOutside() != "" || c.gitNeedsOutside(f) != ""
		if !leaves && (!asksToLeave(t.Target) || c.wraps || c.name() == "cd" || t.ridesAlong(c, f)) {
			continue
		}
		words := c.String()
		if leaves && len(c.env) == 0 && len(c.words) > 1 && c.words[1].text == c.verb() && !oneOf(c.name(), "sudo doas su pkexec ssh scp rsync") {
			words = typed(c.words[:2]) + " *"
		}
		r, err := parseRule("bash("+words+")", "/")
		if err != nil || !r.matchesWords(c.all()) || !strings.HasSuffix(words, " *") && c.exactRule() == nil {
			return nil
		}
		rules, texts = append(rules, r), append(texts, unconfined+"("+words+")")
	}
	if !t.letOutBy(rules, s, f) {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}
