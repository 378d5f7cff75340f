package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stet/internal/files/realpath"
)

func TestSecretNames(t *testing.T) {
	t.Setenv("HOME", "/nowhere/me")
	for want, paths := range map[bool]string{
		true:  ".env .ENV .env.local a/prod.env id_rsa id_ed25519_work tls.key key.pem privkey-cert.pem a.p12 .ssh .ssh/config .AWS/credentials .netrc",
		false: ".env.example .env.sample .environment env.go id_rsa.pub id_rsa.go cacert.pem fullchain.pem keys.go .sshrc app/.aws/x",
	} {
		for path := range strings.FieldsSeq(paths) {
			if Secret("/nowhere/me/"+path) != want {
				t.Errorf("Secret(%s) is not %v", path, want)
			}
		}
	}
	if Protected("/a/.claude/trees/x", "/a/.claude/trees/x/main.go") || !Protected("/a", "/a/sub/.GIT/config") {
		t.Error("only the folders inside a project decide whether a file is protected")
	}
}

func TestReal(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.MkdirAll(dir+"/a/b", 0o700))
	for link, target := range map[string]string{"deep": "a/b", "dangling": "deep/new", "absolute": dir + "/a", "loop": "loop"} {
		must(t, os.Symlink(target, dir+"/"+link))
	}
	for path, want := range map[string]string{
		"deep/..": "a", "deep/x/y": "a/b/x/y", "dangling": "a/b/new", "absolute//./b/": "a/b", "missing/../deep": "a/b", "loop": "loop",
	} {
		if got := realpath.Of(dir + "/" + path); got != dir+"/"+want {
			t.Errorf("realpath.Of(%s) = %s, want %s", path, got, want)
		}
	}
}

func TestCredentialsAreLeftOutOfSettings(t *testing.T) {
	for text, want := range map[string]string{
		"registry=https://r.test/\r\n//r.test/:_authToken=a\r\n_auth = b\n//r.test/:_password=c\nfund=false": "registry=https://r.test/\r\nfund=false",
		"[global]\nindex-url = https://me:p%40ss@r.test/simple\n":                                            "[global]\nindex-url = https://r.test/simple\n",
		"npmAuthToken: \"a\"\nnpmRegistryServer: \"https://r.test\"\n":                                       "npmRegistryServer: \"https://r.test\"\n",
		"<server><id>a</id><password>b</password></server>":                                                  "<server><id>a</id></server>",
		"signing.key=a\nrepoPassword=b\norg.gradle.caching=true\n":                                           "org.gradle.caching=true\n",
		"GOPROXY=https://a:b@one.test,https://c@two.test\ninit-author-name=Me\n":                             "GOPROXY=https://one.test,https://two.test\ninit-author-name=Me\n",
	} {
		if got := withoutCredentials(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	const root = `/Users/me/a"b\`
	v := newView([]mount{
		{path: "/usr", access: reading}, {path: "/private/tmp", access: private}, {path: "/Users/me", access: private, source: "/Users/me/data/home"},
		{path: "/Users/me/data", access: hidden}, {path: "/Users/me/data/spill", access: reading}, {path: root, access: writing},
		{path: root + "/.git/hooks", access: frozen}, {path: root + "/.env", access: hidden},
	})
	got := profile(v, Spec{Level: Project, ClosedPorts: []uint16{5432}}, []string{root}, "/t", "TAG")
	if denying := strings.Count(got, "(deny "); strings.Count(got, ` (with message "TAG")`) != denying-1 { // all but a sysctl's
		t.Errorf("not every denial is logged:\n%s", got)
	}
	got = strings.ReplaceAll(got, ` (with message "TAG")`, "")
	// In each pair the second rule must follow the first, or it would have no effect.
	project, data := `(allow file-read* file-write* (subpath "/Users/me/a\"b\\"))`, `(deny file-read-data file-write* (subpath "/Users/me/data"))`
	for _, pair := range [][2]string{
		{"(deny default)", `(allow file-read* file-write* (subpath "/private/tmp"))`},
		{`(deny file-read-data file-write* (subpath "/Users/me"))`, project},
		{project, `(deny file-write* (subpath "/Users/me/a\"b\\/.git/hooks"))`},
		{project, `(deny file-write* (regex "^/Users/me/a\"b\\\\/(.*/)?(\\.stet|\\.mcp\\.json|`},
		{project, `(deny file-write-unlink (literal "/Users/me/a\"b\\/.git"))`},
		{project, `(deny file-read-data file-write* (subpath "/Users/me/a\"b\\/.env"))`},
		{data, `(allow file-read* (subpath "/Users/me/data/spill"))`},
		{data, `network-outbound (subpath "/Users/me/data/home"))`},
		{`(allow network-outbound (remote ip "localhost:*"))`, `(deny network-outbound (remote ip "localhost:5432"))`},
	} {
		if _, rest, ok := strings.Cut(got, pair[0]); !ok || !strings.Contains(rest, pair[1]) {
			t.Errorf("%s does not follow %s in\n%s", pair[1], pair[0], got)
		}
	}
	if strings.Count(got, "(") != strings.Count(got, ")") || strings.Contains(baseProfile, "file-read*)") {
		t.Errorf("unbalanced, or everything can be read:\n%s", got)
	}
}

func TestDenialsAreReadFromTheLog(t *testing.T) {
	var d denials
	d.read(strings.NewReader(`Filtering the log data using "composedMessage CONTAINS "stet-command-""
{"eventMessage":"Sandbox: cat(71) deny(1) file-read-data \/Users\/me\/my notes\nstet-command-A"}
{"eventMessage":"2 duplicate reports for Sandbox: cat(71) deny(1) file-read-data /Users/me/my notes\nstet-command-A"}
{"eventMessage":"Sandbox: node(72) deny(1) mach-lookup com.apple.fonts\nstet-command-A"}
{"eventMessage":"Sandbox: touch(73) deny(1) file-write-create /Users/me/x\nstet-command-B"}
`))
	if got := d.of("stet-command-A"); len(got) != 1 || got[0] != (Denial{"file-read-data", "/Users/me/my notes"}) {
		t.Errorf("got %q", got)
	}
}
