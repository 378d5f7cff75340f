package command

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"stet/internal/text/plain"
	"stet/session"
	"stet/tools/mcp"
)

const (
	// serverWait is how long one slow server may hold up the list of all.
	serverWait = 10 * time.Second
	// namedTools is how many of a server's tools that list names.
	namedTools = 40
)

func showServers(ctx context.Context, c *Call) error {
	if c.Args != "" {
		return showServer(ctx, c)
	}
	project := c.Session.Project()
	wait, cancel := context.WithTimeout(ctx, serverWait)
	defer cancel()
	servers := project.Servers()
	rows := make([]Row, len(servers))
	var listing sync.WaitGroup
	for i, server := range servers {
		if server.State != mcp.Running {
			c.meanwhile("Starting the MCP servers…")
		}
		listing.Go(func() {
			tools, err := project.ServerTools(wait, server.Name)
			text := toolNames(tools)
			if errors.Is(wait.Err(), context.DeadlineExceeded) && err != nil {
				text = "slow to answer; /mcp " + server.Name + " waits longer"
			} else if err != nil {
				text = "failed: " + strings.TrimPrefix(err.Error(), server.Name+": ")
			}
			rows[i] = Row{plain.Line(server.Name, 200), plain.Line(project.Redact(text), 4000)}
		})
	}
	listing.Wait()
	c.meanwhile("")
	if ctx.Err() == nil {
		c.list("MCP servers", rows)
	}
	return ctx.Err()
}

// meanwhile says on a screen what a command is waiting for. Printed output is better without that.
func (c *Call) meanwhile(text string) {
	if c.queue.hasScreen() {
		c.Show(Hint(text))
	}
}

func toolNames(tools []mcp.Tool) string {
	var names []string
	for _, tool := range tools[:min(len(tools), namedTools)] {
		names = append(names, tool.Name)
	}
	if len(tools) > namedTools {
		names = append(names, "…")
	}
	return strings.TrimSuffix("running, "+plain.Count(len(tools), "tool")+": "+strings.Join(names, ", "), ": ")
}

func showServer(ctx context.Context, c *Call) error {
	project := c.Session.Project()
	tools, err := project.ServerTools(ctx, c.Args)
	if err != nil {
		return err
	}
	var rows []Row
	for _, tool := range tools {
		rows = append(rows, row(tool.Name+"("+tool.Arguments+")", project.Redact(tool.Summary)))
	}
	c.list("Tools of "+c.Args, rows)
	prompts, err := project.ServerPrompts(ctx, c.Args)
	if err == nil {
		c.list("Prompts of "+c.Args, promptRows("/", prompts))
	}
	return err
}

func serverRows(project session.Project) (rows []Row) {
	for _, server := range project.Servers() {
		rows = append(rows, row(server.Name, project.Redact(server.Condition())))
	}
	return rows
}
