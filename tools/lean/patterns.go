package lean

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file holds what is known of each runner's output.

// A pattern has a word that its lines must hold, which spares nearly every line the regexp.
type pattern struct {
	kind routine
	word string
	line *regexp.Regexp
}

func whole(expr string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)$`) }

var routineLines = sync.OnceValue(func() []pattern {
	return []pattern{
		// Go
		{announced, "=== ", whole(`=== (?:RUN|PAUSE|CONT|NAME) .*`)},
		{passedTest, "--- PASS", whole(` *--- PASS: .*`)},
		{passedPackage, "ok  \t", whole(`ok  \t\S+\t(?:\(cached\)|[\d.]+s)(?: \[no tests to run\])?`)},
		{untested, "[no test files]", whole(`\? .*\[no test files\]`)},
		{step, "go: downloading", whole(`go: downloading \S+ \S+`)},
		// pytest and pip
		{passedTest, "PASSED", whole(`\S+::.* PASSED *(?:\[ *\d+%\])?|(?:\[gw\d+\] \[ *\d+%\] )?PASSED \S+::.*`)},
		{passedFile, "%]", whole(`\S+\.py \.+ +\[ *\d+%\]`)},
		{filler, ".. ", whole(`\.+ +\[ *\d+%\]`)},
		{step, "Requirement already", whole(`Requirement already satisfied: .*`)},
		{step, "Collecting ", whole(`Collecting \S+(?: \(.*\))?`)},
		{step, "B)", whole(` +(?:Downloading|Using cached) \S+ \([\d.]+ [kM]B\)`)},
		// Jest, Vitest, Mocha and node --test
		{passedFile, " test", whole(` *✓ .* \(\d+ tests?\)(?: +[\d.]+m?s)?`)},
		{passedTest, "✓ ", whole(` +✓ .*`)},
		{passedTest, "✔ ", whole(` +✔ .*|✔ .* \([\d.]+ms\)`)},
		{passedFile, "PASS ", whole(` ?PASS +(?:\S+ +)?\S+\.[cm]?[jt]sx?(?: \(.*\))?`)},
		// TAP
		{filler, "TAP version", whole(`TAP version \d+`)},
		{announced, "# Subtest", whole(` *# Subtest: .*`)},
		{passedTest, "ok ", whole(` *ok \d+(?: (?:[^#]|\\#)*)?`)},
		{filler, "1..", whole(` +1\.\.\d+`)},
		{passedFile, ".t .", whole(`\S+\.t \.+ ok`)},
		// Cargo and unittest
		{passedTest, " ... ok", whole(`.* \.\.\. ok`)},
		{announced, "test", whole(`test\w* \([\w.]+\)`)},
		{step, " v", whole(` +(?:Compiling|Checking|Downloaded|Fresh|Adding) \S+ v\d\S*(?: \(.*\))?`)},
		{announced, "Running ", whole(` +Running (?:unittests )?\S+ \(.*\)|(?:\[INFO\] )?Running [\w.$]*(?:Tests?|IT|Test\w+)`)},
		{filler, "Doc-tests", whole(` +Doc-tests \S+`)},
		{filler, "running ", whole(`running \d+ tests?`)},
		{filler, "ok. 0 passed", whole(`test result: ok\. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out.*`)},
		// Maven and Gradle
		{passedFile, "Tests run:", whole(`(?:\[INFO\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed.*`)},
		{step, "[INFO] --- ", whole(`\[INFO\] --- .* ---`)},
		{filler, "[INFO]", whole(`\[INFO\] *(?:-*|-+[<\[] .* [>\]]-+|T E S T S|Results:|(?:Scanning for|Finished at|skip non existing|No sources|` +
			`Nothing to compile|Changes detected|Recompiling the|Compiling \d|Copying \d|Using ).*)`)},
		{filler, "[ERROR]", whole(`\[ERROR\] *(?:|(?:-> )?\[Help \d.*|(?:To see the full stack|Re-run Maven|For more information about|Please refer to dump).*)`)},
		{step, "Download", whole(`(?:\[INFO\] )?Download(?:ing|ed) from [\w.-]+: .*`)},
		{command, "> Task :", whole(`> Task :\S+(?: UP-TO-DATE| NO-SOURCE| FROM-CACHE| SKIPPED)?`)},
		// make, CMake, Ninja and CTest
		{command, " -c ", whole(`(?:libtool: compile: +|ccache )?\S*(?:cc|[cg]\+\+|clang(?:\+\+)?)(?:-\d+)? (?:.* )?-c .*`)},
		{command, "] ", whole(`\[ *\d+(?:%|/\d+)\] (?:Building|Built|Linking|Compiling|Generating) .*`)},
		{command, "  ", whole(` +(?:CC|CXX|AR|LD|CCLD|CXXLD) +\S+`)},
		{announced, "ing directory", whole(`g?make(?:\[\d+\])?: (?:Entering|Leaving) directory .*`)},
		{announced, "Start ", whole(` +Start +\d+: \S+`)},
		{passedTest, "Passed", whole(` *\d+/\d+ Test +#\d+: .* Passed +[\d.]+ sec`)},
		{announced, "[ RUN ", whole(`\[ RUN +\] .*`)},
		{passedTest, " OK ]", whole(`\[ +OK \] .*`)},
	}
})

