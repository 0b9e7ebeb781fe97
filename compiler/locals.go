package compiler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/lower"
	"ravi/compiler/source"
)

// local is evaluated when it is first read, which is before any routine compiles.
type local struct {
	attribute *hclsyntax.Attribute
	done      bool
	value     cty.Value
	findings  []source.Finding
}

func (u *unit) declareLocals(block *hclsyntax.Block) {
	for _, nested := range block.Body.Blocks {
		u.partial = true
		u.fail(nested.TypeRange, "locals holds no blocks", fmt.Sprintf("Write %s = { ... }", nested.Type))
	}
	for name, attribute := range block.Body.Attributes {
		if first := u.locals[name]; first != nil {
			u.fail(attribute.NameRange, fmt.Sprintf("local %q is already set at %s", name, lineOf(first.attribute.NameRange)), "Rename or remove one of them.")
			continue
		}
		u.locals[name] = &local{attribute: attribute}
	}
}

func (u *unit) evaluateLocals() {
	for _, name := range slices.Sorted(maps.Keys(u.locals)) {
		u.evaluate(name)
		u.findings = append(u.findings, u.locals[name].findings...)
	}
}

func (c *compilation) evaluate(name string) {
	l := c.locals[name]
	if l.done {
		return
	}
	c.evaluating = append(c.evaluating, name)
	own := c.newUnit()
	l.value = own.lowerer.Lower(l.attribute.Expr).Value
	l.done, l.findings = true, own.findings
	c.evaluating = c.evaluating[:len(c.evaluating)-1]
}

func (u *unit) local(name string) (cty.Value, *lower.Problem) {
	const longestChain = 1000
	l := u.locals[name]
	switch {
	case l == nil:
		return cty.NilVal, u.undeclared("local", name, slices.Collect(maps.Keys(u.locals)))
	case l.done:
	case slices.Contains(u.evaluating, name):
		cycle := slices.Concat(u.evaluating[slices.Index(u.evaluating, name):], []string{name})
		return cty.NilVal, problem("locals read each other in a cycle: "+strings.Join(cycle, " -> "), "Give one of them a value of its own.")
	case len(u.evaluating) > longestChain:
		return cty.NilVal, problem(fmt.Sprintf("this chain of locals is over the limit of %d", longestChain), "Use a for expression.")
	default:
		u.evaluate(name)
	}
	return valueOrEcho(l.value)
}
