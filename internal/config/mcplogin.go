package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// MCPLogin is what an OAuth login to an MCP server has left. It is kept by the server's address, so that no other
// server of the same name can get it.
type MCPLogin struct {
	AccessToken  string    `json:"access_token,omitempty"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	Expiry       time.Time `json:"expiry,omitzero"`

	// What a renewal needs.
	TokenURL     string `json:"token_url,omitempty"`
	Resource     string `json:"resource,omitempty"`
	ClientID     string `json:"client_id,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
	AuthStyle    int    `json:"auth_style,omitzero"`

	Wanted []string `json:"wanted,omitempty"` // scopes that the server has missed, for the next login
}

func loginDir() string { return filepath.Join(DataDir(), "mcp-logins") }

func loginFile(address string) string { return filepath.Join(loginDir(), digest(address)[:32]+".json") }

// ReadLogin gives the zero value if there is none.
func ReadLogin(address string) (MCPLogin, error) { return readState[MCPLogin](loginFile(address)) }

// UpdateLogin changes a login while no other process does.
func UpdateLogin(address string, change func(*MCPLogin)) error {
	return updateState(loginFile(address), change)
}

// RemoveLogin reports whether there was one.
func RemoveLogin(address string) (bool, error) {
	err := os.Remove(loginFile(address))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// loginSecrets are the tokens of every login.
func loginSecrets() (secrets []string) {
	entries, _ := os.ReadDir(loginDir())
	for _, entry := range entries {
		login, _ := readState[MCPLogin](filepath.Join(loginDir(), entry.Name()))
		secrets = append(secrets, login.AccessToken, login.RefreshToken, login.ClientSecret)
	}
	return secrets
}
