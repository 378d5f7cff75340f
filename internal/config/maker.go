package config

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"stet/internal/llm"
)

// makerRef names a model as the catalogue does at its maker, or gives "". Gateways have many ways to write an id.
func (p provider) makerRef(id string, listed llm.Listing) string {
	if p.isEngine(listed) { // an engine serves its own weights under any name
		return ""
	}
	for _, name := range []string{listed.Upstream, id} {
		if ref := hostedRef(name); ref != "" {
			return ref
		}
	}
	if p.name == "openrouter" {
		return strings.TrimPrefix(id, "~")
	}
	return ""
}

func (p provider) isEngine(listed llm.Listing) bool { return isSet(p.Local) || listed.Engine }

// hostedRef recognises the models that only their makers serve, in ids such as us.anthropic.claude-sonnet-5-5-v1:0,
// ~anthropic/claude-sonnet-latest, claude-haiku-4-5@20251001 and azure/gpt-6.2-sol.
func hostedRef(id string) string {
	name := strings.ToLower(id[strings.LastIndex(id, "/")+1:])
	if end := strings.IndexAny(name, ":@["); end >= 0 {
		name = name[:end]
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if slices.ContainsFunc(words, suggestsOpenWeights) {
		return ""
	}
	switch {
	case strings.HasPrefix(name, "gpt-"):
		return "openai/" + name
	case strings.HasPrefix(name, "gemini-"):
		return "gemini/" + name
	}
	at := slices.IndexFunc(words, func(word string) bool {
		return slices.Contains([]string{"claude", "fable", "mythos", "opus", "sonnet", "haiku"}, word)
	})
	if at < 0 {
		return ""
	}
	rest := strings.TrimPrefix(strings.Join(words[at:], "-"), "claude")
	return "anthropic/claude-" + strings.TrimSuffix(strings.TrimPrefix(rest, "-"), "-v1")
}

// suggestsOpenWeights finds models such as gpt-oss-20b, and those that are named after the model that taught them.
func suggestsOpenWeights(word string) bool {
	size := strings.TrimLeft(word, "0123456789") == "b" && word != "b"
	return size || slices.ContainsFunc([]string{"oss", "gguf", "distill", "qwen", "llama", "gemma", "glm"},
		func(start string) bool { return strings.HasPrefix(word, start) })
}

func isClaude(makerRef string) bool { return strings.HasPrefix(makerRef, "anthropic/claude-") }

func onlyHosted(makerRef string) bool {
	return makerRef != "" && hostedRef(makerRef) != ""
}

// fromMaker is the part of a maker's row that holds behind this provider.
func (p provider) fromMaker(ref string) modelSpec {
	maker := catalogue.all(ref)
	row := modelSpec{
		Window: maker.Window, MaxOutput: maker.MaxOutput, Thinking: maker.Thinking, Efforts: maker.Efforts, TextOnly: maker.TextOnly,
		Minimum: maker.Minimum, Grain: maker.Grain, UncachedTail: maker.UncachedTail,
	}
	if isClaude(ref) {
		row.TTL, row.LongTTL = maker.TTL, maker.LongTTL
	}
	if p.name == "openrouter" { // which has prices of its own
		return row
	}
	if p.wire() == llm.WireChat {
		row.Thinking = ""   // this wire has no agreed way to ask for it
		if !isClaude(ref) { // only Claude needs a limit, which gateways otherwise set as low as 4,096
			row.MaxOutput = 0
		}
	}
	row.Input, row.Read, row.Write, row.WriteLong, row.Output = maker.Input, maker.Read, maker.Write, maker.WriteLong, maker.Output
	row.TierAbove, row.TierInput, row.TierOutput, row.Checked = maker.TierAbove, maker.TierInput, maker.TierOutput, maker.Checked
	return row
}

// fromMakerOnCloud is a maker's row at the cloud's prices. The cloud's rules are in rows named with the maker's id, since
// its own ids are many. name is the model's id on the cloud.
func (p provider) fromMakerOnCloud(ref, name string) modelSpec {
	_, id, _ := strings.Cut(ref, "/")
	row := catalogue.all(ref)
	overlay(&row, catalogue.family(p.name+"/"+id))
	factor := p.cloud.PriceFactor(p.cloudSettings(), name, p.wire())
	for _, price := range []**float64{&row.Input, &row.Read, &row.Write, &row.WriteLong, &row.Output} {
		if *price != nil {
			*price = new(math.Round(**price*factor*1e6) / 1e6)
		}
	}
	return row
}
