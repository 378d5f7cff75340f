// Package accounts plays, for the end-to-end tests, the sign-ins of ChatGPT and OpenRouter and the API that a ChatGPT plan
// pays for. It is strict: whatever their documents require is checked. It is not linked into stet.
package accounts

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"stet/internal/llm/sim"
)

// Options say how the person and the vendors behave. The zero value is a subscriber who agrees to everything.
type Options struct {
	Deny         bool          // the person refuses at the consent page
	WithholdPlan bool          // they sign in, but keep their plan to themselves
	RefuseCodes  bool          // as for a code that has expired, or an account without a plan
	Life         time.Duration // of an access token; 0 is an hour
	Claims       func(*Claims) // spoils an ID token before it is signed
	Forged       bool          // an ID token's signature is wrong
	Outages      int           // so many requests to renew or revoke get a 503
	// Renewing is called, without the server's lock, before a refresh token is spent. If it returns false, the request is lost.
	Renewing func() bool
	Renewed  func() // is called likewise between spending one and answering

	Models          []string // that the plan offers; nil is the default one
	Failures        []string // codes after "subscription_sharing_", for the next requests to the model
	FailInStream    bool
	RefuseNamespace bool
}

// Log is what the server has seen.
type Log struct {
	Consents           []url.Values // the query of each visit to a consent page
	Tokens             []string     // every access and refresh token, in the order of issue
	Renewals, Replays  int          // refresh tokens that were spent, and that came a second time
	Revocations, Calls int          // the latter are requests to the model
}

// Server is safe for concurrent use.
type Server struct {
	*httptest.Server
	models *sim.Server

	mu      sync.Mutex
	opts    Options
	log     Log
	codes   map[string]url.Values // to the query that asked for each
	access  map[string]bool
	refresh map[string]string // to its client
}

// New serves on loopback until Close. Requests that a plan accepts go on to the simulator.
func New(models *sim.Server) *Server {
	s := &Server{models: models, codes: map[string]url.Values{}, access: map[string]bool{}, refresh: map[string]string{}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request) answer{
		"GET /api/accounts/authorize": s.authorize, "POST /api/accounts/oauth/revoke": s.revoke, "GET /.well-known/jwks.json": publishKeys,
		"GET /auth": s.authorizeKey, "POST /api/v1/auth/keys": s.makeKey, "GET /v1/models": s.listModels,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.locked(handle, r).send(w) })
	}
	mux.HandleFunc("POST /api/accounts/oauth/token", s.token)
	mux.HandleFunc("POST /v1/responses", s.respond)
	s.Server = httptest.NewServer(mux)
	return s
}

// Env points stet's sign-ins and its provider chatgpt at the server.
func (s *Server) Env() []string {
	return []string{"CHATGPT_AUTH_URL=" + s.URL, "CHATGPT_BASE_URL=" + s.URL + "/v1", "OPENROUTER_AUTH_URL=" + s.URL}
}

// Set changes the options for later requests.
func (s *Server) Set(change func(*Options)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.opts)
}

// Log gives a copy.
func (s *Server) Log() Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	log.Consents, log.Tokens = slices.Clone(log.Consents), slices.Clone(log.Tokens)
	return log
}

// Expire ends every access token before its time, and if asked the refresh tokens too.
func (s *Server) Expire(refreshToo bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.access)
	if refreshToo {
		clear(s.refresh)
	}
}

func (s *Server) locked(handle func(*http.Request) answer, r *http.Request) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return handle(r)
}

// An answer is JSON, or with the status 302 an address.
type answer struct {
	status int
	body   string
}

func (a answer) send(w http.ResponseWriter) {
	if a.status == http.StatusFound {
		w.Header().Set("Location", a.body)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	_, _ = w.Write([]byte(a.body))
}

func encode[T any](value T) string {
	data, _ := json.Marshal(value, json.Deterministic(true)) // these types always encode
	return string(data)
}

func refuse(status int, code string) answer {
	return answer{status, encode(map[string]string{"error": code})}
}

// consent is the person's answer, on its way to a loopback address.
func (s *Server) consent(query url.Values, callback string, back url.Values) answer {
	s.log.Consents = append(s.log.Consents, query)
	to, err := url.Parse(callback)
	if err != nil || to.Scheme != "http" || to.Hostname() != "127.0.0.1" || query.Get("code_challenge_method") != "S256" {
		return refuse(http.StatusBadRequest, "invalid_request")
	}
	if s.opts.Deny {
		back.Set("error", "access_denied")
	} else {
		back.Set("code", rand.Text())
		s.codes[back.Get("code")] = query
	}
	return answer{http.StatusFound, callback + "?" + back.Encode()}
}

// redeem takes a code once, from whoever began the sign-in.
func (s *Server) redeem(code, verifier string) (query url.Values, ok bool) {
	query = s.codes[code]
	delete(s.codes, code)
	sum := sha256.Sum256([]byte(verifier))
	return query, !s.opts.RefuseCodes && query.Get("code_challenge") == base64.RawURLEncoding.EncodeToString(sum[:])
}

func (s *Server) authorizeKey(r *http.Request) answer {
	return s.consent(r.URL.Query(), r.URL.Query().Get("callback_url"), url.Values{})
}

func (s *Server) makeKey(r *http.Request) answer {
	var request map[string]string
	_ = json.UnmarshalRead(r.Body, &request) // without it no code is found
	if _, ok := s.redeem(request["code"], request["code_verifier"]); !ok || request["code_challenge_method"] != "S256" {
		return answer{http.StatusForbidden, `{"error":{"code":403,"message":"Invalid code or code_verifier"}}`}
	}
	return answer{http.StatusOK, encode(map[string]string{"key": sim.Key})}
}
