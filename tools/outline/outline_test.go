package outline

import (
	"fmt"
	"strings"
	"testing"
)

func TestDeclarationsAndHeadings(t *testing.T) {
	// A line that starts with + belongs in the outline.
	for name, marked := range map[string]string{
		"a.go":   "+type T struct {\n\tn int\n}\n// func old()\n+func (t *T) Run() {\n\tcall(a)\n}",
		"a.py":   "+class A(B):\n    a value (or none)\n+    async def run(self):\n        call(a)",
		"a.rs":   "+impl<T> Show for A<T> {\n+    pub(crate) fn show(&self) {\n        let a = b();",
		"a.ts":   "+export const run = async (a) => {\n  call(a)\n+class A {\n+  size(): number {\n    if (a) {\n+describe('cart', () => {",
		"A.java": "+public final class A {\n    @Test(a = 1)\n+    static List<B> all(int n) {\n        return call(n);",
		"a.h":    "#if (defined(A))\n** a comment (of sorts)\n+int open_it(char *name);\n+main(void)\n  call(a);",
		"a.md":   "+# Title\ntext\n```sh\n# a comment\n```\n+## Part",
		"a.yaml": "+jobs:\n+  build:\n    name: x",
		"a.pdf":  "+[page 1]\n= (2 + 2)",
		"a.log":  "class not found",
	} {
		var text, want strings.Builder
		for i, line := range strings.Split(marked, "\n") {
			line, listed := strings.CutPrefix(line, "+")
			fmt.Fprintln(&text, line)
			if listed {
				fmt.Fprintf(&want, "%d:%s\n", i+1, strings.Trim(line, " {:"))
			}
		}
		if got, partial := Of(name, text.String(), 1, 1000); got != want.String() || partial {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestDefinition(t *testing.T) {
	// Each line that starts with > gives the lines that start with + or >.
	for name, marked := range map[string]string{
		"a.go": "}\n\n>// Run runs.\n>func Run(\n>\ta int,\n+) {\n+outer:\n+\ts := `\n+}\n+`\n+\n+}\nfunc next() {\n}",
		"b.go": "var a = 1\n>var b = 2\nvar c = 3",
		"a.py": "class A:\n+    @cached\n>    def run(\n+        self,\n+    ) -> int:\n+        if a:\n>            b = \"\"\"\n+text\n+\"\"\"\n+\n+        return b\n\n    def next(self): pass",
		"a.c":  "int before;\n+/* Frees. */\n>API(int) run(void)\n+{\n+#ifdef A\n>    a();\n+#endif\n+    b();\n+fail:\n>    return 1;\n>}\n\nint after;",
		"a.js": "class A {\n+  /**\n>   * Runs.\n+   */\n+  run(a) {\n+    if (a) {\n>      b();\n+    } else {\n+    }\n+  }\n  next() {}\n}",
		"b.js": "class A {\n+  /**\n+   */\n+\n>  run(a) {\n+  }\n}",
		"a.rb": "class A\n>  def run\n>    a\n+  end\n  def next\n  end\nend",
		"a.md": "# Top\n>## Part\n+```\n+# no heading\n+```\n+### Within\n+text\n## Next",
	} {
		lines := strings.Split(marked, "\n")
		var wanted, matches []int
		for i, line := range lines {
			lines[i] = strings.TrimLeft(line, "+>")
			if lines[i] != line {
				wanted = append(wanted, i)
			}
			if strings.HasPrefix(line, ">") {
				matches = append(matches, i)
			}
		}
		for _, at := range matches {
			if from, to := Definition(name, lines, at); from != wanted[0] || to != wanted[len(wanted)-1] {
				t.Errorf("%s: line %d gives %d-%d, want %v", name, at, from, to, wanted)
			}
		}
	}
}

func FuzzDefinition(f *testing.F) {
	f.Add("// a\nfunc a() {\n\tb\n}\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		for at := range lines {
			for _, name := range []string{"a.c", "a.md"} {
				if from, to := Definition(name, lines, at); from < 0 || from > at || to < at || to >= len(lines) {
					t.Fatalf("%s: line %d gives %d-%d", name, at, from, to)
				}
			}
		}
	})
}

func TestALongOutlineKeepsTheOuterLinesAndItsLimit(t *testing.T) {
	text := strings.Repeat("class Outer(Base):\n"+strings.Repeat("    def inner(self):\n", 20), 30)
	if got, partial := Of("a.py", text, 2, 1000); strings.Count(got, "Outer") != 29 || strings.Contains(got, "inner") || !partial {
		t.Error(got)
	}
	if got, partial := Of("a.py", text, 1, 200); len(got) > 200 || len(got) < 100 || !partial {
		t.Error(got)
	}
}
