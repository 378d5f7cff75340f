package session_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stet/internal/llm/cache"
	"stet/internal/llm/sim"
	"stet/session/input"
	"stet/session/jump"
	"stet/session/report"
	"stet/store"
	"stet/store/checkpoint"
)

func (d *fixture) jump(j jump.Plan, err error) {
	d.t.Helper()
	check(d.t, err)
	d.makeJump(j, j.Default(), false)
}

func (d *fixture) makeJump(j jump.Plan, scope jump.Scope, force bool) jump.Outcome {
	d.t.Helper()
	landing, err := d.Jumps().Make(j, scope, checkpoint.Consent{Optional: force, Overwrite: force})
	check(d.t, err)
	return landing
}

func (d *fixture) plan(to store.ID) jump.Plan {
	d.t.Helper()
	j, err := d.Jumps().To(to)
	check(d.t, err)
	return j
}

// turn has the model run a command, and returns the turn's end.
func (d *fixture) turn(command string) store.ID {
	d.t.Helper()
	return d.say("Run "+command, does(bash(command)), says("Ran.")).Node
}

func (d *fixture) want(name, text string) {
	d.t.Helper()
	if got := d.file(name); got != text {
		d.t.Errorf("%s is %q, want %q", name, got, text)
	}
}

func TestUndoAndRedoMoveTheFilesAndGiveThePromptBack(t *testing.T) {
	d := start(t, sonnet, "")
	d.turn("printf one > a")
	d.turn("printf two > a; mkdir d; mv a d/b")
	j, err := d.Jumps().Undo()
	d.jump(j, err)
	if !strings.HasPrefix(j.Input.Line(), "Run printf two") {
		t.Errorf("the prompt is %q", j.Input.Line())
	}
	d.want("a", "one")
	d.want("d/b", "absent")
	d.jump(d.Jumps().Undo())
	d.want("a", "absent")
	d.jump(d.Jumps().Redo())
	d.want("a", "one")
	d.open(true) // a new process has no jumps to take back, and goes forward by a turn
	d.jump(d.Jumps().Redo())
	d.want("d/b", "two")
	d.open(true)
	if _, err := d.Jumps().Redo(); err == nil {
		t.Error("there was something to redo at the tip")
	}
}

func TestSomeoneElsesChangeIsAConflictAndSurvivesEvenForce(t *testing.T) {
	d := start(t, sonnet, "")
	first := d.turn("printf one > a; printf one > b")
	d.turn("printf two > a; printf two > b")
	d.write("a", "mine")
	d.write("c", "untouched")
	j := d.plan(first)
	if conflicts := j.Conflicts(); len(conflicts) != 1 || conflicts[0].Path != "a" {
		t.Fatalf("conflicts: %+v", conflicts)
	}
	back := d.makeJump(j, jump.Both, false).Back
	d.want("a", "mine")
	d.want("b", "one")
	if len(d.plan(first).Conflicts()) != 1 {
		t.Error("a conflict that was left can no longer be forced")
	}
	d.say("Now?")
	d.tailHas("not as this conversation left them: a")
	d.jump(d.Jumps().To(back))
	d.makeJump(d.plan(first), jump.Both, true)
	d.want("a", "one")
	d.jump(d.Jumps().Redo())
	d.want("a", "mine")
	d.want("c", "untouched")
}

func TestAChangeBetweenTwoOfStetsStaysAConflictAcrossJumps(t *testing.T) {
	for _, scope := range []jump.Scope{jump.Both, jump.ConversationOnly} {
		d := start(t, sonnet, "")
		first := d.turn("printf one > a")
		d.turn("printf two >> a")
		d.write("a", "mine ")
		d.turn("printf three >> a")
		d.makeJump(d.plan(first), scope, false)
		d.makeJump(d.plan(first), jump.Both, false)
		d.want("a", "mine three")
	}
}

