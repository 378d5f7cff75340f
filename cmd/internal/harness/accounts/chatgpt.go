package accounts

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Email is that of the one account.
const Email = "subscriber@example.com"

const (
	resource  = "https://api.openai.com/v1"
	planScope = " chatgpt.tokens.use.direct"
	scopes    = "openid profile email offline_access resource.invoke" + planScope
	hostID    = `^urn:uuid:[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`
)

// Claims are those of an ID token.
type Claims struct {
	Issuer   string   `json:"iss"`
	Audience []string `json:"aud"`
	Expiry   int64    `json:"exp"`
	Nonce    string   `json:"nonce"`
	Email    string   `json:"email"`
}

var signingKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // it fails only for a size that is too small
	return key
})

func pack[T string | []byte](data T) string {
	return base64.RawURLEncoding.EncodeToString([]byte(data))
}

func publishKeys(*http.Request) answer {
	return answer{http.StatusOK, `{"keys":[{"kty":"EC","kid":"other"},{"kty":"RSA","kid":"one","e":"AQAB","n":"` + pack(signingKey().N.Bytes()) + `"}]}`}
}

func (s *Server) idToken(query url.Values) string {
	claims := Claims{s.URL, []string{query.Get("issued")}, time.Now().Add(time.Hour).Unix(), query.Get("nonce"), Email}
	if s.opts.Claims != nil {
		s.opts.Claims(&claims)
	}
	text := pack(`{"alg":"RS256","kid":"one"}`) + "." + pack(encode(claims))
	sum := sha256.Sum256([]byte(text))
	if s.opts.Forged {
		sum[0]++
	}
	signature, _ := rsa.SignPKCS1v15(nil, signingKey(), crypto.SHA256, sum[:]) // the key and the sum fit
	return text + "." + pack(signature)
}

func (s *Server) authorize(r *http.Request) answer {
	query := r.URL.Query()
	client, back := query.Get("client_id"), url.Values{"state": {query.Get("state")}}
	isNew := client == "dynamic_agent_client"
	known := slices.ContainsFunc(s.log.Consents, func(earlier url.Values) bool { return earlier.Get("issued") == client })
	namesHost, _ := regexp.MatchString(hostID, query.Get("ext_agent_host_id"))
	if !isNew && !known || isNew != query.Has("agent_name_hint") || !namesHost || query.Get("response_type") != "code" || query.Get("scope") != scopes ||
		query.Get("resource") != resource || query.Get("state") == "" || query.Get("nonce") == "" || !strings.HasSuffix(query.Get("redirect_uri"), "/auth/callback") {
		return refuse(http.StatusBadRequest, "invalid_request")
	}
	if isNew {
		client = "oaiapp_" + rand.Text()
		back.Set("client_id", client)
	}
	query.Set("issued", client)
	return s.consent(query, query.Get("redirect_uri"), back)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("resource") != resource || r.Header.Get("Authorization") != "" {
		refuse(http.StatusBadRequest, "invalid_request").send(w)
		return
	}
	if r.PostFormValue("grant_type") == "authorization_code" {
		s.locked(s.exchange, r).send(w)
		return
	}
	var opts Options
	s.Set(func(o *Options) { opts = *o })
	if opts.Renewing != nil && !opts.Renewing() {
		panic(http.ErrAbortHandler)
	}
	renewed := s.locked(s.renew, r)
	if opts.Renewed != nil {
		opts.Renewed()
	}
	renewed.send(w)
}

func (s *Server) exchange(r *http.Request) answer {
	query, ok := s.redeem(r.PostFormValue("code"), r.PostFormValue("code_verifier"))
	if !ok || r.PostFormValue("client_id") != query.Get("issued") || r.PostFormValue("redirect_uri") != query.Get("redirect_uri") {
		return refuse(http.StatusBadRequest, "invalid_grant")
	}
	return s.issue(query.Get("issued"), s.idToken(query))
}

// down reports whether a request meets an outage.
func (s *Server) down() bool {
	down := s.opts.Outages > 0
	if down {
		s.opts.Outages--
	}
	return down
}

// renew ends the whole sign-in when a refresh token comes a second time, as if it had been stolen.
func (s *Server) renew(r *http.Request) answer {
	token := r.PostFormValue("refresh_token")
	client, current := s.refresh[token]
	switch {
	case s.down():
		return refuse(http.StatusServiceUnavailable, "temporarily_unavailable")
	case r.PostFormValue("grant_type") != "refresh_token", current && client != r.PostFormValue("client_id"):
		return refuse(http.StatusBadRequest, "invalid_request")
	case !current:
		s.log.Replays++
		clear(s.refresh)
		clear(s.access)
		return answer{http.StatusUnauthorized, fmt.Sprintf(`{"error":{"code":"refresh_token_reused","message":"%s is no longer valid"}}`, token)}
	}
	s.log.Renewals++
	delete(s.refresh, token)
	return s.issue(client, "")
}

// issue makes tokens that look like plain words, so that only knowing them can get them blanked.
func (s *Server) issue(client, idToken string) answer {
	name := strings.Repeat("a", len(s.log.Tokens)/2+1)
	access, refresh := "access-word-"+name+"-end", "refresh-word-"+name+"-end"
	s.access[access], s.refresh[refresh] = true, client
	s.log.Tokens = append(s.log.Tokens, access, refresh)
	granted := scopes
	if s.opts.WithholdPlan {
		granted = strings.TrimSuffix(scopes, planScope)
	}
	return answer{http.StatusOK, fmt.Sprintf(`{"token_type":"Bearer","access_token":%q,"refresh_token":%q,"id_token":%q,"scope":%q,"expires_in":%d}`,
		access, refresh, idToken, granted, int(cmp.Or(s.opts.Life, time.Hour).Seconds()))}
}

func (s *Server) revoke(r *http.Request) answer {
	if s.down() {
		return refuse(http.StatusServiceUnavailable, "temporarily_unavailable")
	}
	if token := r.PostFormValue("token"); s.refresh[token] != "" && s.refresh[token] == r.PostFormValue("client_id") {
		s.log.Revocations++
		delete(s.refresh, token) // access tokens run out by themselves
	}
	return answer{http.StatusOK, ""}
}
