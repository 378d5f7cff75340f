package sim

import (
	"net/http"
	"strings"
	"time"
)

// Kind is what became of a request.
type Kind string

// The kinds of entry.
const (
	Step     Kind = "step"
	Ping     Kind = "ping"     // a keep-alive: a prewarm, or an output limit of 0 (Anthropic) or 1 (chat, Gemini)
	Rejected Kind = "rejected" // the provider would refuse it
	Faulted  Kind = "fault"    // a scripted fault, billed only if the stream began
)

// Entry is one request in the ledger.
type Entry struct {
	Kind Kind
	Note string // the error, the fault, or what the provider did silently
	Usage
	Fresh  int     // the prompt's tokens after the longest run of blocks that an earlier request began with
	Cost   float64 // US dollars; 0 for a model without a price
	Time   time.Time
	Path   string
	Header http.Header
	Body   []byte
	Prompt *Prompt // of a rejected request, as much as was parsed
}

// Usage counts a request's tokens. Read, Write and Miss add up to the prompt.
type Usage struct {
	Read, Write int
	WriteLong   int // the part of Write that has the long lifetime
	Miss        int
	Output      int
}

func (u Usage) input() int { return u.Read + u.Write + u.Miss }

// price is in US dollars a million tokens.
type price struct{ miss, read, write, writeLong, output float64 }

func (u Usage) cost(model string, at time.Time) float64 {
	var p price
	in, out := 1.0, 1.0
	switch model[strings.LastIndex(model, "/")+1:] {
	case "claude-sonnet-5-5", "claude-sonnet-5.5":
		p = price{2, 0.10, 2.50, 4, 10}
	case "gpt-6.2-sol":
		p = (price{2, 0.10, 2.50, 5, 10})
		if u.input() > 272_000 {
			in, out = 2, 1.5
		}
	case "deepseek-flash":
		p = (price{miss: 0.15, read: 0.003, output: 0.60})
		if deepSeekPeak(at.UTC()) {
			in, out = 2, 2
		}
	case "gemini-4-hydrogen":
		p = price{miss: 1.50, read: 0.075, output: 7.50}
	case "qwen4-max":
		p = price{1.50, 0.075, 1.875, 3, 4.50}
	}
	input := p.miss*float64(u.Miss) + p.read*float64(u.Read) + p.write*float64(u.Write-u.WriteLong) + p.writeLong*float64(u.WriteLong)
	return (in*input + out*p.output*float64(u.Output)) / 1e6
}

// deepSeekPeak leaves out Chinese public holidays, which are off-peak.
func deepSeekPeak(t time.Time) bool {
	hour, day := t.Hour(), t.Weekday()
	return day != time.Saturday && day != time.Sunday && (hour >= 1 && hour < 4 || hour >= 6 && hour < 10)
}

// fresh counts the tokens that even a perfect cache could not have read, and remembers them.
func (s *Server) fresh(p *Prompt) int {
	var key uint64
	count := 0
	for i := range p.Blocks {
		if b := &p.Blocks[i]; !b.Dropped {
			key = mix(key, b.sum)
			if !s.seen[key] {
				s.seen[key] = true
				count += b.Tokens
			}
		}
	}
	return count
}
