package compiler

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"ravi/compiler/language"
	"ravi/compiler/lower"
	"ravi/schema"
	"ravi/schema/suggest"
)

// scope is where the expression at hand stands.
type scope struct {
	address   string
	attribute *language.Attribute
	zone      *time.Location
	// literal says that nothing is declared yet, as in a variable's default.
	literal bool

	routineAddress string
	// each is nil without for_each, and empty where for_each has no value.
	each      map[string]cty.Value
	jobBlocks map[string]*hclsyntax.Block

	// has is the run-time names of the job, and missed those that it was told it lacks.
	has, missed language.Names
	// base is nil where it is not known.
	base *schema.Base
	// steps has all the steps of the job by label, and current the one at hand.
	steps   map[string]*stepScope
	current *stepScope
}

type stepScope struct {
	label string
	// kind is nil for a block of an unknown type.
	kind *language.Block
	done bool
	// remote says that a prompt goes to the daemon, which sends no reply.
	remote bool
}

// Constant implements lower.Scope.
func (u *unit) Constant(root, member string) (cty.Value, *lower.Problem) {
	switch {
	case u.literal:
		return cty.NilVal, problem(fmt.Sprintf("a variable's value cannot read %s.%s", root, member), "Compute it in locals.")
	case root == "each":
		return u.eachValue(member)
	case root == "trigger":
		return u.triggerReference(member)
	case root == "local":
		return u.local(member)
	case root == "var":
		root = "variable"
	}
	if u.labels[root][member] == nil {
		return cty.NilVal, u.undeclared(root, member, slices.Sorted(maps.Keys(u.labels[root])))
	}
	if root == "variable" {
		return valueOrEcho(u.vars[member])
	}
	return lower.Reference{Kind: root, Name: member}.Value(), nil
}

// valueOrEcho returns a value. One that is missing has had its own error, so
// reading it is a Problem with no message.
func valueOrEcho(value cty.Value) (cty.Value, *lower.Problem) {
	if !(lower.Term{Value: value}).Known() {
		return value, &lower.Problem{}
	}
	return value, nil
}

func (u *unit) undeclared(kind, name string, names []string) *lower.Problem {
	if u.partial {
		return &lower.Problem{}
	}
	declaration := fmt.Sprintf("Declare it: %s %q { ... }", kind, name)
	if kind == "local" {
		declaration = fmt.Sprintf("Declare it: locals { %s = ... }", name)
	}
	return problem(fmt.Sprintf("there is no %s %q", kind, name), suggest.DidYouMean(name, names), declaration)
}

func (u *unit) eachValue(member string) (cty.Value, *lower.Problem) {
	switch {
	case u.each == nil:
		return cty.NilVal, problem("each is not available here", "It can be read inside a routine that has for_each.")
	case member != "key" && member != "value":
		return cty.NilVal, problem(fmt.Sprintf("each has no %q", member), "Use each.key or each.value.")
	}
	return valueOrEcho(u.each[member])
}

func (u *unit) triggerReference(label string) (cty.Value, *lower.Problem) {
	const elsewhere = `Name a trigger of another routine by its address: "routine.trigger".`
	block := u.jobBlocks[label]
	switch {
	case block == nil:
		var triggers []string
		for name, job := range u.jobBlocks {
			if job.Type == "trigger" {
				triggers = append(triggers, name)
			}
		}
		return cty.NilVal, problem(fmt.Sprintf("there is no trigger %q in this routine", label), suggest.DidYouMean(label, triggers), elsewhere)
	case block.Type == "cron" || block.Type == "sweep":
		return cty.NilVal, problem(fmt.Sprintf("%q is a %s, not a trigger", label, block.Type), "")
	}
	return lower.Reference{Kind: "trigger", Name: u.routineAddress + "." + label}.Value(), nil
}

// CheckRef implements lower.Scope.
func (u *unit) CheckRef(root string, path []string) *lower.Problem {
	i := slices.IndexFunc(u.names, func(n language.Name) bool { return n.Name == root })
	if i < 0 {
		return u.unknownName(root)
	}
	name := &u.names[i]
	if refusal := u.checkInScope(name); refusal != nil {
		return refusal
	}
	switch name.Bit {
	case language.Row:
		return u.checkRowPath(path)
	case language.Rows:
		if len(path) > 0 && strings.Trim(path[0], "0123456789") != "" {
			return problem("rows is a list, so it has no "+path[0], fmt.Sprintf("Write rows[*].%s for all of them.", path[0]))
		}
		return u.checkRowPath(path[min(1, len(path)):])
	case language.Step:
		return u.checkStepPath(path)
	case language.Result:
		return u.current.checkResult("result", path)
	case language.Secret:
		return checkSecretPath(path)
	case language.Run:
		if u.current == nil && (len(path) == 0 || slices.Contains([]string{"id", "key", "attempt"}, path[0])) {
			return problem(u.attribute.Name+" is worked out before there is a run", "Only run.scheduled_at and run.last_success_at can be read here.")
		}
	case language.Now, language.Today, language.Topic:
		if len(path) > 0 {
			return problem(fmt.Sprintf("%s is text, so it has no %q", root, path[0]), "")
		}
	}
	if len(name.Members) > 0 && len(path) > 0 && !slices.Contains(name.Members, path[0]) {
		return problem(fmt.Sprintf("%s has no %q", root, path[0]), oneOf(path[0], name.Members))
	}
	return nil
}

