package cli_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"stet/internal/llm/sim"
)

func (u user) script(script string) *exec.Cmd {
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = u.Root, u.Env, &syscall.SysProcAttr{Credential: u.Account}
	return cmd
}

// sh runs a script in the project as the person, and gives its output.
func (u user) sh(script string) string {
	u.t.Helper()
	out, err := u.script(script).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// inBothModes runs a test where commands are watched, if this machine can, and where they are scanned. does runs a
// turn of calls in the session that the test has started, and gives the node before it.
func inBothModes(t *testing.T, test func(u user, does func(...sim.Call) string)) {
	t.Parallel()
	for _, mode := range []string{"auto", "yolo"} {
		t.Run(mode, func(t *testing.T) {
			u := newUser(t)
			u.write(filepath.Join(u.Home, ".gitconfig"), "[user]\nname = t\nemail = t@example.com\n[protocol \"file\"]\nallow = always\n")
			u.sh(`git init -qb main; printf 'data/\n*.db\n*.log\nnode_modules/\n' >.gitignore; seq 9 >f; git add .; git commit -qm one`)
			u.turn("Start")
			test(u, func(calls ...sim.Call) string {
				before := u.head()
				u.will(calls...)
				o := u.exits(0, u.run("--mode", mode, "--continue", "-p", "Work"))
				if strings.Contains(o.err, "no sandbox") {
					t.Skip(o.err)
				}
				return before
			})
		})
	}
}

func TestRewindMergesThePersonsEdit(t *testing.T) {
	inBothModes(t, func(u user, does func(...sim.Call) string) {
		before := does(call("edit", "file", "f", "find", "1\n", "replace", "import module\n1\n"), bash("echo code >module"))
		u.sh("echo mine >>f")
		holds(u.t, u.ok("rewind", before, "--dry-run"), "merge    f  +0 -1, keeping your edits")
		back := decode[rewound](u.t, u.ok("rewind", before, "--json")).Back
		equal(u.t, "the files", u.sh("echo $(ls) $(cat f)"), "f 1 2 3 4 5 6 7 8 9 mine")
		u.ok("rewind", back)
		equal(u.t, "the files", u.sh("echo $(ls) $(cat f)"), "f module import module 1 2 3 4 5 6 7 8 9 mine")

		u.sh("sed -i.log 's/import module/import module as m/' f")
		holds(u.t, u.ok("rewind", before, "--dry-run"), "a partial restore may leave the project inconsistent", "CONFLICT f")
		holds(u.t, u.ok("-p", "/undo", "--continue"), "files left as they are")
		equal(u.t, "the module", u.read("module"), "code\n")
	})
}

func TestWhatChangedWhileACommandRanIsListedApartAndStaysInTheTree(t *testing.T) {
	u := newUser(t)
	u.write("notes.md", "old\n")
	before := u.turn("Start").Node
	u.will(bash("touch ../began; until test -e ../saved; do sleep 0.01; done; echo 1 >result"))
	p := u.start(u.Command(turnArgs("Test it", "--continue")...))
	u.eventually("the command began", func() bool { return u.read("../began") != absent })
	u.sh("echo mine | tee notes.md >draft.md; touch ../saved")
	end := u.resultOf(u.exits(0, p.wait())).Node

	_, apart, _ := strings.Cut(u.ok("rewind", before), "Changed while this command ran")
	holds(t, apart, "draft.md", "notes.md")
	u.configure("checkpoint_mb = 1")
	for i := range 3 {
		u.will(bash("head -c 700000 /dev/urandom >other"))
		u.turn(fmt.Sprint("Later ", i), "--continue")
	}
	u.ok("rewind", end)
	equal(t, "the person's files", u.read("notes.md")+u.read("draft.md"), "mine\nmine\n")
}

func TestAfterACommitInASubmoduleTheFilesStayByDefault(t *testing.T) {
	inBothModes(t, func(u user, does func(...sim.Call) string) {
		u.sh(`git submodule -q add "$PWD" sub; git commit -qm sub`)
		for _, change := range []sim.Call{call("edit", "file", "sub/f", "find", "1", "replace", "one"), bash("echo more >>sub/f")} {
			before := does(change)
			u.sh("git -C sub commit -qam mine")
			for range 2 {
				holds(u.t, u.ok("rewind", before), "HEAD has moved", "0 files restored")
			}
			equal(u.t, "what differs from the commit", u.sh("git -C sub status --porcelain"), "")
		}
	})
}

func (u user) storedBytes() (size int64) {
	u.stored(func(_ string, info fs.FileInfo) { size += info.Size() })
	return size
}

func TestAppendsToALargeFileTakeLittleSpaceWhichIsShown(t *testing.T) {
	inBothModes(t, func(u user, does func(...sim.Call) string) {
		want := u.sh("head -c 15000000 /dev/urandom >large; cksum large")
		var appends []sim.Call
		for i := range 20 {
			appends = append(appends, bash(fmt.Sprint("echo ", i, " >>large")))
		}
		before := does(appends...)
		if size := u.storedBytes(); size > 28<<20 {
			u.t.Errorf("%d MB are stored", size>>20)
		}
		if list := u.ok("sessions"); !regexp.MustCompile(`(?s) [12]\d\.\d MB .*checkpoints [12]\d\.\d MB \(limit 2.0 GB\)`).MatchString(list) {
			u.t.Error(list)
		}
		u.ok("rewind", before)
		equal(u.t, "the file", u.sh("cksum large"), want)
	})
}

func TestPastTheLimitTheOldestCheckpointsGo(t *testing.T) {
	u := newUser(t)
	u.configure("checkpoint_mb = 1")
	var sessions []string
	for i := range 3 {
		u.sh(fmt.Sprintf("head -c 400000 /dev/urandom >f%d", i))
		u.will(bash(fmt.Sprint("rm f", i)))
		o := u.exits(0, u.run("--mode", "yolo", "-p", "Delete it"))
		sessions = append(sessions, u.sessions()[0].ID)
		equal(t, "whether it says that some were dropped", strings.Contains(o.err, "the oldest were dropped. Files can no longer be restored across 1 turn in: "+sessions[0]+"."), i == 2)
	}
	holds(t, u.ok("rewind", "1", "--session", sessions[0]), "CONFLICT f0: it has no saved copy")
	u.ok("rewind", "1", "--session", sessions[1])
	u.ok("rewind", "1", "--session", sessions[2])
	equal(t, "the files", u.sh("echo $(ls)"), "f1 f2")
}

// The archive holds a project and its store as the first release left them. It is never to be made again.
func TestWhatTheFirstReleaseStoredStillRewinds(t *testing.T) {
	u := newUser(t)
	archive, err := filepath.Abs("testdata/format1.tar.gz")
	check(t, err)
	check(t, os.MkdirAll(u.data(), 0o700))
	u.sh(fmt.Sprintf("tar -xzpf %q -C ..; mv ../data/* %q", archive, u.data()))
	rewind := func(args ...string) string {
		u.ok(append([]string{"rewind", "--session", "u3uyjwvwdp"}, args...)...)
		return u.sh("set -f; echo $(ls -F) $(cat notes) $(test ! -e d || cksum <d/long)")
	}
	made, appended := u.sh("cksum <d/long"), u.sh("(cat d/long; echo end) | cksum")
	equal(t, "the files as the person had them", rewind("11"), "d/ notes run one mine three "+appended)
	equal(t, "the files at the start", rewind("1", "--force"), "notes one two three")
	equal(t, "the files on the other branch", rewind("15"), "binary d/ link@ notes other run* one two three "+made)
	u.will(bash("echo new >>d/long"))
	u.turn("Go on", "--resume", "u3uyjwvwdp")
	u.ok("sessions", "prune", "--all")
	equal(t, "the files after the second turn", rewind("10"), "d/ notes run one 2 three "+appended)
}
