package cli_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"stet/internal/llm/sim"
)

var attemptNotice = regexp.MustCompile(`You are attempt (\d) of|That attempt is over`)

// attemptOf is the number of the attempt that has sent a request, or 0.
func attemptOf(p *sim.Prompt) (number int) {
	for _, block := range p.Blocks {
		if found := attemptNotice.FindStringSubmatch(block.Text); found != nil && block.Role == sim.User {
			number, _ = strconv.Atoi(found[1])
		}
	}
	return number
}

// attemptsWill has each attempt make the calls that step gives, until it gives none. step may wait.
func (u user) attemptsWill(step func(attempt, step int) []sim.Call) {
	u.Sim.Set(func(o *sim.Options) {
		o.Script = func(p *sim.Prompt) sim.Reply {
			n := attemptOf(p)
			if n == 0 {
				return sim.Reply{Text: "Done."}
			}
			return sim.Reply{Text: fmt.Sprint("Answer ", n), Calls: step(n, p.Step())}
		}
	})
}

// attemptsRun gives each attempt one command.
func (u user) attemptsRun(commands ...string) {
	u.attemptsWill(func(n, step int) []sim.Call {
		if step > 0 {
			return nil
		}
		return []sim.Call{bash(commands[n-1])}
	})
}

// resultsOf joins what an attempt's calls have given.
func (u user) resultsOf(attempt int) (text string) {
	for _, e := range u.Sim.Ledger() {
		for _, result := range e.Prompt.Results() {
			if attemptOf(e.Prompt) == attempt {
				text += result.Text + "\n"
			}
		}
	}
	return text
}

func (u user) copiesGo() {
	u.t.Helper()
	u.eventually("the copies went away", func() bool {
		left, _ := os.ReadDir(u.data() + "-copies")
		return len(left) == 0
	})
}

// meeting holds each of n callers until all have come and meanwhile has run.
func meeting(n int, meanwhile func()) (meet func()) {
	var all sync.WaitGroup
	all.Add(n)
	met := make(chan struct{})
	go func() {
		defer close(met)
		all.Wait()
		meanwhile()
	}()
	return func() {
		all.Done()
		select {
		case <-met:
		case <-time.After(patience):
		}
	}
}

func TestATryKeepsTheSmallestPassingAttempt(t *testing.T) {
	asEveryone(t, `seq 20 >f; git add f; git commit -qm f; echo uncommitted >>notes.md; mkdir data; echo ignored >data/x`, func(u undoer) {
		u.attemptsRun(
			`cat notes.md data/x; pwd; echo good >answer; seq 5 >extra`,
			`echo bad >answer`,
			`cp f /tmp/f; seq 99 >f; echo good >`+u.Root+`/answer`+"; cp /tmp/f f; git status")
		o := u.exits(0, u.run("--json", "-p", "Answer", "--try", "3", "--check", "grep -q good answer && echo litter >report"))
		r := u.resultOf(o)
		equal(u.t, "the answer", r.Text, "Answer 3")
		equal(u.t, "the head", r.Node, r.Attempts[2].Node)
		equal(u.t, "what passed", fmt.Sprint(*r.Attempts[0].Passed, *r.Attempts[1].Passed, *r.Attempts[2].Passed), "true false true")
		equal(u.t, "the output", *r.Usage.Output, *r.Attempts[0].Usage.Output+*r.Attempts[1].Usage.Output+*r.Attempts[2].Usage.Output)
		equal(u.t, "the files", u.sh("git status --short; cat answer"), "M notes.md\n?? answer\ngood")
		holds(u.t, u.resultsOf(1), "uncommitted\nignored\n"+u.Root+"\n")
		holds(u.t, o.err, "3 attempts from", "to start")
		equal(u.t, "a remark on git's state", strings.Contains(o.err, ".git"), false)
		u.copiesGo()

		ledger := u.Sim.Ledger()
		kept := ledger[slices.IndexFunc(ledger, func(e sim.Entry) bool { return attemptOf(e.Prompt) == 3 && e.Prompt.Step() == 1 })]
		u.turn("--continue", "Go on")
		check(u.t, u.last().Extends(kept.Prompt))
		holds(u.t, u.last().Tail(), "check of this attempt has passed", "That attempt is over")

		u.ok("rewind", r.Attempts[0].Node)
		equal(u.t, "another attempt's files", u.sh("git status --short"), "M notes.md\n?? answer\n?? extra")
	})
}