func TestJumpingOnlyTheConversationOrOnlyTheFiles(t *testing.T) {
	d := start(t, sonnet, "")
	first := d.turn("printf one > a")
	d.turn("printf two > a")
	d.makeJump(d.plan(first), jump.FilesOnly, false)
	d.want("a", "one")
	d.say("Files only.")
	if !d.last().Prompt.Contains("printf two") {
		t.Error("the conversation moved")
	}
	d.tailHas("left them: a")
	d.turn("printf three > a")
	d.makeJump(d.plan(first), jump.ConversationOnly, false)
	d.want("a", "three")
	d.turn("printf four > a")
	if prompt := d.last().Prompt; prompt.Contains("printf two") || !prompt.Contains("left them: a") {
		t.Error("the model was not told, or the conversation did not move")
	}
	d.jump(d.Jumps().Undo())
	d.want("a", "three")
	d.jump(d.Jumps().To(first))
	d.want("a", "one")
}

func TestAfterGitsHeadHasMovedTheFilesStayByDefault(t *testing.T) {
	d := start(t, sonnet, "")
	const commit = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm c"
	first := d.turn("git init -q && printf one > a && " + commit)
	second := d.turn("printf two > a")
	if d.plan(first).Default() != jump.Both {
		t.Error("a commit before the changes must not matter")
	}
	d.turn(commit)
	if j := d.plan(first); j.Default() != jump.ConversationOnly || d.plan(second).GitMoved {
		t.Errorf("after a commit: %+v", j)
	}
	d.jump(d.Jumps().To(first))
	d.jump(d.Jumps().To(first)) // the files that the first jump kept are still the commit's
	d.want("a", "two")
}

func TestAJumpOverASubAgentSaysWhatItCannotRestore(t *testing.T) {
	d := start(t, sonnet, "")
	d.say("Delegate.", does(call("invoke_skill", "skill", "general", "task", "Work.")), does(bash("touch ../outside")), says("Report."), says("Yes."))
	if cautions := d.plan(store.Root).Cautions; len(cautions) != 1 || !strings.Contains(cautions[0], "outside the project") {
		t.Errorf("cautions %q", cautions)
	}
}

func TestTheModelHearsOfDifferingFilesWhateverComesBeforeThePrompt(t *testing.T) {
	d := start(t, sonnet, "")
	first := d.turn("printf one > a")
	d.turn("printf two > a")
	d.makeJump(d.plan(first), jump.ConversationOnly, false)
	check(t, d.Shell(t.Context(), input.Shell{Command: "true"}))
	d.sim.Queue(says("Summary."))
	_, err := d.Compact(t.Context(), "")
	check(t, err)
	d.say("Now?")
	d.tailHas("left them: a")
	d.say("And now?")
	d.tailLacks("left them")
}

func TestUndoKeepsTheModelEffortAndPinsChosenSinceThePrompt(t *testing.T) {
	d := start(t, sonnet, "")
	d.say(prose("trunk", 3000))
	for _, model := range []string{sonnet, gpt} {
		d.turn("printf one > a")
		d.apply(d.Resets().ForSettings(model, "low"))
		check(t, d.Pin(store.Pin{Text: "Not on " + model}))
		j, err := d.Jumps().Undo()
		d.jump(j, err)
		d.want("a", "absent")
		if st := d.Status(); st.Model.Ref() != model || st.Effort != "low" || st.Outlook.Read != j.Outlook.Read {
			t.Errorf("status %+v after the estimate %+v", st, j.Outlook)
		}
		d.say(j.Input.Line())
		d.tailHas("Not on " + model)
	}
}

