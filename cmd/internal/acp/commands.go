package acp

import (
	"context"
	"slices"
	"strings"

	"stet/cmd/internal/acp/protocol"
	"stet/cmd/internal/headless"
	"stet/session"
	"stet/session/command"
	"stet/session/input"
	"stet/session/jump"
	"stet/session/report"
)

// approveCommand does what Tab does in the terminal. A question after each answer in plan mode would be answered by
// clients that allow everything, and so end the mode.
const approveCommand = "approve"

// approve runs only if there is nothing to approve.
func approve() command.Command {
	return command.Command{
		Name: approveCommand, Help: "leave plan mode and carry out the plan", Timing: command.Anytime,
		Run: refuse("No plan waits for approval. Ask for one in plan mode."),
	}
}

// leavesSession picks the commands that would put another session behind the editor's id for this one.
func leavesSession(c command.Command) bool {
	return slices.Contains([]string{"new", "resume", "fork"}, c.Name)
}

// commandsOf lists the engine's commands, then the skills and the MCP servers' prompts.
func commandsOf(project session.Project) (offered []protocol.Command) {
	for _, listed := range slices.Concat(command.Table(), []command.Command{approve()}) {
		if c, found := findCommand(project, listed.Name); found && c.Run != nil && !leavesSession(c) {
			offered = append(offered, protocol.Command{Name: c.Name, Description: c.Help, Input: protocol.CommandInput{Hint: c.Args}})
		}
	}
	for _, row := range command.Names(project) {
		if _, isCommand := findCommand(project, row.Name); !isCommand {
			offered = append(offered, protocol.Command{Name: row.Name, Description: row.Text, Input: protocol.CommandInput{Hint: "[ARGUMENTS]"}})
		}
	}
	return offered
}

// findCommand looks among the engine's commands and those that stand in for the screen's.
func findCommand(project session.Project, name string) (command.Command, bool) {
	if strings.EqualFold(name, approveCommand) {
		return approve(), !project.Knows(name)
	}
	c, found := command.Meant(project, name)
	if c.Name == "help" {
		c.Help, c.Run = "list the commands", help
	}
	return c, found
}

// invocationOf makes a command an input. One that is not on offer says where to turn.
func (t *thread) invocationOf(c command.Command, args string) command.Invocation {
	switch {
	case leavesSession(c):
		c.Run = refuse("Use the editor's own way to start, open or fork a session.")
	case c.Run == nil:
		c.Run = refuse("/" + c.Name + " needs stet's own screen. `stet --resume " + t.id + "` continues this session there.")
	}
	return command.Invocation{Command: c, Args: args}
}

func refuse(why string) command.Handler {
	return func(context.Context, *command.Call) error { return command.UsageError(why) }
}

func isApproval(in input.Input) bool {
	invocation, _ := in.(command.Invocation)
	return invocation.Command.Name == approveCommand
}

func help(_ context.Context, c *command.Call) error {
	list := command.List{Title: "Commands"}
	for _, offered := range commandsOf(c.Session.Project()) {
		list.Rows = append(list.Rows, command.Row{Name: strings.TrimSpace("/" + offered.Name + " " + offered.Input.Hint), Text: offered.Description})
	}
	c.Show(list)
	return nil
}

// show puts a command's output into the conversation.
func (t *thread) show(out command.Output) {
	switch out := out.(type) {
	case command.Trying:
		t.feed.say(escaped(out.Price))
		t.attempts = followAttempts(t.feed, out.Try)
	case command.Compared:
		if t.attempts == nil { // the person wants to see an earlier try again
			t.attempts = followAttempts(t.feed, out.Try)
		}
		t.endAttempts()
		t.feed.say(fenced("", strings.Join(out.Try.Comparison(report.NoPaint()), "\n")))
	default:
		t.feed.say(t.session.Project().Redact(markdownOf(out)))
	}
}

// reportWidth suits an editor's side panel.
const reportWidth = 80

func markdownOf(out command.Output) string {
	switch out := out.(type) {
	case command.SideAnswer:
		return paragraphs(out.Text, divider("the conversation is as it was"))
	case command.Diff:
		return fenced("diff", out.Text)
	case command.Report:
		return fenced("", strings.Join(out.Draw(reportWidth, report.NoPaint()), "\n"))
	case command.List:
		return listOf(out.Title, out.Rows)
	case command.Jumped:
		return jumpOf(out)
	}
	return escaped(strings.Join(headless.Lines(out), "\n"))
}

func listOf(title string, rows []command.Row) string {
	lines := []string{escaped(title), ""}
	for _, row := range rows {
		lines = append(lines, "- "+escaped(strings.TrimSuffix(row.Name+": "+row.Text, ": ")))
	}
	return strings.Join(lines, "\n")
}

// jumpOf quotes the prompt that was taken back, since the protocol cannot put it in the editor's input.
func jumpOf(j command.Jumped) string {
	title, figures, remarks := report.Jump(j.Outcome)
	if !j.Asked {
		remarks = append(remarks, j.Plan.Cautions...)
	}
	text := paragraphs(divider(title), escaped(strings.Join(append([]string{figures}, remarks...), "\n")))
	if j.Edit && j.Scope != jump.FilesOnly && j.Plan.Input != nil {
		text = paragraphs(text, "The prompt that was taken back:", fenced("", j.Plan.Input.Line()))
	}
	return text
}
