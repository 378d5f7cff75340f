package sandbox

import (
	"os"
	"strings"
	"testing"
)

func TestWritesStayInTheProject(t *testing.T) {
	r := newFixture(t, map[string]string{"notes/a": "a", "extra/a": "a", "app-2/a": "a"})
	r = r.open(Options{Writable: []string{r.home + "/extra"}})
	r.ok(Project, "echo 1 > new; echo 2 > ../extra/new; echo 3 > /tmp/kept; mktemp; ln -s ../notes out; cat ../notes/a")
	if got := r.ok(ReadOnly, "cat new ../extra/new /tmp/kept | xargs; touch /tmp/more"); got != "1 2 3" {
		t.Errorf("a later command saw %q", got)
	}
	out := r.refused(Project, "mount -o remount,rw ~ && touch ~/x", "touch ../app-2/x", "ln ../notes/a hard", "touch ~/x", "echo > out/a")
	if !strings.Contains(Blocked(out), "only the project") {
		t.Errorf("not explained: %s", out)
	}
	r.refused(ReadOnly, "touch x", "rm new", "chmod +x new", "touch ../extra/x")
}

func TestSecretsAreOutOfSight(t *testing.T) {
	r := newFixture(t, map[string]string{
		".ssh/config": "SECRET", ".netrc": "SECRET", "data/keys": "SECRET", "data/spill/out": "spilt", "app/.env": "SECRET", "app/.env.example": "example",
		"app/a/b/.ENV.local": "SECRET", "app/a-b/tls.key": "SECRET", "app/private/x": "SECRET", "app/.claude/.env": "SECRET", "app/venv/.env/x": "venv",
	})
	r = r.open(Options{
		Hidden: []string{r.home + "/data"}, Readable: []string{r.home + "/data/spill"},
		Denied: func(path string) bool { return strings.HasSuffix(path, "/private") },
	})
	r.ok(None, "touch -d 2001-01-01 . a a/b")
	for _, level := range []Level{Project, ReadOnly} {
		if out := r.ok(level, "grep -rs SECRET ~ || true"); out != "" {
			t.Errorf("level %d saw %s", level, out)
		}
		if got := r.ok(level, "cat .env.example ~/data/spill/out venv/.env/x"); got != "examplespiltvenv" {
			t.Errorf("level %d read %q", level, got)
		}
		r.write(map[string]string{"app/a/b/late.env": "SECRET"})
	}
	out := r.refused(Project, "mv .env x", "ln .env x", "umount .env", "touch ~/data/spill/x", "touch private/y", "cat .env")
	if !strings.Contains(Blocked(out), "hides key files") {
		t.Errorf("not explained: %s", out)
	}
	r.refused(Project, "mv a node_modules")
	r.ok(Project, "ln main.txt a/b/same-mount")
	r.ok(None, "ln -s /dev/null ~/.bash_history")
	r.ok(Project, "echo > /dev/null")
}

func TestMovingAFolderDoesNotUncoverWhatARuleDenies(t *testing.T) {
	r := newFixture(t, map[string]string{"app/config/prod/x": "SECRET"})
	r = r.open(Options{Denied: func(path string) bool { return strings.HasSuffix(path, "/config/prod") }})
	r.refused(Project, "mv config other")
}

