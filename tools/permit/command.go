package permit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stet/internal/config"
	"stet/internal/text/plain"
	"stet/tools/sandbox"
)

const shownCommand = 120

func (t *trial) command() Decision {
	if len(t.Target) > maxCommand {
		return refuse("the command has %d bytes, over the limit of %d: write it to a file and run that", len(t.Target), maxCommand)
	}
	s := parseScript(t.Target)
	reading := s.readOnly()
	confined := (t.mode != config.ModeYolo || t.readOnly != "" || t.alwaysConfine) && t.sandboxed()
	f := t.footprint(s)
	unsure, d, barred := t.barredCommand(s, f, confined)
	if barred {
		return d
	}
	likely := f
	if confined {
		likely = t.likelyFootprint(s)
	}
	if t.readOnly != "" && !reading && (!confined || slices.ContainsFunc(likely.written, func(at place) bool { return t.sight(at.real).Sight == sandbox.Writable })) {
		return refuse("%s, so use commands that only read, such as ls, cat, grep, find and git log", t.readOnly)
	}
	if t.mode == config.ModeYolo && unsure != "" {
		return refuse("%s: spell the command out", unsure)
	}
	var reach reach
	if t.mode != config.ModeYolo || confined {
		reach = t.reach(s, likely, confined)
	}
	if t.mode != config.ModeYolo {
		d, confined = t.weigh(s, f, reach, reading, confined)
	} else if t.readOnly == "" && (reach.outside != "" || t.unconfines(s, f)) {
		confined = false
	}
	if unsure != "" && d.Verdict != Deny {
		d.Verdict, d.Reason, d.Always = Ask, strings.TrimSuffix(unsure+"; "+d.Reason, "; "), nil
	}
	if confined && d.Verdict != Deny {
		d.Confine, d.Scope, d.Notes = sandbox.Project, t.scope(s, reach), reach.notes
		if t.readOnly != "" {
			d.Confine = sandbox.ReadOnly
		}
	}
	d.ReadOnly = reading || d.Confine == sandbox.ReadOnly
	d.Deletes = t.mode != config.ModeYolo && !d.ReadOnly && d.Verdict == Allow && slices.ContainsFunc(s.calls, call.deletes)
	d.Reached = f.reached()
	return d
}

// barredCommand applies the deny rules and the limits. unsure says why a deny rule could be neither applied nor ruled out.
func (t *trial) barredCommand(s *script, f footprint, confined bool) (unsure string, d Decision, barred bool) {
	if r, what := t.deniedCommand(t.denials, s, f); r != nil {
		return "", refuse("the rule %s denies %s", r.text, what), true
	}
	for _, r := range t.denials {
		if r.covers(t.Tool, Command) {
			unsure = cmp.Or(r.doubt(s), unsure)
		}
	}
	for _, r := range t.denials {
		// Everywhere the sandbox hides what the standing rules deny, but not everywhere what pins do.
		if r.kind == Read && (!confined || !slices.Contains(t.deny, r)) && f.searches(r) {
			return "", refuse("the rule %s denies part of what this would search: use the grep tool, which skips it", r.text), true
		}
	}
	d, barred = t.beyondSkill(func(rules []*rule) bool { return t.uncovered(s, f, rules).Verdict == Allow })
	return unsure, d, barred
}

// deniedCommand finds a rule against the command or a file that it names, and says what it is against.
func (t *trial) deniedCommand(rules []*rule, s *script, f footprint) (_ *rule, what string) {
	for _, r := range rules {
		switch {
		case r.matchesLine(t.Target):
			return r, "this command line"
		case !r.covers(t.Tool, Command):
			continue
		case r.pattern == "":
			return r, "every command"
		}
		for _, c := range s.calls {
			if slices.ContainsFunc(c.spellings(), r.matchesWords) {
				return r, c.brief()
			}
		}
	}
	for kind, places := range [][]place{Read: f.named, Write: f.written} {
		for _, at := range places {
			// A bare rule is about the tool, not about files.
			if r := forbidding(rules, Kind(kind), at); r != nil && (r.pattern != "" || Kind(kind) == Write && r.kind == Write) {
				return r, t.show(at.real)
			}
		}
	}
	return nil, ""
}

