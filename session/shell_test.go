package session_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stet/internal/config"
	"stet/session/event"
	"stet/session/input"
	"stet/store"
	"stet/store/checkpoint"
)

// until waits for something that another goroutine or process brings about.
func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

// once does something at the first event of a type.
func once[T event.Detail](d *fixture, do func()) {
	var did sync.Once
	d.on(func(e event.Event) {
		if is[T](e) {
			d.on(nil)
			did.Do(do)
		}
	})
}

// changed lists the files of each node on the branch that has any, behind the start of its title.
func (d *fixture) changed() (list []string) {
	for _, n := range d.Tree().Lineage(d.Tree().Head()) {
		for _, change := range checkpoint.Files(n.Changes) {
			list = append(list, strings.Fields(n.Title)[0]+" "+change.Path)
		}
	}
	return list
}

func TestACommandBesideATurnReachesItsNextStep(t *testing.T) {
	eachWire(t, func(t *testing.T, model string) {
		d := start(t, model, "")
		once[event.CallStarted](d, func() { check(t, d.ShellBeside(t.Context(), input.Shell{Command: "echo made | tee mine"})) })
		d.say("Work.", does(call("write", "file", "theirs", "text", "1\n")), says("Done."))
		d.tailHas("perhaps before your latest calls", "$ echo made", "made\n")
		if got := d.changed(); !slices.Equal(got, []string{"write theirs", "!echo mine"}) {
			t.Errorf("changes: %q", got)
		}
		d.linear()
		d.jump(d.Jumps().Undo())
		if d.file("mine") != "absent" || d.file("theirs") != "absent" {
			t.Error("the turn was not undone whole")
		}
	})
}

func TestTheModelMayBuildOnACommandBesideIt(t *testing.T) {
	d := start(t, sonnet, "")
	d.write("f", "a\n")
	once[event.CallStarted](d, func() { check(t, d.ShellBeside(t.Context(), input.Shell{Command: "echo b >>f; echo 1 >g"})) })
	d.say("Work.", does(bash("echo c >>f")), says("Done."))
	if got := d.changed(); !slices.Equal(got, []string{"bash f", "bash f", "!echo g"}) {
		t.Errorf("changes: %q", got)
	}
	d.jump(d.Jumps().Undo())
	if d.file("f") != "a\n" || d.file("g") != "absent" {
		t.Errorf("after undo, f is %q and g %q", d.file("f"), d.file("g"))
	}
}

func TestACommandBesideTheLastStepIsATurnOfItsOwn(t *testing.T) {
	d := start(t, sonnet, "")
	once[event.Streamed](d, func() { check(t, d.ShellBeside(t.Context(), input.Shell{Command: "echo made | tee mine"})) })
	d.say("Talk.", says("Done."))
	if head := d.Tree().Node(d.Tree().Head()); len(d.steps()) != 1 || !head.OpensTurn() || head.Kind != store.KindNotice {
		t.Fatalf("%d steps, and the head is %+v", len(d.steps()), head)
	}
	d.jump(d.Jumps().Undo())
	if d.file("mine") != "absent" {
		t.Error("mine is still there")
	}
}

const inTwoHalves = "echo 1 >early; echo begun; until [ -e go ]; do sleep 0.05; done; rm go; echo 2 >late; exit 3"

func TestACommandSentToTheBackgroundIsStillRecorded(t *testing.T) {
	for _, mode := range []config.Mode{config.ModeAuto, config.ModeYolo} {
		t.Run(string(mode), func(t *testing.T) {
			d := start(t, sonnet, "")
			if err := d.Project().Unconfined(); err != nil && mode == config.ModeAuto {
				t.Skip("no sandbox: ", err)
			}
			d.SetMode(mode)
			if d.Background() {
				t.Error("nothing is running")
			}
			once[event.Printed](d, func() { d.Background() })
			d.say("Build.", does(bash(inTwoHalves)), says("Later."))
			if got := d.result(); !strings.Contains(got, "begun") || !strings.Contains(got, "background as job 1") {
				t.Errorf("the result is %q", got)
			}
			d.write("go", "")
			until(t, "the job's end", func() bool { return !d.Project().Jobs()[0].Running })
			d.say("And?")
			d.tailHas("Job 1 has ended with exit 3")
			d.say("Again?")
			d.tailLacks("Job 1")
			for range 2 {
				d.jump(d.Jumps().Undo())
			}
			plan, err := d.Jumps().Undo()
			check(t, err)
			d.makeJump(plan, plan.Default(), mode == config.ModeYolo) // where the job's changes cannot be told from the person's
			if d.file("early") != "absent" || d.file("late") != "absent" {
				t.Errorf("after undo, early is %q and late %q", d.file("early"), d.file("late"))
			}
		})
	}
}

func TestUndoLeavesWhatThePersonEditsBesideTheirJob(t *testing.T) {
	d := start(t, sonnet, "")
	d.write("shared", "1\n2\n3\n4\n5\n")
	d.write("mine", "old\n")
	once[event.Printed](d, func() { d.Background() })
	check(t, d.Shell(t.Context(), input.Shell{Command: inTwoHalves}))
	d.say("Edit.", does(bash("sed -i s/1/one/ shared")), says("Done."))
	d.write("shared", "one\n2\n3\n4\nfive\n")
	d.write("mine", "new\n")
	d.say("And?")
	for range 3 {
		d.jump(d.Jumps().Undo())
	}
	if got := []string{d.file("shared"), d.file("mine"), d.file("early")}; !slices.Equal(got, []string{"1\n2\n3\n4\nfive\n", "new\n", "absent"}) {
		t.Errorf("after undo, the files are %q", got)
	}
}

func TestThePersonsJobCanBeUndoneWhileItRunsAndThenStopped(t *testing.T) {
	d := start(t, sonnet, "")
	d.say("Hello.")
	once[event.Printed](d, func() { d.Background() })
	check(t, d.Shell(t.Context(), input.Shell{Command: inTwoHalves}))
	d.jump(d.Jumps().Undo())
	if d.file("early") != "absent" {
		t.Error("early is still there")
	}
	if log, err := d.Project().JobLog(1, 10); err != nil || log != "begun" {
		t.Errorf("the log is %q, %v", log, err)
	}
	check(t, d.Project().StopJob(1))
	if d.Project().StopJob(1) == nil || d.Project().StopJob(2) == nil {
		t.Error("there is nothing more to stop")
	}
	d.say("And?")
	d.tailHas("The person stopped job 1: echo 1 >early")
	if got := d.changed(); got != nil {
		t.Errorf("what the jump did is taken for the job's work: %q", got)
	}
}
