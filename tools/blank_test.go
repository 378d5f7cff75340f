package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/config"
	"stet/internal/text/redact"
)

func TestTheEnvironmentReachesProgramsButNotTheModel(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "made-up-github")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "made/up/aws")
	t.Setenv("DATABASE_URL", "postgres://shop:made-up-db@localhost/shop")
	t.Setenv("SHOP_COLOUR", "aquamarine")
	for _, mode := range []config.Mode{config.ModePlan, config.ModeAsk, config.ModeAuto, config.ModeYolo} {
		r := newFixture(t, mode)
		r.answer(Answer{Choice: Once}, nil)
		out := r.bash("echo GITHUB_TOKEN=$GITHUB_TOKEN $AWS_SECRET_ACCESS_KEY $DATABASE_URL $SHOP_COLOUR ${#GITHUB_TOKEN}")
		out.is(strings.ReplaceAll("GITHUB_TOKEN=# # postgres://shop:#@localhost/shop aquamarine 14\n", "#", redact.Blank))
	}
}

func TestAnEnvFileIsBlankedOnEveryWayIn(t *testing.T) {
	const value = "made-up-password"
	r := newFixture(t, config.ModeYolo)
	r.put("api/.env", "PORT=3000\nDB_PASSWORD="+value+"\n")
	r.put("copy.txt", "first\n"+value+"\n"+strings.Repeat("x", 395)+value)
	sibling := filepath.Join(t.TempDir(), ".env")
	must(t, os.WriteFile(sibling, []byte("TOKEN=made-up-sibling"), 0o600))
	other := filepath.Join(t.TempDir(), ".npmrc")
	must(t, os.WriteFile(other, []byte("_authToken=made-up-npm"), 0o600))

	long := r.bash("cat api/.env; seq 20000; grep --color=always up copy.txt")
	spilled, err := os.ReadFile(long.Effect.Spill)
	must(t, err)
	for way, text := range map[string]string{
		"read":       r.read("api/.env").says("PORT=3000").Text,
		"grep":       r.do(callOf("grep", grepArgs{Pattern: "made|x"})).Text,
		"command":    long.Text,
		"spill":      string(spilled),
		"diff":       r.edit("copy.txt", "first", "second").Effect.Diff,
		"error":      r.edit("api/.env", "DB_PASSWORD=made-up-other", "").fails().Text[:60] + r.read(value).fails().Text,
		"attachment": r.Attach(r.ctx, r.caller, "copy.txt", 0, 0).Text,
		"own":        r.Shell(r.ctx, r.caller, "cat api/.env").Text,
		"sibling":    r.bash("cat '" + sibling + "'").Text,
		"other":      r.read(other).Text,
		"new":        r.bash("echo TOKEN=made-up-$((6*7)) | tee .env.local").Text,
	} {
		if strings.Contains(text, "made-") || !strings.Contains(text, redact.Blank) {
			t.Errorf("%s: %.600q", way, text)
		}
	}
}

func TestABlankIsNeverWrittenOverASecret(t *testing.T) {
	const env, notes = "PORT=3000\nDB_PASSWORD=made-up-password\n", "it shows " + redact.Blank + "\nhttps://ana:swordfish@example.com\n"
	r := newFixture(t, config.ModeYolo)
	r.put(".env", env)
	r.put("notes", notes)
	r.read(".env")
	r.read("notes")
	seen := "PORT=4000\nDB_PASSWORD=" + redact.Blank + "\n"
	r.write(".env", seen).fails("would overwrite")
	r.write("notes", "https://ana:"+redact.Blank+"@example.com\n").fails("would overwrite")
	r.write(".env.local", seen).fails("only stands for a secret")
	r.edit(".env", "DB_PASSWORD="+redact.Blank, "X=1").fails("stands for a secret")
	r.bash("cat > .env <<'EOF'\n" + seen + "EOF").fails("only stands for a secret")
	r.holds(".env", env)
	r.holds("notes", notes)

	r.edit(".env", "3000", "4000").says("edited")
	r.holds(".env", strings.Replace(env, "3000", "4000", 1))
	r.edit("notes", "it shows", "stet shows").says("edited")
	r.write("README", seen).says("not the secret")
	r.bash("grep -cF '" + redact.Blank + "' README").is("1\n")
}
