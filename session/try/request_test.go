package try

import (
	"fmt"
	"strings"
	"testing"

	"stet/session/try/filecopy"
)

func TestParse(t *testing.T) {
	for args, want := range map[string]string{
		"Fix it":                                  `3 "" [] [] "Fix it"`,
		"4 2 things\nare wrong":                   `4 "" [] [] "2 things\nare wrong"`,
		"-- 404 is wrong":                         `3 "" [] [] "404 is wrong"`,
		`--check "go test ./..." 2 Fix --this`:    `2 "go test ./..." [] [] "Fix --this"`,
		`--check='grep "a b" f' Fix`:              `3 "grep \"a b\" f" [] [] "Fix"`,
		`--check "grep \"a b\" f" Fix`:            `3 "grep \"a b\" f" [] [] "Fix"`,
		`--check “make test” Don't break it`:      `3 "make test" [] [] "Don't break it"`,
		"--models a/b,c/d,e/f,g/h Fix":            `4 "" ["a/b" "c/d" "e/f" "g/h"] [] "Fix"`,
		`--approach 'don't sort' --approach x Go`: `2 "" [] ["don't sort" "x"] "Go"`,
		"0 Fix":                 "from 1 to 9",
		"404 is wrong":          "put -- before",
		"3 --check true":        "needs a prompt",
		"--check":               "--check needs a value",
		`--check "make Fix`:     "never closed",
		"--chek make Fix":       "no option --chek",
		"--models a/b, c/d Fix": "empty name",
		"2 --models a,b,c Fix":  "more than the 2",
		"3 --approach x Fix":    "one for each",
	} {
		r, err := Parse(args)
		got := fmt.Sprintf("%d %q %q %q %q", r.Count, r.Check, r.Models, r.Approaches, r.Prompt.Typed)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", args, got, want)
		}
	}
}

func TestPathsLeadIntoACopyThatLiesElsewhere(t *testing.T) {
	rewrite := rewriter([]filecopy.Move{{From: "/work/app", To: "/copies/1/app"}})
	for args, want := range map[string]string{
		`{"file":"/work/app/main.go"}`:                      `{"file":"/copies/1/app/main.go"}`,
		`{"command":"diff /work/app /work/app\n/work/app"}`: `{"command":"diff /copies/1/app /copies/1/app\n/copies/1/app"}`,
		`{"command":"ls /work/apple /old/work/app"}`:        `{"command":"ls /work/apple /old/work/app"}`,
	} {
		if got := rewrite(args); got != want {
			t.Errorf("%s becomes %s, want %s", args, got, want)
		}
	}
}
