package cli_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"stet/internal/llm/sim"
)

// twoTurns leaves a=1 and b after the first turn, and a=2 and d/c after the second.
func (u user) twoTurns() (first, second result) {
	u.will(bash("echo 1 >a; echo b >b"))
	first = u.turn("Turn-one")
	u.will(bash("echo 2 >a; rm b; mkdir d; echo c >d/c"))
	return first, u.turn("Turn-two", "--continue")
}

func (u user) filesAre(a, b, c string) {
	u.t.Helper()
	equal(u.t, "a, b and d/c", [3]string{u.read("a"), u.read("b"), u.read("d/c")}, [3]string{a, b, c})
}

func (u user) head() string {
	for _, n := range u.tree() {
		if n.Head {
			return n.ID
		}
	}
	return ""
}

type rewound struct {
	Back     string   `json:"back"`
	Restored []string `json:"restored"`
	Left     []string `json:"left"`
}

func TestRewind(t *testing.T) {
	u := newUser(t)
	first, second := u.twoTurns()
	holds(t, strings.Join(strings.Fields(u.ok("tree")), " "), "2 "+first.Node+" ", "2 files +2 -0 $0.00", " ● Turn-one", "you are here")
	holds(t, u.ok("tree", "--steps"), "result bash echo 1")
	holds(t, u.ok("rewind", first.Node, "--dry-run"), "delete   d/c")
	u.filesAre("2\n", absent, "c\n")

	r := decode[rewound](t, u.ok("rewind", first.Node, "--json"))
	equal(t, "the outcome", r.Back+" "+strings.Join(r.Restored, " "), second.Node+" a b d/c")
	u.filesAre("1\n", "b\n", absent)
	equal(t, "the head", u.head(), first.Node)
	if hit := *u.turn("Instead", "--continue").Usage.Hit; hit < 0.95 || u.last().Contains("Turn-two") {
		t.Errorf("the branch hit %v, or holds the turn that it left", hit)
	}

	u.turn("Another session")
	u.ok("rewind", second.Node, "--session", first.Session)
	u.filesAre("2\n", absent, "c\n")
	u.ok("rewind", "1", "--files-only")
	u.filesAre(absent, absent, absent)
	u.turn("Still here", "--continue")
	equal(t, "whether the conversation stayed", u.last().Contains("Turn-two"), true)
	u.ok("rewind", first.Node, "--conversation-only")
	u.filesAre(absent, absent, absent)
}

func TestRewindSparesOtherPeoplesWork(t *testing.T) {
	u := newUser(t)
	first, _ := u.twoTurns()
	u.write("a", "mine")
	o := u.exits(0, u.run("rewind", first.Node))
	holds(t, o.out+o.err, "CONFLICT a", "--force")
	u.filesAre("mine", "b\n", absent)

	back := decode[rewound](t, u.ok("rewind", first.Node, "--force", "--json")).Back
	u.filesAre("1\n", "b\n", absent)
	u.ok("rewind", back)
	equal(t, "a", u.read("a"), "mine")
}

func TestRewindAfterACommitLeavesTheFiles(t *testing.T) {
	u := newUser(t)
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = u.Root, u.Env
		check(t, cmd.Run())
	}
	git("init")
	first, _ := u.twoTurns()
	git("add", ".")
	git("commit", "-m", "Keep")
	index := u.read(".git/index")
	equal(t, "what was left", strings.Join(decode[rewound](t, u.ok("rewind", first.Node, "--json")).Left, " "), "a b d/c")
	u.filesAre("2\n", absent, "c\n")
	u.ok("rewind", first.Node, "--force")
	u.filesAre("1\n", "b\n", absent)
	equal(t, "git's index", u.read(".git/index"), index)
}

