package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stet/internal/files/realpath"

	"github.com/go-json-experiment/json"
)

func TestWhatACommandChanged(t *testing.T) {
	const big = "echo 123456789012345678901234567890 "
	for _, c := range []struct{ name, setup, command, changed, skipped string }{
		{"ignored", "echo '*.log' >.gitignore", "touch a.log a.c", "a.c a.log", ""},
		{"compiled", "printf '*.o\\napp' >.gitignore", "touch a.o a.c; printf '\\177ELF' >app; chmod +x app", "a.c", ""},
		{"dependencies", "mkdir node_modules; touch node_modules/a", "rm -r node_modules; mkdir -p x/__pycache__/y", "x", ""},
		{"becomes output", "mkdir dist; touch go.mod dist/a dist/b dist/c", "echo dist >.gitignore; echo x >dist/b; rm dist/c", ".gitignore dist/b dist/c", ""},
		{"no longer output", "echo dist >.gitignore; mkdir dist; touch go.mod dist/a dist/b; sleep 0.05", "rm .gitignore; echo x >dist/b", ".gitignore", "dist/b"},
		{"moved out of output", "mkdir .venv; echo key >.venv/f; touch -t 200101010101 .venv/f", "mv .venv/f saved; rmdir .venv; touch new", "new", "saved"},
		{"large", big + "| tee a b >e; touch c", big + "| tee -a a c >d; rm b; mv e f", "b c d e f", "a"},
		{"same size and time", "echo a >f; touch -t 200101010101 f; sleep 0.05", "echo b >f; touch -t 200101010101 f", "f", ""},
		{"only touched", "touch f", "touch f; mkfifo pipe", "", ""},
		{"tracked though ignored", "git init -q; echo '*.o' >.gitignore; touch a.o b.o; git add -f a.o", "echo x | tee a.o >b.o", "a.o", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, c.setup)
			p.limits.file = 20
			delta := p.run(c.command)
			p.expect(paths(delta.Changes), strings.Fields(c.changed)...)
			p.expect(delta.Skipped, strings.Fields(c.skipped)...)
		})
	}
}

func TestEditsAreAlwaysSaved(t *testing.T) {
	p := newProject(t, "echo big >.gitignore; seq 100 >big")
	p.limits.file = 20
	outside := realpath.Of(t.TempDir()) + "/new/f"
	before := p.snapshot()
	delta := p.run("echo 1 >big; mkdir "+filepath.Dir(outside)+"; echo x >"+outside, "big", outside)
	p.expect(paths(Files(delta.Changes)), outside, "big")
	p.jump(delta.Changes, nil, false)
	p.expectTree(before)
	if realpath.Exists(filepath.Dir(outside)) {
		t.Error("the folder that the write made is still there")
	}
}

func TestNothingRunsUnsaved(t *testing.T) {
	p := newProject(t, "touch f")
	p.must(os.WriteFile(p.dir, nil, 0o600))
	if p.recorder.Edit(t.Context(), []string{p.abs("f")}, func() { t.Error("it ran") }, nil) == nil {
		t.Error("no error for an edit")
	}
	if _, err := p.recorder.Command(t.Context(), false, nil); err == nil || p.Off() == "" {
		t.Errorf("for a command: %v, %q", err, p.Off())
	}
	if delta := p.run("rm f"); len(delta.Skipped) != 1 { // so that a full disk can be cleared
		t.Errorf("%+v", delta)
	}
}

func TestWaitingEndsWithContext(t *testing.T) {
	p := newProject(t, "")
	p.track([]string{p.abs("f")}, func() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := p.recorder.Edit(ctx, nil, func() { t.Error("it ran") }, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
	})
}

func TestScannedCommandsOverlap(t *testing.T) {
	p := newProject(t, "echo 0 | tee f >g")
	before := p.snapshot()
	first, err := p.recorder.Command(t.Context(), false, nil)
	p.must(err)
	p.sh("echo 1 | tee f >g")
	p.must(p.recorder.Edit(t.Context(), []string{p.abs("g")}, func() { p.sh("echo 2 >g") }, nil))
	second, err := p.recorder.Command(t.Context(), false, nil)
	p.must(err)
	p.sh("echo 2 >f")
	p.must(first.Close())
	p.sh("echo 3 >f")
	p.must(second.Close())
	delta := p.stored()
	p.expectAccount(before, delta.Changes)
	if slices.ContainsFunc(delta.Changes, func(c Change) bool { return c.Author == ByAnyStet }) {
		t.Errorf("it took its own command for another stet's: %+v", delta.Changes)
	}
}

func TestAScanIsNotMisledByWhatTheLastOneClaimed(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	before := p.snapshot()
	command, err := p.recorder.Command(t.Context(), false, nil)
	p.must(err)
	p.sh("echo 1 >f")
	p.must(p.recorder.Edit(t.Context(), []string{p.abs("f")}, func() { p.sh("echo 2 >f") }, nil))
	p.recorder.ScanRunning()
	p.sh("echo 3 >f")
	p.must(command.Close())
	p.expectAccount(before, p.stored().Changes)
}

