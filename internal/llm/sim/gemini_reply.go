package sim

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
)

func (*gemini) wording() map[rule]problem {
	return map[rule]problem{
		unknownField: {message: `Invalid JSON payload received. Unknown name "{path}": Cannot find field.`},
		unanswered: {message: "Please ensure that the number of function response parts is equal to the number of " +
			"function call parts of the function call turn."},
		strayResult: {message: "Please ensure that function response turn comes immediately after a function call turn."},
		overflow:    {message: "The input token count ({tokens}) exceeds the maximum number of tokens allowed ({window})."},
		badKey:      {status: http.StatusBadRequest, message: "API key not valid. Please pass a valid API key."},
		noModel:     {message: "models/{model} is not found, or is not supported for generateContent."},
		rateLimit:   {message: "Resource has been exhausted."},
	}
}

func (*gemini) errorBody(p *problem) object {
	const types = "type.googleapis.com/google.rpc."
	var details []object
	if p.rule == noQuota {
		details = append(details, object{"@type": types + "QuotaFailure", "violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}}})
	}
	if p.wait > 0 {
		details = append(details, object{"@type": types + "RetryInfo", "retryDelay": strconv.FormatFloat(p.wait.Seconds(), 'f', -1, 64) + "s"})
	}
	status := cmp.Or(map[int]string{
		400: "INVALID_ARGUMENT", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE", 504: "DEADLINE_EXCEEDED",
	}[p.status], "INTERNAL")
	return object{"error": object{"code": p.status, "message": p.message, "status": status, "details": details}}
}

func (g *gemini) streamError(p *problem) { g.data(g.errorBody(p)) }

func (g *gemini) streamReply() {
	for i, b := range g.parts {
		for piece := range g.pieces(i) {
			if b.Kind != CallBlock {
				g.chunk(g.part(i, piece))
			}
		}
		if b.Kind == CallBlock { // calls arrive whole
			for range g.repeats(b) {
				g.chunk(g.part(i, ""))
			}
		}
	}
	g.generated()
	g.data(g.closing(nil))
}

func (g *gemini) chunk(parts []object) {
	if len(parts) > 0 {
		g.data(g.response(parts, "", 0))
	}
}

func (g *gemini) wholeReply() object {
	var parts []object
	for i, b := range g.parts {
		parts = append(parts, g.part(i, b.Text)...)
	}
	return g.closing(parts)
}

// part gives a piece of the reply, or nothing if the client is not to see it.
func (g *gemini) part(i int, text string) []object {
	switch b := g.parts[i]; {
	case b.Kind == TextBlock:
		return []object{{"text": text}}
	case b.Kind == ThinkingBlock && g.request.Generation.Thinking.Include:
		return []object{{"text": text, "thought": true}}
	case b.Kind == CallBlock && !g.isCut(i):
		part := object{"functionCall": object{"id": b.ID, "name": b.Tool, "args": arguments(b)}}
		if i == 0 || g.parts[i-1].Kind != CallBlock {
			part["thoughtSignature"] = g.sign(b.Tool)
		}
		return []object{part}
	}
	return nil
}

// closing ends the reply. Where there is no call, an empty last part carries the signature.
func (g *gemini) closing(parts []object) object {
	if len(g.reply.Calls) == 0 && !g.ping {
		parts = append(parts, object{"text": "", "thoughtSignature": g.sign("")})
	}
	return g.response(parts, g.stopReason("STOP", "STOP", "MAX_TOKENS", "SAFETY"), g.usage.Output)
}

func (g *gemini) response(parts []object, finish string, output int) object {
	candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
	if finish != "" {
		candidate["finishReason"] = finish
	}
	r := object{"candidates": []object{candidate}, "modelVersion": g.prompt.Model, "responseId": g.id}
	thoughts := min(output, g.thinkingTokens())
	counts := map[string]int{
		"promptTokenCount": g.usage.input(), "totalTokenCount": g.usage.input() + output,
		"candidatesTokenCount": output - thoughts, "thoughtsTokenCount": thoughts,
	}
	if g.opts.Counts != NoCacheCounts {
		counts["cachedContentTokenCount"] = g.usage.Read
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	if g.opts.Counts != NoUsage {
		r["usageMetadata"] = counts
	}
	return r
}