func TestExport(t *testing.T) {
	u := newUser(t)
	u.will(bash("echo '```'"))
	first := u.turn("Turn-one")
	u.turn("Turn-two", "--continue")
	holds(t, u.ok("export"), "## You\n\nTurn-one", "````\nbash echo", "Turn-two")
	equal(t, "whether a cut export holds the rest", strings.Contains(u.ok("export", "--node", first.Node), "Turn-two"), false)
	var ids []string
	for line := range strings.Lines(u.ok("export", first.Session, "--format", "JSONL")) {
		ids = append(ids, decode[node](t, line).ID)
	}
	equal(t, "the nodes", strings.Join(ids, " "), "1 2 3 4 5 6 7")
}

func TestAuditFailsOnAnUndeclaredBreak(t *testing.T) {
	u := newUser(t)
	provider := "[providers.own]\nbase_url = \"" + u.URL + "/v1\"\napi_key_env = \"OPENAI_API_KEY\"\n"
	u.configure(provider + `wire = "responses"`)
	u.turn("Turn-one", "--model", "own/model")
	u.ok("audit")
	u.configure(strings.Replace(provider, "/v1", "", 1) + `wire = "anthropic"`)
	u.turn("Turn-two", "--from", "2")
	requests := len(u.Sim.Ledger())
	u.fails(1, "undeclared break", "audit")
	holds(t, u.exits(1, u.run("audit", "--json")).out, `"cause":"history_changed"`)
	equal(t, "requests", len(u.Sim.Ledger()), requests)
}

func TestRemoveAndPrune(t *testing.T) {
	u := newUser(t)
	u.will(bash("echo only-in-a-checkpoint | tr o 0 >a"))
	removed, old, fresh := u.turn("One"), u.turn("Two"), u.turn("Three")
	holds(t, u.ok("sessions", "rm", removed.Session, removed.Session), "Removed 1 session and ")
	then := time.Now().AddDate(0, 0, -31)
	check(t, os.Chtimes(u.file(old.Session), then, then))
	holds(t, u.ok("sessions", "prune"), "Removed 1 session")

	finish := u.busy("Four", "--continue")
	u.fails(1, "another stet is using it", "sessions", "rm", fresh.Session)
	u.fails(1, "another stet is using it", "sessions", "purge", "2")
	u.fails(0, "kept session "+fresh.Session, "sessions", "prune", "--days", "0", "--all")
	u.exits(0, finish())
	equal(t, "the sessions left", len(u.sessions()), 1)
	holds(t, u.ok("sessions", "--all"), fresh.Session, u.Root, "Three")
}

func TestManyInstancesInOneProject(t *testing.T) {
	u := newUser(t)
	u.Sim.Set(func(o *sim.Options) {
		o.Script = func(p *sim.Prompt) sim.Reply {
			if tail := p.Tail(); len(p.Results()) == 0 {
				name := tail[len(tail)-1:]
				return sim.Reply{Calls: []sim.Call{call("write", "file", name, "text", name), bash("cp " + name + " copy-" + name)}}
			}
			return sim.Reply{Text: "Done."}
		}
	})
	running := map[string]*process{}
	for name := range strings.SplitSeq("abcdefgh", "") {
		running[name] = u.start(u.Command(turnArgs("Make " + name)...))
	}
	made := map[string]string{}
	for name, p := range running {
		made[name] = u.resultOf(u.exits(0, p.wait())).Session
		equal(t, "copy-"+name, u.read("copy-"+name), name)
	}
	equal(t, "sessions", len(u.sessions()), len(running))
	u.ok("rewind", "1", "--session", made["a"])
	for name := range running {
		equal(t, "whether "+name+" was undone", u.read(name) == absent, name == "a")
	}
}

func TestOneSessionOpenedTwice(t *testing.T) {
	u := newUser(t)
	u.turn("Shared")
	finish := u.busy("Slow", "--continue")
	holds(t, u.exits(0, u.run("-p", "Quick", "--continue")).err, "a branch of its own")
	u.exits(0, finish())
	var texts []string
	for _, n := range u.tree()[3:] {
		texts = append(texts, *n.Parent+":"+n.Text)
	}
	equal(t, "the nodes", strings.Join(texts, " "), "3:Slow 4:Quick 5:Done. 4:A slow answer.")
	u.turn("Next", "--continue")
	u.ok("audit")
}
