package config

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"stet/internal/config/cloud"
	"stet/internal/llm"
	"stet/internal/text/weburl"
)

// provider is a built-in provider with the person's changes, or one of their own.
type provider struct {
	providerSpec
	name      string
	rank      int      // of a built-in provider, from 1, in the order of preference
	vendorURL string   // used where the person gives no address
	vendorKey string   // the vendor's own name for the key's variable, where that is not NAME_API_KEY
	resells   []string // how the catalogue's names begin for the models of other makers that it serves
	onPlan    bool     // a subscription pays for its models
	// lastResort says that a key in the environment may well be meant for another program, so it does not outrank a provider
	// that the person has set up for stet.
	lastResort bool
	inConfig   bool // a config.toml has a table for it

	login      login           // nil where only a key will do
	held       *heldCredential // what the login last gave
	commandDir string

	cloud      cloud.Service     // nil unless it is one
	chosen     *atomic.Bool      // the person wants this cloud
	startsWith *string           // set if sessions start on this cloud: the id that the settings name, if any
	claudeVars map[string]string // of Claude Code's settings for this cloud
}

// with lays a file's table over the provider. dir is that file's folder.
func (p provider) with(spec providerSpec, dir string) provider {
	if p.displacedBy(spec) {
		p = provider{name: p.name}
	}
	if spec.KeyCommand != "" {
		p.login, p.commandDir, p.held = keyCommand{}, dir, new(heldCredential)
	}
	overlay(&p.providerSpec, spec)
	p.inConfig = true
	return p
}

func (p provider) builtIn() bool { return p.rank > 0 }

func (p provider) wire() llm.Wire { return cmp.Or(llm.Wire(p.Wire), llm.WireChat) }

func (p provider) variable(suffix string) string {
	return strings.ReplaceAll(strings.ToUpper(p.name), "-", "_") + suffix
}

func (p provider) givenURL() string { return cmp.Or(env(p.variable("_BASE_URL")), p.BaseURL) }

func (p provider) address() string { return strings.TrimRight(cmp.Or(p.givenURL(), p.vendorURL), "/") }

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (p provider) local() bool {
	if p.Local != nil {
		return *p.Local
	}
	u, err := url.Parse(p.address())
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return strings.EqualFold(u.Hostname(), "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// Providers are the built-in ones in the order of preference, then the person's own.
func (c *Config) Providers() []string {
	names := sortedKeys(c.providers)
	rank := func(name string) int { return cmp.Or(c.providers[name].rank, len(names)) }
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	return names
}

func (c *Config) provider(name string) (provider, error) {
	p, ok := c.providers[strings.ToLower(name)]
	if !ok {
		return p, fmt.Errorf("unknown provider %q; %s, and a [providers.NAME] table in config.toml adds one", name, c.suggest(name, c.Providers()))
	}
	return p, nil
}

// split finds the provider and the model's id in PROVIDER/MODEL, PROVIDER or a known MODEL.
func (c *Config) split(ref string) (provider, string, error) {
	name, id, qualified := strings.Cut(strings.TrimSpace(ref), "/")
	p, err := c.provider(name)
	switch {
	case strings.HasPrefix(name, "arn:aws") && c.providers["bedrock"].cloud != nil:
		return c.split("bedrock/" + strings.TrimSpace(ref))
	case err == nil && id == "":
		return p, p.defaultID(), nil
	case err == nil || qualified:
		return p, p.ownID(id, p.DefaultModel), err
	}
	if onCloud := c.Beside(c.cloudInUse(), name); onCloud != name {
		return c.split(onCloud)
	}
	if geography, _, found := strings.Cut(name, "anthropic.claude-"); found && len(geography) <= len("us-gov.") {
		return c.split("bedrock/" + name)
	}
	names := c.Providers()
	for _, known := range c.refs(names) {
		owner, id, _ := strings.Cut(known, "/")
		if strings.EqualFold(id, name) {
			return c.providers[owner], id, nil
		}
		names = append(names, id)
	}
	// Skills written for Claude Code name a family: haiku, sonnet or opus.
	if newest := c.providers["anthropic"].newestClaude(strings.ToLower(name)); newest != "" && isName(name, "") {
		return c.providers["anthropic"], newest, nil
	}
	return p, "", fmt.Errorf("unknown model or provider %q; %s, and any other model is written PROVIDER/MODEL", name, c.suggest(name, names))
}

// suggest names the nearest choice, or the providers if none is near.
func (c *Config) suggest(name string, choices []string) string {
	word, best := strings.ToLower(name[:min(len(name), 100)]), nearest(name, choices)
	if distance(word, best) <= len(word)/3+1 || strings.Contains(best, word) {
		return "the nearest is " + best
	}
	return "the providers are " + strings.Join(c.Providers(), ", ")
}

// Resolve gives the endpoint and what is known of the model. A provider named alone stands for its default
// model; where it has none the ID is empty, for the caller to discover. A missing key only shows in Endpoint.Credential.
func (c *Config) Resolve(ref string) (llm.Endpoint, llm.Model, error) {
	return c.ResolveListed(ref, llm.Listing{})
}

// ResolveListed is Resolve with what the model's server lists of it.
func (c *Config) ResolveListed(ref string, listed llm.Listing) (llm.Endpoint, llm.Model, error) {
	p, id, err := c.split(ref)
	if err != nil {
		return llm.Endpoint{}, llm.Model{}, err
	}
	if address := p.address(); !weburl.Valid(address) && (p.cloud == nil || address != "") {
		return llm.Endpoint{}, llm.Model{}, fmt.Errorf("%s %s", p.variable("_BASE_URL"), urlComplaint)
	}
	model := c.model(p, id, listed)
	p.Wire = string(model.Wire)
	var e expander
	endpoint := llm.Endpoint{
		Name: p.name, Wire: p.wire(), BaseURL: p.address(), KeyEnv: p.keyVar(), Timeout: duration(p.Timeout), Local: p.local(), Headers: e.values(p.Headers),
		Credential: func(ctx context.Context, refused llm.Credential) (llm.Credential, error) {
			return c.credential(ctx, p, refused)
		},
	}
	if len(e.unset) > 0 {
		return llm.Endpoint{}, llm.Model{}, fmt.Errorf("a header of the provider %s uses %s, which is not set", p.name, e.unset[0])
	}
	if p.cloud != nil {
		p.locate(&endpoint, id)
	}
	return endpoint, model, nil
}

// DefaultModel picks a model from the provider that the person has most clearly set up for the purpose.
func (c *Config) DefaultModel() (ref string, ok bool) {
	names := c.Providers()
	for _, fits := range []func(provider) bool{
		provider.switchedOn,
		func(p provider) bool { return (!p.lastResort || p.inConfig || p.hasStoredKey()) && p.keyPresent() },
		func(p provider) bool { return !p.needsKey() && p.givenURL() != "" },
		provider.keyPresent,
	} {
		if i := slices.IndexFunc(names, func(name string) bool { return fits(c.providers[name]) }); i >= 0 {
			return names[i] + "/" + c.providers[names[i]].defaultID(), true
		}
	}
	return "", false
}
