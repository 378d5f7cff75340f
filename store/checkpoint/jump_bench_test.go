package checkpoint

import (
	"fmt"
	"testing"
)

// BenchmarkJump times a plan, and an undo with its redo, of changes that touch many files or a large one.
func BenchmarkJump(b *testing.B) {
	const tree = `for d in $(seq 100); do mkdir -p src/$d; for f in $(seq 50); do echo $d $f >src/$d/$f; done; done`
	for _, c := range []struct{ name, setup, stet, person string }{
		{"one-file", "seq 1000 >f", "echo more >>f", ""},
		{"5000-deleted", tree, "rm -r src", ""},
		{"5000-moved", tree, "mv src lib", ""},
		{"15MB-merged", "seq 2000000 >f", "sed -i.b '5s/.*/stet/;1999000s/.*/stet/' f; rm f.b", "sed -i.b '1000000s/.*/mine/' f"},
		{"staged", tree + "; git init -q; git add .; echo x >src/1/1", "git add .", "touch src/2/2; git status"},
	} {
		p := newProject(b, c.setup)
		changes := p.did(c.stet)
		p.sh(c.person)
		b.Run(fmt.Sprint(c.name, "/plan"), func(b *testing.B) {
			for b.Loop() {
				p.Plan(changes, nil)
			}
		})
		b.Run(fmt.Sprint(c.name, "/undo-and-redo"), func(b *testing.B) {
			for b.Loop() {
				p.jump(p.jump(changes, nil, true).Changes, nil, true)
			}
		})
	}
}
