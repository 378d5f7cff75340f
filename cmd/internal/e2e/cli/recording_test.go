package cli_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"stet/internal/llm/sim"
	"stet/tools/watch"
)

// undoer is a user in the default mode, whose commands are watched.
type undoer struct{ user }

// asEveryone runs a test in a repository with the given files, as this account and, if that is root, as an ordinary one.
func asEveryone(t *testing.T, setup string, test func(u undoer)) {
	if err := watch.Available(); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	for _, account := range []string{"own", "ordinary"} {
		t.Run(account, func(t *testing.T) {
			u := undoer{newUser(t)}
			if account == "ordinary" {
				u.becomeOrdinary()
			}
			if u.script("bwrap --unshare-user --unshare-net --bind / / true").Run() != nil {
				t.Skip("bubblewrap does not work here")
			}
			u.sh(`git config --global user.name Test; git config --global user.email test@example.com
				git config --global protocol.file.allow always; git init -q -b main
				printf 'data/\n*.db\n*.local\n' >.gitignore; echo notes >notes.md; git add -A; git commit -qm first`)
			u.sh(setup)
			test(u)
		})
	}
}

func (u undoer) becomeOrdinary() {
	if os.Geteuid() != 0 {
		u.t.Skip("this account is an ordinary one")
	}
	const nobody = 65534
	u.Account, u.Env = &syscall.Credential{Uid: nobody, Gid: nobody}, append(u.Env, "PATH=/usr/local/bin:/usr/bin:/bin")
	for _, dir := range []string{filepath.Dir(binary), filepath.Dir(u.Root), filepath.Dir(filepath.Dir(u.Root))} {
		check(u.t, os.Chmod(dir, 0o755))
	}
	check(u.t, os.Chown(u.Root, nobody, nobody))
	check(u.t, os.Chown(u.Home, nobody, nobody))
}

// files describes the project, less git's folder.
func (u undoer) files() string {
	return u.sh(`find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort`)
}

// gitState describes the history, the staged work and the stash.
func (u undoer) gitState() string {
	return u.sh("git fsck --no-dangling --no-progress; git log --format=%H; git ls-files -s; git stash list --format=%H; git status --short")
}

func (u undoer) begin(calls ...sim.Call) *process {
	u.will(calls...)
	return u.start(u.Command("--json", "-p", "Work"))
}

// work runs a turn in which every call must succeed unasked.
func (u undoer) work(calls ...sim.Call) {
	u.t.Helper()
	u.finish(u.begin(calls...))
}

func (u undoer) finish(p *process) {
	u.t.Helper()
	u.exits(0, p.wait())
	for _, result := range u.last().Results() {
		if strings.Contains(result.Text, "[exit") || strings.Contains(result.Text, "refused") || strings.Contains(result.Text, "checkpoint") {
			u.t.Fatal(result.Text)
		}
	}
}

// await is a script that waits for the person or another command to make a file.
func await(name string) string { return "until [ -e " + name + " ]; do sleep .01; done; " }

func (u undoer) await(name string) {
	u.t.Helper()
	u.eventually(name+" appeared", func() bool { return u.read(name) != absent })
}

func (u undoer) undo(flags ...string) rewound {
	u.t.Helper()
	return decode[rewound](u.t, u.ok(append([]string{"rewind", "1", "--json"}, flags...)...))
}

func TestUndoSparesWhatThePersonSavesDuringACommand(t *testing.T) {
	asEveryone(t, "", func(u undoer) {
		p := u.begin(bash("touch started; " + await("draft.md") + "echo model >out.txt"))
		u.await("started")
		u.sh("echo mine >>notes.md; echo draft >draft.md")
		u.finish(p)
		equal(u.t, "what is undone", fmt.Sprint(u.undo("--force").Restored), "[out.txt started]")
		equal(u.t, "the person's work", u.read("notes.md")+u.read("draft.md"), "notes\nmine\ndraft\n")
	})
}

func TestUndoBringsBackIgnoredFiles(t *testing.T) {
	const setup = "mkdir -p data/deep; echo rows >data/a.csv; seq 1000000 >data/deep/big; ln -s a.csv data/link; echo pages >dev.db"
	for _, command := range []string{
		"mv data /tmp/bak", `sh -c 'rm -rf data *.db'`, "echo x | tee dev.db data/deep/big", "mv data old && rm -rf old",
		"git clean -xfdq", "mv data/deep/big big; echo x >big", "ln dev.db other; echo x >other", "truncate -s 0 dev.db; mv notes.md data/deep/big",
		"chmod 600 data/deep/big; gzip -1 data/deep/big",
	} {
		t.Run(command, func(t *testing.T) {
			asEveryone(t, setup, func(u undoer) {
				before := u.files()
				u.work(bash(command))
				after := u.files()
				back := u.undo("--force").Back
				equal(u.t, "the project", u.files(), before)
				u.ok("rewind", back, "--force")
				equal(u.t, "the project, redone", u.files(), after)
			})
		})
	}
}

func TestIgnoredFilesAreListedApart(t *testing.T) {
	asEveryone(t, "echo pages >dev.db", func(u undoer) {
		u.work(bash("rm dev.db notes.md"))
		equal(u.t, "what is restored and left", fmt.Sprint(u.undo()), "{5 [notes.md] [dev.db]}")
	})
}

func TestADeletedLargeFileIsKeptWithoutACopy(t *testing.T) {
	asEveryone(t, "seq 3000000 >big.db", func(u undoer) {
		original, err := os.Stat(filepath.Join(u.Root, "big.db"))
		check(u.t, err)
		before, kept := u.files(), false
		u.work(bash("rm big.db"))
		u.stored(func(_ string, info fs.FileInfo) {
			kept = kept || os.SameFile(info, original) && info.Size() == original.Size()
		})
		equal(u.t, "whether the store has the file itself", kept, true)
		u.undo("--force")
		equal(u.t, "the project", u.files(), before)
	})
}

