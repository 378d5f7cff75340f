package wire

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"stet/internal/llm"
)

// Ask is a request with what has been learned of its server.
type Ask struct {
	llm.Request
	Renew       bool            // ask for as little output as the wire allows
	Workarounds llm.Workarounds // the frozen ones, and those that change no cached byte
	OutputCap   int             // the highest output limit that the server takes, or 0
}

// Plan is a request without its head and history.
type Plan struct {
	Path   string // under the API's base, with any query
	Header map[string]string
	// Options is a JSON object whose members end the body. They may differ between requests.
	Options []byte
	// Marker is spliced into the anchor and the tail, or with KeepMarkers wherever a request may have ended.
	Marker      string
	KeepMarkers bool
	// OpenRun and CloseRun gather a run of results into one message.
	OpenRun, CloseRun string
	// MarkedWhole says that the Options hold a marker for the whole request.
	MarkedWhole bool
	// MarkWholeResults puts a result's marker at the end of its message, not of its last part.
	MarkWholeResults bool
	// IfUnheeded is the workaround to try if the server ignores the markers of results.
	IfUnheeded llm.Workaround
	// Bridge is a reply that goes before each input that does not follow one.
	Bridge []byte
	// Output is the limit among the Options, or 0.
	Output int
}

// Markable is a message that takes a cache marker just before the given end of its data.
func Markable(data []byte, end string) llm.Encoded {
	return llm.Encoded{Data: data, MarkAt: len(data) - len(end)}
}

// Defer adds to a result a message that has to wait until its run of results is over.
// Compact JSON holds no line end, so line ends can frame it.
func Defer(result llm.Encoded, message []byte) llm.Encoded {
	result.Data = slices.Concat(result.Data, []byte("\n"), message, []byte("\n"))
	return result
}

// Body is a request in pieces, which point into the history so that nothing is copied.
type Body [][]byte

func (p Plan) join(head []byte, req llm.Request) Body {
	history := req.History
	anchor, tail := lastMarkable(history[:min(max(req.Anchor, 0), len(history))]), lastMarkable(history)
	comma, marker, openRun, closeRun := []byte(","), []byte(p.Marker), []byte(p.OpenRun), []byte(p.CloseRun)
	pieces := 2
	if p.KeepMarkers || p.OpenRun != "" {
		pieces = 3
	}
	b := append(make(Body, 0, pieces*len(history)+16), head)
	first := bytes.HasSuffix(head, []byte("["))
	var deferred Body
	var bridge Body
	if p.Bridge != nil {
		bridge = Body{p.Bridge, comma}
	}
	unanswered := false // the last message is an input or a result
	for i, m := range history {
		data := m.Data
		if len(data) == 0 {
			continue
		}
		if !first {
			b = append(b, comma)
		}
		first = false
		if m.Input && unanswered {
			b = append(b, bridge...)
		}
		unanswered = m.Input || m.Result
		if m.Result && p.OpenRun != "" && (i == 0 || !history[i-1].Result) {
			b = append(b, openRun)
		}
		if end := len(data) - 1; data[end] == '\n' {
			var later []byte
			data, later, _ = bytes.Cut(data[:end], data[end:])
			deferred = append(append(append(deferred, comma), bridge...), later)
		}
		endsRun := m.Result && (i+1 == len(history) || !history[i+1].Result)
		if p.Marker != "" && m.MarkAt > 0 && (i == anchor || i == tail || p.KeepMarkers && (endsRun || !m.Result)) {
			at := m.MarkAt
			if m.Result && p.MarkWholeResults {
				at = len(data) - len("}")
			}
			b = append(b, data[:at], marker, data[at:])
		} else {
			b = append(b, data)
		}
		if endsRun {
			if p.CloseRun != "" {
				b = append(b, closeRun)
			}
			b, deferred = append(b, deferred...), nil
		}
	}
	if !Filled(p.Options) {
		return append(b, []byte("]}"))
	}
	return append(b, []byte("],"), p.Options[1:])
}

func lastMarkable(history []llm.Encoded) int {
	for i, m := range slices.Backward(history) {
		if m.MarkAt > 0 {
			return i
		}
	}
	return -1
}

func (b Body) size() (n int64) {
	for _, piece := range b {
		n += int64(len(piece))
	}
	return n
}

// Open reads the body without changing it, unlike net.Buffers, so that it can be sent again.
func (b Body) Open() io.ReadCloser { return io.NopCloser(&bodyReader{rest: b}) }

type bodyReader struct {
	piece []byte
	rest  Body
}

func (r *bodyReader) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(r.piece) == 0 {
			if len(r.rest) == 0 {
				return n, io.EOF
			}
			r.piece, r.rest = r.rest[0], r.rest[1:]
		}
		copied := copy(p[n:], r.piece)
		r.piece, n = r.piece[copied:], n+copied
	}
	return n, nil
}

// Capped is an output limit within the server's cap. 0 is none.
func (a Ask) Capped(limit int) int {
	if a.OutputCap > 0 && (limit == 0 || limit > a.OutputCap) {
		return a.OutputCap
	}
	return limit
}

// OutputRoom is the output limit for servers that refuse one that does not fit beside the prompt. 0 stays unknown.
func (a Ask) OutputRoom(limit int, model llm.Model) int {
	limit = a.Capped(limit)
	window := cmp.Or(a.Window, model.Window)
	if window == 0 {
		return limit
	}
	// The prompt's size is an estimate, hence the margin.
	return min(limit, max(window-a.Tokens-a.Tokens/8, 1024))
}

// CacheControl is the value of a cache_control marker.
func CacheControl(s llm.Settings) string {
	if s.LongCache {
		return `{"type":"ephemeral","ttl":"1h"}`
	}
	return `{"type":"ephemeral"}`
}

// InstructionMarker is the marker for the system text and the project block, or nil where the history needs all that are allowed.
func InstructionMarker(s llm.Settings) []byte {
	if s.Workarounds.Has(unmarkedInstructions) {
		return nil
	}
	return []byte(CacheControl(s))
}

// ThinkingBudget turns an effort into tokens, for models that take no effort.
func ThinkingBudget(effort string) int {
	switch effort {
	case "none":
		return 0
	case "minimal":
		return 1024
	case "low":
		return 4096
	case "", "medium":
		return 12288
	}
	return 24576
}
