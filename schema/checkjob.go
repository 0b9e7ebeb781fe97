package schema

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"ravi/schema/expr"
)

func (m *Manifest) checkJob(job *Job) error {
	switch {
	case !slices.Contains([]JobKind{Trigger, Cron, Sweep}, job.Kind):
		return fmt.Errorf("its kind %q is not known", job.Kind)
	case job.Base != "" && m.Base(job.Base) == nil:
		return fmt.Errorf("it works on base %s, which is not declared", job.Base)
	case job.IsRowTrigger() && job.Base == "":
		return errors.New("it has neither a topic nor a base")
	}
	if err := checkExprs(job.Exprs()); err != nil {
		return err
	}
	return checkSteps(job.Steps)
}

func checkSteps(steps []Step) error {
	for i := range steps {
		step := &steps[i]
		if !step.isWhole() {
			return fmt.Errorf("step %s is not one whole step of one kind", step.Label)
		}
		if err := checkExprs(step.Exprs()); err != nil {
			return fmt.Errorf("step %s: %w", step.Label, err)
		}
	}
	return nil
}

func checkExprs(exprs iter.Seq2[string, *expr.Expr]) error {
	for attribute, e := range exprs {
		if err := e.Check(); err != nil {
			return fmt.Errorf("%s: %w", attribute, err)
		}
	}
	return nil
}

// isWhole reports whether the step has one kind, and all that this kind cannot do without.
func (s *Step) isWhole() bool {
	switch {
	case !exactlyOne(s.Shell != nil, s.HTTP != nil, s.Prompt != nil, s.Publish != nil, s.Insert != nil, s.Update != nil):
		return false
	case s.Shell != nil:
		return exactlyOne(s.Shell.Command != "", len(s.Shell.Argv) > 0, s.Shell.Script != "") &&
			!slices.Contains(s.Shell.Argv, nil) && !slices.Contains(s.Shell.Args, nil)
	case s.HTTP != nil:
		return s.HTTP.URL != nil
	case s.Prompt != nil:
		return s.Prompt.Message != nil
	case s.Publish != nil:
		return s.Publish.Topic != nil
	case s.Insert != nil:
		return exactlyOne(s.Insert.Values != nil, s.Insert.Rows != nil)
	}
	d := s.Update.Decide
	return d == nil || d.Decision != nil && d.By != nil
}

func exactlyOne(set ...bool) bool {
	first := slices.Index(set, true)
	return first >= 0 && !slices.Contains(set[first+1:], true)
}
