package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

// These tests run commands unwatched, so they show what the mounts alone hold.

func TestWritesStayInTheProject(t *testing.T) {
	r := newFixture(t, map[string]string{"notes/a": "a", "extra/a": "a", "app-2/a": "a"})
	r = r.open(Options{Writable: []string{r.home + "/extra"}})
	r.ok(Project, "echo 1 > new; echo 2 > ../extra/new; echo 3 > /tmp/kept; mktemp -p /var/tmp; ln -s ../notes out")
	if got := r.ok(ReadOnly, "cat new ../extra/new /tmp/kept | xargs; touch /tmp/more"); got != "1 2 3" {
		t.Errorf("a later command saw %q", got)
	}
	r.refused(Project, "mount -o remount,rw /usr && touch /usr/x", "touch ../app-2/x", "ln ../notes/a hard", "cat out/a", "touch /x", "touch /etc/x", "grep . /etc/shadow")
	r.refused(ReadOnly, "touch x", "rm new", "chmod +x new", "touch ../extra/x")
}

func TestSecretsAreCovered(t *testing.T) {
	r := newFixture(t, map[string]string{
		".ssh/config": "SECRET", ".netrc": "SECRET", "data/keys": "SECRET", "data/spill/out": "spilt", "app/.env": "SECRET", "app/.env.example": "example",
		"app/a/b/.ENV.local": "SECRET", "app/a-b/tls.key": "SECRET", "app/private/x": "SECRET", "app/.claude/.env": "SECRET", "app/venv/.env/x": "venv",
		"app/.npmrc": "_authToken=SECRET", "app/a/.npmrc": "save-exact=true",
	})
	for _, root := range []string{r.root, r.home} {
		s := r.open(Options{Root: root, Hidden: []string{r.home + "/data"}, Readable: []string{r.home + "/data/spill"}})
		s.scope.Denies = func(path string) bool { return strings.HasSuffix(path, "/private") }
		s.ok(None, "cd ~/app; touch -d 2001-01-01 . a a/b; ln -sf /dev/null ~/.bash_history")
		for _, level := range []Level{Project, ReadOnly} {
			if out := s.ok(level, "grep -rs SECRET ~ || true; echo > /dev/null"); out != "" {
				t.Errorf("level %d in %s saw %s", level, root, out)
			}
			if got := s.ok(level, "cd ~/app; cat .env.example ~/data/spill/out venv/.env/x a/.npmrc"); got != "examplespiltvenvsave-exact=true" {
				t.Errorf("level %d in %s read %q", level, root, got)
			}
			s.write(map[string]string{"app/a/b/late.env": "SECRET"})
		}
		for _, attempt := range []string{"mv .env x", "ln .env x", "umount .env", "touch ~/data/spill/x", "touch private/y", "cat .env", "mv a node_modules"} {
			s.refused(Project, "cd ~/app && "+attempt)
		}
		s.ok(Project, "cd ~/app; ln -f main.txt a/b/same-mount")
	}
}

func TestCoversHoldWithoutTheWatchersHelp(t *testing.T) {
	r := newFixture(t, map[string]string{"app/.claude/settings.json": "{}", "app/ci/hooks/x": "", "app/.mcp.json": "{}", "app/.env": "SECRET"})
	r.ok(None, "git init -q --template= .; git config core.hooksPath ci/hooks")
	r = r.open(Options{})
	for _, attempt := range []string{
		"echo x > .git/hooks/pre-commit", "git config core.pager x", "echo x >> .git/config", "mv .git other", "mv .git/hooks .git/other",
		"echo x > .mcp.json", "rm .mcp.json", "echo x > .claude/settings.json", "touch ci/hooks/pre-push", "mv ci other", "grep SECRET .env",
	} {
		run, err := r.Prepare(Spec{Level: Project, Script: attempt, Watched: true, Scope: Scope{Git: true}}, r.root)
		must(t, err)
		if out, err := run.Cmd.CombinedOutput(); err == nil || strings.Contains(string(out), "bwrap") {
			t.Errorf("%s: %v %s", attempt, err, out)
		}
	}
}

