package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"stet/internal/config/cloud"
	"stet/internal/llm"
)

func (p provider) cloudSettings() cloud.Settings {
	return cloud.Settings{BaseURL: p.givenURL(), Region: p.Region, Project: p.Project, Resource: p.Resource, Profile: p.Profile, Vars: p.claudeVars}
}

// switchedOn reports whether Claude Code has been told to use this cloud.
func (p provider) switchedOn() bool {
	return p.cloud != nil && p.cloudSettings().On("CLAUDE_CODE_USE_"+p.cloud.ClaudeName())
}

// noteClouds gives each cloud what the person's own settings for Claude Code say of it, and marks those that are chosen.
// A project's settings have no say, since they could send a credential elsewhere.
func (c *Config) noteClouds() {
	saved, _ := readState[choices](choicesFile()) // damaged, it only loses the first screen's choice
	named, id, _ := strings.Cut(cmp.Or(c.Model, saved.Model), "/")
	_, namesProvider := c.providers[strings.ToLower(named)]
	for name, p := range c.providers {
		if p.cloud == nil {
			continue
		}
		for _, s := range c.claude {
			if c.OtherAgents && !s.FromProject && s.CloudEnv["CLAUDE_CODE_USE_"+p.cloud.ClaudeName()] != "" {
				p.claudeVars = s.CloudEnv
				c.Found.Use(s.Path, 1, "cloud")
			}
		}
		if strings.EqualFold(named, name) || !namesProvider && p.switchedOn() {
			p.startsWith = &id
		}
		p.chosen.Store(p.inConfig || p.switchedOn() || p.startsWith != nil)
		c.providers[name] = p
	}
}

// Use notes that a model is about to be asked. From then on its cloud counts as chosen, and commands do not get the
// variables of its login.
func (c *Config) Use(ref string) {
	if ref == "" {
		return
	}
	if p, _, _ := c.split(ref); p.cloud != nil {
		p.chosen.Store(true)
	}
}

// cloudLogin finds a credential as the cloud's own tools do.
type cloudLogin struct{}

// present never looks for credentials: that someone has an AWS profile does not say that they want Bedrock.
func (cloudLogin) present(p provider) bool { return p.chosen.Load() }

func (cloudLogin) fetch(ctx context.Context, c *Config, p provider, _ llm.Credential) (llm.Credential, error) {
	if p.gatewayLogsIn() {
		return llm.Credential{}, nil
	}
	s := p.cloudSettings()
	s.Secret = c.AddSecrets
	credential, err := p.cloud.Login(ctx, s)
	if err != nil && llm.FaultOf(err) == "" {
		err = &llm.Error{Fault: llm.FaultKey, Message: fmt.Sprintf("cannot log in to %s: %v.", p.name, err)}
	}
	return credential, err
}

// gatewayLogsIn reports whether requests go without the cloud's credential, as to a gateway that adds it.
func (p provider) gatewayLogsIn() bool {
	for name := range p.Headers {
		if slices.Contains([]string{"authorization", "api-key", "x-api-key"}, strings.ToLower(name)) {
			return true
		}
	}
	return p.skipsLogin()
}

func (p provider) skipsLogin() bool {
	return p.cloud != nil && p.cloudSettings().On("CLAUDE_CODE_SKIP_"+p.cloud.ClaudeName()+"_AUTH")
}

// loginVars are the variables with secrets that a chosen cloud's login uses. Otherwise they are the person's own, for the
// programs that they work on.
func (p provider) loginVars() []string {
	if p.login != (cloudLogin{}) || !p.chosen.Load() || p.gatewayLogsIn() {
		return nil
	}
	if key, _, _ := p.readyKey(); key != "" {
		return nil
	}
	return p.cloud.LoginVars(p.cloudSettings())
}

// locate gives an endpoint its cloud's address. Like a missing key, a missing setting only shows when it is used.
func (p provider) locate(endpoint *llm.Endpoint, id string) {
	var err error
	endpoint.BaseURL, endpoint.Cloud, err = p.cloud.Locate(p.cloudSettings(), id, p.wire())
	if err != nil {
		endpoint.Credential = func(context.Context, llm.Credential) (llm.Credential, error) {
			return llm.Credential{}, &llm.Error{Fault: llm.FaultKey, Message: fmt.Sprintf("%s is not set up: %v", p.name, err)}
		}
	}
}

