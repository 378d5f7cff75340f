package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"stet/cmd/internal/app"
	"stet/internal/config"
	"stet/internal/llm/connect"
	"stet/tui"
)

// forbiddenSignIns are the plans that people ask for, and whose vendors do not let stet use them.
var forbiddenSignIns = map[string]string{
	"claude":  "Anthropic lets no other program use a Claude plan; use an API key with `stet login anthropic`, or a cloud account",
	"copilot": "GitHub lets only its own programs and its partners' use a Copilot plan",
}

func loginCommand() *cobra.Command {
	var inBrowser bool
	cmd := configured("login [PROVIDER]", "Sign in with ChatGPT or OpenRouter, or store a provider's key, typed or piped", 1, func(cmd *cobra.Command, a *app.App, provider string) error {
		_, usual, _ := a.Place.Config.Resolve(provider + "/") // logIn reports an unknown name
		ready, err := logIn(cmd, a.Place.Config, provider, inBrowser || usual.OnPlan)
		if err != nil {
			return err
		}
		if ready.Model == "" {
			return printLines(ready.Note)
		}
		return printLines(ready.Note, fmt.Sprintf("Choose it with `stet --model %s`, or with /model.", strings.TrimSuffix(ready.Model, "/")))
	})
	cmd.Flags().BoolVar(&inBrowser, "browser", false, "sign in with a browser instead of giving a key")
	return cmd
}

func logIn(cmd *cobra.Command, cfg *config.Config, provider string, inBrowser bool) (none connect.Ready, err error) {
	known := slices.Contains(cfg.Providers(), provider) || slices.Contains(config.KeyedSearchServices(), provider)
	typed := term.IsTerminal(os.Stdin.Fd())
	switch {
	case !known && forbiddenSignIns[provider] != "":
		return none, errors.New(forbiddenSignIns[provider])
	case inBrowser && !connect.SignsIn(provider):
		return none, misuse("only %s and %s have a sign-in; the others take a key", config.ChatGPT, config.OpenRouter)
	case !known && (provider != "" || !typed):
		names := []string{config.ChatGPT}
		for _, m := range connect.Keyed(cfg) {
			names = append(names, m.Provider)
		}
		return none, misuse("name a provider: %s; or a search service: %s", strings.Join(names, ", "), strings.Join(config.KeyedSearchServices(), ", "))
	case inBrowser && (!typed || !term.IsTerminal(os.Stdout.Fd())):
		return connect.SignIn(cmd.Context(), cfg, provider, printedBrowser())
	case typed:
		return tui.Login(cmd.Context(), cfg, provider, inBrowser)
	}
	key, err := readPiped(cmd.Context())
	if err != nil {
		return none, err
	}
	return connect.UseKey(cfg, provider, key)
}

func logoutCommand() *cobra.Command {
	return subcommand("logout [PROVIDER]", "Forget a provider's stored key or sign-in, or all of them", 0, 1, func(cmd *cobra.Command, args []string) error {
		switch provider := strings.ToLower(strings.Join(args, "")); provider {
		case "":
			return logOutOfAll(cmd)
		case config.ChatGPT:
			signedIn, err := signOut(cmd)
			if err == nil && !signedIn {
				return errors.New("you are not signed in to ChatGPT")
			}
			return err
		default:
			if err := config.RemoveKey(provider); err != nil {
				return err
			}
			return printLines("Forgot the key of " + provider + ".")
		}
	})
}

func logOutOfAll(cmd *cobra.Command) error {
	signedIn, failure := signOut(cmd)
	switch err := os.Remove(config.KeyFile()); {
	case err == nil:
		return cmp.Or(failure, printLines("Forgot every stored key."))
	case !errors.Is(err, os.ErrNotExist):
		return errors.Join(failure, err)
	case signedIn || failure != nil:
		return failure
	}
	return printLines("No key or sign-in is stored.")
}

// signOut succeeds once the tokens are gone from this machine, even if the vendor cannot be told.
func signOut(cmd *cobra.Command) (signedIn bool, err error) {
	signedIn, err = config.SignOutOfChatGPT(cmd.Context())
	if errors.Is(err, config.ErrNotRevoked) {
		warn(err.Error())
		return true, nil
	}
	if err != nil || !signedIn {
		return false, err
	}
	return true, printLines("Signed out of ChatGPT.")
}