func TestAnInterruptedRewindStandsOnlyIfItsOwnHeadMoved(t *testing.T) {
	for moved, want := range map[bool]string{true: "one", false: "two"} {
		d := start(t, sonnet, "")
		first := d.turn("printf one > a")
		d.turn("printf two > a")
		j := d.plan(first)
		j.Files.Tag = j.Tag(d.Tree().Last())
		pool := checkpoint.Open(d.store().CheckpointDir(), d.root)
		defer pool.Close()
		_, err := pool.Restore(j.Files, checkpoint.Consent{})
		check(t, err)
		journals, _ := filepath.Glob(filepath.Join(d.store().CheckpointDir(), "journals", "*"))
		journal, err := os.ReadFile(journals[0])
		check(t, errors.Join(err, pool.Commit(), os.WriteFile(journals[0], journal, 0o600))) // as a dead process leaves it
		if moved {
			check(t, d.Tree().Commit(store.Write{Head: first}))
		} else {
			d.say("Meanwhile, in another terminal.")
		}
		d.open(true)
		d.want("a", want)
	}
}

func TestABranchStartsOnlyWhereNoCallIsOpen(t *testing.T) {
	d := start(t, sonnet, "")
	d.say("Go.", does(bash("printf 1 > a"), bash("printf 2 > b")), does(bash("printf 3 > c")), says("Done."))
	const reply, lastResult = 3, 5
	if j := d.plan(reply); j.To != lastResult {
		t.Fatalf("a jump to the reply ends at %d", j.To)
	}
	d.jump(d.Jumps().To(reply))
	d.want("b", "2")
	d.want("c", "absent")
	d.say("Another way.")
	d.quiet()
}

func TestAWarmRewindReadsAllOfItsSharedPrefixAsEstimated(t *testing.T) {
	for _, model := range []string{sonnet, gpt, deepseek, "qwen/qwen4-max", "llamacpp/sim"} {
		t.Run(model, func(t *testing.T) {
			d := start(t, model, "keep_alive = false")
			fork := d.say(prose("trunk", 6000), sim.Reply{Text: "Yes."}).Node
			shared := d.last().Prompt.Tokens()
			for i := range 30 { // far beyond any look-back, and longer than a lifetime
				d.clock.pass(2 * time.Minute)
				d.say(fmt.Sprint("Step ", i), sim.Reply{Text: "Yes."})
			}
			j := d.plan(fork)
			d.makeJump(j, jump.Both, false)
			d.say("Another way.")
			if read := d.last().Read; read < shared-128 || j.Outlook.Read > read || j.Outlook.Read < shared-128 {
				t.Errorf("read %d of %d shared tokens; the estimate was %d", read, shared, j.Outlook.Read)
			}
			if j.Outlook.Sure {
				t.Error("no provider promises an entry that is older than its lifetime")
			}
			d.quiet()
		})
	}
}

func TestAnAbandonedBranchGoesColdWhileItsTrunkStaysWarm(t *testing.T) {
	d := start(t, sonnet, "keep_alive = false")
	fork := d.say(prose("trunk", 3000)).Node
	for i := range 15 {
		d.say(prose(fmt.Sprint("side", i), 400))
	}
	side := d.Tree().Head()
	d.jump(d.Jumps().To(fork))
	for range 3 {
		d.clock.pass(4 * time.Minute)
		d.say("Still here.")
	}
	j := d.plan(side)
	d.makeJump(j, jump.Both, false)
	d.say("Back.")
	if v := d.verdict(); j.Outlook.Read != d.last().Read || j.Outlook.Read < 3000 || v.Cause != cache.Branch || !v.Alert() {
		t.Errorf("estimated %d, read %d, verdict %+v", j.Outlook.Read, d.last().Read, v)
	}
	d.clock.pass(6 * time.Minute)
	if d.Outlook(side).Read != 0 {
		t.Error("it is still warm after the lifetime")
	}
}

