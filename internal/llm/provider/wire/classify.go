package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"stet/internal/llm"
)

// Providers agree on little but the status, so the rest is told by fragments of their wording, in lower case.
var (
	overflowSigns = []string{
		"prompt is too long", "input is too long", "maximum context length", "context_length_exceeded",
		"exceeds the context", "context window exceeds", "exceeded model token limit", "range of input length",
		"exceed_context_size", "available context size", "context size has been exceeded", "than the context length",
		"model's context length", "maximum number of tokens allowed", "request_too_large", "too many images",
		"too much media", "payload size exceeds",
	}
	thinkingSigns = []string{
		"bound to a different conversation", "cannot be modified", "invalid `signature`", "invalid signature",
		"final block in an assistant message", "invalid_encrypted_content", "items are not persisted",
		"without its required", "thought signature", "thought_signature", "must be passed back",
	}
	quotaSigns = []string{
		"insufficient_quota", "spend_limit", "spend limit", "usage_limit", "usage limit", "credit balance", "credit_balance",
		"billing_error", "insufficient balance", "arrearage", "perday", "daily quota",
	}
	keySigns     = []string{"api key not valid", "api key expired", "api_key_invalid", "invalid_api_key", "authentication_error", "permission_error"}
	modelSigns   = []string{"model_not_found", "not_found_error", "model not exist", "not a valid model", "unknown model"}
	refusalSigns = []string{"moderation", "flagged", "content_filter", "content_policy", "invalid_prompt", "data_inspection_failed"}
	// llama.cpp answers 500 to requests that can never work.
	hopelessSigns = []string{"jinja", "not supported"}
)

// classify maps an error body to a failure. A status of 0 stands for an error inside a stream.
func classify(status int, header http.Header, data []byte) *failure {
	message, code := describe(data)
	f := &failure{reason: message, wait: askedWait(header, data)}
	if status != 0 {
		f.reason = strings.TrimSpace(fmt.Sprintf("%d %s", status, cmp.Or(message, http.StatusText(status))))
	}
	text := strings.ToLower(message + string(data))
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
	}
	if status == 0 && code == 0 && has("invalid_request_error") {
		code = http.StatusBadRequest
	}
	status = cmp.Or(status, code, http.StatusInternalServerError)
	busy := status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests ||
		status >= 500 && status != http.StatusNotImplemented && (status != http.StatusInternalServerError || !has(hopelessSigns...))
	switch {
	case status/100 == 3:
		return misaddressed(fmt.Sprintf("the server redirects to %q, which is not followed", header.Get("Location")))
	case status == http.StatusPaymentRequired && f.wait > 0:
		f.fault, f.tries = llm.FaultQuota, allTries
	case status == http.StatusPaymentRequired, has(quotaSigns...):
		f.fault = llm.FaultQuota
	case status == http.StatusTooManyRequests:
		f.fault, f.tries = llm.FaultUnavailable, allTries
	case status == http.StatusRequestEntityTooLarge, has(overflowSigns...):
		f.fault, f.window = llm.FaultOverflow, statedWindow(text)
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

// describe finds the message, and any HTTP status, in the many shapes of an error body.
func describe(data []byte) (message string, status int) {
	var list []jsontext.Value
	if Decode(data, &message) == nil {
		if isObject(message) { // a gateway quotes the body that it got
			return describe([]byte(message))
		}
		return message, 0
	}
	if Decode(data, &list) == nil && len(list) > 0 {
		return describe(list[0])
	}
	var cause string
	for name, value := range Members(data) {
		switch {
		case !Filled(value):
		case name == "error", name == "message", name == "detail", name == "raw":
			inner, code := describe(value)
			if name != "error" || message == "" {
				message = inner
			}
			status = cmp.Or(code, status)
		case name == "metadata" && strings.Contains(string(value), `"raw"`): // OpenRouter wraps its provider's words
			cause, _ = describe(value)
		case name == "code":
			if code, _ := strconv.Atoi(string(value)); code >= 400 && code < 600 {
				status = code
			}
		}
	}
	if message != "" && cause != "" {
		message += ": " + cause
	}
	return cmp.Or(message, strings.TrimSpace(string(data))), status
}

func askedWait(header http.Header, data []byte) time.Duration {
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

func statedWindow(text string) int {
	window, _ := strconv.Atoi(find(`(?:tokens > |context length is |context length \(|context size \(|"n_ctx":\s*|tokens allowed \(|length should be \[1, |token limit: )(\d+)`, text))
	return window
}

// find gives a pattern's first group. Failures are rare, so the pattern is not kept.
func find(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
