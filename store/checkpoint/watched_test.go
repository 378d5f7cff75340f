package checkpoint

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// command makes calls as a watched process does: each is announced, and may fail.
type command struct {
	project
	recording *watched
}

func (p project) begin() command { return command{p, p.recorder.newWatched(nil)} }

func (c command) call(action Action, from, name string, do func(from, path string) error) {
	c.Helper()
	from, path := c.abs(from), c.abs(name)
	var returned atomic.Bool
	defer returned.Store(true)
	c.must(c.recording.Before(Call{Action: action, Path: path, From: from, Returned: returned.Load}))
	_ = do(from, path)
}

// writeAndClose leaves the file open nowhere. A child that a parallel test starts meanwhile would keep the
// descriptor until its exec, and the recorder would rightly see a writer.
func writeAndClose(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o644)
}

func (c command) put(name, text string) {
	c.call(Write, "", name, func(_, path string) error { return writeAndClose(path, text) })
}

func (c command) mkdir(name string) {
	c.call(Adjust, "", name, func(_, path string) error { return os.Mkdir(path, 0o755) })
}

func (c command) rename(from, to string) { c.call(Move, from, to, unix.Rename) }

func (c command) removeAll(name string) {
	entries, _ := os.ReadDir(c.abs(name))
	for _, entry := range entries {
		c.removeAll(name + "/" + entry.Name())
	}
	c.call(Delete, "", name, func(_, path string) error { return os.Remove(path) })
}

// pause lets the recorder notice which files the command has finished with.
func (c command) pause() {
	for _, t := range c.recorder.list() {
		t.mu.Lock()
		c.recorder.checkFinished(t)
		t.mu.Unlock()
	}
}

func (c command) end() Delta {
	c.must(c.recording.Close())
	return c.stored()
}

// killed is the next process's view after this one has died, with what it recovers.
func (p project) killed(stored ...Change) (project, Delta) {
	p.recorder.ended.Store(true)
	p.recorder.checking.Lock()
	defer p.recorder.checking.Unlock()
	p.recorder.log.close()
	for _, t := range p.recorder.list() {
		t.mu.Lock()
		t.gone = true
		t.mu.Unlock()
	}
	clear(p.recorder.touched)
	p.recorder.pending = Delta{}
	next := p.another()
	next.collect(stored)
	p.must(next.recorder.Enter("", nil))
	return next, next.stored()
}

func needLeases(p project) {
	p.sh("touch probe")
	defer p.sh("rm probe")
	if openForWriting(p.abs("probe")) {
		p.Skip("this system cannot tell whether a file is open for writing")
	}
}

func TestThePersonsLaterEditIsNotTheCommands(t *testing.T) {
	p := newProject(t, "seq 20 >f")
	needLeases(p)
	c := p.begin()
	c.put("f", "first\n"+p.sh("cat f")+"\n")
	c.pause()
	p.sh("echo last >>f")
	p.expect(Names(p.jump(c.end().Changes, nil, false).Left))
	p.expectOutput("head -1 f; tail -1 f", "1\nlast")
}

func TestAnEditToALargeFileAfterTheCommandsIsOfUnknownAuthorship(t *testing.T) {
	p := newProject(t, "")
	needLeases(p)
	c := p.begin()
	c.put("f", strings.Repeat("x", maxEarlyCopy+1))
	c.pause()
	p.sh("echo last >>f")
	if changes := c.end().Changes; len(changes) != 1 || changes[0].Author != ByUnknown {
		t.Errorf("%+v", changes)
	}
}

func TestAFileThatAJobKeepsOpen(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	before, job := p.snapshot(), p.begin()
	var file *os.File
	job.call(Write, "", "f", func(_, path string) (err error) {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	})
	fmt.Fprintln(file, 1)
	p.expect(paths(p.stored().Changes))
	changes := p.run("echo 2 >>f", "f").Changes
	fmt.Fprintln(file, 3)
	p.must(file.Close())
	changes = append(changes, job.end().Changes...)
	p.expect(paths(changes), "f", "f", "f")
	p.expectAccount(before, changes)
}

