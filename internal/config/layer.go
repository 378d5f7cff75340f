package config

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"stet/internal/text/plain"
)

const (
	maxFileSize = 256 << 10
	maxMistakes = 10
)

// layer is one file of settings.
type layer struct {
	settings
	path, text string
	subject    string  // what a project's file is trusted under; empty for the person's own
	notes      []error // problems that do not stop stet
	leftOut    []error // servers that cannot be used
	places     []place
}

// readOptional gives "" for a file that is not there.
func readOptional(path string) (string, error) {
	text, err := plain.ReadFile(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	return text, err
}

func readTOML(path string) (*layer, error) {
	text, err := readOptional(path)
	if err != nil {
		return nil, err
	}
	return parseTOML(path, text)
}

func parseTOML(path, text string) (*layer, error) {
	l := &layer{path: path, text: text}
	if text == "" {
		return l, nil
	}
	l.places = findPlaces(text)
	var mistakes []error
	for _, p := range l.places {
		// Only the first unknown part is named: a misspelt table is one mistake, whatever it holds.
		if table, known := follow(p.key); known == len(p.key)-1 && !p.item && table.Kind() == reflect.Struct && len(mistakes) < maxMistakes {
			mistakes = append(mistakes, l.at(p.line, unknownKey(p.key, table)))
		}
	}
	err := toml.Unmarshal([]byte(text), &l.settings)
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		mistakes = append(mistakes, l.explain(e))
	} else if err != nil {
		mistakes = append(mistakes, fmt.Errorf("%s: %w", path, err))
	} else {
		mistakes = append(mistakes, l.checkValues())
	}
	return l, errors.Join(mistakes...)
}

// explain words a wrong type in the file's terms instead of Go's.
func (l *layer) explain(e *toml.DecodeError) error {
	line, column := e.Position()
	reason := strings.TrimPrefix(e.Error(), "toml: ")
	if !strings.HasPrefix(reason, "cannot ") {
		return l.at(line, "not valid TOML: "+reason)
	}
	for _, p := range slices.Backward(l.places) {
		if p.line < line || p.line == line && p.column <= column {
			want, known := follow(p.key)
			return l.at(line, dotted(p.key[:known])+" must be "+describe(want))
		}
	}
	return l.at(line, reason)
}

func (l *layer) at(line int, message string) error {
	return fmt.Errorf("%s:%d: %s", plain.Visible(l.path), line, plain.Line(message, 400))
}

func (l *layer) mistake(complaint string, key ...string) error {
	return l.at(l.lineOf(key...), dotted(key)+" "+complaint)
}

func dotted(key []string) string {
	parts := slices.Clone(key)
	for i, part := range parts {
		if !isName(part, "-_") {
			parts[i] = fmt.Sprintf("%q", part)
		}
	}
	return strings.Join(parts, ".")
}

// follow walks key down the schema, and gives the type that it got to and how many parts led there.
func follow(key []string) (reflect.Type, int) {
	at := reflect.TypeFor[settings]()
	for i, part := range key {
		if at.Kind() == reflect.Slice && at.Elem().Kind() == reflect.Struct {
			at = at.Elem()
		}
		if at.Kind() == reflect.Map {
			at = at.Elem()
			continue
		}
		field := fieldsOf(at)[strings.ToLower(part)]
		if field == nil {
			return at, i
		}
		at = field
	}
	return at, len(key)
}

func fieldsOf(table reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if table.Kind() == reflect.Struct {
		for field := range table.Fields() {
			fields[keyOf(field)] = field.Type
		}
	}
	return fields
}

func unknownKey(key []string, table reflect.Type) string {
	name, message := key[len(key)-1], "unknown key "+dotted(key)
	if table == reflect.TypeFor[providerSpec]() && name == "api_key" {
		return message + "; use api_key_env or api_key_command, or run `stet login`"
	}
	message += "; the nearest valid key is " + nearest(name, sortedKeys(fieldsOf(table)))
	if _, known := follow([]string{name}); known > 0 {
		message += ", and " + name + " itself belongs at the top, before any [table]"
	}
	return message
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Bool:
		return "true or false, without quotes"
	case reflect.Int:
		return "a whole number, without quotes"
	case reflect.Float64:
		return "a number, without quotes"
	case reflect.String:
		return "text in quotes"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.String {
			return `a list of texts, such as ["one", "two"]`
		}
		if t.Elem().Kind() == reflect.Struct {
			return "a list of tables"
		}
		return "a list of lists of whole numbers"
	}
	return "a table"
}