func (u *unit) unknownName(root string) *lower.Problem {
	names := language.PlanTimeNames()
	for _, name := range u.names {
		if u.attribute != nil && u.attribute.Names&u.has&name.Bit != 0 {
			names = append(names, name.Name)
		}
	}
	if u.base != nil && u.base.Field(root) != nil {
		return problem(fmt.Sprintf("there is no name %q", root), fmt.Sprintf("Did you mean row.%s?", root))
	}
	return problem(fmt.Sprintf("there is no name %q", root), suggest.DidYouMean(root, names),
		"Text goes in quotes, and within them a shell's ${NAME} is written $${NAME}.")
}

func (u *unit) checkInScope(name *language.Name) *lower.Problem {
	where := "It can be read " + name.Where + "."
	switch {
	case u.attribute == nil:
		return problem(fmt.Sprintf("%s is known only at run time, and this value is needed at plan time", name.Name), where)
	case u.attribute.Name == "command" || u.attribute.Name == "verify":
		return problem(fmt.Sprintf("a run-time value (%s) cannot be part of %s, where a shell would read it as code", name.Name, u.attribute.Name), passAsData)
	case !u.attribute.RunTime():
		return problem(fmt.Sprintf("%s is known only at run time, and %s is needed at plan time", name.Name, u.attribute.Name), "Use text, a variable or a local.")
	case u.attribute.Names&name.Bit == 0:
		return problem(fmt.Sprintf("%s cannot be read in %s", name.Name, u.attribute.Name), where)
	case u.has&name.Bit != 0, name.Bit == language.Row && u.attribute.Name == "where":
		return nil
	case u.missed&name.Bit != 0:
		return &lower.Problem{}
	}
	u.missed |= name.Bit
	return problem(name.Name+" is not available here", where)
}

func (u *unit) checkRowPath(path []string) *lower.Problem {
	if u.base == nil || len(path) == 0 || u.base.Field(path[0]) != nil || slices.Contains(schema.RowBuiltins, path[0]) {
		return nil
	}
	return noField(u.base, path[0], schema.RowBuiltins...)
}

func noField(base *schema.Base, name string, others ...string) *lower.Problem {
	return problem(fmt.Sprintf("base %q has no field %q", base.Name, name), oneOf(name, append(base.FieldNames(), others...)))
}

func (u *unit) checkStepPath(path []string) *lower.Problem {
	if len(path) == 0 {
		return problem("step needs the label of an earlier step", "Write step.LABEL.")
	}
	switch step := u.steps[path[0]]; {
	case step == nil:
		var earlier []string
		for label, step := range u.steps {
			if step.done {
				earlier = append(earlier, label)
			}
		}
		slices.Sort(earlier)
		return problem(fmt.Sprintf("there is no earlier step %q", path[0]), oneOf(path[0], earlier))
	case step == u.current:
		return problem(fmt.Sprintf("step %q cannot read itself", path[0]), "In success, a step's own result is called result.")
	case !step.done:
		return problem(fmt.Sprintf("step %q has not run yet", path[0]), "Steps run in the order written: move it up.")
	default:
		return step.checkResult("step."+path[0], path[1:])
	}
}

func (s *stepScope) checkResult(written string, path []string) *lower.Problem {
	switch {
	case s.kind == nil:
		return &lower.Problem{}
	case s.remote:
		return problem(fmt.Sprintf("prompt %q goes to the Ravi daemon, which sends no reply", s.label), "Only an agent with argv has a result.")
	case len(s.kind.Results) == 0:
		return problem(fmt.Sprintf("a %s step has no result", s.kind.Type), "")
	case len(path) > 0 && !slices.Contains(s.kind.Results, path[0]):
		return problem(fmt.Sprintf("%s has no %q", written, path[0]), oneOf(path[0], s.kind.Results))
	}
	return nil
}

var environmentName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func checkSecretPath(path []string) *lower.Problem {
	if len(path) != 1 || !environmentName.MatchString(path[0]) {
		return problem("a secret is read whole, by a name that is known at plan time", "Write secret.NAME, with letters, digits and _.")
	}
	return nil
}
