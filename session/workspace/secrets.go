package workspace

import (
	"os"
	"strings"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/tools/secrets"
)

// newSecrets covers stet's keys, the environment, what MCP servers are given, and the files of the project's folders.
func newSecrets(cfg *config.Config, folders []string) *secrets.Set {
	environ := func() []string {
		settings := append(os.Environ(), cfg.Env...)
		for _, server := range cfg.MCP {
			settings = append(settings, serverSettings(server)...)
		}
		return settings
	}
	return secrets.New(secrets.Options{Keys: cfg.Secrets, Environ: environ, Roots: folders, Home: home.Dir()})
}

// serverSettings writes what a server is given as NAME=value.
func serverSettings(server config.MCPServer) []string {
	// Some services put the key in the address's path, which is looked for only under a name like this.
	settings := []string{"AUTH_URL=" + server.URL, "CLIENT_SECRET=" + server.ClientSecret}
	for _, named := range []map[string]string{server.Env, server.Headers} {
		for name, value := range named {
			settings = append(settings, name+"="+value)
		}
	}
	for i := 1; i < len(server.Command); i++ {
		flag := ""
		if before := server.Command[i-1]; before != "" && before[0] == '-' && !strings.Contains(before, "=") {
			flag = before
		}
		settings = append(settings, flag+"="+server.Command[i])
	}
	return settings
}
