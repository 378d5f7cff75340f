package permit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/files/realpath"
)

func yes() bool { return true }

// project makes a home folder with a project in it, and returns the project. A value that starts with -> is a link.
func project(t testing.TB) string {
	t.Helper()
	home := realpath.Of(t.TempDir())
	t.Setenv("HOME", home)
	for name, text := range map[string]string{
		".ssh/id_ed25519": "key", "notes/a.txt": "a", "data/sessions/1.db": "db", "data/spill/out.txt": "out", "extra/x.txt": "x",
		"app/.git/HEAD": "ref: refs/heads/main", "app/.git/config": "[core]\n\thooksPath = ci/hooks\n", "app/.gitignore": "build/\n*.log\n.env\n",
		"app/main.go": "package main", "app/src/a.go": "package a", "app/docs/a.md": "a", "app/docs/old.log": "log", "app/build/out": "out",
		"app/.env": "KEY=1", "app/.env.example": "KEY=", "app/secrets/db.txt": "password", "app/run.log": "log",
		"app/out": "->../notes", "app/dangling": "->../notes/new.txt", "app/alias": "->secrets/db.txt", "app/harmless": "->.env",
		"app/latest": "->build",
	} {
		path := filepath.Join(home, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if target, link := strings.CutPrefix(text, "->"); link && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(home, "app")
}

func policy(t testing.TB, root string, opts Options) *Policy {
	t.Helper()
	home := filepath.Dir(root)
	opts.Root, opts.ExtraDirs = root, []string{home + "/extra"}
	opts.Private, opts.Readable = []string{home + "/data"}, []string{home + "/data/spill"}
	p, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func action(tool, target string) Action {
	kinds := map[string]Kind{"read": Read, "grep": Read, "glob": Read, "edit": Write, "write": Write, "bash": Command, "fetch": Fetch, "mcp": MCP}
	kind, ok := kinds[tool]
	if !ok {
		kind = Other
	}
	return Action{Tool: tool, Kind: kind, Target: target}
}

// verdicts lists targets by the verdict that each must get.
type verdicts map[Verdict][]string

func expect(t *testing.T, p *Policy, l Limits, tool string, want verdicts) {
	t.Helper()
	for verdict, targets := range want {
		for _, target := range targets {
			d := p.Judge(action(tool, target), l)
			if d.Verdict != verdict || (d.Reason == "") != (verdict == Allow) {
				t.Errorf("%s mode, %s %q: %v (%s), want %v", p.Mode(), tool, target, d.Verdict, d.Reason, verdict)
			}
		}
	}
}