func TestToolchainsAreShownWhereverTheyAreInstalled(t *testing.T) {
	const program = "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/word\"\n"
	r := newFixture(t, map[string]string{
		"opt/one-1.2/bin/one": program, "opt/one-1.2/lib/word": "1", "disk/two/bin/two": program, "disk/two/lib/word": "2",
		".local/bin/keep": "", ".local/lib/x": "", ".local/share/agent/auth": "SECRET", "other/bin/x": "", "other/lib/x": "SECRET", "other/.git/HEAD": "",
		"disk/cargo/registry/crate": "3", "disk/cargo/credentials.toml": "SECRET", "disk/cargo/config.toml": "[registry]\ntoken = \"SECRET\"\n",
		"disk/npm/_cacache/x": "4", ".npmrc": "cache=~/disk/npm\n", "disk/private": "SECRET",
	})
	r.ok(None, "cd; chmod +x opt/*/bin/* disk/two/bin/*; ln -s one-1.2 opt/one; ln -s ~/disk/two/bin/two .local/bin; ln -s ~/disk app/bin")
	t.Setenv("PATH", strings.Join([]string{r.home + "/opt/one/bin", r.home + "/.local/bin", r.home + "/other/bin", r.root + "/bin", r.home, os.Getenv("PATH")}, ":"))
	t.Setenv("CARGO_HOME", r.home+"/disk/cargo")
	r = r.open(Options{})
	got := r.ok(Project, "one; two; cat $CARGO_HOME/registry/crate ~/disk/npm/_cacache/x $CARGO_HOME/config.toml; touch $CARGO_HOME/registry/new; grep -rs SECRET ~ || true")
	if got != "1234[registry]" {
		t.Errorf("got %q", got)
	}
	for path, want := range map[string]Sight{"/usr/local/go/go.env": Toolchain, "/etc/app.env": Visible, r.home + "/opt/one/lib/word": Toolchain, r.home: Partly} {
		if got := r.Locate(path).Sight; got != want {
			t.Errorf("%s has the sight %d, want %d", path, got, want)
		}
	}
	r.ok(None, "test -e $CARGO_HOME/registry/new")
	r.refused(Project, "touch ~/opt/one/bin/x", "touch ~/.local/bin/x")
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

func TestAClearedCacheOrAKilledStageIsSetUpAgain(t *testing.T) {
	r := newFixture(t, map[string]string{".cache/pip/a": "old"}).open(Options{})
	r.ok(Project, "grep old ~/.cache/pip/a")
	r.ok(None, "mv ~/.cache/pip ~/.cache/gone; mkdir ~/.cache/pip; echo new > ~/.cache/pip/a")
	r.ok(Project, "grep new ~/.cache/pip/a; touch ~/.cache/pip/b")
	r.refused(ReadOnly, "touch ~/.cache/pip/c")
	killed := r.stage
	must(t, syscall.Kill(killed.pid, syscall.SIGKILL))
	eventually(t, "the stage has gone", killed.stale)
	r.ok(Project, "test -e ~/.cache/pip/b")
	r.stage.stop()
	r.stage = nil
	r.ok(Project, "test -e ~/.cache/pip/b")
}

func TestAGrantLastsForItsCommandsAndLeavesNothing(t *testing.T) {
	r := newFixture(t, map[string]string{"lib/a": "a"}).open(Options{})
	for _, path := range existing([]string{r.home + "/lib", "/var/log"}) {
		spec := Spec{Level: Project, Script: "ls -A " + path + " | wc -l; read -r; ls -A " + path + " | wc -l", Scope: Scope{Grants: []Grant{{Path: path}}}}
		first, err := r.Prepare(spec, r.root)
		must(t, err)
		_ = first.Cmd.Run()
		second, err := r.Prepare(spec, r.root)
		must(t, err)
		input, err := second.Cmd.StdinPipe()
		must(t, err)
		output, err := second.Cmd.StdoutPipe()
		must(t, errors.Join(err, second.Cmd.Start()))
		var before, after int
		_, err = fmt.Fscan(output, &before)
		first.Close()
		must(t, errors.Join(err, input.Close()))
		_, err = fmt.Fscan(output, &after)
		must(t, errors.Join(err, second.Cmd.Wait()))
		if before > 0 && after == 0 {
			t.Errorf("%s went with the other command", path)
		}
		second.Close()
		r.refused(Project, "test -e "+path)
	}
}
