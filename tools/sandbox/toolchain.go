package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/text/plain"
)

// installed is where version managers and installers put toolchains. Others are found through PATH.
const installed = `/usr /nix /gnu /snap $GOROOT ~/sdk ~/.gvm $RUSTUP_HOME/toolchains $CARGO_HOME/bin $PYENV_ROOT $RBENV_ROOT $NVM_DIR $VOLTA_HOME $ASDF_DATA_DIR
	~/.asdf ~/.tool-versions $MISE_DATA_DIR $XDG_DATA_HOME/mise $XDG_STATE_HOME/mise/trusted-configs $FNM_DIR $XDG_DATA_HOME/fnm
	$XDG_DATA_HOME/uv/python $XDG_DATA_HOME/uv/tools $XDG_DATA_HOME/pipx ~/.local/pipx $XDG_DATA_HOME/virtualenvs ~/.virtualenvs
	$XDG_CACHE_HOME/pypoetry/virtualenvs ~/.local/lib $VIRTUAL_ENV $CONDA_PREFIX $MAMBA_ROOT_PREFIX ~/.conda/envs $JAVA_HOME ~/.jdks
	~/.sdkman ~/.gradle/jdks $ANDROID_HOME $ANDROID_SDK_ROOT $DOTNET_ROOT $GEM_HOME ~/.gem/ruby $XDG_DATA_HOME/gem ~/.rvm ~/.rubies
	~/.nodenv ~/.goenv ~/.jenv ~/.ghcup ~/.opam ~/.julia/juliaup ~/.nix-profile $XDG_CACHE_HOME/ms-playwright
	$XDG_CACHE_HOME/Cypress $XDG_CACHE_HOME/puppeteer ~/Library/Python ~/Library/Java $PLAYWRIGHT_BROWSERS_PATH`

// libraryVariables name certificates and libraries that programs load. Each may hold a list.
const libraryVariables = `SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT
	CARGO_HTTP_CAINFO LD_LIBRARY_PATH PKG_CONFIG_PATH PYTHONPATH NODE_PATH PERL5LIB`

// caches hold dependencies and build results, and are shared with the person. A tool whose cache is not here, or does
// not exist yet, makes one in the private home. The rest of ~/.cache is not shared: shells run code from it.
const caches = `$GOCACHE $GOMODCACHE $GOPATH/pkg $XDG_CACHE_HOME/golangci-lint $XDG_CACHE_HOME/staticcheck $CARGO_HOME/registry
	$CARGO_HOME/git $CARGO_HOME/.package-cache $CARGO_TARGET_DIR $npm_config_cache/_cacache $XDG_DATA_HOME/pnpm/store ~/Library/pnpm/store
	$XDG_CACHE_HOME/yarn $YARN_CACHE_FOLDER ~/.yarn/berry/cache ~/.bun/install/cache $XDG_CACHE_HOME/node/corepack $XDG_CACHE_HOME/node-gyp
	$DENO_DIR $PIP_CACHE_DIR $UV_CACHE_DIR $CCACHE_DIR $SCCACHE_DIR ~/.cache/zig $XDG_CACHE_HOME/bazel ~/.m2/repository ~/.m2/wrapper
	$GRADLE_USER_HOME/caches $GRADLE_USER_HOME/wrapper $NUGET_PACKAGES ~/.pub-cache/hosted $XDG_CACHE_HOME/composer`

// defaults are where tools look when their variable is not set.
var defaults = map[string]string{
	"XDG_CONFIG_HOME": "~/.config", "XDG_DATA_HOME": "~/.local/share", "XDG_STATE_HOME": "~/.local/state", "GOPATH": "~/go",
	"GOCACHE": "$XDG_CACHE_HOME/go-build", "GOMODCACHE": "$GOPATH/pkg/mod", "RUSTUP_HOME": "~/.rustup", "CARGO_HOME": "~/.cargo",
	"PYENV_ROOT": "~/.pyenv", "RBENV_ROOT": "~/.rbenv", "NVM_DIR": "~/.nvm", "VOLTA_HOME": "~/.volta", "npm_config_cache": "~/.npm",
	"DENO_DIR": "$XDG_CACHE_HOME/deno", "PIP_CACHE_DIR": "$XDG_CACHE_HOME/pip", "UV_CACHE_DIR": "~/.cache/uv",
	"CCACHE_DIR": "$XDG_CACHE_HOME/ccache", "SCCACHE_DIR": "$XDG_CACHE_HOME/sccache", "GRADLE_USER_HOME": "~/.gradle",
	"NUGET_PACKAGES": "~/.nuget/packages", "npm_config_userconfig": "~/.npmrc",
}

