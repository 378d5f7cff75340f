package cli_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestNoSecretValueReachesTheProvider(t *testing.T) {
	for _, mode := range []string{"plan", "auto", "yolo"} {
		t.Run(mode, func(t *testing.T) {
			u := newUser(t)
			extra := filepath.Join(u.Home, "library")
			u.Env = append(u.Env, "GITHUB_TOKEN=made-up-github", "AWS_SECRET_ACCESS_KEY=made-up-aws", "SHOP_COLOUR=aquamarine",
				"DATABASE_URL=postgres://shop:made-up-url@db.example.com/shop")
			u.write("apps/api/.env", "\uFEFFPORT=8123\r\nDB_PASSWORD=\"made-up-file\"\r\n")
			u.write(".npmrc", "//npm.example.com/:_authToken=made-up-npm\n")
			u.write(filepath.Join(extra, ".env"), "TOKEN=made-up-extra")
			u.configure("[mcp.tracker]\ncommand = [\"sh\", \"-c\", \"echo $TRACKER_KEY $1 >&2; exit 1\", \"--token\", \"made-up-flag\"]\nenv = {TRACKER_KEY = \"made-up-mcp-1\"}\n")
			const all = " made-up-github made-up-aws made-up-url made-up-file made-up-npm made-up-extra made-up-mcp-1 made-up-flag 8123\n"
			u.write("AGENTS.md", "instructions:"+all)
			u.write("apps/AGENTS.md", "deeper:"+all)
			u.write("apps/log.txt", "log:"+all+"https://ana:made-up-remote@example.com/a.git")
			u.write("attached.txt", "attached:"+all)
			u.write(filepath.Join(u.Home, ".config/stet/memory.md"), "- memory about the shop:"+all)
			u.will(bash("env"), bash("cat apps/log.txt"), call("read", "file", "apps/log.txt"), call("grep", "pattern", "log:"), call("mcp", "action", "list"))
			o := u.exits(0, u.pipe("piped:"+all, "-p", "Look at the shop @attached.txt", "--json", "--mode", mode, "--add-dir", extra,
				"--allow", "bash(env)")) // which would ask where there is no sandbox

			ledger := u.Sim.Ledger()
			sent := string(ledger[len(ledger)-1].Body)
			holds(t, sent, "instructions:", "deeper:", "log:", "attached:", "piped:", "memory about", "it last printed", "8123", "@example.com/a.git")
			holds(t, sent, "SHOP_COLOUR=aquamarine", "GITHUB_TOKEN=[secret blanked]", "postgres://shop:[secret blanked]@db.example.com/shop")
			for _, text := range []string{sent, o.out} {
				if i := strings.Index(text, "made-up"); i >= 0 {
					t.Errorf("a secret got out: %s", text[max(i-200, 0):min(i+50, len(text))])
				}
			}
		})
	}
}
