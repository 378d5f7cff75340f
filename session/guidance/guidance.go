// Package guidance finds what a project and its person have written for the model: instructions and skills.
package guidance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/config/claude"
	"stet/internal/config/found"
	"stet/internal/files/home"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
	"stet/session/instructions"
	"stet/skills"
	"stet/tools/permit"
)

// Guidance is what was found at one moment. It never changes.
type Guidance struct {
	Skills       *skills.Set
	Instructions *instructions.Set
	Problems     []string   // with the instructions and the skills; safe to print
	Found        found.List // in other agents' files
}

// Find reads the files. What they ask for and have not been trusted with joins cfg.Untrusted.
func Find(cfg *config.Config, root string) *Guidance {
	var claudeDir, codexDir string
	if cfg.OtherAgents {
		claudeDir, codexDir = claude.Dir(), claude.CodexDir()
	}
	top := walk.ProjectTop(root)
	g := &Guidance{
		Skills: skills.Discover(skills.Places{
			Top: top, Cwd: root, Home: home.Dir(), ClaudeDir: claudeDir, CodexDir: codexDir,
			Plugins: cfg.Plugins, Servers: slices.Sorted(maps.Keys(cfg.MCP)),
		}),
		Instructions: instructions.Load(instructions.Places{
			ConfigDir: config.Dir(), ClaudeDir: claudeDir, CodexDir: codexDir, Top: top, Cwd: root, MayLeave: maySend(cfg, root),
		}),
	}
	g.Problems = slices.Concat(g.Instructions.Problems, g.Skills.Problems)
	g.Found = slices.Concat(g.Instructions.Found, g.Skills.Found)
	for _, skill := range g.Skills.All() {
		if skill.Model != "" {
			MayChooseModel(cfg, skill)
		}
	}
	return g
}

// Text is the index of skills and the instructions, as the project block has them.
func (g *Guidance) Text() string {
	return strings.TrimSpace(g.Skills.Index() + "\n\n" + instructions.Render(g.Instructions.Files))
}

// SourceAt names where the byte at an offset of a project block came from.
func SourceAt(block string, offset int) string {
	return cmp.Or(instructions.SourceAt(block, offset), "the skills or the instruction files")
}

// MayChooseModel reports whether a skill's own model is to be used. A project's choice needs the person's trust.
func MayChooseModel(cfg *config.Config, skill skills.Skill) bool {
	return !skill.FromProject || cfg.RequestTrust(fmt.Sprintf("let the %s %s use %s", skill.Kind, skill.Name, plain.Line(skill.Model, 100)))
}

// maySend decides on an imported file that lies outside the project or may hold secrets.
func maySend(cfg *config.Config, root string) func(path string) bool {
	return func(path string) bool {
		policy, err := permit.New(permit.Options{Root: root, Deny: cfg.Permissions.Deny})
		return err == nil && !policy.Denied(path) && cfg.RequestTrust("send "+plain.Line(path, 300)+" to the model, as its instructions ask")
	}
}
