package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"stet/internal/config/oauth"
	"stet/internal/llm"
	"stet/internal/text/weburl"
)

// The providers whose vendors let any program offer their sign-in.
const (
	ChatGPT    = "chatgpt"
	OpenRouter = "openrouter"
)

// signInSite is where a provider's sign-in takes place. No settings file can move it.
func signInSite(name, usual string) (string, error) {
	variable := provider{name: name}.variable("_AUTH_URL")
	site := strings.TrimRight(cmp.Or(env(variable), usual), "/")
	if !weburl.Valid(site) {
		return "", fmt.Errorf("%s %s", variable, urlComplaint)
	}
	return site, nil
}

// SignInToOpenRouter stores the key that the person makes in their browser.
func SignInToOpenRouter(ctx context.Context, browser oauth.Browser) error {
	site, err := signInSite(OpenRouter, "https://openrouter.ai")
	if err != nil {
		return err
	}
	key, err := oauth.OpenRouterKey(ctx, site, browser)
	if err != nil {
		return err
	}
	return SaveKey(OpenRouter, key)
}

func chatGPTFile() LoginFile {
	return LoginFile(filepath.Join(DataDir(), providerLogins, ChatGPT+".json"))
}

// SignInToChatGPT stores a login and gives its account's name. Unless it succeeds, an earlier login stands.
func SignInToChatGPT(ctx context.Context, browser oauth.Browser) (account string, err error) {
	site, err := signInSite(ChatGPT, "https://auth.openai.com")
	if err != nil {
		return "", err
	}
	file := chatGPTFile()
	earlier, _ := file.Read() // a damaged one is replaced
	if earlier.HostID == "" {
		earlier.HostID = oauth.NewHostID()
		if err := file.Replace(earlier); err != nil {
			return "", err
		}
	}
	flow := oauth.ChatGPT{Issuer: site, HostID: earlier.HostID, ClientID: earlier.ClientID, AskAgain: len(earlier.Wanted) > 0}
	grant, account, err := flow.SignIn(ctx, browser)
	switch {
	case errors.Is(err, oauth.ErrPlanDeclined):
		return "", errors.Join(err, file.Update(func(login *Login) {
			login.ClientID, login.Wanted = cmp.Or(login.ClientID, grant.ClientID), []string{oauth.PlanScope}
		}))
	case err != nil:
		return "", err
	}
	return account, file.Replace(Login{Grant: grant, HostID: earlier.HostID})
}

// ErrNotRevoked is a logout that has forgotten the tokens, but could not have the vendor end them.
var ErrNotRevoked = errors.New("the sign-in is forgotten here, but OpenAI did not confirm its end")

// SignOutOfChatGPT forgets the account, and reports whether there was one. Only the installation's id stays.
func SignOutOfChatGPT(ctx context.Context) (bool, error) {
	file := chatGPTFile()
	login, err := file.Read()
	if err != nil {
		return file.Remove()
	} else if login.ClientID == "" {
		return false, nil
	}
	if err := file.Update(func(stored *Login) { login, *stored = *stored, Login{HostID: stored.HostID} }); err != nil {
		return false, err
	}
	if login.RefreshToken == "" {
		return true, nil
	}
	if err := login.Revoke(ctx); err != nil {
		return true, fmt.Errorf("%w (%w); you can disconnect stet in ChatGPT's settings", ErrNotRevoked, err)
	}
	return true, nil
}

// chatGPTLogin gives the provider chatgpt its credential.
type chatGPTLogin struct{}

// present holds for a login that has ended too, so that the person hears of it instead of being moved to a metered key.
func (chatGPTLogin) present(provider) bool {
	login, _ := chatGPTFile().Read()
	return login.TokenURL != ""
}

func (l chatGPTLogin) fetch(ctx context.Context, _ *Config, p provider, refused llm.Credential) (llm.Credential, error) {
	const again = "Run `stet login chatgpt` in any terminal, and send again."
	token, err := chatGPTFile().AccessToken(ctx, refused.Key)
	failed := func(fault llm.Fault, text string) (llm.Credential, error) {
		return llm.Credential{}, &llm.Error{Fault: fault, Message: text}
	}
	switch {
	case errors.Is(err, ErrNotRenewed):
		return failed(llm.FaultUnavailable, err.Error())
	case err != nil:
		return failed(llm.FaultKey, fmt.Sprintf("the sign-in to ChatGPT cannot be used: %v.", err))
	case token == "" && l.present(p):
		return failed(llm.FaultKey, "the sign-in to ChatGPT has expired or was ended. "+again)
	case token == "":
		return failed(llm.FaultKey, "you are not signed in to ChatGPT. "+again)
	}
	// It counts as expired at once, so that the next attempt reads the file again.
	return llm.Credential{Key: token, Bearer: true, Expires: time.Now(), Advice: again}, nil
}
