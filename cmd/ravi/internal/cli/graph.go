package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ravi/compiler/graph"
	"ravi/compiler/report"
	"ravi/schema/flow"
)

// drawing is a graph as JSON.
type drawing struct {
	Project string `json:"project"`
	flow.Graph
	Mermaid string `json:"mermaid"`
}

func (a *app) graphCommand() *cobra.Command {
	var variables variableFlags
	command := &cobra.Command{
		Use:     "graph [DIR]",
		Short:   "Draw how work flows through a project, as Mermaid",
		Long:    "Draw how work flows through a project, as a Mermaid flowchart." + dirHelp,
		Example: "  ravi graph",
		Args:    takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			p, err := a.compileProject(projectDir(args), variables)
			if err != nil {
				return err
			}
			if !p.isCompiled() {
				return a.printReview(p.reviewed(formatText), refusalOf(p.findings, false))
			}
			flow := graph.Of(p.Manifest)
			drawn := drawing{p.Manifest.Project, flow, flow.Mermaid()}
			return a.print(drawn, func(w io.Writer) { fmt.Fprint(w, report.PrintableLines(drawn.Mermaid)) })
		},
	}
	variables.add(command)
	return command
}
