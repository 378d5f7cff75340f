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

// catalogueLines has each row's text by its name, the generated one first. Only those that are needed get parsed.
var catalogueLines = sync.OnceValue(func() map[string][]string {
	lines := make(map[string][]string, 128)
	for _, text := range []string{generatedRows, ruleRows} {
		for line := range strings.Lines(text) {
			if name, _, isRow := strings.Cut(line, `" = `); isRow && line[0] == '"' {
				lines[name[1:]] = append(lines[name[1:]], line)
			}
		}
	}
	return lines
})

// rows finds a row by its exact name.
type rows func(name string) (modelSpec, bool)

var catalogue rows = func(name string) (row modelSpec, found bool) {
	for _, line := range catalogueLines()[name] {
		var table modelTable
		if err := toml.Unmarshal([]byte(line), &table); err != nil {
			panic("the embedded catalogue is invalid: " + err.Error())
		}
		overlay(&row, table[name])
		found = true
	}
	return row, found
}

func (t modelTable) rows() rows {
	return func(name string) (modelSpec, bool) {
		row, found := t[name]
		return row, found
	}
}

const longestPattern = 200

// family lays the patterns that match ref over each other, from the widest.
func (r rows) family(ref string) (row modelSpec) {
	for end := range min(len(ref), longestPattern) + 1 {
		if defaults, found := r(ref[:end] + "*"); found {
			overlay(&row, defaults)
		}
	}
	return row
}

// own is the model's own row, over that of its undated name.
func (r rows) own(ref string) (modelSpec, bool) {
	row, found := r(undated(ref))
	if undated(ref) == ref {
		return row, found
	}
	dated, foundDated := r(ref)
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

// refs names the known models, in the order of Providers and then by id.
func (c *Config) refs() (refs []string) {
	listed := sortedKeys(catalogueLines())
	known := slices.Concat(listed, sortedKeys(c.models))
	for name, p := range c.providers {
		known = append(known, p.resold(listed)...)
		if p.DefaultModel != "" {
			known = append(known, name+"/"+p.DefaultModel)
		}
	}
	slices.Sort(known)
	known = slices.Compact(known)
	for _, name := range c.Providers() {
		for _, ref := range known {
			if strings.HasPrefix(ref, name+"/") && !strings.HasSuffix(ref, "*") {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// resold names those of the catalogue's models that the provider serves for their makers.
func (p provider) resold(listed []string) (refs []string) {
	for _, start := range p.resells {
		for _, ref := range listed {
			if strings.HasPrefix(ref, start) {
				_, id, _ := strings.Cut(ref, "/")
				refs = append(refs, p.name+"/"+id)
			}
		}
	}
	return refs
}

// Models lists the catalogue with the person's changes and additions.
func (c *Config) Models() (models []llm.Model) {
	for _, ref := range c.refs() {
		name, id, _ := strings.Cut(ref, "/")
		models = append(models, c.model(c.providers[name], id, llm.Listing{}))
	}
	return models
}
