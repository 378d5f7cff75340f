package filecopy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"stet/internal/files/filelock"
)

// TestMain is also the program that runs on a copy, where it gives way to a shell.
func TestMain(m *testing.M) {
	Enter()
	if len(os.Args) == 3 && os.Args[1] == "shell" {
		panic(syscall.Exec("/bin/sh", []string{"sh", "-ec", os.Args[2]}, os.Environ()))
	}
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func sh(t testing.TB, dir, script string) string {
	t.Helper()
	return output(t, exec.Command("sh", "-ec", "cd '"+dir+"'; "+script))
}

func (c Copy) sh(t testing.TB, dir, script string) string {
	t.Helper()
	cmd, err := c.Command("shell", "cd '"+c.Path(dir)+"'; "+script)
	check(t, err)
	return output(t, cmd)
}

func scratch(t testing.TB) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return dir
}

// closeAndWait returns once the remover has given up its lock.
func closeAndWait(t testing.TB, s *Set) {
	dir, err := os.Open(s.folder.path)
	check(t, err)
	defer filelock.Release(dir)
	s.Close()
	check(t, filelock.Wait(dir, filelock.Exclusive))
}

const git = "git -c user.name=t -c user.email=t@example.com "

func TestCopiesAreAlikeAndApart(t *testing.T) {
	beside := func(s *Set, ctx context.Context, opts Options) error {
		err := s.duplicateBeside(ctx, opts)
		for _, c := range s.Copies {
			err = errors.Join(err, c.relinkRepositories(opts.Folders))
		}
		return err
	}
	for name, how := range map[string]method{"overlay": (*Set).overlay, "duplicate": (*Set).duplicate, "beside": beside} {
		t.Run(name, func(t *testing.T) {
			dir := scratch(t)
			project := dir + "/a, b:c"
			sh(t, dir, "git init -q main; cd main; echo data >.gitignore; git add .; "+git+"commit -qm one; git worktree add -q -b work '"+project+"'")
			sh(t, project, `mkdir -p src empty data node_modules/m; echo 1 >src/a; echo 2 >data/b; echo 3 >node_modules/m/c
				ln -s src/a link; echo true >run; chmod 750 run; touch -t 202001010000 src/a; head -c 2000000 /dev/zero >large`)
			const state = `find . -name .git -prune -o -type f -exec cksum {} + -exec ls -l {} + -o -print | tr -s ' ' | sort; git log --all --format=%s`
			before := sh(t, project, state)
			set, err := makeWith(t.Context(), Options{Base: dir + "/copies", Folders: WithRepositories(project), Count: 2}, how)
			if errors.Is(err, errors.ErrUnsupported) {
				t.Skip("there are no overlays here")
			}
			check(t, err)

			commit := set.Copies[0].sh(t, project, `echo x >>node_modules/m/c; echo x >>large; rm -r data; mv src lib; git add -A; `+git+`commit -qm two; git rev-parse HEAD`)
			if got := sh(t, project, state); got != before {
				t.Errorf("the original has become\n%s\nfrom\n%s", got, before)
			}
			sh(t, project, "echo mine >src/a; echo mine >src/new; rm run; "+git+"commit -qm mine --allow-empty")
			if got := set.Copies[1].sh(t, project, state); got != before {
				t.Errorf("the other copy is\n%s\nwant\n%s", got, before)
			}

			check(t, set.Copies[0].SaveObjects(project))
			closeAndWait(t, set)
			if got := sh(t, project, "ls ../copies; git show "+strings.TrimSpace(commit)+":lib/a"); got != "1\n" {
				t.Errorf("what is left, and the copy's commit, are %q", got)
			}
		})
	}
}

func TestOnlyAbandonedCopiesAreRemoved(t *testing.T) {
	dir := scratch(t)
	sh(t, dir, "mkdir -p project copies/abandoned/closed/inner; chmod 0 copies/abandoned/closed")
	opts := Options{Base: dir + "/copies", Folders: []string{dir + "/project"}, Count: 1}
	for range 2 {
		set, err := Make(t.Context(), opts)
		check(t, err)
		defer closeAndWait(t, set)
	}
	if got := strings.Fields(sh(t, dir, "ls copies")); len(got) != 2 || strings.Contains(fmt.Sprint(got), "abandoned") {
		t.Errorf("the base holds %q", got)
	}
	opts.Folders = []string{dir}
	if _, err := Make(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "holds stet's own data") {
		t.Errorf("a folder around the base gives %v", err)
	}
}

func BenchmarkFourCopies(b *testing.B) {
	dir := scratch(b)
	for top, files := range map[string]int{"app/src": 1000, "app/node_modules": 50_000, "sources": 50_000} {
		for i := range files {
			folder := fmt.Sprintf("%s/%s/%d", dir, top, i/10)
			check(b, errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(fmt.Sprint(folder, "/", i), make([]byte, 3000), 0o644)))
		}
	}
	for name, how := range map[string]method{"overlay/app": (*Set).overlay, "overlay/sources": (*Set).overlay, "duplicate/app": (*Set).duplicate} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				set, err := makeWith(b.Context(), Options{Base: dir + "/copies", Folders: []string{dir + "/" + filepath.Base(name)}, Count: 4}, how)
				check(b, err)
				b.StopTimer()
				closeAndWait(b, set)
				b.StartTimer()
			}
		})
	}
}
