package lower

import (
	"encoding/base64"
	"maps"
	"slices"
	"sync/atomic"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"ravi/compiler/language"
	"ravi/schema/expr"
)

// Library is what the Lowerers of one project share: the functions, and the
// count of their work. It is safe for concurrent use.
type Library struct {
	functions                   map[string]function.Function
	planTimeNames, runTimeNames map[string]bool
	spent                       atomic.Int64
}

// NewLibrary returns the library for one compilation.
func NewLibrary() *Library {
	lib := &Library{functions: planTimeFunctions(), planTimeNames: map[string]bool{}, runTimeNames: map[string]bool{}}
	for _, name := range language.PlanTimeNames() {
		lib.planTimeNames[name] = true
	}
	for _, name := range language.RunTimeNames() {
		lib.runTimeNames[name.Name] = true
	}
	return lib
}

// ownArity has the plan-time functions that the Lowerer answers itself.
var ownArity = map[string][2]int{"can": {1, 1}, "file": {1, 1}, "templatefile": {2, 2}, "yamldecode": {1, 1}, "lookup": {2, 3}}

// PlanTimeFunctions returns the functions that work only at plan time, sorted.
// Those of expr.FunctionNames work at both times.
func (lib *Library) PlanTimeFunctions() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(lib.functions)), maps.Keys(ownArity))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), worksAtRunTime)
}

func worksAtRunTime(name string) bool {
	_, _, found := expr.Arity(name)
	return found
}

func (lib *Library) arity(name string) (least, most int, found bool) {
	if arity, own := ownArity[name]; own {
		return arity[0], arity[1], true
	}
	f, found := lib.functions[name]
	switch {
	case !found:
		return expr.Arity(name)
	case f.VarParam() != nil:
		return len(f.Params()), -1, true
	}
	return len(f.Params()), len(f.Params()), true
}

func planTimeFunctions() map[string]function.Function {
	return map[string]function.Function{
		"log": stdlib.LogFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

		"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc,
		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "strrev": stdlib.ReverseFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,

		"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
		"element": stdlib.ElementFunc, "lookup": stdlib.LookupFunc, "range": stdlib.RangeFunc, "zipmap": stdlib.ZipmapFunc,

		// The runner has these too. Here they also take references, such as trigger.x, which JSON cannot hold.
		"distinct": stdlib.DistinctFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc,
		"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "values": stdlib.ValuesFunc,

		"setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc,
		"setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,

		"tobool": stdlib.MakeToFunc(cty.Bool), "tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),

		"csvdecode": stdlib.CSVDecodeFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
		"base64decode": textFunction(func(s string) (string, error) {
			decoded, err := base64.StdEncoding.DecodeString(s)
			return string(decoded), err
		}),
	}
}

func textFunction(f func(string) (string, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			text, err := f(args[0].AsString())
			return cty.StringVal(text), err
		},
	})
}
