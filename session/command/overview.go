package command

import (
	"cmp"
	"context"
	"strings"
	"time"

	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/llm/cache"
	"stet/internal/text/plain"
	"stet/session/report"
)

// These commands sum up the session and its set-up, and point to the commands that say more.

func showCost(_ context.Context, c *Call) error {
	spent := func(name string, t cache.Total) Row {
		if t.Requests == 0 {
			return row(name, "nothing")
		}
		return row(name, report.CostOf(t)+" · "+report.Counts(t, " "))
	}
	st := c.Session.Status()
	rows := []Row{spent("last turn", st.Turn), spent("session", st.Session)}
	if groups := report.Spending(c.Session.Tree()); len(groups) > 1 {
		for _, g := range groups {
			rows = append(rows, row("", report.CostOf(g.Sum)+": "+g.Name))
		}
	}
	rows = append(rows, spent("today here", report.SpentOn(time.Now().Format(time.DateOnly), c.Session.Project().Sessions())))
	c.Show(List{"Cost", rows})
	c.Show(Note("/cache shows each request. `stet stats --all` adds up days, projects and models."))
	return nil
}

func showStatus(_ context.Context, c *Call) error {
	st, project, tree := c.Session.Status(), c.Session.Project(), c.Session.Tree()
	session := "not stored until the first prompt"
	if tree.Saved() {
		session = st.ID
	}
	if st.Branch != "" {
		session += ", on the branch " + st.Branch
	}
	sandbox := "commands run in the sandbox"
	if err := project.Unconfined(); st.Mode == config.ModeYolo {
		sandbox = "commands run unconfined"
	} else if err != nil {
		sandbox = "commands ask first: " + err.Error()
	}
	window := report.Tokens(st.Outlook.Tokens) + " of " + report.Tokens(st.Budget) + " tokens"
	if st.Started {
		window += "; the cache is " + report.Warmth(st.Outlook) + ", and the next prompt costs " + report.Price(st.Outlook)
	}
	var loaded []string
	for _, part := range []struct {
		count int
		noun  string
	}{
		{len(project.Skills().All()), "skill"}, {len(project.Servers()), "MCP server"}, {len(project.Rules()), "rule"},
		{len(st.Pins), "pin"}, {st.Jobs, "running job"},
	} {
		if part.count > 0 {
			loaded = append(loaded, plain.Count(part.count, part.noun))
		}
	}
	c.Show(List{"Status", []Row{
		row("folder", home.Shorten(project.Root())),
		row("session", session),
		row("model", st.Model.Ref()+" ("+report.Model(st.Model)+")"),
		row("effort", cmp.Or(st.Effort, "the model's default")),
		row("mode", string(st.Mode)+"; "+sandbox),
		row("context", window),
		row("in use", cmp.Or(strings.Join(loaded, ", "), "no skills, servers or rules")),
	}})
	c.Show(Note("`stet doctor` checks the whole set-up."))
	return nil
}

func showConfig(_ context.Context, c *Call) error {
	settings, own, project := c.Session.Project().Settings()
	source := map[string]string{own: " (your file)", project: " (the project's file)"}
	var rows []Row
	for _, s := range settings {
		rows = append(rows, row(s.Key, cmp.Or(s.Value, "not set")+source[s.File]))
	}
	c.Show(List{"Settings, before flags", rows})
	c.Show(Note("To change one, edit " + home.Shorten(own) + " or the project's .stet/config.toml, and start stet again. " +
		"/model, /effort, /plan and /permissions take effect at once."))
	return nil
}
