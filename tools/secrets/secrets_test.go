package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	neturl "net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"stet/internal/property"
	"stet/internal/text/redact"
)

const token = "Zk3vQ9xT2mWb7LpR4sYd8HnC1gJf6AeU"

func withEnviron(entries ...string) *Set {
	return New(Options{Environ: func() []string { return entries }})
}

// withFiles takes names and texts in turn.
func withFiles(t testing.TB, files ...string) (*Set, string) {
	root := filepath.Join(t.TempDir(), "bookshop")
	for i := 0; i < len(files); i += 2 {
		put(t, filepath.Join(root, files[i]), files[i+1])
	}
	return New(Options{Roots: []string{root}}), root
}

func put(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// check takes a text in which «…» marks what must be blanked. All the rest must stay.
func check(t *testing.T, s *Set, marked string) {
	t.Helper()
	var want strings.Builder
	for part := range strings.SplitSeq(marked, "«") {
		if _, rest, ok := strings.Cut(part, "»"); ok {
			part = redact.Blank + rest
		}
		want.WriteString(part)
	}
	got := s.Blank(unmarked(marked))
	if got != want.String() {
		t.Errorf("\n got %s\nwant %s", got, &want)
	} else if again := s.Blank(got); again != got {
		t.Errorf("a second pass made %q of %q", again, got)
	}
}

func unmarked(text string) string { return strings.NewReplacer("«", "", "»", "").Replace(text) }

func TestEnvironment(t *testing.T) {
	for _, entry := range []string{
		"GITHUB_TOKEN=«ghp_" + token + "»", "AWS_SECRET_ACCESS_KEY=«/JalrXUtnFEMI/K7MDENG/bPxRfiCYzEXAMPLEKEY»",
		"AWS_ACCESS_KEY_ID=«AKIAIOSFODNN7EXAMPLE»", "PGPASSWORD=«swordfish»", "A_PASS=«$wordfish»", "B_PASS=«/slashed1»", "MYSQL_PWD=«hunter2»", "db_pass=«two words!»",
		"npm_config__authToken=«plain-old-words»", "ACME_API_KEY=«acmeacme»", "SIGNING_SALT=«pepper123»", "VAULT_SECRET_ID=«7b1f0c52-93de-4a6b-8c11-52e0d9a7f3b4»",
		"ACME=«" + token + "»", "ACME_THING=«9f86d081884c7d659a2feaa0c55ad015»", "CARD_PIN=«4821»", "SECRET_KEY_BASE=«made-up-value»",
		"MAILER_KEY=«made-up-mailer»", "DB_PASSWORD_PROD=«hunter22»",
		"DATABASE_URL=postgres://app:«s3cr3t-pw»@db.internal:5432/app", "REDIS_URL=redis://:«p%40ssw0rd»@cache/0",
		"SENTRY_DSN=https://«9f86d081884c7d659a2feaa0c55ad015»@o1.ingest.example.io/42",
		"SLACK_WEBHOOK=https://hooks.example.com/services/T000/B000/«" + token + "»",
		"CONNECTION=Server=db;User Id=sa;Password=«Tr0ub4dor»;", "JAVA_OPTS=-Xmx2g -Ddb.password=«Tr0ub4dor» -ea",
		"OTLP_HEADERS=x-acme-team=«" + token + "»,dataset=shop", "OTEL_EXPORTER_OTLP_HEADERS=team=blue,x-api-key=«abcd1234efgh»", "AUTH_HEADER=Bearer «" + token + "»",
		`ACCOUNT={"type": "service_account", "private_key": "-----BEGIN PRIVATE KEY-----\n«` + token + `»\n-----END PRIVATE KEY-----\n"}`,
		"DEPLOY=-----BEGIN RSA PRIVATE KEY-----\n«" + token + "»\n«x" + token[9:] + "==»\n-----END RSA PRIVATE KEY-----",

		"PATH=/usr/bin:/nix/store/0c7ml2zg9k4j1x8d5b3n6q2wv9r4h7ys-go/bin", "PWD=/home/ana/work", "OLDPWD=/home/ana", "LANG=en_US.UTF-8",
		"SSH_AUTH_SOCK=/tmp/ssh-XXk3vQ9xT2mW/agent.41", "XAUTHORITY=/run/user/1000/.mutter-Xwaylandauth.Q9XT2M", "NODE_ENV=production",
		"GIT_AUTHOR_NAME=Ana Lima", "TOKENIZERS_PARALLELISM=false", "MAX_TOKENS=100000", "PASSWORD_STORE_DIR=/home/ana/.pass", "KEYBOARD=colemak",
		"AUTH_STRATEGY=passport-local", "LICENSE=Apache-2.0", "CACHE_KEY=linux-node20-deps", "SEED=42", "SECRET_MANAGER_PROJECT=my-shop-prod",
		"TOKEN_URL=https://auth.example.com/oauth/token", "SORT_KEY=created_at", "AUTH_MODE=password", "SECRET_NAME=prod-db-credentials",
		"GITHUB_SHA=3f786850e387550fdab836ed7e6dc881de23001b", "BUILT_FROM=3f786850e387550fdab836ed7e6dc881de23001b", "USE_TOKEN=true",
		"TERM_SESSION_ID=w0t0p0:7B1F0C52-93DE-4A6B-8C11-52E0D9A7F3B4", "LS_COLORS=rs=0:di=01;34:ln=01;36:mh=00", "GOFLAGS=-mod=mod -tags=netgo",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/1000/bus,guid=9f86d081884c7d659a2feaa0c55ad015", "CLASS=AbstractSingletonProxyFactoryBean", "A=XMLHttpRequestToJSONParser", "B=MyApp2024ReleaseCandidate1", "C=feature/JIRA-1234-add-oauth2-login", "D=ml-p3dn-24xlarge-us-east-1a", "E=getUserByIdOrEmailV2", "F=2024-01-15T10-30-00Z-build42",
		"TARGET=x86_64-unknown-linux-gnu", "IMAGE=python3.11-slim-bookworm", "CACHE_KEY=v2-deps", "SSH_KEY=~/.ssh/id_ed25519", "MARKER=ordinary-value-12345",
	} {
		s := withEnviron(unmarked(entry))
		check(t, s, entry)
		if _, value, _ := strings.Cut(entry, "="); !strings.HasPrefix(entry, "CARD_PIN") {
			check(t, s, "it is "+value+".")
		}
	}
}

func TestEnvFile(t *testing.T) {
	const file = `# The shop's settings. The password: ask a colleague
export STRIPE=«sk_live_` + token + `»
DB_PASSWORD = "«a \"quoted\" one»" # a comment
SMTP_PASS='«it#isnt»'
SESSION_SECRET=«keyboard cat» # another
#OLD_TOKEN=«retired-but-valid»
MYSTERY=«Tr0ub4dor&3»
STRAY="never closed
jwt_secret: «yaml-style-9»
FALLBACK_TOKEN=${OTHER:-«fallback-77»}
KEY="-----BEGIN PRIVATE KEY-----
«MIIEvQIBADANBgkqhkiG9w0BAQEFAASC»
-----END PRIVATE KEY-----"
DATABASE_URL=mysql://shop:«we!rd@pw»@localhost/shop
PORT=3000
NODE_ENV=development
API_URL=https://api.example.com/v2/orders
AWS_REGION=us-east-1
LLM=claude-sonnet-4-5-20250929
ZONE=America/Sao_Paulo
DB=ep-cool-a1b2c3d4e5f6.aws.example.tech
NEXT_PUBLIC_MAPS=pk_u8Kq2Vz5Xb1Nc7Md4Tg
EMPTY_TOKEN=
COPY_TOKEN=${STRIPE}
`
	for name, saved := range map[string]string{
		".env": file, "apps/web/.ENV.local": "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n"), "deploy/prod.env": "\n\n" + file,
	} {
		s, _ := withFiles(t, name, unmarked(saved))
		check(t, s, file)
		check(t, s, `«a "quoted" one», «it#isnt», «keyboard cat», «we!rd@pw», «Tr0ub4dor&3», 3000, development`)
	}
}

