package permit

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestReadOnly(t *testing.T) {
	for _, command := range []string{
		"ls -la", "cat a b | wc -l", "grep -rn 'a|b' . 2>/dev/null | head -20", "rg -n --glob '*.go' foo src/* 2>&1", "wc -l *.go | sort -rn",
		"find . -name '*.go' -not -path './vendor/*' | xargs wc -l", "sort a | uniq -c", "sed -n '10,20p' a", "sed -n 1,5p a", "sed -n '/^func A/,/^}/p' a",
		"sed -e 's/[0-9]\\+/N/g' -e '$d' a", "sed -n '/x/{n;p}' a", "sed 's|a/b|c|' a", "awk '{print $1}' a", "awk -F: '$3 > 9 && /a|b/ {print $1}' a",
		"awk -v n=1 'NR>=3 && NR<=9' a", "git status --short && git diff HEAD~1 -- a", "git -C sub --no-pager log --oneline -5", "git show HEAD:a",
		"git blame -L 1,5 a", "git grep -n x", "git branch -a", "git branch --list 'f*'", "git stash list", "git remote -v", "git config user.name",
		"cd src && ls; pwd", `for f in *.go; do echo "$f"; head -1 "$f"; done`, "diff <(sort a) <(sort b)", `n=$(wc -l < a); echo "${n:-0}"`,
		`[ -f "$x" ] && cat "$x" || true`, "LC_ALL=C sort a", "command -v go", "timeout 5 cat a", "cat <<'E'\n$(touch x)\nE", "printf '%s\\n' a >&2",
		"git log \\\n  --oneline", "sed -n 1p $HOME/a", "git diff HEAD@{1}", "ls # a comment",
	} {
		if !ReadOnly(command) {
			t.Errorf("not known to be read-only: %s", command)
		}
	}
	for _, command := range []string{
		"make", "./ls", "ls > a", "ls 2> a", "ls >& a", "ls >| a", "cat <> a", "ls | tee a", "ls $(touch x)", "cat <<E\n`touch x`\nE", "ls '", "$X",
		"sort -o a b", "sort -rno a b", "sort --out=a b", "sort $X", `sort "$X" a`, "sort *", "sort {-o,a} b", `sort $'\x2do' a b`, "uniq a b", "uniq a*",
		"find . -delete", "find . -exec touch x ';'", "find . -fprint a", "rg --pre ./x a", "tree -o a", "date -s now", "date 010100002000",
		"sed -i s/a/b/ a", "sed -n 1p a -i", "sed -ni 1p a", "sed 'w a'", "sed 's/a/b/w c'", "sed s/a/b/e", "sed '1e touch x'", "sed -f a", "sed -e p -e 'w a'",
		"sed 's/[/]/g;p;/w a/p'", "sed 'p;wa'", "awk '{print > \"a\"}'", "awk '{printf \"a\" | \"sh\"}'", "awk 'BEGIN{system(\"x\")}'",
		"awk 'BEGIN{\"x\" | getline}'", "awk -f a", "awk -i inplace 1 a", "git commit", "git branch x", "git branch -D x", "git tag v1", "git stash",
		"git diff --output=a", "git log --outp a", "git grep -Ovi x", "git -c core.pager=x log", "git config a.b c", "git config --unset a.b",
		"git remote -v add a b", "git reflog expire", "GIT_EXTERNAL_DIFF=x git diff", "PATH=. ls", "PATH=.; ls", "for PATH in .; do ls; done",
		"printf -v PATH .", "printf %n PATH", ": ${PATH:=.}", "echo ${x@P}", "echo ${!x}", "echo ${a[x]}", "echo $((x))", "[[ $x -eq 1 ]]",
		"test -v 'a[$(touch x)]'", `[ "$a" "$b" ]`, "a[x]=1", "ls() { cat; }; ls", "ls {PATH}>/dev/null", "env touch x", "xargs sort", "xargs touch",
		"xargs -dI -I% bash -c 'cat %'", "bash -c 'touch x'", "bash a.sh", "echo ls | bash", "ls # \\\ntouch x", "ls\r# ; touch x", "nice touch x",
	} {
		if ReadOnly(command) {
			t.Errorf("taken for read-only: %s", command)
		}
	}
}

var rounds = flag.Int("rounds", 150, "how many random read-only commands to check against bash")

// The parser and bash must agree on what is code: whatever passes as read-only is run, and must create no file.
func TestReadOnlyAgreesWithBash(t *testing.T) {
	pieces := []string{
		" ", " ", "\n", ";", "'", "'", `"`, `"`, `\`, "\\\n", "#", " #", "`", "\\`", "$(", ")", "(", "${a:-", "${a#", "${a/", "}", "{ ", "$'", "$", "|", "&&",
		"<<E", "<<'E'", "<<-E", "\nE\n", "\nE", "E", "\t", "<(", "echo ", "echo ", "a", "a=", "!", "touch x", " touch x ", ";touch x;", "\ntouch x\n", "$(touch x)", ">x",
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for checked := 0; checked < *rounds; {
		var text strings.Builder
		text.WriteString("echo ")
		for range 2 + random.IntN(9) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		command := text.String()
		if !strings.Contains(command, "x") || !ReadOnly(command) {
			continue
		}
		checked++
		cmd := exec.Command("bash", "-c", command)
		cmd.Dir = dir
		_, _ = cmd.CombinedOutput() // waits for children too; failing is fine
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("passed as read-only, yet wrote a file: %q", command)
			dir = t.TempDir()
		}
	}
}

func BenchmarkReadOnly(b *testing.B) {
	for b.Loop() {
		ReadOnly("git log --oneline -20 | grep -i fix | sed -n '1,5p' 2>/dev/null")
	}
}
