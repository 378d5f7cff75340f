package walk

import "strings"

// Git's patterns work on bytes, have POSIX classes and no braces, so neither path.Match nor doublestar agrees with it.

// token is a star, or the set of bytes that one position accepts.
type token struct {
	set  [4]uint64
	star bool
}

func (t *token) add(from, to byte) {
	for b := int(from); b <= int(to); b++ {
		t.set[b>>6] |= 1 << (b & 63)
	}
}

// segment matches one name; nil stands for **, any number of names.
type segment []token

// compile returns nil for a pattern that can match nothing.
func compile(pattern string) (segments []segment) {
	for part := range strings.SplitSeq(pattern, "/") {
		if len(part) > 1 && strings.Trim(part, "*") == "" {
			segments = append(segments, nil)
			continue
		}
		s := compileName(part)
		if s == nil {
			return nil
		}
		segments = append(segments, s)
	}
	if segments[len(segments)-1] == nil { // a final ** needs at least one name
		segments = append(segments, segment{{star: true}})
	}
	return segments
}

func compileName(p string) segment {
	if p == "" {
		return nil
	}
	s := make(segment, 0, len(p))
	for p != "" {
		var t token
		ok := true
		switch p[0] {
		case '*':
			t.star, p = true, p[1:]
		case '?':
			t.add(0, 255)
			p = p[1:]
		case '[':
			p, ok = t.addClass(p[1:])
		default:
			var b byte
			b, p, ok = literal(p)
			t.add(b, b)
		}
		if !ok {
			return nil
		}
		s = append(s, t)
	}
	return s
}

func literal(p string) (b byte, rest string, ok bool) {
	p = strings.TrimPrefix(p, `\`)
	if p == "" {
		return 0, "", false
	}
	return p[0], p[1:], true
}

// addClass reads what follows an opening bracket.
func (t *token) addClass(p string) (rest string, ok bool) {
	negated := strings.HasPrefix(p, "!") || strings.HasPrefix(p, "^")
	if negated {
		p = p[1:]
	}
	for first := true; first || !strings.HasPrefix(p, "]"); first = false {
		if name, after, _ := strings.Cut(p, "]"); len(name) > 2 && name[:2] == "[:" && name[len(name)-1] == ':' {
			ranges := posixClass(name[2 : len(name)-1])
			if ranges == "" {
				return "", false
			}
			for p = after; ranges != ""; ranges = ranges[2:] {
				t.add(ranges[0], ranges[1])
			}
			continue
		}
		var from, to byte
		from, p, ok = literal(p)
		if !ok {
			return "", false
		}
		t.add(from, from)
		if len(p) > 1 && p[0] == '-' && p[1] != ']' {
			to, p, _ = literal(p[1:]) // at the pattern's end, the next round fails
			t.add(from, to)
		}
	}
	if negated {
		for i := range t.set {
			t.set[i] = ^t.set[i]
		}
	}
	return p[1:], true
}

// posixClass gives pairs of first and last byte.
func posixClass(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "\t\t  ", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
		"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}

// match backtracks to the latest star alone, so no pattern takes exponential time.
func (s segment) match(name string) bool {
	i, n, star, resume := 0, 0, -1, 0
	for n < len(name) {
		switch b := name[n]; {
		case i < len(s) && s[i].star:
			i++
			if i == len(s) {
				return true
			}
			star, resume = i, n
		case i < len(s) && s[i].set[b>>6]&(1<<(b&63)) != 0:
			i, n = i+1, n+1
		case star >= 0:
			resume++
			i, n = star, resume
		default:
			return false
		}
	}
	for i < len(s) && s[i].star {
		i++
	}
	return i == len(s)
}

// matchPath does for names and ** what match does for bytes and stars.
func matchPath(segments []segment, path string) bool {
	i, star, resume := 0, -1, ""
	for path != "" {
		switch name, rest, _ := strings.Cut(path, "/"); {
		case i < len(segments) && segments[i] == nil:
			i++
			star, resume = i, path
		case i < len(segments) && segments[i].match(name):
			i, path = i+1, rest
		case star >= 0:
			_, resume, _ = strings.Cut(resume, "/")
			i, path = star, resume
		default:
			return false
		}
	}
	return i == len(segments)
}
