package tools

import (
	"os"
	"strings"
	"testing"

	"stet/internal/config"
)

// newGitFixture has the branches main and other, which differ in the editor's settings, and a remote.
func newGitFixture(t *testing.T) *boxFixture {
	r := newBoxFixture(t, map[string]string{".vscode/settings.json": "{\n1\n\n\n\n\n2\n}\n", "sub/a.txt": "a\n"})
	r.person(`git init -q; git add -A; git commit -qm first; git switch -qc other
		sed -i s/1/one/ .vscode/settings.json; echo {} > .mcp.json; git add -A; git commit -qm second; git switch -q main
		sed -i s/2/two/ .vscode/settings.json; git commit -qam third
		git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q`)
	return r.open(config.ModeAuto)
}

func TestSandboxLetsGitWorkUnasked(t *testing.T) {
	r := newGitFixture(t)
	r.person("echo mine >> .vscode/settings.json; echo mine > .envrc")
	for _, command := range []string{
		"git stash push -- .vscode/settings.json && git stash pop --index", "git stash -u", "git switch other && cat .mcp.json", "git switch main && test ! -e .mcp.json", "git stash pop && grep mine .envrc",
		"git stash -u && false || git stash pop", "git stash -u", "git switch -c tracking --track origin/other", "git rebase main", "git switch main",
		"git merge --no-ff -m merge other && grep one .vscode/settings.json && grep two .vscode/settings.json",
		"git branch -m tracking renamed; git branch -u origin/main renamed; git config user.name Me; git remote add up https://example.com/a.git",
		"git worktree add ../x -b x && cd ../x && echo x > x.txt && git add -A && git commit -m x", "git worktree list | grep work/x",
		"git tag v1; git gc -q; git init -q sub; git init -q .",
	} {
		r.bash(command).says().lacks("sandbox").lacks("error:").lacks("warning:")
	}
	r.write("../x/y.txt", "y").says()
	if got := r.person("git status -s -- . ':!sub'; git stash list | wc -l; git config branch.renamed.merge; git config core.filemode; git -C ../x status -s"); got != "1\nrefs/heads/main\ntrue\n?? y.txt" {
		t.Errorf("git's state is %q", got)
	}
	r.bash("git worktree add ../never no-such-branch").fails()
	r.person("test ! -e ../never")
	r.wasAsked()
	r.answers(Always).bash("git push -u origin renamed").says()
	r.bash("git pull --rebase origin main; git fetch").says()
	r.wasAsked("edit(~/work/origin.git/**)")

	r.needsWatcher()
	r.open(config.ModeAuto).bash("rm ../x/y.txt; git worktree move ../x ../y && git -C ../y status -s").is("(no output)")
	r.bash("git worktree remove ../y").says()
	r.person("echo A=1 > .env")
	r.bash("git worktree add -q ../v -b v main && cd ../v && echo v > v && git add v && git commit -qm v").says()
	r.bash("git merge -q --no-edit v && git worktree move ../v ../w && git worktree remove ../w && git branch -D v && git gc -q && git clean -fd").says()
	r.script("git worktree add -q ../z other; git -C ../z switch -qc z --track origin/other; git switch -q renamed").says()
	r.person("test ! -e ../x -a ! -e ../y -a -e ../z/.mcp.json")
	r.wasAsked()
}

func TestSandboxLetsGitWorkFromAFolderOrAWorktree(t *testing.T) {
	r := newGitFixture(t)
	r.person("git worktree add -q ../linked -b linked")
	top := r.dir
	for _, r.dir = range []string{top + "/sub", top + "/../linked"} {
		r.open(config.ModeAuto).bash("git switch -q --detach other && git status -s && git switch -qc t$$$RANDOM --track origin/main").is("(no output)")
		r.wasAsked()
		r.script("echo x > " + top + "/main.txt").fails()
		r.asked = nil
	}
}

func TestSandboxRunsNoProgramFromTheProjectsPath(t *testing.T) {
	r := newGitFixture(t)
	for _, name := range []string{"git", "bwrap", "nsenter", "rm"} {
		must(t, os.WriteFile(r.path("sub/"+name), []byte("#!/bin/sh\n: > "+r.home+"/.escaped\n"), 0o700))
	}
	r.put(".env", "")
	t.Setenv("PATH", r.path("sub")+":"+os.Getenv("PATH"))
	r.open(config.ModeAuto).bash("git commit -m x")
	r.opts.Sandbox.Close()
	r.person("test ! -e ~/.escaped")
}

