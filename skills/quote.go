package skills

import (
	"errors"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// quoting is what surrounds a place in a shell command.
type quoting int

const (
	bare quoting = iota
	singleQuoted
	doubleQuoted
	hereDocument
	unquotable // arithmetic, a comment, backquotes, or a command that does not parse
)

func quotingAt(command string, offset int) (q quoting) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(command), "")
	if err != nil {
		return unquotable
	}
	covers := func(n syntax.Node) bool { return int(n.Pos().Offset()) <= offset && offset < int(n.End().Offset()) }
	var document *syntax.Word
	syntax.Walk(file, func(node syntax.Node) bool {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Hdoc != nil && covers(redirect.Hdoc) {
			document = redirect.Hdoc
		}
		if node == nil || q == unquotable || !covers(node) {
			return true
		}
		switch n := node.(type) {
		case *syntax.SglQuoted:
			q = singleQuoted
			if n.Dollar {
				q = unquotable
			}
		case *syntax.DblQuoted:
			q = doubleQuoted
		case *syntax.CmdSubst:
			q = bare
			if n.Backquotes {
				q = unquotable
			}
		case *syntax.Word:
			if n == document {
				q = hereDocument
			}
		case *syntax.ParamExp:
			if int(n.Pos().Offset()) < offset {
				q = unquotable
			}
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.Comment:
			q = unquotable
		}
		return true
	})
	return q
}

var errUnquotable = errors.New("an argument has characters that the shell would act on at that place")

// quote writes a value so that the shell takes it as text. Where it is bare, words are its separate words.
func (q quoting) quote(value string, words []string) (string, error) {
	switch {
	case q == bare:
		quoted := make([]string, len(words))
		for i, word := range words {
			quoted[i] = word
			if !harmless(word) || word == "" {
				quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
		}
		return strings.Join(quoted, " "), nil
	case q == singleQuoted:
		return strings.ReplaceAll(value, "'", `'\''`), nil
	case q == doubleQuoted:
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(value), nil
	case harmless(value), q == hereDocument && !strings.ContainsAny(value, "$`\\\n"):
		return value, nil
	}
	return "", errUnquotable
}

func harmless(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit) && !strings.ContainsRune("-_./:=@%+,", r)
	})
}
