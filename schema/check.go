package schema

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
)

// Check refuses a manifest that no compiler would have made, since one may
// also come from a saved plan or over the network.
func (m *Manifest) Check() error {
	if err := m.CheckFormat(); err != nil {
		return err
	}
	for i := range m.Jobs {
		job := &m.Jobs[i]
		if i > 0 && m.Jobs[i-1].Address >= job.Address {
			return fmt.Errorf("job %s is out of order, or there twice", job.Address)
		}
		if err := m.checkJob(job); err != nil {
			return fmt.Errorf("job %s: %w", job.Address, err)
		}
	}
	for _, base := range m.Bases {
		if !slices.IsSortedFunc(base.Fields, func(a, b Field) int { return cmp.Compare(a.Name, b.Name) }) {
			return fmt.Errorf("the fields of base %s are out of order", base.Name)
		}
	}
	for file := range m.Files() {
		if !fs.ValidPath(file.Path) {
			return fmt.Errorf("shipped file %q is outside the project", file.Path)
		}
	}
	return m.checkDefinitions()
}

// checkDefinitions checks the expressions that stand outside jobs.
func (m *Manifest) checkDefinitions() error {
	for _, notifier := range m.Notifiers {
		if err := checkSteps(notifier.Steps); err != nil {
			return fmt.Errorf("notifier %s: %w", notifier.Name, err)
		}
	}
	for _, agent := range m.Agents {
		if err := checkExprs((&Step{Shell: &Shell{Env: agent.Env}}).Exprs()); err != nil {
			return fmt.Errorf("agent %s: %w", agent.Name, err)
		}
	}
	for _, base := range m.Bases {
		for _, view := range base.Views {
			if err := view.Where.Check(); err != nil {
				return fmt.Errorf("view %s of base %s: %w", view.Name, base.Name, err)
			}
		}
	}
	return nil
}
