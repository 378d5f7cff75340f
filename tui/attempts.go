package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"stet/internal/config/keymap"
	"stet/internal/text/plain"
	"stet/session/input"
	"stet/session/try"
	"stet/store"
	"stet/tui/pager"
	"stet/tui/theme"
	"stet/tui/transcript"
)

// boardKey handles a key while a try runs, and reports whether it has.
func (m *model) boardKey(key string) bool {
	b, empty := m.board, m.composer.Empty()
	switch {
	case key == "up" && empty && len(m.queue.Waiting()) == 0:
		b.Move(-1)
	case key == "down" && empty:
		b.Move(1)
	case key == "ctrl+x" && b.Chosen != 0 && empty:
		b.Try.Stop(b.Chosen)
	case key == "enter" && empty && b.Chosen != 0 && m.panels.question == nil:
		m.panels.screens = append(m.panels.screens, &attemptView{
			try: b.Try, number: b.Chosen, later: m.commands.later, asked: func() bool { return m.panels.question != nil },
		})
	case m.opts.Keys.OnScreen(key) == keymap.Send && (key != "enter" || !m.composer.WantsEnter()) && !m.composer.blank():
		m.steerAttempts(m.composer.submit())
		m.panels.deferred = false
	default:
		return false
	}
	return true
}

func (m *model) steerAttempts(in input.Input) {
	prompt, isPrompt := in.(input.Prompt)
	_, knownSkill := m.session.Project().KnownSkills().Get(prompt.Skill)
	switch {
	case !isPrompt || prompt.Skill != "" && !knownSkill:
		m.queue.Enter(in, true)
	case !m.board.Try.Steer(m.board.Chosen, prompt):
		m.composer.restore(prompt)
		m.composer.hint = "It is too late to steer. " + m.opts.Keys.Hint(keymap.Queue, "queues this for after the try")
	case m.board.Chosen == 0:
		m.display.note("↳ to all attempts: " + plain.Line(prompt.Typed, 500))
	default:
		m.display.note(fmt.Sprintf("↳ to attempt %d: %s", m.board.Chosen, plain.Line(prompt.Typed, 500)))
	}
}

// attemptView pages one attempt's branch, and follows it as it grows.
type attemptView struct {
	pager.Pager
	try    *try.Try
	number int
	later  func(load func() (apply func()))
	asked  func() bool // whether a question waits beneath

	shown   store.ID
	loading bool
}

func (v *attemptView) View(width, height int, t *theme.Theme) ([]string, *tea.Cursor) {
	a := v.try.Attempts()[v.number-1]
	state := a.Verdict()
	switch {
	case v.asked():
		state = "a question waits; q shows it"
	case a.State != try.Ended:
		state = a.Step
	}
	v.Title = plain.Line(fmt.Sprintf("Attempt %d: %s · %s · %s", a.Number, v.try.Name(a), a.Changed(), state), 300)
	if v.Render == nil {
		v.Render = func(int) []string { return nil }
	}
	if a.Node != v.shown && !v.loading {
		v.loading = true
		v.later(func() func() {
			excerpt := transcript.LoadWhole(v.try.Tree, v.try.Nodes(a))
			return func() {
				v.shown, v.loading = a.Node, false
				v.Replace(func(width int) []string { return transcript.Look{Width: width, Theme: t, Whole: true}.Excerpt(excerpt) })
			}
		})
	}
	return v.Pager.View(width, height, t)
}