func TestATryMayKeepNone(t *testing.T) {
	u := newUser(t)
	u.attemptsRun("echo 1 >f", "echo 2 >f")
	before := u.turn("Start").Node

	r := u.resultOf(u.exits(1, u.run(turnArgs("-c", "Work", "--try", "2", "--check", "echo not yet; false")...)))
	holds(t, r.Error, "no attempt has passed")
	holds(t, r.Text, "failed", "not yet")
	equal(t, "the head", r.Node, before)

	r = u.turn("-c", "/try 2 Work")
	equal(t, "passed, without a check,", r.Attempts[1].Passed, nil)
	holds(t, r.Text, "Answer 1", "Answer 2", "1 file +1 -0", "stet rewind NODE")
	equal(t, "the head", u.head(), before)
	equal(t, "the file", u.read("f"), absent)

	u.fails(2, "need --try", "-p", "Work", "--check", "true")
	u.fails(2, "from 1 to 9", "-p", "Work", "--try", "0")
	u.fails(2, "needs a prompt", "-p", "--try", "2")
	u.fails(1, "nowhere", "-p", "Work", "--try", "2", "--models", "nowhere/x")
}

func TestMaxCostCoversAllAttempts(t *testing.T) {
	u := newUser(t)
	u.attemptsWill(func(_, step int) []sim.Call {
		return []sim.Call{call("write", "file", fmt.Sprint("f", step), "text", strings.Repeat("word ", 800))}
	})
	r := u.resultOf(u.exits(3, u.run(turnArgs("Work", "--try", "3", "--check", "true", "--max-cost", "0.1")...)))
	var billed, dearest float64
	for _, e := range u.Sim.Ledger() {
		billed, dearest = billed+e.Cost, max(dearest, e.Cost)
	}
	if *r.Usage.Cost < 0.1 || billed > 0.1+3*dearest {
		t.Errorf("stet counts $%g and the provider $%g, with requests of up to $%g", *r.Usage.Cost, billed, dearest)
	}
	equal(t, "a file", u.read("f0"), absent)
}

func TestAttemptsAreKeptApart(t *testing.T) {
	asEveryone(t, `seq 20 >f; mkdir src; echo old >src/a; git add .; git commit -qm f; echo mine >>notes.md; git stash -q; echo staged >s; git add s`, func(u undoer) {
		if u.script("command -v python3").Run() != nil {
			u.t.Skip("there is no Python to serve with")
		}
		const state = `git for-each-ref; git stash list; git ls-files --stage; cat .git/HEAD`
		var before string
		edited := meeting(2, func() {
			_ = u.script(`sed -i 1s/.*/mine/ f; echo changed >src/a; echo new >src/b; git commit -qm mine f`).Run()
			before = u.sh(state)
		})
		serving := meeting(2, func() {})
		u.attemptsWill(func(n, step int) []sim.Call {
			switch step {
			case 0:
				return []sim.Call{call("write", "file", "who", "text", fmt.Sprint("attempt ", n, "\n"))}
			case 1:
				edited()
				return []sim.Call{{Tool: "bash", Args: `{"command":"python3 -m http.server 8123 --bind 127.0.0.1","background":true}`}}
			case 2:
				serving()
				return []sim.Call{
					bash(`until python3 -c 'import urllib.request as r; print(r.urlopen("http://127.0.0.1:8123/who").read())' 2>/dev/null; do sleep 0.1; done`),
					bash(`echo "sees $(head -1 f) $(cat src/*)"; sed -i 20s/.*/theirs/ f; git stash drop -q; git checkout -qb side; git commit -qam theirs; git tag v1`),
				}
			}
			return nil
		})
		r := u.turn("Work", "--try", "2", "--check", "grep -q 2 who")
		for n := 1; n <= 2; n++ {
			holds(u.t, u.resultsOf(n), fmt.Sprintf("b'attempt %d", n), "sees 1 old\n")
		}
		equal(u.t, "git's state", u.sh(state), before)
		equal(u.t, "the merged file", u.sh(`sed -n '1p;20p' f; cat who src/*`), "mine\ntheirs\nattempt 2\nchanged\nnew")

		u.ok("rewind", "--force", r.Attempts[0].Node)
		equal(u.t, "the attempt's commit", u.sh(`git fsck --no-dangling; git log -1 --format=%s v1`), "theirs")
	})
}

func TestAnAttemptMovesFolders(t *testing.T) {
	asEveryone(t, `mkdir -p src/deep node_modules/m; echo a >src/deep/a; ln -s deep src/link; chmod 750 src/deep; git add src; git commit -qm src; echo m >node_modules/m/i`, func(u undoer) {
		u.attemptsRun(`git mv src lib && perl -e 'rename "node_modules/m", "node_modules/n" or die $!' && ls -A . node_modules/n`)
		u.ok("-p", "Move it", "--try", "1", "--check", "test -f node_modules/n/i")
		equal(u.t, "what the attempt saw", strings.Join(strings.Fields(u.resultsOf(1)), " "), ".: .git .gitignore lib node_modules notes.md node_modules/n: i")
		equal(u.t, "the files", u.sh(`ls; cat lib/link/a; stat -c %a lib/deep`), "lib\nnode_modules\nnotes.md\na\n750")
	})
}

