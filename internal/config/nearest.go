package config

import "strings"

// nearest is the first of the choices with the fewest single-letter edits from word.
func nearest(word string, choices []string) string {
	word = strings.ToLower(word[:min(len(word), 100)])
	best, least := "", 0
	for _, choice := range choices {
		d := distance(word, choice)
		if len(word) > 2 && strings.Contains(choice, word) {
			d = min(d, 2) // "budget" means context_budget
		}
		if best == "" || d < least {
			best, least = choice, d
		}
	}
	return best
}

func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