func TestOtherFiles(t *testing.T) {
	for name, text := range map[string]string{
		".npmrc":           "registry=https://npm.example.com/\n//npm.example.com/:_authToken=«made-up-npm»\n_auth=«dXNlcjpwYXNzMQ==»\n//b/:_authToken=${NPM_TOKEN}\nsave-exact=true\n",
		".yarnrc.yml":      "npmAuthToken: \"«made-up-yarn»\"\nnodeLinker: node-modules\n",
		".pypirc":          "[pypi]\nusername = __token__\npassword = «pypi-madeup»\n",
		".netrc":           "machine example.com login ana password «swordfish»\n",
		".pgpass":          "localhost:5432:*:ana:«swordfish»\n",
		".git-credentials": "https://ana:«swordfish»@example.com\n",
		".envrc":           "use flake\nexport API_TOKEN=«swordfish»\nexport GH_TOKEN=$(gh auth token)\nPATH_add bin\n",
		"prod.tfvars":      "region = \"eu-west-1\"\ndb_password = \"«swordfish»\"\n",
		".env.example":     "API_TOKEN=put-yours-in-1\n",
	} {
		s, _ := withFiles(t, name, unmarked(text))
		check(t, s, text)
	}
}

func TestAWeakPasswordIsBlankedOnlyBesideItsName(t *testing.T) {
	s, _ := withFiles(t, ".env.example", "APP_SECRET=not-so-secret\n",
		".env", "DB_PASSWORD=postgres\nA_PASSWORD=bookshop\nDB_USER=librarian\nB_PASSWORD=librarian\nC_PASS=abc\nAPP_SECRET=not-so-secret\nPASSWORD_HASHER=bcrypt\n")
	check(t, s, "import bcrypt")
	check(t, s, `DB_PASSWORD=«postgres» {"C_PASS": "«abc»"} { A_PASSWORD: '«bookshop»' } APP_SECRET=«not-so-secret»`)
	check(t, s, "image: postgres in /src/bookshop, by librarian; abc is not-so-secret")
}

