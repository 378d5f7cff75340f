package permit

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unwrap finds the commands that c runs. It is transparent if it adds no effect or right of its own.
func (s *script) unwrap(c call, stmt *syntax.Stmt, depth int) (inner [][]word, transparent bool) {
	args := c.args()
	var valued string // the options that take the next word
	switch c.name() {
	case "bash", "sh", "dash", "zsh", "ksh":
		return nil, s.shell(c, stmt, depth)
	case "eval":
		s.code(c, args, depth)
		return nil, false
	case "trap":
		if _, rest := leadingFlags(args, ""); len(rest) > 1 && rest[0].text != "-" {
			s.code(c, rest[:1], depth)
		}
		return nil, false
	case "watch":
		_, rest := leadingFlags(args, "-n --interval")
		s.code(c, rest, depth)
		return nil, false
	case "find":
		return findCommands(args), false
	case "command":
		if hasFlag(args[:min(1, len(args))], "vV") {
			return nil, false
		}
		transparent = true
	case "builtin":
		transparent = true
	case "nice":
		valued, transparent = "-n --adjustment", true
	case "timeout":
		valued, transparent = "-k -s --kill-after --signal", true
	case "stdbuf":
		valued, transparent = "-i -o -e", true
	case "xargs":
		valued = "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
	case "env":
		valued = "-u --unset"
	case "sudo", "doas":
		valued = "-u -g -h -p -C -R -T -U -r -t --user --group"
	case "exec", "time":
		valued = "-a -o -f"
	case "nohup", "setsid", "busybox":
	default:
		return nil, false
	}
	flags, rest := leadingFlags(args, valued)
	switch c.name() {
	case "timeout":
		flags, rest = args[:len(flags)+min(1, len(rest))], rest[min(1, len(rest)):]
	case "env", "sudo":
		if c.name() == "env" && hasFlag(flags, "SC", "--split-string", "--chdir") {
			s.obscure("env rewrites the command or its folder")
		}
		for len(rest) > 0 && strings.Contains(rest[0].text, "=") {
			rest = rest[1:]
		}
	case "xargs":
		transparent = plainXargs(flags)
		for _, text := range placeholders(flags) {
			rest = filled(rest, text)
		}
		if len(rest) > 0 {
			rest = append(rest, word{text: unknown, shape: unknown, splits: true})
		}
	}
	if len(rest) == 0 {
		return nil, false
	}
	return [][]word{rest}, transparent && call{words: flags}.known()
}

// leadingFlags splits off the options at the start of args, with the values of those named in valued.
func leadingFlags(args []word, valued string) (flags, rest []word) {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i].text, "-"); i++ {
		text := args[i].text
		if text == "--" {
			i++
			break
		}
		for j := 1; j < len(text) && text[1] != '-'; j++ {
			// In a cluster the first option that takes a value has the rest of the word, or else the next one.
			if slices.Contains(strings.Fields(valued), "-"+text[j:j+1]) {
				if j == len(text)-1 {
					i++
				}
				break
			}
		}
		if strings.HasPrefix(text, "--") && slices.ContainsFunc(strings.Fields(valued), func(f string) bool { return strings.HasPrefix(f, text) }) {
			i++
		}
	}
	i = min(i, len(args))
	return args[:i], args[i:]
}

// hasFlag looks for one of some short options, also in a cluster, or of some long ones, also abbreviated.
func hasFlag(args []word, short string, long ...string) bool {
	return slices.ContainsFunc(args, func(w word) bool {
		if name := assigned(w); strings.HasPrefix(name, "--") {
			return name != "--" && slices.ContainsFunc(long, func(l string) bool { return strings.HasPrefix(l, name) })
		}
		return strings.HasPrefix(w.text, "-") && strings.ContainsAny(w.text[1:], short)
	})
}

