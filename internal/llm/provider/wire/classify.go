package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"stet/internal/llm"
)

// Providers agree on little but the status, so the rest is told by fragments of their wording, in lower case.
var (
	thinkingSigns = []string{
		"bound to a different conversation", "cannot be modified", "invalid `signature`", "invalid signature",
		"final block in an assistant message", "invalid_encrypted_content", "items are not persisted",
		"without its required", "thought signature", "thought_signature", "thinking.signature", "must be passed back",
	}
	quotaSigns = []string{
		"insufficient_quota", "spend_limit", "spend limit", "usage_limit", "usage limit", "credit balance", "credit_balance",
		"billing_error", "insufficient balance", "arrearage", "perday", "daily quota", "budget_exceeded", "budget has been exceeded",
		"free allocated quota", "freetieronly",
	}
	// A limit that clears in a minute, though some providers word it as spent credit.
	throttleSigns = []string{"throttling", "allocated quota", "#token-limit", "per minute", "per second", "(tpm)"}
	// The model wrote a call that the server could not parse, which another attempt may not.
	badCallSigns = []string{"tool_use_failed", "output_parse_failed", "failed to call a function", "error parsing tool call", "failed to parse tool call"}
	keySigns     = []string{"api key not valid", "api key expired", "api_key_invalid", "invalid_api_key", "authentication_error", "permission_error"}
	modelSigns   = []string{"model_not_found", "not_found_error", "model not exist", "not a valid model", "unknown model", "model identifier is invalid", "on-demand throughput"}
	refusalSigns = []string{"moderation", "flagged", "content_filter", "content_policy", "invalid_prompt", "data_inspection_failed"}
	// llama.cpp answers 500 to requests that can never work.
	hopelessSigns = []string{"jinja", "not supported"}
)

// maxWords is how many bytes of an error are searched. What follows is a stack trace or a page.
const maxWords = 8 << 10

// classify maps an error body to a failure. A status of 0 stands for an error inside a stream.
func classify(status int, header http.Header, data []byte) *failure {
	message, code := describe(data)
	words := wordsOf(data)
	f := &failure{reason: message, wait: AskedWait(header, data), words: strings.ToLower(words[:min(len(words), maxWords)])}
	if status != 0 {
		f.reason = strings.TrimSpace(fmt.Sprintf("%d %s", status, cmp.Or(message, http.StatusText(status))))
	}
	if f.recognisePlan() {
		return f
	}
	has := f.mentions
	if status == 0 && code == 0 && has("invalid_request_error", "unsupported_capability") {
		code = http.StatusBadRequest
	}
	status = cmp.Or(status, code, http.StatusInternalServerError)
	f.status = status
	throttled := status == http.StatusTooManyRequests && has(throttleSigns...) && !has("free allocated", "perday") || has("throttlingexception")
	busy := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests ||
		status >= 500 && status != http.StatusNotImplemented && (status != http.StatusInternalServerError || !has(hopelessSigns...))
	switch {
	case status/100 == 3:
		return misaddressed(fmt.Sprintf("the server redirects to %q, which is not followed", header.Get("Location")))
	case has(badCallSigns...):
		f.fault, f.tries = llm.FaultUnavailable, billedTries
	case throttled:
		f.fault, f.tries = llm.FaultUnavailable, allTries
	case status == http.StatusPaymentRequired && f.wait > 0:
		f.fault, f.tries = llm.FaultQuota, allTries
	case status == http.StatusPaymentRequired, has(quotaSigns...):
		f.fault = llm.FaultQuota
	case status == http.StatusTooManyRequests:
		f.fault, f.tries = llm.FaultUnavailable, allTries
	case status == http.StatusRequestEntityTooLarge, status != http.StatusUnauthorized && saysOverflow(f.words, busy || status == http.StatusForbidden):
		f.fault, f.window = llm.FaultOverflow, statedWindow(f.words)
	case has(thinkingSigns...):
		f.fault = llm.FaultThinking
	case status != http.StatusUnauthorized && has(refusalSigns...):
		f.fault = llm.FaultRefusal
	case status == http.StatusUnauthorized, status == http.StatusForbidden, has(keySigns...):
		f.fault = llm.FaultKey
	case !busy && strings.Contains(strings.ToLower(message), "image") && !strings.HasPrefix(message, "<"):
		f.fault = llm.FaultImage
	case status == http.StatusNotFound, has(modelSigns...):
		f.fault = llm.FaultModel
	case busy:
		f.fault, f.tries = llm.FaultUnavailable, allTries
	default:
		f.fault = llm.FaultRequest
	}
	switch header.Get("X-Should-Retry") {
	case "false":
		f.tries = 0
	case "true":
		if f.fault == llm.FaultRequest {
			f.fault, f.tries = llm.FaultUnavailable, allTries
		}
	}
	return f
}

func (f *failure) mentions(signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(f.words, sign) })
}

// reconsider corrects a failure by what the error's words cannot tell: who sent it, and how large the prompt was.
func (f *failure) reconsider(vendor string, window, tokens int) {
	switch {
	case vendor == "qwen" && f.status == http.StatusTooManyRequests && f.mentions("insufficient_quota") && !f.mentions("free"):
		f.fault, f.tries = llm.FaultUnavailable, allTries // DashScope's spent credit is a 400 or a 403
	case f.fault == llm.FaultRequest && f.status != 0:
		if limit, over := sizeSuggestsOverflow(f.words, window, tokens); over {
			f.fault, f.window = llm.FaultOverflow, limit
		}
	}
}

// AskedWait is how long a server asks to be left alone, in its headers or its answer. It is 0 if it does not say.
func AskedWait(header http.Header, data []byte) time.Duration {
	after := header.Get("Retry-After")
	if date, err := http.ParseTime(after); err == nil {
		return max(time.Until(date), 0)
	}
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", after + "s", find(`"retryDelay":\s*"([\d.]+s)"`, string(data))} {
		if wait, err := time.ParseDuration(text); err == nil {
			return max(wait, 0)
		}
	}
	return 0
}

// patterns holds those that have been compiled. Failures are rare, so none is compiled before it is needed.
var patterns sync.Map

func compiled(pattern string) *regexp.Regexp {
	known, found := patterns.Load(pattern)
	if !found {
		known, _ = patterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return known.(*regexp.Regexp)
}

// find gives a pattern's first group.
func find(pattern, text string) string {
	if match := compiled(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func matches(pattern, text string) bool { return compiled(pattern).MatchString(text) }
