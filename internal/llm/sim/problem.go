package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// rule is a cause of failure that several providers share and each words in its own way.
type rule int

const (
	ownWords rule = iota
	unknownField
	unanswered
	strayResult
	repeatedID
	overflow
	badKey
	noQuota
	noModel
	rateLimit
	overloaded
)

// problem is a failure on its way to becoming an error body.
type problem struct {
	rule    rule
	status  int
	code    string // the provider's own code or type, where it has one
	message string // may hold {path}, {id}, {model}, {tokens}, {output}, {total} and {window}
	path    string
	id      string
	wait    time.Duration
	details object
}

func invalid(format string, args ...any) *problem {
	return &problem{message: fmt.Sprintf(format, args...)}
}

func missing(field string) *problem { return invalid("Field required").at(field) }

func broken(r rule, id string) *problem { return &problem{rule: r, id: id} }

// at puts the problem, if there is one, inside a field.
func (p *problem) at(field string) *problem {
	if p != nil {
		p.path = strings.Trim(field+"."+p.path, ".")
	}
	return p
}

// place is a block's path, for errors.
func (x *exchange) place(b *Block) string {
	return fmt.Sprintf("%s.%d.content.%d", x.history, b.message, b.part)
}

// problem gives the error that a fault puts in place of a response, or nil.
func (f Fault) problem() *problem {
	p := &problem{status: f.Status, wait: f.Wait, message: f.Message}
	switch {
	case f.Quota:
		p.rule = noQuota
	case f.Status == 0:
		return nil
	case f.Status == http.StatusUnauthorized:
		p.rule, p.status = badKey, 0
	case f.Status == http.StatusNotFound:
		p.rule = noModel
	case f.Status == http.StatusTooManyRequests:
		p.rule = rateLimit
	case f.Status == http.StatusServiceUnavailable || f.Status == 529:
		p.rule = overloaded
	}
	return p
}

// word completes a problem in the provider's words, or else in those of OpenAI's chat wire, which most copy.
func (x *exchange) word(p *problem) *problem {
	own, common := x.wire.wording()[p.rule], commonWording()[p.rule]
	p.status = cmp.Or(p.status, own.status, common.status, http.StatusBadRequest)
	p.code = cmp.Or(p.code, own.code)
	text := cmp.Or(p.message, own.message, common.message, http.StatusText(p.status), "Error")
	if p.path != "" && !strings.Contains(text, "{path}") && p.rule == ownWords {
		text = "{path}: " + text
	}
	size := x.prompt.Tokens()
	p.message = strings.NewReplacer(
		"{path}", p.path, "{id}", p.id, "{model}", x.prompt.Model, "{window}", strconv.Itoa(x.window),
		"{tokens}", strconv.Itoa(size), "{output}", strconv.Itoa(x.reserve), "{total}", strconv.Itoa(size+x.reserve),
	).Replace(text)
	return p
}

func commonWording() map[rule]problem {
	return map[rule]problem{
		unknownField: {message: "Unknown parameter: '{path}'."},
		unanswered: {message: "An assistant message with 'tool_calls' must be followed by tool messages responding " +
			"to each 'tool_call_id'. The following did not have response messages: {id}"},
		strayResult: {message: "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"},
		repeatedID:  {message: "Duplicate value for 'tool_call_id' of {id} in {path}"},
		badKey:      {status: 401, message: "Incorrect API key provided."},
		noQuota:     {status: 429, message: "You exceeded your current quota, please check your plan and billing details."},
		noModel:     {status: 404, message: "The model `{model}` does not exist or you do not have access to it."},
		rateLimit:   {status: 429, message: "Rate limit reached."},
		overloaded:  {status: 503, message: "The server is overloaded."},
	}
}
