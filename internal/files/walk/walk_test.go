package walk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree makes a folder of files, given as name and text in turn, and hides the machine's git settings.
func tree(t testing.TB, files ...string) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_SYSTEM", os.DevNull)
	t.Setenv("GIT_CONFIG_GLOBAL", "")
	must(t, os.Unsetenv("GIT_CONFIG_GLOBAL"))
	root := t.TempDir()
	write(t, root, files...)
	return root
}

func write(t testing.TB, root string, files ...string) {
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(root, pair[0])
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(pair[1]), 0o644))
	}
}

func git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	out, err := exec.Command("git", append([]string{"--literal-pathspecs", "-C", dir}, args...)...).Output()
	must(t, err)
	return string(out)
}

func expect(t *testing.T, root string, want ...string) {
	t.Helper()
	got, err := List(t.Context(), root, Options{})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("listed %q, %v\nwant   %q", got, err, want)
	}
}

func TestAgreesWithGit(t *testing.T) {
	folders := []string{"a", "b", "ab", "x.d", "B"}
	names := []string{"c", "a.o", "b.O", "c.tar.gz", "1", "a b", "a ", "#x", "!y", "[z]", "é", "c~", ".h", "-", "{a,b}"}
	globs := slices.Concat(folders, folders, names, []string{"*", "**", "**", "?", "??", "*.o", "*.[oO]", "*.gz", "*.tar.*", "a*", "*b",
		"*~", "[a-c]", "[!a]*", "[^a-b]", "[[:digit:][:upper:]]", `\#x`, `\!y`, `a\ `, `\[z]`, "[[]z[]]", "[a", `a\`, "[-a]", "[a-]", ".*", "*.d"})
	root := tree(t)
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		pick := func(from ...string) string { return from[r.IntN(len(from))] }
		path := func(from []string, depth int) (p string) {
			for range r.IntN(depth) {
				p += pick(from...) + "/"
			}
			return p
		}
		rules := func() (text string) {
			for range r.IntN(7) {
				text += pick("", "", "!") + pick("", "", "", "/", "**/") + path(globs[:10], 2) + pick("", "", "", "**/", "*/") +
					pick(globs...) + pick("", "", "", "/", "  ") + pick("\n", "\r\n")
			}
			return text
		}
		must(t, os.RemoveAll(root))
		var files []string
		for range 30 {
			files = append(files, path(folders, 4)+pick(names...))
			write(t, root, files[len(files)-1], "")
		}
		git(t, root, "init", "-q", "--template=", "--object-format="+pick("sha1", "sha256"))
		git(t, root, "-c", "index.version="+pick("2", "4"), "-c", "core.splitIndex="+pick("true", "false"),
			"add", pick("-fN", "-f"), "--", files[0], files[1], files[2])
		write(t, root, ".gitignore", pick("", "\ufeff")+rules(), "a/.gitignore", rules(), "a/b/.gitignore", rules(), ".git/info/exclude", rules())
		write(t, os.Getenv("HOME"), ".config/git/ignore", rules())

		want := strings.FieldsFunc(git(t, root, "ls-files", "-zco", "--exclude-standard"), func(r rune) bool { return r == 0 })
		slices.Sort(want)
		t.Log("seed", seed)
		expect(t, root, want...)
		judge := NewJudge(root)
		for _, file := range files {
			if judge.Ignored(filepath.Join(root, file), false) == slices.Contains(want, file) {
				t.Fatalf("Ignored disagrees with git about %q", file)
			}
		}
	}
}

func TestRulesFromAbove(t *testing.T) {
	root := tree(t, ".gitignore", "*.o\n/src/gen\nvendor/\n", "src/a.o", "", "src/a.c", "", "src/gen/x", "", "vendor/v.o", "", "inner/i.o", "")
	expect(t, root+"/src", "a.c", "a.o", "gen/x") // no repository yet
	git(t, root, "init", "-q")
	git(t, root+"/inner", "init", "-q")
	expect(t, root+"/src", "a.c")
	expect(t, root+"/vendor", "v.o")
	expect(t, root, ".gitignore", "inner/i.o", "src/a.c")
	for path, want := range map[string]bool{"src/new.o": true, "src/gen": true, ".git/HEAD": true, "src": false} {
		if NewJudge(root).Ignored(root+"/"+path, !strings.Contains(path, ".")) != want {
			t.Errorf("Ignored(%q) is not %v", path, want)
		}
	}
}

func TestGitSettings(t *testing.T) {
	root := tree(t, "a.LOG", "", "b", "")
	write(t, os.Getenv("HOME"), ".gitconfig", "[include]\npath = more ; why\npath = .gitconfig\n",
		"more", "[Core]\n\texcludesFile = \"~/my #rules\"\n\tignorecase\n", "my #rules", "*.log")
	expect(t, root, "b")
}

func TestLinksAndPipes(t *testing.T) {
	root := tree(t, "d/f", "")
	must(t, os.Symlink("d", root+"/link"))
	must(t, unix.Mkfifo(root+"/.gitignore", 0o600))
	expect(t, root, "d/f", "link")
	expect(t, root+"/link", "f")
}

func TestEndingEarly(t *testing.T) {
	root := tree(t, "a/1", "", "b/2", "", "c/3", "")
	if got, err := List(t.Context(), root, Options{Limit: 2}); len(got) != 2 || !errors.Is(err, ErrLimit) {
		t.Errorf("past the limit: %q, %v", got, err)
	}
	_, err := List(t.Context(), root, Options{Limit: 3})
	must(t, err)
	must(t, Walk(t.Context(), root, Options{}, func(Entry) error { return fs.SkipAll }))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := List(ctx, root, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if _, err := List(t.Context(), root+"/a/1", Options{}); !errors.Is(err, unix.ENOTDIR) {
		t.Errorf("a file as the root: %v", err)
	}
}

func FuzzRules(f *testing.F) {
	f.Add("*.o\n!/a/**/[[:alpha:]b-d]?\\ \n", "a/b.o")
	f.Add(strings.Repeat("*a", 40)+"b", strings.Repeat("a", 200))
	f.Fuzz(func(t *testing.T, text, path string) {
		path = filepath.Clean(path)
		if filepath.IsLocal(path) {
			parseRules(text, 0, false, nil).ignore(path, filepath.Base(path), true)
			if parseRules(text+"\n!*", 0, false, nil).ignore(path, filepath.Base(path), true) {
				t.Fatal("the last line did not decide")
			}
		}
	})
}

func FuzzIndex(f *testing.F) {
	for _, version := range []string{"\x02", "\x04"} {
		f.Add([]byte("DIRC\x00\x00\x00" + version + "\x00\x00\x00\x01" + strings.Repeat("\x00", 62) + "\x00name\x00\x00\x00"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if paths, _ := parseIndex(data, 20); len(paths) > len(data)/62 {
			t.Fatalf("%d paths from %d bytes", len(paths), len(data))
		}
	})
}

// BenchmarkList lists 50,000 files under 200 rules, beside ripgrep where that is installed.
func BenchmarkList(b *testing.B) {
	var rules strings.Builder
	for i := range 25 {
		fmt.Fprintf(&rules, "*.x%d\nout%[1]d/\n/top%[1]d\n*.py[c%[1]d]\nlog%[1]d.*\n**/gen%[1]d/**\ndocs/*/b%[1]d\n!keep%[1]d\n", i)
	}
	root := tree(b, ".gitignore", rules.String())
	git(b, root, "init", "-q")
	for i := range 50_000 {
		write(b, root, fmt.Sprintf("pkg%d/part%d/source_%d.go", i/500, i/20, i), "")
	}
	b.Run("walk", func(b *testing.B) {
		for b.Loop() {
			_, err := List(b.Context(), root, Options{})
			must(b, err)
		}
	})
	b.Run("rg", func(b *testing.B) {
		for b.Loop() {
			if err := exec.Command("rg", "--files", root).Run(); err != nil {
				b.Skip(err)
			}
		}
	})
}