func TestAttemptsWorkElsewhereWithoutNamespaces(t *testing.T) {
	u := newUser(t)
	without := []string{"--user", "--map-root-user", "sh", "-ec", `for kind in user mnt; do echo 0 >/proc/sys/user/max_${kind}_namespaces; done; exec "$0" "$@"`}
	if exec.Command("unshare", append(without, "true")...).Run() != nil {
		t.Skip("namespaces cannot be turned off here")
	}
	u.sh(`git init -q; echo old >f; git add f`)
	u.attemptsWill(func(n, step int) []sim.Call {
		if step > 0 {
			return nil
		}
		return []sim.Call{call("edit", "file", u.Root+"/f", "find", "old", "replace", fmt.Sprint("new ", n)), bash("cd " + u.Root + " && git status --short && cp f g")}
	})
	cmd := exec.Command("unshare", slices.Concat(without, []string{u.Binary}, turnArgs("Work", "--try", "2", "--check", "grep 2 g"))...)
	cmd.Dir, cmd.Env = u.Root, u.Env
	u.exits(0, u.start(cmd).wait())
	holds(t, u.Sim.Ledger()[0].Prompt.Tail(), "Folder: "+u.data()+"-copies/")
	holds(t, u.resultsOf(1), "AM f")
	equal(t, "the files", u.read("f")+u.read("g"), "new 2\nnew 2\n")
	u.copiesGo()
}

func TestASignalStopsEveryAttempt(t *testing.T) {
	u := newUser(t)
	u.attemptsRun("echo 1 >f; sleep 1000", "echo 2 >f; sleep 1000")
	p := u.start(u.Command(turnArgs("Work", "--try", "2", "--check", "true")...))
	u.eventually("both asked the model", func() bool { return len(u.Sim.Ledger()) == 2 })
	check(t, p.Process.Signal(os.Interrupt))
	r := u.resultOf(u.exits(130, p.wait()))
	equal(t, "how they ended", r.Attempts[0].Error+", "+r.Attempts[1].Error, "it was stopped, it was stopped")
	equal(t, "the file", u.read("f"), absent)
	u.copiesGo()
}

// BenchmarkTry gives the time of four attempts from 100,000 tokens, beside that of the slowest as an ordinary turn.
func BenchmarkTry(b *testing.B) {
	s := newStopwatch(b)
	s.Sim.Set(func(o *sim.Options) {
		o.Latency, o.NoBodies = 500*time.Millisecond, true
		o.Script = func(p *sim.Prompt) sim.Reply {
			if p.Step() == 3 || p.Tokens() < 100_000 {
				return sim.Reply{Text: "Done."}
			}
			return sim.Reply{Calls: []sim.Call{bash(fmt.Sprintf("sleep %g; echo x >>f", float64(cmp.Or(attemptOf(p), 4))/2))}}
		}
	})
	timed := func(piped string, args ...string) time.Duration {
		cmd, began := s.Command(append(args, "-p", "Work")...), time.Now()
		cmd.Stdin = strings.NewReader(piped)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		return time.Since(began)
	}
	timed(strings.Repeat("Some words to fill the window. ", 13_000))
	var alone, together []time.Duration
	for b.Loop() {
		alone, together = append(alone, timed("", "-c")), append(together, timed("", "-c", "--try", "4"))
	}
	b.ReportMetric(medianMilliseconds(alone), "slowest-ms")
	b.ReportMetric(medianMilliseconds(together), "four-ms")
}

func TestAScriptKeepsNothingOverThePersonsEdit(t *testing.T) {
	u := newUser(t)
	u.write("f", "old\n")
	u.attemptsWill(func(_, step int) []sim.Call {
		if step > 0 {
			u.write("f", "mine\n")
			return nil
		}
		return []sim.Call{bash("echo theirs >f; echo new >g")}
	})
	u.fails(1, "has passed, but was not kept, since f", turnArgs("Work", "--try", "1", "--check", "true")...)
	equal(t, "the files", u.read("f")+u.read("g"), "mine\n"+absent)
}

