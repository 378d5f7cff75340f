package lean

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Kind says how freely a command's output may be altered. Of several commands on a line, the highest wins.
type Kind int

// The kinds of output.
const (
	Log     Kind = iota // messages, which may be folded
	Matches             // lines of files as grep prints them, which may only be grouped
	Text                // the text of files, from which the model will edit
)

// KindOf judges a command line by the commands that produce its output, as opposed to filtering it.
func KindOf(command string) Kind {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return Text
	}
	kind := Log
	filters := map[*syntax.Stmt]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			filters[node.Y] = node.Op == syntax.Pipe || node.Op == syntax.PipeAll
		case *syntax.Stmt:
			call, ok := node.Cmd.(*syntax.CallExpr)
			if !ok || len(call.Args) == 0 || slices.ContainsFunc(node.Redirs, divertsOutput) {
				break
			}
			if words := wordsOf(call); !filters[node] || words[0] == "xargs" {
				kind = max(kind, kindOfCall(words))
			}
		}
		return true
	})
	return kind
}

func divertsOutput(r *syntax.Redirect) bool {
	return (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && (r.N == nil || r.N.Value == "1")
}

// wordsOf also splits quoted text, to see into bash -c and the like.
func wordsOf(call *syntax.CallExpr) []string {
	var text strings.Builder
	for _, arg := range call.Args {
		_ = syntax.NewPrinter().Print(&text, arg)
		text.WriteByte(' ')
	}
	return append(strings.FieldsFunc(text.String(), func(r rune) bool { return strings.ContainsRune(" \t\n\"'\\;|&()", r) }), "")
}

func kindOfCall(words []string) Kind {
	switch path.Base(words[0]) {
	case "sed":
		if !slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, "-i") || w == "--in-place" }) {
			return Text
		}
	case "cat", "tac", "nl", "head", "tail", "awk", "cut", "sort", "uniq", "diff", "bat", "less", "more",
		"jq", "yq", "od", "xxd", "hexdump", "zcat", "iconv", "tr", "paste", "curl":
		return Text
	case "grep", "egrep", "fgrep", "rg", "ag":
		return Matches
	case "git":
		for _, word := range words {
			switch word {
			case "grep":
				return Matches
			case "diff", "show", "log", "blame", "cat-file", "format-patch":
				return Text
			}
		}
	case "python", "python3", "perl", "ruby", "node":
		// A one-line script that opens a file is often a cat by other means.
		if slices.ContainsFunc(words, func(w string) bool {
			return w == "open" || w == "-ne" || w == "-pe" || strings.Contains(w, ".read")
		}) {
			return Text
		}
	case "xargs", "find", "env", "sudo", "timeout", "command", "nice", "bash", "sh", "ssh", "docker", "kubectl":
		for i := 1; i < min(len(words), 32); i++ {
			if kindOfCall(words[i:i+1]) != Log || words[i] == "git" {
				return kindOfCall(words[i:])
			}
		}
	}
	return Log
}
