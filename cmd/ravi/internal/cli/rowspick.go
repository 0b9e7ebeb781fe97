package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ravi/compiler"
	"ravi/runtime/api"
	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

// rowPicker is the flags that say which rows are meant.
type rowPicker struct{ where, filter string }

func (p *rowPicker) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&p.where, "where", "", "only rows that meet this `condition`, written as in a routine")
	flags.StringVar(&p.filter, "filter", "", "only rows that meet this `JSON` filter: {\"prop\", \"op\", \"value\"}, or \"and\", \"or\" or \"not\" of such")
}

func (a *app) rowQuery(name string, p rowPicker) (api.RowQuery, error) {
	query := api.RowQuery{Base: name}
	if p == (rowPicker{}) {
		return query, nil
	}
	base, err := call(a, api.ShowBase, api.BaseName{Base: name})
	if err != nil {
		return query, err
	}
	if p.where != "" {
		if query.Where, err = compiler.Where(p.where, base.Base); err != nil {
			return query, usage("--where: %v", err)
		}
	}
	if p.filter != "" {
		filter, err := expr.Parse([]byte(p.filter))
		if err != nil {
			return query, usage("--filter: %v", err)
		}
		test, err := filterTest(filter, base.Base)
		if err != nil {
			return query, err
		}
		query.Where = expr.Both(query.Where, test)
	}
	return query, nil
}

func parseSort(keys []string) ([]schema.Order, error) {
	orders := make([]schema.Order, len(keys))
	for i, key := range keys {
		field, direction, _ := strings.Cut(strings.TrimSpace(key), ":")
		if !slices.Contains([]string{"", "asc", "desc"}, direction) {
			return nil, usage("--sort: %q is not a direction; write %s or %s:desc", direction, field, field)
		}
		orders[i] = schema.Order{Field: field, Descending: direction == "desc"}
	}
	return orders, nil
}

// filterTest turns a filter in the daemon's form into a test.
func filterTest(filter expr.Value, base *schema.Base) (*expr.Expr, error) {
	members := maps.Collect(filter.Members())
	switch {
	case members["prop"].Exists():
		return fieldTest(members["prop"].String(), members["op"].String(), members["value"], base)
	case len(members) != 1:
	case members["not"].Exists():
		test, err := filterTest(members["not"], base)
		return negated(test), err
	case members["and"].Kind() == expr.KindList:
		return joinedTests(expr.OpAnd, members["and"], func(item expr.Value) (*expr.Expr, error) { return filterTest(item, base) })
	case members["or"].Kind() == expr.KindList:
		return joinedTests(expr.OpOr, members["or"], func(item expr.Value) (*expr.Expr, error) { return filterTest(item, base) })
	}
	return nil, usage(`--filter: %s is none of {"prop", "op", "value"}, {"and": [...]}, {"or": [...]} and {"not": ...}`, filter.Brief())
}

func negated(test *expr.Expr) *expr.Expr { return &expr.Expr{Op: expr.OpNot, Args: []*expr.Expr{test}} }

func joinedTests(op expr.Op, items expr.Value, test func(expr.Value) (*expr.Expr, error)) (*expr.Expr, error) {
	var tests []*expr.Expr
	for item := range items.Items() {
		next, err := test(item)
		if err != nil {
			return nil, err
		}
		tests = append(tests, next)
	}
	switch len(tests) {
	case 0:
		return expr.Literal(expr.Bool(op == expr.OpAnd)), nil
	case 1:
		return tests[0], nil
	}
	return &expr.Expr{Op: op, Args: tests}, nil
}

func fieldTest(name, op string, value expr.Value, base *schema.Base) (*expr.Expr, error) {
	field, cell := base.Field(name), expr.Ref("row", name)
	if field == nil {
		// A name that every row has, or one that the query will refuse.
		field = &schema.Field{Name: name, Type: schema.JSONField}
	}
	compare := func(op expr.Op, to expr.Value) (*expr.Expr, error) {
		checked, err := field.Check(to)
		if err != nil {
			return nil, usage("--filter: %v", err)
		}
		return &expr.Expr{Op: op, Args: []*expr.Expr{cell, expr.Literal(checked)}}, nil
	}
	comparisons := map[string]expr.Op{
		"eq": expr.OpEqual, "neq": expr.OpNotEqual, "lt": expr.OpLess, "lte": expr.OpLessEqual, "gt": expr.OpGreater, "gte": expr.OpGreaterEqual,
	}
	functions := map[string]string{"contains": "strcontains", "starts_with": "startswith", "ends_with": "endswith"}
	if field.Type == schema.ListField {
		functions["contains"] = "contains"
	}
	opposites := map[string]string{"is_not_empty": "is_empty", "not_contains": "contains", "not_in": "in"}
	known := slices.Sorted(slices.Values(slices.Concat([]string{"in", "is_empty"},
		slices.Collect(maps.Keys(comparisons)), slices.Collect(maps.Keys(functions)), slices.Collect(maps.Keys(opposites)))))
	switch {
	case !slices.Contains(known, op):
		return nil, usage("--filter: there is no op %q; the ops are %s", op, strings.Join(known, ", ")).Suggest(suggest.Nearest(op, known))
	case opposites[op] != "":
		test, err := fieldTest(name, opposites[op], value, base)
		return negated(test), err
	case op == "is_empty":
		return compare(expr.OpEqual, expr.Null())
	case !value.Exists():
		return nil, usage(`--filter: the test of %s has no "value"`, name)
	case comparisons[op] != "":
		return compare(comparisons[op], value)
	case op != "in":
		return &expr.Expr{Op: expr.OpCall, Name: functions[op], Args: []*expr.Expr{cell, expr.Literal(value)}}, nil
	case value.Kind() != expr.KindList:
		return nil, usage(`--filter: "in" takes a list, not %s`, value.Brief())
	}
	return joinedTests(expr.OpOr, value, func(item expr.Value) (*expr.Expr, error) { return compare(expr.OpEqual, item) })
}
