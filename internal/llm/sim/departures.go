package sim

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Departure is a way in which real servers and gateways stray from the documents when they deliver a reply. A wire that
// has no such departure ignores it.
type Departure string

// The departures.
const (
	CallsTwice     Departure = "each finished call is sent again under its id"
	EmptyOpening   Departure = "arguments open with {}"
	RepeatedNames  Departure = "every fragment of a call repeats its id and name"
	MovingIndexes  Departure = "the index differs between the fragments of a call"
	MovingIDs      Departure = "the id differs between the fragments of a call"
	OneIndex       Departure = "every call has the index 0"
	NoFinishReason Departure = "the stream is closed properly, without a reason"
	OddMembers     Departure = "counts are texts, and the cost is an object"
	ContentInParts Departure = "content is a list of parts"
	ThinkingInTags Departure = "thinking leads the text, in <think> tags"
	NotStreamed    Departure = "the reply comes whole although a stream was asked for"
	StrayEvents    Departure = "events that are not JSON lie between the others"
	GatewayID      Departure = "the response has a gateway's own id"
)

// Departures lists them all.
func Departures() []Departure {
	return []Departure{
		CallsTwice, EmptyOpening, RepeatedNames, MovingIndexes, MovingIDs, OneIndex, NoFinishReason, OddMembers,
		ContentInParts, ThinkingInTags, NotStreamed, StrayEvents, GatewayID,
	}
}

func (x *exchange) departs(d Departure) bool { return slices.Contains(x.opts.Departures, d) }

// repeats is how often a part is sent.
func (x *exchange) repeats(b Block) int {
	if b.Kind == CallBlock && x.departs(CallsTwice) {
		return 2
	}
	return 1
}

// distort applies the departures that are the same on every wire to an event or a whole reply.
func (x *exchange) distort(data []byte) []byte {
	if x.departs(OddMembers) {
		data = regexp.MustCompile(`("\w+(?:_tokens|TokenCount)":)(\d+)`).ReplaceAll(data, []byte(`$1"$2.0"`))
		data = regexp.MustCompile(`"cost":([\d.e-]+)`).ReplaceAll(data, []byte(`"cost":{"request_cost":0,"total_cost":$1}`))
	}
	if x.departs(GatewayID) {
		data = regexp.MustCompile(`"id":"(msg_|resp_|chatcmpl-)`+x.id+`"`).ReplaceAll(data, []byte(`"id":"gen-`+x.id+`"`))
	}
	return data
}

// pingForEver keeps the stream open with no content, until the client leaves.
func (x *exchange) pingForEver() {
	for x.sleep(10 * time.Millisecond) {
		x.send(": keep-alive\n\nevent: ping\ndata: {}\n\n")
	}
}

// Refusal is something that a server or an account does not take, although the provider's documents allow it.
type Refusal struct {
	Pattern string // a regular expression, for the request as its path, its header lines and its body
	Status  int    // 0 is 400
	Message string // in the wire's usual error body, unless it is a JSON object and so the whole body
}

// refusal gives the first of the server's own refusals that the request meets, or nil.
func (x *exchange) refusal() *problem {
	if len(x.opts.Refusals) == 0 {
		return nil
	}
	var request strings.Builder
	fmt.Fprintln(&request, x.r.URL.Path)
	_ = x.r.Header.Write(&request) // it is in memory
	request.Write(x.body)
	for _, r := range x.opts.Refusals {
		if regexp.MustCompile(r.Pattern).MatchString(request.String()) {
			return &problem{status: max(r.Status, http.StatusBadRequest), message: r.Message}
		}
	}
	return nil
}
