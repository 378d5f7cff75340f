package config

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"stet/internal/config/oauth"
	"stet/internal/files/filelock"
)

// Login is what a sign-in through a browser has left.
type Login struct {
	oauth.Grant
	Wanted []string `json:"wanted,omitempty"`  // scopes that were missed, for the next sign-in
	HostID string   `json:"host_id,omitempty"` // by which the vendor knows this installation
}

// LoginFile holds one login, readable by the user alone.
type LoginFile string

// Each kind of login has a folder, which is locked while one of them is renewed.
const (
	mcpLogins      = "mcp-logins"
	providerLogins = "logins"
)

// MCPLoginFile goes by the server's address, so that no other server of the same name can get the login.
func MCPLoginFile(address string) LoginFile {
	return LoginFile(filepath.Join(DataDir(), mcpLogins, digest(address)[:32]+".json"))
}

// Read gives the zero value if there is no login.
func (f LoginFile) Read() (Login, error) { return readState[Login](string(f)) }

// Update changes the login while no other process does.
func (f LoginFile) Update(change func(*Login)) error { return updateState(string(f), change) }

// Replace stores a new login, also over a damaged one.
func (f LoginFile) Replace(login Login) error {
	if _, err := f.Read(); err != nil {
		_, _ = f.Remove() // if that fails, Update says why
	}
	return f.Update(func(stored *Login) { *stored = login })
}

// Remove reports whether there was a login. It waits for a renewal, which would bring the file back.
func (f LoginFile) Remove() (bool, error) {
	err := filelock.InFolder(filepath.Dir(string(f)), func() error { return os.Remove(string(f)) })
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// renewing is held for reading from when a refresh token is sent until its successor is stored.
var renewing sync.RWMutex

// FinishRenewals waits until no token is on its way to the disk, and lets no other renewal begin. It is called before the
// process ends.
func FinishRenewals() { renewing.Lock() }

// ErrNotRenewed is a renewal that the server has neither granted nor refused for good, so the login still stands.
var ErrNotRenewed = errors.New("the sign-in could not be renewed")

// AccessToken gives the login's token, or "" if there is none or the server has ended it. A token that has expired or is the
// refused one is renewed first. The file is read each time, so a sign-in or a logout in another terminal counts at once.
func (f LoginFile) AccessToken(ctx context.Context, refused string) (string, error) {
	login, err := f.Read()
	if err != nil || !login.Stale(refused) {
		return login.AccessToken, err
	}
	// A refresh token may work only once. So a file that cannot be written has to show before the token is spent, one
	// process uses it at a time, and an interruption does not lose the answer.
	if err := f.Update(func(*Login) {}); err != nil {
		return "", err
	}
	var failure error
	stored := func() {}
	err = f.Update(func(current *Login) {
		if current.Stale(refused) {
			renewing.RLock()
			stored = renewing.RUnlock
			failure = current.Renew(context.WithoutCancel(ctx))
		}
		login = *current
	})
	stored()
	if failure != nil {
		return "", fmt.Errorf("%w: %w", ErrNotRenewed, failure)
	}
	return login.AccessToken, err
}

// loginSecrets are the tokens of every login.
func loginSecrets() (secrets []string) {
	for _, kind := range []string{mcpLogins, providerLogins} {
		folder := filepath.Join(DataDir(), kind)
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			login, _ := LoginFile(filepath.Join(folder, entry.Name())).Read()
			secrets = append(secrets, login.AccessToken, login.RefreshToken, login.ClientSecret)
		}
	}
	return secrets
}
