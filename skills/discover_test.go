package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/config/claude"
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

func places(project, home string) Places {
	return Places{Top: project, Cwd: project, Home: home, ClaudeDir: home + "/.claude", CodexDir: home + "/.codex"}
}

func TestBuiltInSkills(t *testing.T) {
	set := Discover(Places{})
	const want = `Skills for invoke_skill:
- explore: search the code to answer a question; read-only
- general: any self-contained task, with all tools
- init: write the project's AGENTS.md
- review: find bugs in the current diff`
	if explore, _ := set.Get("Explore"); set.Index() != want || !explore.ReadOnly || len(set.Dirs()) > 0 || set.Problems != nil {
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
	set := Discover(places(project, home))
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
	if strings.Contains(set.Index(), "git:") || !slices.Contains(set.Dirs(), filepath.Dir(home)+"/elsewhere") ||
		!slices.Contains(set.Dirs(), home+"/.claude/skills") || slices.Contains(set.Dirs(), home+"/.claude/skills/review") ||
		slices.Contains(set.Dirs(), project+"/.stet/skills") {
		t.Errorf("index %q, folders %q", set.Index(), set.Dirs())
	}
	a, _ := set.Get("a")
	b, _ := set.Get("b")
	if filled(a, "").Text != "Run "+a.Dir+"/run.sh\n\nThis skill's files are in "+a.Dir || filled(b, "").Text != "grouped" {
		t.Errorf("prompts %q and %q", filled(a, "").Text, filled(b, "").Text)
	}
	if linked, _ := Discover(places(home, home)).Get("linked"); linked.Name == "" || linked.FromProject {
		t.Errorf("in the home folder: %+v", linked)
	}
}

func TestManySkillsStayFindable(t *testing.T) {
	for _, count := range []int{10, 100, 1000} {
		set := Discover(Places{})
		for i := range count {
			set.add(Skill{Name: fmt.Sprintf("skill-%03d", i), Dir: "/d", Description: fmt.Sprintf("Use when working on topic%d. ", i) + strings.Repeat("word ", 60)})
		}
		set.add(Skill{Name: "zz", Dir: "/d", Description: "Rotate Kubernetes certificates"})
		set.add(Skill{Name: "zz-own", Dir: "/d", Description: "This project's release", FromProject: true})
		index := set.Index()
		if len(index) > maxWholeIndex || !strings.Contains(index, "explore: search") || !strings.Contains(index, "This project's release") {
			t.Errorf("%d skills: %s", count, index)
		}
		fitting := lines("", set.Fitting("I am working on rotating a kubernetes certificate"))
		if strings.Count(index+fitting, "zz: Rotate") != 1 || strings.Contains(fitting, "topic") {
			t.Errorf("%d skills: the fitting ones are %s", count, fitting)
		}
		if _, err := set.Invocable("kubernetes", false); !strings.HasSuffix(fmt.Sprint(err), "words:\n- zz: Rotate Kubernetes certificates") {
			t.Errorf("%d skills: a search gave %v", count, err)
		}
	}
}

func TestAgentsAndPlugins(t *testing.T) {
	const described = "---\ndescription: d\n---\n"
	project, home := plant(t, map[string]string{
		"project/.claude/agents/team/file.md": "---\nname: checker\ndescription: d\nmemory: user\n---\nagent",
		"project/.claude/agents/notes.md":     "notes", "project/app/.claude/commands/checker.md": "command",
		"home/.claude/agents/explore.md": described + "mine", "home/.codex/prompts/tidy.md": "codex", "home/.codex/skills/k/SKILL.md": "codex",
		"kit/skills/pdf/SKILL.md": "${CLAUDE_PLUGIN_ROOT}", "kit/commands/ship.md": "x", "kit/agents/pdf.md": described + "agent", "kit/more/extra.md": "x",
		"one/SKILL.md": "alone", "home/outside.md": "x",
	})
	top := filepath.Dir(home)
	p := places(project, home)
	p.Cwd += "/app"
	p.Plugins = []claude.Plugin{
		{Name: "Kit", Root: top + "/kit", Manifest: claude.Object{"commands": []byte(`["./more/extra.md", "../home/outside.md"]`), "agents": []byte(`"./agents"`)}},
		{Name: "one", Root: top + "/one"},
	}
	set := Discover(p)
	if got := set.Found.Used(); got != "4 commands, 3 agents, 3 skills" || len(set.Found.Skipped()) != 3 || set.Problems != nil {
		t.Errorf("found %s, skipped %q, problems %q", got, set.Found.Skipped(), set.Problems)
	}
	for name, want := range map[string]string{"checker": "command", "tidy": "codex", "Kit:pdf": top + "/kit", "ship": "x", "kit:extra": "x", "one:one": "alone"} {
		if skill, _ := set.Get(name); filled(skill, "").Text != want {
			t.Errorf("/%s is %+v", name, skill)
		}
	}
	for name, want := range map[string]string{"checker": "agent", "Explore": "mine", "pdf": "agent", "general-purpose": "Carry out"} {
		if skill, err := set.Invocable(name, true); !strings.HasPrefix(skill.Body, want) {
			t.Errorf("%s with a task is %+v, %v", name, skill, err)
		}
	}
	if !slices.Contains(set.Dirs(), top+"/kit") {
		t.Errorf("folders %q", set.Dirs())
	}
	if own := Discover(Places{Top: project, Cwd: p.Cwd, Home: home}); len(own.All()) != len(builtIn()) {
		t.Errorf("without other agents' files: %+v", own.All())
	}
}

func BenchmarkDiscover(b *testing.B) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("home/.claude/skills/s%d/SKILL.md", i)] = "---\ndescription: \"Use when: it fits\"\nallowed-tools: Read, Bash(git diff:*)\n---\n" + strings.Repeat("A line of instructions.\n", 300)
	}
	project, home := plant(b, files)
	for b.Loop() {
		Discover(places(project, home)).Index()
	}
}
