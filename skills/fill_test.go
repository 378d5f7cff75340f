package skills

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// filled shows each command in angle brackets.
func filled(s Skill, args string) Filled {
	return s.Fill(Use{Args: args, Project: "/my project", Run: func(command string) string { return "<" + command + ">" }})
}

func TestFill(t *testing.T) {
	const legend = "\n\nThe code above is as its author wrote it. Where it means this run's arguments: $1 is \"a\"."
	// An empty result is the body unchanged, and ^ stands for a backquote.
	for _, c := range [][3]string{
		{"Fix $ARGUMENTS now", " $1 & $ARGUMENTS !^rm x^ ", "Fix $1 & $ARGUMENTS !^rm x^ now"},
		{"$2 then $1, $ARGUMENTS[0].", `"a b" c`, "c then a b, a b."},
		{"Move $0 to $1", "a b", "Move a to b"},
		{"Move $1 to $2, or ${3:-there}", "a", "Move a to $2, or there"},
		{"$1", "don't", "don't"},
		{"Under $10 or $1.50, $5 at most, $1/month, \\$1", "a b c d e", ""},
		{"Run awk '{print $1}' or ^cut $1^ or ^$1^", "Zebra1", ""},
		{"^^^sh\nawk '{print $1}'\necho $0 $1\n^^^\n\n    x=$1\n", "Zebra1", ""},
		{"Check $1\n^^^\nusage $0; scc $1\n^^^", "a", "Check a\n^^^\nusage $0; scc $1\n^^^" + legend},
		{"^^^\ngh pr view $ARGUMENTS\n^^^", "7", "^^^\ngh pr view 7\n^^^"},
		{"Status: !^git status^, ^a!^ ^b^ wow!^c^ ^^ !^d^ ^^", "", "Status: <git status>, ^a!^ ^b^ wow!^c^ ^^ !^d^ ^^"},
		{"^^^^md\n^^^\n!^example^\n^^^\n^^^^", "", ""},
		{"^^^!\none\ntwo $ARGUMENTS\n^^^\nafter", "-x 'a;b'", "<one\ntwo -x 'a;b'>\nafter"},
		{"!^ls $1 $2 | awk '{print $1}' >${CLAUDE_PROJECT_DIR}/$HOME^", "a", "<ls a  | awk '{print $1}' >'/my project'/$HOME>"},
		{"!^echo $(($1))^", "x[$(id)]", "[^echo $(($1))^ was not run: " + errUnquotable.Error() + "]"},
	} {
		for i := range c {
			c[i] = strings.ReplaceAll(c[i], "^", "`")
		}
		if got := filled(Skill{Body: c[0]}, c[1]).Text; got != c[2] && (c[2] != "" || got != c[0]) {
			t.Errorf("%q with %q gave %q", c[0], c[1], got)
		}
	}
}

func TestArgumentsByNameAndInPaths(t *testing.T) {
	got := filled(Skill{Arguments: []string{"from", "to"}, Body: "Port $from to $to ($1) in `src/$0`, see @$from `@no` $HOME"}, "a b")
	if got.Text != "Port a to b (b) in `src/a`, see @a `@no` $HOME" || got.LeftOver || !strings.Contains(got.Mentions, "@a") || strings.Contains(got.Mentions, "@no") {
		t.Errorf("%+v", got)
	}
	if !filled(Skill{Body: "Only $1"}, "a b").LeftOver {
		t.Error("an argument was lost")
	}
}

func TestArgumentsStayTextInCommands(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"'", `"`, "`", "$(echo ran)", ";", "\\", "\n", " ", "*", "#", "a", ")", "!", "é"}
	for range 25 {
		var args string
		for range 6 {
			args += pieces[random.IntN(len(pieces))]
		}
		args = "x" + args + "x"
		skill := Skill{Body: "!`printf '%s|' \"$ARGUMENTS\" '$ARGUMENTS' \"$(printf %s. $ARGUMENTS)\"`"}
		got := skill.Fill(Use{Args: args, Run: func(command string) string {
			out, _ := exec.Command("bash", "-c", command).CombinedOutput()
			return string(out)
		}})
		if want := args + "|" + args + "|" + strings.Join(Words(args), ".") + ".|"; got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
}
