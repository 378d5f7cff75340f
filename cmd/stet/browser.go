package main

import (
	"bufio"
	"os"
	"strings"

	"stet/internal/config/oauth"
)

// printedBrowser prints a sign-in's address, and takes the lines of standard input as pasted ones.
func printedBrowser() oauth.Browser {
	pasted := make(chan string)
	return oauth.Browser{
		Pasted:  pasted,
		Ignored: func(why error) { warn(why.Error()) },
		Visit: func(address string) {
			_ = printLines(oauth.VisitHint, "", address, "", oauth.PasteHint)
			oauth.OpenBrowser(address)
			go readPasted(pasted)
		},
	}
}

func readPasted(pasted chan<- string) {
	defer close(pasted)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if strings.TrimSpace(lines.Text()) != "" {
			pasted <- lines.Text()
		}
	}
}
