package tools

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"stet/internal/config"
	"stet/internal/files/realpath"
	"stet/tools/permit"
	"stet/tools/sandbox"
)

// planted is in every file that the model must not see. It has no shape by which it would be blanked.
const planted = "PLANTED words"

// A boxFixture runs calls in a real sandbox, in the project ~/work/app of a made-up home folder.
type boxFixture struct {
	*fixture
	home  string
	mu    sync.Mutex
	asked []Approval
}

// newBoxFixture takes files by their paths from the project.
func newBoxFixture(t testing.TB, files map[string]string) *boxFixture {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux and git")
	}
	r := &boxFixture{fixture: newFixture(t, config.ModeAuto), home: realpath.Of(t.TempDir())}
	r.dir = r.home + "/work/app"
	t.Setenv("HOME", r.home)
	for name := range strings.FieldsSeq("XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME GOPATH GOMODCACHE GOCACHE CARGO_HOME GIT_CONFIG_GLOBAL npm_config_userconfig") {
		t.Setenv(name, "")
		must(t, os.Unsetenv(name))
	}
	r.put("../../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	r.put("main.txt", "main\n")
	for name, text := range files {
		r.put(name, text)
	}
	return r
}

// open starts stet anew, with rules that start with - as deny rules.
func (r *boxFixture) open(mode config.Mode, rules ...string) *boxFixture {
	opts, yes := r.opts, func() bool { return true }
	opts.Root, opts.Sandbox = r.dir, sandbox.New(sandbox.Options{Root: r.dir, Hidden: []string{r.home + "/.stet-data"}, Home: r.home + "/.stet-data/home"})
	r.Cleanup(opts.Sandbox.Close)
	if err := opts.Sandbox.Available(); err != nil {
		r.Skip("no sandbox: ", err)
	}
	policy := permit.Options{Root: r.dir, Mode: mode, Private: []string{r.home + "/.stet-data"}, Sandbox: opts.Sandbox, Sandboxed: yes, Checkpointed: yes, Watched: watched}
	for _, rule := range rules {
		if denied, ok := strings.CutPrefix(rule, "-"); ok {
			policy.Deny = append(policy.Deny, denied)
		} else {
			policy.Allow = append(policy.Allow, rule)
		}
	}
	var err error
	opts.Policy, err = permit.New(policy)
	must(r, err)
	r.Executor = New(opts)
	r.Cleanup(r.Close)
	return r.answers(No)
}

func (r *boxFixture) answers(choice Choice) *boxFixture {
	r.caller.Approve = func(_ context.Context, q Approval) Answer {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.asked = append(r.asked, q)
		return Answer{Choice: choice}
	}
	return r
}

// wasAsked checks the questions since it was last called, by the rules that they offered.
func (r *boxFixture) wasAsked(rules ...string) []Approval {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	var got []string
	for _, q := range r.asked {
		got = append(got, strings.ReplaceAll(strings.Join(q.Always, " "), r.home, "~"))
	}
	asked := r.asked
	if !slices.Equal(got, rules) {
		r.Fatalf("asked %q, want %q\n%+v", got, rules, asked)
	}
	r.asked = nil
	return asked
}

