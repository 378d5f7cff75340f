package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"stet/internal/config/claude"
)

// This file words what a project asks for. Each request goes on from "This project asks to".

// requests describes all of the layer that waits for trust. Values are shown as written, since a variable may
// hold a secret.
func (l *layer) requests(ownMode string) (lines []string) {
	for _, name := range sortedKeys(l.MCP) {
		server, request := l.MCP[name], "use the MCP server "+word(name)
		if len(server.Command) > 0 {
			request, server.Command = "start the MCP server "+word(name)+" by running "+commandLine(server.Command), nil
		} else if server.URL != "" {
			request, server.URL = "connect to the MCP server "+word(name)+" at "+word(server.URL), ""
		}
		lines = append(lines, request+having(server))
	}
	for _, name := range sortedKeys(l.Providers) {
		provider, request := l.Providers[name], "set up the provider "+word(name)+", which gets your key and code"
		if provider.BaseURL != "" {
			request, provider.BaseURL = "send your key and code for the provider "+word(name)+" to "+word(provider.BaseURL), ""
		}
		lines = append(lines, request+having(provider))
	}
	for _, ref := range sortedKeys(l.Models) {
		lines = append(lines, "describe the model "+word(ref)+having(l.Models[ref]))
	}
	for _, rule := range l.Permissions.Allow {
		lines = append(lines, "allow "+rule+" without asking")
	}
	for _, hook := range l.hooks() {
		lines = append(lines, hookRequest(hook))
	}
	rest := l.settings
	rest.MCP, rest.Providers, rest.Models, rest.Hooks, rest.Permissions = nil, nil, nil, nil, Permissions{}
	if l.tightening(cmp.Or(ownMode, defaultMode)).Mode != "" {
		rest.Mode = ""
	}
	for _, s := range leaves("", reflect.ValueOf(rest)) {
		lines = append(lines, s.request())
	}
	return lines
}

// hookRequest writes a hook's arguments as a command line.
func hookRequest(h claude.Hook) string {
	if h.Args != nil {
		h.Command, h.Args = commandLine(append([]string{h.Command}, h.Args...)), nil
	}
	return h.Request()
}

// leaf is a key that is set, with dots between the tables that lead to it.
type leaf struct {
	key   string
	value reflect.Value
}

// leaves goes by the schema, so that no key can be left out of a trust question.
func leaves(key string, v reflect.Value) (found []leaf) {
	below := func(name string) string { return strings.TrimPrefix(key+"."+word(name), ".") }
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return leaves(key, v.Elem())
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && !value.IsZero() {
				found = append(found, leaves(below(keyOf(field)), value)...)
			}
		}
	case reflect.Map:
		values := map[string]reflect.Value{}
		for name, value := range v.Seq2() {
			values[name.String()] = value
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			found = append(found, leaves(below(name), values[name])...)
		}
	default:
		found = []leaf{{key, v}}
	}
	return found
}

// request words a setting that stands alone.
func (s leaf) request() string {
	switch text := s.text(); {
	case s.key == "model":
		return "use the model " + text
	case s.key == "mode" && Mode(text) == ModeYolo:
		return "work in yolo mode, with no sandbox and no approvals"
	case s.key == "mode":
		return "work in " + text + " mode"
	case s.value.Kind() == reflect.Bool:
		return "turn " + s.key + " " + text
	default:
		return "set " + s.key + " to " + text
	}
}

// having words the keys of a table as the end of a sentence.
func having[T any](table T) string {
	var parts []string
	for _, s := range leaves("", reflect.ValueOf(table)) {
		switch table, name, _ := strings.Cut(s.key, "."); {
		case table == "env":
			parts = append(parts, "the variable "+name+" set to "+s.text())
		case table == "headers":
			parts = append(parts, "the header "+name+" set to "+s.text())
		case s.key == "api_key_command":
			parts = append(parts, "the key that it gets by running `"+s.value.String()+"`")
		case s.value.Kind() == reflect.Bool:
			parts = append(parts, s.key+" "+s.text())
		default:
			parts = append(parts, s.key+" set to "+s.text())
		}
	}
	if parts == nil {
		return ""
	}
	return ", with " + listed(parts)
}

func (s leaf) text() string {
	switch s.value.Kind() {
	case reflect.Bool:
		return map[bool]string{true: "on", false: "off"}[s.value.Bool()]
	case reflect.Slice:
		var items []string
		for _, item := range s.value.Seq2() {
			items = append(items, leaf{value: item}.text())
		}
		return cmp.Or(listed(items), "none")
	default:
		return word(fmt.Sprint(s.value))
	}
}

// listed gives "a, b and c".
func listed(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

func commandLine(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = word(arg)
	}
	return "`" + strings.Join(words, " ") + "`"
}

var plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@%+=:./~*?&${}-]+$`) })

// word quotes a value that could pass for several, or for a part of the sentence around it.
func word(s string) string {
	if plainWord().MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}