func TestAFileThatThePersonsProgramIsWritingIsOfUnknownAuthorship(t *testing.T) {
	p := newProject(t, "")
	needLeases(p)
	theirs, err := os.Create(p.abs("dev.db"))
	p.must(err)
	defer func() { _ = theirs.Close() }()
	c := p.begin()
	c.put("dev.db", "x")
	if changes := c.end().Changes; len(changes) != 1 || changes[0].Author != ByUnknown {
		t.Errorf("%+v", changes)
	}
}

func TestOnlyAFreshProgramNeedsNoCopy(t *testing.T) {
	p := newProject(t, `echo '*' >.gitignore; printf '\177ELF' | tee fresh >old; chmod +x fresh old; touch -t 200101010101 old`)
	c := p.begin()
	c.removeAll("fresh")
	c.removeAll("old")
	p.expect(paths(c.end().Changes), "old")
}

func TestWhatIsGenerated(t *testing.T) {
	p := newProject(t, `git init -q; printf 'build\ntarget\nout\nenv\nnode_modules\n' >.gitignore; mkdir -p rust web/dist env kept/node_modules
		touch rust/Cargo.toml web/package.json env/pyvenv.cfg kept/node_modules/a; git add -f kept`)
	s := p.newScope()
	for name, want := range map[string]bool{
		"node_modules/a/b": false, "web/__pycache__": false, "rust/target/debug/x": false, "web/build/x": false, "env/bin/python": false,
		".git/index.lock": false, ".git/objects/ab/tmp_obj_1": false, "../outside": false,
		"kept/node_modules/a": true, "target/x": true, "out/results.csv": true, "web/dist/x": true, "web/env/prod": true, "Cargo.lock": true,
		".git/index": true, ".git/refs/heads/node_modules": true,
	} {
		if got := s.covers(p.abs(name)); got != want {
			t.Errorf("whether %s is recorded: %v", name, got)
		}
	}
}

func TestAKilledScanIsUndone(t *testing.T) {
	p := newProject(t, "echo old >f; seq 100000 >g")
	before := p.snapshot()
	command, err := p.recorder.Command(t.Context(), false, nil)
	p.must(err)
	defer close(command.(*scanned).done)
	p.sh("echo new >f; rm g; touch h")
	p.recorder.log.aliveFor(time.Hour)
	p, delta := p.killed()
	p.expectAccount(before, delta.Changes)
	p.jump(delta.Changes, nil, true)
	p.expectTree(before)
}

func TestAKillKeepsWhatChangedBesideAJobApart(t *testing.T) {
	p := newProject(t, "echo old | tee f >mine")
	command, err := p.recorder.Command(t.Context(), false, nil)
	p.must(err)
	defer close(command.(*scanned).done)
	p.sh("echo new >f")
	command.Detach()
	p.sh("echo new >mine")
	p.recorder.log.aliveFor(time.Hour)
	p, delta := p.killed()
	p.expect(paths(delta.Changes), "f", "mine")
	p.jump(delta.Changes, nil, false)
	p.expectOutput("cat f mine", "old\nnew")
}

func TestChangesThatWereStoredBeforeAKillAreNotStoredAgain(t *testing.T) {
	p := newProject(t, "")
	c := p.begin()
	c.put("f", "x")
	p.must(c.recording.Close())
	head := slices.Clone(p.recorder.pending.Changes)
	p.recorder.Close()
	p = p.another()
	p.must(p.recorder.Enter("", head))
	p.expect(paths(p.stored().Changes))
}

// story is a random sequence of watched commands, with a person who writes while they run.
type story struct {
	project
	*rand.Rand
	writes              int
	history             []Change
	overwrittenByPerson map[string]bool // hashes
}