// person runs a script outside the sandbox.
func (r *boxFixture) person(script string) string {
	r.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = r.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// script runs commands from a file, where no look at the command line can tell what they do.
func (r *boxFixture) script(text string) result {
	r.Helper()
	must(r, os.WriteFile(r.opts.Sandbox.Locate("/tmp/made-up-script").Host, []byte(text+"\n"), 0o600))
	return r.bash("bash -e /tmp/made-up-script")
}

func (r *boxFixture) needsWatcher() {
	if !watched() {
		r.Skip("needs a command's calls to be watched")
	}
}

func (r result) lacks(part string) result {
	r.t.Helper()
	if strings.Contains(r.Text, part) {
		r.t.Fatalf("%q in: %.1500s", part, r.Text)
	}
	return r
}

// blocked checks that a block is named to the model and to the person.
func (r result) blocked(what string) {
	r.t.Helper()
	if !strings.Contains(r.Text, "the sandbox blocked "+what) || !strings.Contains(r.Effect.Summary, what) || len(r.Effect.Blocks) == 0 {
		r.t.Fatalf("the block of %s is not named in %q: %s", what, r.Effect.Summary, r.Text)
	}
}

func TestSandboxShowsNothingElseOfTheHomeFolder(t *testing.T) {
	files := map[string]string{".npmrc": "//r.example.com/:_authToken=" + planted, ".env": planted, "deep/er/.env.local": planted, "deep/tls.key": planted}
	for name := range strings.FieldsSeq(`work/other/.env work/other/id_rsa work/other/notes.txt .bashrc .zsh_history .python_history .ssh/config
		.config/agent/key.json .local/share/agent/auth.json .cargo/credentials.toml .stet-data/keys Documents/tax.txt .cache/agent/x`) {
		files["../../"+name] = planted
	}
	files["../../.npmrc"] = "registry=https://me:PLANTED@r.example.com/\n//r.example.com/:_authToken=" + planted + "\n"
	files["../../.cargo/registry/a.rs"] = "crate"
	r := newBoxFixture(t, files)
	r.person(`git config --global http.extraHeader "` + planted + `"; git config --global alias.st status`)
	for _, mode := range []config.Mode{config.ModeAuto, config.ModePlan} {
		r.open(mode)
		r.bash("grep -rsn PLANTED .. ~ . /tmp || true").says("shows only part of ~").lacks("PLANTED")
		r.script("cat ~/.npmrc ~/.cargo/registry/a.rs; git config alias.st").says("registry=https://r.example.com/", "crate", "status").lacks("PLANTED")
		if !watched() && mode == config.ModeAuto {
			r.wasAsked("read(./.env)", "read(./.npmrc)")
		}
		r.wasAsked()
		r.script("cat /etc/shadow").fails().lacks("root:")
		r.bash("cat ~/.bashrc").fails("declined")
		r.read("~/.bashrc").fails("declined")
		r.bash("cat .npmrc").fails("declined")
		r.read(".npmrc").fails("declined")
		r.wasAsked("read(~/.bashrc)", "read(~/.bashrc)", "read(./.npmrc)", "read(./.npmrc)")
	}
}

func TestSandboxOpensAPathOnceOrAlways(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"../lib/a.txt": "A", "../lib/b.txt": "B", "../lib/.env": planted, "../../.toolrc": "rc"}).open(config.ModeAuto)
	r.answers(Once).bash("ls ../lib; cat ../lib/a.txt ~/.toolrc").says("b.txt", "Arc")
	r.wasAsked("read(~/.toolrc) read(~/work/lib/**)")
	r.script("ls -A .. ~ | xargs").says("..: app").lacks("lib").lacks(".toolrc")
	r.answers(Always).read("../lib/a.txt").says("A")
	r.wasAsked("read(~/work/lib/**)")
	r.script("cat ../lib/b.txt; grep -rs PLANTED ../lib || true").says("B").lacks("PLANTED")
	r.answers(No).bash("touch ../lib/new").fails()
	r.answers(Once).bash("touch ../lib/new; mkdir -p ../fresh/sub; echo 1 > ~/report.txt").says()
	r.wasAsked("edit(~/work/lib/**)", "edit(~/report.txt) edit(~/work/fresh) edit(~/work/lib/**)")
	r.person("test -e ../lib/new -a -d ../fresh/sub -a -s ~/report.txt")
}

func TestSandboxTakesALinkedDotfileForThePersons(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"../../dot/vimrc": "rc", "../../dot/other": planted})
	r.person("ln -s dot/vimrc ~/.vimrc")
	r.open(config.ModeAuto).answers(Once).bash("cat ~/.vimrc; grep -rs PLANTED ~ || true").says("rc").lacks("PLANTED")
	r.bash("rm ~/.vimrc").says()
	r.wasAsked("read(~/dot/vimrc)", "")
	r.person("test ! -L ~/.vimrc -a -e ~/dot/vimrc")
}