func TestAttemptsReadTheConversationFromTheCache(t *testing.T) {
	t.Parallel()
	for _, model := range []string{
		"anthropic/claude-sonnet-5-5", "openai/gpt-6.2-sol", "deepseek/deepseek-flash", "gemini/gemini-4-hydrogen", "qwen/qwen4-max",
		"openrouter/anthropic/claude-sonnet-5.5",
	} {
		t.Run(model, func(t *testing.T) {
			u := newUser(t)
			u.attemptsWill(func(int, int) []sim.Call { return nil })
			u.exits(0, u.pipe(strings.Repeat("Some words to fill the window. ", 13_000), turnArgs("--model", model, "Read this")...))
			u.turn("-c", "And now?")
			for _, cold := range []bool{false, true} {
				if cold {
					u.Sim.Evict()
					u.configure(fmt.Sprintf("[models.%q]\ncache_ttl = \"1ms\"\n", model)) // so that stet knows
				}
				sent := len(u.Sim.Ledger())
				u.turn("-c", fmt.Sprint("Work, ", cold), "--try", "4")
				requests := u.Sim.Ledger()[sent:]
				equal(t, "the attempts' requests", len(slices.DeleteFunc(slices.Clone(requests), func(e sim.Entry) bool { return e.Kind != sim.Step })), 4)
				for i, e := range requests {
					size := e.Read + e.Write + e.Miss
					t.Logf("cold %v: attempt %d read %d of %d", cold, attemptOf(e.Prompt), e.Read, size)
					if size < 100_000 || e.Read*100 < size*98 && (!cold || i > 0) {
						t.Errorf("cold %v: request %d read %d of %d tokens", cold, i+1, e.Read, size)
					}
				}
			}
		})
	}
}

func TestAttemptsTakeModelsAndApproachesInTurn(t *testing.T) {
	u := newUser(t)
	u.attemptsWill(func(int, int) []sim.Call { return nil })
	u.exits(0, u.pipe(strings.Repeat("Some words to fill the window. ", 2000), turnArgs("--model", "deepseek/deepseek-flash", "Read this")...))
	u.turn("-c", `/try --models anthropic/claude-sonnet-5-5,openai/gpt-6.2-sol --approach "use a map" --approach=sort --approach 'don't sort' Work`)
	for _, e := range u.Sim.Ledger()[1:] {
		n := attemptOf(e.Prompt)
		equal(t, "the model", e.Prompt.Model, []string{"claude-sonnet-5-5", "gpt-6.2-sol"}[(n-1)%2])
		holds(t, e.Prompt.Tail(), "from you: "+[]string{"use a map", "sort", "don't sort"}[n-1])
		if n == 3 && e.Read < 10*(e.Write+e.Miss) {
			t.Errorf("the second attempt on a model read %d tokens, and sent %d afresh", e.Read, e.Write+e.Miss)
		}
	}
}

func TestWhatABranchHasLearntIsRecalledAndBrought(t *testing.T) {
	u := newUser(t)
	fork := u.turn("Start").Node
	u.Sim.Queue(sim.Reply{Text: "The flux valve sticks below 4 degrees."})
	left := u.turn("-c", "Investigate")
	branch := u.last()
	u.ok("rewind", fork)

	u.will(call("recall", "query", "flux valve"))
	u.turn("-c", "Look it up")
	holds(t, u.last().Results()[0].Text, "#"+left.Node+" (from another branch", "sticks below 4 degrees")
	here := u.last()

	u.Sim.Queue(sim.Reply{Text: "Warm the valve first."})
	holds(t, u.turn("-c", "/bring "+left.Node).Text, "Warm the valve first.")
	check(t, u.last().Extends(branch))
	u.turn("-c", "Go on")
	check(t, u.last().Extends(here))
	holds(t, u.last().Tail(), "another branch", "Warm the valve first.")
	u.fails(1, "nothing to bring", "-c", "-p", "/bring "+fork)
}

func TestAWorktreeSharesTheCacheAndGoesIfUnchanged(t *testing.T) {
	u := newUser(t)
	u.fails(1, "needs a git repository", "--worktree", "-p", "Work")
	u.write("AGENTS.md", strings.Repeat("Be brief. ", 1000))
	u.sh(`git init -qb main; echo '*.db' >.gitignore; git add .; git -c user.name=t -c user.email=t@example.com commit -qm one; echo Uncommitted. >>AGENTS.md`)
	u.turn("Start")
	const state = `git worktree list; git branch; git status --short; ls ..`
	before := u.sh(state)

	r := u.turn("--worktree", "Only look")
	if *r.Usage.Hit < 0.9 {
		t.Errorf("the first request read %g of its prompt", *r.Usage.Hit)
	}
	equal(t, "the repository", u.sh(state), before)

	u.will(bash("echo rows >only.db"))
	o := u.exits(0, u.run(turnArgs("--worktree", "feature/x", "Work")...))
	holds(t, o.err, "project.worktrees/feature-x")
	equal(t, "the file, there", u.read(filepath.Join("..", "project.worktrees", "feature-x", "only.db")), "rows\n")
	equal(t, "the file, here", u.read("only.db"), absent)
	equal(t, "the session", u.turn("--worktree=feature/x", "--continue", "More").Session, u.resultOf(o).Session)
	u.fails(1, "cannot name a git branch", "--worktree", "a..b", "-p", "Work")
}
