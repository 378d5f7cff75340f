package permit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// printingSed matches scripts of commands that only print, substitute or steer. Seds disagree on where a regular
// expression ends when its delimiter is inside brackets, so such scripts do not match.
var printingSed = sync.OnceValue(func() *regexp.Regexp {
	pattern := func(d string) string {
		return `(?:[^\\\n\[` + d + `]|\\.|\[\^?(?:\[:[a-z]+:\]|[^\]\[\n\\^` + d + `]|\\[a-z])+\])*` + d
	}
	address := `(?:\d+(?:~\d+)?|\$|\+\d+|/` + pattern("/") + `I?)`
	commands := []string{`[pPdDnNgGhHxl=]`, `[qQ]\d*`}
	for _, d := range []string{"/", `\|`, "#", ",", "@"} {
		commands = append(commands, `s`+d+pattern(d)+`(?:[^\\\n`+d+`]|\\.)*`+d+`[gpiI\d]*`)
	}
	selector := `(?:` + address + `(?: *, *` + address + `)?)? *!? *`
	return regexp.MustCompile(`^(?:[;}\s]|` + selector + `(?:\{|(?:` + strings.Join(commands, "|") + `) *(?:[;}\n]|$)))*$`)
})

func readingSed(args []word) bool {
	var scripts, files []word
	for i := 0; i < len(args); i++ {
		switch text := args[i].text; {
		case oneOf(text, "-e -ne -Ee -nEe") && i+1 < len(args):
			i++
			scripts = append(scripts, args[i])
		case !strings.HasPrefix(text, "-"):
			files = append(files, args[i])
		case strings.Trim(text[1:], "nErsuz") != "" && !oneOf(text, "--quiet --silent --regexp-extended"):
			return false
		}
	}
	// Where options must come first, the first operand is the script even if -e follows.
	if len(files) > 0 && (len(scripts) == 0 || !strings.HasPrefix(args[0].text, "-")) {
		scripts = append(scripts, files[0])
	}
	return len(scripts) > 0 && !slices.ContainsFunc(scripts, func(w word) bool { return !w.known() || !printingSed().MatchString(w.text) })
}

// readingAwk accepts a program that neither redirects nor runs commands. Telling strings and regular expressions from
// code takes a parser, so all of it counts as code: > and | are harmless only before the first print.
func readingAwk(args []word) bool {
	flags, rest := leadingFlags(args, "-F -v")
	for i := 0; i < len(flags); i++ {
		text := flags[i].text
		if !strings.HasPrefix(text, "-F") && !strings.HasPrefix(text, "-v") {
			return false
		}
		if len(text) == 2 {
			i++
		}
	}
	if len(rest) == 0 || !(call{words: args[:len(flags)+1]}).known() || len(operands(rest)) != len(rest) {
		return false
	}
	program := rest[0].text
	_, printing, _ := strings.Cut(strings.ReplaceAll(program, "||", " "), "print")
	return !strings.ContainsAny(printing, ">|") &&
		!slices.ContainsFunc([]string{"system", "getline", "@", "\\\n"}, func(s string) bool { return strings.Contains(program, s) })
}
