package lint

import (
	"fmt"
	"slices"
	"strings"

	"ravi/schema"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

func impossibleCondition() Rule {
	return Rule{
		ID:      "impossible-condition",
		Level:   schema.LevelError,
		Summary: "A `filter` or a `where` can never be true.",
		Reason: "A job that matches nothing looks just like a job with nothing to do. " +
			"The usual causes are a value outside the field's options, a value of another type (`==` does not convert), and `&&` where `||` was meant.",
		Bad: `routine "posts" {
  cron "finish" {
    every = "15m"
    base  = base.posts
    where = row.status == "aproved"

    update "done" { set = { status = "published" } }
  }
}`,
		Good: `routine "posts" {
  cron "finish" {
    every = "15m"
    base  = base.posts
    where = row.status == "approved"

    update "done" { set = { status = "published" } }
  }
}`,
		checkJob: checkConditions,
	}
}

// refutation says why a condition can never hold.
type refutation struct {
	clause     *expr.Expr
	cause, fix string
}

func checkConditions(c *checker, j *job) {
	for _, n := range []node{{Expr: j.Filter, attribute: "filter"}, {Expr: j.Where, attribute: "where"}} {
		r := j.refute(n.Expr)
		if r == nil {
			continue
		}
		n.Expr = r.clause
		at := c.node(j.Job, n)
		if n.attribute == "where" && j.View != "" {
			at.Range = c.sources.Node("base."+j.Base+".view."+j.View, "where", r.clause)
		}
		c.report(j.Job, at, fmt.Sprintf("This %s can never be true: %s.", n.attribute, r.cause), r.fix)
	}
}

func (j *job) refute(e *expr.Expr) *refutation {
	if e == nil {
		return nil
	}
	switch e.Op {
	case expr.OpAnd:
		clauses := e.Conjuncts()
		for _, clause := range clauses {
			if r := j.refute(clause); r != nil {
				return r
			}
		}
		return contradiction(clauses)
	case expr.OpOr:
		if slices.ContainsFunc(e.Args[1:], func(clause *expr.Expr) bool { return j.refute(clause) == nil }) {
			return nil
		}
		return j.refute(e.Args[0])
	}
	// A bare reference also holds for the text "true", so its type settles nothing.
	if choice, found := choiceOf(e); found && e.Op != expr.OpRef {
		return j.domainOf(choice.ref).refute(e, choice)
	}
	return nil
}

// domain is the values that a reference can have. The zero domain has them all.
type domain struct {
	kind    expr.Kind
	options []string
}

func (j *job) domainOf(ref *expr.Expr) domain {
	if ref.Name == "data" && j.payload != nil {
		if field := j.payload.fields[strings.Join(ref.Path, ".")]; field != nil && !field.Open {
			return domain{kindOfType(field.Type), field.Values}
		}
	}
	if ref.Name == "row" && len(ref.Path) == 1 && j.base != nil {
		if field := j.base.Field(ref.Path[0]); field != nil {
			if field.Type == schema.ApprovalField {
				return domain{expr.KindString, schema.ApprovalStates()}
			}
			return domain{kindOfType(string(field.Type)), field.Options}
		}
	}
	return domain{}
}

// kindOfType reads the type of a topic's field or of a base's.
func kindOfType(name string) expr.Kind {
	switch name {
	case "string", "text", "select", "date", "time":
		return expr.KindString
	case "number":
		return expr.KindNumber
	case "boolean", "checkbox":
		return expr.KindBool
	case "array", "list":
		return expr.KindList
	case "object":
		return expr.KindObject
	}
	return expr.KindAbsent
}

func (d domain) refute(clause *expr.Expr, c choice) *refutation {
	if d.kind == expr.KindAbsent || slices.ContainsFunc(c.values, func(v expr.Value) bool { return d.holds(v, c.asText) }) {
		return nil
	}
	path, value := pathOf(c.ref), c.values[0]
	if len(d.options) > 0 && value.Kind() == d.kind {
		return &refutation{clause, fmt.Sprintf("%s is never %s", path, value.Raw()),
			sentences(suggest.DidYouMean(value.String(), d.options), "Its values are "+strings.Join(d.options, ", ")+".")}
	}
	fix := "Compare it with " + d.kind.String() + "."
	if d.kind == expr.KindList {
		fix = fmt.Sprintf("To look for one item, use contains(%s, %s).", path, value.Raw())
	}
	return &refutation{clause, fmt.Sprintf("%s is %s, and %s is %s", path, d.kind, value.Raw(), value.Kind()), fix}
}

func (d domain) holds(value expr.Value, asText bool) bool {
	switch {
	case value.Kind() == expr.KindNull:
		return true
	case !asText && value.Kind() != d.kind:
		return false
	case asText && value.String() == "null":
		return true
	case d.kind == expr.KindBool:
		return value.String() == "true" || value.String() == "false"
	}
	return d.kind != expr.KindString || len(d.options) == 0 || slices.Contains(d.options, value.String()) ||
		slices.ContainsFunc(d.options, func(option string) bool { return expr.Text(option).Key() == value.Key() })
}

// contradiction finds a clause that rules out an earlier one on the same path.
func contradiction(clauses []*expr.Expr) *refutation {
	// Pairs are compared, so a generated list of tests on one path is only sampled.
	const mostPerPath = 16
	earlier := make(map[[2]string][]*expr.Expr, len(clauses))
	for _, clause := range clauses {
		ref := subjectOf(clause)
		if ref == nil {
			continue
		}
		path := [2]string{ref.Name, strings.Join(ref.Path, ".")}
		for _, other := range earlier[path] {
			if excludes(other, clause) || excludes(clause, other) {
				return &refutation{clause, fmt.Sprintf("%s rules out %s", other, clause), "Remove one of the two tests, or join them with ||."}
			}
		}
		if len(earlier[path]) < mostPerPath {
			earlier[path] = append(earlier[path], clause)
		}
	}
	return nil
}

// subjectOf returns the first reference in a clause.
func subjectOf(clause *expr.Expr) *expr.Expr {
	for n := range clause.Nodes() {
		if n.Op == expr.OpRef {
			return n
		}
	}
	return nil
}

// excludes reports whether b is false whenever a holds.
func excludes(a, b *expr.Expr) bool {
	if choice, found := choiceOf(a); found {
		// A text test does not say which type the value has.
		if choice.asText && !onlyTextTests(b) {
			return false
		}
		return !slices.ContainsFunc(choice.values, func(v expr.Value) bool { return facts{pathOf(choice.ref): v}.truth(b) != never })
	}
	_, lowOp, low, hasLow := comparisonOf(a)
	_, highOp, high, hasHigh := comparisonOf(b)
	if !hasLow || !hasHigh || lowOp[0] != '>' || highOp[0] != '<' || low.Kind() != expr.KindNumber || high.Kind() != expr.KindNumber {
		return false
	}
	order := expr.Compare(low, high)
	return order > 0 || order == 0 && (lowOp == expr.OpGreater || highOp == expr.OpLess)
}

func onlyTextTests(e *expr.Expr) bool {
	if e.Op == expr.OpAnd || e.Op == expr.OpOr || e.Op == expr.OpNot {
		return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !onlyTextTests(arg) })
	}
	return e.Op == expr.OpTextTest
}
