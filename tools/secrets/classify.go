package secrets

import (
	"encoding/base64"
	neturl "net/url"
	"slices"
	"strconv"
	"strings"

	"stet/internal/text/redact"
)

const (
	// shortestAlone is the least length at which a value is blanked wherever it stands, and not only after its name.
	shortestAlone = 6
	maxValue      = 64 << 10
	maxNesting    = 2
)

// A setting is a variable of the environment or a line of a file.
type setting struct{ name, value string }

// A classifier turns the settings of one source into the patterns to blank.
type classifier struct {
	// wary is for files that exist to hold secrets, where an odd value under any name is taken for one.
	wary bool
	// ordinary are values that also serve as a user's or a database's name, say, and so turn up in ordinary text.
	ordinary []string
	patterns []redact.Pattern
}

func classify(settings []setting, wary bool, ordinary ...string) []redact.Pattern {
	c := classifier{wary: wary, ordinary: ordinary}
	for _, s := range settings {
		if roleOf(s.name) == public && !random(s.value) {
			c.ordinary = append(c.ordinary, s.value)
		}
	}
	for _, s := range settings {
		c.add(s, 0)
	}
	return c.patterns
}

func (c *classifier) add(s setting, depth int) {
	s.value = strings.TrimSpace(s.value)
	if s.value == "" || len(s.value) > maxValue || listed(switches, strings.ToLower(s.value)) {
		return
	}
	// A value may hold settings of its own: JSON, a connection string, a program's options.
	inner := embedded(s.value)
	if depth < maxNesting {
		for _, part := range inner {
			c.add(part, depth+1)
			// Any header may be the one that a service takes its key from.
			if strings.HasSuffix(strings.ToLower(s.name), "headers") && roleOf(part.name) == unknown && random(part.value) {
				c.secret(part)
			}
		}
	}
	r := roleOf(s.name)
	isDollarWord := s.value[0] == '$' && has(s.value, small) && !strings.ContainsAny(s.value, "{(") // variables are in capitals
	switch {
	case strings.Contains(s.value, "PRIVATE KEY") && len(inner) == 0:
		c.lines(s.value)
	case strings.Contains(s.value, "://"):
		c.addURLs(s)
	case isReference(s.value) && !isDollarWord, isPath(s.value), strings.HasPrefix(s.value, "-----BEGIN"):
	case r >= suspect && strings.Contains(s.value, "\n"):
		c.lines(s.value)
	case r == sensitive, r >= suspect && generated(s.value), r == likely && len(s.value) >= 12:
		c.secret(s)
	case r == likely && len(s.value) >= shortestAlone && !isNumber(s.value):
		c.patterns = append(c.patterns, afterName(s)...)
	case r == unknown && depth == 0 && len(inner) == 0 && c.secretByShape(s.value):
		c.secret(s)
	}
}

// generated reports whether a value is more than a word, a number or a short name.
func generated(value string) bool {
	isMixed := has(value, digit) && (has(value, small) || has(value, capital)) || strings.HasSuffix(value, "=")
	return random(value) || len(value) >= 20 || len(value) >= redact.Shortest && isMixed
}

// secretByShape judges a value whose name says nothing.
func (c *classifier) secretByShape(value string) bool {
	if strings.ContainsAny(value, " \n") || isHost(value) {
		return false
	}
	if !c.wary {
		// The environment is full of the ids of sessions, machines and commits. Those are hexadecimal, and no longer than these.
		isID := strings.Trim(value, "0123456789abcdefABCDEF-") == "" && (strings.Contains(value, "-") || len(value) == 40)
		return random(value) && !isID && !strings.Contains(value, ":/")
	}
	return random(value) || looksLikePassword(value)
}

// looksLikePassword tells "Tr0ub4dor&3" and "hunter2hunter2" from "us-east-1", "llama3.1:8b" and "Europe/Berlin".
func looksLikePassword(value string) bool {
	if len(value) < 10 || !has(value, digit) {
		return false
	}
	if strings.ContainsAny(value, "!#$%^&*") && has(value, small) {
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_./:,@", r) }), func(run string) bool {
		isVersioned := !has(strings.TrimRight(run, "0123456789"), digit) && len(run) < 16
		return len(run) >= 10 && has(run, digit) && (has(run, small) || has(run, capital)) && !isVersioned
	})
}

// isHost reports whether a value is a host's name or a mail address, in which a random part is no secret.
func isHost(value string) bool {
	value, _, _ = strings.Cut(value, ":")
	ending := value[strings.LastIndexByte(value, '.')+1:]
	return ending != value && len(ending) >= 2 && len(ending) <= 8 && strings.Trim(ending, "abcdefghijklmnopqrstuvwxyz") == ""
}

