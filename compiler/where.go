package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/lower"
	"ravi/compiler/syntax"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

// Where compiles a condition on the rows of a base that stands alone, outside any project.
func Where(text string, base *schema.Base) (*expr.Expr, error) {
	parsed, findings := syntax.Expression("where", syntax.Clean([]byte(text)))
	if len(findings) > 0 {
		return nil, errors.New(findings[0].Message)
	}
	zone, err := time.LoadLocation(base.Timezone)
	if err != nil {
		return nil, err
	}
	scope := &rowScope{base: base, zone: zone}
	lowerer := lower.Lowerer{Library: lower.NewLibrary(), Scope: scope}
	test := lowerer.Node(lowerer.Lower(parsed), parsed.Range())
	if scope.err != nil || test == nil {
		return nil, cmp.Or(scope.err, errors.New("it takes too much work to evaluate"))
	}
	if kind := kindOf(test); kind != expr.KindAbsent && kind != expr.KindBool {
		return nil, fmt.Errorf("it must be a condition, not %s", kind)
	}
	return test, nil
}

// rowScope knows a row and the time, and keeps the first problem.
type rowScope struct {
	base *schema.Base
	zone *time.Location
	err  error
}

func (s *rowScope) Zone() *time.Location { return s.zone }

func (s *rowScope) Constant(root, _ string) (cty.Value, *lower.Problem) {
	return cty.NilVal, s.CheckRef(root, nil)
}

func (s *rowScope) CheckRef(root string, path []string) *lower.Problem {
	fields := slices.Concat(s.base.FieldNames(), schema.RowBuiltins)
	switch {
	case root == "row" && len(path) > 0 && !slices.Contains(fields, path[0]):
		return &lower.Problem{Message: fmt.Sprintf("base %s has no field %q", s.base.Name, path[0]), Fix: suggest.DidYouMean(path[0], fields)}
	case root == "row" || root == "now" || root == "today":
		return nil
	case slices.Contains(fields, root):
		return &lower.Problem{Message: root + " is a field", Fix: "Write row." + root + "."}
	}
	return &lower.Problem{Message: root + " means nothing here", Fix: "It can read row, now and today; text goes in double quotes."}
}

func (s *rowScope) ReadFile(_, _ string) ([]byte, error) {
	return nil, errors.New("no file can be read here")
}

func (s *rowScope) Report(_ hcl.Range, problem lower.Problem) {
	if s.err == nil {
		s.err = errors.New(strings.TrimSuffix(problem.Message+". "+problem.Fix, ". "))
	}
}
