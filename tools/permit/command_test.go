package permit

import (
	"slices"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/tools/sandbox"
)

func TestEveryPartIsJudged(t *testing.T) {
	root := project(t)
	for _, mode := range []config.Mode{config.ModeAsk, config.ModeAuto} {
		p := policy(t, root, Options{Mode: mode, Allow: []string{"bash(git log *)", "bash(head *)", "bash(make test)", "edit(notes.txt)"}})
		expect(t, p, Limits{}, "bash", verdicts{
			Allow: {
				"git log", "git  'log' --oneline", `g\it log -3 | head -1`, "git log 2>/dev/null", "git log 2>&1", "make test",
				"cd src && git log", "timeout 5 git log", "bash -c 'git log'", "git log > notes.txt", `git log "$(git log -1)"`,
				"for f in a b; do git log $f; done", "git log # ; touch x",
			},
			Ask: {
				"ls", "git logs", "git 'log x'", "make test install", "make $T", "git log; touch x", "git log && touch x", "git log | sh",
				"git log\ntouch x", "git log & touch x", "git log $(touch x)", "git log `touch x`", "git log <(touch x)", "git log > x",
				"git log >> x", "git log &> x", "git log >& x", "git log <> x", "{ git log; } > x", "> x", "git log > $F", "git log --output=x",
				"git log --output x", "git log <<E\n$(touch x)\nE", "git log ${x:-$(touch x)}", "GIT_PAGER=x git log", "PATH=.; git log",
				"for PATH in .; do git log; done", "export PATH=.; git log", "git() { head; }; git log", "git log $((x))", "./git log",
				"git -c core.pager=x log", "sudo git log", "env X=1 git log", "X=1 timeout 5 git log", "./timeout 5 git log",
				"bash -c 'git log; touch x'", "cd .. && git log", "cd $X && git log", "git log '", "$G log", "$BIN/git log", "head .env", "head .e*", "head harmless",
				"git log #\rtouch x", "head < /dev/tcp/localhost/1", "cd src; head ../.env", "head ~/.ssh/id_ed25519",
			},
		})
	}
}

func TestDenyHoldsInEveryMode(t *testing.T) {
	root := project(t)
	rules := []string{"bash(git push *)", "bash(curl *)", "read(secrets/**)", "edit(docs/**)"}
	denied := []string{
		"git push", "ls; git push origin", "/usr/bin/git push", "git -C . push", "git 'pu'sh", "X=1 git push", "env X=1 git push",
		"sudo -u me git push", "sudo -Eu me git push", "timeout -s KILL 5 curl x", "echo $(curl x)", "bash -lc 'curl x'", "eval curl x",
		"echo x | xargs -n 1 curl", `find . -exec curl {} \;`, "sh <<'E'\ncurl x\nE", "command curl", "nohup curl x &", "time curl x",
		"trap 'curl x' EXIT", "cat secrets/db.txt", "cat < secrets/db.txt", "cat sec*/*", "cat {secrets,src}/db.txt", "cat alias",
		"cd secrets && cat db.txt", "cp secrets/db.txt x", "tool --file=secrets/db.txt", "ls secrets", "echo x > docs/new.md",
		"sed -i s/a/b/ docs/a.md", "rm docs/a.md", `cat "$HOME/app/secrets/db.txt"`,
	}
	for _, mode := range []config.Mode{config.ModePlan, config.ModeAsk, config.ModeAuto, config.ModeYolo} {
		opts := Options{Mode: mode, Allow: []string{"bash"}, Sandboxed: yes, Checkpointed: yes}
		expect(t, policy(t, root, opts), Limits{Deny: rules}, "bash", verdicts{Deny: append(denied, "grep -r password .")})
		opts.Deny = rules
		want := verdicts{Deny: denied, Allow: {"git status", "echo git push", "cat docs/a.md", "grep secrets main.go", "grep -r x src", "git log $X"}}
		unsure := []string{"git $VERB", "$BIN/tool x", "$TOOL x", `eval "$X"`, "echo curl x | sh", "cur? x", "{curl,x}", `$'\x63url' x`, "echo push | xargs git"}
		if mode == config.ModeYolo {
			want[Deny] = slices.Concat(denied, unsure, []string{"rg password"})
		} else {
			want[Ask] = unsure
		}
		expect(t, policy(t, root, opts), Limits{}, "bash", want)
	}
}

