package cli_test

import (
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

func TestWhatACommandDestroysIsOfferedBack(t *testing.T) {
	const state = `find . -path ./.git -prune -o -type f -exec cksum {} + | sort; find . -name .git -prune -o -type d -print | sort
		git fsck --no-dangling; git log --format=%H; git ls-files -s; git stash list --format=%H; git for-each-ref refs/heads`
	for command, c := range map[string]struct {
		offered string // the heading that it is listed under, if it needs --force
	}{
		"rm -rf data dev.db large.db":         {"Ignored files"},
		"mv data old && rm -rf old":           {"Ignored files"},
		"echo wiped | tee dev.db":             {"Ignored files"},
		"sh wipe":                             {"Git's own"},
		"git checkout HEAD -- .":              {"Git's own"},
		"git reset -q --hard HEAD~1":          {"Git's own"},
		"git branch -D side; git stash clear": {"Git's own"},
		"git stash pop":                       {},
		"mv src lib":                          {},
		"mv data old":                         {},
		"rm large":                            {},
	} {
		t.Run(command, func(t *testing.T) {
			inBothModes(t, func(u user, does func(...sim.Call) string) {
				u.sh(`mkdir -p data src/node_modules; echo rows | tee data/a dev.db src/run.log src/node_modules/m >src/code; echo 'rm -rf .git' >wipe
					git add .; git commit -qm two; git branch side; echo stashed >src/code; git stash -q; echo staged >f; git add f; echo edited >f`)
				if strings.Contains(command, "large") {
					u.sh("head -c 17000000 /dev/zero | tee large >large.db; echo more >>large")
				}
				want := u.sh(state)
				before := does(bash(command))
				if got := u.sh("(" + state + ") 2>&1 || true"); got == want {
					u.t.Fatal("the command did nothing")
				}
				out := u.ok("rewind", before)
				if c.offered != "" {
					holds(u.t, out, c.offered)
					u.ok("rewind", before, "--force")
				}
				equal(u.t, "the project after\n"+out, u.sh(state), want)
			})
		})
	}
}