func TestNamesAndForks(t *testing.T) {
	d := start(t, gpt, "")
	first := d.turn("printf one > a")
	check(t, d.Name("start", false))
	check(t, d.Name("work", true))
	second := d.turn("printf two > a")
	for name, want := range map[string]store.ID{"start": first, "work": second} {
		if got, err := d.Tree().Find(name); got != want {
			t.Errorf("%s is %d (%v), want %d", name, got, err, want)
		}
	}
	was := d.Tree().ID
	check(t, d.Fork())
	if d.Tree().ID == was || d.Status().Session.Cost != 0 {
		t.Errorf("the fork is %s and has cost %v", d.Tree().ID, d.Status().Session.Cost)
	}
	d.say("In the fork.")
	if steps := d.steps(); d.last().Header.Get("X-Session-ID") != steps[0].Header.Get("X-Session-ID") {
		t.Error("the routing key changed")
	}
	d.linear()
	d.quiet()
	d.jump(d.Jumps().To(first))
	d.want("a", "one")
}

// files is a simple model of a project.
type files map[string]string

func (d *fixture) disk() files {
	found := files{}
	entries, err := os.ReadDir(d.root)
	check(d.t, err)
	for _, entry := range entries {
		found[entry.Name()] = d.file(entry.Name())
	}
	return found
}

// Random turns, hand edits and jumps: stet's own files follow the branch exactly, and of the files that both touch,
// no text that the person wrote is replaced without force.
func TestFilesFollowTheBranch(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, d := rand.New(rand.NewPCG(seed, 3)), start(t, sonnet, "")
			d.say("Start.")
			states, mine := map[store.ID]files{d.Tree().Head(): {}}, files{}
			own := func() files {
				found := d.disk()
				maps.DeleteFunc(found, func(name, _ string) bool { return !strings.HasPrefix(name, "own") })
				return found
			}
			for i := range 40 {
				name, other, text := fmt.Sprint("own", random.IntN(4)), fmt.Sprint("own", random.IntN(4)), fmt.Sprint("v", i)
				shared := fmt.Sprint("shared", random.IntN(2))
				switch random.IntN(9) {
				case 0:
					d.say("Write.", does(call("read", "file", name), call("write", "file", name, "text", text)), says("Done."))
				case 1:
					d.turn(fmt.Sprintf("printf '%s\\r\\n' >> %s; cp %[2]s %s", text, name, other))
				case 2:
					d.turn(fmt.Sprintf("mv %s %s || rm -f %[2]s", name, other))
				case 3:
					d.turn(fmt.Sprintf("printf %s >> %s", text, shared))
				case 4:
					mine[shared] = "hand" + text
					d.write(shared, mine[shared])
				case 5:
					d.open(true)
				default:
					ids := slices.Sorted(maps.Keys(states))
					to, scope := ids[random.IntN(len(ids))], jump.Scope(random.IntN(3))
					want := states[to]
					if scope == jump.ConversationOnly {
						want = own()
					}
					d.makeJump(d.plan(to), scope, false)
					if !maps.Equal(own(), want) {
						t.Fatalf("step %d, jump to %d in scope %d: files %v, want %v", i, to, scope, own(), want)
					}
				}
				states[d.Tree().Head()] = own()
				for name, text := range mine {
					if data, _ := os.ReadFile(filepath.Join(d.root, name)); !strings.HasPrefix(string(data), text) {
						t.Fatalf("step %d: %s is %q, which lost the person's %q", i, name, data, text)
					}
				}
			}
		})
	}
}

func TestWhatAJumpLeftAloneHindersNeitherRedoNorTheOutline(t *testing.T) {
	d := start(t, sonnet, "")
	d.write(".gitignore", "*.log\n")
	d.turn("printf one > a; printf one > run.log")
	for range 2 {
		d.jump(d.Jumps().Undo())
		d.want("a", "absent")
		d.want("run.log", "one")
		d.open(true) // which forgets the jump
		d.jump(d.Jumps().Redo())
		d.want("a", "one")
	}
	if rows := report.Outline(d.Tree()); len(rows) != 2 {
		t.Errorf("the outline has %d rows for one turn and its end", len(rows))
	}
}
