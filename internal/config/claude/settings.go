package claude

import (
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/config/found"
	"stet/internal/files/realpath"
)

// Place is where a settings file may lie.
type Place struct {
	Path        string
	Base        string // where its rules start a path that begins with one slash
	FromProject bool   // a clone may have brought it
}

// Places lists the settings files of a project's real folder. A later one wins.
func Places(project string) []Place {
	places := []Place{{Path: filepath.Join(Dir(), "settings.json"), Base: Dir()}}
	dir := filepath.Join(project, ".claude")
	if realpath.Of(Dir()) != dir {
		places = append(places, Place{Path: filepath.Join(dir, "settings.json"), Base: project, FromProject: true})
	}
	managed := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode"
	}
	return append(places,
		Place{Path: filepath.Join(dir, "settings.local.json"), Base: project, FromProject: true},
		Place{Path: filepath.Join(managed, "managed-settings.json"), Base: managed})
}

// Settings is what stet can use of one settings file.
type Settings struct {
	Place
	Allow, Ask, Deny []string // as written
	ExtraDirs        []string
	Env              map[string]string
	CloudEnv         map[string]string // all of env, if it is the person's own and sets up a cloud
	Hooks            []Hook
	DisableHooks     *bool
	Plugins          map[string]bool
	DisabledServers  []string // of .mcp.json

	Skipped  found.List
	Mistakes []error
}

// ReadSettings fails only if nothing of the file can be read. A mistake in one value costs that value alone.
func ReadSettings(at Place) (*Settings, error) {
	s := &Settings{Place: at}
	file, err := ReadObject(at.Path)
	var others []string
	for _, key := range slices.Sorted(maps.Keys(file)) {
		switch value := file[key]; strings.ToLower(key) {
		case "permissions":
			s.readPermissions(value)
		case "env":
			s.readEnv(value)
		case "hooks":
			hooks, mistakes := readHooks(at.Path, value, &s.Skipped)
			s.Hooks, s.Mistakes = append(s.Hooks, hooks...), append(s.Mistakes, mistakes...)
		case "disableallhooks":
			decodeSetting(s, key, value, &s.DisableHooks, "true or false")
		case "enabledplugins":
			s.readPlugins(value)
		case "disabledmcpjsonservers":
			s.DisabledServers = s.texts(key, value)
		case "$schema":
		default:
			if why := unsupported(key); why != "" {
				s.Skipped.Skip(at.Path, key, why)
			} else {
				others = append(others, key)
			}
		}
	}
	if others != nil {
		s.Skipped.Skip(at.Path, strings.Join(others, ", "), "stet has no such setting")
	}
	return s, err
}

// unsupported says what takes the place of a setting, where something does.
func unsupported(key string) string {
	switch key {
	case "model", "effortLevel", "alwaysThinkingEnabled":
		return "set model and effort in stet's config.toml"
	case "apiKeyHelper":
		return "set api_key_command in stet's config.toml"
	case "statusLine":
		return "stet draws its own status bar"
	case "sandbox":
		return "stet has its own sandbox, which read, edit and connect rules adjust"
	case "enableAllProjectMcpServers", "enabledMcpjsonServers":
		return "`stet trust` enables a project's servers"
	case "outputStyle":
		return "stet's system text is fixed, so that it stays cached; put the style in your instructions"
	}
	return ""
}

func decodeSetting[T any](s *Settings, key string, value jsontext.Value, into *T, want string) bool {
	var decoded T
	if Decode(value, &decoded) != nil {
		s.Mistakes = append(s.Mistakes, fmt.Errorf("%s: %s must be %s, so it is left out", s.Path, key, want))
		return false
	}
	*into = decoded
	return true
}

func (s *Settings) object(key string, value jsontext.Value) (object Object) {
	decodeSetting(s, key, value, &object, "an object, in braces")
	return object
}

// texts reads a list of strings, or one alone.
func (s *Settings) texts(key string, value jsontext.Value) (texts []string) {
	items := []jsontext.Value{value}
	if value.Kind() == '[' {
		_ = Decode(value, &items) // any list will do
	}
	for _, item := range items {
		var text string
		if decodeSetting(s, "each entry of "+key, item, &text, "text in quotes") && strings.TrimSpace(text) != "" {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

func (s *Settings) readPermissions(value jsontext.Value) {
	permissions := s.object("permissions", value)
	lists := map[string]*[]string{"allow": &s.Allow, "ask": &s.Ask, "deny": &s.Deny, "additionaldirectories": &s.ExtraDirs}
	for _, key := range slices.Sorted(maps.Keys(permissions)) {
		if list := lists[strings.ToLower(key)]; list != nil {
			*list = append(*list, s.texts("permissions."+key, permissions[key])...)
		} else if strings.EqualFold(key, "defaultMode") {
			s.Skipped.Skip(s.Path, "permissions."+key, "stet's modes differ; set mode in its config.toml")
		} else {
			s.Skipped.Skip(s.Path, "permissions."+key, "stet has no such setting")
		}
	}
}

func (s *Settings) readEnv(value jsontext.Value) {
	env := s.object("env", value)
	s.Env = map[string]string{}
	own := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		text := string(env[name]) // a number or a truth value stands as it is written
		plain := strings.ContainsRune("0tf", rune(env[name].Kind()))
		switch {
		case !plain && !decodeSetting(s, "env."+name, env[name], &text, "text in quotes"):
		case name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(text, "\x00"):
			s.Mistakes = append(s.Mistakes, fmt.Errorf("%s: env has %q, which cannot be a variable, so it is left out", s.Path, name))
		case strings.HasPrefix(name, "ANTHROPIC_"), strings.HasPrefix(name, "CLAUDE_CODE_"):
			own[name] = text
		default:
			s.Env[name] = text
		}
	}
	s.takeCloud(own)
	if len(own) > 0 {
		s.Skipped.Skip(s.Path, strings.Join(slices.Sorted(maps.Keys(own)), ", "), "for Claude Code itself; stet takes keys and addresses from the environment and its config.toml")
	}
}

func (s *Settings) readPlugins(value jsontext.Value) {
	plugins := s.object("enabledPlugins", value)
	s.Plugins = map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(plugins)) {
		enabled := plugins[id].Kind() == '[' // of versions
		if enabled || decodeSetting(s, "enabledPlugins."+id, plugins[id], &enabled, "true or false") {
			s.Plugins[id] = enabled
		}
	}
}