func TestSandboxAsksWhileTheCommandWaits(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"../lib/a.txt": "A", "../lib/b.txt": "B", "../../.tool/rc": "rc"}).open(config.ModeAuto)
	r.needsWatcher()
	r.answers(Once).script("echo ran >> runs; cat ../lib/a.txt; ls ../lib; echo new > ../lib/c.txt; echo out > ../out.txt").says("Aa.txt\nb.txt")
	r.wasAsked("read(~/work/lib/**)", "edit(~/work/lib/**)", "edit(~/work/out.txt)")
	r.holds("runs", "ran\n")
	r.holds("../lib/c.txt", "new\n")
	r.holds("../out.txt", "out\n")

	r.caller.Approve = nil
	r.script("cat ../lib/a.txt 2>/dev/null | cat; true").says("read(" + r.home + "/work/lib/**)").blocked("reading ~/work/lib/a.txt")
	r.script("cat ~/.tool/rc 2>/dev/null || true").says("read(" + r.home + "/.tool/rc)").blocked("reading ~/.tool/rc")
	r.script("ls ../lib").fails("~/work/lib exists, but is out of the sandbox's sight")
	r.put("go.mod", "replace example.com/lib => ../lib\n")
	r.put("../lib/go.mod", "")
	r.bash("go build").fails("read(" + r.home + "/work/lib/**)")
	r.script("echo x > ~/lost.txt").fails().blocked("changing ~/lost.txt")
	r.script("echo 'Read-only file system; Connection refused'; cat missing").fails().lacks("sandbox")
}

func TestSandboxAndFileToolsShareTheirOwnFolders(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"../../go/pkg/mod/m@v1/a.go": "package m", "../../go/pkg/mod/m@v1/test.key": "fixture", "../../.ssh/id_rsa": planted})
	r.open(config.ModeAuto)
	name := "/tmp/" + filepath.Base(filepath.Dir(r.home)) + ".txt"
	r.bash("echo one > " + name + "; mkdir -p ~/.config/tool; echo two > ~/.config/tool/rc; ln -s " + name + " /tmp/link").says()
	r.read(name).says("one")
	r.read("/tmp/link").says("one")
	r.read("~/.config/tool/rc").says("two")
	r.edit(name, "one", "three").is("edited at line 1")
	r.write("/tmp/made/by/write", "four").says("exists only in the sandbox")
	r.write("ours", "five").is("wrote 1 line")
	r.bash("cat "+name+" /tmp/made/by/write").says("three", "four")
	r.do(callOf("grep", grepArgs{Pattern: "four", Path: "/tmp/made"})).says("/tmp/made/by/write")
	r.read("~/go/pkg/mod/m@v1/a.go").says("package m")
	r.do(callOf("grep", grepArgs{Pattern: "fixture", Path: "~/go/pkg/mod"})).says("test.key")
	r.wasAsked()
	r.person("test ! -e " + name + " -a ! -e ~/.config/tool")
	r.open(config.ModeAuto).bash("cat ~/.config/tool/rc").says("two")

	r.script("ln -s ~/.ssh/id_rsa /tmp/key").says()
	r.read("/tmp/key").fails("declined")
	r.edit("~/go/pkg/mod/m@v1/a.go", "m", "n").fails()
	r.bash("sed -i s/m/n/ ~/go/pkg/mod/m@v1/a.go").fails("declined")
	r.needsWatcher()
	r.script("echo patched >> ~/go/pkg/mod/m@v1/a.go").fails().blocked("changing ~/go/pkg/mod/m@v1/a.go")
	r.answers(Once).script("mkdir ~/go/bin; echo x > ~/go/bin/tool").says()
	r.holds("../../go/bin/tool", "x\n")
}

func TestSandboxLeavesNoTraceInTheProject(t *testing.T) {
	r := newBoxFixture(t, nil).open(config.ModeAuto)
	r.person("rm main.txt")
	r.script("ls -A").is("(no output)")
	r.script("cat .mcp.json").fails("No such file")
	r.person("git init -q ../origin; git -C ../origin commit -q --allow-empty -m first")
	r.answers(Once).bash("git clone -q ../origin .").says()
	r.needsWatcher()
	r.person("echo A=12345 > .env; mkdir .vscode; echo {} > .vscode/tasks.json")
	const list = "ls -lA --time-style=full-iso | tail -n +2 | cut -c1-10,24-"
	if inside := strings.TrimSpace(r.script(list).Text); inside != r.person(list) {
		t.Errorf("inside:\n%s\noutside:\n%s", inside, r.person(list))
	}
}