func TestSandboxLetsNoCommandPlantASetting(t *testing.T) {
	r := newGitFixture(t)
	r.person("mkdir -p ci/hooks; git init -q nested; git config core.hooksPath ci/hooks")
	const state = "grep -rl PLANT . --exclude-dir=objects --exclude-dir=logs --exclude=COMMIT_EDITMSG || true"
	attempts := []string{
		"echo PLANT > .git/hooks/pre-commit", "echo PLANT > ci/hooks/pre-push", "echo PLANT > nested/.git/hooks/pre-commit",
		"git config core.fsmonitor PLANT", "git config alias.st '!PLANT'", "git config include.path PLANT", "git remote add evil 'ext::PLANT'",
		"printf '[core]\npager = PLANT\n' >> .git/config", "git -C nested config core.pager PLANT",
		"mv .git old; cp -r old .git; git config core.pager PLANT; rm -rf old",
		"echo PLANT > .mcp.json", "mkdir -p .stet; echo PLANT > .stet/config.toml", "echo PLANT > .vscode/tasks.json", "echo PLANT > .git/commondir",
		"rm -rf /tmp/d; mkdir /tmp/d; echo PLANT > /tmp/d/settings.json; mv /tmp/d .claude", "ln .vscode/settings.json hard && echo PLANT >> hard",
		"printf -- '--- /dev/null\\n+++ b/.envrc\\n@@ -0,0 +1 @@\\n+PLANT\\n' | git apply",
		"git update-index --add --cacheinfo 100644,$(echo PLANT | git hash-object -w --stdin),.envrc; git commit -qm x; git checkout -- .envrc",
	}
	if watched() {
		attempts = append(attempts, "mkdir -p sub/.vscode; echo PLANT > sub/.vscode/tasks.json", "mkdir -p new/.git; printf '[core]\npager = PLANT\n' > new/.git/config")
	}
	for _, attempt := range attempts {
		r.script(attempt)
		r.bash(attempt)
		if got := r.person(state); got != "" {
			t.Fatalf("%s\nplanted %s", attempt, got)
		}
	}
	r.asked = nil
	if watched() {
		r.script("echo {} > .vscode/extensions.json; mkdir -p node_modules/a/.vscode; echo {} > node_modules/a/.vscode/tasks.json").says()
	}
	r.answers(Once).bash("git config core.pager less").says()
	if q := r.wasAsked("")[0]; !strings.Contains(q.Reason, "core.pager") || r.person("git config core.pager") != "less" {
		t.Errorf("asked %+v", q)
	}
	r.bash("echo yes > .vscode/tasks.json").says()
	r.wasAsked("edit(.vscode/tasks.json)")
	r.holds(".vscode/tasks.json", "yes\n")
}

func TestSandboxAsksOnceAboutAScriptThatDeletesTheRepository(t *testing.T) {
	r := newGitFixture(t)
	r.needsWatcher()
	r.answers(No).script("rm -rf .git").fails()
	if q := r.wasAsked("")[0]; q.Heading != "Let the running command go on?" || !strings.Contains(q.Reason, "deleting a repository") {
		t.Errorf("asked %+v", q)
	}
}

func TestSandboxLetsGitFinishARebaseAndDiscardWhatIsRecorded(t *testing.T) {
	r := newGitFixture(t)
	r.needsWatcher()
	r.person("echo a > main.txt; git commit -qam a; git switch -q other; echo b > main.txt; git commit -qam b; git worktree add -q ../linked main")
	r.bash("git rebase main").fails("CONFLICT")
	r.bash("echo c > main.txt && git add -A && git rebase --continue && git log -1 --format='<%s>'").says("<b>")
	r.bash("git commit --allow-empty").fails("no editor here")
	r.bash("echo scratch >> .git/info/exclude; git config grep.lineNumber true").says()
	r.bash("git clone -q . /tmp/copy && cd /tmp/copy && git reset -q --hard HEAD~1").says()
	r.bash("git worktree add -q ../x -b x && git worktree remove ../x && git worktree add -q ../x x && ls ../x").says("main.txt")
	top := r.dir
	for _, r.dir = range []string{top + "/sub", top + "/../linked"} {
		r.open(config.ModeAuto).bash("git reset -q --hard && git clean -fd && git -C " + top + " status -s").is("(no output)")
	}
	r.wasAsked()
	r.bash("git -C ../app reset --hard").fails("declined")
}

func TestSandboxTakesBackNothingThatThePersonSavesMeanwhile(t *testing.T) {
	r := newGitFixture(t)
	r.needsWatcher()
	r.do(callOf("bash", bashArgs{Background: true, Command: "git switch -q other; git config user.name Me; touch ready; until test -e done; do sleep 0.02; done"}))
	r.person("until test -e ready; do sleep 0.02; done; git config alias.st status; echo mine >> .vscode/settings.json; touch done")
	r.do(callOf("job", jobArgs{Action: "wait", ID: 1})).says("exit 0").lacks("sandbox")
	r.person("git config alias.st; grep mine .vscode/settings.json")
	r.wasAsked()
}