func TestWhatGivesItselfAway(t *testing.T) {
	for _, text := range []string{
		"origin\thttps://ana:«swordfish»@example.com/a.git (fetch)", "https://«ghp_" + token + "»@example.com/a.git",
		"https://x-access-token:«" + token + "»@example.com", "amqp://u:«Ab/c+D9»@mq:5672/", "'mongodb+srv://u:«p@ss9»@a,b/db'",
		"[link](https://example.com/a?page=2&access_token=«abc123def456»&x=1).", "https://b.example.com/f?X-Amz-Signature=«" + token + "»",
		"extraheader = AUTHORIZATION: basic «eC1hY2Nlc3MtdG9rZW46Z2hzX2FiY2RlZg==»\n", "> Authorization: Bearer «" + token + "»\r\n", "{'authorization': 'token «" + token + "»'}",
		"jdbc:sqlserver://db;user=sa;password=«Tr0ub4dor»", "export OTHER_PROJECT_TOKEN=\"«" + token + "»\"",

		"postgres://user:password@localhost:5432/db", "postgres://postgres:postgres@db", "redis://:${REDIS_PASSWORD}@cache", "https://$USER:$PASS@host",
		`f"mysql://{user}:{cfg.password}@{host}"`, `"https://%s:%s@%s"`, "https://user:<password>@host", "https://a:***@host", "https://u:{{ .Pass }}@h",
		"Authorization: Bearer $TOKEN", "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE", "authorization", "Authorization: Basic ",
		"ssh://git@example.com:22/a.git", "http://localhost:3000/@vite/client", "https://example.com/?token=${token}&key=name", "http://[::1]:80/a@b",
		"https://example.com/?api_key=YOUR_API_KEY", "https://example.com/commit/3f786850e387550fdab836ed7e6dc881de23001b?id=" + token,
		"token = request.headers.get('token'); PASSWORD=getPasswordFromEnvironment()", "GIT_SHA=3f786850e387550fdab836ed7e6dc881de23001b",
		`"integrity": "sha512-` + token + `=="`, "API_KEY=your_api_key_goes_here_123", "docker://registry:5000/app@sha256:9f86d081884c7d65", "://", "A=",
	} {
		check(t, withEnviron(), text)
	}
}

func TestOtherFormsOfAValue(t *testing.T) {
	const odd = `p@ss "wörd" $1/&`
	s := withEnviron("A_TOKEN="+token, "B_PASSWORD="+odd, "C_URL=https://ana:swordfish@example.com")
	for _, form := range []string{strconv.Quote(odd), neturl.QueryEscape(odd), `p@ss\ \"wörd\"\ \$1/\&`, token[:20], token[10:], base64.StdEncoding.EncodeToString([]byte("ana:swordfish")),
		base64.StdEncoding.EncodeToString([]byte("x:" + token)), base64.StdEncoding.EncodeToString([]byte("xyz:" + token + "\n")),
	} {
		if got := s.Blank("<" + form + ">"); len(strings.Replace(got, redact.Blank, "", 1)) > 16 {
			t.Errorf("%s became %s", form, got)
		}
	}
}

