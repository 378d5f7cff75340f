package wire

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// wordsOf gathers all that an error body says, however it is nested or quoted. It leaves out what the server echoes of the
// request or the reply, which could hold any words.
func wordsOf(data []byte) string {
	value := jsontext.Value(data)
	if !value.IsValid(lenient()) || tooDeep(data) {
		return string(data)
	}
	var words []string
	switch value.Kind() {
	case '"':
		if before, body := quotedBody(Text(value)); body != nil {
			return before + "\n" + wordsOf(body)
		}
	case '[':
		var list []jsontext.Value
		_ = Decode(data, &list) // it is valid
		for _, item := range list {
			words = append(words, wordsOf(item))
		}
		return strings.Join(words, ".") // a list is usually the path to a field
	case '{':
		for name, member := range Members(value) {
			switch name {
			case "input", "body", "failed_generation", "request_id", "id", "created", "user_id", "headers":
			case "param", "n_ctx":
				if Filled(member) {
					words = append(words, name+": "+wordsOf(member))
				}
			default:
				words = append(words, wordsOf(member))
			}
		}
		return strings.Join(words, "\n")
	}
	return Text(value)
}

// quotedBody finds the error body that a gateway got and quotes in its own message, or gives nil.
func quotedBody(message string) (before string, body jsontext.Value) {
	at := strings.Index(message, "{")
	if at < 0 {
		return "", nil
	}
	quoted, _ := values([]byte(message[at:]))
	if len(quoted) == 0 || at > 0 && !matches(`"(error|message|detail)"`, string(quoted[0])) {
		return "", nil
	}
	return strings.TrimSuffix(message[:at], "b'"), quoted[0]
}

// describe finds the message, and any HTTP status, in the many shapes of an error body.
func describe(data []byte) (message string, status int) {
	var list []jsontext.Value
	if Decode(data, &message) == nil {
		if before, body := quotedBody(message); body != nil {
			message, status = describe(body)
			return before + message, status
		}
		return message, 0
	}
	if Decode(data, &list) == nil && len(list) > 0 {
		return describe(list[0])
	}
	var cause, field string
	for name, value := range Members(data) {
		switch {
		case !Filled(value):
		case name == "error", name == "message", name == "detail", name == "raw", name == "msg":
			inner, code := describe(value)
			if name != "error" || message == "" {
				message = inner
			}
			status = cmp.Or(code, status)
		case name == "metadata" && strings.Contains(string(value), `"raw"`): // OpenRouter wraps its provider's words
			cause, _ = describe(value)
		case name == "loc":
			field = wordsOf(value) + ": "
		case name == "code":
			if code, _ := strconv.Atoi(Text(value)); code >= 400 && code < 600 {
				status = code
			}
		}
	}
	if message != "" && cause != "" {
		message += ": " + cause
	}
	return field + cmp.Or(message, strings.TrimSpace(string(data))), status
}
