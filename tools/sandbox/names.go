package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/realpath"
)

// homeSecrets are where programs keep credentials, relative to a home folder.
var homeSecrets = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker/config.json", ".password-store", ".vault-token",
	".netrc", ".git-credentials", ".pgpass", ".my.cnf", ".npmrc", ".pypirc", ".gem/credentials", ".env",
	".cargo/credentials", ".cargo/credentials.toml", ".terraform.d/credentials.tfrc.json", ".cache/huggingface/token",
	".config/gh", ".config/gcloud", ".config/git/credentials", ".config/op", ".config/rclone", ".config/sops",
	".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".bash_history", ".zsh_history", ".local/share/keyrings", "Library/Keychains", "Library/Cookies",
	".mozilla", ".config/google-chrome", ".config/chromium",
}

// homeStartup is what a login runs, which matters when the project is the home folder.
var homeStartup = []string{
	".bashrc", ".bash_profile", ".bash_login", ".profile", ".zshrc", ".zshenv", ".zprofile", ".gitconfig",
	".config/fish", ".config/git", ".config/autostart", ".config/systemd", ".local/bin", "Library/LaunchAgents",
}

// settingNames are the files and folders from which stet, git, editors and other agents take commands to run.
var settingNames = []string{
	".stet", ".mcp.json", ".claude", ".agents", ".codex", ".vscode", ".envrc", ".husky", ".githooks",
	".pre-commit-config.yaml", "lefthook.yml", ".gitconfig",
}

// Secret reports whether an absolute path is, by its name, a key file or a .env file.
func Secret(path string) bool {
	return secretName(filepath.Base(path)) || listedInHome(homeSecrets, path)
}

// secretName ignores letter case, as some file systems do.
func secretName(name string) bool {
	name = strings.ToLower(name)
	switch ext := filepath.Ext(name); ext {
	case ".example", ".sample", ".template", ".dist", ".pub":
		return false
	case ".env", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".netrc", ".git-credentials", ".pgpass":
		return true
	case ".pem":
		public := []string{"cert", "chain", "bundle", "root", "public", "ca."}
		return strings.Contains(name, "priv") || !slices.ContainsFunc(public, func(s string) bool { return strings.Contains(name, s) })
	case "":
		return slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(s string) bool { return strings.HasPrefix(name, s) })
	}
	return strings.HasPrefix(name, ".env.")
}

// Protected reports whether an absolute path holds something that runs later with the person's rights. That takes in
// all of .git, which only git should write. Folders above base are not looked at, since a project may live in one.
func Protected(base, path string) bool {
	rest := path
	if realpath.Inside(base, path) {
		rest = path[len(base):]
	}
	for name := range strings.SplitSeq(strings.ToLower(rest), "/") {
		if name == ".git" || slices.Contains(settingNames, name) {
			return true
		}
	}
	return listedInHome(homeStartup, path)
}

// Hooks is the folder that the settings of root's repository name for git hooks, or empty.
func Hooks(root string) string { return findRepository(root).hooks() }

func inHome(names []string) (paths []string) {
	if home := os.Getenv("HOME"); home != "" {
		for _, name := range names {
			paths = append(paths, filepath.Join(home, name))
		}
	}
	return paths
}

func listedInHome(names []string, path string) bool {
	home := realHome()
	if len(path) <= len(home) || !strings.EqualFold(path[:len(home)], home) || path[len(home)] != '/' {
		return false
	}
	rest := path[len(home)+1:]
	return slices.ContainsFunc(names, func(name string) bool {
		n := len(name)
		return len(rest) >= n && (len(rest) == n || rest[n] == '/') && strings.EqualFold(rest[:n], name)
	})
}

// buildCaches lists the caches of the build tools installed here. Those that a tool cannot work without are created,
// since it could not do so from inside. The rest of ~/.cache stays read-only: shells run code from it.
func buildCaches() (dirs []string) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	cache, _ := os.UserCacheDir()
	gopath, _, _ := strings.Cut(cmp.Or(os.Getenv("GOPATH"), home+"/go"), ":")
	for tool, dir := range map[string]string{
		"go": cmp.Or(os.Getenv("GOCACHE"), cache+"/go-build"), "golangci-lint": cache + "/golangci-lint",
		"staticcheck": cache + "/staticcheck", "uv": cmp.Or(os.Getenv("UV_CACHE_DIR"), home+"/.cache/uv"),
		"ccache": cache + "/ccache", "zig": home + "/.cache/zig", "deno": cache + "/deno",
		"npm": cmp.Or(os.Getenv("npm_config_cache"), os.Getenv("NPM_CONFIG_CACHE"), home+"/.npm") + "/_cacache",
	} {
		if _, err := exec.LookPath(tool); err == nil && filepath.IsAbs(dir) && os.MkdirAll(dir, 0o700) == nil {
			dirs = append(dirs, dir)
		}
	}
	cargo := cmp.Or(os.Getenv("CARGO_HOME"), home+"/.cargo")
	return existing(append(dirs, cmp.Or(os.Getenv("GOMODCACHE"), gopath+"/pkg/mod"), cargo+"/registry", cargo+"/git",
		cache+"/pip", cache+"/yarn", cache+"/sccache", cache+"/bazel", home+"/.npm/_logs",
		home+"/.m2/repository", home+"/.gradle/caches", home+"/.gradle/daemon", home+"/.gradle/native",
		home+"/.gradle/wrapper", home+"/.nuget/packages"))
}
