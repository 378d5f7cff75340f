package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"stet/internal/llm"
	"stet/internal/llm/picture"
	"stet/internal/text/plain"
	"stet/session/input"
	"stet/skills"
	"stet/tools"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// maxMentions is how many files a skill may bring with it.
const maxMentions = 20

// skillUse is one use of a skill, by the person or by the model.
type skillUse struct {
	skills.Skill
	args   string
	caller tools.Caller
	// given are the files that the prompt attaches anyway.
	given []input.Attachment
}

// skillCaller is who runs a skill's commands and reads its files. It counts as having seen nothing, so that files come
// whole also where the text goes to another branch.
func (r *callRunner) skillCaller(callID string) tools.Caller {
	caller := r.caller(callID)
	caller.Known = nil
	return caller
}

// fill gives a skill's text with its arguments, the output of its commands and the files that it names. Its author
// need not be the person, so those are calls like the model's, under the same permissions.
func (r *callRunner) fill(ctx context.Context, use skillUse) skills.Filled {
	use.caller.Limits.ReadOnly = use.caller.Limits.ReadOnly || use.ReadOnly
	run := func(tool, argument, value string) string {
		args, _ := json.Marshal(map[string]string{argument: plain.Valid(value)})
		out := r.execute(ctx, use.caller, llm.Call{Tool: tool, Args: string(args)})
		if out.Failed && ctx.Err() == nil {
			r.reporter.warn(fmt.Sprintf("The %s %s goes on without %s: %s", use.Kind, use.Name, plain.Line(r.copy.Tools.Redact(value), 100), plain.Line(out.Text, 300)))
		}
		return strings.TrimRight(out.Text, "\n")
	}
	filled := use.Fill(skills.Use{
		Args: use.args, Project: r.copy.Root, Session: r.tree.ID,
		Run: func(command string) string { return run(toolinfo.Bash, "command", command) },
	})
	for _, path := range r.mentioned(use, filled.Mentions) {
		filled.Text += "\n\nAttached: " + r.copy.Short(path) + "\n" + run(toolinfo.Read, "file", path)
	}
	filled.Text = r.copy.Tools.Redact(filled.Text)
	return filled
}

// mentioned finds the text files that prose names with @, in the project or beside the skill.
func (r *callRunner) mentioned(use skillUse, prose string) (paths []string) {
	for _, file := range input.NewPrompt(prose, "").Attachments {
		if file.Implied || picture.IsImage(file.Name) || slices.Contains(use.given, file) {
			continue
		}
		candidates := []string{r.copy.Path(file.Name)}
		if use.Dir != "" {
			candidates = append(candidates, filepath.Join(use.Dir, file.Name))
		}
		i := slices.IndexFunc(candidates, isFile)
		if i >= 0 && !slices.Contains(paths, candidates[i]) && len(paths) < maxMentions {
			paths = append(paths, candidates[i])
		}
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// guide is a skill's text for the branch that asked for it.
func (r *callRunner) guide(ctx context.Context, use skillUse) string {
	if use.Kind == skills.Agent {
		return "Hand this request to the agent " + use.Name + " with invoke_skill, as a task that stands alone."
	}
	filled := r.fill(ctx, use)
	if filled.LeftOver {
		filled.Text += "\n\nTask: " + r.copy.Tools.Redact(plain.Valid(use.args))
	}
	return "Follow the skill " + use.Name + ":\n" + filled.Text
}

// invocable finds the skill that a call names. The call was judged by the name as written, which may be a short one.
func (r *callRunner) invocable(set *skills.Set, name string, hasTask bool, limits permit.Limits) (skills.Skill, error) {
	skill, err := set.Invocable(name, hasTask)
	switch {
	case err != nil:
		return skill, err
	case skill.Kind == skills.Agent && !hasTask:
		return skill, fmt.Errorf("%s runs only as a sub-agent, so it needs a task", skill.Name)
	case skill.Name == name:
		return skill, nil
	}
	action := permit.Action{Tool: toolinfo.InvokeSkill, Kind: permit.Other, Target: skill.Name}
	if d := r.env.workspace.Policy.Judge(action, limits); d.Verdict != permit.Allow {
		return skill, fmt.Errorf("that is the skill %s, and %s", skill.Name, d.Reason)
	}
	return skill, nil
}

// instruct is a sub-agent's text: the skills that it starts with, then its own.
func (r *callRunner) instruct(ctx context.Context, set *skills.Set, use skillUse) string {
	var parts []string
	for _, name := range use.Preload {
		if skill, err := r.invocable(set, name, false, use.caller.Limits); err != nil {
			r.briefer.warnOnce(fmt.Sprintf("The %s %s starts without the skill %s, which is missing or not allowed.", use.Kind, use.Name, plain.Line(name, 100)))
		} else {
			skill.ReadOnly = use.ReadOnly
			parts = append(parts, r.guide(ctx, skillUse{Skill: skill, caller: use.caller}))
		}
	}
	return strings.Join(append(parts, r.fill(ctx, use).Text), "\n\n")
}
