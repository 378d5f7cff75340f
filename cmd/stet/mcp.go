package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/internal/config"
	"stet/internal/files/home"
	"stet/internal/text/plain"
	"stet/session/workspace"
	"stet/tools/mcp"
)

func mcpCommand() *cobra.Command {
	cmd := subcommand("mcp", "Manage MCP servers; alone, the same as list", 0, 0, listServers)
	cmd.AddCommand(
		addServerCommand(),
		subcommand("list", "Start each server, and show its state and where it is described", 0, 0, listServers),
		serverCommand("remove", "Take a server out of stet's settings, and forget its login", removeServer),
		serverCommand("login", "Authorise stet to use a server, in the browser", logInToServer),
		serverCommand("logout", "Forget the login to a server", logOutOfServer),
	)
	return cmd
}

func serverCommand(verb, short string, run func(cmd *cobra.Command, cfg *config.Config, name string) error) *cobra.Command {
	return completing(serverNames, subcommand(verb+" NAME", short, 1, 1, func(cmd *cobra.Command, args []string) error {
		a, err := load(app.Options{})
		if err != nil {
			return err
		}
		return run(cmd, a.Place.Config, args[0])
	}))
}

func serverNames() []string {
	cfg, err := config.Load(".")
	if err != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(cfg.MCP))
}

func addServerCommand() *cobra.Command {
	var server config.MCPServer
	var env, headers []string
	var transport string
	var toProject bool
	cmd := subcommand("add NAME TARGET...", "Add a server: a URL, or after -- a command", 2, math.MaxInt, func(_ *cobra.Command, args []string) (err error) {
		name, target := args[0], args[1:]
		transport = strings.ToLower(transport)
		isAddress := transport != "stdio" && (transport != "" || strings.Contains(target[0], "://"))
		switch {
		case !slices.Contains([]string{"", "stdio", "http", "sse"}, transport):
			return misuse("--transport takes stdio, http or sse")
		case isAddress && (len(target) > 1 || env != nil):
			return misuse("a server with a URL takes no arguments and no --env")
		case isAddress:
			server.URL, server.SSE = target[0], transport == "sse"
		case headers != nil || server.ClientID != "":
			return misuse("--header and --client-id are for a server with a URL")
		default:
			server.Command = target
		}
		if server.Env, err = pairs(env, "=", "--env takes NAME=VALUE"); err != nil {
			return err
		}
		if server.Headers, err = pairs(headers, ":", `--header takes "NAME: VALUE"`); err != nil {
			return err
		}
		return addServer(name, server, toProject)
	})
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return misuse("%v; a command with options of its own goes after --", flagError(cmd, err))
	})
	set := cmd.Flags()
	set.StringArrayVarP(&env, "env", "e", nil, "a variable for the command, as `NAME=VALUE`")
	set.StringArrayVarP(&headers, "header", "H", nil, "a header for the URL, as `'NAME: VALUE'`")
	set.StringVarP(&transport, "transport", "t", "", "`KIND` is stdio, http or sse; only sse need be said")
	set.StringVar(&server.ClientID, "client-id", "", "the `ID` of an OAuth client that you have registered")
	set.IntVar(&server.CallbackPort, "callback-port", 0, "the `PORT` in that client's redirect address")
	set.BoolVar(&toProject, "project", false, "add it to this project's settings instead of yours")
	return cmd
}

func pairs(given []string, separator, usage string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range given {
		name, value, ok := strings.Cut(pair, separator)
		if !ok || strings.TrimSpace(name) == "" {
			return nil, misuse("%s", usage)
		}
		values[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return values, nil
}

func addServer(name string, server config.MCPServer, toProject bool) error {
	a, err := load(app.Options{})
	if err != nil {
		return err
	}
	path, err := a.Place.Config.AddServer(name, server, toProject)
	if err != nil {
		return err
	}
	return printLines(fmt.Sprintf("Added %s to %s. `stet mcp list` tries it.", name, home.Shorten(path)))
}

func listServers(cmd *cobra.Command, _ []string) error {
	a, err := load(app.Options{})
	if err != nil {
		return err
	}
	w, err := workspace.Open(a.Place)
	if err != nil {
		return err
	}
	defer w.Close()
	for _, warning := range w.Config.Warnings {
		warn(w.Copy.Tools.Redact(warning))
	}
	if names := w.Config.UntrustedServers(); names != nil {
		warn("these servers of the project wait for `stet trust`: " + plain.Line(strings.Join(names, ", "), 1000))
	}
	servers := w.MCP.Try(cmd.Context())
	if len(servers) == 0 {
		return printLines("No MCP server is in use. `stet mcp add` adds one.")
	}
	rows := [][]string{{"SERVER", "FROM", "STATE"}}
	for _, s := range servers {
		state := plain.Count(s.Tools, "tool")
		if s.State != mcp.Running {
			state = plain.Line(w.Copy.Tools.Redact(s.Condition()), 2000)
		}
		rows = append(rows, []string{plain.Line(s.Name, 100), home.Shorten(w.Copy.Short(w.Config.ServerFile(s.Name))), state})
	}
	return printTable(rows)
}

func removeServer(_ *cobra.Command, cfg *config.Config, name string) error {
	path, err := cfg.RemoveServer(name)
	if err != nil {
		return err
	}
	if cfg.ServerFile(name) == path {
		_, err = config.MCPLoginFile(cfg.MCP[name].URL).Remove()
	}
	return cmp.Or(err, printLines(fmt.Sprintf("Removed %s from %s.", name, home.Shorten(path))))
}

func serverNamed(cfg *config.Config, name string) (config.MCPServer, error) {
	server, ok := cfg.MCP[name]
	if !ok {
		return server, fmt.Errorf("no MCP server %q is in use; `stet mcp list` shows them, and those that wait for trust", name)
	}
	return server, nil
}

func logInToServer(cmd *cobra.Command, cfg *config.Config, name string) error {
	server, err := serverNamed(cfg, name)
	if err != nil {
		return err
	}
	if err := mcp.Login(cmd.Context(), server, printedBrowser()); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return printLines("Logged in to " + name + ".")
}

func logOutOfServer(_ *cobra.Command, cfg *config.Config, name string) error {
	server, err := serverNamed(cfg, name)
	if err != nil {
		return err
	}
	had, err := config.MCPLoginFile(server.URL).Remove()
	if err != nil {
		return err
	}
	if !had {
		return printLines("There is no login to " + name + ".")
	}
	return printLines("Forgot the login to " + name + ".")
}