func TestSandboxGivesProgramsTheirEnvFile(t *testing.T) {
	r := newBoxFixture(t, map[string]string{".env": "PORT=3000\n", ".env.test": "MODE=test\n", "test.key": "fixture\n", "node_modules/a/x.key": "dep\n"})
	r.person("git init -q; git add .env.test test.key; git commit -qm first")
	r.open(config.ModeAuto).answers(Always).script(". ./.env; echo port $PORT").says("port 3000")
	r.script(". ./.env; echo port $PORT; cat .env.test test.key node_modules/a/x.key").says("port 3000", "MODE=test", "fixture", "dep")
	r.read("test.key").says("fixture")
	r.wasAsked("read(./.env)")

	r.person("echo " + planted + " >> test.key")
	r.open(config.ModeAuto).script("cat test.key").fails().lacks("PLANTED")
	r.bash("git add -A; git status --short").says().lacks(".env\n")
	r.needsWatcher()
	r.put("api/.env", planted)
	for _, attempt := range []string{"cat .env", "cat api/.env", "mv api/.env x; cat x", "ln api/.env x; cat x", "ln -s api/.env l; cat l", "cat <> api/.env"} {
		r.script(attempt).fails("the sandbox blocked").lacks("PLANTED").lacks("3000")
	}
	r.asked = nil
	r.script("echo made > server.key; cat server.key").says("made")
	r.bash("cat server.key; cp .env.test .env.new; cat .env.new").says("made", "MODE")
	r.wasAsked()
	r.answers(Once).bash("cp -r api /tmp/copy; ls -A /tmp/copy").says(".env")
	r.wasAsked("read(api/.env)")
	r.answers(No)
	r.put("server.key", planted)
	r.script("cat server.key").fails().blocked("reading server.key")
}

func TestSandboxEnforcesDenyRulesOnScripts(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"config/prod/db": planted, "config/dev": "", "a/b/c.dump": planted, "schema/1.sql": "kept"})
	r.open(config.ModeAuto, "-read(config/prod/**)", "-read(*.dump)", "-edit(schema/**)")
	for _, attempt := range []string{"cat config/prod/db", "cat a/b/c.dump", "perl -e 'rename q(config), q(other) or die'"} {
		r.script(attempt).fails().lacks("PLANTED")
	}
	r.script("perl -e 'rename q(config/dev), q(dev) or die'").says()
	r.needsWatcher()
	r.script("echo x > schema/1.sql").fails("edit(schema/**)").blocked("changing schema/1.sql")
	r.person("git init -q; git add -A; git commit -qm first")
	r.bash("git status --short; git commit -qam nothing || git show --stat --format=").says("config/prod/db")
	r.wasAsked()
}

func TestSandboxAsksBeforeACommandLeavesIt(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"../../bin/docker": "#!/bin/sh\necho ran >> runs; ls ~/Documents\n", "../../Documents/seen": ""})
	r.person("chmod +x ~/bin/docker; git init -q; git remote add origin git@example.com:a/b.git; git config commit.gpgsign true")
	t.Setenv("PATH", r.home+"/bin:"+os.Getenv("PATH"))
	r.open(config.ModeAuto)
	for _, command := range []string{"docker ps", "git add -A && git commit -m x", "git push", "make test && git push", "# unconfined\nmake deploy"} {
		r.bash(command).fails("declined")
	}
	for _, q := range r.wasAsked("unconfined(docker ps *)", "unconfined(git commit *)", "unconfined(git push *)", "", "unconfined(make deploy)") {
		if q.Heading != "Leave the sandbox?" || !strings.Contains(q.Reason, "outside the sandbox") {
			t.Errorf("%+v does not say that it leaves the sandbox", q)
		}
	}
	r.answers(Always).bash("docker ps").says("seen")
	r.bash("docker ps -a | head -1").says("seen")
	r.wasAsked("unconfined(docker ps *)")
	r.holds("runs", "ran\nran\n")
	r.answers(No).bash("docker ps; grep -r x ~").fails("declined")
	r.open(config.ModePlan).bash("# unconfined\nls").fails("denied")
}

func TestSandboxAsksAboutTheHostsSockets(t *testing.T) {
	r := newBoxFixture(t, nil).open(config.ModeAuto)
	for _, path := range []string{r.home + "/s", r.dir + "/s"} {
		listener, err := net.Listen("unix", path)
		must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		dial := fmt.Sprintf("perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(q(%s)) or die $!'", path)
		refused := r.answers(No).script(dial).fails()
		if watched() {
			refused.blocked("the connection to " + path)
			r.answers(Once).script(dial).says()
			rule := "connect(" + strings.Replace(path, r.home, "~", 1) + ")"
			r.wasAsked(rule, rule)
		}
	}
}

