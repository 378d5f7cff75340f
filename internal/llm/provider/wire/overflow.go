package wire

import (
	"slices"
	"strconv"
	"strings"
)

// Every server has its own sentence for a prompt that is too long, but nearly all name the prompt or the window, and say
// that there is too much of it. The patterns are for text in lower case.
const (
	// These leave no doubt.
	overflowTerms = `context[ _-]?(length|window|size|limit)|(model|sequence|seq)[ _]len|range of input length|request_too_large|` +
		`too many (images|(input |total )?tokens)|too much media|n_ctx|(maximum|max)[ _](allowed )?(prompt|input)[ _](length|tokens|size)`
	promptWords = `\b(prompts?|inputs?|context|messages?|conversation|history|request|payload|body|tokens|token (count|limit))\b|输入|上下文|长度`
	excessWords = `too[ _](long|large|big|many)|exceed|(longer|larger|greater|more) than|over the|above the|beyond the|overflow|` +
		`(reduce|shorten) (the|your)|(not|n't|cannot) fit|while limit is|must be <|超过|超出|过长|超长`
	// An error about one of these is not about the prompt's size, whatever is too large.
	otherSubjects = `rate.?limit|quota|too many requests|concurren|deadline|time.?out|timed out|retries|effort|cache_control|breakpoint|` +
		`[._\x60'" ](id|name|description|tools|user)['"\x60]?(:| is| must| exceed| length| too)|\b(number of|many|\d+) tools|credit|spend|daily|monthly`
	outputNames = `max_?(completion_|output_?|new_)?tokens|(output|completion) tokens`
)

// saysOverflow reads an error's words. Where the status points to another cause, only the plainest terms count.
func saysOverflow(words string, doubtful bool) bool {
	// These are how validators and error types are worded, and no evidence that the prompt is the subject.
	words = strings.NewReplacer("invalid request", "", "bad request", "", "input should", "", "extra inputs", "").Replace(words)
	onlyOutput := matches(outputNames, words) && !matches(`prompt|input|messages|requested|context_length_exceeded`, words)
	if matches(overflowTerms, words) && !onlyOutput && !matches(`rate.?limit|please wait`, words) {
		return true
	}
	for line := range strings.Lines(words) {
		if doubtful && !matches(`(prompt|input)( is)? too long|tokens? .*exceed|exceed.* tokens?`, line) {
			continue
		}
		if matches(promptWords, line) && matches(excessWords, line) && !otherSubject(line) {
			return true
		}
	}
	return false
}

// otherSubject counts an image or the output limit as the subject, unless the size of the input is named with it.
func otherSubject(words string) bool {
	return matches(otherSubjects, words) ||
		matches(`\bimage|`+outputNames, words) && !matches(`(prompt|input)s?\W? (tokens|length|exceed)`, words)
}

// sizeSuggestsOverflow judges a refusal whose words say nothing known, perhaps in another language, by the prompt's size:
// it fills the known window, or the error holds a likely limit that the prompt has just passed.
func sizeSuggestsOverflow(words string, window, tokens int) (limit int, over bool) {
	const smallestWindow = 2048
	if otherSubject(words) {
		return 0, false
	}
	if limit := statedWindow(words); limit >= smallestWindow && limit < tokens*5/4 {
		counted := slices.Max(append(numbersIn(words), limit))
		if isRound(limit) && limit > tokens/2 || counted > limit && counted > tokens/2 && counted < tokens*2 {
			return limit, true
		}
	}
	return 0, window > 0 && tokens >= window*9/10
}

// statedWindow finds the limit in an overflow's words, or gives 0.
func statedWindow(words string) int {
	const lead = `(?:tokens > |\+ \d+ > |context (?:length|size|window) (?:is |of only |of |\()|n_ctx: |tokens allowed \(|` +
		`length should be \[1, |token limit: |limit (?:of |is ))`
	if matches(`\d ?(bytes|char|[km]i?b\b|images)|by \d`, words) {
		return 0 // the number is not the window in tokens
	}
	if window, err := strconv.Atoi(strings.ReplaceAll(find(lead+`(\d[\d,]*)(?:[^\dk,]|$)`, words), ",", "")); err == nil {
		return window
	}
	// The largest number is what was asked for, and a limit is usually round.
	numbers := slices.DeleteFunc(numbersIn(words), func(n int) bool { return n < 1000 })
	if len(numbers) == 2 {
		return numbers[0]
	}
	if len(numbers) > 2 {
		numbers = numbers[:len(numbers)-1]
	}
	for _, n := range slices.Backward(numbers) {
		if isRound(n) {
			return n
		}
	}
	return 0
}

func isRound(n int) bool { return n >= 1000 && (n%1000 == 0 || n%1024 == 0 || n%1024 == 1023) }

// numbersIn lists the distinct whole numbers that stand alone in a text, from the smallest. Those in a name, an id, a date or a
// status do not.
func numbersIn(words string) (numbers []int) {
	words = compiled(`(?m)(^|code\W+|status\W+|error\W+|<)[45]\d\d\b[^,\d]|^\d+$`).ReplaceAllString(words+"\n", " ")
	for _, word := range compiled(`\d{1,3}(,\d{3})+\b|[\w./-]*\w`).FindAllString(words, -1) {
		if n, err := strconv.ParseUint(strings.ReplaceAll(word, ",", ""), 10, 27); err == nil {
			numbers = append(numbers, int(n))
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
