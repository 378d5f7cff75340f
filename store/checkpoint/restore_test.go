package checkpoint

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestConflicts(t *testing.T) {
	p := newProject(t, "echo 0 | tee after between both legs >clean")
	first := p.run("echo 1 | tee after between both >clean").Changes
	sibling := p.run("echo sibling >legs").Changes
	p.jump(sibling, nil, false)
	p.sh("echo mine | tee between >legs")
	undo := slices.Concat(first, p.run("echo 2 | tee between >legs").Changes)
	p.sh("echo mine >after; echo 0 >both")

	var got []string
	for _, s := range p.Plan(undo, sibling).Steps {
		got = append(got, fmt.Sprintf("%s +%d -%d %s", s.Path, s.Added, s.Removed, s.Conflict))
	}
	p.expect(got, "after +1 -1 changed since stet left it", "between +1 -1 someone else's change, between two of stet's, overlaps them",
		"clean +1 -1 ", "legs +1 -1 someone else's change, between two of stet's, overlaps them")
	p.expect(Names(p.jump(undo, sibling, false).Left), "after", "between", "legs")
	forced := p.jump(undo, sibling, true)
	p.expectOutput("cat after between legs", "0\n0\nsibling")
	p.jump(forced.Changes, nil, false)
	p.expectOutput("cat after", "mine")
}

func TestRestoreLooksAgain(t *testing.T) {
	p := newProject(t, "")
	plan := p.Plan(p.run("mkdir d; touch d/f d/g").Changes, nil)
	p.sh("echo mine >d/f")
	if _, err := p.Restore(plan, Consent{Overwrite: true}); !errors.Is(err, ErrChanged) {
		t.Errorf("a conflict that nobody saw gave %v", err)
	}
	p.expectOutput("ls d; cat d/f", "f\ng\nmine")
}

func TestWhatForceDoesNotDo(t *testing.T) {
	p := newProject(t, "mkdir d elsewhere; echo 0 | tee d/f elsewhere/f >g")
	changes := p.run("echo 1 | tee d/f >g", "d/f", "g").Changes
	p.sh("rm -r d g; ln -s elsewhere d; echo 1 >d/f; mkdir g; touch g/mine")
	before := p.snapshot()
	p.expect(Names(p.jump(changes, nil, true).Left), "d/f", "g")
	p.expectTree(before)
}

func TestRenameOfLetterCase(t *testing.T) {
	p := newProject(t, "echo x >readme")
	p.jump(p.run("mv readme README").Changes, nil, false)
	p.expectOutput("ls", "readme")
}

func TestDamagedCopyRestoresNothing(t *testing.T) {
	p := newProject(t, "echo a >a; echo b >b")
	changes := p.run("rm a b; touch c").Changes
	p.must(os.WriteFile(p.object(changes[1].Before.Hash), []byte("z\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x02?\n"), 0o600))
	before := p.snapshot()
	if _, err := p.Restore(p.Plan(changes, nil), Consent{}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Fatal(err)
	}
	p.expectTree(before)
	p.expect(p.journals())
}

func TestRecover(t *testing.T) {
	for _, c := range []struct {
		name, then, note string
		dies, moved      bool
		want             string
	}{
		{name: "alive", want: "0\n0\n0"},
		{name: "head moved", dies: true, moved: true, want: "0\n0\n0"},
		{name: "dead", dies: true, note: "4 files", want: "1\n1\n1"},
		{name: "halfway", dies: true, then: "rm swap; echo 1 >a; touch .stet-123", note: "2 files", want: "1\n1\n1"},
		{name: "edited since", dies: true, then: "echo mine >a", note: "left alone: a.", want: "mine\n1\n1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, "echo 0 | tee a b >swap")
			plan := p.Plan(p.run("rm swap; mkdir swap; echo 1 | tee a b >swap/f").Changes, nil)
			plan.Tag = "jump"
			_, err := p.Restore(plan, Consent{})
			p.must(err)
			if c.dies {
				p.abandon()
			}
			p.sh(c.then)
			p.collect(nil)
			note, err := p.another().Recover(func(tag string) bool { return c.moved && tag == "jump" })
			if err != nil || !strings.Contains(note, c.note) || (note == "") != (c.note == "") {
				t.Fatalf("%q, %v", note, err)
			}
			p.expectOutput("cat $(find . -type f | sort)", c.want)
			p.must(p.Commit())
			p.expect(p.journals())
		})
	}
}

