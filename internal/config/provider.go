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

	"stet/internal/llm"
)

// provider is a built-in provider with the person's changes, or one of their own.
type provider struct {
	providerSpec
	name       string
	rank       int    // of a built-in provider, from 1, in the order of preference
	vendorURL  string // used where the person gives no address
	vendorKey  string // the vendor's own name for the key's variable, where that is not NAME_API_KEY
	commandDir string
	resells    []string        // how the catalogue's names begin for the models of other makers that it serves
	onPlan     bool            // a subscription pays for its models
	login      login           // nil where only a key will do
	held       *heldCredential // what the login last gave
}

// with lays a file's table over the provider. dir is that file's folder.
func (p provider) with(spec providerSpec, dir string) provider {
	if spec.KeyCommand != "" {
		p.login, p.commandDir, p.held = keyCommand{}, dir, new(heldCredential)
	}
	overlay(&p.providerSpec, spec)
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
	if err == nil || qualified {
		return p, cmp.Or(id, p.DefaultModel), err
	}
	names := c.Providers()
	newest := "" // skills written for Claude Code name a family: haiku, sonnet or opus
	for _, known := range c.refs() {
		owner, id, _ := strings.Cut(known, "/")
		if strings.EqualFold(id, name) {
			return c.providers[owner], id, nil
		}
		if isName(name, "") && strings.HasPrefix(known, "anthropic/claude-"+strings.ToLower(name)+"-") {
			newest = id
		}
		names = append(names, id)
	}
	if newest != "" {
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
// model; where it has none the ID is empty, for the caller to discover. A missing key only shows in Endpoint.Key.
func (c *Config) Resolve(ref string) (llm.Endpoint, llm.Model, error) {
	p, id, err := c.split(ref)
	if err != nil {
		return llm.Endpoint{}, llm.Model{}, err
	}
	if !isURL(p.address()) {
		return llm.Endpoint{}, llm.Model{}, fmt.Errorf("%s %s", p.variable("_BASE_URL"), urlComplaint)
	}
	var e expander
	endpoint := llm.Endpoint{
		Name:    p.name,
		Wire:    p.wire(),
		BaseURL: p.address(),
		KeyEnv:  p.keyVars()[0],
		Credential: func(ctx context.Context, refused llm.Credential) (llm.Credential, error) {
			return c.credential(ctx, p, refused)
		},
		Timeout: duration(p.Timeout),
		Local:   p.local(),
		Headers: e.values(p.Headers),
	}
	if p.usesAuthToken() {
		endpoint.KeyEnv = anthropicToken
	}
	if len(e.unset) > 0 {
		return llm.Endpoint{}, llm.Model{}, fmt.Errorf("a header of the provider %s uses %s, which is not set", p.name, e.unset[0])
	}
	return endpoint, c.model(p, id, llm.Listing{}), nil
}

// DefaultModel picks a model from the first provider that has a key, else the first that was given an address
// and needs none.
func (c *Config) DefaultModel() (ref string, ok bool) {
	for _, name := range c.Providers() {
		p := c.providers[name]
		if p.keyPresent() {
			return name + "/" + p.DefaultModel, true
		}
		if ref == "" && !p.needsKey() && p.givenURL() != "" {
			ref = name + "/" + p.DefaultModel
		}
	}
	return ref, ref != ""
}