func TestWhatCannotBeKeptIsAskedAbout(t *testing.T) {
	asEveryone(t, "truncate -s 2G huge.db", func(u undoer) {
		u.exits(0, u.begin(bash("echo x | tee huge.db")).wait())
		holds(u.t, u.last().Results()[0].Text, "huge.db, of which no copy can be kept", "huge.db)")
		equal(u.t, "its size", u.sh("stat -c %s huge.db"), "2147483648")
	})
}

func TestUndoBringsBackGitsState(t *testing.T) {
	const setup = `echo second >b; git add b; git commit -qm second; echo stashed >>b; git stash -q
		echo staged >>notes.md; git add notes.md; echo unstaged >>notes.md; echo 'rm -rf .git' >wipe.sh`
	for _, command := range []string{
		"sh wipe.sh", "git checkout HEAD -- .", "git stash pop",
		"git stash clear; git reset -q --hard HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now",
	} {
		t.Run(command, func(t *testing.T) {
			asEveryone(t, setup, func(u undoer) {
				files, git := u.files(), u.gitState()
				u.exits(0, u.begin(bash(command)).wait())
				if u.script("test -d .git/objects/pack -a -f .git/HEAD").Run() == nil && u.gitState() == git {
					u.t.Fatalf("nothing was destroyed: %s", u.last().Results()[0].Text)
				}
				u.undo("--force")
				equal(u.t, "the project", u.files(), files)
				equal(u.t, "git", u.gitState(), git)
			})
		})
	}
}

func TestUndoAfterAKill(t *testing.T) {
	asEveryone(t, "echo uncommitted >>notes.md; seq 1000000 >big.db", func(u undoer) {
		before := u.files()
		p := u.begin(bash("rm big.db; exec 3>notes.md; echo overwritten >&3; touch started; sleep 600"))
		u.await("started")
		check(u.t, p.Process.Kill())
		p.wait()
		u.sh("echo later >mine")
		u.undo("--force")
		u.sh("rm mine")
		equal(u.t, "the project", u.files(), before)
	})
}

func TestUndoMovesAFolderBackWhole(t *testing.T) {
	const setup = "mkdir -p src/node_modules/x src/data; echo 1 | tee src/a src/env.local src/data/b src/node_modules/x/i.js; seq 1000000 >src/big.db"
	asEveryone(t, setup, func(u undoer) {
		before := u.files()
		u.work(bash("mv src lib"))
		u.undo()
		equal(u.t, "the project", u.files(), before)
	})
}

func TestUndoNoticesACommitInASubmodule(t *testing.T) {
	asEveryone(t, "git clone -q . ~/lib; git submodule add -q ~/lib sub; git commit -qm sub", func(u undoer) {
		git := u.sh("git -C sub rev-parse HEAD")
		u.work(bash("cd sub; echo more >>notes.md; git commit -qam more"))
		holds(u.t, u.ok("rewind", "1", "--dry-run"), "has moved")
		u.undo("--force")
		equal(u.t, "the submodule", u.sh("git -C sub rev-parse HEAD; git status --short"), git)
	})
}

func TestUndoCoversAJob(t *testing.T) {
	asEveryone(t, "", func(u undoer) {
		before := u.files()
		u.work(sim.Call{Tool: "bash", Args: `{"background":true,"command":"` + await("go") + `exec 3>notes.md; echo job >&3; touch done; sleep 600"}`},
			bash("touch go; "+await("done")))
		u.undo()
		equal(u.t, "the project", u.files(), before)
	})
}

func TestSubAgentsRunCommandsSideBySide(t *testing.T) {
	asEveryone(t, "", func(u undoer) {
		before := u.files()
		var agents []sim.Call
		for i := range 4 {
			agents = append(agents, call("invoke_skill", "skill", "general", "task", fmt.Sprint("part", i)))
		}
		u.Sim.Set(func(o *sim.Options) {
			o.Script = func(p *sim.Prompt) sim.Reply {
				if p.Step() > 0 {
					return sim.Reply{Text: "Done."}
				}
				own := p.Tail()[strings.LastIndex(p.Tail(), "part"):][:5]
				script := "echo " + own + " >>notes.md; touch " + own + "; " + await("part0") + await("part1") + await("part2") + await("part3")
				return sim.Reply{Calls: []sim.Call{bash(script + "echo " + own + " >>notes.md")}}
			}
		})
		u.work(agents...)
		equal(u.t, "the lines written", u.sh("grep -c part notes.md"), "8")
		equal(u.t, "what is left", fmt.Sprint(u.undo().Left), "[]")
		equal(u.t, "the project", u.files(), before)
	})
}

func TestTwoStetsKeepTheirChangesApart(t *testing.T) {
	asEveryone(t, "", func(u undoer) {
		first := u.begin(bash("touch one; " + await("two") + "touch three"))
		u.await("one")
		second := u.begin(bash("touch two; " + await("three")))
		session := u.resultOf(u.exits(0, first.wait())).Session
		u.finish(second)
		equal(u.t, "what is undone", fmt.Sprint(u.undo("--session", session).Restored), "[one three]")
	})
}

func TestAWatchedCommandReadsNoOtherFile(t *testing.T) {
	asEveryone(t, "for i in $(seq 300); do echo $i >$i; done", func(u undoer) {
		u.work(bash("echo new >7"))
		stored := 0
		u.stored(func(path string, info fs.FileInfo) {
			if !info.IsDir() && (strings.Contains(path, "/objects/") || strings.Contains(path, "/scan/")) {
				stored++
			}
		})
		equal(u.t, "the number of copies", stored, 2)
	})
}
