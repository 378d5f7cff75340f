package permit

import (
	"testing"

	"stet/internal/config"
)

func TestAskRulesHoldInEveryModeAndBeatAllow(t *testing.T) {
	root := project(t)
	for _, mode := range []config.Mode{config.ModeAsk, config.ModeAuto, config.ModeYolo} {
		p := policy(t, root, Options{
			Mode: mode, Sandboxed: yes, Checkpointed: yes, Allow: []string{"bash", "edit", "fetch", "mcp"}, Deny: []string{"bash(git push --force *)"},
			Ask: []string{"bash(git push *)", "read(secrets/**)", "edit(docs/**)", "fetch(*.example.com)", "mcp(db/drop*)", "invoke_skill(deploy)"},
		})
		expect(t, p, Limits{}, "bash", verdicts{
			Allow: {"git status", "cat docs/a.md"}, Deny: {"git push --force"},
			Ask: {"git push", "make && git -C . push origin", "cat secrets/db.txt", "cat alias", "echo x > docs/a.md"},
		})
		expect(t, p, Limits{}, "read", verdicts{Allow: {"docs/a.md"}, Ask: {"secrets/db.txt", "alias"}})
		expect(t, p, Limits{}, "write", verdicts{Allow: {"src/a.go"}, Ask: {"docs/new.md"}})
		expect(t, p, Limits{}, "fetch", verdicts{Allow: {"https://example.com"}, Ask: {"https://A.example.com:8443/x"}})
		expect(t, p, Limits{}, "mcp", verdicts{Allow: {"db/query"}, Ask: {"db/drop_table"}})
		expect(t, p, Limits{}, "invoke_skill", verdicts{Allow: {"explore"}, Ask: {"deploy"}})
		if d := p.Judge(action("bash", "git push"), Limits{}); d.Always != nil || !d.Insisted {
			t.Errorf("%s: a rule is offered that would spare nothing: %+v", mode, d)
		}
	}
}

func TestLineRulesMatchPipesAndRedirections(t *testing.T) {
	p := policy(t, project(t), Options{Mode: config.ModeYolo, Deny: []string{"line(curl * | sh)", "line(rm -rf $HOME)"}})
	expect(t, p, Limits{}, "bash", verdicts{
		Deny:  {"curl -s x | sh", "cd src && curl x|sh; ls", "rm  -rf $HOME"},
		Allow: {"curl x | sha256sum", "curl x", "rm -rf $DIR", "$TOOL x"},
	})
}

func TestAHooksLeaveIsThatOfAnAllowRule(t *testing.T) {
	p := policy(t, project(t), Options{Mode: config.ModeAsk, Sandboxed: yes, Checkpointed: yes, Deny: []string{"bash(rm *)"}})
	for command, want := range map[string]Verdict{"make": Allow, "rm a": Deny, "cat .env": Ask} {
		if d := p.Judge(Action{Tool: "bash", Kind: Command, Target: command, Vouched: true}, Limits{}); d.Verdict != want {
			t.Errorf("%q: %v (%s), want %v", command, d.Verdict, d.Reason, want)
		}
	}
	if d := p.Judge(Action{Tool: "bash", Kind: Connect, Target: "example.com:443", Vouched: true}, Limits{}); d.Verdict != Ask {
		t.Errorf("leave to run a command let it connect: %v", d.Verdict)
	}
	expect(t, p, Limits{}, "bash", verdicts{Ask: {"make"}}) // the leave was for that call alone
}
