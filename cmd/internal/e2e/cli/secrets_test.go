package cli_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"stet/internal/llm/sim"
)

func (u user) nowhere(secret string) {
	u.t.Helper()
	if paths := u.keeping(secret); paths != nil {
		u.t.Errorf("%q is in %q", secret, paths)
	}
}

func TestKeysStayPut(t *testing.T) {
	u := newUser(t)
	u.write("notes.txt", "key: "+sim.Key)
	u.will(bash("env | rev"), bash("cat notes.txt; seq 20000; cat notes.txt"), call("read", "file", "notes.txt"))
	u.turn("My key is " + sim.Key)
	reversed := []byte(sim.Key)
	slices.Reverse(reversed)
	holds(t, u.last().Results()[0].Text, "=HTAP")
	if u.last().Contains(sim.Key) || u.last().Contains(string(reversed)) {
		t.Error("the model saw the key")
	}
	u.Sim.Queue(sim.Reply{Fault: sim.Fault{Status: 401, Message: "bad key " + sim.Key}})
	u.exits(1, u.run(turnArgs("Again", "--continue")...))
	u.ok("export", "--json")
	u.ok("doctor")
	// A checkpoint is a true copy of the person's own file.
	for _, path := range u.keeping(sim.Key) {
		holds(t, path, "/files/")
	}
}

func TestStoredDataIsPrivate(t *testing.T) {
	u := newUser(t)
	u.write(".stet/config.toml", "[permissions]\nallow = [\"bash(make *)\"]")
	u.will(bash("seq 20000 | tee a; chmod 777 a"))
	for _, args := range [][]string{turnArgs("Go"), {"trust"}, {"rewind", "1"}, {"sessions", "prune"}} {
		u.exits(0, u.start(u.under("umask 0", args...)).wait())
	}
	u.exits(0, u.pipe("sk-stored-key", "login", "openai"))
	seen := 0
	u.stored(func(path string, info fs.FileInfo) {
		seen++
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	})
	equal(t, "whether there was much to check", seen > 10, true)
}

func TestAPurgedSecretIsGone(t *testing.T) {
	u := newUser(t)
	const secret = "hunter2-swordfish"
	first := u.turn("Harmless")
	u.will(call("write", "file", "a", "text", secret), bash("seq 20000; echo "+secret+"; seq 20000; rm a"))
	u.Sim.Queue(sim.Reply{Text: "You said " + secret})
	u.turn("The password is "+secret, "--continue")
	equal(t, "whether it was stored", len(u.keeping(secret)) > 1, true)

	// A repair keeps the damaged file, secret and all.
	file, err := os.OpenFile(u.file(first.Session), os.O_WRONLY, 0)
	check(t, err)
	_, err = file.Write(make([]byte, 2*os.Getpagesize()))
	check(t, err)
	check(t, file.Close())
	holds(t, u.ok("sessions", "repair"), "Recovered")

	holds(t, u.ok("sessions", "purge", "4"), "Erased 5 nodes")
	u.nowhere(secret)
	u.turn("Go on", "--continue")
	equal(t, "whether the model still sees it", u.last().Contains(secret), false)
	u.ok("audit")
}

func TestAPurgeNamesTheCopies(t *testing.T) {
	u := newUser(t)
	first, later := u.turn("The password is hunter2"), u.turn("Unrelated")
	u.fails(0, "`stet sessions purge 2 --session "+later.Session, "sessions", "purge", "2", "--session", first.Session)
	u.ok("sessions", "purge", "2", "--session", later.Session)
	u.nowhere("hunter2")
}

func TestAnUntrustedProjectIsIgnored(t *testing.T) {
	u := newUser(t)
	settings := "[permissions]\nallow = [\"bash(touch *)\"]\ndeny = [\"read(private.txt)\"]\n"
	u.write(".stet/config.toml", settings)
	u.write("private.txt", "not for the model")
	attempt := func(name string) outcome {
		u.will(bash("touch "+name), call("read", "file", "private.txt"))
		o := u.exits(0, u.run("-p", "Go", "--mode", "ask"))
		equal(t, "standard output", o.out, "Done.\n")
		equal(t, "whether a denied file was read", u.last().Contains("not for the model"), false)
		return o
	}
	holds(t, attempt("a").err, "not trusted", "bash(touch *)")
	holds(t, u.ok("doctor"), "`stet trust` would")
	holds(t, u.ok("trust"), "bash(touch *)")
	equal(t, "whether it still warns", strings.Contains(attempt("b").err, "not trusted"), false)
	u.write(".stet/config.toml", "model = \"deepseek\"\n"+settings)
	holds(t, attempt("c").err, "not trusted")
	equal(t, "the files", [3]string{u.read("a"), u.read("b"), u.read("c")}, [3]string{absent, "", absent})
	equal(t, "the wire", u.last().Wire, "anthropic")
}
