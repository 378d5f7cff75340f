package config

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"stet/internal/llm"
)

var (
	//go:embed models.toml
	generatedRows string
	//go:embed rules.toml
	ruleRows string
)

// sections holds the parts of the catalogue that have been needed, by provider.
var sections sync.Map

// section has the text of each of a provider's rows by the rest of its name, the generated one first.
type section struct {
	lines    map[string][]string
	patterns []string // the whole names of the rows that end in *
	parsed   sync.Map
}

// sectionOf parses nothing, and keeps nothing of other providers, so that a longer catalogue does not slow the start.
func sectionOf(provider string) *section {
	if known, found := sections.Load(provider); found {
		return known.(*section)
	}
	s, start := &section{lines: map[string][]string{}}, `"`+provider+"/"
	for _, text := range []string{generatedRows, ruleRows} {
		for line := range strings.Lines(text) {
			if rest, found := strings.CutPrefix(line, start); found {
				id, _, _ := strings.Cut(rest, `" = `)
				if strings.HasSuffix(id, "*") {
					s.patterns = append(s.patterns, provider+"/"+id)
				}
				s.lines[id] = append(s.lines[id], line)
			}
		}
	}
	sections.Store(provider, s)
	return s
}

// catalogueIDs are those of a provider's models that have a row, sorted.
func catalogueIDs(provider string) []string {
	return slices.DeleteFunc(sortedKeys(sectionOf(provider).lines), func(id string) bool { return strings.HasSuffix(id, "*") })
}

// rows are the catalogue's or the person's.
type rows struct {
	find func(name string) (modelSpec, bool)
	// candidates has at least the names of a provider's rows that end in *.
	candidates func(provider string) []string
}

var catalogue = rows{catalogueRow, func(provider string) []string { return sectionOf(provider).patterns }}

// catalogue has no rows for a provider of the person's own, even under a built-in one's name.
func (p provider) catalogue() rows {
	if !p.builtIn() {
		return modelTable{}.rows()
	}
	return catalogue
}

func catalogueRow(name string) (row modelSpec, found bool) {
	provider, id, _ := strings.Cut(name, "/")
	s := sectionOf(provider)
	if s.lines[id] == nil {
		return row, false
	}
	if known, found := s.parsed.Load(id); found {
		return known.(modelSpec), true
	}
	for _, line := range s.lines[id] {
		var table modelTable
		if err := toml.Unmarshal([]byte(line), &table); err != nil {
			panic("the embedded catalogue is invalid: " + err.Error())
		}
		overlay(&row, table[name])
	}
	s.parsed.Store(id, row)
	return row, true
}

func (t modelTable) rows() rows {
	find := func(name string) (modelSpec, bool) {
		row, found := t[name]
		return row, found
	}
	return rows{find, func(string) []string { return sortedKeys(t) }}
}

// family lays the patterns that match ref over each other, from the widest.
func (r rows) family(ref string) (row modelSpec) {
	provider, _, _ := strings.Cut(ref, "/")
	var matching []string
	for _, name := range r.candidates(provider) {
		if start, isPattern := strings.CutSuffix(name, "*"); isPattern && strings.HasPrefix(ref, start) {
			matching = append(matching, name)
		}
	}
	slices.SortFunc(matching, func(a, b string) int { return len(a) - len(b) })
	for _, name := range matching {
		defaults, _ := r.find(name)
		overlay(&row, defaults)
	}
	return row
}

// own is the model's own row, over that of its undated name.
func (r rows) own(ref string) (modelSpec, bool) {
	row, found := r.find(undated(ref))
	if undated(ref) == ref {
		return row, found
	}
	dated, foundDated := r.find(ref)
	overlay(&row, dated)
	return row, found || foundDated
}

func (r rows) all(ref string) modelSpec {
	row := r.family(ref)
	own, _ := r.own(ref)
	overlay(&row, own)
	return row
}

// undated gives the model of which a snapshot such as claude-haiku-4-5-20251001 is a version.
func undated(ref string) string {
	for _, layout := range []string{"-20060102", "-2006-01-02"} {
		end := max(0, len(ref)-len(layout))
		if _, err := time.Parse(layout, ref[end:]); err == nil {
			return ref[:end]
		}
	}
	return ref
}

// refs names the known models, in the order of the providers and then by id.
func (c *Config) refs(providers []string) (refs []string) {
	for _, name := range providers {
		p := c.providers[name]
		var ids []string
		if p.builtIn() {
			ids = catalogueIDs(name)
		}
		for _, id := range p.resold() {
			ids = append(ids, p.ownID(id, ""))
		}
		for ref := range c.models {
			if id, found := strings.CutPrefix(ref, name+"/"); found && !strings.HasSuffix(id, "*") {
				ids = append(ids, id)
			}
		}
		if p.DefaultModel != "" || p.switchedOn() {
			ids = append(ids, p.defaultID())
		}
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			refs = append(refs, name+"/"+id)
		}
	}
	return refs
}

// resold gives the makers' ids of the catalogue's models that the provider serves for them.
func (p provider) resold() (ids []string) {
	for _, start := range p.resells {
		maker, family, _ := strings.Cut(start, "/")
		ids = append(ids, slices.DeleteFunc(catalogueIDs(maker), func(id string) bool { return !strings.HasPrefix(id, family) })...)
	}
	return ids
}

// Models lists the catalogue with the person's changes and additions.
func (c *Config) Models() []llm.Model { return c.ModelsOf(c.Providers()) }

// ModelsOf lists the known models of some providers. Each takes a while to describe.
func (c *Config) ModelsOf(providers []string) (models []llm.Model) {
	for _, ref := range c.refs(providers) {
		name, id, _ := strings.Cut(ref, "/")
		models = append(models, c.model(c.providers[name], id, llm.Listing{}))
	}
	return models
}