func TestAutoAsksOnlyAboutWhatNoCheckpointReaches(t *testing.T) {
	root := project(t)
	opts := Options{Sandboxed: yes, Checkpointed: yes, Allow: []string{"bash(git *)", "bash(git push -f origin mine)"}}
	discarding := []string{"git clean -fdx", "git reset --har HEAD~1", "git stash drop", "git branch -D x", "git checkout -f"}
	expect(t, policy(t, root, opts), Limits{}, "bash", verdicts{
		Allow: append(discarding, "go test ./...", "git commit -am 'fix: x'", "rm -rf build", "rm $X", "find . -delete", "echo > run.log", "rm ../extra/x.txt",
			"echo .env >> .gitignore", "cat .env.example", "ls -la .env", "i=$((i+1)); echo $i", "python3 - <<'E'\nprint(1)\nE", "cat .git/config",
			"grep -r x --exclude=.env .", "$(go env GOPATH)/bin/staticcheck ./...", "git push -f origin mine"),
		Ask: {"git push -f", "git push origin :x", "git worktree remove -f ../x", "git -C ../notes reset --hard", "rm -rf .git", "rm -rf *e*/../.env", "if then", "$X"},
	})
	opts.Root = root + "/src"
	inFolder, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, inFolder, Limits{}, "bash", verdicts{Ask: discarding, Allow: {"git clean -nx", "git reset HEAD~1", "git stash"}})
}

func TestConfinement(t *testing.T) {
	root := project(t)
	readOnly := Limits{ReadOnly: true}
	for _, c := range []struct {
		mode                    config.Mode
		sandboxed, checkpointed bool
		limits                  Limits
		command                 string
		verdict                 Verdict
		confine                 sandbox.Level
	}{
		{config.ModeAuto, true, true, Limits{}, "make", Allow, sandbox.Project},
		{config.ModeAuto, true, true, Limits{}, "touch x", Allow, sandbox.Project},
		{config.ModeAuto, true, true, Limits{}, "rm -r build", Allow, sandbox.Project},
		{config.ModeAuto, true, true, Limits{}, "cat .env", Ask, sandbox.Project},
		{config.ModeAuto, true, true, Limits{}, "echo x > .git/hooks/pre-commit", Ask, sandbox.Project},
		{config.ModeAuto, true, true, Limits{}, "mkdir .stet", Ask, sandbox.Project},
		{config.ModeAuto, true, true, Limits{}, "npm install", Allow, sandbox.None},
		{config.ModeAuto, true, true, Limits{}, "npm install; make", Allow, sandbox.Project},
		{config.ModeAuto, true, true, readOnly, "npm install", Allow, sandbox.ReadOnly},
		{config.ModeAuto, true, false, Limits{}, "make", Ask, sandbox.Project},
		{config.ModeAuto, true, false, Limits{}, "ls", Allow, sandbox.Project},
		{config.ModeAuto, false, true, Limits{}, "ls", Ask, sandbox.None},
		{config.ModeAuto, false, true, Limits{}, "touch x", Allow, sandbox.None},
		{config.ModeAuto, false, true, Limits{}, "npm install", Allow, sandbox.None},
		{config.ModeAsk, true, true, Limits{}, "ls", Ask, sandbox.Project},
		{config.ModeAsk, true, true, readOnly, "ls", Ask, sandbox.ReadOnly},
		{config.ModePlan, true, true, Limits{}, "go vet", Allow, sandbox.ReadOnly},
		{config.ModePlan, true, true, Limits{}, "touch x", Deny, sandbox.None},
		{config.ModePlan, true, true, Limits{}, "cat .env", Ask, sandbox.ReadOnly},
		{config.ModePlan, true, true, Limits{}, "tool .env", Ask, sandbox.ReadOnly},
		{config.ModePlan, false, true, Limits{}, "git log | head", Allow, sandbox.None},
		{config.ModePlan, false, true, Limits{}, "touch x", Deny, sandbox.None},
		{config.ModePlan, false, true, Limits{}, "cat ../notes/a.txt", Ask, sandbox.None},
		{config.ModePlan, false, true, Limits{}, "grep -r KEY .", Ask, sandbox.None},
		{config.ModeYolo, true, true, Limits{}, "cat .env; rm -rf .git", Allow, sandbox.None},
		{config.ModeYolo, true, true, readOnly, "make", Allow, sandbox.ReadOnly},
		{config.ModeYolo, false, true, readOnly, "make", Deny, sandbox.None},
	} {
		d := policy(t, root, Options{
			Mode: c.mode, Allow: []string{"bash(touch *)", "unconfined(npm install *)"},
			Sandboxed: func() bool { return c.sandboxed }, Checkpointed: func() bool { return c.checkpointed },
		}).Judge(action("bash", c.command), c.limits)
		if d.Verdict != c.verdict || d.Confine != c.confine {
			t.Errorf("%+v: got %+v", c, d)
		}
	}
}

