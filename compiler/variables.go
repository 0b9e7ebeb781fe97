package compiler

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"ravi/compiler/lower"
	"ravi/compiler/source"
	"ravi/compiler/syntax"
)

// given is a value for a variable, with where it came from.
type given struct {
	lower.Term
	origin string
	at     hcl.Range
}

func (u *unit) variables(options Options) {
	u.literal = true
	names := slices.Sorted(maps.Keys(u.labels["variable"]))
	isUnknown := func(name string) bool { return !slices.Contains(names, name) && !u.partial && !options.SkipUndeclared }
	for name := range options.Vars {
		if isUnknown(name) {
			u.fail(hcl.Range{}, fmt.Sprintf("--var sets %q, and there is no such variable", name), oneOf(name, names))
		}
	}
	for name, value := range options.fromTest {
		if isUnknown(name) {
			u.fail(value.at, fmt.Sprintf("there is no variable %q", name), oneOf(name, names))
		}
	}
	fromFiles, complete := u.varFiles(options.VarFiles, names, isUnknown)
	for _, block := range u.declared["variable"] {
		name := block.Labels[0]
		r := u.open(u.language.Block("variable"), block, "")
		r.text("description")
		kind := r.variableType()
		byDefault, set := r.variableDefault(kind)
		chosen := byDefault
		if fromTest, found := options.fromTest[name]; found {
			chosen = r.typed(kind, fromTest)
		} else if text, found := options.Vars[name]; found {
			chosen = r.typed(kind, r.parseGiven(text, "--var "+name, kind.Type, byDefault))
		} else if fromFile, found := fromFiles[name]; found {
			chosen = r.typed(kind, fromFile)
		} else if text, found := lookupVariable(options, name); found {
			chosen = r.typed(kind, r.parseGiven(text, "RAVI_VAR_"+name, kind.Type, byDefault))
		} else if !set && complete {
			r.fail(r.place.Header, fmt.Sprintf("variable %q has no value", name),
				fmt.Sprintf("Pass --var %s=VALUE or --var-file, set RAVI_VAR_%[1]s, or give it a default.", name))
		}
		u.vars[name] = chosen.Value
	}
	u.literal = false
}

func lookupVariable(options Options, name string) (string, bool) {
	if options.LookupEnv == nil {
		return "", false
	}
	return options.LookupEnv("RAVI_VAR_" + name)
}

// varFiles returns the values in files, and whether all of them could be read.
func (u *unit) varFiles(files []File, names []string, isUnknown func(string) bool) (values map[string]given, complete bool) {
	values, complete = map[string]given{}, true
	for _, file := range files {
		text := syntax.Clean(file.Content)
		u.sources.Files[file.Name] = text
		body, findings := syntax.File(file.Name, text)
		if u.findings = append(u.findings, findings...); body == nil {
			complete = false
			continue
		}
		for _, block := range body.Blocks {
			u.fail(header(block), "a file of variables holds no blocks", "Write name = value.")
		}
		for name, attribute := range body.Attributes {
			if isUnknown(name) {
				u.fail(attribute.NameRange, fmt.Sprintf("there is no variable %q", name), oneOf(name, names))
				complete = false
			}
			values[name] = given{u.lowerer.Lower(attribute.Expr), "this value", attribute.Expr.Range()}
		}
	}
	return values, complete
}

type variableType struct {
	cty.Type
	defaults *typeexpr.Defaults
}

func (r *reader) variableType() variableType {
	attribute := r.block.Body.Attributes["type"]
	if attribute == nil {
		return variableType{Type: cty.DynamicPseudoType}
	}
	kind, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(attribute.Expr)
	if diagnostics.HasErrors() {
		r.refuse("type", "this is not a type", "Write string, number, bool, list(...), set(...), map(...) or object({...}), with no quotes.")
		return variableType{Type: cty.DynamicPseudoType}
	}
	return variableType{kind, defaults}
}

func (r *reader) variableDefault(kind variableType) (byDefault given, set bool) {
	t, set := r.term("default")
	if !set && r.block.Body.Attributes["default"] != nil {
		t.Value, set = cty.NullVal(cty.DynamicPseudoType), true
	}
	return r.typed(kind, given{t, "the default", r.at("default")}), set
}

// parseGiven reads text from a flag or the environment. With no declared type,
// the default says whether it is text.
func (r *reader) parseGiven(text, origin string, kind cty.Type, byDefault given) given {
	value := given{origin: origin, at: r.place.Header}
	if kind == cty.DynamicPseudoType && byDefault.Known() && !byDefault.Value.IsNull() {
		kind = byDefault.Value.Type()
	}
	switch {
	case kind == cty.DynamicPseudoType:
		value.Value = cty.StringVal(text)
		return value
	case kind.IsPrimitiveType():
		value.Value = cty.StringVal(text)
		return r.typed(variableType{Type: kind}, value)
	}
	const fix = `Write it as in a file: ["a", "b"] or { key = "value" }.`
	e, findings := syntax.Expression(origin, []byte(text))
	if e != nil {
		value.Term, findings = r.aside(e)
	}
	if len(findings) > 0 {
		r.fail(value.at, fmt.Sprintf("%s cannot be read: %s", origin, findings[0].Message), fix)
	}
	return value
}

// aside lowers an expression that is in no file, and hands back its findings.
func (u *unit) aside(e hclsyntax.Expression) (lower.Term, []source.Finding) {
	other := u.newUnit()
	other.literal = true
	t := other.lowerer.Lower(e)
	return t, other.findings
}

func (r *reader) typed(kind variableType, value given) given {
	if !value.Known() {
		return value
	}
	if kind.defaults != nil && !value.Value.IsNull() {
		value.Value = kind.defaults.Apply(value.Value)
	}
	var err error
	if value.Value, err = convert.Convert(value.Value, kind.Type); err != nil {
		r.fail(value.at, fmt.Sprintf("%s does not fit variable %q: %v", value.origin, r.block.Labels[0], err),
			"Its type is "+typeexpr.TypeString(kind.Type)+".")
		value.Term = lower.Term{}
	}
	return value
}
