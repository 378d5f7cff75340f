package permit

import (
	"slices"
	"testing"

	"stet/internal/config"
)

func TestConnectRules(t *testing.T) {
	allow := []string{"bash", "fetch(go.dev)", "connect(127.0.0.1:05432)", "connect(*.Example.com)", "connect([2001:db8::1]:443)", "connect(/srv/db.sock)"}
	for _, mode := range []config.Mode{config.ModeAuto, config.ModePlan} {
		p, err := New(Options{Root: t.TempDir(), Mode: mode, Allow: allow, Deny: []string{"connect(bad.example.com)"}})
		if err != nil {
			t.Fatal(err)
		}
		for target, want := range map[string]Verdict{
			"localhost:5432": Allow, "[::1]:5432": Allow, "localhost:54321": Ask, "a.b.example.com.:8443": Allow,
			"example.com:443": Ask, "a.example.com.test:443": Ask, "bad.example.com:80": Deny, "go.dev:443": Ask,
			"[2001:db8:0::1]:443": Allow, "[2001:db8::1]:80": Ask, "/srv/db.sock": Allow, "/srv/a.example.com:1": Ask, "nonsense": Deny,
		} {
			d := p.Judge(Action{Tool: "bash", Kind: Connect, Target: target}, Limits{Only: [][]string{{"bash"}}})
			if d.Verdict != want || want == Ask && !slices.Equal(d.Always, []string{"connect(" + target + ")"}) {
				t.Errorf("%s in %s: %+v, want %s", target, mode, d, want)
			}
		}
	}
	for _, rule := range []string{"connect(https://a.com)", "connect(a.com:http)", "connect(:80)", "connect(a.com:70000)", "connect(a.com/x)"} {
		if CheckRule(rule) == nil {
			t.Errorf("%s was accepted", rule)
		}
	}
}
