package cloud

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/files/home"
	"stet/internal/text/plain"
)

const maxFile = 4 << 20

// path is the file that a variable names, or else the usual one in the home folder.
func (s Settings) path(variable, usual string) string {
	here, _ := os.Getwd()
	return home.Resolve(here, cmp.Or(s.Var(variable), "~/"+usual))
}

// readSecret reads a file that holds one token. It is read at each login, since its writer replaces it.
func (s Settings) readSecret(path string) (string, error) {
	text, err := plain.ReadFile(path, maxFile)
	text = strings.TrimSpace(text)
	s.Secret(text)
	return text, err
}

// decode does not repeat the parser's error, which may quote a secret.
func decode[T any](source string, data []byte, into *T) error {
	if json.Unmarshal(data, into, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true)) != nil {
		return fmt.Errorf("%s did not give the JSON of a credential", source)
	}
	return nil
}

// readINI gives the values of AWS's or gcloud's file by section and by key, in lower case. A missing file has none.
func readINI(path string) (map[string]map[string]string, error) {
	text, err := plain.ReadFile(path, maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sections := map[string]map[string]string{}
	var section map[string]string
	nestedBelow := -1 // lines that are indented further belong to the key before them, which had no value
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		line = strings.TrimSpace(line)
		at := strings.IndexAny(line, "=:") // Python's reader, which both vendors use, takes either
		key, value := line[:max(at, 0)], line[at+1:]
		switch {
		case line == "", line[0] == '#', line[0] == ';':
		case line[0] == '[':
			name, _, _ := strings.Cut(line[1:], "]")
			name = strings.Join(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(name)), " ")
			if sections[name] == nil {
				sections[name] = map[string]string{}
			}
			section, nestedBelow = sections[name], -1
		case at < 0, section == nil, nestedBelow >= 0 && indent > nestedBelow:
		case strings.TrimSpace(value) == "":
			nestedBelow = indent
		default:
			key = strings.ToLower(strings.TrimSpace(key))
			section[key], nestedBelow = bareValue(key, value), -1
		}
	}
	return sections, nil
}

// bareValue drops a comment and quotes. It leaves a command whole, since its shell knows what is quoted.
func bareValue(key, value string) string {
	if key == "credential_process" {
		return strings.TrimSpace(value)
	}
	for _, mark := range []string{" #", " ;", "\t#", "\t;"} {
		value, _, _ = strings.Cut(value, mark)
	}
	return strings.Trim(strings.TrimSpace(value), `"'`)
}