func TestAlwaysIsNarrow(t *testing.T) {
	root := project(t)
	for command, want := range map[string][]string{
		"go test ./... 2>&1 | tail -5":  {"bash(go test *)", "bash(tail *)"},
		"CGO_ENABLED=0 go build":        {"bash(CGO_ENABLED=0 go build *)"},
		"npm run test:unit -- -u":       {"bash(npm run test:unit *)"},
		"python3 -c 'print(2*3)'":       {"bash(python3 -c 'print(2*3)')"},
		"git push origin main":          {"bash(git push origin main)"},
		"make > out.txt":                {"bash(make)", "edit(./out.txt)"},
		"rm -rf build":                  {"bash(rm -rf build)"},
		"go vet && git reset --hard":    {"bash(git reset --hard)", "bash(go vet *)"},
		"rm -r build; git reset --hard": {"bash(git reset --hard)", "bash(rm -r build)"},
		"chmod +x *.go":                 nil,
		"make $TARGET":                  nil,
		"cat .env":                      {"bash(cat *)", "read(./.env)"},
	} {
		p := policy(t, root, Options{Mode: config.ModeAsk})
		d := p.Judge(action("bash", command), Limits{})
		if d.Verdict != Ask || !slices.Equal(d.Always, want) {
			t.Errorf("%s: %v with %q, want %q", command, d.Verdict, d.Always, want)
		}
		if err := p.Allow(d.Always...); err != nil {
			t.Fatal(err)
		}
		if again := p.Judge(action("bash", command), Limits{}); (again.Verdict == Allow) != (want != nil) {
			t.Errorf("%s after always: %+v", command, again)
		}
	}
}

func TestHugeCommands(t *testing.T) {
	p := policy(t, project(t), Options{Sandboxed: yes, Checkpointed: yes})
	expect(t, p, Limits{}, "bash", verdicts{Deny: {"echo " + strings.Repeat("x", maxCommand)}, Ask: {strings.Repeat("nice ", 100) + "ls"}})
	for _, opener := range []string{"(", "$(", "{ ", "cd a;", "x ", "${x:-", "a|"} {
		command := strings.Repeat(opener, maxCommand/len(opener))
		if d := p.Judge(action("bash", command), Limits{}); len(d.Reason) > 1000 {
			t.Errorf("%q repeated has a reason of %d bytes", opener, len(d.Reason))
		}
	}
}

func FuzzCommandRules(f *testing.F) {
	for _, seed := range []string{
		"git log -3 | head", "echo 'a b' \"$x\" > out", "X=1 make a=b", "bash -c 'ls; (pwd)'", `find . -exec wc {} \;`, "cat <<E\n$(ls)\nE",
		"xargs -I", "git --output", "mv a", "sed -n 1p", "awk -F", "cat {a,b}/[x", "tool ''", "'if' x", "export a=1", "git -C", "tool a:*",
	} {
		f.Add(seed, "bash(git log *)")
	}
	f.Add("ls", "read(**/{a,b}/[c]*)")
	root := project(f)
	f.Fuzz(func(t *testing.T, command, text string) {
		bash := action("bash", command)
		if CheckRule(text) == nil {
			before := policy(t, root, Options{Sandboxed: yes, Checkpointed: yes}).Judge(bash, Limits{})
			after := policy(t, root, Options{Sandboxed: yes, Checkpointed: yes, Deny: []string{text}}).Judge(bash, Limits{})
			if after.Verdict < before.Verdict {
				t.Fatalf("a deny rule loosened %+v to %+v", before, after)
			}
		}
		p := policy(t, root, Options{Mode: config.ModeAsk})
		d := p.Judge(bash, Limits{})
		if err := p.Allow(d.Always...); err != nil {
			t.Fatal(err)
		}
		if again := p.Judge(bash, Limits{}); len(d.Always) > 0 && again.Verdict != Allow {
			t.Fatalf("%q did not spare the question: %+v", d.Always, again)
		}
		if joined := "unlisted-tool\n" + command; !strings.Contains(command, "unlisted") && (ReadOnly(joined) || p.Judge(action("bash", joined), Limits{}).Verdict == Allow) {
			t.Fatalf("%q let another command through", d.Always)
		}
	})
}

func BenchmarkJudgeCommand(b *testing.B) {
	p := policy(b, project(b), Options{Sandboxed: yes, Checkpointed: yes, Deny: []string{"read(secrets/**)", "bash(git push *)"}})
	for b.Loop() {
		p.Judge(action("bash", "cd src && go test ./... 2>&1 | grep -v ok | tail -20"), Limits{})
	}
}

func TestAReasonCountsThePartsThatItDoesNotName(t *testing.T) {
	p := policy(t, project(t), Options{Mode: config.ModeAsk})
	d := p.Judge(action("bash", strings.Repeat("make; ", maxParts+1)+"rm -r src; make >log"), Limits{})
	if want := "no rule allows `make` and 3 more"; d.Reason != want || d.Always != nil {
		t.Errorf("got %q with %q, want %q", d.Reason, d.Always, want)
	}
}
