package secrets

import (
	"slices"
	"strings"
	"unicode"

	"stet/internal/text/redact"
)

// words splits a name at punctuation and at the humps of camel case, in lower case.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// listed reports whether word is among those of list, which has a space before and after each.
func listed(list, word string) bool {
	return !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

// role is what a variable's name says about its value.
type role int

const (
	unknown   role = iota
	public         // an id, a hash or a setting, however random it looks: BUILD_ID, TOKEN_FILE
	suspect        // a secret only if it looks generated: AUTH_STRATEGY
	likely         // a secret, unless it is short: MAILER_KEY, PASSWORD_HASHER
	sensitive      // a secret, whatever it looks like: DB_PASSWORD
)

const (
	publicEndings = " id ids sha hash commit rev revision ref checksum digest version tag uuid guid fingerprint name names" +
		" user username login email host hostname domain region bucket arn path file dir home root sock socket prefix suffix" +
		" type method mode provider backend algorithm alg field length len size limit count max min rounds ttl" +
		" timeout expiry expires expiration lifetime seconds minutes days port enabled required command cmd helper store" +
		" model branch scope scopes issuer audience policy colors oldpwd project "
	sensitiveWords   = " pass pw pwd passcode pin pat "
	sensitiveEndings = "password passwd passphrase secret secrets token apikey credential credentials"
	suspectWords     = " keys tokens auth authorization bearer jwt cookie salt pepper seed mnemonic private creds sig signature hmac "
	// The word before "key" may tell which kind it is.
	secretKeys = " api access private master encryption signing app admin service license auth "
	plainKeys  = " sort cache partition primary foreign routing idempotency object storage project "
)

func isSensitive(word string) bool {
	return listed(sensitiveWords, word) ||
		slices.ContainsFunc(strings.Fields(sensitiveEndings), func(ending string) bool { return strings.HasSuffix(word, ending) })
}

func isSuspect(word string) bool { return listed(suspectWords, word) || strings.HasSuffix(word, "key") }

// roleOf goes by the last word above all, which says what the value is. The others say what it is for.
func roleOf(name string) role {
	parts := append([]string{"", ""}, words(name)...)
	before, last := parts[len(parts)-2], parts[len(parts)-1]
	switch {
	case name == "PWD", last == "key" && listed(plainKeys, before):
		return public
	case isSensitive(last), last == "key" && (isSensitive(before) || listed(secretKeys, before)):
		return sensitive
	case last == "header", listed(" id hash ", last) && (isSensitive(before) || before == "key"): // as in ACCESS_KEY_ID
		return suspect
	case listed(publicEndings, last), slices.Contains(parts, "public"), slices.Contains(parts, "publishable"):
		return public
	case isSuspect(last), slices.ContainsFunc(parts, isSensitive):
		return likely
	case slices.ContainsFunc(parts, isSuspect):
		return suspect
	}
	return unknown
}

// random reports whether text holds a long run of letters and digits that a machine chose.
func random(text string) bool {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r >= unicode.MaxASCII || !isToken(byte(r)) }) {
		if len(run) >= redact.ShortestPart && jumbled(run) {
			return true
		}
	}
	return false
}

// jumbled counts the changes between capitals, small letters and digits. Words, names in camel case and version
// numbers have few.
func jumbled(run string) bool {
	classAt := func(i int) class {
		if i >= len(run) {
			return other
		}
		return classOf(run[i])
	}
	changes, ascending := 0, 0
	for i := 1; i < len(run); i++ {
		if run[i] == run[i-1]+1 {
			ascending++
		}
		was, is := classAt(i-1), classAt(i)
		switch {
		case was == other || is == other || was == is:
		case is == capital && startsWord(run[i:]), was == capital && startsWord(run[i-1:]):
		default:
			changes++
		}
	}
	return 4*changes >= len(run) && 3*ascending < 2*len(run)
}

// startsWord reports whether a capital is followed by small letters that can be pronounced with it.
func startsWord(text string) bool {
	end := 1
	for end < len(text) && classOf(text[end]) == small {
		end++
	}
	word := strings.ToLower(text[:end])
	return end > 2 && strings.ContainsAny(word, "aeiouy") || listed(" as at by id if in is of on or to up ", word)
}

type class int

const (
	other class = iota
	small
	capital
	digit
)

func classOf(c byte) class {
	switch {
	case c >= 'a' && c <= 'z':
		return small
	case c >= 'A' && c <= 'Z':
		return capital
	case c >= '0' && c <= '9':
		return digit
	}
	return other
}

// isToken reports whether c occurs in hexadecimal or base64 text.
func isToken(c byte) bool {
	return classOf(c) != other || c == '-' || c == '_' || c == '+' || c == '/'
}

func has(text string, c class) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r < unicode.MaxASCII && classOf(byte(r)) == c })
}

// isPath reports whether a value names files. A key in base64 may start with a slash too, but is random from there on.
func isPath(value string) bool {
	if strings.HasPrefix(value, "/") {
		first, _, more := strings.Cut(value[1:], "/")
		return (more || strings.Contains(first, ".")) && len(first) > 2 && len(first) < 16 && !has(first[1:], capital) && !strings.HasSuffix(value, "=")
	}
	return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/")
}

// isReference reports whether a value stands for another, as $TOKEN, ${TOKEN}, {token}, <token> and %s do.
func isReference(value string) bool {
	if name, ok := strings.CutPrefix(value, "$"); ok && !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) {
		return true
	}
	for _, pair := range [][2]string{{"${", "}"}, {"$(", ")"}, {"{", "}"}, {"#{", "}"}, {"<", ">"}, {"[", "]"}, {"%(", ")s"}, {"%", "%"}} {
		if strings.HasPrefix(value, pair[0]) && strings.HasSuffix(value, pair[1]) {
			return !random(value)
		}
	}
	return len(value) == 2 && (value[0] == '%' || value[0] == '$')
}

const (
	switches = " true false yes no on off none null nil 0 1 auto always never default enabled disabled required optional "
	// stockWords are what manuals, tests and local services use for a password.
	stockWords = " password passwd pass pwd pw passphrase secret token key api apikey access auth credentials changeme change me this it" +
		" replace your my the here some a an p b y example sample dummy fake placeholder redacted todo foo bar baz test testing" +
		" dev development local localhost staging production demo user username admin root guest app db database" +
		" postgres postgresql mysql mariadb redis mongo mongodb rabbitmq minioadmin elastic keycloak docker oauth basic x "
)

// isStock reports whether a value is made of nothing but such words, as in "your-api-key", or is masked already.
func isStock(value string) bool {
	if strings.Trim(value, "xX*.…-_") == "" {
		return true
	}
	isPlain := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("-_ ", r) })
	return isPlain && !slices.ContainsFunc(words(value), func(word string) bool {
		return !listed(stockWords, word) && !listed(stockWords, strings.TrimPrefix(strings.TrimPrefix(word, "my"), "your"))
	})
}
