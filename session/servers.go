package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"stet/internal/llm"
	"stet/internal/llm/picture"
	"stet/internal/text/plain"
	"stet/session/input"
	"stet/session/notice"
	"stet/skills"
	"stet/tools"
	"stet/tools/mcp"
	"stet/tools/permit"
	"stet/tools/toolinfo"
)

// Servers gives the state of each MCP server.
func (p Project) Servers() []mcp.Status { return p.s.workspace.MCP.Status() }

// ServerTools starts an MCP server if need be, and lists its tools.
func (p Project) ServerTools(ctx context.Context, server string) ([]mcp.Tool, error) {
	return p.s.workspace.MCP.Tools(ctx, server)
}

// ServerPrompts starts an MCP server if need be, and lists its prompts.
func (p Project) ServerPrompts(ctx context.Context, server string) ([]mcp.Prompt, error) {
	return p.s.workspace.MCP.Prompts(ctx, server)
}

// KnownPrompts are the prompts of the servers that have listed theirs. It does no I/O.
func (p Project) KnownPrompts() []mcp.Prompt { return p.s.workspace.MCP.KnownPrompts() }

// Knows reports whether /name is a skill as they were last found, or may be a server's prompt. It does no I/O.
func (p Project) Knows(name string) bool {
	_, isSkill := p.KnownSkills().Get(name)
	_, _, isPrompt := p.s.workspace.MCP.Split(name)
	return isSkill || isPrompt
}

// serverInstructions gives what the servers that a call has used say about their use. Servers start on demand, so
// that cannot be known earlier.
func (b *briefer) serverInstructions(call llm.Call) (facts []notice.Fact) {
	if toolinfo.Meant(call.Tool) != toolinfo.MCP {
		return nil
	}
	hub, used := b.env.workspace.MCP, tools.ServerOf(call)
	for _, name := range hub.Names() {
		if text := hub.Instructions(name); text != "" && (used == "" || used == name) {
			facts = append(facts, notice.Say("server "+name, "The MCP server "+name+" says of its own use:\n"+b.copy.Tools.Redact(text)))
		}
	}
	return facts
}

// fillFromServers asks the MCP servers for the prompt and the resources that the person's prompt names.
func (p *prompter) fillFromServers(ctx context.Context, prompt *input.Prompt) error {
	hub := p.env.workspace.MCP
	add := func(title, text string, images []llm.Image) {
		for _, image := range images {
			if fitted, err := picture.Fit(image.Data); err == nil {
				prompt.Filled.Images = append(prompt.Filled.Images, fitted)
			} else {
				text += fmt.Sprintf("\n[an image was left out: %v]", err)
			}
		}
		prompt.Filled.Parts = append(prompt.Filled.Parts, plain.Valid(title)+"\n"+p.copy.Tools.Redact(text))
	}
	if server, name, ok := hub.Split(prompt.Skill); ok && !prompt.Filled.Skill {
		text, images, err := hub.GetPrompt(ctx, server, name, skills.Words(prompt.SkillArgs))
		if err != nil {
			return err
		}
		prompt.Filled.Skill = true
		add("Follow the prompt "+prompt.Skill+":", text, images)
	}
	for _, mention := range slices.Compact(slices.Clone(prompt.Attachments)) {
		server, uri, ok := hub.Split(mention.Name)
		if !ok || mention.Implied || !strings.Contains(uri, ":") {
			continue
		}
		if rule := p.ruleAgainst(server + "/" + uri); rule != "" { // a prompt may hold pasted text
			return fmt.Errorf("cannot attach %s: the rule %s denies it", mention.Name, rule)
		}
		text, images, err := hub.Read(ctx, server, uri)
		if err != nil {
			return fmt.Errorf("cannot attach %s: %w", mention.Name, err)
		}
		prompt.Filled.Resources = append(prompt.Filled.Resources, plain.Valid(mention.Name))
		add("Attached: "+mention.Name, text, images)
	}
	return nil
}

// ruleAgainst gives the deny rule, if any, against a call of a server.
func (p *prompter) ruleAgainst(target string) string {
	policy := p.env.workspace.Policy
	for _, rule := range slices.Concat(policy.Rules(permit.Deny), p.calls.limitsWithPins().Deny) {
		if policy.Matches(rule, permit.Action{Tool: toolinfo.MCP, Kind: permit.MCP, Target: target}) {
			return rule
		}
	}
	return ""
}
