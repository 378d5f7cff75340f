package permit

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"stet/internal/config"
)

func TestModes(t *testing.T) {
	mode, err := config.ParseMode(" Auto")
	var cycle []config.Mode
	for range 4 {
		mode = mode.Next()
		cycle = append(cycle, mode)
	}
	if err != nil || !slices.Equal(cycle, []config.Mode{config.ModePlan, config.ModeAsk, config.ModeYolo, config.ModeAuto}) {
		t.Errorf("%v, %v", cycle, err)
	}
	if _, err := New(Options{Mode: "fast"}); err == nil || !strings.Contains(err.Error(), `"fast"`) {
		t.Errorf("got %v", err)
	}
}

func TestMalformedRulesAreNamed(t *testing.T) {
	for _, text := range []string{"", "bsah(ls)", "bash(ls", "bash()", "bash(a | b)", "bash(a > b)", "bash(a $B)", "bash(a ')", "read(a[)", "fetch(https://a.test/)"} {
		if _, err := New(Options{Deny: []string{"read", text}}); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", text)) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestFiles(t *testing.T) {
	root := project(t)
	plain := []string{"main.go", "new/deep/file", root + "/src/a.go", "../extra/x.txt", ".env.example", ".github/x.yml"}
	guarded := []string{
		".env", ".ENV.local", "harmless", "~/.ssh/id_ed25519", "../data/sessions/1.db", "../notes/a.txt", "out/a.txt", "out/../notes/a.txt",
		"dangling", "../app-2/x", "/proc/self/environ",
	}
	settings := []string{".git/config", ".git/hooks/pre-commit", ".GIT/x", ".stet/config.toml", ".mcp.json", "ci/hooks/pre-push", "../data/spill/out.txt"}
	all := slices.Concat(plain, guarded, settings)
	for mode, want := range map[config.Mode][2]verdicts{
		config.ModePlan: {{Allow: slices.Concat(plain, settings), Ask: guarded}, {Deny: all}},
		config.ModeAsk:  {{Allow: slices.Concat(plain, settings), Ask: guarded}, {Ask: all}},
		config.ModeAuto: {{Allow: slices.Concat(plain, settings), Ask: guarded}, {Allow: plain, Ask: slices.Concat(guarded, settings)}},
		config.ModeYolo: {{Allow: all}, {Allow: all}},
	} {
		p := policy(t, root, Options{Mode: mode})
		expect(t, p, Limits{}, "grep", want[0])
		expect(t, p, Limits{}, "write", want[1])
		expect(t, p, Limits{ReadOnly: true}, "edit", verdicts{Deny: all})
	}
	if d := policy(t, root, Options{}).Judge(action("write", "dangling"), Limits{}); d.Path != filepath.Dir(root)+"/notes/new.txt" || !strings.Contains(d.Reason, d.Path) {
		t.Errorf("the real path is not shown: %+v", d)
	}
}

func TestFileRules(t *testing.T) {
	root := project(t)
	p := policy(t, root, Options{
		Mode:  config.ModeAsk,
		Allow: []string{"Edit(src/**)", "edit(*.md)", "edit(out/**)", "edit(.git/hooks/*)", "read(~/**)", "read(.env.local)"},
		Deny:  []string{"read(secrets/**)", "write(src/gen)", "read(*.sqlite)"},
	})
	expect(t, p, Limits{}, "write", verdicts{
		Allow: {"src/new/b.go", "a/b/c.md", ".git/hooks/pre-commit"},
		Ask:   {"main.go", "src/../main.go", "src/.env", "src/.git/config", ".claude/x.md", "out/a.txt", "../notes/b.md"},
		Deny:  {"src/gen/a.go", "secrets/new"},
	})
	expect(t, p, Limits{}, "grep", verdicts{
		Allow: {"../notes/a.txt", "sub/.env.local", "src/gen/a.go", "secrets2"},
		Ask:   {".env", "~/.ssh/id_ed25519", "../data/sessions/1.db"},
		Deny:  {"secrets", "SECRETS/db.txt", "alias", "src/../secrets/db.txt", "a/b.SQLite"},
	})
	pins := Limits{Deny: []string{"read(docs)"}}
	for path, want := range map[string]bool{
		"secrets/db.txt": true, ".env": true, "a/tls.key": true, "docs/a.md": true, filepath.Dir(root) + "/data/sessions/1.db": true,
		"main.go": false, ".env.local": false, ".env.example": false, filepath.Dir(root) + "/data/spill/out.txt": false,
	} {
		if p.Hidden(path, pins) != want {
			t.Errorf("Hidden(%s) is not %v", path, want)
		}
	}
	p.SetMode(config.ModeYolo)
	if p.Hidden(".env", pins) || !p.Hidden("docs/a.md", pins) || !p.Secret("harmless") || !p.Denied(root+"/secrets") || p.Denied(root) {
		t.Error("yolo shows secrets, and keeps deny rules")
	}
}

func TestAlwaysSparesTheSameQuestionAndNoOther(t *testing.T) {
	root := project(t)
	for _, c := range []struct{ tool, target, rule, other string }{
		{"edit", "main.go", "edit(./main.go)", "src/main.go"},
		{"edit", "src/a.go", "edit(src/**)", "main.go"},
		{"edit", "app/[id]/page.tsx", `edit(app/\[id\]/**)`, "app/i/page.tsx"},
		{"edit", "[a]*.go", `edit(./\[a\]\*.go)`, "a.go"},
		{"edit", ".mcp.json", "edit(./.mcp.json)", ".stet/config.toml"},
		{"read", ".env", "read(./.env)", "src/.env"},
		{"read", "~/notes/a.txt", "read(" + filepath.Dir(root) + "/notes/**)", "~/todo"},
		{"read", "~/todo", "read(" + filepath.Dir(root) + "/todo)", "~/other"},
		{"fetch", "https://Docs.Example.test./a", "fetch(docs.example.test)", "https://docs.example.test@other.test/"},
		{"fetch", "http://[::1]:8080/", "fetch([::1]:8080)", "http://[::1]:9090/"},
		{"mcp", "tracker/list", "mcp(tracker/list)", "tracker/delete"},
	} {
		p := policy(t, root, Options{Mode: config.ModeAsk})
		if d := p.Judge(action(c.tool, c.target), Limits{}); !slices.Equal(d.Always, []string{c.rule}) || p.Allow(d.Always...) != nil {
			t.Errorf("%+v: got %+v", c, d)
		}
		expect(t, p, Limits{}, c.tool, verdicts{Allow: {c.target}, Ask: {c.other}})
	}
}

func TestHostsAndServers(t *testing.T) {
	p := policy(t, project(t), Options{
		Allow: []string{"fetch(*.example.test)", "mcp(tracker)"},
		Deny:  []string{"fetch(bad.example.test)", "fetch(a.example.test:81)", "mcp(*/delete*)", "invoke_skill(deploy)"},
	})
	expect(t, p, Limits{}, "fetch", verdicts{
		Allow: {"https://a.example.test:8443/x"},
		Ask:   {"https://example.test.other.test", "https://notexample.test", "https://other.test/.example.test"},
		Deny:  {"https://BAD.example.test.:443/", "http://a.example.test:081", "file:///x", "example.test"},
	})
	expect(t, p, Limits{}, "mcp", verdicts{Allow: {"tracker/list"}, Ask: {"other/list"}, Deny: {"tracker/delete_all"}})
	expect(t, p, Limits{}, "invoke_skill", verdicts{Allow: {"review"}, Deny: {"deploy"}})
	p.SetMode(config.ModePlan)
	expect(t, p, Limits{}, "mcp", verdicts{Deny: {"tracker/list"}})
}

func TestEveryListOfASkillMustAdmit(t *testing.T) {
	root := project(t)
	p := policy(t, root, Options{Mode: config.ModeYolo})
	l := Limits{Only: [][]string{{"Read", "Bash", "edit", "WebSearch"}, {"grep", "bash(git log:*)", "edit(docs/**)", "todo"}}}
	expect(t, p, l, "bash", verdicts{Allow: {"git log -1"}, Deny: {"ls", "git log; ls", "git log > x"}})
	expect(t, p, l, "write", verdicts{Allow: {"docs/b.md"}, Deny: {"main.go"}})
	for tool, verdict := range map[string]Verdict{"grep": Allow, "job": Allow, "read": Deny, "todo": Deny} {
		expect(t, p, l, tool, verdicts{verdict: {"src"}})
	}
	expect(t, p, Limits{Only: [][]string{{}}}, "read", verdicts{Deny: {"main.go"}})
	expect(t, p, Limits{Deny: []string{"read(a"}}, "read", verdicts{Deny: {"main.go"}})
	expect(t, policy(t, root, Options{Mode: config.ModeAsk}), l, "bash", verdicts{Ask: {"git log"}})
}

func TestRulesAreSavedOnceAndRevoked(t *testing.T) {
	var saved []string
	p := policy(t, project(t), Options{Mode: config.ModeAsk, Save: func(rule string) error {
		saved = append(saved, rule)
		if len(saved) > 1 {
			return errors.New("disk full")
		}
		return nil
	}})
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := p.Allow("bash(ls)"); err != nil {
				t.Error(err)
			}
			p.AddReadable("/nowhere")
			expect(t, p, Limits{}, "read", verdicts{Allow: {"/nowhere/x"}})
		})
	}
	wg.Wait()
	if p.Allow("bash(id)", "bash(") == nil || p.Allow("bash(pwd)") == nil {
		t.Error("a failure went unreported")
	}
	p.Revoke("bash(ls)")
	if allow := p.Rules(Allow); !slices.Equal(allow, []string{"bash(pwd)"}) || len(saved) != 2 {
		t.Errorf("in force %q, saved %q", allow, saved)
	}
	expect(t, p, Limits{}, "bash", verdicts{Allow: {"pwd"}, Ask: {"ls", "id"}})
}

func BenchmarkHidden(b *testing.B) {
	root := project(b)
	p, pins := policy(b, root, Options{Deny: []string{"read(secrets/**)", "bash(curl *)"}}), Limits{Deny: []string{"read(*.sqlite)"}}
	for b.Loop() {
		p.Hidden(root+"/internal/provider/wire/stream.go", pins)
	}
}
