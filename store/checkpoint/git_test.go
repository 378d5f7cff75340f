package checkpoint

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// isolateGit lasts for the whole run, so that the tests can be parallel.
var isolateGit = sync.OnceFunc(func() {
	for name, value := range map[string]string{"CONFIG_GLOBAL": os.DevNull, "AUTHOR_NAME": "t", "COMMITTER_NAME": "t",
		"AUTHOR_EMAIL": "t@example.com", "COMMITTER_EMAIL": "t@example.com"} {
		_ = os.Setenv("GIT_"+name, value)
	}
})

// newRepository has two commits on main, a packed branch and tag, a stash entry, and f staged and then edited again.
func newRepository(t *testing.T, flags string) project {
	isolateGit()
	return newProject(t, `git init -qb main --template= `+flags+`; echo 1 | tee f >g; git add .; git commit -qm one
		git checkout -qb side; echo side >s; git add .; git commit -qm side; git tag v1; git checkout -q main; git pack-refs --all
		echo 2 >f; git commit -qam two; echo stashed >g; git stash -q; echo staged >f; git add f; echo edited >f`)
}

// meaning is all that git shows of a repository, which must be sound.
const meaning = `git fsck --no-dangling --no-progress; git symbolic-ref -q HEAD || git rev-parse HEAD; git for-each-ref refs/heads refs/tags
	git stash list --format=%H; git ls-files -s; git status --porcelain; git config --local -l; cat f g`

func TestWhatACommandDestroysInGitComesBack(t *testing.T) {
	t.Parallel()
	for _, script := range []string{
		"rm -rf .git",
		"rm -rf .git; git init -qb main; git add .; git commit -qm fresh",
		"git checkout -q HEAD -- .",
		"git reset -q --hard HEAD~1; git reflog expire --expire=now --all; git gc -q --prune=now",
		"git branch -qD side; git tag -d v1",
		"git stash drop -q",
		"git stash pop -q",
		"git commit -qa --amend -m other",
		"git checkout -qf side",
		"git checkout -qf --detach HEAD~1",
		"git checkout -qb new; git commit -qam new",
		"git commit -qam three; git checkout -q side; echo x >f; git commit -qam x; git rebase main || true",
		"rm .git/index",
		"git config --local core.editor ed; rm -r .git/objects/*",
	} {
		t.Run(script, func(t *testing.T) {
			p := newRepository(t, "")
			want := p.sh(meaning)
			changes := p.did(script)
			p.sh("test ! -e .git/index || { touch f g; git status >/dev/null 2>&1 || true; }") // which rewrites the index
			done := p.jump(changes, nil, false)
			p.expect(Names(p.jump(done.Pending, nil, true).Left))
			p.expectOutput(meaning, want)
			p.expectOutput("ls .git | grep -c rebase || true", "0")
			if steps := p.Plan(changes, nil).Steps; len(steps) > 0 {
				t.Errorf("there is more to do: %+v", steps)
			}
		})
	}
}

func TestTheIndexOfOtherKindsOfRepository(t *testing.T) {
	t.Parallel()
	for flags, setup := range map[string]string{"--object-format=sha256": "", "": "git update-index --index-version 4"} {
		p := newRepository(t, flags)
		p.sh(setup)
		changes := p.did("git checkout -q HEAD -- .")
		p.sh("echo mine >m; git add m")
		p.jump(changes, nil, true)
		p.expectOutput("git show :f :m; cat f", "staged\nmine\nedited")
	}
}

func TestAPoppedStashEntryComesBackUnasked(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	changes := p.did("git stash pop -q")
	p.sh("echo mine >m; git add m; git stash push -qm mine m")
	p.jump(changes, nil, false)
	p.expectOutput("cat g; git show 'stash@{0}:m' 'stash@{1}:g'; git stash drop -q; git show stash:g", "1\nmine\nstashed\nstashed")
}

