package shell

import (
	"os"
	"slices"
	"strings"
)

// noEditor fails with a reason. One that succeeded would let git accept a rebase that nobody has read.
const noEditor = `sh -c "echo 'no editor here: give the text in a flag or a file, or use --no-edit' >&2; exit 1"`

const noPlanEditor = `sh -c "echo 'no editor here: set GIT_SEQUENCE_EDITOR to true, or to a command that edits the plan' >&2; exit 1"`

// gitEditor keeps the message that git has prepared, since `git rebase --continue` has no flag for that. Git refuses an empty one.
const gitEditor = `sh -c 'echo "no editor here, so the text stays as git prepared it" >&2; case $0 in *MSG) ;; *) exit 1;; esac'`

// Env is stet's environment with more settings and without the named variables, and with pagers, editors and prompts defused.
func Env(without []string, more ...string) []string {
	// These lead back to the person's terminal or desktop.
	without = append([]string{"GPG_TTY", "SSH_TTY", "GIT_ASKPASS", "SSH_ASKPASS", "SUDO_ASKPASS"}, without...)
	return environ(without, more,
		"TERM=dumb", "EDITOR="+noEditor, "VISUAL="+noEditor, "GIT_EDITOR="+gitEditor, "GIT_SEQUENCE_EDITOR="+noPlanEditor,
		"GIT_MERGE_AUTOEDIT=no", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
		"GH_PROMPT_DISABLED=1", "DEBIAN_FRONTEND=noninteractive", "PIP_NO_INPUT=1", "PYTHONUNBUFFERED=1")
}

// TerminalEnv is Env for a command with a terminal. Only pagers are defused, since the model is to see what they would show.
func TerminalEnv(without []string, more ...string) []string { return environ(without, more) }

func environ(without, more []string, forced ...string) []string {
	forced = append(forced, "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "GH_PAGER=cat", "AWS_PAGER=", "SYSTEMD_PAGER=", "GIT_OPTIONAL_LOCKS=0")
	without = append([]string{"PWD"}, without...) // it names a folder that the command is not in
	for _, setting := range forced {
		without = append(without, name(setting))
	}
	kept := slices.DeleteFunc(append(os.Environ(), more...), func(setting string) bool { return slices.Contains(without, name(setting)) })
	return append(kept, forced...)
}

func name(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name
}
