// Package vim reads the commands of Vim's normal mode, and finds what they cover in a text. It changes nothing.
package vim

import (
	"slices"
	"strings"
)

// Command is a whole sequence of keys, such as d2w or fx.
type Command struct {
	Count    int    // 0 if none was typed
	Operator string // d, c or y, or empty
	Name     string // a motion, a text object or anything else; the operator again for whole lines
	Char     string // that f, F, t, T and r take
}

// Times is the count, or 1.
func (c Command) Times() int { return max(c.Count, 1) }

const maxCount = 9999

// shorthands stand for an operator and its motion.
var shorthands = map[string][2]string{
	"x": {"d", "l"}, "X": {"d", "h"}, "D": {"d", "$"}, "C": {"c", "$"}, "s": {"c", "l"}, "S": {"c", "c"}, "Y": {"y", "y"},
}

// Parse reads the keys so far, and reports whether they are whole. With a selection, an operator needs no motion.
func Parse(keys []string, selecting bool) (c Command, whole bool) {
	c.Count, keys = count(keys)
	if len(keys) > 0 && !selecting && slices.Contains([]string{"d", "c", "y"}, keys[0]) {
		c.Operator = keys[0]
		var times int
		times, keys = count(keys[1:])
		if times > 0 {
			c.Count = min(c.Times()*times, maxCount)
		}
	}
	if len(keys) == 0 {
		return c, false
	}
	c.Name = keys[0]
	switch short, isShort := shorthands[c.Name]; {
	case isShort && !selecting && c.Operator == "":
		c.Operator, c.Name = short[0], short[1]
	case slices.Contains([]string{"f", "F", "t", "T", "r"}, c.Name):
		c.Char = strings.Join(keys[1:], "")
		return c, len(keys) > 1
	case c.Name == "g", (c.Name == "i" || c.Name == "a") && (selecting || c.Operator != ""):
		c.Name = strings.Join(keys, "")
		return c, len(keys) > 1
	}
	return c, true
}

func count(keys []string) (n int, rest []string) {
	for len(keys) > 0 && len(keys[0]) == 1 && keys[0] <= "9" && (keys[0] >= "1" || keys[0] == "0" && n > 0) {
		n, keys = min(n*10+int(keys[0][0]-'0'), maxCount), keys[1:]
	}
	return n, keys
}

// Repeated is the search for a character that ; or , makes of an earlier one.
func (c Command) Repeated(search Command) Command {
	opposite := map[string]string{"f": "F", "F": "f", "t": "T", "T": "t"}
	name := search.Name
	if c.Name == "," {
		name = opposite[name]
	}
	// The mark keeps t and T from finding the character that they have already stopped at.
	c.Name, c.Char = name+again, search.Char
	return c
}

const again = "again"
