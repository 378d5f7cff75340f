package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/backup"
	"stet/internal/files/realpath"
)

// homeSecrets are where programs keep credentials, relative to a home folder. They are out of sight like the rest of
// it. The list matters when the project is the home folder, or when the person has opened that.
var homeSecrets = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker/config.json", ".password-store", ".vault-token",
	".netrc", ".git-credentials", ".pgpass", ".my.cnf", ".npmrc", ".pypirc", ".gem/credentials", ".env",
	".cargo/credentials", ".cargo/credentials.toml", ".terraform.d/credentials.tfrc.json", ".cache/huggingface/token",
	".config/gh", ".config/gcloud", ".config/git/credentials", ".config/op", ".config/rclone", ".config/sops",
	".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".bash_history", ".zsh_history", ".local/share/keyrings", "Library/Keychains", "Library/Cookies",
	".mozilla", ".config/google-chrome", ".config/chromium",
}

// systemSecrets are what root could read among the system's files.
var systemSecrets = []string{"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssl/private", "/etc/apt/auth.conf.d"}

// homeStartup is what a login runs.
var homeStartup = []string{
	".bashrc", ".bash_profile", ".bash_login", ".profile", ".zshrc", ".zshenv", ".zprofile", ".gitconfig",
	".config/fish", ".config/git", ".config/autostart", ".config/systemd", ".local/bin", "Library/LaunchAgents",
}

// settingNames are the files and folders from which stet, git, editors and other agents take commands to run.
var settingNames = []string{
	".stet", ".mcp.json", ".claude", ".agents", ".codex", ".vscode", ".envrc", ".husky", ".githooks",
	".pre-commit-config.yaml", "lefthook.yml", ".gitconfig",
}

// tokenFiles are settings that are secret if they hold a credential.
var tokenFiles = []string{".npmrc", ".yarnrc.yml", ".pypirc"}

// dependencyFolders hold other people's packages, whose test keys and editor settings are nobody's.
var dependencyFolders = []string{"node_modules", "site-packages", "__pycache__"}

// Secret reports whether an absolute path is a key file, a .env file or a package manager's settings with a token, or a
// backup or swap file of one.
func Secret(path string) bool {
	folder, own := filepath.Split(path)
	for name := range backup.Names(strings.ToLower(own)) {
		if secretName(name) || listedInHome(homeSecrets, folder+name) || slices.Contains(tokenFiles, name) && holdsToken(path) {
			return true
		}
	}
	return insideAny(systemSecrets, path)
}

// mayBeSecret takes a name in lower case, and looks at no file.
func mayBeSecret(own string) bool {
	for name := range backup.Names(own) {
		if secretName(name) || slices.Contains(tokenFiles, name) {
			return true
		}
	}
	return false
}

// holdsToken does not count a line that only names a variable.
func holdsToken(path string) bool {
	return slices.ContainsFunc(credential().FindAllString(readSmall(path), -1), func(found string) bool { return !strings.Contains(found, "${") })
}

// secretName takes a name in lower case, since some file systems ignore case.
func secretName(name string) bool {
	switch ext := filepath.Ext(name); ext {
	case ".example", ".sample", ".template", ".dist", ".pub":
		return false
	case ".env", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".netrc", ".git-credentials", ".pgpass":
		return true
	case ".pem":
		public := []string{"cert", "chain", "bundle", "root", "public", "ca."}
		return strings.Contains(name, "priv") || !slices.ContainsFunc(public, func(s string) bool { return strings.Contains(name, s) })
	case "":
		return slices.ContainsFunc([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, func(s string) bool { return strings.HasPrefix(name, s) }) ||
			strings.HasPrefix(name, "ssh_host_")
	}
	return strings.HasPrefix(name, ".env.")
}

// namesBelow gives the names on the way from base to path, in lower case. Folders above base are not looked at, since
// a project may live in a settings folder.
func namesBelow(base, path string) []string {
	if realpath.Inside(base, path) {
		path = path[len(base):]
	}
	return strings.Split(strings.ToLower(path), "/")
}

func inDependency(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(dependencyFolders, name) })
}

// Protected reports whether an absolute path holds something that runs later with the person's rights. That takes in
// all of .git, which only git should write, but for its list of ignored files.
func Protected(base, path string) bool {
	return slices.Contains(namesBelow(base, path), ".git") && !strings.HasSuffix(path, "/.git/info/exclude") || KindOf(base, path) != Ordinary
}

// Kind is what a file means to the programs that the person runs later.
type Kind int

// The kinds.
const (
	Ordinary   Kind = iota
	Setting         // of stet, an editor, another agent or a login
	GitHook         // or the folder of them
	GitConfig       // some of its keys name programs
	GitPointer      // a .git, or a file that sends git to another one
)

// KindOf says what a real path is. base is the project's folder that holds it, if any.
func KindOf(base, path string) Kind {
	names := namesBelow(base, path)
	name := names[len(names)-1]
	switch {
	case name == ".git", (name == "commondir" || name == "gitdir") && isGitFolder(filepath.Dir(path)):
		return GitPointer
	case (name == "config" || name == "config.worktree") && isGitFolder(filepath.Dir(path)):
		return GitConfig
	case name == "hooks" && isGitFolder(filepath.Dir(path)):
		return GitHook
	case len(names) > 1 && names[len(names)-2] == "hooks" && !strings.HasSuffix(name, ".sample") && isGitFolder(filepath.Dir(filepath.Dir(path))):
		return GitHook
	case strings.HasSuffix(path, "/.vscode/extensions.json"), inDependency(names): // the former only recommends
		return Ordinary
	case slices.ContainsFunc(names, func(name string) bool { return slices.Contains(settingNames, name) }), listedInHome(homeStartup, path):
		return Setting
	}
	return Ordinary
}

// isGitFolder goes by what a folder holds too, for the sake of submodules, worktrees and bare repositories.
func isGitFolder(dir string) bool {
	return strings.EqualFold(filepath.Base(dir), ".git") ||
		realpath.Exists(dir+"/HEAD") && (realpath.Exists(dir+"/objects") || realpath.Exists(dir+"/gitdir"))
}

func inHome(names []string) (paths []string) {
	if home := realHome(); home != "" {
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
