package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"stet/internal/text/plain"
)

const (
	// PlanScope lets a program use the ChatGPT plan.
	PlanScope = "chatgpt.tokens.use.direct"
	// newClient has OpenAI register a client for the account, whose id comes back with the code.
	newClient = "dynamic_agent_client"
)

// ErrPlanDeclined is a sign-in to ChatGPT that may not use the plan.
var ErrPlanDeclined = errors.New("stet was not allowed to use your ChatGPT plan; sign in again and allow it, or use an API key")

// ChatGPT is OpenAI's sign-in for open-source programs that run locally.
type ChatGPT struct {
	Issuer   string
	HostID   string // names this installation
	ClientID string // from an earlier sign-in, or empty
	AskAgain bool   // for a consent that was withheld before
}

// NewHostID is a random UUID, in the form that OpenAI takes.
func NewHostID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// SignIn gives the tokens and the account's name. With ErrPlanDeclined the grant holds the client alone.
func (c ChatGPT) SignIn(ctx context.Context, browser Browser) (grant Grant, account string, err error) {
	callback, err := Listen(0, "/auth/callback")
	if err != nil {
		return Grant{}, "", err
	}
	defer callback.Close()
	api := c.Issuer + "/api/accounts"
	// Left to guess the style, oauth2 would send a refresh token twice.
	grant = Grant{TokenURL: api + "/oauth/token", RevokeURL: api + "/oauth/revoke", Resource: "https://api.openai.com/v1", AuthStyle: oauth2.AuthStyleInParams}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	query := challenge(verifier)
	for name, value := range map[string]string{
		"response_type": "code", "client_id": cmp.Or(c.ClientID, newClient), "ext_agent_host_id": c.HostID, "redirect_uri": callback.URL(),
		"resource": grant.Resource, "state": state, "nonce": nonce, "scope": "openid profile email offline_access resource.invoke " + PlanScope,
	} {
		query.Set(name, value)
	}
	if c.ClientID == "" {
		query.Set("agent_name_hint", "stet")
	}
	if c.AskAgain {
		query.Set("prompt", "consent")
	}
	answer, err := callback.Await(ctx, browser, api+"/authorize?"+query.Encode(), state)
	if err != nil {
		return Grant{}, "", err
	}
	grant.ClientID = cmp.Or(answer.Get("client_id"), c.ClientID)
	if grant.ClientID == "" {
		return Grant{}, "", errors.New("the answer names no client; if you pasted the address, paste all of it")
	}
	token, err := grant.request(ctx, url.Values{
		"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "code_verifier": {verifier}, "redirect_uri": {callback.URL()},
	})
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Final() {
		return Grant{}, "", fmt.Errorf("OpenAI refused the sign-in (%w); it may have expired, and it takes a paid plan such as Plus or Pro", err)
	} else if err != nil {
		return Grant{}, "", fmt.Errorf("the sign-in could not be finished: %w", err)
	}
	idToken, _ := token.Extra("id_token").(string)
	who, err := verifyIdentity(ctx, idToken, c.Issuer, grant.ClientID, nonce)
	if err != nil {
		return Grant{}, "", fmt.Errorf("the sign-in's ID token was not accepted: %w", err)
	}
	if scopes, _ := token.Extra("scope").(string); !slices.Contains(strings.Fields(scopes), PlanScope) {
		return grant, "", ErrPlanDeclined
	}
	grant.Take(token)
	return grant, plain.Line(who.Email, 200), nil
}

// challenge is PKCE's part of a consent page's query. It makes a code useless to anyone who lacks the verifier.
func challenge(verifier string) url.Values {
	return url.Values{"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"}}
}