func TestAnotherProcessKeepsAnEditThatItIsStillMaking(t *testing.T) {
	p := newProject(t, "")
	command, err := p.recorder.Command(t.Context(), false, nil)
	p.must(err)
	p.another().track([]string{p.abs("theirs")}, func() {
		p.sh("touch ours theirs")
		p.must(command.Close())
	})
	p.jump(p.stored().Changes, nil, false)
	p.expectOutput("ls", "theirs")
}

func TestAnotherProcessKeepsWhatItDidJustAfterAScan(t *testing.T) {
	p := newProject(t, "")
	_, err := p.refresh(t.Context())
	p.must(err)
	p.another().run("touch theirs", "theirs")
	command := &scanned{Recorder: p.recorder, done: make(chan struct{})}
	p.recorder.scans = append(p.recorder.scans, command)
	p.recorder.beginInterval()
	p.sh("touch ours")
	p.must(command.Close())
	p.expect(paths(p.stored().Changes), "ours")
}

func TestTwoProcessesCannotTellTheirScannedCommandsApart(t *testing.T) {
	p := newProject(t, "")
	var ours Delta
	p.another().track(nil, func() { ours = p.run("touch either") })
	if len(ours.Changes) != 1 || ours.Changes[0].Author != ByAnyStet {
		t.Errorf("%+v", ours.Changes)
	}
}

func TestAnotherProcessKeepsItsChanges(t *testing.T) {
	p := newProject(t, "")
	delta := p.track(nil, func() {
		p.another().run("echo x >theirs", "theirs")
		p.sh("touch ours")
	})
	p.expect(paths(delta.Changes), "ours")
}

func TestUndoSparesWhatAnotherRunningCommandMayHaveMade(t *testing.T) {
	p := newProject(t, "")
	p.another().track(nil, func() {
		ours := p.run("echo x >theirs").Changes // as if the outer command had just written it
		p.expect(Names(p.jump(ours, nil, false).Left), "theirs")
	})
	p.expect(Names(p.jump(p.run("touch alone").Changes, nil, false).Left))
}

func (p project) warm() {
	p.Warm()
	p.must(p.scanning.Acquire(p.Context(), 1))
	p.scanning.Release(1)
}

func TestOff(t *testing.T) {
	p := newProject(t, "touch a b")
	p.limits.entries = 3
	p.expect([]string{p.Off()}, "")
	delta := p.run("echo x >a; touch c d e")
	if !slices.Equal(paths(delta.Changes), []string{"a"}) || len(delta.Skipped) != 1 || !strings.Contains(p.Off(), "over 3 files") {
		t.Fatalf("on outgrowing the limit: %+v, %q", delta, p.Off())
	}
	p.expect(p.run("rm c d e").Skipped, "what a command changed (the project is too large to scan: over 3 files)")
	p.warm()
	p.expect(paths(p.run("rm b").Changes), "b")

	t.Setenv("HOME", p.root)
	p = p.another()
	if p.Off() == "" || Open(p.dir, "/").Off() == "" {
		t.Error("on in a home folder or in /")
	}
	p.expect(paths(p.run("touch f").Changes))
	p.expect(paths(p.run("rm f", "f").Changes), "f")
}

func TestTooManyIgnoredFilesLeaveTheRestScanned(t *testing.T) {
	p := newProject(t, "echo data >.gitignore; mkdir data; touch data/1 data/2 data/3 data/4")
	p.limits.entries = 3
	delta := p.run("touch a; rm data/1")
	p.expect(paths(delta.Changes), "a")
	if len(delta.Skipped) != 1 || p.Off() == "" {
		t.Errorf("nothing says what is left out: %q, %q", delta.Skipped, p.Off())
	}
}

func TestAScanBringsBackWhatWasDestroyed(t *testing.T) {
	p := newProject(t, "git init -q; echo data >.gitignore; mkdir data; seq 100000 >data/large; echo 1 >data/small; git add -A")
	p.limits.file = 50_000
	before := p.snapshot()
	p.jump(p.run("rm -rf data .git").Changes, nil, true)
	p.expectTree(before)
}

func TestRoots(t *testing.T) {
	p := newProject(t, "mkdir inner; echo inner >.gitignore")
	other := realpath.Of(t.TempDir())
	p.open(p.root+"/data/stet/pool", p.root, other, p.root+"/inner", p.root)
	p.expect(paths(p.run("touch inner/f data/stet/session "+other+"/g").Changes), other+"/g", "inner/f")
}

func TestARootAboveTheFirstNamesNoFileTwice(t *testing.T) {
	p := newProject(t, "mkdir in")
	p.open(p.dir, p.root+"/in", p.root)
	p.expect(paths(p.run("echo 1 > in/a; echo 2 > b").Changes), p.root+"/b", "a")
}

