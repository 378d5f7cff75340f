package instructions

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"stet/internal/files/realpath"
	"stet/internal/files/walk"
)

// machine makes a home folder with a repository in it. A text that starts with "->" makes a link.
func machine(t testing.TB, files map[string]string) (configDir, root string) {
	home := realpath.Of(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_DATA_HOME", "")
	files["repo/.git"] = "gitdir: elsewhere"
	for name, text := range files {
		path := filepath.Join(home, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, ok := strings.CutPrefix(text, "->"); ok {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return home + "/settings", home + "/repo"
}

func wantPaths(t *testing.T, files []File, want ...string) {
	t.Helper()
	var got []string
	for _, f := range files {
		got = append(got, f.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOrderAndText(t *testing.T) {
	configDir, root := machine(t, map[string]string{
		"settings/AGENTS.md": "->../dotfiles/agents.md", "dotfiles/agents.md": "mine @more.md", "dotfiles/more.md": "more",
		"AGENTS.md":      "above the repository",
		"repo/agents.MD": "\ufeff\r\nroot\r\nrules\r\n", "repo/CLAUDE.md": "hidden",
		"repo/a/claude.md": "a", "repo/a/b/AGENTS.md": " \n", "repo/a/b/c/AGENTS.md": "deeper",
	})
	if got := walk.ProjectTop(root + "/a/b"); got != root {
		t.Errorf("root %s", got)
	}
	files, warnings := Load(configDir, root, root+"/a/b", nil)
	wantPaths(t, files, "~/.config/stet/AGENTS.md", "~/dotfiles/more.md", "agents.MD", "a/claude.md")
	text := Render(files[2:])
	if want := "<instructions from=\"agents.MD\">\nroot\nrules\n</instructions>\n<instructions from=\"a/claude.md\">\na\n</instructions>"; text != want || warnings != nil {
		t.Errorf("got %q and %q", text, warnings)
	}
	text += "\nSkills"
	for offset, want := range map[int]string{0: "agents.MD", strings.Index(text, "rules"): "agents.MD", strings.Index(text, "a/claude"): "a/claude.md", len(text) + 9: ""} {
		if got := SourceAt(text, offset); got != want {
			t.Errorf("offset %d is in %q, want %q", offset, got, want)
		}
	}
}

func TestImports(t *testing.T) {
	document := "See @docs/a_b_c.md, (@two\\ words.md) and **@b.md#part**. Mail me@no.md, ask @alice or @docs.\n" +
		"`@no.md` ``a ` @no.md`` `wrapped\n@no.md `\n\n```\n@no.md\n```\n\n- item\n  ~~~\n  @no.md\n  ~~~\n\n<!--\n@no.md\n-->\n<b>\n@last.md\n</b>"
	configDir, root := machine(t, map[string]string{
		"repo/AGENTS.md": document, "repo/docs/a_b_c.md": "@../AGENTS.md @near.md", "repo/docs/near.md": "@a_b_c.md",
		"repo/two words.md": "x", "repo/b.md": "x", "repo/no.md": "x", "repo/last.md": "x",
	})
	files, warnings := Load(configDir, root, root, nil)
	wantPaths(t, files, "AGENTS.md", "docs/a_b_c.md", "docs/near.md", "two words.md", "b.md", "last.md")
	if files[0].Text != document || warnings != nil {
		t.Errorf("got %q and %q", files[0].Text, warnings)
	}
}

func TestLeavingNeedsConsent(t *testing.T) {
	configDir, root := machine(t, map[string]string{
		"repo/AGENTS.md": "@../up.md @~/home.md @link.md @.env @hidden.md @sub/.git/config", "up.md": "@further.md", "further.md": "x", "home.md": "x",
		"repo/link.md": "->../linked.md", "linked.md": "x", "repo/.env": "x", "repo/hidden.md": "->.env.local", "repo/.env.local": "x",
		"repo/sub/.git/config": "x", "repo/sub/AGENTS.md": "->../../other.md", "other.md": "x",
		"settings/AGENTS.md": "@~/.local/share/stet/keys.json", ".local/share/stet/keys.json": "x",
	})
	var asked []string
	files, _ := Load(configDir, root, root+"/sub", func(path string) bool {
		asked = append(asked, strings.TrimPrefix(path, filepath.Dir(root)+"/"))
		return filepath.Base(path) == "up.md"
	})
	wantPaths(t, files, "~/.config/stet/AGENTS.md", "AGENTS.md", "~/up.md")
	if want := strings.Fields(".local/share/stet/keys.json up.md further.md home.md linked.md repo/.env repo/.env.local repo/sub/.git/config other.md"); !slices.Equal(asked, want) {
		t.Errorf("asked about %q", asked)
	}
	wantPaths(t, Deeper(root, root+"/sub/file.go", nil))
}

func TestLimits(t *testing.T) {
	files := map[string]string{"repo/AGENTS.md": "@big @logo.png @0", "repo/big": strings.Repeat("x", maxFileSize+1), "repo/logo.png": "\x00"}
	for i := range 8 {
		files[fmt.Sprint("repo/", i)] = fmt.Sprint("@", i+1)
	}
	for i := range 2 * maxFiles {
		files["repo/4"] += fmt.Sprint(" @n", i)
		files[fmt.Sprint("repo/n", i)] = "x"
	}
	configDir, root := machine(t, files)
	if err := syscall.Mkfifo(root+"/pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	wantPaths(t, Deeper(root, root+"/pipe", nil))
	loaded, warnings := Load(configDir, root, root, nil)
	wantPaths(t, loaded, "AGENTS.md", "0", "1", "2", "3", "4")
	for i, want := range []string{"big: not loaded: it has 262145 bytes", "logo.png: not loaded: it is not text", "5: not loaded: imports go at most 5 deep"} {
		if !strings.HasPrefix(warnings[i], want) {
			t.Errorf("got %q, want %q", warnings[i], want)
		}
	}
	if len(warnings) > maxFiles {
		t.Errorf("%d warnings", len(warnings))
	}
}

func TestDeeper(t *testing.T) {
	_, root := machine(t, map[string]string{
		"repo/AGENTS.md": "x", "repo/shared.md": "x", "repo/a/AGENTS.md": "x", "repo/a/b/Agents.md": "@../../shared.md", "repo/a/b/c/CLAUDE.md": "x",
		"repo/a/node_modules/p/AGENTS.md": "x", "repo/ab/AGENTS.md": "x", "link": "->repo",
	})
	for _, cwd := range []string{root + "/a", filepath.Dir(root) + "/link/a"} {
		for _, path := range []string{root + "/a/b/c/new/file.go", root + "/a/b/c", cwd + "/b/c"} {
			wantPaths(t, Deeper(cwd, path, nil), "a/b/Agents.md", "shared.md", "a/b/c/CLAUDE.md")
		}
	}
	for _, path := range []string{"/a", "/a/file.go", "/ab/file.go", "/a/../ab/file.go", "/a/node_modules/p/index.js"} {
		wantPaths(t, Deeper(root+"/a", root+path, nil))
	}
}

func FuzzMentions(f *testing.F) {
	for _, seed := range []string{"@a `@b`", "> ```\n>\t@a", "\t@a\n<!-- @b -->", "- `a\n\t@b`"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, document string) {
		blanked := withoutCode(document)
		for i := range len(document) {
			if blanked[i] != document[i] && blanked[i] != ' ' {
				t.Fatalf("%q became %q", document, blanked)
			}
		}
		if slices.Contains(mentions(blanked), "") {
			t.Errorf("an empty name in %q", document)
		}
	})
}

func BenchmarkDeeper(b *testing.B) {
	_, root := machine(b, map[string]string{"repo/a/b/c/file.go": "x"})
	for b.Loop() {
		Deeper(root, root+"/a/b/c/file.go", nil)
	}
}
