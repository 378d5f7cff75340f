package secrets

import (
	"iter"
	"strings"

	"stet/internal/text/redact"
)

// This file finds the secrets that give themselves away by where they stand, so that they need not be known before.

const maxURL = 4096

// inline finds the credentials in URLs and headers, and generated values in settings such as API_TOKEN=….
func inline(text string) (spans []redact.Span) {
	for u := range urls(text) {
		spans = append(spans, u.credentials(text)...)
	}
	spans = append(spans, authorizations(text)...)
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '=')
		if i < 0 {
			return spans
		}
		from += i + 1
		if s, ok := assigned(text, from-1); ok {
			spans, from = append(spans, s), s.End
		}
	}
}

// authorizations finds the credentials in Authorization headers, as logs print them and git's config holds them.
func authorizations(text string) (spans []redact.Span) {
	for _, name := range []string{"uthorization", "UTHORIZATION"} {
		for rest := text; strings.Contains(rest, name); {
			_, rest, _ = strings.Cut(rest, name)
			scheme, value, _ := strings.Cut(strings.TrimLeft(rest[:min(len(rest), maxURL)], `:="' `), " ")
			start := len(text) - len(rest) + min(len(rest), maxURL) - len(value)
			s := redact.Span{Start: start, End: tokenEnd(text, start)}
			if listed(schemes, strings.ToLower(scheme)) && random(of(text, s)) {
				spans = append(spans, s)
			}
		}
	}
	return spans
}

// schemes are the words that stand before a credential in such a header.
const schemes = " bearer basic token "

func tokenEnd(text string, start int) int {
	end := start
	for end < min(start+maxURL, len(text)) && (isToken(text[end]) || text[end] == '.' || text[end] == '=') {
		end++
	}
	return end
}

// assigned judges the value after an equals sign. Only a variable in capitals or a setting of npm's counts, and only
// without spaces around the sign, which leaves code alone.
func assigned(text string, equals int) (redact.Span, bool) {
	start := equals
	for start > max(equals-100, 0) && (classOf(text[start-1]) != other || text[start-1] == '_') {
		start--
	}
	name := text[start:equals]
	if len(name) < 3 || has(name, small) && name != "_authToken" {
		return redact.Span{}, false
	}
	s := redact.Span{Start: equals + 1}
	if s.Start < len(text) && (text[s.Start] == '"' || text[s.Start] == '\'') {
		s.Start++
	}
	s.End = tokenEnd(text, s.Start)
	value := text[s.Start:s.End]
	return s, random(value) && !isPath(value) && roleOf(name) >= suspect
}

// A url is the parts of an address within a text. Those that it lacks are empty.
type url struct{ user, password, path, query redact.Span }

func of(text string, s redact.Span) string { return text[s.Start:s.End] }

// urls is lenient, since people write passwords into addresses without escaping them.
func urls(text string) iter.Seq[url] {
	return func(yield func(url) bool) {
		for from := 0; ; {
			i := strings.Index(text[from:], "://")
			if i < 0 {
				return
			}
			from += i + len("://")
			end := from
			for end < min(from+maxURL, len(text)) && !endsURL(text[end]) && !strings.HasPrefix(text[end:], "://") {
				end++
			}
			if !yield(splitURL(text, from, end)) {
				return
			}
		}
	}
}

func endsURL(c byte) bool {
	return c <= ' ' || c == '"' || c == '\'' || c == '`' || c == '<' || c == '>' || c == '\\'
}

// splitURL takes what follows "://".
func splitURL(text string, start, end int) (u url) {
	rest := text[start:end]
	host := rest[:indexOrEnd(rest, "/?#")]
	at := strings.LastIndexByte(host, '@')
	// What is no port after a colon is the start of a password that holds one of the three.
	if _, port, ok := strings.Cut(host, ":"); at < 0 && ok && port != "" && classOf(port[0]) != other && has(port, capital) {
		at = strings.IndexByte(rest, '@')
	}
	if at >= 0 {
		colon := indexOrEnd(rest[:at], ":")
		u.user = redact.Span{Start: start, End: start + colon}
		u.password = redact.Span{Start: start + min(colon+1, at), End: start + at}
	}
	path := start + at + 1 + indexOrEnd(rest[at+1:], "/?#;")
	query := path + indexOrEnd(text[path:end], "?#;")
	u.path, u.query = redact.Span{Start: path, End: query}, redact.Span{Start: query, End: end}
	return u
}

func indexOrEnd(text, chars string) int {
	if i := strings.IndexAny(text, chars); i >= 0 {
		return i
	}
	return len(text)
}

// credentials leaves out the placeholders that code and manuals have in their stead.
func (u url) credentials(text string) (spans []redact.Span) {
	user, password := of(text, u.user), of(text, u.password)
	if random(user) || len(user) >= 20 && password == "" && has(user, digit) && !isReference(user) {
		spans = append(spans, u.user)
	}
	isShortWord := len(password) < shortestAlone && !has(password, digit)
	if password != user && !isShortWord && !isPlaceholder(password) {
		spans = append(spans, u.password)
	}
	for name, s := range u.parameters(text) {
		value := of(text, s)
		if len(value) < redact.Shortest || isPlaceholder(value) || strings.ContainsAny(value, "{$") {
			continue
		}
		if r := roleOf(name); r == sensitive && (has(value, digit) || len(value) >= 16) || r >= suspect && random(value) {
			spans = append(spans, s)
		}
	}
	return spans
}

func isPlaceholder(value string) bool {
	return isReference(value) || isStock(value) || strings.Contains(value, "${") || strings.Contains(value, "{{") || strings.HasPrefix(value, "&lt;")
}

// parameters gives the name and the value of each parameter.
func (u url) parameters(text string) iter.Seq2[string, redact.Span] {
	return func(yield func(string, redact.Span) bool) {
		for start := u.query.Start + 1; start < u.query.End; {
			end := start + indexOrEnd(text[start:u.query.End], "&;#?")
			// An address in prose or in Markdown has punctuation after it.
			name, value, _ := strings.Cut(text[start:end], "=")
			value = strings.TrimRight(value[:indexOrEnd(value, ")],")], ".")
			if from := start + len(name) + 1; value != "" && !yield(name, redact.Span{Start: from, End: from + len(value)}) {
				return
			}
			start = end + 1
		}
	}
}
