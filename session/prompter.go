package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stet/internal/files/realpath"
	"stet/internal/llm"
	"stet/internal/text/plain"
	"stet/session/history"
	"stet/session/input"
	"stet/session/notice"
	"stet/session/workspace"
	"stet/store"
)

// prompter puts the person's prompts on a branch.
type prompter struct {
	*cursor
	copy      *workspace.Copy
	briefer   *briefer
	compactor *compactor
	calls     *callRunner
	hooks     *hooks

	// The last prompt, which an overflow may take back, and whether it steered a turn that was under way.
	last        input.Prompt
	lastSteered bool
	lastAdded   []notice.Fact // by hooks
}

// badPromptError is a prompt that cannot be sent as it is. Nothing was stored, and the session is unharmed.
type badPromptError struct{ error }

func (e badPromptError) Unwrap() error { return e.error }

// store puts the person's words on the branch, unless a hook refuses them.
func (p *prompter) store(ctx context.Context, prompt input.Prompt, steers bool) error {
	atStart, err := p.hooks.session.startFact(ctx)
	if err != nil {
		return err
	}
	added, err := p.hooks.beforePrompt(ctx, strings.TrimSpace(prompt.Typed+"\n\n"+prompt.Piped))
	if err != nil {
		return err
	}
	return p.storeWith(ctx, prompt, steers, []notice.Fact{atStart, added})
}

// storeWith puts the words behind their attachments and the notices that are due.
func (p *prompter) storeWith(ctx context.Context, prompt input.Prompt, steers bool, added []notice.Fact) error {
	if err := p.calls.closeOpen(); err != nil {
		return err
	}
	if !steers {
		if err := p.calls.storeJobChanges(false); err != nil {
			return err
		}
	}
	if !prompt.AtStart {
		p.env.workspace.RefreshGuidance()
	}
	if err := p.fill(ctx, &prompt); err != nil {
		return err
	}
	body, err := p.expand(ctx, prompt)
	if err != nil {
		return err
	}
	if !steers {
		p.compactor.warnIfCramped()
		before := p.head()
		if err := p.compactor.compactIfDue(ctx, history.Size(body), false); err != nil {
			return err
		}
		if p.head() != before { // an attachment may have pointed to a copy that is now gone
			if body, err = p.expand(ctx, prompt); err != nil {
				return err
			}
		}
	}
	var attached []string
	for _, seen := range body.State.Seen {
		attached = append(attached, seen.Path)
	}
	notices, told := notice.Untold(p.branch.Told, slices.Concat(p.briefer.beforePrompt(prompt.Typed), p.briefer.deeper(attached), p.hooks.facts(), added))
	body.Input.Context, body.State.Told = strings.TrimSpace(notices+"\n"+body.Input.Context), told
	if level := effortOf(p.branch); level != p.branch.Effort {
		body.Effort = &llm.Effort{Level: level}
	}
	n := &store.Node{Kind: store.KindPrompt}
	if a := p.env.opts.Attempt; a != nil {
		n.Title = a.Label + body.Text()
	} else if prompt.TitledByTyped {
		n.Title = body.Entry.Typed
	}
	p.last, p.lastSteered, p.lastAdded = prompt, steers, added
	if err := p.append(n, body, nil); err != nil || steers {
		return err
	}
	p.meter.update(func(c *counts) { c.prompt = n.ID })
	return nil
}

func (p *prompter) storeLastAgain(ctx context.Context) error {
	return p.storeWith(ctx, p.last, p.lastSteered, p.lastAdded)
}

// returnLast puts a steering message that was taken off the branch back with those that wait. The caller of Send still
// has the turn's own prompt.
func (p *prompter) returnLast() {
	if p.lastSteered {
		p.env.steering.putBack(p.last)
	}
}

// fill gets, once, what the prompt's skill and the MCP servers add to it.
func (p *prompter) fill(ctx context.Context, prompt *input.Prompt) error {
	if prompt.Filled != nil {
		return nil
	}
	prompt.Filled = &input.Filled{}
	if skill, ok := p.env.workspace.Guidance().Skills.Get(prompt.Skill); ok {
		text := p.calls.guide(ctx, skillUse{Skill: skill, args: prompt.SkillArgs, caller: p.calls.skillCaller(""), given: prompt.Attachments})
		prompt.Filled.Parts, prompt.Filled.Skill = []string{text}, true
	}
	if err := p.fillFromServers(ctx, prompt); err != nil && ctx.Err() == nil {
		return badPromptError{err}
	}
	return ctx.Err()
}

// expand makes a prompt's message, with its skill and attachments.
func (p *prompter) expand(ctx context.Context, prompt input.Prompt) (*store.Body, error) {
	if prompt.Empty() {
		return nil, badPromptError{errors.New("the prompt is empty")}
	}
	clean := func(text string) string { return p.copy.Tools.Redact(plain.Valid(text)) }
	body := &store.Body{Entry: &store.Entry{Typed: clean(prompt.Typed)}, Input: &llm.Input{}}
	body.Input.Text = body.Entry.Typed
	if strings.TrimSpace(prompt.Piped) != "" {
		if body.Input.Text != "" {
			body.Input.Text += "\n\n"
		}
		body.Input.Text += clean(notice.Defuse(prompt.Piped))
	}
	var parts []string
	size := len(body.Input.Text)
	for _, part := range prompt.Filled.Parts {
		parts, size = append(parts, notice.Defuse(part)), size+len(part)
	}
	if prompt.Filled.Skill {
		body.Entry.Skill = prompt.Skill
	}
	body.Entry.Attached, body.Input.Images = slices.Clone(prompt.Filled.Resources), slices.Concat(prompt.Images, prompt.Filled.Images)
	body.Entry.Pasted = len(prompt.Images)
	for _, file := range p.existing(prompt.Attachments) {
		out := p.copy.Tools.Attach(ctx, p.calls.caller(""), p.copy.Path(file.Name), file.From, file.To)
		switch {
		case out.Failed && file.Implied:
			continue // the person may only be speaking of a broken image
		case out.Failed:
			return nil, cmp.Or[error](ctx.Err(), badPromptError{fmt.Errorf("cannot attach %s: %s", file.Name, out.Text)})
		case out.Effect.Seen != nil:
			body.State.Seen = append(body.State.Seen, *out.Effect.Seen)
		}
		parts = append(parts, notice.Defuse("Attached: "+file.Name+"\n"+out.Text))
		body.Entry.Attached = append(body.Entry.Attached, plain.Valid(file.Name))
		body.Input.Images = append(body.Input.Images, out.Images...)
		size += len(out.Text)
	}
	if size > input.MaxSize || len(body.Input.Images) > maxImages/2 {
		return nil, badPromptError{fmt.Errorf("a prompt may have %d MB and %d images; save the text in a file and name that", input.MaxSize>>20, maxImages/2)}
	}
	body.Input.Context = plain.Valid(strings.Join(parts, "\n\n"))
	return body, nil
}

// existing keeps the attachments that are files or the project's folders, each once. Any other word with an @ is just a word.
func (p *prompter) existing(named []input.Attachment) (files []input.Attachment) {
	for _, file := range named {
		path := p.copy.Path(file.Name)
		// Elsewhere a folder needs its closing slash, since @/lib is also how JavaScript names a module.
		folder := file.Name != "" && realpath.Inside(p.copy.Root, path) || len(file.Name) > 1 && strings.HasSuffix(file.Name, "/")
		if (isFile(path) || folder && !file.Implied && realpath.IsDir(path)) && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}