func (c *classifier) addURLs(s setting) {
	for u := range urls(s.value) {
		user, password := of(s.value, u.user), of(s.value, u.password)
		if password == user || password == strings.TrimPrefix(of(s.value, u.path), "/") {
			c.ordinary = append(c.ordinary, password)
		}
		found := u.credentials(s.value)
		// A webhook's address is its own password.
		isHook := strings.Contains(strings.ToLower(s.name+s.value), "hook")
		if c.wary || isHook || roleOf(s.name) >= suspect {
			start := u.path.Start
			for segment := range strings.SplitSeq(of(s.value, u.path), "/") {
				if random(segment) || isHook && len(segment) >= 20 {
					found = append(found, redact.Span{Start: start, End: start + len(segment)})
				}
				start += len(segment) + 1
			}
		}
		for _, span := range found {
			value := of(s.value, span)
			c.secret(setting{value: value})
			if decoded, err := neturl.PathUnescape(value); err == nil && decoded != value {
				c.secret(setting{value: decoded})
			}
		}
		if password != "" && !isReference(password) && !isStock(password) {
			c.patterns = append(c.patterns, redact.Pattern{Before: ":", Value: password, After: "@"})
			c.patterns = append(c.patterns, encoded(user+":"+password)...) // as curl -v prints it
		}
	}
}

// lines blanks a long secret line by line, which keeps the lines' numbers and finds it however they are parted.
func (c *classifier) lines(value string) {
	for line := range strings.FieldsFuncSeq(strings.ReplaceAll(value, `\n`, "\n"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if isFrame := strings.HasPrefix(line, "-----") && strings.Count(line, "-----") == 2; !isFrame && generated(line) {
			c.patterns = append(c.patterns, anywhere(line)...)
		}
	}
}

// secret blanks a value everywhere, unless that would mangle ordinary text. Then it is blanked only after its name.
func (c *classifier) secret(s setting) {
	if scheme, credential, ok := strings.Cut(s.value, " "); ok && listed(schemes, strings.ToLower(scheme)) {
		s.value = credential
	}
	isCommon := len(s.value) < shortestAlone || isNumber(s.value) && len(s.value) < 10 || isStock(s.value) || slices.Contains(c.ordinary, s.value)
	if !isCommon {
		c.patterns = append(c.patterns, anywhere(s.value)...)
	} else if s.name != "" && !strings.EqualFold(s.name, s.value) {
		c.patterns = append(c.patterns, afterName(s)...)
	}
}

func isNumber(value string) bool { return strings.Trim(value, "0123456789.") == "" }

// anywhere is a value as it is, and as programs escape and encode it.
func anywhere(value string) []redact.Pattern {
	patterns := []redact.Pattern{{Value: value, Word: len(value) < 12}}
	if random(value) {
		patterns[0].Part = random
	}
	quoted := strconv.Quote(value)
	for _, form := range []string{
		quoted[1 : len(quoted)-1], neturl.QueryEscape(value), strings.ReplaceAll(value, "/", `\/`), strings.ReplaceAll(value, "'", `'\''`),
		strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(value),
		backslashed(value),
		strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`).Replace(value),
	} {
		if !slices.ContainsFunc(patterns, func(p redact.Pattern) bool { return p.Value == form }) {
			patterns = append(patterns, redact.Pattern{Value: form})
		}
	}
	return append(patterns, encoded(value)...)
}

// backslashed is a value as bash's printf %q gives it.
func backslashed(value string) string {
	var escaped strings.Builder
	for _, r := range value {
		if strings.ContainsRune(" !\"$&'()*,;<>?[\\]^`{|}", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// encoded is a value within longer base64, where it may start at any of three offsets in a group.
func encoded(value string) (patterns []redact.Pattern) {
	for skip := range 3 {
		if groups := (len(value) - skip) / 3; groups >= 3 {
			patterns = append(patterns, redact.Pattern{Value: base64.StdEncoding.EncodeToString([]byte(value[skip : skip+3*groups]))})
		}
	}
	return patterns
}

// afterName is a setting as shells, JSON, YAML, Python and Node print it.
func afterName(s setting) (patterns []redact.Pattern) {
	for _, between := range []string{`=`, `="`, `='`, ` = `, ` = "`, ` `, `: `, `: "`, `: '`, `":"`, `": "`, `': '`} {
		// In code, password = "test" is not about the file that has a setting of this name.
		if between == "=" || !has(s.name, small) || len(s.value) > 4 && !isStock(s.value) {
			patterns = append(patterns, redact.Pattern{Before: s.name + between, Value: s.value, Word: true})
		}
	}
	return patterns
}