// doubt says why a rule about commands cannot be ruled out, if so.
func (r *rule) doubt(s *script) string {
	for _, c := range slices.Backward(s.calls) {
		if slices.ContainsFunc(c.spellings(), r.mayMatchWords) {
			return fmt.Sprintf("the rule %s may deny %s", r.text, c.brief())
		}
	}
	if s.opaque != "" {
		return fmt.Sprintf("the rule %s cannot be checked, because %s", r.text, s.opaque)
	}
	return ""
}

// spellings are the forms in which a deny rule may know a call.
func (c call) spellings() [][]word {
	if len(c.words) == 0 {
		return [][]word{c.env}
	}
	name := literal(c.name())
	forms := [][]word{c.all(), c.words, append([]word{name}, c.args()...)}
	if _, sub, args := gitCommand(c); sub != "" {
		forms = append(forms, append([]word{name, literal(sub)}, args...))
	}
	return forms
}

func (c call) brief() string { return "`" + plain.Line(c.String(), shownCommand) + "`" }

// weigh decides on a command that nothing bars, and says whether it stays confined.
func (t *trial) weigh(s *script, f footprint, r reach, reading, confined bool) (Decision, bool) {
	// Outside the sandbox nothing catches a wrong guess at a folder.
	ifOutside := func() Decision { return t.reach(s, f, confined).guarded.and(t.destructive(s, f, false)) }
	if t.readOnly == "" && t.unconfines(s, f) {
		return ifOutside(), false
	}
	if confined && r.outside != "" && t.readOnly == "" {
		d := question(r.outside+", so the whole command would run outside the sandbox", t.unconfiningRules(s, f)...)
		d = d.and(ifOutside())
		d.Heading = leaveHeading
		return d, false
	}
	if t.readOnly != "" && asksToLeave(t.Target) {
		return refuse("%s, so nothing runs outside the sandbox", t.readOnly), confined
	}
	return r.guarded.and(r.unseen).and(t.byMode(s, f, reading, confined)), confined
}

// byMode applies the mode, and the rules that spare its questions.
func (t *trial) byMode(s *script, f footprint, reading, confined bool) Decision {
	switch {
	case t.mode == config.ModePlan && !confined:
		return t.unconfinedReading(s, f)
	case t.mode == config.ModeAsk, !confined:
	// A watcher sees what "$CC" or eval does, as it does for a script.
	case s.opaque != "" && t.readOnly == "" && (s.unparsed || !t.watched()):
	case reading, t.readOnly != "":
		return Decision{}
	case t.checkpointed():
		return t.destructive(s, f, confined)
	}
	d := t.uncovered(s, f, t.allow)
	switch {
	case d.Verdict == Allow, t.mode == config.ModeAsk, s.opaque != "":
	case !confined:
		d.Reason = "there is no sandbox here, and " + d.Reason
	default:
		d.Reason = "checkpoints are off here, and " + d.Reason
	}
	if t.readOnly == "" {
		d = t.destructive(s, f, confined).and(d)
	}
	return d
}

// unconfinedReading does for a command that only reads what the sandbox would: keep it from secrets, and in the project.
func (t *trial) unconfinedReading(s *script, f footprint) Decision {
	why := ""
	for _, at := range f.opened {
		if t.outside(Read, at.real) && !t.ruled(t.allow, "", Read, at.real) {
			why = t.show(at.real) + " is outside the project"
		}
	}
	if f.readsUnknown {
		why = cmp.Or(why, "the command reads files that cannot be told beforehand, which may hold secrets: the grep and read tools need no approval")
	}
	if d := t.uncovered(s, f, t.allow); why != "" && d.Verdict != Allow {
		return question("there is no sandbox here, and "+why, d.Always...)
	}
	return Decision{}
}
