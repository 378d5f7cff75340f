package trace

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/store"
)

// request gives the span of a line of the ledger.
func (t *translator) request(r *store.Request) span {
	end := t.endOf(r)
	key := fmt.Sprint(t.tree.ID, " request ", r.Time.UnixNano(), " ", r.Kind, " ", r.Tail, " ", r.Call)
	at := root(key)
	if a := t.sender(r); a != nil {
		at = a.call(r.Call).child(key)
		a.lastsUntil(end)
	}
	provider, model, _ := strings.Cut(r.Model, "/")
	model = publicName(model)
	operation := "chat"
	if r.Kind == store.RequestSearch && r.Usage.Detail == llm.NoCounts {
		operation = "retrieval"
	}
	s := t.span(at, operation, model, r.Time, end)
	s.Kind = kindClient
	a := &s.Attributes
	a.text("gen_ai.provider.name", providerName(provider))
	a.text("gen_ai.request.model", model)
	a.text("stet.request.kind", string(r.Kind))
	a.text("stet.cache.cause", string(r.Verdict.Cause))
	if r.Kind != store.RequestKeepAlive { // whose line repeats the id of the step before
		a.text("gen_ai.response.id", identifier(r.Response))
	}
	if r.FirstByte > 0 {
		a.number("gen_ai.response.time_to_first_chunk", &r.FirstByte)
	}
	if r.Verdict.Lost > 0 {
		a.count("stet.cache.lost_tokens", r.Verdict.Lost)
		a.number("stet.cache.lost_cost", r.Verdict.LostCost)
	}
	a.usage(r)
	a.forLangfuse(r)
	if r.Kind == store.RequestCut {
		s.fail("cut")
	}
	return s
}

// sender gives the agent under which a request belongs. It is nil for a keep-alive of the conversation's and for a
// summary between turns, which come after their turn has ended, and so start traces of their own.
func (t *translator) sender(r *store.Request) *agent {
	n := t.tree.Node(cmp.Or(r.Tail, r.Caller))
	if n == nil || !n.InRun && (r.Kind == store.RequestKeepAlive || r.Kind == store.RequestSummary && n.Kind != store.KindResult) {
		return nil
	}
	return t.agentOf(n.ID)
}

// endOf goes by the reply for a line of format 1, which does not say how long its request took.
func (t *translator) endOf(r *store.Request) time.Time {
	if r.Took == 0 && r.Tail != 0 && r.FirstByte > 0 && r.Kind != store.RequestSummary && r.Kind != store.RequestCut {
		for _, n := range t.tree.Children(r.Tail) {
			if n.Kind == store.KindReply && !n.Time.Before(r.Time) {
				return n.Time
			}
		}
	}
	return r.Time.Add(seconds(max(r.Took, r.FirstByte)))
}

// usage leaves out what the provider did not report, since that is unknown and not zero.
func (a *attributes) usage(r *store.Request) {
	u := r.Usage
	if u.Detail != llm.NoCounts {
		a.count("gen_ai.usage.input_tokens", u.Prompt())
		a.count("gen_ai.usage.output_tokens", u.Output)
	}
	if u.Detail == llm.CacheCounts {
		a.count("gen_ai.usage.cache_read.input_tokens", u.Read)
		a.count("gen_ai.usage.cache_write.input_tokens", u.Write)
		a.count("gen_ai.usage.cache_creation.input_tokens", u.Write) // its name in earlier conventions
		a.count("stet.cache.miss_tokens", u.Miss)
		a.number("stet.cache.hit", r.Total().Hit())
	}
	if r.Bill != nil {
		a.number("gen_ai.usage.cost", &r.Bill.Cost)
		a.number("stet.cache.saved", &r.Bill.Saved)
	}
}

// forLangfuse states the counts in parts that do not overlap, or Langfuse would add up both names of the writes. It
// filters only on its own metadata.
func (a *attributes) forLangfuse(r *store.Request) {
	const prefix = "langfuse.observation."
	a.text(prefix+"type", "generation")
	a.text(prefix+"metadata.kind", string(r.Kind))
	a.text(prefix+"metadata.cause", string(r.Verdict.Cause))
	switch u := r.Usage; u.Detail {
	case llm.CacheCounts:
		a.text(prefix+"usage_details", fmt.Sprintf(`{"input":%d,"input_cached_tokens":%d,"input_cache_creation":%d,"output":%d}`, u.Miss, u.Read, u.Write, u.Output))
	case llm.TotalsOnly:
		a.text(prefix+"usage_details", fmt.Sprintf(`{"input":%d,"output":%d}`, u.Prompt(), u.Output))
	}
	if r.Bill != nil {
		a.text(prefix+"cost_details", fmt.Sprintf(`{"total":%g}`, r.Bill.Cost))
	}
}

// providerName is the conventions' own, where that differs from stet's.
func providerName(provider string) string {
	return cmp.Or(map[string]string{
		"gemini": "gcp.gemini", "vertex": "gcp.vertex_ai", "bedrock": "aws.bedrock", "azure": "azure.ai.openai",
		"chatgpt": "openai", "mistral": "mistral_ai", "xai": "x_ai",
	}[provider], provider)
}

// publicName keeps only the last part of a model's id that is a file's path, as local servers give, or that names a
// cloud account. The ids of gateways have one slash, and stay whole.
func publicName(model string) string {
	model = strings.ReplaceAll(model, `\`, "/")
	if strings.Count(model, "/") > 1 || strings.IndexAny(model, "/~.") == 0 || strings.HasPrefix(model, "arn:") || strings.EqualFold(path.Ext(model), ".gguf") {
		return path.Base(model)
	}
	return model
}

// identifier is empty for an id that could be more than one, since a local model writes its calls' ids itself.
func identifier(id string) string {
	const longest = 128
	if len(id) > longest || strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return ""
	}
	return id
}