// claudeFamilies are the names by which Claude Code, and skills written for it, ask for a model.
var claudeFamilies = []string{"haiku", "sonnet", "opus", "fable"}

// pinned is the id that Claude Code has been given for a family on this cloud, or "".
func (p provider) pinned(family string) string {
	if !p.switchedOn() {
		return ""
	}
	names := []string{"ANTHROPIC_DEFAULT_" + strings.ToUpper(family) + "_MODEL"}
	if family == "haiku" {
		names = append(names, "ANTHROPIC_SMALL_FAST_MODEL")
	}
	return withoutWindowMark(p.cloudSettings().Var(names...))
}

// withoutWindowMark drops what Claude Code adds to an id to ask for the long window.
func withoutWindowMark(id string) string { return strings.TrimSuffix(id, "[1m]") }

// pinnedFamily names the model behind an id that says nothing itself, as far as Claude Code's variables tell.
func (p provider) pinnedFamily(id string) string {
	if !p.switchedOn() || hostedRef(id) != "" {
		return ""
	}
	for _, family := range claudeFamilies {
		if p.pinned(family) == id {
			return "claude-" + family
		}
	}
	if withoutWindowMark(p.cloudSettings().Var("ANTHROPIC_MODEL")) == id {
		return "claude"
	}
	return ""
}

// ownID gives the id by which the provider knows a model. like is that of a model in use.
func (p provider) ownID(id, like string) string {
	if p.cloud == nil {
		return id
	}
	return p.cloud.ID(p.cloudSettings(), withoutWindowMark(id), like, catalogueIDs(p.name))
}

// defaultID is the model that the provider's name alone stands for, or "" if its server has to be asked.
func (p provider) defaultID() string {
	if p.cloud == nil || p.DefaultModel != "" {
		return p.ownID(p.DefaultModel, "")
	}
	wanted := ""
	if p.switchedOn() {
		wanted = withoutWindowMark(p.cloudSettings().Var("ANTHROPIC_MODEL"))
	}
	switch strings.ToLower(wanted) {
	case "", "default":
		return p.ownID(cmp.Or(p.pinned("sonnet"), p.cloud.Usual(p.cloudSettings())), "")
	case "opusplan":
		wanted = "opus"
	}
	return cmp.Or(p.claudeID(wanted, ""), wanted)
}

// claudeID gives a cloud's id for a family such as haiku or for one of Anthropic's ids, and "" for any other name.
func (p provider) claudeID(name, like string) string {
	name = strings.ToLower(withoutWindowMark(name))
	if slices.Contains(claudeFamilies, name) {
		name = cmp.Or(p.pinned(name), p.newestClaude(name))
	} else if !strings.HasPrefix(name, "claude-") {
		return ""
	}
	return p.ownID(name, like)
}

// newestClaude is Anthropic's id for the newest of a family that the provider is known to serve, or "".
func (p provider) newestClaude(family string) (newest string) {
	for _, id := range slices.Concat(catalogueIDs(p.name), p.resold()) {
		if plain, found := strings.CutPrefix(undated(hostedRef(id)), "anthropic/"); found && strings.HasPrefix(plain, "claude-"+family+"-") {
			newest = max(newest, plain)
		}
	}
	return newest
}

// Beside qualifies a name such as haiku or claude-opus-5-5 with the cloud of the model in use, so that work which was
// meant for that cloud stays there. Any other name is given back as it is.
func (c *Config) Beside(inUse, name string) string {
	provider, like, _ := strings.Cut(inUse, "/")
	if p := c.providers[strings.ToLower(provider)]; p.cloud != nil {
		if id := p.claudeID(strings.TrimSpace(name), like); id != "" {
			return p.name + "/" + id
		}
	}
	return name
}

// cloudInUse is the model that the person's settings start with, if that is on a cloud.
func (c *Config) cloudInUse() string {
	for _, name := range c.Providers() {
		if p := c.providers[name]; p.startsWith != nil {
			return name + "/" + cmp.Or(*p.startsWith, p.defaultID())
		}
	}
	return ""
}
