package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/files/walk"
	"stet/internal/text/plain"
	"stet/session/instructions"
	"stet/session/memory"
	"stet/session/notice"
	"stet/skills"
)

func (w *Workspace) discover() *skills.Set { return skills.Discover(w.Root, home.Dir()) }

// Skills are the skills as they now stand.
func (w *Workspace) Skills() *skills.Set {
	set := w.discover()
	w.Policy.AddReadable(set.Dirs()...)
	return set
}

// ProjectBlock is the instructions and the index of skills as they now stand, with the problems that are new.
func (w *Workspace) ProjectBlock() (block string, problems []string) {
	files, warnings := w.instructions()
	set := w.Skills()
	block = strings.TrimSpace(set.Index() + "\n\n" + instructions.Render(files))
	return w.Tools.Redact(notice.Defuse(block)), slices.DeleteFunc(append(warnings, set.Problems...), w.told)
}

// SourceAt names where the byte at an offset of a project block came from.
func SourceAt(block string, offset int) string {
	return cmp.Or(instructions.SourceAt(block, offset), "the skills or the instruction files")
}

func (w *Workspace) instructions() ([]instructions.File, []string) {
	return instructions.Load(config.Dir(), walk.ProjectTop(w.Root), w.Root, w.mayLeave)
}

// Deeper gives the instruction files of the folders between the root and a path.
func (w *Workspace) Deeper(path string) []instructions.File {
	files := instructions.Deeper(w.Root, path, w.mayLeave)
	for i := range files {
		files[i].Text = w.Tools.Redact(files[i].Text)
	}
	return files
}

// Memories lists the preferences, with a problem if that is new.
func (w *Workspace) Memories() (items []memory.Item, problem string) {
	items, err := w.Memory.All()
	if err != nil && !w.told(err.Error()) {
		problem = err.Error()
	}
	return items, problem
}

func (w *Workspace) told(problem string) bool {
	_, told := w.reported.LoadOrStore(problem, true)
	return told
}

func (w *Workspace) mayLeave(path string) bool {
	return (w.Policy == nil || !w.Policy.Denied(path)) && w.Config.Ask("send "+plain.Line(path, 300)+" to the model, as its instructions ask")
}

// MayChooseModel reports whether a skill's own model is to be used. A project's choice needs the person's trust.
func (w *Workspace) MayChooseModel(skill skills.Skill) bool {
	return !skill.FromProject || w.Config.Ask(fmt.Sprintf("let the skill %s use %s", skill.Name, plain.Line(skill.Model, 100)))
}

// Requests lists all that the project in root asks for and has not been trusted with.
func Requests(cfg *config.Config, root string) []string {
	w := &Workspace{Root: root, Config: cfg}
	w.instructions()
	for _, skill := range w.discover().All() {
		if skill.Model != "" {
			w.MayChooseModel(skill)
		}
	}
	return cfg.Untrusted()
}
