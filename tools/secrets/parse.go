package secrets

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// parseFile reads the settings of a file of secrets. It is lenient, as the programs that read such files disagree.
func parseFile(path, text string) (settings []setting) {
	if strings.Contains(text, "\x00") {
		text = linesOfSwapFile(text)
	}
	switch name := kindOf(path); {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return parseJSON(text)
	case strings.HasSuffix(name, "netrc"):
		fields := strings.Fields(text)
		for i := 1; i < len(fields); i++ {
			if fields[i-1] == "password" {
				settings = append(settings, setting{"password", unquoted(fields[i])})
			}
		}
		return settings
	case strings.HasSuffix(name, "pgpass"):
		for line := range strings.Lines(text) {
			if fields := strings.SplitN(line, ":", 5); len(fields) == 5 {
				settings = append(settings, setting{"user", fields[3]}, setting{"password", fields[4]})
			}
		}
		return settings
	}
	return parseLines(text)
}

// linesOfSwapFile finds the lines that an editor keeps among binary data.
func linesOfSwapFile(data string) string {
	binary := func(r rune) bool { return r == utf8.RuneError || r != '\t' && unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(data, binary), "\n")
}

// parseLines reads NAME=value and name: value, in comments too, where people keep the secrets that are not in use.
func parseLines(text string) (settings []setting) {
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		bare := strings.TrimLeft(line, " \t#;")
		isComment := strings.ContainsAny(line[:len(line)-len(bare)], "#;")
		name, value := splitLine(bare)
		if value != "" && strings.ContainsRune("\"'`", rune(value[0])) {
			// A quoted value may go on over many lines.
			quoted := text[len(line)-len(value):]
			if end := closingQuote(quoted); end > 0 && (end < len(value) || !isComment) {
				settings = append(settings, readings(name, quoted[1:end], quoted[0])...)
				_, text, _ = strings.Cut(quoted[end:], "\n")
				continue
			}
		}
		text = rest
		value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t", " "), " #")
		value = unquoted(strings.TrimSpace(value))
		if !isComment || !strings.Contains(value, " ") {
			settings = append(settings, readings(name, value, 0)...)
		}
	}
	return settings
}

// splitLine gives no name for a line that is all value, such as an address or a key.
func splitLine(line string) (name, value string) {
	i := strings.IndexByte(line, '=')
	if colon := strings.Index(line, ": "); colon >= 0 && (i < 0 || colon < i) {
		i = colon
	}
	if i <= 0 || strings.Contains(line[:i], "://") || strings.TrimRight(line[i:], "= ") == "" && random(line) {
		return "", line
	}
	name = strings.TrimSpace(line[:i])
	// What precedes the name is "export", or a registry's address in .npmrc.
	return unquoted(name[strings.LastIndexAny(name, " \t:")+1:]), strings.TrimLeft(line[i+1:], " \t")
}

func unquoted(text string) string { return strings.Trim(text, `"'`) }

// closingQuote is -1 unless the quote is closed where a value can end, so that a stray one swallows no other lines.
func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && text[0] == '"':
			i++
		case text[i] == text[0]:
			after, _, _ := strings.Cut(text[i+1:], "\n")
			after = strings.TrimLeft(after, " \t,;")
			if after == "" || after[0] == '#' {
				return i
			} else if strings.Contains(text[:i], "\n") {
				return -1
			}
		}
	}
	return -1
}

// readings are a value as it is written, and as a program may take it.
func readings(name, value string, quote byte) []setting {
	all := []setting{{name, value}}
	read := value
	switch quote {
	case '"':
		read = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`, `\$`, "$", `\\`, `\`).Replace(value)
	case 0:
		read, _, _ = strings.Cut(value, "#")
	}
	if inside, ok := strings.CutPrefix(value, "${"); ok {
		_, read, _ = strings.Cut(strings.TrimSuffix(inside, "}"), ":-")
	}
	if read != value {
		all = append(all, setting{name, read})
	}
	return all
}

// parseJSON gives each string with the name of its member, as far as the text is valid.
func parseJSON(text string) (settings []setting) {
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	name := ""
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return settings
		}
		if token.Kind() != '"' {
			continue
		}
		if kind, count := decoder.StackIndex(decoder.StackDepth()); kind == '{' && count%2 == 1 {
			name = token.String()
		} else {
			settings = append(settings, setting{name, token.String()})
		}
	}
}

// embedded finds the settings inside a value: JSON, "Server=db;Password=…", "-Ddb.password=…" or "Authorization: …".
func embedded(value string) (settings []setting) {
	if strings.HasPrefix(value, `{"`) || strings.HasPrefix(value, "{\n") || strings.HasPrefix(value, "{ ") {
		return parseJSON(value)
	}
	if name, rest, ok := strings.Cut(value, ": "); ok && roleOf(name) >= suspect && !strings.Contains(name, " ") {
		return []setting{{name, rest}}
	}
	for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(";, \n", r) }) {
		name, rest, _ := strings.Cut(field, "=")
		if strings.Trim(rest, "=") != "" && !strings.Contains(name, "://") {
			settings = append(settings, setting{name, unquoted(rest)})
		}
	}
	return settings
}
