package walk

import (
	"path"
	"slices"
	"strings"
)

// rules is one ignore file. Most lines are a name or *.ext and cost one map look-up together; the others are filed
// under the last byte that they can match.
type rules struct {
	outer  *rules
	base   int // the length of the folder that patterns are relative to
	fold   bool
	lines  []rule
	byName map[string][]int
	byExt  map[string][]int
	byLast map[byte][]int
	rest   []int
}

type rule struct {
	segments                   []segment
	negated, dirOnly, anchored bool
}

func parseRules(text string, base int, fold bool, outer *rules) *rules {
	r := &rules{outer: outer, base: base, fold: fold,
		byName: map[string][]int{}, byExt: map[string][]int{}, byLast: map[byte][]int{}}
	if fold {
		text = strings.ToLower(text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if !strings.HasPrefix(line, "#") {
			r.add(trimSpaces(line))
		}
	}
	if len(r.lines) == 0 {
		return outer
	}
	return r
}

// trimSpaces drops trailing spaces, except one that a backslash protects.
func trimSpaces(line string) string {
	short := strings.TrimRight(line, " ")
	if slashes := len(short) - len(strings.TrimRight(short, `\`)); slashes%2 == 1 && short != line {
		return short + " "
	}
	return short
}

func (r *rules) add(line string) {
	var l rule
	line, l.negated = strings.CutPrefix(line, "!")
	line, l.dirOnly = strings.CutSuffix(line, "/")
	l.anchored = strings.Contains(line, "/")
	line = strings.TrimPrefix(line, "/")
	l.segments = compile(line)
	if l.segments == nil {
		return
	}
	i := len(r.lines)
	r.lines = append(r.lines, l)
	name := line[strings.LastIndexByte(line, '/')+1:]
	tail := name[strings.LastIndexAny(name, `*?[]\`)+1:]
	switch ext := path.Ext(tail); {
	case tail == "":
		r.rest = append(r.rest, i)
	case tail == name:
		r.byName[name] = append(r.byName[name], i)
	case ext != "":
		r.byExt[ext] = append(r.byExt[ext], i)
	default:
		r.byLast[tail[len(tail)-1]] = append(r.byLast[tail[len(tail)-1]], i)
	}
}

// ignore lets the last matching line of the innermost file decide.
func (r *rules) ignore(file, name string, isDir bool) bool {
	for ; r != nil; r = r.outer {
		rel := file[r.base:]
		if r.fold {
			rel, name = strings.ToLower(rel), strings.ToLower(name)
		}
		last := -1
		for _, candidates := range [...][]int{r.byName[name], r.byExt[path.Ext(name)], r.byLast[name[len(name)-1]], r.rest} {
			for _, i := range slices.Backward(candidates) {
				if i < last {
					break
				}
				if r.lines[i].match(rel, name, isDir) {
					last = i
				}
			}
		}
		if last >= 0 {
			return !r.lines[last].negated
		}
	}
	return false
}

func (l *rule) match(rel, name string, isDir bool) bool {
	switch {
	case l.dirOnly && !isDir:
		return false
	case l.anchored:
		return matchPath(l.segments, rel)
	}
	return l.segments[len(l.segments)-1].match(name)
}
