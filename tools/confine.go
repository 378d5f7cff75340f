package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"stet/internal/files/home"
	"stet/internal/files/realpath"
	"stet/internal/text/linediff"
	"stet/tools/permit"
	"stet/tools/sandbox"
)

// toLeave tells the model how to go on where the sandbox cannot open something.
const toLeave = `to ask for a run outside the sandbox, start the command with the line "` + permit.LeaveMark + `"`

func (c call) newGuard(script string, d permit.Decision) *guard {
	return &guard{call: c, script: script, level: d.Confine, scope: d.Scope, notes: d.Notes, deletes: d.Deletes}
}

// confined reports whether the command runs in the sandbox.
func (g *guard) confined() bool { return g.level != sandbox.None }

// command prepares the process. watched says whether its system calls will be reported to the guard.
func (g *guard) command(env []string, watched bool) (cmd *exec.Cmd, err error) {
	spec := sandbox.Spec{Level: g.level, Script: g.script, Env: env, Scope: g.scope, Watched: watched, ClosedPorts: g.closedPorts}
	g.watched = watched
	g.run, err = g.opts.Sandbox.Prepare(spec, g.opts.Root)
	if err != nil {
		return nil, err
	}
	return g.run.Cmd, nil
}

// offerEnvFiles asks about the project's .env files before a command starts, for where it cannot be asked when it opens
// them. After a no, commands run without them.
func (g *guard) offerEnvFiles(ctx context.Context) {
	if g.level != sandbox.Project || g.scope.Git || permit.ReadOnly(g.script) {
		return
	}
	entries, _ := os.ReadDir(g.root())
	for _, entry := range entries {
		path := filepath.Join(g.root(), entry.Name())
		if !strings.HasPrefix(entry.Name(), ".env") && entry.Name() != ".npmrc" || entry.IsDir() || g.granted(path, false) {
			continue
		}
		d := g.judge(permit.Read, path)
		if _, declined := g.told.Load(path); declined || d.Verdict != permit.Ask {
			continue
		}
		d.Reason += ", and the command may want to load it"
		if g.obey(ctx, d, g.script, "") == nil {
			g.scope.Grants = append(g.scope.Grants, sandbox.Grant{Path: d.Path})
		} else if ctx.Err() == nil {
			g.told.Store(path, true)
		}
	}
}

// finish looks at what an ended command has left, and adds what may explain its failure.
func (j *job) finish(ctx context.Context) {
	g := j.guard
	if !g.confined() {
		return
	}
	g.reviewing.Lock()
	defer g.reviewing.Unlock()
	for _, change := range g.run.Changes() {
		g.review(ctx, change)
	}
	for _, denial := range g.run.Denials(j.failed()) {
		g.noteDenial(denial)
	}
	if !j.Running() {
		g.run.Close()
	}
	if !j.failed() {
		return
	}
	g.mu.Lock()
	hints := g.hints
	g.mu.Unlock()
	if !g.watched {
		for _, path := range g.run.Hidden() {
			hints = append(hints, "the sandbox hides "+g.display(path))
		}
	}
	for _, hint := range hints {
		if _, told := g.told.LoadOrStore(hint, true); !told {
			g.note(hint + "; if that is why this failed, " + toLeave)
		}
	}
}

// noteDenial names what Seatbelt has refused, which cannot be asked about while the command waits.
func (g *guard) noteDenial(denial sandbox.Denial) {
	path := denial.Target
	switch {
	case denial.Operation == "network-outbound":
		g.hint("the sandbox refused a connection to " + path)
	case realpath.Inside("/dev", path), strings.Contains(path, "/__pycache__"):
	case denial.Operation != "file-read-data":
		g.block("changing "+g.short(path), "name it in the command to have the user asked, or "+toLeave)
	default:
		g.noteLook(path, g.opts.Policy.Need(permit.Read, path))
	}
}

// noteUnseen tells which of the paths that a failed command speaks of are there for the person and not for it. A program
// that only looks whether a file exists is not watched, since every build would pay for that.
func (j *job) noteUnseen(output string) {
	g := j.guard
	if !g.confined() || !j.failed() {
		return
	}
	if runtime.GOOS == "linux" && g.jobs.running() > 0 && strings.Contains(output, "No such process") {
		g.note(permit.OwnProcesses)
	}
	words := strings.FieldsFunc(output[max(len(output)-4096, 0):], func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`‘’“”:,()[]", r) })
	for _, word := range words {
		path := home.Resolve(g.root(), word)
		// A bare name leads out of the project only as a link, such as `npm link` makes.
		if linked := filepath.Join(g.root(), "node_modules", word); !realpath.Exists(path) && isLink(linked) {
			path = linked
		}
		if !strings.Contains(word, "/") && !isLink(path) || strings.HasPrefix(word, "//") {
			continue
		}
		at := g.opts.Sandbox.Locate(path)
		reach := g.run.Reach(at.Path)
		name, system := home.Shorten(at.Path), realpath.Inside("/proc", at.Path) || realpath.Inside("/dev", at.Path)
		if at.Sight == sandbox.OutOfSight && !system && !reach.Read && !reach.Private() && realpath.Exists(at.Path) && !g.hasNoted(name) {
			g.note(name + " exists, but is out of the sandbox's sight. If it is needed, name it in the command to have the user asked")
		}
	}
}

// hint notes something that programs usually do without. It is told only once, and only if the command fails.
func (g *guard) hint(text string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.hints) < maxNotes {
		g.hints = append(g.hints, text)
	}
}

// review has the person keep a changed setting, or takes it back.
func (g *guard) review(ctx context.Context, change sandbox.Change) {
	name := g.display(change.Path)
	d := g.opts.Policy.Need(permit.Write, change.Path)
	d.Reason = "the command has changed " + name + ", which acts later with the user's rights; no takes that back"
	if change.Keys != nil {
		d.Reason, d.Always = riskyKeys(name, change.Keys)+"; no takes that back", nil
	}
	if g.granted(change.Path, true) || d.Verdict == permit.Allow && ctx.Err() == nil {
		return
	}
	asker := g.call
	asker.remarks = new(string)
	refused := ctx.Err()
	if refused == nil {
		refused = asker.obey(ctx, d, g.script, linediff.Unified(name, name, change.Before, linediff.Edits(change.Before, change.After), maxDiff))
	}
	if refused == nil {
		return
	}
	var kept string
	_, err := asker.track(context.WithoutCancel(ctx), change.Path, func() (out Outcome, err error) { // or /redo would bring it back
		kept, err = g.opts.Sandbox.TakeBack(change)
		return out, err
	})
	if err != nil {
		g.block("a change to "+name, fmt.Sprintf("but it could not be taken back (%v), so the user must look at that file", err))
		return
	}
	g.block("a change to "+name, fmt.Sprintf("%v. It was taken back, and is kept in the sandbox's %s", refused, home.Shorten(kept)))
}

func riskyKeys(file string, keys []string) string {
	return "the command sets " + strings.Join(keys, ", ") + " in " + file + ", which may make git run a program with the user's rights"
}
