package lower

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"ravi/internal/phrase"
	"ravi/schema/expr"
	"ravi/schema/suggest"
)

func (l *Lowerer) call(e *hclsyntax.FunctionCallExpr) Term {
	if querier, ok := l.Scope.(Querier); ok && querier.IsQuery(e.Name) {
		return l.query(querier, e)
	}
	at := e.Range()
	least, most, found := l.Library.arity(e.Name)
	if !found {
		return l.mistake(e.NameRange, fmt.Sprintf("there is no function %q", e.Name), l.Library.insteadOf(e.Name))
	}
	catches := !e.ExpandFinal && (e.Name == "try" || e.Name == "can" || e.Name == "has")
	given := len(e.Args)
	var args []operand
	if !catches {
		var ok bool
		if args, ok = l.arguments(e); !ok {
			return Term{}
		}
		given = len(args)
	}
	switch {
	case given < least || most >= 0 && given > most:
		return l.mistake(at, fmt.Sprintf("%s takes %s, not %d", e.Name, describeArity(least, most), given), "")
	case catches && e.Name == "try":
		return l.try(e)
	case catches:
		return l.probe(e)
	}
	return l.apply(e.Name, args, at)
}

func describeArity(least, most int) string {
	switch {
	case most < 0:
		return "at least " + phrase.Count(least, "argument")
	case least == most:
		return phrase.Count(least, "argument")
	}
	return fmt.Sprint(least, " to ", phrase.Count(most, "argument"))
}

func (l *Lowerer) arguments(e *hclsyntax.FunctionCallExpr) ([]operand, bool) {
	args := l.each(e.Args)
	if bad, _ := survey(args); bad || !e.ExpandFinal {
		return args, !bad
	}
	last := args[len(args)-1]
	items, shaped := itemsOf(last)
	if !shaped && !last.Known() && (e.Name == "min" || e.Name == "max") {
		// These two take a list as it is.
		return args, true
	}
	if !shaped {
		l.failure(last.at, "... needs a list whose length is known at plan time", "")
	}
	return append(args[:len(args)-1], items...), shaped
}

func (l *Lowerer) apply(name string, args []operand, at hcl.Range) Term {
	if t, done := l.byShape(name, args, at); done {
		return t
	}
	_, known := survey(args)
	atRunTime := worksAtRunTime(name)
	switch {
	case !known && !atRunTime:
		return l.mistake(at, name+" works only on values that are known at plan time", atRunTimeInsteadOf(name))
	case !known || name == "age":
		return l.runTimeCall(name, args, at)
	}
	for _, arg := range args {
		if !l.weigh(arg.Value, arg.at) {
			return Term{}
		}
	}
	_, takesReferences := l.Library.functions[name]
	switch {
	case !l.charge(growth(name, values(args)), at):
		return Term{}
	case atRunTime && (!takesReferences || !holdsReference(args[0].Value)):
		return l.fold(expr.OpCall, name, args, at)
	case name == "file":
		return l.file(args[0], at)
	case name == "templatefile":
		return l.templateFile(args[0], args[1], at)
	case name == "yamldecode":
		return l.yaml(args[0], at)
	}
	return l.invoke(name, args, at)
}

func holdsReference(v cty.Value) bool {
	for _, part := range cty.DeepValues(v) {
		if _, isReference := AsReference(part); isReference {
			return true
		}
	}
	return false
}

// atRunTimeInsteadOf says what does the work of a plan-time function as a job runs.
func atRunTimeInsteadOf(name string) string {
	switch name {
	case "format":
		return `Write a template: "${a}-${b}". To round to two decimals: floor(x * 100 + 0.5) / 100.`
	case "lookup":
		return "Write try(object[key], default)."
	case "element":
		return "Write list[position]."
	case "regex", "regexall":
		return `Test with matches(text, pattern), or take a part out with replace(text, "/pattern/", "$1").`
	case "chomp", "trim":
		return "Use trimspace, trimprefix or trimsuffix."
	case "toset":
		return "Use distinct."
	}
	return "Use a template, a for expression or a shell step."
}

// byShape answers the calls that need only the outline of their arguments. They
// take no time over what is inside, which may be large or not yet known.
func (l *Lowerer) byShape(name string, args []operand, at hcl.Range) (t Term, done bool) {
	switch name {
	case "concat":
		return l.concat(args, at)
	case "merge":
		return l.merge(args, at)
	case "length":
		if v := args[0].Value; args[0].Known() && (IsList(v) || IsObject(v)) {
			return Term{Value: cty.NumberIntVal(int64(v.LengthInt()))}, true
		}
	case "lookup":
		if _, known := survey(args[:2]); known && IsObject(args[0].Value) {
			if len(args) == 2 {
				return l.index(args[0].Value, args[1]), true
			}
			if value, diagnostics := hcl.Index(args[0].Value, args[1].Value, nil); !diagnostics.HasErrors() {
				return Term{Value: value}, true
			}
			return args[2].Term, true
		}
	}
	return Term{}, false
}

