package claude

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/found"
)

// Event is a moment at which hooks run.
type Event string

// The events that stet has.
const (
	SessionStart       Event = "SessionStart"
	SessionEnd         Event = "SessionEnd"
	UserPromptSubmit   Event = "UserPromptSubmit"
	PreToolUse         Event = "PreToolUse"
	PermissionRequest  Event = "PermissionRequest"
	PostToolUse        Event = "PostToolUse"
	PostToolUseFailure Event = "PostToolUseFailure"
	Stop               Event = "Stop"
	SubagentStart      Event = "SubagentStart"
	SubagentStop       Event = "SubagentStop"
	PreCompact         Event = "PreCompact"
	PostCompact        Event = "PostCompact"
	Notification       Event = "Notification"
)

// EventNames lists the events as they are written.
func EventNames() (names []string) {
	for _, event := range []Event{SessionStart, SessionEnd, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse,
		PostToolUseFailure, Stop, SubagentStart, SubagentStop, PreCompact, PostCompact, Notification} {
		names = append(names, string(event))
	}
	return names
}

// EventNamed is empty if stet has no such event.
func EventNamed(name string) Event {
	for _, event := range EventNames() {
		if strings.EqualFold(event, name) {
			return Event(event)
		}
	}
	return ""
}

// Group is handlers with the matcher that they share, as a file has them.
type Group struct {
	Matcher string    `toml:"matcher,omitempty"`
	Hooks   []Handler `toml:"hooks,omitempty"`
}

// Handler is a command to run.
type Handler struct {
	Type          string   `toml:"type,omitempty"`
	Command       string   `toml:"command,omitempty"`
	Args          []string `toml:"args,omitempty"` // if not nil, Command is a program and no shell reads it
	If            string   `toml:"if,omitempty"`   // a permission rule that the call must match
	Timeout       float64  `toml:"timeout,omitempty"`
	Async         bool     `toml:"async,omitempty"`
	StatusMessage string   `toml:"status_message,omitempty"`
}

// Complaint says what is wrong with the handler, if anything.
func (h Handler) Complaint() string {
	switch {
	case h.Type != "" && !strings.EqualFold(h.Type, "command"):
		return fmt.Sprintf("has the type %q, and stet runs only commands", h.Type)
	case strings.TrimSpace(h.Command) == "":
		return "has no command"
	case !(h.Timeout >= 0):
		return "needs a timeout of more than 0 seconds"
	}
	return ""
}

// Hook is a handler with the moments at which it runs.
type Hook struct {
	Handler
	Event   Event
	Matcher string
	Path    string  // of the file that has it
	Plugin  *Plugin // that brings it, or nil
}

// Request is what the person is asked to trust.
func (h Hook) Request() string { return "run a hook outside the sandbox at " + h.String() }

// String says when the hook runs, and what.
func (h Hook) String() string {
	text := string(h.Event)
	if h.Matcher != "" {
		text += " (" + h.Matcher + ")"
	}
	if h.If != "" {
		text += " if " + h.If
	}
	text += ": " + h.Command
	if h.Args != nil {
		text += fmt.Sprintf(" %q", h.Args)
	}
	return text
}

// idle reports whether the hook is only for tools that stet lacks.
func (h Hook) idle() bool {
	if !slices.Contains([]Event{PreToolUse, PermissionRequest, PostToolUse, PostToolUseFailure}, h.Event) || !isList(h.Matcher) || strings.Contains(h.Matcher, "mcp") {
		return false
	}
	matcher, _ := ParseMatcher(h.Matcher) // a list cannot be wrong
	return !slices.ContainsFunc(claudeTools(), func(t claudeTool) bool { return matcher(t.name, t.tool) })
}

func isList(matcher string) bool {
	return strings.Trim(strings.ToLower(matcher), "abcdefghijklmnopqrstuvwxyz0123456789_- ,|") == ""
}

// Matcher tells whether a hook is for a tool, a source or the like. Only a list of names takes other names for it.
type Matcher func(name string, otherNames ...string) bool

