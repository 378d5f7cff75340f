package oauth

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// identity is what an OpenID Connect ID token says.
type identity struct {
	Issuer   string         `json:"iss"`
	Audience jsontext.Value `json:"aud"` // one client, or a list
	Expiry   float64        `json:"exp"`
	Nonce    string         `json:"nonce"`
	Email    string         `json:"email"`
}

type signingKey struct {
	Modulus  string `json:"n"`
	Exponent string `json:"e"`
}

// unpack gives nothing for what is not base64, which then fails whatever check comes next.
func unpack(text string) []byte {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil
	}
	return data
}

// signed takes RS256 alone, whatever the token's header claims.
func (k signingKey) signed(text string, signature []byte) bool {
	number := func(text string) *big.Int { return new(big.Int).SetBytes(unpack(text)) }
	sum := sha256.Sum256([]byte(text))
	return rsa.VerifyPKCS1v15(&rsa.PublicKey{N: number(k.Modulus), E: int(number(k.Exponent).Int64())}, crypto.SHA256, sum[:], signature) == nil
}

// verifyIdentity checks that the issuer has signed the token for this very sign-in.
func verifyIdentity(ctx context.Context, token, issuer, client, nonce string) (who identity, err error) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 || decode(unpack(parts[1]), &who) != nil {
		return who, errors.New("it is missing or malformed")
	}
	var published struct {
		Keys []signingKey `json:"keys"`
	}
	data, err := send(ctx, issuer+"/.well-known/jwks.json", "", "")
	if err == nil {
		err = decode(data, &published)
	}
	clients := make([]string, 1)
	if json.Unmarshal(who.Audience, &clients[0]) != nil {
		_ = json.Unmarshal(who.Audience, &clients) // anything else names no client
	}
	switch {
	case err != nil:
		return who, fmt.Errorf("the keys to check it could not be had: %w", err)
	case !slices.ContainsFunc(published.Keys, func(k signingKey) bool { return k.signed(parts[0]+"."+parts[1], unpack(parts[2])) }):
		return who, errors.New("its signature is wrong")
	case strings.TrimRight(who.Issuer, "/") != issuer || !slices.Contains(clients, client) || who.Nonce != nonce:
		return who, errors.New("it was made for another sign-in")
	case time.Since(time.Unix(int64(who.Expiry), 0)) > 5*time.Minute:
		return who, errors.New("it has expired, or this machine's clock is wrong")
	}
	return who, nil
}
