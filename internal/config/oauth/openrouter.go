package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
)

// OpenRouterKey has the person make an ordinary API key at OpenRouter's site.
func OpenRouterKey(ctx context.Context, site string, browser Browser) (string, error) {
	callback, err := Listen(0, "/callback/"+rand.Text()) // OpenRouter passes on no state
	if err != nil {
		return "", err
	}
	defer callback.Close()
	verifier := oauth2.GenerateVerifier()
	query := challenge(verifier)
	query.Set("callback_url", callback.URL())
	answer, err := callback.Await(ctx, browser, site+"/auth?"+query.Encode(), "")
	if err != nil {
		return "", err
	}
	body, err := json.Marshal(map[string]string{"code": answer.Get("code"), "code_verifier": verifier, "code_challenge_method": "S256"})
	if err != nil {
		return "", errNoAddress
	}
	var made struct {
		Key string `json:"key"`
	}
	data, err := send(ctx, site+"/api/v1/auth/keys", "application/json", string(body), verifier)
	if err == nil {
		err = decode(data, &made)
	}
	if err == nil && made.Key == "" {
		err = errors.New("its answer holds none")
	}
	if err != nil {
		return "", fmt.Errorf("OpenRouter gave no key: %w; sign in again", err)
	}
	return made.Key, nil
}
