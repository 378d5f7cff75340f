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
	"testing"
)

// did runs a script as a command of stet's whose every change is known, git's own files included. Paths that start with
// "ignored" or end in ".db" count as ignored.
func (p project) did(script string) (changes []Change) {
	p.Helper()
	saved := func() map[string]State {
		all := map[string]State{}
		p.must(filepath.WalkDir(p.root, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && path != p.root {
				all[p.name(path)], err = p.read(path, true)
			}
			return err
		}))
		return all
	}
	before := saved()
	p.sh(script)
	after := saved()
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if before[name] != after[name] {
			ignored := strings.HasPrefix(name, "ignored") || strings.HasSuffix(name, ".db")
			changes = append(changes, Change{Path: name, Before: before[name], After: after[name], Ignored: ignored})
		}
	}
	return changes
}

func TestEditsThatDoNotOverlapAreMerged(t *testing.T) {
	for name, c := range map[string]struct{ person, again, want string }{
		"appended":                {person: "echo mine >>f", want: "1 2 3 4 5 mine"},
		"next to stet's line":     {person: "sed -i.b 's/^1$/one/' f", want: "one 2 3 4 5"},
		"between two of stet's":   {person: "echo mine >>f", again: "echo more >>f", want: "1 2 3 4 5 mine"},
		"removed by stet":         {person: "echo mine >>f", again: "rm f", want: "1 2 3 4 5 mine"},
		"the mode":                {person: "chmod 700 f", want: "1 2 3 4 5 executable"},
		"the same line":           {person: "sed -i.b 's/import/mine/' f"},
		"within what stet added":  {person: "printf 'import\\nmine\\nmore\\n1\\n2\\n3\\n4\\n5\\n' >f"},
		"no longer text":          {person: "printf '\\0' >>f"},
		"the same, between stets": {person: "sed -i.b 's/import/mine/' f", again: "echo more >>f"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "seq 5 >f")
			changes := p.did("(echo import; echo more; seq 5) >f; touch module")
			p.sh(c.person)
			changes = append(changes, p.did(c.again)...)
			mine := p.snapshot()
			if partial := p.Plan(changes, nil).Partial(); partial != (c.want == "") {
				t.Fatalf("partial: %v", partial)
			}
			done := p.jump(changes, nil, c.want == "")
			if c.want != "" {
				p.expectOutput("echo $(cat f) $(test ! -x f || echo executable) $(test ! -e module || echo module)", c.want)
			}
			p.expect(Names(p.jump(nil, slices.Concat(changes, done.Kept), false).Left))
			p.expectTree(mine)
		})
	}
}

// The person and stet each rewrite lines of their own. Wherever stet jumps, it has its lines of then and the person's of now.
func TestAJumpKeepsThePersonsLines(t *testing.T) {
	for seed := range uint64(10) {
		p, random := newProject(t, ""), rand.New(rand.NewPCG(seed, 0))
		lines := strings.Fields("a b c d e f g h i j k l")
		text := func() string { return strings.Join(lines, "\n") + "\n" }
		p.must(os.WriteFile(p.abs("f"), []byte(text()), 0o644))
		var changes []Change
		history := [][]string{slices.Clone(lines)}
		for step := range 25 {
			switch at := random.IntN(4) * 3; random.IntN(3) {
			case 0:
				lines[at] = fmt.Sprint("person", step)
				p.must(os.WriteFile(p.abs("f"), []byte(text()), 0o644))
			case 1:
				lines[at+1] = fmt.Sprintf("stet%d\nand%[1]d", step)
				changes, history = append(changes, p.did("printf '"+text()+"' >f")...), append(history, slices.Clone(lines))
			default:
				back := random.IntN(len(history))
				p.expect(Names(p.jump(changes[back:], nil, false).Left))
				changes, history = changes[:back], history[:back+1]
				for at := 1; at < len(lines); at += 3 {
					lines[at] = history[back][at]
				}
				p.expectOutput("cat f", strings.TrimSpace(text()))
			}
		}
	}
}

func TestThePersonsVersionIsRedoneButNeverUndone(t *testing.T) {
	p := newProject(t, "echo 0 >f")
	changes := p.did("echo stet >f")
	p.sh("echo mine >f")
	changes = append(changes, p.jump(changes, nil, true).Kept...)
	p.jump(nil, changes, false)
	p.expect(Names(p.jump(changes, nil, false).Left), "f")
	p.expectOutput("cat f", "mine")
}

func TestIgnoredFilesComeBackOnRequest(t *testing.T) {
	p := newProject(t, "mkdir -m 700 ignored; echo rows >ignored/a; echo rows >dev.db; echo 0 >f")
	before := p.snapshot()
	changes := p.did("rm -r ignored; echo wiped >dev.db; echo 1 >f")
	if p.Plan(changes, nil).Partial() {
		t.Error("what is optional made the jump partial")
	}
	done := p.jump(changes, nil, false)
	p.expect(Names(done.Left), "dev.db", "ignored/a")
	p.expectOutput("ls; cat dev.db f", "dev.db\nf\nwiped\n0")
	p.jump(done.Pending, nil, true)
	p.expectTree(before)
}

func TestAMoveIsUndoneWholeThoughPartsAreIgnored(t *testing.T) {
	for _, script := range []string{"mv src lib", "mv ignored old", "mv src ignored/src", "mv src/dev.db other.db"} {
		p := newProject(t, "mkdir -m 700 src ignored ignored/empty; echo code >src/f; echo rows >src/dev.db; echo data >ignored/f; ln -s f ignored/link")
		before := p.snapshot()
		changes := p.did(script)
		p.must(os.RemoveAll(p.dir)) // what is only moved needs no copy
		p.expect(Names(p.jump(changes, nil, false).Left))
		p.expectTree(before)
	}
}

func TestWhatWasMovedWholeIsRenamedBack(t *testing.T) {
	p := newProject(t, "mkdir -p src/modules/deep; echo code >src/f; echo dependency >src/modules/deep/g")
	before, whole := p.snapshot(), State{Mode: fs.ModeDir | 0o755, Inode: inodeOf(p.abs("src/modules"))}
	changes := slices.DeleteFunc(p.did("mv src lib; echo file >src"), func(c Change) bool { return strings.Contains(c.Path, "modules") })
	changes = append(changes, Change{Path: "src/modules", Before: whole}, Change{Path: "lib/modules", After: whole})
	after := p.snapshot()
	done := p.jump(changes, nil, false)
	p.expectTree(before)
	_, err := p.rollBack(done.Changes)
	p.must(err)
	p.expectTree(after)

	p.sh("mkdir fresh; rm -r lib/modules; mv fresh lib/modules") // installed anew, so no longer what stet moved
	p.expect(Names(p.jump(changes, nil, true).Left))
	p.expectOutput("ls lib src", "lib:\nmodules\n\nsrc:\nf")
}