func TestFilesAreFollowed(t *testing.T) {
	s, root := withFiles(t, "main.go", "")
	check(t, s, "first-value other-value")
	put(t, filepath.Join(root, "api/.env"), "TOKEN=first-value")
	check(t, s, "«first-value» other-value")
	put(t, filepath.Join(root, "api/.env"), "TOKEN=other-value")
	check(t, s, "«first-value» «other-value»")
	if err := os.RemoveAll(filepath.Join(root, "api")); err != nil {
		t.Fatal(err)
	}
	// Some password managers serve .env through a pipe, which would block a reader.
	if err := syscall.Mkfifo(filepath.Join(root, ".env"), 0o600); err != nil {
		t.Fatal(err)
	}
	check(t, s, "«first-value» «other-value» third-value")
	put(t, filepath.Join(root, "../sibling/.env"), "TOKEN=third-value")
	s.Include(filepath.Join(root, "../sibling/.env"))
	check(t, s, "«third-value»")
}

func TestAFileBeyondTheTopIsFound(t *testing.T) {
	files := []string{"z/a/b/c/.env", "TOKEN=deep-value"}
	for i := range 2 * topFolders {
		files = append(files, fmt.Sprint(i, "/file"), "")
	}
	s, _ := withFiles(t, files...)
	check(t, s, "«deep-value»")
}

func TestGeneratedKeysAreRecognised(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	for name, encode := range map[string]func([]byte) string{"hex": hex.EncodeToString, "base64": base64.StdEncoding.EncodeToString, "base64url": base64.RawURLEncoding.EncodeToString} {
		missed := 0
		for range 2000 {
			key := make([]byte, 24)
			_, _ = source.Read(key)
			if len(classify([]setting{{"ACME", encode(key)}}, false)) == 0 {
				missed++
			}
		}
		t.Log(name, missed)
		if missed > 20 {
			t.Errorf("%d of 2000 keys in %s were missed under a name that says nothing", missed, name)
		}
	}
}

func TestASecretNeverSurvives(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[A-Z][0-9][!-~]{10,40}`).Draw(t, "value")
		noise := rapid.StringMatching(`([ -~\n]|://|@|TOKEN=|\?key=){0,30}`)
		text := noise.Draw(t, "before") + value + noise.Draw(t, "after")
		if got := withEnviron("A_SECRET=" + value).Blank(text); strings.Contains(got, value) {
			t.Fatalf("%q became %q", text, got)
		}
		classify(parseFile(".env", text), true) // must not panic
	})
}

func BenchmarkBlank(b *testing.B) {
	source, err := os.ReadFile("classify.go")
	if err != nil {
		b.Fatal(err)
	}
	for _, count := range []int{10, 1000} {
		var file strings.Builder
		for i := range count {
			fmt.Fprintf(&file, "TOKEN_%d=%x%x\n", i, rand.Uint64(), rand.Uint64())
		}
		s, _ := withFiles(b, ".env", file.String()+"DB_PASSWORD=hunter2\n")
		for _, size := range []int{100, 50_000, 8 << 20} {
			text := strings.Repeat(string(source), size/len(source)+1)[:size]
			b.Run(fmt.Sprintf("%d secrets/%d bytes", count, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					s.Blank(text)
				}
			})
		}
	}
}

// BenchmarkTree is what start-up, the first prompt and each later result pay in a project of so many files.
func BenchmarkTree(b *testing.B) {
	for _, count := range []int{100, 50_000} {
		files := []string{".env", "TOKEN=" + token}
		for i := range count {
			files = append(files, fmt.Sprintf("%d/%d/%d", i/2000, i/50, i), "")
		}
		s, root := withFiles(b, files...)
		opts := Options{Roots: []string{root}, Environ: func() []string { return slices.Repeat([]string{"SOME_SETTING=/usr/local/bin"}, 60) }}
		for _, step := range []struct {
			name string
			run  func() string
		}{
			{"start-up", func() string { return New(opts).BlankAtStart(token) }},
			{"later", func() string { return s.Blank(token) }},
			{"first", func() string { return New(opts).Blank(token) }},
		} {
			b.Run(fmt.Sprint(count, " files/", step.name), func(b *testing.B) {
				step.run()
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}
