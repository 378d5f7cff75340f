package llm

import (
	"context"
	"time"
)

// Credential is what one attempt shows its server. The zero value is none.
type Credential struct {
	Key          string    // an API key or a token
	Bearer       bool      // Key goes in the Authorization header, whatever the wire's own header is
	AWS          AWSKeys   // sign the request, in place of a Key
	QuotaProject string    // the Google project that a person's own login is counted against
	Expires      time.Time // zero if it lasts until it is refused
	Source       string    // where it came from, for the person
	Advice       string    // what to do if it is refused, where "check the key" does not fit
}

// AWSKeys are an access key, with its session's token if it is a temporary one.
type AWSKeys struct {
	ID, Secret, Token string
}

// Secrets are the parts that nobody may be shown.
func (c Credential) Secrets() []string { return []string{c.Key, c.AWS.Secret, c.AWS.Token} }

// Same reports whether a server could not tell the two apart.
func (c Credential) Same(other Credential) bool { return c.Key == other.Key && c.AWS == other.AWS }

// Credentials gives each attempt its credential. It may run a command or ask a server, so it is called late.
// If the provider has just rejected one, that is passed as refused, and the result is the same one if there is no other.
// An *Error is shown as it is, and one of FaultUnavailable is tried again.
type Credentials func(ctx context.Context, refused Credential) (Credential, error)

// FixedKey gives the same key to every attempt.
func FixedKey(key string) Credentials {
	return func(context.Context, Credential) (Credential, error) { return Credential{Key: key}, nil }
}
