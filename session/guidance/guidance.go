// Package guidance finds what a project and its person have written for the model: instructions and skills.
package guidance

import (
	"cmp"
	"fmt"
	"strings"

	"stet/internal/config"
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
	Instructions []instructions.File
	Problems     []string // with the instructions and the skills; safe to print
}

// Find reads the files. What they ask for and have not been trusted with joins cfg.Untrusted.
func Find(cfg *config.Config, root string) *Guidance {
	g := &Guidance{Skills: skills.Discover(root, home.Dir())}
	g.Instructions, g.Problems = instructions.Load(config.Dir(), walk.ProjectTop(root), root, maySend(cfg, root))
	g.Problems = append(g.Problems, g.Skills.Problems...)
	for _, skill := range g.Skills.All() {
		if skill.Model != "" {
			MayChooseModel(cfg, skill)
		}
	}
	return g
}

// Text is the index of skills and the instructions, as the project block has them.
func (g *Guidance) Text() string {
	return strings.TrimSpace(g.Skills.Index() + "\n\n" + instructions.Render(g.Instructions))
}

// SourceAt names where the byte at an offset of a project block came from.
func SourceAt(block string, offset int) string {
	return cmp.Or(instructions.SourceAt(block, offset), "the skills or the instruction files")
}

// Deeper gives the instruction files of the folders between the root and a path.
func Deeper(cfg *config.Config, root, path string) []instructions.File {
	return instructions.Deeper(root, path, maySend(cfg, root))
}

// MayChooseModel reports whether a skill's own model is to be used. A project's choice needs the person's trust.
func MayChooseModel(cfg *config.Config, skill skills.Skill) bool {
	return !skill.FromProject || cfg.RequestTrust(fmt.Sprintf("let the skill %s use %s", skill.Name, plain.Line(skill.Model, 100)))
}

// maySend decides on an imported file that lies outside the project or may hold secrets.
func maySend(cfg *config.Config, root string) func(path string) bool {
	return func(path string) bool {
		policy, err := permit.New(permit.Options{Root: root, Deny: cfg.Permissions.Deny})
		return err == nil && !policy.Denied(path) && cfg.RequestTrust("send "+plain.Line(path, 300)+" to the model, as its instructions ask")
	}
}
