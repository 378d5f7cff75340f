package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/files/realpath"
)

// plant writes files under a new folder. A text that starts with "->" makes a link.
func plant(t testing.TB, files map[string]string) (project, home string) {
	top := realpath.Of(t.TempDir())
	for name, text := range files {
		path := filepath.Join(top, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, ok := strings.CutPrefix(text, "->"); ok {
			err = os.Symlink(filepath.Join(top, target), path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top + "/project", top + "/home"
}

func TestBuiltInSkills(t *testing.T) {
	set := Discover(t.TempDir(), "")
	const want = `Skills for invoke_skill:
- explore: search the code to answer a question; read-only
- general: any self-contained task, with all tools
- init: write the project's AGENTS.md
- review: find bugs in the current diff`
	if explore, _ := set.Get("Explore"); set.Index() != want || !explore.ReadOnly || set.Dirs() != nil || set.Problems != nil {
		t.Errorf("%s\n%+v", set.Index(), explore)
	}
}

func TestDiscover(t *testing.T) {
	project, home := plant(t, map[string]string{
		"project/.stet/skills/a/SKILL.md":          "\ufeff---\r\ndescription: first: wins\r\n---\r\nRun ${CLAUDE_SKILL_DIR}/run.sh\r\n",
		"project/.stet/skills/a/run.sh":            "",
		"project/.claude/skills/a/SKILL.md":        "second",
		"project/.agents/skills/group/B/skill.md":  "grouped",
		"project/.agents/skills/README.md":         "not a skill",
		"project/.claude/skills/broken/SKILL.md":   "---\nname: x\noops\n---\n",
		"project/.claude/skills/out":               "->elsewhere",
		"project/.claude/skills/gone":              "->nowhere",
		"project/.claude/commands/Git/Fix Up.MD":   "Fix $1",
		"project/.claude/commands/secret.md":       "->project/.env",
		"project/.env":                             "KEY=1",
		"home/.claude/skills/a/SKILL.md":           "third",
		"home/.claude/skills/review/SKILL.md":      "my own",
		"home/.agents/skills/linked":               "->elsewhere",
		"elsewhere/SKILL.md":                       "linked",
		"home/.stet/skills/loop/again":             "->home/.stet/skills/loop",
		"home/.stet/skills/.hidden/quiet/SKILL.md": "hidden",
	})
	set := Discover(project, home)
	var got []string
	for _, s := range set.All() {
		if s.Dir != "" || s.UserOnly {
			got = append(got, fmt.Sprintf("%s, %s, %t, %t", s.Name, s.Description, s.FromProject, s.UserOnly))
		}
	}
	want := []string{"a, first: wins, true, false", "b, grouped, true, false", "git:fix-up, Fix $1, true, true", "linked, linked, false, false", "review, my own, false, false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	problems := []string{".claude/skills/broken/SKILL.md:3: expected", ".claude/skills/gone:1: is a broken link", ".claude/skills/out:1: links out", ".claude/commands/secret.md:1: links out"}
	if !slices.EqualFunc(set.Problems, problems, strings.HasPrefix) {
		t.Errorf("problems %q", set.Problems)
	}
	if strings.Contains(set.Index(), "git:") || !slices.Contains(set.Dirs(), filepath.Dir(home)+"/elsewhere") {
		t.Errorf("index %q, folders %q", set.Index(), set.Dirs())
	}
	a, _ := set.Get("a")
	b, _ := set.Get("b")
	if a.Prompt("") != "Run "+a.Dir+"/run.sh\n\nThis skill's files are in "+a.Dir || b.Prompt("") != "grouped" {
		t.Errorf("prompts %q and %q", a.Prompt(""), b.Prompt(""))
	}
	if linked, _ := Discover(home, home).Get("linked"); linked.Name == "" || linked.FromProject {
		t.Errorf("in the home folder: %+v", linked)
	}
}

func TestIndexIsBounded(t *testing.T) {
	for count, last := range map[int]string{10: "…", 100: "…", 500: "skill-499", 1000: "more)"} {
		set := &Set{byName: map[string]Skill{}}
		for i := range count {
			set.add(Skill{Name: fmt.Sprintf("skill-%03d", i), Description: strings.Repeat("word ", 200)})
		}
		if index := set.Index(); len(index) > maxIndexSize+20 || !strings.HasSuffix(index, last) {
			t.Errorf("%d skills: %d bytes, ending %q", count, len(index), index[len(index)-20:])
		}
	}
}

func BenchmarkDiscover(b *testing.B) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("home/.claude/skills/s%d/SKILL.md", i)] = "---\ndescription: \"Use when: it fits\"\nallowed-tools: Read, Bash(git diff:*)\n---\n" + strings.Repeat("A line of instructions.\n", 300)
	}
	project, home := plant(b, files)
	for b.Loop() {
		Discover(project, home).Index()
	}
}