// samples holds good arguments for the functions that parse one of theirs.
var samples = map[string][]string{
	"matches":    {"", ""},
	"replace":    {"", "a", ""},
	"timeadd":    {"2000-01-01T00:00:00Z", "1s"},
	"formatdate": {"YYYY", "2000-01-01T00:00:00Z"},
	"age":        {"2000-01-01T00:00:00Z"},
}

// runTimeCall tries the literal arguments out, with samples for the others.
func (l *Lowerer) runTimeCall(name string, args []operand, at hcl.Range) Term {
	if sample := samples[name]; len(sample) == len(args) {
		trial := slices.Clone(args)
		for i := range trial {
			if !trial[i].Known() {
				trial[i].Term = Term{Value: cty.StringVal(sample[i])}
			}
		}
		if !l.charge(growth(name, values(trial)), at) || l.fold(expr.OpCall, name, trial, at).Bad() {
			return Term{}
		}
	}
	return l.build(expr.OpCall, name, args, at)
}

func (l *Lowerer) try(e *hclsyntax.FunctionCallExpr) Term {
	var kept []operand
	for _, arg := range e.Args {
		o, ok := l.attempt(arg)
		if !ok {
			return Term{}
		}
		if !o.Bad() && (len(kept) == 0 || !kept[len(kept)-1].Known()) {
			kept = append(kept, o)
		}
	}
	switch {
	case len(kept) == 0:
		// Again, to say why.
		return l.lower(e.Args[len(e.Args)-1])
	case kept[0].Known():
		return kept[0].Term
	}
	return l.build(expr.OpCall, "try", kept, e.Range())
}

// probe lowers has and can, which ask whether their argument has a value.
func (l *Lowerer) probe(e *hclsyntax.FunctionCallExpr) Term {
	o, ok := l.attempt(e.Args[0])
	switch {
	case !ok:
		return Term{}
	case o.Node == nil:
		return Term{Value: cty.BoolVal(o.Known())}
	case e.Name == "can":
		return l.mistake(e.NameRange, "can works only on values that are known at plan time", "Use has.")
	}
	return l.build(expr.OpCall, "has", []operand{o}, e.Range())
}

func (l *Lowerer) invoke(name string, args []operand, at hcl.Range) Term {
	f, found := l.Library.functions[name]
	if !found {
		return l.mistake(at, name+" cannot take its argument with ...", "")
	}
	params, converted := f.Params(), values(args)
	for i := range converted {
		param := f.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		if param.Type.IsListType() || param.Type.IsSetType() || name == "toset" || name == "tolist" {
			converted[i] = uniformAsList(converted[i])
		}
		var err error
		if converted[i], err = convert.Convert(converted[i], param.Type); err != nil {
			return l.failure(args[i].at, fmt.Sprintf("%s: %v", name, err), "")
		}
	}
	value, err := f.Call(converted)
	if argErr, ok := errors.AsType[function.ArgError](err); ok && argErr.Index < len(args) {
		at = args[argErr.Index].at
	}
	if panicked, ok := errors.AsType[function.PanicError](err); ok {
		err = fmt.Errorf("%v", panicked.Value)
	}
	switch {
	case err != nil:
		return l.failure(at, fmt.Sprintf("%s: %v", name, err), "")
	case !value.IsWhollyKnown():
		return l.failure(at, name+" has no answer for null", "")
	}
	return l.result(value, at)
}

// uniformAsList turns a tuple whose items have one type into a list. Left to
// cty, finding that type takes time that grows with the square of their number.
func uniformAsList(v cty.Value) cty.Value {
	if v.IsNull() || !v.Type().IsTupleType() || v.LengthInt() == 0 || v.Type().HasDynamicTypes() {
		return v
	}
	if items := v.AsValueSlice(); cty.CanListVal(items) {
		return cty.ListVal(items)
	}
	return v
}

func (lib *Library) insteadOf(name string) string {
	switch name {
	case "timestamp", "plantimestamp":
		return "Use now, which is read at run time."
	case "uuid":
		return "Use run.id."
	case "env", "getenv":
		return "Use a variable, or secret.NAME."
	}
	return suggest.DidYouMean(name, append(lib.PlanTimeFunctions(), expr.FunctionNames()...))
}