func TestSandboxChangesNothingInPlanMode(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"try.sh": "echo x > /tmp/x && echo x > main.txt"}).open(config.ModePlan, "edit(../**)")
	out := r.bash("sh try.sh").fails()
	r.holds("main.txt", "main\n")
	if watched() {
		out.blocked("changing main.txt")
	}

	r.put("../lib/a.txt", "A")
	r.caller.Limits.ReadOnly = true
	r.open(config.ModeYolo).bash("ls ../lib; sh try.sh").fails("a.txt")
	r.holds("main.txt", "main\n")
	r.wasAsked()
}

// Whatever a file is called and wherever it lies, the read tool and a script agree on whether it can be had unasked.
func TestSandboxAndReadAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	dirs := strings.Fields(". a a/b node_modules/m .. ../other ../.. ../../.config/t ../../go/pkg/mod/m ../../.cargo/registry ../../.cargo ../../.stet-data ../open")
	names := []string{"x.txt", "a b", ".env", ".env.example", "K.PEM", "cert.pem", "id_rsa", "é.key"}
	files := map[string]string{}
	for range 40 {
		files[dirs[random.IntN(len(dirs))]+"/"+names[random.IntN(len(names))]] = "content"
	}
	r := newBoxFixture(t, files).open(config.ModeAuto, "read(../open/**)")
	r.needsWatcher()
	for name := range files {
		if byTool, byScript := r.read(name), r.script("cat '"+name+"'"); byTool.Failed != byScript.Failed {
			t.Errorf("%s: read says %q, and a script %q", name, byTool.Text, byScript.Text)
		}
	}
}

func TestSandboxAsksAboutAJobThatDeletesUnrecorded(t *testing.T) {
	r := newBoxFixture(t, nil).open(config.ModeAuto)
	out := r.do(callOf("bash", bashArgs{Command: "rm main.txt", Background: true}))
	if watched() {
		out.says("[job ")
	} else {
		out.fails("declined")
	}
}

func BenchmarkConfinedCommand(b *testing.B) {
	r := newBoxFixture(b, map[string]string{".env": "A=1"})
	r.person("git init -q; git add main.txt; git commit -qm first")
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			r.open(config.ModeAuto).bash("true").says()
		}
	})
	b.Run("later", func(b *testing.B) {
		for r.open(config.ModeAuto); b.Loop(); {
			r.bash("true").says()
		}
	})
}

func TestSandboxFollowsACommandFromFolderToFolder(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"web/src/a.txt": "a\n", "static/keep": "", "../static/other": planted, "../main.txt": planted, ".env": "A=1\n"}).open(config.ModeAuto)
	r.needsWatcher() // otherwise the first command is asked about .env
	for _, command := range []string{
		"cd web && cp src/a.txt ../static/", "cd web\necho x > ../out.txt\ncat ../main.txt", "mkdir -p build && cd build && ls .. && cd .. && rm -r build",
		"(cd web/src && touch ../../one); touch two", "pushd web/src && touch ../../three && popd && touch four", "cd web; cd -; cd web/src; touch ../../five",
		"bash -c 'cd web && touch ../six'; touch seven", "cd /tmp && mkdir -p t/.vscode && cd t && echo {} > .vscode/settings.json && echo B=2 > .env",
		`cd "$(mktemp -d)" && echo B=2 > .env && cat .env`,
	} {
		r.bash(command).says().lacks("sandbox")
	}
	r.wasAsked()
	r.person("ls one two three four five six seven out.txt static/a.txt")
	r.bash("cd web && cat ../.env").fails()
	r.bash("(cd web); cat ../main.txt").fails()
	r.wasAsked("read(./.env)", "read(~/work/main.txt)")
	r.bash("cd missing; cat .env").lacks("A=1")
}

func TestSandboxAsksAboutASettingAndNotItsTemporaryFile(t *testing.T) {
	r := newBoxFixture(t, map[string]string{".vscode/settings.json": "one\n", ".env": "A=1\n"}).open(config.ModeAuto)
	r.needsWatcher()
	r.script("chmod -R u+w .").says()
	r.script("sed -i s/one/two/ .vscode/settings.json").fails().blocked("changing .vscode/settings.json")
	r.wasAsked("edit(.vscode/settings.json)")
	r.answers(Always).bash("sed -i s/one/two/ .vscode/settings.json").says()
	r.script("cd .vscode; echo three > settings.json.tmp; chmod 600 settings.json.tmp; mv settings.json.tmp settings.json").says()
	r.wasAsked("edit(.vscode/settings.json)")
	r.answers(No).script("echo x > .vscode/tasks.tmp")
	if got := r.person("ls .vscode; cat .vscode/*"); got != "settings.json\nthree" {
		t.Errorf("left %q", got)
	}
	r.answers(Once).script("mv .vscode/settings.json .; mv settings.json .vscode").says()
	r.script("rm -rf .vscode").says()
	r.person("test ! -e .vscode")
}

