package lower

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/schema/expr"
)

// Querier is a Scope with functions of its own, each call of which stands for a
// run-time name.
type Querier interface {
	IsQuery(function string) bool
	// Query returns the name that a call stands for.
	Query(function string, args []cty.Value) (string, *Problem)
}

func (l *Lowerer) query(querier Querier, e *hclsyntax.FunctionCallExpr) Term {
	args, ok := l.arguments(e)
	if !ok {
		return Term{}
	}
	if _, known := survey(args); !known {
		return l.mistake(e.Range(), e.Name+" works only on values that are known at plan time", "")
	}
	name, problem := querier.Query(e.Name, values(args))
	if problem != nil {
		return l.mistake(e.Range(), problem.Message, problem.Fix)
	}
	return l.place(expr.Ref(name), e.Range())
}
