package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"stet/internal/text/plain"
	"stet/session"
	"stet/session/command"
	"stet/store"
	"stet/tools"
	"stet/tui/markdown"
	"stet/tui/monitor"
	"stet/tui/transcript"
)

const (
	followedLines = 2000
	latestSteps   = 60 // nodes, which fill the tallest screen
	// portsAge is how long a job's ports are taken to hold, since finding them reads all of /proc.
	portsAge = 2 * time.Second
)

// watch opens a monitor of the jobs or the sub-agents. It starts at the one with a number.
func (s screenCommands) watch(ctx context.Context, subject command.Subject, number int) {
	// The first reading happens here, off the screen's goroutine, and keys wait for it as for any command.
	open := make(chan func(), 1)
	s.inbox.apply(func(m *model) tea.Cmd {
		look, colours := m.transcript.Look, *m.transcript.Theme
		look.Theme = &colours // the screen's own may change meanwhile
		title, source := "Sub-agents", (&runSource{session: s.session, look: look}).read
		if subject == command.Jobs {
			title, source = "Background jobs", (&jobSource{project: s.session.Project(), queue: m.queue}).read
		}
		open <- func() { s.follow(title, source, monitor.Focus{Row: number - 1, Width: look.Width}) }
		return nil
	})
	select {
	case follow := <-open:
		follow()
	case <-ctx.Done():
	}
}

func (s screenCommands) follow(title string, source monitor.Source, focus monitor.Focus) {
	screen, stop := monitor.New(title, source, focus), make(chan struct{})
	end := sync.OnceFunc(func() { close(stop) })
	s.inbox.apply(func(m *model) tea.Cmd { m.panels.screens = append(m.panels.screens, screen); return nil })
	go screen.Follow(source, func(change func()) {
		s.inbox.apply(func(m *model) tea.Cmd {
			if !slices.Contains(m.panels.screens, panel(screen)) {
				end()
				return nil
			}
			change()
			screen.Alert = ""
			if m.panels.question != nil {
				screen.Alert = "A question is waiting (q shows it): " + plain.Line(m.panels.questionTitle, 300)
			}
			return nil
		})
	}, stop)
}

type jobSource struct {
	project session.Project
	queue   *command.Queue
	ports   map[int][]uint16
	portsAt time.Time
}

func (s *jobSource) read(focus monitor.Focus) (rows []monitor.Row, lines []string) {
	jobs := s.project.Jobs()
	if time.Since(s.portsAt) > portsAge {
		s.ports, s.portsAt = map[int][]uint16{}, time.Now()
		for _, job := range jobs {
			s.ports[job.ID] = s.project.JobPorts(job.ID)
		}
	}
	for _, job := range jobs {
		row := monitor.Row{
			ID: job.ID, State: fmt.Sprint(job.ID, " ", command.JobState(job)), Label: job.Command, Figures: command.JobFigures(job, s.ports[job.ID]),
			Running: job.Running, Failed: job.ExitCode != 0 && !job.Stopped,
		}
		if job.Running {
			row.Actions = append(row.Actions, monitor.Action{Key: "x", Help: "stops it", Do: s.submit("stop", job)})
		}
		if job.Running && job.Terminal {
			row.Actions = append(row.Actions, monitor.Action{Key: "f", Help: "gives it the terminal", Closes: true, Do: s.submit("fg", job)})
		}
		rows = append(rows, row)
	}
	log, _ := s.project.JobLog(focus.Row+1, followedLines) // a job is never taken off the list
	if log == "" {
		log = "(nothing printed yet)"
	}
	return rows, strings.Split(strings.ReplaceAll(plain.Visible(log), "\t", "    "), "\n")
}

func (s *jobSource) submit(verb string, job tools.Job) func() {
	return func() { s.queue.Submit(command.Parse(fmt.Sprint("/jobs ", verb, " ", job.ID), ""), false) }
}

type runSource struct {
	session *session.Session
	look    transcript.Look

	// The stored steps of the run in focus, which are drawn anew only when they or the focus have changed.
	steps []string
	focus monitor.Focus
	last  store.ID
}

func (s *runSource) read(focus monitor.Focus) (rows []monitor.Row, lines []string) {
	runs := s.session.Runs()
	for _, run := range runs {
		rows = append(rows, monitor.Row{
			ID: int(run.Nodes[0].ID), State: command.RunState(run), Label: run.Nodes[0].Title, Figures: command.RunFigures(run),
			Running: run.Running, Failed: run.Failed,
		})
	}
	if focus.Row >= len(runs) {
		return rows, nil // another session has taken this one's place
	}
	look, run := s.look, runs[focus.Row]
	look.Width, look.Whole = focus.Width, focus.Whole
	if last := run.Nodes[len(run.Nodes)-1].ID; last != s.last || focus != s.focus {
		tree, steps := s.session.Tree(), run.Nodes[1:]
		if !focus.Whole {
			steps = steps[max(len(steps)-latestSteps, 0):]
		}
		s.steps, s.focus, s.last = nil, focus, last
		if opening, err := tree.Body(run.Nodes[0].ID); err == nil {
			s.steps = append(look.Prompt(opening.Text()), "")
		}
		s.steps = append(s.steps, look.Excerpt(transcript.LoadWhole(tree, steps))...)
	}
	lines = slices.Clip(s.steps)
	if len(run.Nodes) > 1 && run.Running {
		lines = append(lines, "")
	}
	lines = append(lines, markdown.Render(run.Text, look.Width, look.Theme)...)
	for _, running := range run.Calls {
		lines = append(lines, look.Call(look.Theme.Accent("…"), running.Call.Tool+" "+s.session.Project().Redact(tools.Describe(running.Call)), ""))
		if running.Tail != "" {
			lines = append(lines, look.Note(look.Theme.Dim, "  │ "+strings.ReplaceAll(running.Tail, "\n", "\n  │ "))...)
		}
	}
	return rows, lines
}
