package tools

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"stet/internal/config"
)

func TestGrepAndGlob(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	for name, text := range map[string]string{
		".gitignore": "out/\n", "out/x.go": "needle", ".env": "needle", "private/p.go": "needle", "blob": "needle\x00",
		"a.go": "\uFEFFneedle\r\ntwo\r\nthree\r\nfour\r\nNeedle\r\n", "cmd/b.go": "x\nneedle", "cmd/sub/c.txt": "\xff\xfeq\x00q\x00",
	} {
		r.put(name, text)
	}
	must(t, os.Symlink(".env", r.path("link")))
	grep := func(args grepArgs) result { return r.do(callOf("grep", args)) }
	grep(grepArgs{Pattern: "^needle$"}).is("a.go\n1:needle\ncmd/b.go\n2:needle\n[skipped 2 files that may not be read unasked]")
	grep(grepArgs{Pattern: "(?i)needle", Path: "a.go", Context: 1}).is("a.go\n1:needle\n2-two\n4-four\n5:Needle\n")
	grep(grepArgs{Pattern: "qq|x", Path: "cmd", Glob: "*.txt"}).is("cmd/sub/c.txt\n1:qq\n")
	grep(grepArgs{Pattern: "needle", Path: "out"}).is("out/x.go\n1:needle\n")
	grep(grepArgs{Pattern: "needle", Path: "blob"}).says("no matches", "not readable as text")
	grep(grepArgs{Pattern: `two\nthree`}).says("no matches", "cannot span lines")
	grep(grepArgs{Pattern: "needle", Path: "link"}).fails("needs approval")
	grep(grepArgs{Pattern: "needle", Glob: "../*"}).fails("outside the project")

	glob := func(path, pattern string) result { return r.do(callOf("glob", globArgs{Path: path, Pattern: pattern})) }
	glob("", "*.go").is("a.go\ncmd/b.go\n[skipped 1 file that may not be read unasked]")
	glob("", "./*.go").is("a.go\n")
	glob("", "cmd/*").is("cmd/b.go\n")
	glob("cmd", "**/*.{go,txt}").is("cmd/b.go\ncmd/sub/c.txt\n")
	glob("", r.path("cmd/**")).is("cmd/b.go\ncmd/sub/c.txt\n")
	glob("", "*.rs").is("no files match")
}

func TestGrepShapes(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a", "1\n2\nneedle\n4\nNeedle.\n")
	r.raw("grep", `{"pattern":"needle","after":1}`).is("a\n3:needle\n4-4\n")
	r.raw("grep", `{"pattern":"needle","before":1}`).is("a\n2-2\n3:needle\n")
	r.raw("grep", `{"pattern":"eedle","count":true}`).is("a:2\n")
	r.raw("Grep", `{"pattern":"NEEDLE.","-i":true,"literal":true,"output_mode":"files_with_matches"}`).is("a:1\n")
	for i := range 60 {
		r.put(fmt.Sprintf("src/%s/f%d", []string{"big", "big", "small"}[i%3], i), numbered(30))
	}
	r.raw("grep", `{"pattern":"row"}`).says("[1800 lines in 60 files: src/big/ 1200, src/small/ 600]")
	r.raw("glob", `{"pattern":"f*","limit":2}`).says("cut after line 2 of 60", "[files: src/big/ 40, src/small/ 20]")
}

func TestGrepShowsWholeDefinitions(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	r.put("a.go", "func a() {}\r\n\r\n// b adds.\r\nfunc b() {\r\n\tx()\r\n\tx()\r\n}\r\n\r\nfunc c() {\r\n\tx()\r\n}")
	r.raw("grep", `{"pattern":"x\\(","whole":true}`).is("a.go\n3→// b adds.\nfunc b() {\n5:\tx()\n6:\tx()\n}\n9→func c() {\n10:\tx()\n}\n")
	r.raw("grep", `{"pattern":"^","whole":true}`).says("\n2:\n", "\n11:}\n")
	r.put("b.py", "class Long:\n"+strings.Repeat("    a = 1\n", 300))
	r.raw("grep", `{"pattern":"Long","whole":true}`).says("\n200→", "[it goes on to line 301]")
}

func TestInstalledPackagesAreSkippedUnlessAskedFor(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	for _, name := range []string{"a.js", "venv/b.js", "py/pyvenv.cfg", "py/lib/c.js", "web/node_modules/d/node_modules/e.js"} {
		r.put(name, "needle")
	}
	r.raw("glob", `{"pattern":"*.js"}`).is("a.js\nvenv/b.js\n[skipped the packages in py, web/node_modules; path can name one]")
	r.raw("glob", `{"pattern":"**/node_modules/**"}`).says("e.js")
	r.raw("grep", `{"pattern":"needle","path":"web/node_modules/d"}`).says("e.js")
	r.raw("grep", `{"pattern":"needle","glob":"py/**/*.js"}`).is("py/lib/c.js\n1:needle\n")
}

func TestGrepIsCappedTheSameWayEachTime(t *testing.T) {
	r := newFixture(t, config.ModeAuto)
	for i := range 40 {
		r.put(fmt.Sprint("f", i), numbered(2000))
	}
	search := callOf("grep", grepArgs{Pattern: "row"})
	r.do(search).is(r.do(search).says("cut after line", "[80000 lines in 40 files: * 80000]", "narrow the search").Text)
	r.put("min.js", strings.Repeat("x", 9000)+"needle"+strings.Repeat("x", 280)+secret+strings.Repeat("x", 9000))
	if out := r.do(callOf("grep", grepArgs{Pattern: "needle"})).says("1:…x", "needle"); len(out.Text) > 500 {
		t.Fatal(len(out.Text))
	}
}

// BenchmarkSearch runs on the tree named by STET_TREE, or else on 50,000 made-up files, beside ripgrep if installed.
func BenchmarkSearch(b *testing.B) {
	r := newFixture(b, config.ModeAuto)
	tree := os.Getenv("STET_TREE")
	if tree == "" {
		tree = r.dir
		for i, text := 0, numbered(200); i < 50_000; i++ {
			r.put(fmt.Sprintf("p%d/q%d/f%d.go", i/1000, i/25, i), fmt.Sprintf("%sfunc Handle%dEvent() {}\n", text, i))
		}
	}
	must(b, r.opts.Policy.Allow("read("+tree+"/**)"))
	pair := func(name, tool, args string, flags ...string) {
		b.Run(name+"/stet", func(b *testing.B) {
			for b.Loop() {
				r.raw(tool, args).says()
			}
		})
		if _, err := exec.LookPath("rg"); err == nil {
			b.Run(name+"/rg", func(b *testing.B) {
				for b.Loop() {
					_, _ = exec.Command("rg", append(flags, "--hidden", tree)...).Output()
				}
			})
		}
	}
	pair("glob", "glob", callOf("", globArgs{Path: tree, Pattern: "*77.go"}).Args, "--files", "-g", "*77.go")
	for _, c := range [][2]string{
		{"literal", "Handle777Event"}, {"regexp", `func \w+777Event\(`}, {"folded", "(?i)handle777event"},
		{"either", "TODO|FIXME|777Event"}, {"classes", `[A-Z]{4}\d{6}`}, {"words", `\b[a-z]+[A-Z]\w+\s+\w+\s+\d{5}`}, {"long", `^.{300,}$`},
	} {
		pair(c[0], "grep", callOf("", grepArgs{Path: tree, Pattern: c[1]}).Args, "-n", c[1])
	}
}
