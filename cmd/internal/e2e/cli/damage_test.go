package cli_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

func TestADamagedSessionIsNamedAndRepaired(t *testing.T) {
	const last = "The last answer."
	for name, spoil := range map[string]func([]byte) []byte{
		"truncated": func(data []byte) []byte { kept, _, _ := bytes.Cut(data, []byte(last)); return kept },
		"overwritten": func(data []byte) []byte {
			return append(bytes.Repeat([]byte("junk"), os.Getpagesize()/2), data[2*os.Getpagesize():]...)
		},
		"altered": func(data []byte) []byte { return bytes.ReplaceAll(data, []byte(last), []byte(strings.ToUpper(last))) },
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			spared := u.turn("Spared").Session
			id := u.turn("Turn-one").Session
			u.Sim.Queue(sim.Reply{Text: strings.Repeat("word ", 20_000) + last})
			u.turn("Turn-two", "--continue")
			holds(t, u.ok("sessions", "repair"), "not damaged")
			data, err := os.ReadFile(u.file(id))
			check(t, err)
			u.write(u.file(id), string(spoil(data)))

			for _, args := range [][]string{{"-p", "Hi", "--continue"}, {"tree", "--json"}, {"export"}} {
				holds(t, u.exits(1, u.run(args...)).err, u.file(id), "stet sessions repair "+id)
			}
			equal(t, "listed sessions", len(u.sessions()), 2)
			u.turn("Still fine", "--resume", spared)

			holds(t, u.ok("sessions", "repair", id), "Recovered")
			u.turn("Go on", "--resume", id)
			equal(t, "whether the first turn survived", u.last().Contains("Turn-one"), true)
		})
	}
}

func TestAnEmptiedSessionIsNamedAndCanBeContinued(t *testing.T) {
	u := newUser(t)
	id := u.turn("Lost").Session
	u.write(u.file(id), "")
	holds(t, u.sessions()[0].Problem, "it is empty")
	holds(t, u.ok("doctor"), id)
	holds(t, u.ok("sessions", "repair"), "Lost: the frozen tools and instructions", "Lost: whatever followed node 1")
	u.turn("Go on", "--resume", id)
	u.ok("sessions", "rm", id)
	equal(t, "sessions", len(u.sessions()), 0)
}

func TestEachPageZeroedInTurn(t *testing.T) {
	u := newUser(t)
	first, _ := u.twoTurns()
	path := u.file(first.Session)
	sound, err := os.ReadFile(path)
	check(t, err)
	for at := 0; at < len(bytes.TrimRight(sound, "\x00")); at += os.Getpagesize() {
		data := slices.Clone(sound)
		clear(data[at : at+os.Getpagesize()])
		u.write(path, string(data))
		if o := u.run(turnArgs("Go on", "--continue")...); o.code != 0 {
			holds(t, o.err, "stet sessions repair "+first.Session)
			report := u.ok("sessions", "repair")
			u.turn("Go on", "--continue")
			holds(t, report, "Recovered")
			if strings.Contains(report, "Lost: ") {
				continue
			}
		}
		if prompt := u.last(); !prompt.Contains("Turn-one") || !prompt.Contains("echo 2 >a") {
			t.Errorf("with the page at %d zeroed, a part was lost unannounced", at)
		}
	}
}

// Whatever is hit, a command works or names the session, and a repair leaves it usable.
func TestRandomDamage(t *testing.T) {
	u := newUser(t)
	first, _ := u.twoTurns()
	path := u.file(first.Session)
	sound, err := os.ReadFile(path)
	check(t, err)
	used := len(bytes.TrimRight(sound, "\x00"))
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		data := slices.Clone(sound)
		at := random.IntN(used)
		if random.IntN(2) == 0 {
			at -= at % os.Getpagesize() // a page's header
		}
		for i := range data[at:min(at+1<<random.IntN(13), used)] {
			data[at+i] = byte(random.Uint32())
		}
		u.write(path, string(data))
		for _, args := range [][]string{{"export", "--json"}, {"stats"}, {"audit"}, {"-p", "Hi", "--continue"}} {
			if o := u.run(args...); o.code != 0 {
				holds(t, u.exits(1, o).err, first.Session)
			}
		}
		u.ok("sessions", "repair")
		u.turn("Go on", "--continue")
	}
}

// confine gives stet little room to store in: a small file system where one can be mounted, or else a limit on
// the size of files. free lifts that.
func (u user) confine(mount bool) (run func(args ...string) outcome, cause string, free func()) {
	if !mount {
		return func(args ...string) outcome { return u.start(u.under("ulimit -f 512", args...)).wait() }, "file too large", func() {}
	}
	check(u.t, os.MkdirAll(u.data(), 0o700))
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", u.data()).CombinedOutput(); err != nil {
		u.t.Skipf("cannot mount a file system: %s", out)
	}
	u.t.Cleanup(func() { check(u.t, exec.Command("umount", u.data()).Run()) })
	ballast := filepath.Join(u.data(), "ballast")
	u.write(ballast, strings.Repeat("x", 640<<10))
	return u.run, "no space left", func() { check(u.t, os.Remove(ballast)) }
}

func TestAFullDiskLosesNoFinishedTurn(t *testing.T) {
	for name, mount := range map[string]bool{"tmpfs": true, "limit": false} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			run, cause, free := u.confine(mount)
			id := u.turn("Start").Session
			finished := 0
			for ; ; finished++ {
				u.Sim.Set(func(o *sim.Options) {
					o.Script = sim.Sequence(sim.Reply{Calls: []sim.Call{bash("seq 3000")}}, sim.Reply{Text: fmt.Sprint("Answer ", finished, ".")})
				})
				if o := run(turnArgs("More", "--continue")...); o.code != 0 || finished == 100 {
					holds(t, u.exits(1, o).err, u.file(id), cause)
					break
				}
			}
			u.exits(0, run("tree"))
			free()
			u.turn("Go on", "--continue")
			for i := range max(finished, 1) {
				equal(t, fmt.Sprint("whether turn ", i, " was kept"), u.last().Contains(fmt.Sprint("Answer ", i, ".")), true)
			}
			u.unbroken()
		})
	}
}
