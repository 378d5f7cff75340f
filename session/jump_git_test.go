package session_test

import (
	"os/exec"
	"strings"
	"testing"

	"stet/session/report"
	"stet/store"
)

const commitAll = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm c"

func (d *fixture) byHand(script string) {
	d.t.Helper()
	cmd := exec.CommandContext(d.t.Context(), "sh", "-ec", script)
	cmd.Dir = d.root
	if out, err := cmd.CombinedOutput(); err != nil {
		d.t.Fatalf("%s: %v: %s", script, err, out)
	}
}

// Each step is a turn of the model's, or with "$" the person's own work. The jump goes to "here".
func TestGitHasMovedOnlyIfTheFilesWereRecordedUnderOtherContents(t *testing.T) {
	for name, c := range map[string]struct {
		steps string
		moved bool
	}{
		"a commit and a hard reset":       {"echo 2 >a|here|commit|git reset -q --hard HEAD~", false},
		"the same, to before the edit":    {"here|echo 2 >a; echo 1 >new|commit|git reset -q HEAD~|git checkout a", false},
		"a soft reset by hand":            {"here|echo 2 >a|$commit|echo 3 >a; echo 2 >b|$git reset -q --soft HEAD~", false},
		"one turn back after that":        {"echo 2 >a|here|$commit|echo 3 >a; echo 2 >b|$git reset -q --soft HEAD~", false},
		"a commit":                        {"here|echo 2 >a|$commit", true},
		"a commit of another file":        {"here|echo 2 >a|$echo 2 >b; git -c user.name=t -c user.email=t@example.com commit -qm b b", true},
		"two commits and one reset":       {"here|echo 2 >a|commit|echo 3 >a|commit|git reset -q HEAD~", true},
		"back from the person's checkout": {"here|echo 1 >new|$git checkout -qb other; echo 2 >b; git -c user.name=t -c user.email=t@example.com commit -qm b b|git checkout -q -", true},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, sonnet, "")
			d.byHand("git init -q; echo 1 >a; echo 1 >b; " + commitAll)
			here := store.Root
			for step := range strings.SplitSeq(c.steps, "|") {
				script, own := strings.CutPrefix(step, "$")
				if script == "commit" {
					script = commitAll
				}
				switch {
				case step == "here":
					here = d.Tree().Head()
				case own:
					d.byHand(script)
				default:
					d.turn(script)
				}
			}
			if plan := d.plan(here); plan.GitMoved != c.moved || len(plan.Files.Steps) == 0 {
				t.Errorf("moved is %t for %+v", plan.GitMoved, report.Steps(plan.Files))
			}
		})
	}
}
