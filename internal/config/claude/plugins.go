package claude

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/config/found"
	"stet/internal/files/realpath"
)

// Plugin is one that is installed and enabled.
type Plugin struct {
	Name     string // what its skills, commands and agents are prefixed with
	Root     string // ${CLAUDE_PLUGIN_ROOT}
	Data     string // ${CLAUDE_PLUGIN_DATA}, which may not exist yet
	Manifest Object // .claude-plugin/plugin.json, if there is one
}

// Expand replaces the plugin's two variables.
func (p Plugin) Expand(text string) string {
	return strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}", p.Root, "${CLAUDE_PLUGIN_DATA}", p.Data).Replace(text)
}

func (p Plugin) manifestPath() string { return filepath.Join(p.Root, ".claude-plugin", "plugin.json") }

type installation struct {
	InstallPath string
	ProjectPath string // empty if it is for every project
}

// Plugins finds the installed copies of those that are enabled, which are named PLUGIN@MARKETPLACE.
func Plugins(enabled map[string]bool, project string, list *found.List) (plugins []Plugin, problems []error) {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(enabled)), func(id string) bool { return !enabled[id] })
	if len(ids) == 0 {
		return nil, nil
	}
	path := filepath.Join(Dir(), "plugins", "installed_plugins.json")
	file, err := ReadObject(path)
	if err != nil {
		return nil, []error{fmt.Errorf("%w; no plugin is loaded", err)}
	}
	var installed Object
	_ = Decode(file["plugins"], &installed) // each plugin is then reported as missing
	for _, id := range ids {
		root := installedRoot(installed, id, project)
		if root == "" {
			list.Skip(path, "the plugin "+id, "it is enabled but not installed for this project; install it with Claude Code")
			continue
		}
		plugin, err := openPlugin(id, root)
		if err != nil {
			problems = append(problems, fmt.Errorf("%w; the plugin is left out", err))
			continue
		}
		list.Use(root, 1, "plugin")
		for _, part := range []string{".lsp.json", "bin", "output-styles"} {
			if _, err := os.Stat(filepath.Join(root, part)); err == nil {
				list.Skip(root, part, "of a plugin, stet takes the skills, commands, agents, hooks and MCP servers")
			}
		}
		plugins = append(plugins, plugin)
	}
	return plugins, problems
}

// installedRoot prefers a copy that was installed for this project.
func installedRoot(installed Object, id, project string) (root string) {
	var copies []installation
	if Decode(installed[id], &copies) != nil {
		copies = make([]installation, 1) // the file's first version has one copy of each
		_ = Decode(installed[id], &copies[0])
	}
	for _, c := range copies {
		info, err := os.Stat(c.InstallPath)
		switch {
		case err != nil, !info.IsDir(), !filepath.IsAbs(c.InstallPath):
		case c.ProjectPath == "":
			root = cmp.Or(root, filepath.Clean(c.InstallPath))
		case realpath.Inside(realpath.Of(c.ProjectPath), project):
			return filepath.Clean(c.InstallPath)
		}
	}
	return root
}

func openPlugin(id, root string) (Plugin, error) {
	manifest, err := ReadObject(Plugin{Root: root}.manifestPath())
	var name string
	_ = Decode(manifest["name"], &name) // it is optional
	idName, _, _ := strings.Cut(id, "@")
	return Plugin{Name: cmp.Or(name, idName), Root: root, Data: filepath.Join(Dir(), "plugins", "data", sanitised(id, '-')), Manifest: manifest}, err
}