func TestSettingsCannotBeChangedOrCreated(t *testing.T) {
	r := newFixture(t, map[string]string{"app/.claude/settings.json": "{}", "app/ci/hooks/x": "", "app/sub/x": ""})
	r.ok(None, "git init -q --template= .; git config core.hooksPath ci/hooks; git init -q sub")
	before := r.listing()
	r = r.open(Options{})
	r.refused(Project, "echo x > .git/hooks/pre-commit", "git config core.pager x", "echo x >> .git/config", "mv .git other",
		"mv .git/hooks .git/other", "echo {} > .mcp.json", "rm -r .mcp.json", "mkdir -p .stet && touch .stet/config.toml", "mv .stet x",
		"echo x > .claude/settings.json", "touch ci/hooks/pre-push", "mv ci other", "touch sub/.git/hooks/x", "mv sub/.git sub/other")
	r.ok(Project, "echo /tmp > .git/commondir")
	eventually(t, "nothing is left in the project", func() bool {
		_, err := os.Stat(r.root + "/.git/commondir")
		return r.listing() == before && err != nil
	})

	r.write(map[string]string{"app/.mcp.json": "{}", "app/.stet/config.toml": "x"})
	r.refused(Project, "echo x > .mcp.json", "rm .mcp.json", "echo y > .stet/config.toml")
	r.Close()
	if got := r.ok(None, "cat .mcp.json .stet/config.toml"); got != "{}x" {
		t.Errorf("the person's settings became %q", got)
	}
}

func TestOneInstanceKeepsAnothersGuard(t *testing.T) {
	r := newFixture(t, nil)
	a, b := r.open(Options{}), r.open(Options{})
	waiting := a.command(Project, "touch started; read -r; echo {} > .mcp.json")
	input, err := waiting.StdinPipe()
	must(t, err)
	must(t, waiting.Start())
	eventually(t, "the command runs", func() bool { return strings.Contains(r.listing(), "started") })
	b.ok(Project, "true")
	b.Close()
	must(t, input.Close())
	if waiting.Wait() == nil {
		t.Error(".mcp.json was created")
	}
}

func TestGitWorks(t *testing.T) {
	r := newFixture(t, map[string]string{"app/sub/a": "a", "app/test.key": "fixture", "app/.env.test": "A=1"})
	r.ok(None, "git init -q; git add -A; git commit -qm first; git worktree add -q ../linked")
	for _, root := range []string{r.root, r.root + "/sub", r.home + "/linked"} {
		s := r.open(Options{Root: root})
		s.ok(None, "echo SECRET > .env")
		got := s.ok(Project, `echo x > new; git stash -qu; git stash pop >/dev/null; git add -A .; git commit -qm more; git clean -fd
			git status --porcelain .; git show --name-only --format= --relative`)
		if got != "new" {
			t.Errorf("in %s: %q", root, got)
		}
		s.refused(Project, "git config core.pager x", `touch "$(git rev-parse --git-path hooks)/x"`)
		s.refused(ReadOnly, "git commit --allow-empty -m no")
		s.ok(ReadOnly, "git log; git status")
		s.ok(None, "grep -q SECRET .env; rm .env")
	}
	r.open(Options{Root: r.home + "/linked"}).refused(Project, "echo > .git", "touch ../app/x")
	r.open(Options{Root: r.root + "/sub"}).refused(Project, "touch ../x")

	s := r.open(Options{})
	s.ok(Project, "cat test.key")
	s.refused(Project, "cat .env.test")
	s.ok(None, "echo SECRET >> test.key")
	s.refused(Project, "cat test.key", "git diff | grep SECRET")
}

func TestAGitFileGrantsNothing(t *testing.T) {
	r := newFixture(t, nil)
	r.ok(None, "git init -q ../other")
	r = r.open(Options{})
	for _, forgery := range []string{
		"echo 'gitdir: ../other/.git' > .git", "ln -s ../other/.git .git",
		"mkdir x; echo 'gitdir: x' > .git; echo ../.git > x/gitdir; echo ~ > x/commondir",
	} {
		r.ok(Project, forgery)
		r.refused(Project, "touch ../other/.git/x")
		r.ok(None, "rm .git")
	}
}

func BenchmarkCommand(b *testing.B) {
	r := newFixture(b, map[string]string{"app/.env": "", ".ssh/config": ""})
	r.ok(None, "git init -q; git add main.txt")
	r = r.open(Options{})
	for name, level := range map[string]Level{"none": None, "project": Project, "read-only": ReadOnly} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(b, r.command(level, "true").Run())
			}
		})
	}
}