func TestANewProcessCopiesOnlyWhatHasChanged(t *testing.T) {
	p := newProject(t, "for i in $(seq 40); do echo $i >$i; done; sleep 0.05")
	p.run("")
	p = p.another()
	p.sh("echo x >8")
	p.must(p.prepareTree())
	diffs, err := p.scan(t.Context(), &p.tree, false)
	if err != nil || len(diffs) != 1 {
		t.Fatalf("%d files differ, %v", len(diffs), err)
	}
	p.must(p.tree.copies.file.Truncate(20)) // as after a power cut
	p = p.another()
	p.jump(p.run("rm 7").Changes, nil, false)
	p.expectOutput("cat 7", "7")
}

func TestCollect(t *testing.T) {
	p := newProject(t, "echo base >base; sleep 0.05")
	kept, purged := p.run("echo kept >a").Changes, p.run("echo secret >b").Changes
	p.sh("rm b")
	if freed := p.collect(kept); freed != onDisk(1) {
		t.Fatalf("freed %d", freed)
	}
	p.expect(Names(p.jump(nil, purged, true).Left), "b")
	p.jump(p.run("rm base").Changes, nil, false)
	p.expectOutput("cat base", "base")
	p.expectOutput("find "+p.dir+" -perm -040 -o -perm -004", "")
}

func TestStoredForm(t *testing.T) {
	c := Change{Path: "caf\xe9", Before: State{Hash: "ab", Mode: 0o644}, After: State{Mode: os.ModeSymlink, Link: "é"}, Added: 0, Removed: 2}
	const want = `{"path":"\u0000\"caf\\xe9\"","before":{"hash":"ab","mode":420},"after":{"mode":134217728,"link":"é"},"removed":2}`
	if got, err := json.Marshal(c); string(got) != want {
		t.Errorf("%s, %v", got, err)
	}
}

func FuzzNamesSurvive(f *testing.F) {
	f.Add("a\xff\n\"", `\x`)
	f.Fuzz(func(t *testing.T, path, link string) {
		if strings.Contains(path+link, "\x00") {
			t.Skip()
		}
		var back Change
		c := Change{Path: path, After: State{Link: link}}
		data, err := json.Marshal(c)
		if err = errors.Join(err, json.Unmarshal(data, &back)); err != nil || back != c {
			t.Fatalf("%+v, %v", back, err)
		}
	})
}

func filled(b *testing.B, files int) project {
	p := newProject(b, "git init -q; printf '*.o\\nbuild/\\n' >.gitignore; touch a.o")
	for i := range files {
		dir := fmt.Sprintf("%s/pkg%d/part%d", p.root, i/500, i/20)
		p.must(os.MkdirAll(dir, 0o755))
		p.must(os.WriteFile(fmt.Sprintf("%s/source_%d.go", dir, i), []byte(strings.Repeat(fmt.Sprintln("line", i), 200)), 0o644))
	}
	time.Sleep(2 * tick)
	return p
}

func BenchmarkScan(b *testing.B) {
	for _, files := range []int{100, 20_000} {
		p := filled(b, files)
		for _, kind := range []string{"first", "new-process", "unchanged"} {
			b.Run(fmt.Sprint(kind, "/", files), func(b *testing.B) {
				p.run("")
				for b.Loop() {
					switch kind {
					case "first":
						p.open(b.TempDir(), p.root)
					case "new-process":
						p = p.another()
					}
					p.run("")
				}
			})
		}
	}
}

func BenchmarkEdit(b *testing.B) {
	p := newProject(b, "")
	path, text, n := p.abs("f"), strings.Repeat("a line of source code\n", 400), 0
	for b.Loop() {
		n++
		p.track([]string{path}, func() { p.must(os.WriteFile(path, fmt.Appendln(nil, text, n), 0o644)) })
	}
}

func TestWhatChangesBesideAJobComesBackOnRequest(t *testing.T) {
	p := newProject(t, "echo 0 | tee early late >moved; seq 9 >both")
	before := p.snapshot()
	job, err := p.recorder.Command(t.Context(), false, nil)
	p.must(err)
	p.sh("echo 1 >early")
	job.Detach()
	p.sh("echo 2 >late; mv moved elsewhere; mkdir new; echo 10 >>both")
	delta := p.run("sed -i.old 1d both; rm both.old") // a command that is waited for
	p.must(job.Close())
	delta.Add(p.stored())

	p.jump(delta.Changes, nil, false)
	p.expectOutput("echo $(ls; cat early late both)", "both early elsewhere late new 0 2 1 2 3 4 5 6 7 8 9 10")
	p.sh("seq 9 >both")
	p.jump(slices.DeleteFunc(delta.Changes, func(c Change) bool { return c.Author != ByJob }), nil, true)
	p.expectTree(before)
}