func TestLookingAtGitLeavesNothingToRestore(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	p.sh("touch g")
	if steps := p.Plan(p.did("git status; git log; git fetch -q . side; git pack-refs --all"), nil).Steps; len(steps) > 0 {
		t.Errorf("%+v", steps)
	}
}

func TestThePersonsCommitsAreNeverLost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ stet, person, again, branches string }{
		"on top of stet's":      {stet: "git commit -qam stet", branches: "main side"},
		"after a reset":         {stet: "git reset -q --hard HEAD~1", branches: "main main-restored side"},
		"between two of stet's": {stet: "git commit -qam stet", again: "git commit -qm more --allow-empty", branches: "main side"},
		"on stet's branch":      {stet: "git checkout -qb new", branches: "main new side"},
		"in a new repository":   {stet: "rm -rf .git", person: "git init -qb main", branches: "main main-restored side"},
		"in stet's repository":  {stet: "rm -rf .git; git init -qb main", branches: "main main-restored side"},
		"detached":              {stet: "git checkout -q --detach", branches: "main side"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newRepository(t, "")
			old := p.sh("git rev-parse main")
			changes := p.did(c.stet)
			p.sh(c.person + "\necho mine >m; git add m; git commit -qm mine")
			changes = append(changes, p.did(c.again)...)
			const state = "git fsck --no-dangling --no-progress; git rev-parse HEAD; git ls-files -s"
			want := p.sh(state)
			p.jump(changes, nil, true)
			p.expectOutput(state, want)
			p.expectOutput("echo $(git for-each-ref --format='%(refname:short)' refs/heads | sed 's/restored-.*/restored/')", c.branches)
			p.expectOutput("git rev-list --branches | grep "+old+"; git stash list | wc -l | tr -d ' '", old+"\n1")
		})
	}
}

func TestReftablesGoBackWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	const list = " .git/reftable/tables.list" // written by hand, since older gits cannot
	for name, c := range map[string]struct{ person, again, want string }{
		"untouched":             {want: "a b c staged"},
		"on top of stet's":      {person: "echo mine >>" + list, want: "stet b c mine edited"},
		"between two of stet's": {person: "echo mine >>" + list, again: "echo more >>" + list, want: "stet b c mine more edited"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newRepository(t, "")
			p.sh(`mkdir -p .git/reftable; printf 'a\nb\nc\n' >` + list)
			changes := p.did(`git add f; printf 'stet\nb\nc\n' >` + list)
			p.sh(c.person)
			p.jump(append(changes, p.did(c.again)...), nil, true)
			p.expectOutput("echo $(cat"+list+"; git show :f)", c.want)
		})
	}
}

func TestACommitThatMayBeThePersonsStays(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{"git commit -qam mine": "mine", "git reset -q --hard HEAD~1": "two"} {
		p := newRepository(t, "")
		changes := p.did(script)
		for i := range changes {
			changes[i].Author = ByUnknown
		}
		stays := p.Plan(changes, nil).Stays
		if told := len(stays) == 1 && strings.HasPrefix(stays[0], "branch main stays at "); told != (want == "mine") {
			t.Errorf("after %s: %q", script, stays)
		}
		p.jump(changes, nil, true)
		p.expectOutput("git log -1 --format=%s", want)
	}
}

func TestAnUndoneCommitSurvivesGitsCleanUpAndIsRedone(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	changes := slices.DeleteFunc(p.did("git commit -qam stet"), func(c Change) bool { return strings.HasPrefix(c.Path, ".git/objects") })
	want := p.sh("git rev-parse HEAD; git status --porcelain")
	p.jump(changes, nil, true)
	p.expectOutput("git log -1 --format=%s; git reflog expire --expire=now --all; git gc -q --prune=now", "two")
	p.jump(nil, changes, true)
	p.expectOutput("git rev-parse HEAD; git status --porcelain", want)
}

