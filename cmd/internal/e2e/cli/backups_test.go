package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestCopiesOfSecretFilesAreSecretToo(t *testing.T) {
	for _, mode := range []string{"auto", "yolo"} {
		t.Run(mode, func(t *testing.T) {
			u := newUser(t)
			for i, name := range []string{"..env.swp", "api/.prod.env.swo", "#.env#", ".env~", "prod.env.bak", ".env copy", ".npmrc.orig"} {
				u.write(name, fmt.Sprintf("DB_PASSWORD=made-up-%d\n", i))
			}
			u.write("id_ed25519.bak", "a private key")
			u.write("notes.txt.bak", "an ordinary backup")
			u.will(bash("grep -rah PASSWORD . | cut -d= -f2"), call("read", "file", "..env.swp"), call("grep", "pattern", "PASSWORD"),
				call("read", "file", "id_ed25519.bak"), call("read", "file", "notes.txt.bak"))
			u.ok("-p", "Look around", "--mode", mode)
			ledger := u.Sim.Ledger()
			sent := string(ledger[len(ledger)-1].Body)
			holds(t, sent, "an ordinary backup")
			equal(t, "whether a password was sent", strings.Contains(sent, "made-up"), false)
			equal(t, "whether the key was read without a question", strings.Contains(sent, "a private key"), mode == "yolo")
		})
	}
}
