package wire

import (
	"testing"

	"stet/internal/llm"
)

func refusedWith(status int, message string, window, tokens int) *failure {
	f := classify(status, nil, []byte(`{"error":{"type":"invalid_request_error","code":`+string(JSON(status))+`,"message":`+string(JSON(message))+`}}`))
	f.reconsider("", window, tokens)
	return f
}

func TestOverflowIsKnownInAnyWords(t *testing.T) {
	for message, window := range map[string]int{
		"This model's maximum prompt length is 131072 but the request contains 537812 tokens.": 131072,
		"Please reduce the length of the messages or completion.":                              0,
		"Prompt too long":           0,
		"Prompt exceeds max length": 0,
		"prompt too long; exceeded max context length by 4096 tokens":                                                                           0,
		"prompt token count of 140210 exceeds the limit of 128000":                                                                              128000,
		"Input length 140210 exceeds the maximum allowed input length of 131,040 tokens.":                                                       131040,
		"Trying to keep the first 9000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens": 4096,
		"Prompt contains 140210 tokens and 0 draft tokens, too large for model with 131072 maximum context length":                              131072,
		"Input length (265330) exceeds model's maximum context length (262144).":                                                                262144,
		"input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000, decrease input length or `max_tokens`":                    200000,
		"'max_tokens' is too large: 32000. This model's maximum context length is 32768 tokens and your request has 9000 input tokens":          32768,
		"Current length is 140210 while limit is 65536":                                                                                         65536,
		"Input validation error: `inputs` tokens + `max_new_tokens` must be <= 131072. Given: 140210 `inputs` tokens and 2048 `max_new_tokens`": 131072,
		"Request too long: 140210 input tokens over the limit of 120000":                                                                        120000,
		"Upstream request failed: decoded body exceeds 50331648 bytes":                                                                          0,
		"Your conversation is too big for this model":                                                                                           0,
		"The text and image inputs exceed the token limit":                                                                                      0,
		"输入内容过长":                                        0,
		"La solicitud tiene 140210 y solo caben 128000": 128000,
		"Höchstens 131072 sind erlaubt":                 131072,
	} {
		if f := refusedWith(400, message, 0, 135_000); f.fault != llm.FaultOverflow || f.window != window {
			t.Errorf("%q gave %s with the window %d", message, f.fault, f.window)
		}
	}
	if f := refusedWith(400, "", 128_000, 125_000); f.fault != llm.FaultOverflow {
		t.Errorf("a wordless refusal of a full window gave %s", f.fault)
	}
}

func TestOtherLimitsAreNoOverflow(t *testing.T) {
	for message, status := range map[string]int{
		"Invalid 'input[8].call_id': string too long. Expected a string with maximum length 64, but got 86.":                       400,
		"Invalid 'tools': array too long. Expected an array with maximum length 128.":                                              400,
		"max_tokens: 128000 > 64000, which is the maximum allowed number of output tokens":                                         400,
		"max_tokens is too large: 128000. This model supports at most 16384 completion tokens":                                     400,
		"messages.0.content.1: image exceeds 5 MB maximum":                                                                         400,
		"messages.4.output_config.effort: 'max' exceeds your organization's limit":                                                 400,
		"A maximum of 4 blocks with cache_control may be provided. Found 5.":                                                       400,
		"ThrottlingException: Too many tokens, please wait before trying again.":                                                   400,
		"Your request exceeded the rate limit":                                                                                     400,
		"Request 20270102 failed (request id: 140210-131072)":                                                                      400,
		"This request would exceed the limit of 80,000 input tokens per minute":                                                    429,
		"thinking.budget_tokens: Input should be greater than or equal to 1024":                                                    400,
		"`max_tokens` must be less than or equal to `32768`, the maximum value for `max_tokens` is less than the `context_window`": 400,
		"The request has more than 128 tools":                                                                                      400,
		"This request exceeds what your plan allows":                                                                               403,
		"context deadline exceeded":                                                                                                504,
		"exceeded request buffer limit while retrying upstream":                                                                    507,
		"The access token has exceeded its lifetime":                                                                               403,
	} {
		if f := refusedWith(status, message, 1_000_000, 135_000); f.fault == llm.FaultOverflow {
			t.Errorf("%q was taken for an overflow", message)
		}
	}
}
