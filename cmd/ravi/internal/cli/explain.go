package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ravi/compiler/lint"
	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/fault"
	"ravi/schema/suggest"
)

// ruleHelp is a lint rule as JSON.
type ruleHelp struct {
	Rule    string       `json:"rule"`
	Level   schema.Level `json:"level"`
	Summary string       `json:"summary"`
	Reason  string       `json:"reason"`
	Bad     string       `json:"bad"`
	Good    string       `json:"good"`
}

func helpOf(r lint.Rule) ruleHelp { return ruleHelp{r.ID, r.Level, r.Summary, r.Reason, r.Bad, r.Good} }

func (a *app) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "explain [RULE]",
		Short:   "Explain a lint rule, or list the rules",
		Long:    "Give a lint rule's reason, with a bad and a good example. With no RULE, list the rules.",
		Example: "  ravi explain\n  ravi explain missing-sweep",
		Args:    takes(0, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return lint.IDs(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listRules()
			}
			rule, found := lint.Find(args[0])
			if !found {
				return fault.New(fault.RuleNotFound, "there is no lint rule %q", args[0]).
					Suggest(suggest.Nearest(args[0], lint.IDs())).Try("List them with: ravi explain")
			}
			return a.print(helpOf(rule), func(w io.Writer) { fmt.Fprint(w, rule.Explain()) })
		},
	}
}

func (a *app) listRules() error {
	var rules api.List[ruleHelp]
	for _, rule := range lint.Rules() {
		rules.Items = append(rules.Items, helpOf(rule))
	}
	rules.Total = len(rules.Items)
	return printList(a, listFlags{}, rules,
		column[ruleHelp]{"rule", func(r ruleHelp) string { return r.Rule }},
		column[ruleHelp]{"level", func(r ruleHelp) string { return string(r.Level) }},
		column[ruleHelp]{"fires when", func(r ruleHelp) string { return r.Summary }},
	)
}