func TestGitIsLeftAloneWhereItCannotBeRestoredWhole(t *testing.T) {
	t.Parallel()
	for then, why := range map[string]string{
		"git reflog expire --expire=now --all; git gc -q --prune=now": "deleted objects",
		"touch .git/index.lock": "at work",
	} {
		p := newRepository(t, "")
		changes := p.did("git branch -qD side; git tag -d v1")
		p.sh(then)
		before := p.snapshot()
		if left := p.jump(changes, nil, true).Left; len(left) == 0 || !strings.Contains(left[0].Conflict, why) {
			t.Errorf("%+v", left)
		}
		p.expectTree(before)
	}
}

func TestARepositoryIsNeverRemovedAndComesBackFromAMove(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	want := p.sh(meaning)
	p.jump(p.did("mv .git old"), nil, false)
	p.expectOutput(meaning, want)
	p.jump(p.did("git init -q inner; cd inner; git commit -qm one --allow-empty"), nil, true)
	p.expectOutput("git -C inner log --format=%s", "one")
}

func TestASubmoduleIsARepositoryOfItsOwn(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	p.sh("git -c protocol.file.allow=always submodule -q add \"$PWD\" a/sub; git commit -qm sub; cd a/sub; echo work >w; git add w; git commit -qm work")
	want := p.sh("git -C a/sub log --format=%H; cat a/sub/w")
	changes := p.did("git -C a/sub reset -q --hard HEAD~1")
	p.sh("git commit -qm mine --allow-empty")
	p.jump(changes, nil, true)
	p.expectOutput("git -C a/sub log --format=%H; git -C a/sub status --porcelain; cat a/sub/w", want)
}

// Whatever stet and the person do in turn, a forced jump leaves a sound repository in which each commit that a ref
// reached is still reached.
func TestRandomWorkInGit(t *testing.T) {
	t.Parallel()
	moves := []string{"echo %d >f; git commit -qam c", "git reset -q --hard HEAD~1 # %d", "git checkout -qb b%d", "git checkout -qf side # %d",
		"git checkout -qf main # %d", "git branch -qD side # %d", "echo %d >g; git stash -q", "git stash pop -q # %d", "git gc -q # %d",
		"echo %d >g; git add g", "git commit -q --amend -m a%d"}
	for seed := range uint64(6) {
		p, random := newRepository(t, ""), rand.New(rand.NewPCG(seed, 1))
		var changes []Change
		for step := range 8 {
			script := "(" + fmt.Sprintf(moves[random.IntN(len(moves))], step) + "\n) >/dev/null 2>&1 || true"
			if random.IntN(3) == 0 {
				p.sh(script)
			} else {
				changes = append(changes, p.did(script)...)
			}
		}
		const reached = "git fsck --no-dangling --no-progress; git rev-list --all HEAD $(git stash list --format=%H)"
		before := p.sh(reached)
		p.jump(changes, nil, true)
		after := p.sh(reached)
		for commit := range strings.FieldsSeq(before) {
			if !strings.Contains(after, commit) {
				t.Errorf("seed %d: %s is lost", seed, commit)
			}
		}
	}
}

func TestARepositoryThatIsNotNamedGit(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	p.sh(`mv .git .bare; echo "gitdir: .bare" >.git; echo .bare >.gitignore`)
	changes := p.did("git commit -qam stet")
	p.sh("git commit -qm mine --allow-empty")
	p.jump(changes, nil, true)
	p.expectOutput("git fsck --no-dangling --no-progress; git log --format=%s", "mine\nstet\ntwo\none")
}

func TestAnUndonePopCanBePoppedAgain(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	p.sh("echo new >n; git add n; git stash -q")
	p.jump(p.did("git stash pop -q"), nil, false)
	p.expectOutput("git status --porcelain; git stash pop -q; cat n", "new")
}

func TestAPackedRefCannotNameAFileElsewhere(t *testing.T) {
	t.Parallel()
	p := newRepository(t, "")
	p.sh(`echo "$(git rev-parse HEAD) refs/../../elsewhere" >>.git/packed-refs`)
	if steps := p.Plan(p.did("sed -i.db /elsewhere/d .git/packed-refs; rm .git/*.db"), nil).Steps; len(steps) > 0 {
		t.Errorf("%+v", steps)
	}
}
