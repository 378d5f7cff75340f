package checkpoint

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"stet/internal/files/realpath"
)

// node is a point of a conversation, with the files as they were there.
type node struct {
	parent  *node
	changes []Change
	files   map[string]State
}

func (n *node) line() []*node {
	if n == nil {
		return nil
	}
	return append(n.parent.line(), n)
}

func legs(from, to *node) (undo, redo []Change) {
	a, b := from.line(), to.line()
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for _, n := range a {
		undo = append(undo, n.changes...)
	}
	for _, n := range b {
		redo = append(redo, n.changes...)
	}
	return undo, redo
}

type world struct {
	project
	*rand.Rand
	writes int
}

func (w *world) somePath() string {
	path := w.root
	for range 1 + w.IntN(3) {
		path = filepath.Join(path, []string{"a", "b", "a.b"}[w.IntN(3)])
	}
	return path
}

// put writes a text that is new, yet as long as every other. Like the mutations, it may fail, as commands do.
func (w *world) put(path string) {
	w.writes++
	_ = os.MkdirAll(filepath.Dir(path), 0o750)
	_ = os.WriteFile(path, fmt.Appendf(nil, "%06d\r\n", w.writes), 0o644)
}

func (w *world) mutate() {
	switch path := w.somePath(); w.IntN(9) {
	case 0:
		_ = os.RemoveAll(path)
	case 1:
		_ = os.Rename(path, w.somePath())
	case 2:
		_ = os.Chmod(path, []fs.FileMode{0o700, 0o755}[w.IntN(2)])
	case 3:
		_, _ = os.RemoveAll(path), os.Symlink([]string{"a", "b"}[w.IntN(2)], path)
	case 4:
		_, _ = os.RemoveAll(path), os.MkdirAll(path, 0o755)
	case 5:
		_ = os.RemoveAll(path)
		fallthrough
	default:
		w.put(path)
	}
}

// expectAccount checks that changes are exactly what has happened since before.
func (p project) expectAccount(before map[string]State, changes []Change) {
	p.Helper()
	files := maps.Clone(before)
	for _, c := range changes {
		if files[c.Path] != c.Before || c.Before == c.After {
			p.Fatalf("%+v, but it was %+v", c, files[c.Path])
		}
		files[c.Path] = c.After
		if !c.After.Exists() {
			delete(files, c.Path)
		}
	}
	p.expectTree(files)
}

func TestAgainstModel(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := &world{project: newProject(t, ""), Rand: rand.New(rand.NewPCG(seed, 0))}
			w.play(seed%2 == 0)
		})
	}
}

func (w *world) play(alone bool) {
	head := &node{files: w.snapshot()}
	nodes := []*node{head}
	persons := map[string]bool{} // the hashes of what the person wrote and stet has not touched
	for range 50 {
		before := w.snapshot()
		switch move := w.IntN(10); {
		case move < 5:
			var only []string
			change := func() { w.mutate(); w.mutate(); w.mutate() }
			if path := realpath.Of(w.somePath()); move < 2 {
				if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
					continue // a dangling link is no real path
				}
				only, change = []string{path}, func() { w.put(path) }
			}
			delta := w.track(only, change)
			w.expectAccount(before, delta.Changes)
			maps.DeleteFunc(persons, func(sum string, _ bool) bool { return hashes(delta.Changes)[sum] })
			head = &node{head, delta.Changes, w.snapshot()}
			nodes = append(nodes, head)
		case move < 7 && !alone:
			w.mutate()
			for _, s := range w.snapshot() {
				if s.Hash != "" && !slices.ContainsFunc(slices.Collect(maps.Values(before)), func(old State) bool { return old.Hash == s.Hash }) {
					persons[s.Hash] = true
				}
			}
		case move == 7:
			var keep []Change
			for _, n := range nodes {
				keep = append(keep, n.changes...)
			}
			w.collect(keep)
		default:
			target, force := nodes[w.IntN(len(nodes))], !alone && w.IntN(3) == 0
			undo, redo := legs(head, target)
			done := w.jump(undo, redo, force)
			w.expectAccount(before, done.Changes)
			if alone {
				w.expect(Names(done.Left))
				w.expectTree(target.files)
			}
			for _, c := range done.Changes {
				if persons[c.Before.Hash] && !force {
					w.Fatalf("the person's %s was overwritten", c.Path)
				}
			}
			if w.IntN(3) > 0 {
				head = target
				continue
			}
			w.expect(Names(w.jump(done.Changes, nil, false).Left))
			w.expectTree(before)
		}
	}
}
