package wire

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"stet/internal/llm"
)

// failure is why one attempt failed. Once no attempt is left, it becomes an llm.Error.
type failure struct {
	fault  llm.Fault
	reason string
	advice string        // where the fault's usual advice does not fit
	tries  int           // the most attempts that are worth making, if more than one
	wait   time.Duration // what the provider asked for
	window int
	status int    // 0 unless the server itself reported the failure
	words  string // all that the server said of it, in lower case

	complete   bool // the reason already names the provider and the next step
	mayBeStale bool // the credential was refused before any reply began
}

const (
	allTries    = math.MaxInt
	billedTries = 3 // for failures that are paid for
	maxWait     = 10 * time.Minute
)

func (f *failure) Error() string { return f.reason }

// Fail is a failure that another attempt would not mend.
func Fail(fault llm.Fault, reason string) error { return &failure{fault: fault, reason: reason} }

// Declined is a refusal by the model or a filter, which may have said why.
func Declined(why string) error {
	return Fail(llm.FaultRefusal, strings.TrimSuffix("the model declined to answer: "+why, ": "))
}

// Overflow is a prompt that did not fit a window, whose size may be unknown.
func Overflow(reason, advice string, window int) error {
	return &failure{fault: llm.FaultOverflow, reason: reason, advice: advice, window: window}
}

// Transient is a failure that is retried.
func Transient(reason string) error {
	return &failure{fault: llm.FaultUnavailable, reason: reason, tries: allTries}
}

// Unusable is a reply that arrived but cannot be used. Each is billed, so it is retried only twice.
func Unusable(reason string) error {
	return &failure{fault: llm.FaultUnavailable, reason: reason, tries: billedTries}
}

// stalled is a long wait for nothing, which is worth repeating only once.
func stalled(reason string) *failure {
	return &failure{fault: llm.FaultUnavailable, reason: reason, tries: 2,
		advice: "Send again in a while, or raise the provider's timeout in the config if this model needs longer."}
}

func (f *failure) attempts(limit int) int {
	if f.wait > maxWait {
		return 1
	}
	return min(f.tries, limit)
}

func (f *failure) explain(e llm.Endpoint, model llm.Model, attempts int) *llm.Error {
	if f.complete {
		return &llm.Error{Fault: f.fault, Message: f.reason}
	}
	message := e.Name + ": " + strings.TrimRight(f.reason, ". ")
	if attempts > 1 {
		message += fmt.Sprintf(" (tried %d times)", attempts)
	}
	advice := cmp.Or(f.advice, f.usualAdvice(e, model))
	return &llm.Error{Fault: f.fault, Message: message + ". " + advice, Advice: advice, Window: f.window}
}

func (f *failure) usualAdvice(e llm.Endpoint, model llm.Model) string {
	switch f.fault {
	case llm.FaultKey:
		if e.KeyEnv == "" {
			return "Run `stet login " + e.Name + "`, or set the provider's api_key_env in the config."
		}
		return "Check the key in " + e.KeyEnv + ", or run `stet login " + e.Name + "`."
	case llm.FaultQuota:
		return "Add credit or raise the limit of the account behind " + cmp.Or(e.KeyEnv, "the key") + ", or choose another model."
	case llm.FaultModel:
		if advice := cloudModelAdvice(e.Cloud, model.ID); advice != "" {
			return advice
		}
		if model.ID == "" {
			return "Check the provider's base URL."
		}
		return fmt.Sprintf("Check the name %q against `stet models`, and the provider's base URL.", model.ID)
	case llm.FaultRefusal:
		return "Reword the request, rewind past it, or choose another model."
	case llm.FaultOverflow:
		return "Use /compact, or choose a model with a larger window."
	case llm.FaultThinking:
		return "Use /compact to go on without the earlier thinking."
	case llm.FaultImage:
		return "Rewind past the image, or choose a model that takes it."
	case llm.FaultUnavailable:
		if f.wait > maxWait {
			return fmt.Sprintf("The provider asks for a wait of %v: send again then, or choose another model.", f.wait.Round(time.Second))
		}
		return "Send again in a while, or choose another model."
	}
	return "Check the model's settings, or rewind past the last message."
}

// cloudModelAdvice is for a model that a cloud does not know. One that exists may still not be served in this place.
func cloudModelAdvice(cloud llm.Cloud, id string) string {
	switch cloud.Kind {
	case llm.CloudAWS:
		return fmt.Sprintf("Check that %q is an inference profile in %s: `aws bedrock list-inference-profiles` shows them.", id, cloud.Region)
	case llm.CloudGoogle:
		return fmt.Sprintf("Check that %q is enabled in the project's Model Garden, and served in the location %s.", id, cloud.Region)
	case llm.CloudAzure:
		return fmt.Sprintf("Check that the resource has a deployment named %q, or choose yours with --model azure/NAME.", id)
	}
	return ""
}
