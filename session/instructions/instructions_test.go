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

func places(configDir, root, cwd string) Places {
	home := filepath.Dir(root)
	return Places{ConfigDir: configDir, ClaudeDir: home + "/.claude", CodexDir: home + "/.codex", Top: root, Cwd: cwd}
}

func load(configDir, root, cwd string, mayLeave func(string) bool) ([]File, []string) {
	p := places(configDir, root, cwd)
	p.MayLeave = mayLeave
	set := Load(p)
	return set.Files, set.Problems
}

func reached(cwd, path string) []File {
	return Load(places("", walk.ProjectTop(realpath.Of(cwd)), cwd)).Reached(path)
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
		"repo/agents.MD": "\ufeff\r\nroot\r\nrules\r\n", "repo/CLAUDE.md": "@agents.MD",
		"repo/a/claude.md": "a", "repo/a/b/AGENTS.md": " \n", "repo/a/b/c/AGENTS.md": "deeper",
	})
	if got := walk.ProjectTop(root + "/a/b"); got != root {
		t.Errorf("root %s", got)
	}
	files, warnings := load(configDir, root, root+"/a/b", nil)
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
	files, warnings := load(configDir, root, root, nil)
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
	files, _ := load(configDir, root, root+"/sub", func(path string) bool {
		asked = append(asked, strings.TrimPrefix(path, filepath.Dir(root)+"/"))
		return filepath.Base(path) == "up.md"
	})
	wantPaths(t, files, "~/.config/stet/AGENTS.md", "AGENTS.md", "~/up.md")
	if want := strings.Fields(".local/share/stet/keys.json up.md further.md home.md linked.md repo/.env repo/.env.local repo/sub/.git/config other.md"); !slices.Equal(asked, want) {
		t.Errorf("asked about %q", asked)
	}
	wantPaths(t, reached(root, root+"/sub/file.go"))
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
	wantPaths(t, reached(root, root+"/pipe"))
	loaded, warnings := load(configDir, root, root, nil)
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
		for _, path := range []string{root + "/a/b/c/new/file.go", root + "/a/b/c"} {
			wantPaths(t, reached(cwd, path), "a/b/Agents.md", "shared.md", "a/b/c/CLAUDE.md")
		}
	}
	for _, path := range []string{"/a", "/a/file.go", "/ab/file.go", "/a/../ab/file.go", "/a/node_modules/p/index.js"} {
		wantPaths(t, reached(root+"/a", root+path))
	}
}

func TestOtherAgentsFiles(t *testing.T) {
	configDir, root := machine(t, map[string]string{
		".codex/AGENTS.md": "codex", ".claude/CLAUDE.md": "claude", ".claude/rules/mine.md": "my rule", "CLAUDE.md": "above @outside.md", "outside.md": "x",
		"repo/AGENTS.md": "agents", "repo/CLAUDE.md": "->AGENTS.md", "repo/.claude/CLAUDE.md": "hidden", "repo/CLAUDE.local.md": "claude",
		"repo/.claude/rules/deep/er.md": "---\ndescription: x\n---\nalways", "repo/.claude/rules/deep/loop": "->..", "repo/.claude/rules/out.md": "->../../../outside.md",
		"repo/.claude/rules/broken.md": "---\npaths: a[\n---\nx",
	})
	p := places(configDir, root, root)
	set := Load(p)
	wantPaths(t, set.Files, "~/.codex/AGENTS.md", "~/.claude/CLAUDE.md", "~/.claude/rules/mine.md", "~/CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/deep/er.md")
	if used := set.Found.Used(); used != "5 instruction files, 2 rule files" || set.Files[6].Text != "always" {
		t.Errorf("found %s: %q", used, set.Files)
	}
	if want := []string{".claude/rules/broken.md: not loaded: line 2: a[ has an unmatched [ or {"}; !slices.Equal(set.Problems, want) {
		t.Errorf("problems %q", set.Problems)
	}
	p.ClaudeDir, p.CodexDir = "", ""
	wantPaths(t, Load(p).Files, "AGENTS.md")
}

func TestRulesWaitForTheirFiles(t *testing.T) {
	for _, paths := range []string{
		"src/**/*.{ts,tsx}, *.sql", `"src/**/*.{ts,tsx}, *.sql"`, "[src/**/*.{ts,tsx}, **/*.sql]", "\r\n  - \"src/**/*.{ts,tsx}\"\r\n  - '*.sql'",
		"\n- **/*.sql # tables\n- ./src/*.ts\n- src/[id]/", "\n- src\n- db/\n- '!*.go'",
	} {
		configDir, root := machine(t, map[string]string{"repo/.claude/rules/r.md": "---\npaths: " + paths + "\n---\nrule"})
		set := Load(places(configDir, root, root))
		wantPaths(t, set.Files)
		for name, want := range map[string]int{"src/a.ts": 1, "src/[id]/b.tsx": 1, "db/x/a.sql": 1, "src/a.go": 0, "lib/a.ts": 0, "../a.sql": 0} {
			if got := set.Reached(filepath.Join(root, name)); len(got) != want || want > 0 && !strings.HasSuffix(got[0].Text, ":\nrule") {
				t.Errorf("paths: %s gave %q for %s", paths, got, name)
			}
		}
	}
}

func TestNoTextIsSentTwice(t *testing.T) {
	const first = "# AGENTS.md\n\nBe brief.\n\n## Style\n\nNever:\n- push\n- panic\n\n```\n# a\n\nb\n```\n\n## Tests\nRun them."
	for second, want := range map[string]string{
		strings.Replace(first, "AGENTS", "CLAUDE", 1):            "",
		first + "\n\nAnd the linter.":                            "## Tests\nAnd the linter.",
		strings.Replace(first, "- panic", "- panic\n- guess", 1): "## Style\n\nNever:\n- guess",
		"## Style\nAlways:\n- push":                              "## Style\nAlways:\n- push",
		"Be brief.\n\n## Docs\nRun them.\n\n## No emoji":         "## Docs\nRun them.\n\n## No emoji",
	} {
		said := repeats{}
		if got := said.without(first); got != first {
			t.Fatalf("the first became %q", got)
		}
		if got := said.without(second); got != want {
			t.Errorf("%q became %q", second, got)
		}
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
	set := Load(places("", root, root))
	for b.Loop() {
		set.Reached(root + "/a/b/c/file.go")
	}
}
