package tools

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"stet/internal/files/home"
	"stet/internal/text/redact"
	"stet/tools/secrets"
)

// This file keeps secrets out of what the model is sent, and the blanks that stand for them out of what it writes.

var errBlank = errors.New(redact.Blank + " only stands for a secret, and would be used in its place. " +
	"Refer to the variable or the file that holds the value, which programs get unchanged")

// Redact blanks the secrets in text.
func (x *Executor) Redact(text string) string { return x.secrets.Blank(text) }

// RedactAtStart is Redact without the wait for a search of the whole project.
func (x *Executor) RedactAtStart(text string) string { return x.secrets.BlankAtStart(text) }

// includeSecrets reads the files of secrets that a command names, which may lie outside the project.
func (x *Executor) includeSecrets(command string) {
	for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'<>|;&()=`, r) }) {
		if secrets.IsFile(word) {
			x.secrets.Include(home.Resolve(x.opts.Root, word))
		}
	}
}

// checkBlanks refuses a file's new text if a blank in it may replace a secret. Of another new blank it only warns.
func (x *Executor) checkBlanks(old original, text string) (warning string, err error) {
	blanks := func(text string) int { return strings.Count(text, redact.Blank) }
	if blanks(text) == 0 {
		return "", nil
	}
	held := func(text string) int { return blanks(x.Redact(text)) - blanks(text) }
	added := blanks(text) > blanks(old.text)
	switch before := held(old.text); {
	case added && before > 0, held(text) < before:
		return "", fmt.Errorf("%s holds a secret, which %s would overwrite; edit the text around it", old.name, redact.Blank)
	case added && secrets.IsFile(old.path):
		return "", errBlank
	case added:
		return ". It has the words " + redact.Blank + ", not the secret that they stand for", nil
	}
	return "", nil
}
