// Package claude reads Claude Code's settings and finds its plugins, where they lie. It never writes them.
package claude

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"stet/internal/files/home"
	"stet/internal/text/plain"
)

const maxFileSize = 1 << 20

// Dir is the folder of the person's own Claude Code files.
func Dir() string { return folder("CLAUDE_CONFIG_DIR", ".claude") }

// CodexDir is the same for Codex.
func CodexDir() string { return folder("CODEX_HOME", ".codex") }

func folder(variable, usual string) string {
	// A relative folder would be inside the project, which must not pass for the person.
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join("/", home.Dir(), usual)
}

// Object is a JSON object whose values are decoded one by one, so that a mistake in one does not cost the others.
type Object map[string]jsontext.Value

// Decode reads JSON as JavaScript does: of two equal keys the last holds.
func Decode[T any](value jsontext.Value, into *T) error {
	return json.Unmarshal(value, into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
}

// DecodeFile also lets comments and trailing commas pass, since one must not cost a file's deny rules.
func DecodeFile[T any](text string, into *T) error {
	err := Decode(jsontext.Value(text), into)
	// hujson has no limit on depth, and each level takes a bracket.
	if err != nil && strings.Count(text, "[")+strings.Count(text, "{") < 10_000 {
		if standard, notStandard := hujson.Standardize([]byte(text + "\n")); notStandard == nil {
			*into = *new(T)
			return Decode(standard, into)
		}
	}
	return err
}

// ReadObject gives nil for a file that is missing or blank. An error names the file and the line.
func ReadObject(path string) (Object, error) {
	text, err := plain.ReadFile(path, maxFileSize)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case strings.TrimSpace(text) == "":
		return nil, nil
	}
	var object Object
	err = DecodeFile(text, &object)
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + strings.Count(text[:min(int(e.ByteOffset), len(text))], "\n")
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", path, line, e.Err)
	} else if err != nil {
		return nil, fmt.Errorf("%s:1: expected a JSON object, in braces", path)
	}
	return object, nil
}