// patternsIn gives those that a line of text may match.
func patternsIn(text string) []pattern {
	return slices.DeleteFunc(slices.Clone(routineLines()), func(p pattern) bool { return !strings.Contains(text, p.word) })
}

func classify(line string, patterns []pattern) routine {
	if strings.TrimSpace(line) == "" {
		return blank
	}
	for _, p := range patterns {
		if strings.Contains(line, p.word) && p.line.MatchString(line) {
			return p.kind
		}
	}
	return notable
}

// summary matches how runners end, which tells their output from what a program prints to be read.
var summary = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:(?:ok  |FAIL)\t\S+\s|(?:=+ )?\d+ (?:passed|failed|error).* in [\d.]+s|Ran \d+ tests? in|[#ℹ] pass \d+$|` +
		` *Tests:? +\d+ \w+| +\d+ passing \(|test result: |\[INFO\] BUILD |BUILD (?:SUCCESSFUL|FAILED)|Tests run: \d|\d+% tests passed)`)
})

// failure matches the start of a line that names a failed test or gives an error.
var failure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:--- FAIL|FAIL\b|ERROR:|\[ERROR\] +\S|not ok |[✕✖×●] |\d+\) \S|panic:|fatal(?: error)?:|error(?:\[\w+\])?:|E   |` +
		`Traceback |---- .* ----$|___+ .* ___+$|Caused by|[\w.$]*(?:Error|Exception)\b.*:|WARNING: DATA RACE|thread .* panicked|npm (?:ERR|error)|` +
		`\S+\.go:\d+:\d+: )`)
})

// These do so anywhere in a line.
var failurePhrases = []string{
	"FAILED", "... FAIL", "... ERROR", ":FAIL", ": FAIL", "[FAIL]", ": Failure", "' failed.",
	": error", ": fatal error", "error TS", ": *** ", "undefined reference", "Segmentation fault",
}

var troubleWords = []string{"fail", "error", "panic", "fatal", "exception", "warn", "not ok", "traceback", "undefined", "segmentation", "caused by"}

func mentionsTrouble(text string) bool { return holdsAny(strings.ToLower(text), troubleWords) }

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

var failureMarks = []string{"E   ", "✕", "✖", "×", "●", "___", "---- ", "*** ", ".go:", ") "}

// mayNameFailure is a quick test of a line or of many.
func mayNameFailure(text string) bool {
	return holdsAny(text, failureMarks) || mentionsTrouble(text)
}

func namesFailure(line string) bool {
	line = line[:min(len(line), longLine)]
	return mayNameFailure(line) && (failure().MatchString(line) || holdsAny(line, failurePhrases))
}

// A frame of a stack trace may take a line before or after the one that gives its place.
type frame struct {
	word          string
	place         *regexp.Regexp
	before, after bool
}

// plumbing matches the frames of a language's runtime and of test runners. Other libraries may well be at fault.
var plumbing = sync.OnceValue(func() []frame {
	return []frame{
		{"node:", whole(`\s+(?:at )?(?:.* \()?(?:async )?node:[\w/]+:\d+:\d+\)?`), false, false},
		{"node_modules", whole(`\s+(?:at|❯) .*node_modules/(?:jest[-\w]*|@jest|mocha|vitest|@vitest|tinypool|expect)/.*:\d+\)?`), false, false},
		{"<anonymous>", whole(`\s+(?:at )?(?:new Promise|(?:async )?Promise\.all|Generator\.next) \(<anonymous>\)`), false, false},
		{"at ", whole(`\s+at (?:[\w.@]*/+)?(?:org\.(?:junit|testng|gradle|apache\.maven)|junit|jdk\.internal|sun\.reflect|java\.lang\.reflect|worker\.org)\..*`), false, false},
		{"/src/", whole(`\t\S*/(?:go[\w.-]*|libexec|toolchain@\S+|x64|arm64)/src/(?:testing|runtime)/\S+:\d+.*`), true, false},
		{"_testmain.go", whole(`\t_testmain\.go:.*`), true, false},
		{"at /rustc/", whole(`\s+at /rustc/.*`), true, false},
		{`File "`, whole(`\s+File "(?:<frozen .*|.*/(?:unittest|importlib|asyncio|_pytest|pluggy)/.*|.*/runpy\.py)", line .*`), false, true},
	}
})

// isFrame reports whether a line gives the place of any frame.
func isFrame(line string) bool {
	bare := strings.TrimLeft(line, " \t")
	if bare == line {
		return strings.Contains(line, ".py:")
	}
	return strings.HasPrefix(bare, "at ") || strings.HasPrefix(bare, `File "`) || strings.HasPrefix(bare, "❯ ") || line[0] == '\t' && strings.Contains(line, ".go:")
}
