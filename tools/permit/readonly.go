package permit

import (
	"slices"
	"strings"
)

// ReadOnly reports whether a command line is known to change nothing. It trusts the programs on the PATH to be what
// their names say, and git's settings to be the person's own.
func ReadOnly(command string) bool { return parseScript(command).readOnly() }

func (s *script) readOnly() bool {
	return s.opaque == "" && !s.intricate && !slices.ContainsFunc(s.redirections, func(r redirection) bool { return r.writes }) &&
		!slices.ContainsFunc(s.calls, func(c call) bool { return !c.wraps && !c.readOnly() })
}

// alwaysReading are the programs that no argument makes write a file or run another program.
const alwaysReading = `: true false echo pwd cd ls cat head tail wc grep egrep fgrep cut tr nl tac rev paste join comm fold
	expand unexpand column cmp diff basename dirname realpath readlink stat du df od hexdump strings cksum md5sum sha1sum
	sha256sum sha512sum shasum seq sleep expr which type whoami id uname nproc printenv ps jq exit`

func (c call) readOnly() bool {
	if len(c.words) == 0 || slices.ContainsFunc(c.env, func(w word) bool { return !harmlessSetting(w) }) {
		return false
	}
	name, args := c.words[0].text, c.args()
	switch {
	case oneOf(name, alwaysReading):
		return true
	case name == "printf": // -v assigns, and so does %n
		return len(args) > 0 && args[0].known() && !strings.HasPrefix(args[0].text, "-") && !assignsCount(args[0].text)
	case name == "test", name == "[": // -v evaluates a subscript
		if name == "[" && len(args) > 0 {
			args = args[:len(args)-1]
		}
		if len(args) == 2 && args[0].known() && args[0].text != "-v" && !args[1].splits && args[1].text == args[1].shape {
			return true
		}
	}
	if slices.ContainsFunc(args, word.mayBeFlag) {
		return false
	}
	switch name {
	case "test", "[":
		return !hasFlag(args, "v")
	case "command":
		return len(args) > 0 && oneOf(args[0].text, "-v -V")
	case "env":
		return len(args) == 0
	case "date":
		return !slices.ContainsFunc(args, func(w word) bool { return !strings.HasPrefix(w.text, "+") && !oneOf(w.text, "-u -R -I") })
	case "rg":
		return !hasFlag(args, "", "--pre", "--hostname-bin")
	case "sort":
		return !hasFlag(args, "oT", "--output", "--compress-program", "--temporary-directory")
	case "uniq": // a second file is its output
		_, files := leadingFlags(args, "-f -s -w")
		return len(files) <= 1 && c.known()
	case "tree":
		return !hasFlag(args, "oR")
	case "file":
		return !hasFlag(args, "Cp", "--compile", "--preserve-date")
	case "find":
		return !slices.ContainsFunc(args, func(w word) bool {
			return oneOf(w.text, "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf")
		})
	case "sed":
		return readingSed(args)
	case "awk", "gawk", "mawk":
		return readingAwk(args)
	case "git":
		return readingGit(c)
	}
	return false
}

func harmlessSetting(w word) bool {
	return w.known() && (oneOf(assigned(w), "LC_ALL LC_COLLATE LANG TZ NO_COLOR COLUMNS") || oneOf(w.text, "GIT_PAGER=cat PAGER=cat"))
}

func assignsCount(format string) bool {
	for _, spec := range strings.Split(format, "%")[1:] {
		if strings.HasPrefix(strings.TrimLeft(spec, "#'-+ 0123456789.*hjlLtz"), "n") {
			return true
		}
	}
	return false
}

func readingGit(c call) bool {
	global, sub, args := gitCommand(c)
	for i := 0; i < len(global); i++ {
		if global[i].text == "-C" && i+1 < len(global) && global[i+1].known() {
			i++
		} else if !oneOf(global[i].text, "--no-pager -P --no-optional-locks --version") {
			return false
		}
	}
	// These write a file or start a viewer.
	if hasFlag(args, "", "--output", "--open-files-in-pager", "--help") || sub == "grep" && hasFlag(args, "O") {
		return false
	}
	verb := ""
	if len(args) > 0 {
		verb = args[0].text
	}
	switch sub {
	case "":
		return len(global) > 0
	case "branch", "tag":
		return listsRefs(args)
	case "describe":
		return !hasFlag(args, "", "--dirty", "--broken")
	case "stash":
		return oneOf(verb, "list show")
	case "worktree":
		return verb == "list"
	case "reflog":
		return verb == "" || verb == "show"
	case "remote":
		return verb == "" || verb == "get-url" || verb == "-v" && len(args) == 1
	case "config":
		flags, rest := leadingFlags(args, "")
		harmless := !slices.ContainsFunc(flags, func(w word) bool {
			return !oneOf(w.text, "--get --get-all --get-regexp --list -l --global --local --system --show-origin")
		})
		return harmless && c.known() && (len(rest) == 0 || len(rest) == 1 && strings.Contains(rest[0].text, ".") || verb == "--get")
	}
	return oneOf(sub, `status diff log show blame grep shortlog ls-files ls-tree cat-file rev-parse rev-list merge-base
		name-rev show-ref for-each-ref diff-tree diff-index diff-files check-ignore check-attr count-objects version`)
}

// listsRefs reports whether git branch or git tag only lists. Given a name, and no option to list, they create it.
func listsRefs(args []word) bool {
	listing := false
	for _, w := range args {
		switch name := assigned(w); {
		case oneOf(name, "-l --list --contains --no-contains --merged --no-merged --points-at"):
			listing = true
		case oneOf(name, "-a -r -v -vv -av -avv --all --remotes --verbose --show-current --no-color"):
		case oneOf(name, "--sort --format") && name != w.text:
		case strings.HasPrefix(name, "-"), !listing:
			return false
		}
	}
	return true
}