// expand resolves a path that starts with ~ or a variable. It is empty if the variable names no folder.
func expand(path string) string {
	name, isVariable := strings.CutPrefix(path, "$")
	if !isVariable {
		if _, inHome := home.Cut(path); !inHome && !filepath.IsAbs(path) {
			return ""
		}
		return filepath.Clean(home.Resolve("/", path))
	}
	name, rest, _ := strings.Cut(name, "/")
	value, _, _ := strings.Cut(cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name)), configured(name), defaults[name]), ":")
	dir := expand(value)
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, rest)
}

// configured is a variable's value where a tool's own settings, or the system, give it.
func configured(name string) string {
	switch name {
	case "XDG_CACHE_HOME":
		dir, _ := os.UserCacheDir()
		return dir
	case "GOPATH", "GOCACHE", "GOMODCACHE":
		return setting(goSettings(), name)
	case "npm_config_cache":
		return setting(expand("$npm_config_userconfig"), "cache")
	}
	return ""
}

func goSettings() string {
	dir, _ := os.UserConfigDir()
	return cmp.Or(os.Getenv("GOENV"), dir+"/go/env")
}

// setting is the last value of a key in a file of key=value lines.
func setting(path, key string) (value string) {
	text, _ := plain.ReadFile(path, maxSmallFile)
	for line := range strings.Lines(text) {
		if name, rest, ok := strings.Cut(line, "="); ok && strings.EqualFold(strings.TrimSpace(name), key) {
			value = strings.Trim(strings.TrimSpace(rest), `"`)
		}
	}
	return value
}

func expandAll(list string) (paths []string) {
	for path := range strings.FieldsSeq(list) {
		paths = append(paths, expand(path))
	}
	return paths
}

// toolchains are the mounts that the person's tools need. None of them holds the home folder or the project.
func toolchains(project []string) (mounts []mount) {
	if _, err := exec.LookPath("go"); err == nil {
		// These may lie where a command could not make them.
		for _, dir := range expandAll("$GOCACHE $GOMODCACHE") {
			_ = os.MkdirAll(dir, 0o755)
		}
	}
	shown := slices.Concat(expandAll(installed), programFolders(project))
	for name := range strings.FieldsSeq(libraryVariables) {
		shown = append(shown, filepath.SplitList(os.Getenv(name))...)
	}
	// A link that a command or a clone has put in the project must show nothing.
	shown = slices.DeleteFunc(shown, func(path string) bool { return !filepath.IsAbs(path) || insideAny(project, filepath.Clean(path)) })
	guarded := slices.Concat(project, temporaryFolders(), []string{realHome()})
	for _, m := range slices.Concat(mountsOf(reading, shown...), mountsOf(writing, expandAll(caches)...)) {
		if !holdsAny(m.path, guarded) && !insideAny(project, m.path) {
			m.tool = true
			mounts = append(mounts, m)
		}
	}
	return append(mounts, links(slices.Concat(shown, expandAll(caches), systemFolders(), []string{home.Dir(), "/var/run"}))...)
}

// maxPrograms bounds the links that are followed in one folder of the PATH.
const maxPrograms = 200

// programFolders are the folders of the PATH and of the programs that they link to, each with what is installed around it.
func programFolders(project []string) (dirs []string) {
	system := existing(systemFolders())
	var bins []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) || insideAny(project, filepath.Clean(dir)) {
			continue
		}
		bins = append(bins, dir)
		if insideAny(system, realpath.Of(dir)) && dir != "/usr/local/bin" {
			continue // its links stay in the system
		}
		for _, entry := range firstEntries(dir, maxPrograms) {
			if entry.Type()&os.ModeSymlink != 0 {
				target := realpath.Of(dir + "/" + entry.Name())
				if filepath.Base(filepath.Dir(target)) == "bin" {
					target = filepath.Dir(target)
				}
				bins = append(bins, target)
			}
		}
	}
	slices.Sort(bins)
	for _, dir := range slices.Compact(bins) {
		dirs = append(dirs, dir)
		if prefix := filepath.Dir(dir); isInstallation(prefix) {
			dirs = append(dirs, prefix)
		}
	}
	return dirs
}

// isInstallation tells the folder of an installed program, with its libraries, from a project that has a bin folder,
// and from folders such as ~/.local that hold far more.
func isInstallation(dir string) bool {
	has := func(names string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return realpath.Exists(dir + "/" + name) })
	}
	return has("lib lib64 libexec pkg/tool share conda-meta bin/internal") && (!has(".git .env") || has("bin/internal libexec")) &&
		!slices.Contains(expandAll("~/.local ~/.config $XDG_DATA_HOME"), dir)
}
