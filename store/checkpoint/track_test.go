package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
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
		{"ignored", "echo '*.o' >.gitignore", "touch a.o a.c", "a.c", ""},
		{"becomes ignored", "mkdir d; touch d/a d/b d/c", "echo d >.gitignore; echo x >d/b; rm d/c", ".gitignore d/b d/c", ""},
		{"ignored link for a folder", "mkdir d e; touch d/a e/a", "echo d >.gitignore; rm -r d; ln -s e d", ".gitignore d d/a", ""},
		{"no longer ignored", "echo d >.gitignore; mkdir d; touch d/a d/b; sleep 0.05", "rm .gitignore; echo x >d/b", ".gitignore", "d/b"},
		{"moved out of hiding", "echo .env >.gitignore; echo key >.env; touch -t 200101010101 .env", "mv .env saved; touch new", "new", "saved"},
		{"large", big + "| tee a >b; touch c", big + "| tee -a a c >d", "", "a c d"},
		{"same size and time", "echo a >f; touch -t 200101010101 f; sleep 0.05", "echo b >f; touch -t 200101010101 f", "f", ""},
		{"only touched", "touch f", "touch f; mkfifo pipe", "", ""},
		{"tracked though ignored", "git init -q; echo '*.o' >.gitignore; touch a.o b.o; git add -f a.o", "echo x | tee a.o >b.o; git add -u", "a.o", ""},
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
	if exists(filepath.Dir(outside)) {
		t.Error("the folder that the write made is still there")
	}
}

func TestNothingRunsUnsaved(t *testing.T) {
	p := newProject(t, "touch f")
	p.must(os.WriteFile(p.dir, nil, 0o600))
	for _, only := range [][]string{{p.abs("f")}, nil} {
		if _, err := p.Track(t.Context(), only, func() { t.Error("it ran") }); err == nil {
			t.Error("no error")
		}
	}
	if p.Off() == "" {
		t.Error("checkpoints are still on")
	}
	p.run("rm f") // so that a full disk can be cleared
}

func TestWaitingEndsWithContext(t *testing.T) {
	p := newProject(t, "")
	_, err := p.Track(t.Context(), nil, func() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := p.Track(ctx, nil, func() { t.Error("it ran") }); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
	})
	p.must(err)
	p.expect([]string{p.Off()}, "")
}

func TestInterruptedCommandIsRecorded(t *testing.T) {
	p := newProject(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	delta, err := p.Track(ctx, nil, func() { p.sh("echo x >f"); cancel() })
	p.must(err)
	p.expect(paths(delta.Changes), "f")
}

func TestAnotherProcessKeepsItsChanges(t *testing.T) {
	p := newProject(t, "")
	delta, err := p.Track(t.Context(), nil, func() {
		p.another().run("echo x >theirs", "theirs")
		p.sh("touch ours")
	})
	p.must(err)
	p.expect(paths(delta.Changes), "ours")
}

func TestUndoSparesWhatAnotherRunningCommandMayHaveMade(t *testing.T) {
	p := newProject(t, "")
	_, err := p.another().Track(t.Context(), nil, func() {
		ours := p.run("echo x >theirs").Changes // as if the outer command had just written it
		p.expect(Names(p.jump(ours, nil, false).Left), "theirs")
	})
	p.must(err)
	p.expect(Names(p.jump(p.run("touch alone").Changes, nil, false).Left))
}

func TestOff(t *testing.T) {
	p := newProject(t, "touch a b")
	p.limits.entries = 3
	p.expect([]string{p.Off()}, "")
	delta := p.run("echo x >a; touch c d e")
	if !slices.Equal(paths(delta.Changes), []string{"a"}) || len(delta.Skipped) != 1 || !strings.Contains(p.Off(), "over 3 files") {
		t.Fatalf("on outgrowing the limit: %+v, %q", delta, p.Off())
	}
	p.expect(paths(p.run("rm c d e").Changes))
	p.Warm()
	p.must(p.scanning.Acquire(t.Context(), 1))
	p.scanning.Release(1)
	p.expect(paths(p.run("rm b").Changes), "b")

	t.Setenv("HOME", p.root)
	if p = p.another(); p.Off() == "" || Open(p.dir, "/").Off() == "" {
		t.Error("on in a home folder or in /")
	}
	p.expect(paths(p.run("touch f").Changes))
	p.expect(paths(p.run("rm f", "f").Changes), "f")
}

func TestRoots(t *testing.T) {
	p := newProject(t, "mkdir inner; echo inner >.gitignore")
	other := realpath.Of(t.TempDir())
	p.Pool = Open(p.root+"/data/stet/pool", p.root, other, p.root+"/inner", p.root)
	p.expect(paths(p.run("touch inner/f data/stet/session "+other+"/g").Changes), other+"/g", "inner/f")
}

func TestARootAboveTheFirstNamesNoFileTwice(t *testing.T) {
	p := newProject(t, "mkdir in")
	p.Pool = Open(p.dir, p.root+"/in", p.root)
	p.expect(paths(p.run("echo 1 > in/a; echo 2 > b").Changes), p.root+"/b", "a")
}

func TestStatsSpareANewProcess(t *testing.T) {
	p := newProject(t, "for i in $(seq 40); do echo $i >$i; done; sleep 0.05")
	p.run("")
	p.must(os.Truncate(p.object(p.snapshot()["7"].Hash), 0)) // as after a power cut
	p = p.another()
	p.sh("echo x >8")
	diffs, err := p.scan(t.Context(), "new", false)
	if p.must(err); len(diffs) != 2 {
		t.Fatalf("read %d files, want the changed one and the one with a damaged copy", len(diffs))
	}
	p.jump(p.run("rm 7").Changes, nil, false)
	p.expectOutput("cat 7", "7")
}

func TestCollect(t *testing.T) {
	p := newProject(t, "echo base >base; sleep 0.05")
	kept, purged, pending := p.run("echo kept >a").Changes, p.run("echo secret >b").Changes, p.run("echo pending >c").Changes
	other := exec.Command("sleep", "60")
	p.must(other.Start())
	defer func() { _, _ = other.Process.Kill(), other.Wait() }()
	line, err := claim{other.Process.Pid, time.Now(), pending}.line()
	p.must(err)
	p.must(os.WriteFile(p.path("log"), line, 0o600))
	p.sh("rm b")
	if freed, err := p.another().Collect(kept); freed != 2*onDisk(1) || err != nil {
		t.Fatalf("freed %d, %v", freed, err)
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
				for b.Loop() {
					if kind == "first" {
						p.dir = b.TempDir()
					}
					if kind != "unchanged" {
						p.Pool = Open(p.dir, p.root)
					}
					p.must(p.exclusively(b.Context(), func(epoch string) error {
						defer p.saveStats()
						_, err := p.scan(b.Context(), epoch, false)
						return err
					}))
				}
				p.dir = p.TempDir()
				p.Pool = Open(p.dir, p.root)
				p.run("")
			})
		}
	}
}

func BenchmarkEdit(b *testing.B) {
	p := newProject(b, "")
	path, text, n := p.abs("f"), strings.Repeat("a line of source code\n", 400), 0
	for b.Loop() {
		n++
		_, err := p.Track(b.Context(), []string{path}, func() { p.must(os.WriteFile(path, fmt.Appendln(nil, text, n), 0o644)) })
		p.must(err)
	}
}