func TestKilledWhileRestoring(t *testing.T) {
	if root := os.Getenv("DOOMED_ROOT"); root != "" {
		pool := Open(os.Getenv("DOOMED_POOL"), root)
		delay, _ := time.ParseDuration(os.Getenv("DOOMED_AFTER"))
		go func() {
			for pool.journals() == nil {
				time.Sleep(50 * time.Microsecond)
			}
			time.Sleep(delay)
			_ = unix.Kill(os.Getpid(), unix.SIGKILL)
		}()
		_, err := pool.Restore(pool.Plan(pool.readLog(0)[0].Changes, nil), Consent{})
		time.Sleep(time.Minute)
		t.Fatal(err)
	}
	p := newProject(t, "for i in $(seq 8); do mkdir d$i; echo $i | tee d$i/f f$i >g$i; ln -s f$i l$i; done")
	first := p.snapshot()
	changes := p.run("for i in $(seq 8); do rm -r d$i f$i; mkdir f$i; echo x$i | tee d$i f$i/f >g$i; ln -sf g$i l$i; done").Changes
	before := p.snapshot()
	for i := range 12 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "DOOMED_ROOT="+p.root, "DOOMED_POOL="+p.dir, fmt.Sprint("DOOMED_AFTER=", i*i*100, "us"))
		if err := child.Run(); child.ProcessState.ExitCode() != -1 {
			t.Fatal(err)
		}
		left := p.snapshot()
		t.Log("halfway:", !maps.Equal(left, before) && !maps.Equal(left, first))
		_, err := p.Recover(nil)
		p.must(err)
		p.expectTree(before)
	}
	p.jump(changes, nil, false)
	p.expectTree(first)
}

func TestClosedFolders(t *testing.T) {
	p := newProject(t, "mkdir shut; echo mine >shut/f; chmod 0 shut; sleep 0.05")
	changes := p.run("chmod 755 shut; mkdir fixed; touch fixed/f; chmod 555 fixed").Changes
	p.expect(paths(changes), "fixed", "fixed/f", "shut")
	p.expect(Names(p.jump(changes, nil, false).Left))
	p.expect(Names(p.jump(nil, changes, false).Left))
	p.expectOutput("cat shut/f; ls fixed; chmod 755 fixed", "mine\nf")
}

func TestDiff(t *testing.T) {
	p := newProject(t, `printf 'a\nb\nc\n' >text; printf '\0' >bin; touch run`)
	changes := p.run(`printf 'a\nB\nB\nc\n' >text; printf '\0\0' >bin; chmod +x run; mkdir d; ln -s ../text d/link; touch brief`).Changes
	changes = append(changes, p.run("rm brief").Changes...)
	p.expect([]string{p.Diff(changes)}, `diff --git a/bin b/bin
Binary files a/bin and b/bin differ
diff --git a/d/link b/d/link
new file mode 120000
new link to ../text
diff --git a/run b/run
old mode 100644
new mode 100755
diff --git a/text b/text
--- a/text
+++ b/text
@@ -1,3 +1,4 @@
 a
-b
+B
+B
 c
`)
	text := slices.DeleteFunc(changes, func(c Change) bool { return c.Path != "text" })
	if size := p.Count(text); size != (Size{1, 2, 1}) {
		t.Errorf("%+v", size)
	}
}

func TestLineCountsOfScatteredChanges(t *testing.T) {
	p := newProject(t, "seq 5000 >f")
	if c := p.run("seq 5000 | sed 's/0$/x/' >f").Changes[0]; c.Added != 500 || c.Removed != 500 {
		t.Errorf("+%d -%d", c.Added, c.Removed)
	}
}

func TestGitHead(t *testing.T) {
	p := newProject(t, "")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	check := func(dir string, want Head) {
		t.Helper()
		if got := GitHead(p.abs(dir)); got != want {
			t.Errorf("%+v, want %+v", got, want)
		}
	}
	check(".", Head{})
	p.sh("git init -qb top/ic; mkdir sub")
	check("sub", Head{Branch: "top/ic"})
	commit := p.sh("git -c user.name=t -c user.email=t@example.com commit -qm m --allow-empty; git rev-parse HEAD")
	check("sub", Head{"top/ic", commit})
	p.sh("git worktree add -qb side linked; git pack-refs --all; git checkout -q --detach")
	check("linked", Head{"side", commit})
	check(".", Head{Commit: commit})
}
