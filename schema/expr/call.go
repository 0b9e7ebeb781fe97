package expr

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// anyKind marks a parameter that takes every kind of value.
const anyKind = KindAbsent

// function describes one run-time function.
type function struct {
	// params are the kinds that the arguments are converted to.
	params []Kind
	// variadic lets the last parameter repeat.
	variadic bool
	// isTest makes the result false where an argument is absent or null.
	isTest bool
	onNull nullRule
	// apply is nil where the evaluator must see the arguments fail.
	apply func(call) (Value, error)
}

// nullRule says what a function does with a null argument.
type nullRule int

const (
	refuseNull nullRule = iota
	acceptNull
	returnNull // outside a test
)

// call holds the arguments of a function. It is passed by value, and all but
// those of a repeating parameter are in an array, to stay off the heap.
type call struct {
	args     [3]Value
	repeated []Value
	now      time.Time
	zone     *time.Location
	limited  *Limit
}

func (c call) text(position int) string { return c.args[position].String() }

var (
	oneValue  = []Kind{anyKind}
	oneText   = []Kind{KindString}
	twoTexts  = []Kind{KindString, KindString}
	oneNumber = []Kind{KindNumber}
	oneList   = []Kind{KindList}
	oneObject = []Kind{KindObject}
)

var functions = map[string]*function{
	"has":      {params: oneValue},
	"try":      {params: oneValue, variadic: true},
	"coalesce": {params: oneValue, variadic: true},

	"startswith":  {params: twoTexts, isTest: true, apply: canonicalTest(strings.HasPrefix)},
	"endswith":    {params: twoTexts, isTest: true, apply: canonicalTest(strings.HasSuffix)},
	"strcontains": {params: twoTexts, isTest: true, apply: canonicalTest(strings.Contains)},
	"matches":     {params: twoTexts, isTest: true, apply: matches},
	"contains":    {params: []Kind{anyKind, anyKind}, isTest: true, apply: contains},

	"lower":        {params: oneText, apply: mapText(strings.ToLower)},
	"upper":        {params: oneText, apply: mapText(strings.ToUpper)},
	"trimspace":    {params: oneText, apply: mapText(strings.TrimSpace)},
	"urlencode":    {params: oneText, apply: mapText(url.QueryEscape)},
	"sha256":       {params: oneText, apply: mapText(sha256Hex)},
	"base64encode": {params: oneText, apply: mapText(base64Text)},
	"trimprefix":   {params: twoTexts, apply: trim(strings.HasPrefix, strings.TrimPrefix)},
	"trimsuffix":   {params: twoTexts, apply: trim(strings.HasSuffix, strings.TrimSuffix)},
	"replace":      {params: []Kind{KindString, KindString, KindString}, apply: replace},
	"substr":       {params: []Kind{KindString, KindNumber, KindNumber}, apply: substr},
	"split":        {params: twoTexts, apply: split},

	"length": {params: oneValue, apply: length},
	"join":   {params: []Kind{KindString, KindList}, variadic: true, apply: join},
	"concat": {params: oneList, variadic: true, apply: concat},
	"merge":  {params: oneObject, variadic: true, onNull: acceptNull, apply: merge},

	"distinct": {params: oneList, apply: distinct},
	"sort":     {params: oneList, apply: sortTexts},
	"reverse":  {params: oneList, apply: reverse},
	"flatten":  {params: oneList, apply: flatten},
	"slice":    {params: []Kind{KindList, KindNumber, KindNumber}, apply: slice},
	"alltrue":  {params: oneList, apply: boolSearch(false)},
	"anytrue":  {params: oneList, apply: boolSearch(true)},
	"keys":     {params: oneObject, apply: ofMembers(func(m Member) Value { return Text(m.Key) })},
	"values":   {params: oneObject, apply: ofMembers(func(m Member) Value { return m.Value })},

	"abs":   {params: oneNumber, apply: mapNumber(abs)},
	"ceil":  {params: oneNumber, apply: mapNumber(ceil)},
	"floor": {params: oneNumber, apply: mapNumber(floor)},
	"min":   {params: oneValue, variadic: true, apply: extreme(slices.MinFunc)},
	"max":   {params: oneValue, variadic: true, apply: extreme(slices.MaxFunc)},
	"sum":   {params: oneList, apply: sum},

	"tostring":   {params: oneText, onNull: returnNull, apply: converted},
	"tonumber":   {params: oneNumber, onNull: returnNull, apply: converted},
	"jsonencode": {params: oneValue, onNull: acceptNull, apply: jsonEncode},
	"jsondecode": {params: oneText, apply: jsonDecode},

	"age":        {params: oneText, apply: age},
	"duration":   {params: oneText, apply: duration},
	"timeadd":    {params: twoTexts, apply: timeAdd},
	"formatdate": {params: twoTexts, apply: formatDate},
}

