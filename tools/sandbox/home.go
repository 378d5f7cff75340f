package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// toolSettings say which registry, mirror or version a tool is to use. The private home gets a copy of each.
const toolSettings = `$npm_config_userconfig ~/.yarnrc ~/.yarnrc.yml ~/.bunfig.toml $XDG_CONFIG_HOME/pnpm/rc $XDG_CONFIG_HOME/pip/pip.conf
	~/.pip/pip.conf $XDG_CONFIG_HOME/uv/uv.toml ~/.condarc $CARGO_HOME/config.toml $CARGO_HOME/config ~/.m2/settings.xml ~/.m2/toolchains.xml
	$GRADLE_USER_HOME/gradle.properties ~/.gemrc $RUSTUP_HOME/settings.toml $XDG_CONFIG_HOME/mise/config.toml`

// credential matches a setting that holds one, as a line of a key and its value or as an XML element, and the user's
// part of an address.
var credential = sync.OnceValue(func() *regexp.Regexp {
	const name = `(?:token|passw|passphrase|pwd|secret|auth\b|authident|authorization|credential|header|cookie|key\b)`
	return regexp.MustCompile(`(?im)^[^=<\n]*` + name + `[\w."' -]*[=: ].*\n?|<(?:password|passphrase|privateKey|value)>[^<]*</\w+>|(://)[^/@\s]+@`)
})

// withoutCredentials is a file of settings less its tokens and passwords.
func withoutCredentials(text string) string { return credential().ReplaceAllString(text, "$1") }

// copySettings gives the private home the person's settings, and returns those that have lost a credential.
func (v view) copySettings(git gitSettings) (stripped []string) {
	for _, path := range append(expandAll(toolSettings), goSettings()) {
		text, err := plain.ReadFile(path, maxSmallFile)
		if err != nil {
			continue
		}
		clean := withoutCredentials(text)
		if v.put(path, clean) && clean != text {
			stripped = append(stripped, realpath.Of(filepath.Dir(path))+"/"+filepath.Base(path))
		}
	}
	v.put(expand("~/.gitconfig"), git.global())
	return stripped
}

// put writes a file if it lies in a private folder. It follows no link that a command has left there.
func (v view) put(path, text string) (written bool) {
	if rest, inHome := strings.CutPrefix(path, filepath.Clean(cmp.Or(os.Getenv("HOME"), "/"))+"/"); inHome {
		path = realHome() + "/" + rest
	}
	m := v.at(path)
	if m.access != private {
		return false
	}
	m.within(path, func(root *os.Root, name string) {
		if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(text)) {
			old, _ := root.ReadFile(name)
			written = string(old) == text
		}
		if !written {
			_, _ = root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name)
			written = root.WriteFile(name, []byte(text), 0o600) == nil
		}
	})
	return written
}