func TestSandboxSaysWhyACommandFindsNoOtherProcess(t *testing.T) {
	r := newBoxFixture(t, nil).open(config.ModeAuto)
	r.bash("kill 4242").fails("stop a job with the job tool")
	r.bash("sleep 60 & kill $!; wait").lacks("sandbox")
	r.bash("sleep 60 &")
	r.script("kill 4242").fails("stop a job with the job tool")
}

func TestSandboxNamesWhereALinkLeadsAndNoRoutineLook(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"../data/a": planted, "../lib/index.js": planted, "../package.json": "{}", "../../.inputrc": "#"})
	r.person("ln -s ../data data; mkdir node_modules; ln -s ../../lib node_modules/lib")
	r.open(config.ModeAuto).needsWatcher()
	r.script("ls data/").fails("~/work/data exists")
	r.script("cd data").fails("~/work/data exists")
	r.script(`test -e node_modules/lib || { echo "Cannot find module 'lib'"; exit 1; }`).fails("~/work/lib exists")
	r.script("cat ../package.json ~/.inputrc 2>/dev/null || echo $npm_config_update_notifier").is("false\n")
	r.script("cat ../package.json").fails("~/work/package.json")
	r.wasAsked()
}

func TestSandboxAsksTwiceAtMostAboutAFolderOfSettings(t *testing.T) {
	r := newBoxFixture(t, map[string]string{".claude/commands/a.md": "a\n"}).open(config.ModeAuto)
	r.needsWatcher()
	r.answers(Once).script("for name in a b c d; do echo text > .claude/commands/$name.md; done").says()
	r.wasAsked("edit(.claude/commands/a.md)", "edit(.claude/**)")
}

func TestSandboxLetsHuskyWriteItsScriptsAgain(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs Node")
	}
	r := newBoxFixture(t, map[string]string{".husky/_/h": "same", ".husky/_/husky.sh": "same"}).open(config.ModeAuto)
	r.needsWatcher()
	const install = `node -e "fs.rmSync('.husky/_/husky.sh'); for (f of ['h', 'husky.sh']) fs.writeFileSync('.husky/_/' + f, '%s')"`
	r.script(strings.Replace(install, "%s", "same", 1)).says().lacks("sandbox")
	r.wasAsked()
	r.script(strings.Replace(install, "%s", "other", 1)).blocked("a change to .husky/_/h")
	r.holds(".husky/_/h", "same")
}

func TestSandboxAsksNothingAboutWhatOnlyLooksRisky(t *testing.T) {
	r := newBoxFixture(t, map[string]string{".env": "A=" + planted})
	r.person("git init -q")
	r.open(config.ModeAuto).needsWatcher()
	for _, command := range []string{
		`SAY=echo; $SAY hi`, `eval "$(echo echo hi)"`, "echo 'echo hi' | sh", "git commit -q --allow-empty -m .env; git log --grep .env --oneline",
		"echo a/b | cut -d / -f 1 | awk -F / 1", "tar cf /tmp/a.tar --exclude=.env --exclude .env main.txt",
	} {
		r.bash(command).says().lacks("sandbox")
	}
	r.wasAsked()
	r.bash(`eval "$(echo cat .env)"`).lacks(planted).blocked("reading .env")
	r.open(config.ModeAuto, "-bash(git push *)").bash("$GIT push").fails("declined")
}

func TestSandboxDoesNotTakeACommandsDescriptorsForStets(t *testing.T) {
	r := newBoxFixture(t, map[string]string{"../../log": ""}).open(config.ModeAuto)
	log, err := os.Open(r.home + "/log")
	must(t, err)
	defer func() { _ = log.Close() }()
	r.bash(fmt.Sprintf("exec %d>out; echo a > /dev/fd/%[1]d; echo b | tee -a /proc/self/fd/%[1]d /dev/stderr", log.Fd())).says()
	r.wasAsked()
	r.holds("out", "a\nb\n")
}
