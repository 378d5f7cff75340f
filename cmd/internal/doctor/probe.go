package doctor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"stet/internal/llm"
	"stet/internal/llm/cache"
	"stet/session/report"
)

// storing is how long a cache without markers is given to store an entry.
const storing = 3 * time.Second

// Probe sends two small requests, the second extending the first, and sees whether the second was read from the cache.
func Probe(ctx context.Context, provider llm.Provider, model llm.Model) Finding {
	// A line is about ten tokens. The random word keeps an earlier probe from answering for this one.
	var system strings.Builder
	system.WriteString("This is cache test " + rand.Text() + ". Answer every message with the word OK.\n")
	for i := range (max(model.Cache.Minimum, 1024) + model.Cache.UncachedTail) / 7 {
		fmt.Fprintf(&system, "Line %d only makes the prompt long enough.\n", i)
	}
	request := llm.Request{
		Prefix:   &llm.Prefix{System: system.String(), Settings: provider.Adapt(llm.Settings{Model: model.Ref(), Thinking: model.Thinking})},
		Affinity: rand.Text(), Tokens: system.Len() / 3,
	}
	var usage [2]llm.Usage
	var total cache.Total
	var messages []llm.Message
	var unmarked bool
	for i := range usage {
		messages = append(messages, &llm.Input{Text: "Say OK."})
		response, err := send(ctx, provider, request, messages)
		if err != nil {
			return Finding{Failed, "probe", err.Error()}
		}
		usage[i], request.Anchor = response.Usage, len(messages)
		total = total.Plus(cache.TotalOf(usage[i], cache.Price(usage[i], model.Prices, time.Now())))
		messages, unmarked = append(messages, replayable(response.Reply)), response.Unmarked
		if style := model.Cache.Style; i == 0 && (style == llm.CacheUnits || style == llm.CachePrefix) {
			select {
			case <-time.After(storing):
			case <-ctx.Done():
			}
		}
	}
	figures := "second request: " + report.Counts(cache.TotalOf(usage[1], nil), " ")
	if !model.OnPlan {
		figures += "; both cost " + report.Cost(total)
	}
	terms := cache.Terms{Rules: model.Cache}
	switch {
	case usage[1].Detail != llm.CacheCounts:
		return Finding{Warned, "probe", "the endpoint reports no cache counts, so whether it caches is unknown"}
	case usage[1].Read == 0 && unmarked:
		v := cache.Verdict{Cause: cache.NoMarkers}
		return Finding{Failed, "probe", report.Reason(v) + ". " + report.Remedy(v)}
	case usage[1].Read == 0 || usage[1].Read < terms.Readable(usage[0].Prompt(), usage[1].Prompt())/2:
		return Finding{Failed, "probe", "the cache discount did not come through (" + figures +
			"). A gateway may strip markers, rewrite requests or route each to another machine."}
	}
	return Finding{OK, "probe", "the cache discount comes through (" + figures + ")"}
}

// send takes up the settings that a refusal calls for, as a session would. They stay in the request's prefix.
func send(ctx context.Context, provider llm.Provider, request llm.Request, messages []llm.Message) (llm.Response, error) {
	for repairs := 0; ; repairs++ {
		prefix, sent := *request.Prefix, request // a provider keeps the encoding of each prefix that it has seen
		sent.Prefix = &prefix
		for _, m := range messages {
			sent.History = append(sent.History, provider.Encode(m, prefix.Settings))
		}
		response, err := provider.Stream(ctx, sent, nil)
		refusal, refused := errors.AsType[*llm.Error](err)
		if !refused || refusal.Repair == nil || repairs == llm.MaxRepairs {
			return response, err
		}
		request.Prefix.Settings = refusal.Repair.Settings
	}
}

// replayable puts a plain answer in place of one that cannot be sent back by itself. The probe offers no tools, so it could not
// answer a call.
func replayable(reply llm.Reply) *llm.Reply {
	if len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) == "" {
		return &llm.Reply{Text: "OK", Stop: llm.StopDone}
	}
	return &reply
}