// ParseMatcher reads a list of names, or else a JavaScript regular expression.
func ParseMatcher(text string) (Matcher, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == "*" {
		return func(string, ...string) bool { return true }, nil
	}
	if isList(text) {
		listed := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" ,|", r) })
		return func(name string, others ...string) bool {
			isListed := func(name string) bool { return slices.Contains(listed, strings.ToLower(name)) }
			return isListed(name) || slices.ContainsFunc(others, isListed)
		}, nil
	}
	if pattern, err := regexp.Compile(text); err == nil {
		return func(name string, _ ...string) bool { return pattern.MatchString(name) }, nil
	}
	// Only this one looks ahead, and only this one can take for ever.
	pattern, err := regexp2.Compile(text, regexp2.ECMAScript)
	if err != nil {
		return nil, fmt.Errorf("has the matcher %q, which is neither a list of names nor a regular expression", text)
	}
	pattern.MatchTimeout = time.Second
	return func(name string, _ ...string) bool {
		matches, _ := pattern.MatchString(name)
		return matches
	}, nil
}

// readHooks reads {EVENT: [GROUP, …], …}.
func readHooks(path string, value jsontext.Value, skipped *found.List) (hooks []Hook, mistakes []error) {
	var events Object
	if Decode(value, &events) != nil {
		return nil, []error{fmt.Errorf("%s: hooks must be an object of events, so none of them runs", path)}
	}
	for _, name := range slices.Sorted(maps.Keys(events)) {
		event := EventNamed(name)
		if event == "" {
			skipped.Skip(path, "the hooks for "+name, "stet has no such event")
			continue
		}
		leaveOut := func(complaint string) {
			mistakes = append(mistakes, fmt.Errorf("%s: a %s hook %s, so it is left out", path, event, complaint))
		}
		for _, written := range oneOrMany(events[name]) {
			var group struct {
				Matcher string
				Hooks   jsontext.Value
			}
			if Decode(written, &group) != nil || group.Hooks == nil {
				leaveOut(`is not of the form {"matcher": "…", "hooks": […]}`)
				continue
			}
			if _, err := ParseMatcher(group.Matcher); err != nil {
				leaveOut(err.Error())
				continue
			}
			for _, written := range oneOrMany(group.Hooks) {
				hook := Hook{Event: event, Matcher: group.Matcher, Path: path}
				switch err := Decode(written, &hook.Handler); {
				case slices.Contains([]string{"http", "mcp_tool", "prompt", "agent"}, hook.Type):
					skipped.Skip(path, fmt.Sprintf("a %s hook of the type %s", event, hook.Type), "stet runs only commands")
				case err != nil:
					leaveOut("needs text for its command, a list for its args and a number for its timeout")
				case hook.Complaint() != "":
					leaveOut(hook.Complaint())
				case hook.idle():
					skipped.Skip(path, fmt.Sprintf("a %s hook for %s", event, hook.Matcher), ErrNoTool.Error())
				default:
					hooks = append(hooks, hook)
				}
			}
		}
	}
	return hooks, mistakes
}

// oneOrMany gives the items of a list. Any other value is its own only item.
func oneOrMany(value jsontext.Value) (items []jsontext.Value) {
	if len(value) > 0 && Decode(value, &items) != nil {
		return []jsontext.Value{value}
	}
	return items
}

// Hooks reads the plugin's hooks/hooks.json, and the hooks that its manifest holds or points to.
func (p Plugin) Hooks(skipped *found.List) (hooks []Hook, mistakes []error) {
	add := func(path string, value jsontext.Value) {
		var wrapped struct{ Hooks jsontext.Value }
		if Decode(value, &wrapped) == nil && wrapped.Hooks != nil {
			value = wrapped.Hooks
		}
		read, wrong := readHooks(path, value, skipped)
		hooks, mistakes = append(hooks, read...), append(mistakes, wrong...)
	}
	paths := []string{filepath.Join(p.Root, "hooks", "hooks.json")}
	for _, entry := range oneOrMany(p.Manifest["hooks"]) {
		var name string
		if Decode(entry, &name) != nil {
			add(p.manifestPath(), entry)
			continue
		}
		path := filepath.Join(p.Root, strings.TrimPrefix(name, "${CLAUDE_PLUGIN_ROOT}"))
		if _, err := os.Stat(path); err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s: its hooks are missing: %w", p.manifestPath(), err))
		} else if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		file, err := ReadObject(path)
		switch {
		case err != nil:
			mistakes = append(mistakes, fmt.Errorf("%w; none of its hooks runs", err))
		case file["hooks"] != nil:
			add(path, file["hooks"])
		case file != nil:
			mistakes = append(mistakes, errors.New(path+`: expected {"hooks": {…}}; none of its hooks runs`))
		}
	}
	for i := range hooks {
		hooks[i].Plugin = &p
	}
	return hooks, mistakes
}
