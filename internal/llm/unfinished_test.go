package llm

import "testing"

func TestCallsLeftInTextAreToldFromTalkOfThem(t *testing.T) {
	for reply, want := range map[[2]string]bool{ // thinking, text
		{"", "<tool_call>\n{\"name\": \"read\"}"}:                              true,
		{"", "I will look.\n<tool_call>\n<function=read>\n<parameter=file>a"}:  true,
		{"", "<tool_call>read<arg_key>file</arg_key>"}:                         true,
		{"", `<minimax:tool_call><invoke name="read">`}:                        true,
		{"", `[TOOL_CALLS]read[ARGS]{"file":"a"}`}:                             true,
		{"", "<｜tool▁calls▁begin｜>"}:                                           true,
		{"", "<|tool_calls_section_begin|>"}:                                   true,
		{"", `{ "name": "read", "arguments": {"file": "a"} }`}:                 true,
		{"So: <tool_call>{}</tool_call>", "Reading."}:                          true,
		{"I could write <tool_call>{}</tool_call>, but need not.", "It is 4."}: false,
		{"", "Qwen writes `<tool_call>{...}` around a call."}:                  false,
		{"", "Like this:\n```\n<tool_call>\n{}\n</tool_call>\n```"}:            false,
		{"", "The parser looks for <tool_call> in the text."}:                  false,
		{"", `{"name":"Ada","arguments":2}`}:                                   false,
	} {
		r := Reply{Thinking: reply[0], Text: reply[1], Stop: StopDone}
		if got := r.LeftCallInText([]Tool{{Name: "read"}}); got != want {
			t.Errorf("%q gave %v", reply, got)
		}
	}
}
