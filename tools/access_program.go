package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/tools/permit"
)

// program is the name of the caller's executable.
func (a access) program() string { return a.programOf(fmt.Sprint(a.Thread)) }

func (a access) programOf(process string) string {
	path, _ := os.Readlink("/proc/" + process + "/exe")
	if reach := a.run.Reach(path); !reach.Read || reach.Write {
		return "" // a command could have made it
	}
	return filepath.Base(path)
}

// gitVerb is the caller's subcommand if it is git, and else empty.
func (a access) gitVerb() string {
	if a.program() != "git" {
		return ""
	}
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", a.Thread))
	return permit.GitVerb(strings.Split(string(line), "\x00"))
}

// checksOut reports whether the caller is git, putting what it has in its repository into the working tree.
func (a access) checksOut() bool {
	verb := a.gitVerb()
	if verb == "apply" || verb == "am" {
		// A stash or a rebase may do its work so. Any other patch is the model's.
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", a.Thread))
		_, rest, _ := strings.Cut(string(status), "\nPPid:\t")
		parent, _, _ := strings.Cut(rest, "\n")
		return a.programOf(parent) == "git"
	}
	return strings.HasPrefix(verb, "merge") || slices.Contains(strings.Fields(`switch checkout restore reset rebase pull stash cherry-pick
		revert clean rm clone worktree bisect read-tree sparse-checkout checkout-index checkout--worker`), verb)
}
