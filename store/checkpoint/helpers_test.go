package checkpoint

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/files/realpath"
)

// project is a folder with a pool.
type project struct {
	testing.TB
	*Pool
	root     string
	recorder *Recorder
}

func newProject(t testing.TB, setup string) project {
	p := project{TB: t, root: realpath.Of(t.TempDir())}
	p.open(filepath.Join(t.TempDir(), "pool"), p.root)
	p.sh(setup)
	return p
}

// another is the project as a second process sees it.
func (p project) another() project {
	p.open(p.dir, p.root)
	return p
}

func (p *project) open(dir string, roots ...string) {
	p.Pool = Open(dir, roots...)
	p.recorder = NewRecorder(p.Pool)
	p.Cleanup(p.Close)
	p.Cleanup(p.recorder.Close)
}

// stored takes what has been recorded, as a session does.
func (p project) stored() (delta Delta) {
	p.Helper()
	p.must(p.recorder.Store(false, func(d Delta) error {
		delta = d
		return nil
	}))
	return delta
}

// track records change as an edit of the given paths or, given none, as a scanned command.
func (p project) track(paths []string, change func()) Delta {
	p.Helper()
	if len(paths) > 0 {
		p.must(p.recorder.Edit(p.Context(), paths, change, nil))
		return p.stored()
	}
	command, err := p.recorder.Command(p.Context(), false, nil)
	p.must(err)
	change()
	p.must(command.Close())
	return p.stored()
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// sh runs a script as the person.
func (p project) sh(script string) string {
	p.Helper()
	cmd := exec.Command("sh", "-ec", "umask 022\n"+script)
	cmd.Dir = p.root
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// run runs a script as stet: as a command, or as an edit of the named files.
func (p project) run(script string, files ...string) Delta {
	p.Helper()
	for i := range files {
		files[i] = p.abs(files[i])
	}
	return p.track(files, func() { p.sh(script) })
}

func (p project) jump(undo, redo []Change, force bool) Restored {
	p.Helper()
	done, err := p.Restore(p.Plan(undo, redo), Consent{force, force})
	p.must(err)
	p.must(p.Commit())
	return done
}

// snapshot reads the folder without the package's help.
func (p project) snapshot() map[string]State {
	all := map[string]State{}
	p.must(filepath.Walk(p.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == p.root {
			return err
		}
		s := State{Mode: info.Mode()}
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			s.Hash = fmt.Sprintf("%x", sha256.Sum256(data))
		} else if !info.IsDir() {
			s.Mode = fs.ModeSymlink
			s.Link, err = os.Readlink(path)
		}
		all[path[len(p.root)+1:]] = s
		return err
	}))
	return all
}

func (p project) expectTree(want map[string]State) {
	p.Helper()
	if got := p.snapshot(); !maps.Equal(got, want) {
		p.Fatalf("the files are\n%v\nwant\n%v", got, want)
	}
}

func (p project) expect(got []string, want ...string) {
	p.Helper()
	if !slices.Equal(got, want) {
		p.Fatalf("got %q, want %q", got, want)
	}
}

func (p project) expectOutput(script, want string) {
	p.Helper()
	p.expect([]string{p.sh(script)}, want)
}

func paths(changes []Change) (names []string) {
	for _, c := range changes {
		names = append(names, c.Path)
	}
	return names
}
