package config

import (
	"cmp"
	"os"
	"strings"
)

// expander replaces ${NAME} and ${NAME:-default}. A bare $NAME stays, since it may be meant for a shell.
type expander struct {
	names, unset []string          // the variables met, and those with neither a value nor a default
	extra        map[string]string // variables beside the environment's
}

func (e *expander) text(text string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		name, fallback, hasFallback := strings.Cut(inside, ":-")
		value := "${" + inside + "}"
		if isName(name, "_") {
			found, set := os.LookupEnv(name)
			if extra, ok := e.extra[name]; ok {
				found, set = extra, true
			}
			value, e.names = cmp.Or(found, fallback), append(e.names, name)
			if !set && !hasFallback {
				e.unset = append(e.unset, name)
			}
		}
		out.WriteString(before + value)
		text = after
	}
}

func (e *expander) values(written map[string]string) map[string]string {
	return mapValues(written, e.text)
}

func mapValues(written map[string]string, change func(string) string) map[string]string {
	if len(written) == 0 {
		return nil
	}
	expanded := make(map[string]string, len(written))
	for _, name := range sortedKeys(written) {
		expanded[name] = change(written[name])
	}
	return expanded
}