func (s *story) name() string {
	parts := make([]string, 1+s.IntN(2))
	for i := range parts {
		parts[i] = []string{"a", "b", "ignored"}[s.IntN(3)]
	}
	return filepath.Join(parts...)
}

// text is new each time, and now and then counts as large.
func (s *story) text(author string) string {
	s.writes++
	return fmt.Sprint(author, s.writes, strings.Repeat(".", 100*s.IntN(2)))
}

func (s *story) act(c command) {
	switch name := s.name(); s.IntN(8) {
	case 0:
		c.removeAll(name)
	case 1, 2:
		c.rename(name, s.name())
	case 3:
		c.call(Adjust, "", name, func(_, path string) error { return os.Chmod(path, []fs.FileMode{0o700, 0o755}[s.IntN(2)]) })
	case 4:
		c.mkdir(name)
	case 5:
		c.put("draft", s.text("command"))
		c.rename("draft", name)
	default:
		c.mkdir(filepath.Dir(name))
		c.put(name, s.text("command"))
	}
}

// The person writes to the same files as two commands do, and stet may be killed. Whatever happens, the recorded
// changes and the person's add up to the disk, in order, and whatever a command destroys can be brought back.
func TestWatchedCommandsAgainstModel(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := &story{project: newProject(t, "echo ignored >.gitignore"), Rand: rand.New(rand.NewPCG(seed, 1)), overwrittenByPerson: map[string]bool{}}
			needLeases(s.project)
			s.play(seed%3 == 0)
		})
	}
}

func (s *story) play(alone bool) {
	start := s.snapshot()
	persons := map[string][]Change{}
	for range 8 {
		s.limits.link = 100
		commands := []command{s.begin(), s.begin()}
		for range 12 {
			c := commands[s.IntN(2)]
			if alone || s.IntN(4) > 0 {
				s.act(c)
				continue
			}
			c.pause()
			name, before := s.name(), s.snapshot()
			if writeAndClose(s.abs(name), s.text("person")) == nil {
				persons[name] = append(persons[name], Change{Before: before[name], After: s.snapshot()[name]})
				s.overwrittenByPerson[before[name].Hash] = true
			}
		}
		var delta Delta
		if s.IntN(3) == 0 {
			s.project, delta = s.killed(s.history...)
		} else {
			delta = commands[0].end()
			delta.Add(commands[1].end())
		}
		s.history = append(s.history, delta.Changes...)
	}
	s.expectExactAuthors(start, persons)
	if alone {
		s.expect(Names(s.jump(s.history, nil, true).Left))
		s.expectTree(start)
	}
}

func (s *story) expectExactAuthors(start map[string]State, persons map[string][]Change) {
	files, now := maps.Clone(start), s.snapshot()
	catchUp := func(path string, until State) {
		for files[path] != until && len(persons[path]) > 0 && persons[path][0].Before == files[path] {
			files[path], persons[path] = persons[path][0].After, persons[path][1:]
		}
		if files[path] != until {
			s.Fatalf("nobody changed %s from %+v to %+v", path, files[path], until)
		}
	}
	for _, c := range s.history {
		catchUp(c.Path, c.Before)
		files[c.Path] = c.After
		if c.Author != ByStet || c.Ignored != slices.Contains(strings.Split(c.Path, "/"), "ignored") {
			s.Fatalf("wrongly marked: %+v", c)
		}
		onDisk := slices.ContainsFunc(slices.Collect(maps.Values(now)), func(state State) bool { return state.Hash == c.Before.Hash })
		if _, saved := s.sizeOf(c.Before.Hash); c.Before.Hash != "" && !saved && !onDisk && !s.overwrittenByPerson[c.Before.Hash] {
			s.Fatalf("lost: %+v", c)
		}
	}
	for path := range persons {
		catchUp(path, now[path])
		if len(persons[path]) > 0 {
			s.Fatalf("the person's change to %s was taken for a command's", path)
		}
	}
	maps.DeleteFunc(files, func(_ string, state State) bool { return !state.Exists() })
	s.expectTree(files)
}
