package llm

import (
	"context"
	"time"
)

// Credential is what one attempt shows its server. The zero value is none.
type Credential struct {
	Key     string    // an API key or a token
	Bearer  bool      // Key goes in the Authorization header, whatever the wire's own header is
	Expires time.Time // zero if it lasts until it is refused
	Advice  string    // what to do if it is refused, where "check the key" does not fit
}

// Secrets are the parts that nobody may be shown.
func (c Credential) Secrets() []string { return []string{c.Key} }

// Same reports whether a server could not tell the two apart.
func (c Credential) Same(other Credential) bool { return c.Key == other.Key }

// Credentials gives each attempt its credential. It may run a command or ask a server, so it is called late.
// If the provider has just rejected one, that is passed as refused, and the result is the same one if there is no other.
// An *Error is shown as it is, and one of FaultUnavailable is tried again.
type Credentials func(ctx context.Context, refused Credential) (Credential, error)

// FixedKey gives the same key to every attempt.
func FixedKey(key string) Credentials {
	return func(context.Context, Credential) (Credential, error) { return Credential{Key: key}, nil }
}

// Key is the endpoint's key or token of the moment.
func (e Endpoint) Key() (string, error) {
	credential, err := e.Credential(context.Background(), Credential{})
	return credential.Key, err
}