// FunctionNames returns the names of the run-time functions, in order.
func FunctionNames() []string { return slices.Sorted(maps.Keys(functions)) }

// Arity returns how many arguments a run-time function takes. A negative most
// sets no limit.
func Arity(function string) (least, most int, found bool) {
	f, found := functions[function]
	switch {
	case !found:
		return 0, 0, false
	case f.variadic:
		return len(f.params), -1, true
	}
	return len(f.params), len(f.params), true
}

func (ev *evaluator) call(e *Expr) (Value, error) {
	f := functions[e.Name]
	if f == nil || len(e.Args) < len(f.params) || len(e.Args) > len(f.params) && !f.variadic {
		return Value{}, fmt.Errorf("no function %s takes %d arguments", e.Name, len(e.Args))
	}
	switch e.Name {
	case "has":
		return ev.has(e.Args[0])
	case "try":
		return ev.try(e.Args)
	case "coalesce":
		return ev.coalesce(e.Args)
	}
	c := call{now: ev.scope.Now, zone: ev.scope.zone(), limited: ev.scope.Limit}
	if err := ev.arguments(&c, f, e); err != nil {
		if f.isTest && isMissing(err) {
			return Bool(false), nil
		}
		return Value{}, err
	}
	if e.Name == "contains" && c.args[0].Kind() == KindList {
		if in := ev.invariant(e.Args[0]); in != nil {
			return Bool(in.contains(c.args[1])), nil
		}
	}
	v, err := f.apply(c)
	if err != nil {
		return Value{}, ev.blame(e, err)
	}
	return ev.sized(e, v)
}

func (ev *evaluator) arguments(c *call, f *function, e *Expr) error {
	last, size := len(f.params)-1, 0
	for i, arg := range e.Args {
		v, err := ev.argument(f, arg, f.params[min(i, last)])
		if err != nil {
			return err
		}
		if !f.variadic || i < last {
			c.args[i] = v
			continue
		}
		c.repeated = append(c.repeated, v)
		size += len(v.raw)
		if err := checkSize(size); err != nil {
			return ev.blame(e, err)
		}
	}
	return nil
}

func (ev *evaluator) argument(f *function, arg *Expr, kind Kind) (Value, error) {
	v, err := ev.eval(arg)
	isNull := v.Kind() == KindNull
	switch {
	case err != nil:
		return Value{}, err
	case isNull && (f.onNull == refuseNull || f.onNull == returnNull && ev.inTest):
		return ev.signal(arg, errNull)
	case isNull || kind == anyKind:
		return v, nil
	}
	return ev.convert(arg, v, kind)
}

func (ev *evaluator) has(arg *Expr) (Value, error) {
	_, err := ev.eval(arg)
	if isMissing(err) {
		return Bool(false), nil
	}
	return Bool(true), err
}

func (ev *evaluator) try(args []*Expr) (v Value, err error) {
	for _, arg := range args {
		if v, err = ev.eval(arg); err == nil {
			break
		}
	}
	return v, err
}

// coalesce returns the first argument that is not absent, null or "". Unlike
// Terraform's, it then falls back on the last one, even if that is null or "".
func (ev *evaluator) coalesce(args []*Expr) (Value, error) {
	last := len(args) - 1
	for _, arg := range args[:last] {
		if v, err := ev.present(arg); !isMissing(err) && v.raw != `""` {
			return v, err
		}
	}
	return ev.eval(args[last])
}