// plainXargs accepts the options whose reading is the same in every xargs.
func plainXargs(flags []word) bool {
	return !slices.ContainsFunc(flags, func(w word) bool {
		return strings.HasPrefix(w.text, "-") && !slices.Contains([]string{"-0", "-r", "-0r", "-r0", "--null", "--no-run-if-empty"}, w.text) &&
			strings.IndexAny(w.text[1:], "dILnP") != 0
	})
}

// placeholders are the texts that xargs may replace.
func placeholders(flags []word) []string {
	texts := []string{"{}"}
	for i, w := range flags {
		if _, text, ok := strings.Cut(w.text, "I"); ok && text == "" && i+1 < len(flags) {
			texts = append(texts, flags[i+1].text)
		} else if ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// filled marks where a wrapper puts names into its command.
func filled(words []word, placeholder string) []word {
	words = slices.Clone(words)
	for i, w := range words {
		if before, _, ok := strings.Cut(w.text, placeholder); ok && placeholder != "" {
			words[i] = word{text: before + unknown, shape: w.shape[:len(before)] + unknown, splits: w.splits}
		}
	}
	return words
}

func findCommands(args []word) (inner [][]word) {
	for i := 0; i < len(args); i++ {
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i].text) {
			continue
		}
		start := i + 1
		for i = start; i < len(args) && args[i].text != ";" && (args[i].text != "+" || args[i-1].text != "{}"); {
			i++
		}
		if i > start {
			inner = append(inner, filled(args[start:i], "{}"))
		}
	}
	return inner
}

// shell follows `bash -c`, and a shell that reads a here-document. Running a file is a call like any other.
func (s *script) shell(c call, stmt *syntax.Stmt, depth int) (transparent bool) {
	flags, rest := leadingFlags(c.args(), "-o -O --rcfile --init-file")
	switch {
	case hasFlag(flags, "c") && len(rest) > 0:
		s.code(c, rest[:1], depth)
		// Other shells read the same text differently.
		return c.name() == "bash" && len(flags) == 1 && flags[0].text == "-c"
	case hasFlag(flags, "", "--version", "--help"):
	case len(rest) == 0, hasFlag(flags, "s"), strings.HasPrefix(rest[0].text, "/dev/"):
		if len(stmt.Redirs) > 0 && stmt.Redirs[0].Hdoc != nil && stmt.Redirs[0].Word.Lit() == "" {
			s.add(stmt.Redirs[0].Hdoc.Lit(), depth)
		} else {
			s.obscure("%s runs whatever its input holds", c.name())
		}
	}
	return false
}

// code follows words that are run as a command line.
func (s *script) code(c call, words []word, depth int) {
	if !(call{words: words}).known() {
		s.obscure("what %s runs is known only when it runs", c.name())
		return
	}
	s.add(strings.ReplaceAll(canonical(words), gap, " "), depth)
}

// gitCommand splits a git call into the options before its subcommand, that subcommand, and its arguments.
func gitCommand(c call) (global []word, sub string, args []word) {
	global, rest := leadingFlags(c.args(), "-C -c --git-dir --work-tree --namespace --config-env --attr-source")
	if c.name() != "git" || len(rest) == 0 {
		return global, "", nil
	}
	return global, rest[0].text, rest[1:]
}

// operands are the arguments that are not options.
func operands(args []word) (words []word) {
	for i, w := range args {
		if w.text == "--" {
			return append(words, args[i+1:]...)
		}
		if !strings.HasPrefix(w.text, "-") || w.text == "-" {
			words = append(words, w)
		}
	}
	return words
}

func oneOf(name, names string) bool {
	for candidate := range strings.FieldsSeq(names) {
		if candidate == name {
			return true
		}
	}
	return false
}

// GitVerb is the subcommand in the arguments of a git process.
func GitVerb(argv []string) string {
	if verb, dashed := strings.CutPrefix(filepath.Base(argv[0]), "git-"); dashed {
		return verb
	}
	c := call{words: []word{literal("git")}}
	for _, arg := range argv[1:] {
		c.words = append(c.words, literal(arg))
	}
	return c.verb()
}
