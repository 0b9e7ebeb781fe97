package main_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ravi/cmd/ravi/internal/cli"
	"ravi/cmd/ravi/internal/ravitest"
)

const cliPage = "../../docs/cli.md"

var update = flag.Bool("update", false, "rewrite the reference in docs/cli.md")

func TestReferenceIsCurrent(t *testing.T) {
	const marker = "<!-- generated: commands -->\n"
	got := readFile(t, cliPage)
	head, _, _ := strings.Cut(got, marker)
	want := head + marker + commandTables(cli.Commands()) + "<!-- end -->\n"
	if *update {
		if err := os.WriteFile(cliPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("docs/cli.md is stale: run go test ./cmd/ravi -run TestReferenceIsCurrent -update")
	}
}

func TestReferenceShowsWhatIsPrinted(t *testing.T) {
	t.Parallel()
	h := ravitest.New(t, nil)
	shown := regexp.MustCompile(`(?m)^\$ ravi (.*)\n(.*\n)`).FindAllStringSubmatch(readFile(t, cliPage), -1)
	if len(shown) == 0 {
		t.Fatal("the page shows no command")
	}
	for _, example := range shown {
		if got := h.Try("", strings.Fields(example[1])...).Stdout; got != example[2] {
			t.Errorf("ravi %s prints\n%sand the page shows\n%s", example[1], got, example[2])
		}
	}
}

// commandTables returns a table for each group of the help page.
func commandTables(root *cobra.Command) string {
	var out strings.Builder
	for _, group := range append(root.Groups(), &cobra.Group{Title: "Others"}) {
		fmt.Fprintf(&out, "\n### %s\n\n| Command | Does | Flags |\n|---|---|---|\n", strings.TrimSuffix(group.Title, ":"))
		for _, top := range root.Commands() {
			for _, command := range allCommands(top) {
				if top.GroupID == group.ID && !command.HasSubCommands() {
					out.WriteString(commandRow(command))
				}
			}
		}
	}
	return out.String()
}

func commandRow(command *cobra.Command) string {
	var flags []string
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			flags = append(flags, "`--"+f.Name+"`")
		}
	})
	use := strings.TrimPrefix(command.Parent().CommandPath()+" "+command.Use, "ravi ")
	cell := strings.NewReplacer("|", `\|`).Replace
	return fmt.Sprintf("| `%s` | %s | %s |\n", cell(use), cell(command.Short), strings.Join(flags, " "))
}
